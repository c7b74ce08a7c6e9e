//! The spec's own names, references and wishes, for the rules that judge a spec as a whole.

mod add_ons;
mod addresses;

use super::settings::{Machine, Settings, origin};
use super::{CniPlan, CniSettings, Plan};
use crate::claims::{Claim, MergeConflict, Os, PassThrough, Role, SpecCni, SpecNode, SpecOutline};
use crate::releases::cni::CniKind;
use crate::spec::VirtualIpHolder;

pub fn of(plan: &Plan, merge_conflicts: Vec<MergeConflict>) -> SpecOutline {
    let settings = &plan.settings;
    let (spec, root) = (settings.spec, settings.root);
    let name = |name: &String, field| Claim::new(name.clone(), origin(field, root.span));
    let mask_count = spec.network.node_mask.as_ref().map_or(0, |masks| masks.0.len());
    SpecOutline {
        nodes: settings.machines.iter().map(node).collect(),
        addresses: addresses::of(settings),
        sites: settings.sites().map(|(site, field)| name(&site.name.0.0, field.get("name"))).collect(),
        site_references: settings
            .nats()
            .flat_map(|(nat, field)| {
                [name(&nat.from.0.0, field.get("from")), name(&nat.to.0.0, field.get("to"))]
            })
            .collect(),
        pods: settings.pods.value.clone(),
        node_mask_count: Claim::new(mask_count, settings.origin("network.nodeMask")),
        kubernetes_at: root.at("kubernetes").place().unwrap_or(root.span),
        release: Claim::new(settings.release(), settings.origin("kubernetes.version")),
        has_own_endpoint: spec.kubernetes.endpoint.is_some() || spec.kubernetes.virtual_ip.is_some(),
        has_etcd_endpoints: spec.etcd.is_some(),
        has_kube_proxy: settings.has_kube_proxy(),
        proxy_mode: spec
            .kubernetes
            .kube_proxy
            .map(|mode| Claim::new(mode, settings.origin("kubernetes.kubeProxy"))),
        cni: plan.cni.as_ref().map(|plan| cni(settings, plan)),
        pass_throughs: pass_throughs(settings, plan.cni.as_ref()),
        merge_conflicts,
        add_ons: add_ons::of(plan),
    }
}

fn node(machine: &Machine) -> SpecNode {
    SpecNode {
        name: Claim::new(machine.name().clone(), machine.at),
        role: Claim::new(machine.node.role, machine.origin("role")),
        addresses: machine.addresses.clone(),
        addresses_at: machine.origin("address"),
        is_in_site: machine.site.is_some(),
        kubelet_patch: machine.field.at("passThrough.kubelet").node().map(|patch| patch.span),
    }
}

fn cni(settings: &Settings, plan: &CniPlan) -> SpecCni {
    let chart_only = match &plan.settings {
        CniSettings::Cilium(cilium) => cilium.chart_only.iter().map(ToString::to_string).collect(),
        _ => Vec::new(),
    };
    let lost_mtu = match &plan.settings {
        CniSettings::Flannel(flannel) => flannel.lost_mtu.clone(),
        _ => None,
    };
    let passed = settings.root.at("passThrough.cni").place().unwrap_or(settings.root.span);
    SpecCni {
        kind: plan.kind,
        version: plan.version.clone(),
        transport: plan.transport.clone(),
        lost_mtu,
        chart_only: Claim::new(chart_only, passed),
    }
}

/// The pass-throughs that are given, among those whose document not every spec renders.
fn pass_throughs(settings: &Settings, cni: Option<&CniPlan>) -> Vec<PassThrough> {
    let is_flannel = cni.is_some_and(|cni| cni.kind == CniKind::Flannel);
    let used = [
        ("kubeProxy", settings.has_kube_proxy()),
        ("etcd", settings.etcd_role() == Some(Role::Etcd)),
        ("cni", cni.is_some()),
        ("cniConf", is_flannel),
        ("flanneld", is_flannel),
        ("kubeVip", settings.spec.kubernetes.virtual_ip_holder == Some(VirtualIpHolder::KubeVip)),
    ];
    let of_nodes = settings.machines.iter().flat_map(|machine| {
        let used = [("cni", cni.is_some()), ("cniConf", is_flannel && machine.node.os == Os::Windows)];
        used.map(|(key, is_used)| (key, machine.field.get("passThrough").get(key), is_used))
    });
    let of_cluster = used.map(|(key, is_used)| (key, settings.root.at("passThrough").get(key), is_used));
    let given = of_cluster.into_iter().chain(of_nodes).filter(|(_, field, _)| field.is_present());
    given
        .filter_map(|(key, field, has_document)| {
            Some(PassThrough { key: Claim::new(key, field.place()?), has_document })
        })
        .collect()
}
