//! The CNIs' charts: which one some values are for, and what they amount to.

use super::{calico, cilium, flannel};
use crate::claims::{Claims, CniVersion, HelmInstall, HelmValues};
use crate::document::Release;
use crate::read::{FileKind, Reader, hosts};
use crate::releases::cni::CniKind;
use crate::releases::cni::cilium::FLAT_VALUES;
use crate::tree::Node;
use crate::values::Version;

/// Values that only one chart has.
const SIGNS: [(CniKind, &[&str]); 3] = [
    (CniKind::Flannel, &["flannel.backend", "flannel.args", "podCidrv6"]),
    (CniKind::Calico, &["installation.calicoNetwork", "installation.cni", "tigeraOperator.image"]),
    (
        CniKind::Cilium,
        &[
            "kubeProxyReplacement",
            "k8sServiceHost",
            "routingMode",
            "tunnelProtocol",
            "autoDirectNodeRoutes",
            "ipv4NativeRoutingCIDR",
            "ipam.operator",
            "ipam.mode",
            "hubble.relay",
            "hubble.enabled",
            "clustermesh.useAPIServer",
        ],
    ),
];
/// Values that are Cilium's only if the file's name says so.
const WEAK_CILIUM_SIGNS: [&str; 6] =
    ["MTU", "tunnel", "ipv6.enabled", "bpf.masquerade", "operator.replicas", "nativeRoutingCIDR"];

fn chart_of_values(root: &Node, file_name: &str) -> Option<CniKind> {
    let has = |signs: &[&str]| signs.iter().any(|path| root.at(path).is_present());
    let is_flannel = root.entries().len() <= 2 && has(&["podCidr"]);
    let is_cilium = file_name.contains("cilium") && has(&WEAK_CILIUM_SIGNS);
    let signed = SIGNS.iter().find(|(_, signs)| has(signs)).map(|(chart, _)| *chart);
    signed.or(is_flannel.then_some(CniKind::Flannel)).or(is_cilium.then_some(CniKind::Cilium))
}

/// The CNI that a chart's name, path or archive stands for.
fn chart_of(name: &str) -> Option<CniKind> {
    match name
        .rsplit('/')
        .next()?
        .split(|c: char| c.is_ascii_digit() || c == crate::source::GAP)
        .next()?
        .trim_end_matches(['-', 'v'])
    {
        "cilium" => Some(CniKind::Cilium),
        "flannel" | "kube-flannel" => Some(CniKind::Flannel),
        "tigera-operator" => Some(CniKind::Calico),
        _ => None,
    }
}

pub fn read_release(reader: &mut Reader, release: &Release) {
    // A chart that wraps the CNI's holds its values under its name.
    let own = chart_of(&release.chart).map(|chart| (chart, &release.values));
    let Some((chart, values)) = own.or_else(|| wrapped(&release.values)) else {
        hosts::read_document(reader, &release.values);
        return;
    };
    reader.saw(FileKind::of_cni(chart));
    let version = release
        .version
        .as_ref()
        .filter(|_| own.is_some())
        .and_then(|version| reader.lenient::<Version>(version.field()).into_claim());
    reader.claims.cni_releases.extend(
        version.as_ref().map(|version| version.with(CniVersion { kind: chart, version: version.value })),
    );
    let install = HelmInstall {
        is_partial: release.is_partial || own.is_none(),
        version,
        detects_cluster: release.detects_cluster,
    };
    reader.claims.helm_values.push(HelmValues { chart, values: values.clone(), install: Some(install) });
}

fn wrapped(values: &Node) -> Option<(CniKind, &Node)> {
    values.entries().iter().find_map(|entry| {
        let chart = chart_of(&entry.key).filter(|chart| chart_of_values(&entry.node, "") == Some(*chart))?;
        Some((chart, &entry.node))
    })
}

pub fn read_values_file(reader: &mut Reader, root: &Node) -> bool {
    let own = chart_of_values(root, reader.file_name()).map(|chart| (chart, root));
    let wrapped = || wrapped(root).filter(|_| reader.file_name().starts_with("values"));
    let Some((chart, root)) = own.or_else(wrapped) else { return false };
    reader.saw(FileKind::of_cni(chart));
    reader.claims.helm_values.push(HelmValues { chart, values: root.clone(), install: None });
    true
}

/// What the Helm values among one cluster's documents amount to.
pub fn settle(all: &[&HelmValues]) -> Claims {
    let mut reader = Reader::for_trees(false);
    for own in all {
        // Values that share their chart with others may be one layer of several.
        let has_others = all.iter().filter(|other| other.chart == own.chart).count() > 1;
        let is_partial = own.install.as_ref().map_or(has_others, |install| install.is_partial);
        read_values(&mut reader, own.chart, own.values.clone(), is_partial, own.install.as_ref());
    }
    reader.claims
}

fn read_values(
    reader: &mut Reader,
    chart: CniKind,
    mut values: Node,
    is_partial: bool,
    install: Option<&HelmInstall>,
) {
    if is_partial || (chart == CniKind::Cilium && is_nested_chart(&values, install)) {
        values.open_maps();
    }
    let at = values.field().place().unwrap_or(values.span);
    match chart {
        CniKind::Flannel => flannel::read_values(reader, &values, at),
        CniKind::Calico => {
            if values.at("installation.enabled").text() != Some("false") {
                calico::read_installation(reader, values.at("installation"), at);
            }
            calico::read_api_endpoint(reader, values.at("kubernetesServiceEndpoint.host"));
        }
        CniKind::Cilium => {
            let version = install.and_then(|install| install.version.as_ref()).map(|version| version.value);
            let version = version.or_else(|| reader.lenient(values.at("image.tag")).value().copied());
            cilium::read_values(
                reader,
                &values,
                at,
                version,
                install.is_some_and(|install| install.detects_cluster),
            );
        }
    }
}

/// Whether these are for one of Cilium's first charts, which had other keys and other defaults.
fn is_nested_chart(values: &Node, install: Option<&HelmInstall>) -> bool {
    let version = install.and_then(|install| install.version.as_ref());
    let has_old_key = values.at("config.ipam").is_present()
        || values
            .at("global")
            .node()
            .is_some_and(|global| chart_of_values(global, "cilium") == Some(CniKind::Cilium));
    version.map_or(has_old_key, |version| version.value.release < FLAT_VALUES)
}
