//! Calico: the `calico-node` manifest, the operator's `Installation`, and Calico's own resources.

use ipnet::IpNet;

use crate::claims::{
    CalicoFeature, CalicoForm, CalicoInstall, CalicoModes, CalicoPool, Claim, CniDocument, CniVersion,
    ComponentSetting, Consumer, Dial, Setting, SettingName, Transport,
};
use crate::finding::Origin;
use crate::read::{FileKind, NamedValues, Reader};
use crate::releases::calico_operator;
use crate::releases::cni::{CniKind, calico};
use crate::source::Span;
use crate::tree::{Field, Node};
use crate::values::{Family, HasFamily, Version};

const OPERATOR: &str = "Calico's operator";

/// An `Installation`'s `spec`, or the `installation` of the chart's values.
pub fn read_installation(reader: &mut Reader, spec: Field, at: Span) {
    reader.saw(FileKind::Calico);
    if spec.at("cni.type").text().is_some_and(|plugin| plugin != "Calico") {
        return;
    }
    let network = spec.get("calicoNetwork");
    let pools = network.get("ipPools");
    let has_branches = reader.has_branches;
    reader
        .claims
        .cni_documents
        .extend(spec.node().map(|spec| CniDocument::CalicoInstallation { spec: spec.clone(), has_branches }));
    if let Field::Absent(place) = pools {
        let transport = Setting::Omitted(place).or_default(Transport::Ipip, OPERATOR);
        let (range, block) = (Setting::Omitted(place), Setting::Omitted(place));
        reader.claims.calico_pools.push(CalicoPool { form: CalicoForm::Operator, range, block, transport });
    }
    for pool in pools.items().filter(|pool| serves_pods(*pool)) {
        let range: Setting<IpNet> = reader.claim(pool.get("cidr")).into();
        let default =
            range.value().map_or(Family::V4, HasFamily::family).pick(Transport::Ipip, Transport::Routed);
        let transport = reader
            .checked(pool.get("encapsulation"), Consumer::Cni, encapsulation)
            .or_default(default, OPERATOR);
        let block = reader.setting(pool.get("blockSize"));
        reader.claims.calico_pools.push(CalicoPool { form: CalicoForm::Operator, range, block, transport });
    }
    let detection = network.get("nodeAddressAutodetectionV4");
    let install = CalicoInstall {
        at,
        form: CalicoForm::Operator,
        is_host_local: spec.at("cni.ipam.type").text() == Some("HostLocal"),
        // With Felix routing, a pool without encapsulation needs no BGP, so its state decides nothing.
        bgp: reader
            .setting(network.get("bgp"))
            .or_default(true, OPERATOR)
            .filter(|_| network.get("clusterRoutingMode").text() != Some("Felix")),
        address_detection: address_detection(reader, detection),
        windows_dataplane: reader.lenient(network.get("windowsDataplane")),
        service_ranges: reader.setting(spec.get("serviceCIDRs")),
    };
    reader
        .claims
        .service_range_settings
        .extend(ComponentSetting::of(install.service_ranges.claim().cloned(), SettingName::CalicoServices));
    reader.claims.calico_installs.push(install);
    super::read_mtu(reader, CniKind::Calico, network.get("mtu"));
    feature(reader, network.get("linuxDataplane"), "BPF", CalicoFeature::Ebpf);
}

fn encapsulation(text: &str) -> Result<Transport, String> {
    Ok(match text {
        "IPIP" => Transport::Ipip,
        "IPIPCrossSubnet" => Transport::IpipCrossSubnet,
        "VXLAN" => Transport::Vxlan,
        "VXLANCrossSubnet" => Transport::VxlanCrossSubnet,
        "None" => Transport::Routed,
        _ => {
            return Err(format!(
                "`{text}` is none of IPIP, IPIPCrossSubnet, VXLAN, VXLANCrossSubnet and None"
            ));
        }
    })
}

fn serves_pods(pool: Field) -> bool {
    let uses = pool.get("allowedUses");
    pool.get("disabled").text() != Some("true")
        && (!uses.is_present() || uses.items().any(|item| item.text() == Some("Workload")))
}

pub fn feature(reader: &mut Reader, field: Field, when: &str, feature: CalicoFeature) {
    let node = field.node().filter(|node| node.text() == Some(when));
    reader.claims.calico_features.extend(node.map(|node| Claim::new(feature, node.span)));
}

/// The operator's way to pick a node's address, in the words of `IP_AUTODETECTION_METHOD`.
fn address_detection(reader: &Reader, detection: Field) -> Setting<String> {
    let method = |key, name: &str| {
        reader.keyword(detection.get(key), |value| Some(format!("{name}={value}"))).into_claim()
    };
    match (detection, detection.get("firstFound").place()) {
        (Field::Absent(place), _) => Setting::Omitted(place),
        (_, Some(place)) if reader.is_true(detection.get("firstFound")) => Setting::Omitted(place),
        _ => method("interface", "interface")
            .or_else(|| method("canReach", "can-reach"))
            .or_else(|| method("cidrs", "cidr"))
            .into(),
    }
}

fn detection_method(text: &str) -> Result<String, String> {
    let methods = ["kubernetes-internal-ip", "interface=", "skip-interface=", "can-reach=", "cidr="];
    if methods.iter().any(|method| text.starts_with(method)) {
        return Ok(text.to_owned());
    }
    let value = text.rsplit('=').next().unwrap_or(text);
    let meant = if value.contains('/') {
        "cidr"
    } else if value.parse::<std::net::IpAddr>().is_ok() {
        "can-reach"
    } else {
        "interface"
    };
    Err(format!(
        "calico-node exits on the detection method `{text}`: write {meant}={value}, or kubernetes-internal-ip"
    ))
}

/// The transport that a pair of IPIP and VXLAN modes amounts to.
fn modes(reader: &mut Reader, ipip: Field, vxlan: Field) -> Option<Claim<Transport>> {
    let mode = |field, always, cross_subnet| {
        let setting = reader.keyword(field, |mode| match mode.to_lowercase().as_str() {
            "always" => Some(Some(always)),
            "crosssubnet" | "cross-subnet" => Some(Some(cross_subnet)),
            "never" | "off" => Some(None),
            _ => None,
        });
        setting.or_default(None, "Calico")
    };
    let (ipip, vxlan) = (
        mode(ipip, Transport::Ipip, Transport::IpipCrossSubnet)?,
        mode(vxlan, Transport::Vxlan, Transport::VxlanCrossSubnet)?,
    );
    reader.claims.calico_modes.push(CalicoModes {
        ipip: ipip.with(ipip.value.is_some()),
        vxlan: vxlan.with(vxlan.value.is_some()),
    });
    match (ipip.value, vxlan.value) {
        (Some(_), Some(_)) => None,
        (None, Some(transport)) => Some(vxlan.with(transport)),
        (transport, None) => Some(ipip.with(transport.unwrap_or(Transport::Routed))),
    }
}

pub fn read_resource(reader: &mut Reader, kind: &str, root: &Node) {
    let spec = root.at("spec");
    if kind == "IPPool" {
        reader
            .claims
            .cni_documents
            .extend(spec.node().map(|spec| CniDocument::CalicoPool { spec: spec.clone() }));
    }
    match kind {
        "IPPool" if serves_pods(spec) => {
            let transport = modes(reader, spec.get("ipipMode"), spec.get("vxlanMode"));
            let nat = reader.lenient::<bool>(spec.get("natOutgoing")).or_default(false, "Calico");
            let is_private = reader
                .lenient(spec.get("cidr"))
                .value()
                .is_some_and(|range| matches!(range, IpNet::V4(range) if range.addr().is_private()));
            let is_overlay = transport.as_ref().is_some_and(|transport| transport.value.is_tunnel());
            let off = nat.filter(|nat| !nat.value && is_private && is_overlay);
            reader.claims.calico_features.extend(off.map(|off| off.with(CalicoFeature::OverlayWithoutNat)));
            let (range, block) =
                (reader.claim(spec.get("cidr")).into(), reader.setting(spec.get("blockSize")));
            reader.claims.calico_pools.push(CalicoPool {
                form: CalicoForm::Resource,
                range,
                block,
                transport,
            });
        }
        "IPPool" if reader.is_true(spec.get("disabled")) => {
            let range = reader.lenient::<IpNet>(spec.get("cidr"));
            reader.claims.disabled_pools.extend(range.value());
        }
        "IPAMConfig" | "IPAMConfiguration" => {
            let affinity = reader.setting(spec.get("strictAffinity")).or_default(false, "Calico");
            reader.claims.calico_affinities.extend(affinity);
        }
        "BGPPeer" => reader.claims.calico_features.push(Claim::new(CalicoFeature::BgpPeer, root.span)),
        "FelixConfiguration" => {
            feature(reader, spec.get("wireguardEnabled"), "true", CalicoFeature::WireGuard);
            feature(reader, spec.get("bpfEnabled"), "true", CalicoFeature::Ebpf);
        }
        _ => return,
    }
    reader.saw(FileKind::Calico);
}

/// The address by which Calico reaches the API without going through a Service.
pub fn read_api_endpoint(reader: &mut Reader, host: Field) {
    let Some(place) = host.place().filter(|_| host.text().is_some_and(|host| !host.is_empty())) else {
        return;
    };
    reader.saw(FileKind::Calico);
    reader.claims.calico_features.push(Claim::new(CalicoFeature::ApiEndpoint, place));
    let host = reader.claim(host);
    reader.claims.dials.extend(host.map(|host| Dial::api(host, "Calico")));
}

/// The operator's own container.
pub fn read_operator(reader: &mut Reader, container: Field, at: Span) {
    reader.saw(FileKind::Calico);
    reader.claims.calico_features.push(Claim::new(CalicoFeature::Operator, at));
    let installs = container.get("image").node().and_then(|image| {
        let release = calico_operator::calico_release(Version::of_image(image.text()?)?.release)?;
        let version = Version { release, patch: None };
        Some(Claim::new(CniVersion { kind: CniKind::Calico, version }, image.span))
    });
    reader.claims.cni_documents.extend(installs.map(|installs| CniDocument::CalicoOperator { installs }));
}

/// The `calico-node` container of the plain manifest.
pub fn read_container(reader: &mut Reader, container: Field, at: Span) {
    let version = super::release_of_image(reader, CniKind::Calico, container.get("image"));
    let environment = NamedValues(container.get("env"));
    // Canal and policy-only installs leave the network to another plugin.
    if environment.get("CALICO_NETWORKING_BACKEND").text() == Some("none") {
        return;
    }
    let makes_pools = environment.get("NO_DEFAULT_POOLS").text() != Some("true");
    for family in Family::BOTH {
        let variable =
            |suffix: &str| environment.get(&format!("CALICO_IP{}POOL_{suffix}", family.pick("V4", "V6")));
        let cidr = variable("CIDR");
        reader.claims.suppressed_pools.extend(cidr.place().filter(|_| !makes_pools && cidr.is_present()));
        let is_off = cidr.text() == Some("none") || (family == Family::V6 && cidr.is_absent());
        if !makes_pools || is_off || (family == Family::V4 && environment.get("IP").text() == Some("none")) {
            continue;
        }
        let range = match reader.setting(cidr) {
            Setting::Omitted(span)
                if version.is_some_and(|version| version.release < calico::INHERITS_POD_SUBNET) =>
            {
                Setting::Set(Claim::new(calico::STOCK_POOL, Origin { span, default_of: Some("Calico") }))
            }
            range => range,
        };
        let (block, transport) =
            (reader.setting(variable("BLOCK_SIZE")), modes(reader, variable("IPIP"), variable("VXLAN")));
        let tunnel_mtu = match transport.as_ref().map(|transport| transport.value) {
            Some(Transport::Ipip | Transport::IpipCrossSubnet) => environment.get("FELIX_IPINIPMTU"),
            Some(Transport::Vxlan | Transport::VxlanCrossSubnet) => environment.get("FELIX_VXLANMTU"),
            _ => Field::Unknown,
        };
        super::read_mtu(reader, CniKind::Calico, tunnel_mtu);
        reader.claims.calico_pools.push(CalicoPool { form: CalicoForm::Manifest, range, block, transport });
    }
    feature(reader, environment.get("FELIX_WIREGUARDENABLED"), "true", CalicoFeature::WireGuard);
    feature(reader, environment.get("FELIX_BPFENABLED"), "true", CalicoFeature::Ebpf);
    let method = environment.get("IP_AUTODETECTION_METHOD");
    let detection = match environment.get("IP") {
        address if address.text() == Some("autodetect") => method,
        Field::Absent(_) if method.is_present() => method,
        _ => Field::Unknown,
    };
    let address_detection = match detection {
        Field::Present { place, .. } if detection.text() == Some("first-found") => Setting::Omitted(place),
        _ => reader.checked(detection, Consumer::Cni, detection_method),
    };
    reader.claims.calico_installs.push(CalicoInstall {
        at,
        form: CalicoForm::Manifest,
        is_host_local: environment.get("USE_POD_CIDR").text() == Some("true"),
        bgp: None,
        address_detection,
        windows_dataplane: Setting::Unknown,
        service_ranges: Setting::Unknown,
    });
}
