//! Which CNI the files install, and its typed keys.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::originals::{Kind, Originals};
use super::{Fate, Remarks};
use crate::claims::{CniConf, Transport};
use crate::model::Model;
use crate::releases::calico_operator;
use crate::releases::cni::{CniKind, calico};
use crate::spec::{Backend, CniChoice, Encapsulation, ImagePrefix, Routing};
use crate::values::{FromText, Version};

pub fn detect(model: &Model, originals: &Originals) -> Option<CniChoice> {
    let locked = originals.lock.as_ref().and_then(|(_, lock)| CniChoice::read(lock.cni()?).ok());
    // On a node, only the conf shows which CNI is installed.
    let of_conf = |conf: &CniConf| match conf.plugin.value()?.as_str() {
        "flannel" => Some(CniKind::Flannel),
        "calico" => Some(CniKind::Calico),
        "cilium-cni" => Some(CniKind::Cilium),
        _ => None,
    };
    let mut kinds = model.cnis().map(|(kind, _)| kind).collect_vec();
    if kinds.is_empty() {
        kinds.extend(model.all(|claims| &claims.cni_confs).filter_map(of_conf).dedup());
    }
    locked.or_else(|| kinds.into_iter().exactly_one().ok().map(CniChoice::Ours))
}

pub fn keys(
    model: &Model,
    originals: &Originals,
    choice: CniChoice,
    kubernetes: Version,
    remarks: &mut Remarks,
) -> Json {
    let CniChoice::Ours(kind) = choice else { return choice.to_string().into() };
    let mut keys = json!({});
    if let Some((_, transport)) = model.transports().find(|(owner, _)| *owner == kind) {
        match transport_key(kind, transport.value) {
            Some((key, value)) => keys[key] = value,
            None => remarks.add(
                Fate::NotCarried,
                transport.origin.span,
                format!("{}, which no spec can choose", transport.value),
            ),
        }
    }
    let locked = originals.lock.as_ref().and_then(|(_, lock)| Version::read(lock.cni_release()?).ok());
    let default = kind.default_release(kubernetes.release).version;
    let version = match locked.or(seen_release(model, kind)).or_else(|| named_release(originals, kind)) {
        Some(old) if kind == CniKind::Calico && old.release < calico::OLDEST_WITH_OPERATOR => {
            remarks.add(
                Fate::NotCarried,
                None,
                format!("Calico {old}, which has no operator that takes the rendered settings; the spec gives {default}"),
            );
            default
        }
        Some(version) => version,
        None => {
            remarks.add(Fate::Assumed, None, format!("{kind} is at {default}; give the release that runs"));
            default
        }
    };
    keys["version"] = version.to_string().into();
    json!({choice.to_string(): keys})
}

/// The release in a download's URL, or the one that goes with the image of Calico's operator.
fn named_release(originals: &Originals, kind: CniKind) -> Option<Version> {
    let after = |mark: &str| {
        let rests = originals.files.iter().filter_map(|file| Some(file.source.text.split_once(mark)?.1));
        let mut versions = rests.filter_map(|rest| {
            Version::read(rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?).ok()
        });
        versions.find(|version| version.patch.is_some())
    };
    match kind {
        CniKind::Flannel => after("/flannel/releases/download/v").or_else(|| after("flannel-io/flannel/v")),
        CniKind::Calico => after("projectcalico/calico/v").or_else(|| {
            let operator = after("tigera/operator:v")?;
            kind.releases()
                .find(|row| Some(row.version.release) == calico_operator::calico_release(operator.release))
                .map(|row| row.version)
        }),
        CniKind::Cilium => None,
    }
}

pub fn seen_release(model: &Model, kind: CniKind) -> Option<Version> {
    let mut seen = model.all(|claims| &claims.cni_releases).map(|claim| claim.value);
    Some(seen.find(|release| release.kind == kind && release.version.patch.is_some())?.version)
}

pub fn transport_key(kind: CniKind, transport: Transport) -> Option<(&'static str, Json)> {
    use Transport::*;
    Some(match (kind, transport) {
        (CniKind::Flannel, Vxlan) => ("backend", json!(Backend::Vxlan)),
        (CniKind::Flannel, HostGateway) => ("backend", json!(Backend::HostGw)),
        (CniKind::Flannel, WireGuard) => ("backend", json!(Backend::Wireguard)),
        (CniKind::Calico, Vxlan | VxlanCrossSubnet) => ("encapsulation", json!(Encapsulation::Vxlan)),
        (CniKind::Calico, Ipip | IpipCrossSubnet) => ("encapsulation", json!(Encapsulation::Ipip)),
        (CniKind::Calico, Routed) => ("encapsulation", json!(Encapsulation::None)),
        (CniKind::Cilium, Vxlan) => ("routing", json!(Routing::Vxlan)),
        (CniKind::Cilium, Geneve) => ("routing", json!(Routing::Geneve)),
        (CniKind::Cilium, DirectRoutes | Routed) => ("routing", json!(Routing::Native)),
        _ => return None,
    })
}

/// kubeadm's image repository, if the CNI's images are there too. Public mirrors often hold only Kubernetes'.
pub fn shared_mirror<'a>(originals: &'a Originals, choice: CniChoice) -> Option<&'a str> {
    let mirror = originals
        .at(Kind::Cluster, "imageRepository")
        .text()
        .filter(|mirror| ImagePrefix::read(mirror).is_ok())?;
    let is_shared = match choice {
        CniChoice::Own => originals.lock.is_some(),
        CniChoice::Ours(CniKind::Calico) => {
            originals.at(Kind::Installation, "registry").text() == Some(&format!("{mirror}/"))
        }
        CniChoice::Ours(_) => ["flannel-io/flannel", "cilium/cilium"].iter().any(|path| {
            originals.files.iter().any(|file| file.source.text.contains(&format!("{mirror}/{path}")))
        }),
    };
    is_shared.then_some(mirror)
}
