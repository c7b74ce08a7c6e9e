//! kube-proxy's configuration document and its flags.

use crate::claims::{Claim, ComponentSetting, Consumer, SettingName, WindowsProxy};
use crate::read::{NamedValues, Reader};
use crate::tree::{Field, Node};

const WINDOWS_GATES: [&str; 2] = ["WinOverlay", "WinDSR"];

pub fn read_proxy(reader: &mut Reader, root: &Node) {
    let range = reader.claim(root.at("clusterCIDR"));
    reader.claims.pod_range_settings.extend(ComponentSetting::of(range, SettingName::ProxyRange));
    let mode = reader.checked(root.at("mode"), Consumer::General, |mode| match mode {
        "userspace" | "kernelspace" => Ok(None),
        _ => mode
            .parse()
            .map(Some)
            .map_err(|_| format!("kube-proxy has no mode `{mode}`: write iptables, ipvs or nftables")),
    });
    let mode = mode.and_then(|mode| mode);
    reader.claims.proxy_modes.extend(mode.into_claim());
    if root.at("mode").text() == Some("kernelspace") {
        let is_off = |gate: &&str| root.at("featureGates").get(gate).text() == Some("false");
        let gate = |gate: &str| Some(Claim::new(gate.to_owned(), root.at("featureGates").get(gate).place()?));
        let disabled_gates = WINDOWS_GATES.into_iter().filter(is_off).filter_map(gate).collect();
        // Start-up scripts pass the source VIP as a flag, so its absence here shows nothing.
        let source_vip = reader.claim(root.at("winkernel.sourceVip")).into();
        windows_proxy(reader, root.at("winkernel.networkName"), WindowsProxy { source_vip, disabled_gates });
    }
}

pub fn read_proxy_flags(reader: &mut Reader, flags: &NamedValues) {
    let range = reader.claim(flags.get("cluster-cidr"));
    reader.claims.pod_range_settings.extend(ComponentSetting::of(range, SettingName::ProxyRangeFlag));
    if flags.get("proxy-mode").text() == Some("kernelspace") {
        let gates = reader.lenient::<String>(flags.get("feature-gates")).into_claim();
        let disabled = |gate: &str| {
            gates
                .as_ref()
                .filter(|all| all.value.contains(&format!("{gate}=false")))
                .map(|all| all.with(gate.to_owned()))
        };
        let disabled_gates = WINDOWS_GATES.into_iter().filter_map(disabled).collect();
        let source_vip = reader.setting(if flags.get("config").is_absent() {
            flags.get("source-vip")
        } else {
            Field::Unknown
        });
        windows_proxy(reader, flags.get("network-name"), WindowsProxy { source_vip, disabled_gates });
    }
}

fn windows_proxy(reader: &mut Reader, network_name: Field, proxy: WindowsProxy) {
    let name = reader.lenient(network_name).into_claim();
    reader.claims.hns_names.extend(ComponentSetting::of(name, SettingName::ProxyNetwork));
    reader.claims.windows_proxies.push(proxy);
}
