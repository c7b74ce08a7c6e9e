//! The kubelet's configuration document and its flags.

use crate::claims::{ComponentSetting, Kubelet, SettingName};
use crate::read::{NamedValues, Reader, cgroups};
use crate::tree::{Field, Node};

/// `stands_alone` is true for a document with no other beside it, as on a node.
pub fn read_kubelet(reader: &mut Reader, root: &Node, stands_alone: bool) {
    let has_drive = |path| root.at(path).text().is_some_and(|text| text.get(1..2) == Some(":"));
    let is_for_windows = ["authentication.x509.clientCAFile", "staticPodPath"].into_iter().any(has_drive)
        || root.at("containerRuntimeEndpoint").text().is_some_and(|socket| socket.starts_with("npipe:"));
    if !is_for_windows {
        cgroups::read_kubelet(reader, root, stands_alone);
        read_swap_switch(reader, root.at("failSwapOn"));
    }
    let keys = ["clusterDNS", "clusterDomain", "resolvConf", "maxPods", "podCIDR"].map(|key| root.at(key));
    let expands = reader.is_true(root.at("featureGates.ExpandedDNSConfig"));
    record(
        reader,
        keys,
        [SettingName::KubeletDns, SettingName::KubeletDomain],
        is_for_windows,
        expands,
        stands_alone,
    );
}

pub fn read_kubelet_flags(reader: &mut Reader, flags: &NamedValues, is_for_windows: bool) {
    if !is_for_windows {
        cgroups::read_kubelet_flags(reader, flags);
        read_swap_switch(reader, flags.get("fail-swap-on"));
    }
    let keys =
        ["cluster-dns", "cluster-domain", "resolv-conf", "max-pods", "pod-cidr"].map(|flag| flags.get(flag));
    let expands =
        flags.get("feature-gates").text().is_some_and(|gates| gates.contains("ExpandedDNSConfig=true"));
    if expands || keys.iter().any(|key| key.is_present()) {
        record(
            reader,
            keys,
            if is_for_windows {
                [SettingName::WindowsDnsFlag, SettingName::WindowsDomainFlag]
            } else {
                [SettingName::KubeletDnsFlag, SettingName::KubeletDomainFlag]
            },
            is_for_windows,
            expands,
            false,
        );
    }
}

fn read_swap_switch(reader: &mut Reader, fails: Field) {
    let tolerates = fails.is_present() && !reader.is_true(fails);
    reader.claims.swap_tolerances.extend(fails.place().filter(|_| tolerates));
}

fn record(
    reader: &mut Reader,
    keys: [Field; 5],
    names: [SettingName; 2],
    is_for_windows: bool,
    expands_search_list: bool,
    is_final: bool,
) {
    let [dns, domain, resolv_conf, max_pods, pod_cidr] = keys;
    // A list of one is placed at its item, which is what a fix must replace.
    let dns = if dns.is_complete() && dns.items().count() == 1 { dns.item(0) } else { dns };
    let (dns, domain) = (reader.claim(dns), reader.lenient(domain).into_claim());
    reader.claims.cluster_dns_settings.extend(ComponentSetting::of(dns, names[0]));
    reader.claims.cluster_domain_settings.extend(ComponentSetting::of(domain, names[1]));
    let kubelet = Kubelet {
        is_for_windows,
        is_final,
        resolv_conf: reader.lenient(resolv_conf),
        max_pods: reader.lenient(max_pods).into_claim().filter(|pods| pods.value > 0),
        pod_cidr: reader.claim(pod_cidr),
        expands_search_list,
    };
    reader.claims.kubelets.push(kubelet);
}
