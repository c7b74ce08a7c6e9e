//! Kubernetes objects: picks the reader for each kind, and looks into ConfigMaps.

use super::cni::{calico, cilium, conf, flannel, windows_variables};
use super::{FileKind, Reader, api_path, balancer_pools, corefile, kubeadm, node, status, tls, workload};
use crate::claims::{CalicoFeature, Form};
use crate::releases::cni::CniKind;
use crate::tree::{Field, Node};

/// A list of objects. In one of a single kind, as a dump has them, the items do not repeat the kind.
pub fn read_list(reader: &mut Reader, list: &Node, mut read_item: impl FnMut(&mut Reader, &Node)) {
    let kind = list.at("kind").text().unwrap_or_default().trim_end_matches("List");
    let items = list.at("items").items();
    let is_event = |item: &Field| item.get("kind").text().unwrap_or(kind) == "Event";
    status::read_events(reader, items.clone().filter(is_event));
    for item in items.filter(|item| !is_event(item)).filter_map(Field::node) {
        let owner = item.at("metadata.ownerReferences").items().find_map(|owner| owner.get("kind").text());
        match (kind, owner) {
            ("", _) => read_item(reader, item),
            // The owner is in the dump too, and these may be of its earlier revisions.
            ("ReplicaSet", Some(_)) => {}
            ("Pod", Some("DaemonSet" | "ReplicaSet")) => status::read_pod(reader, item),
            _ => {
                let (mut item, at) = (item.clone(), item.field().place().unwrap_or(item.span));
                item.put("kind", Node::from_json(kind, at));
                item.put("apiVersion", Node::from_json(list.at("apiVersion").text().unwrap_or("v1"), at));
                read(reader, &item);
            }
        }
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    let (Some(kind), Some(at)) = (root.at("kind").text(), root.field().place()) else { return };
    let api = root.at("apiVersion").outline().unwrap_or_default();
    match (api.split('/').next().unwrap_or(api), kind.trim()) {
        // Only a Secret has `data` too, so a ConfigMap is known even if its kind is garbled.
        ("v1", kind) if kind != "Secret" && root.at("data").is_present() => read_config_map(reader, root),
        ("v1" | "", "Config") => tls::read_kubeconfig(reader, root),
        ("v1", "Service") => workload::read_service(reader, root),
        ("v1", "Node") => {
            node::read(reader, root);
            status::read_node(reader, root);
        }
        ("v1", "Pod") => {
            workload::read(reader, "Pod", root);
            status::read_pod(reader, root);
        }
        ("v1", "Endpoints") => status::read_endpoints(reader, root),
        ("v1" | "apps" | "extensions" | "batch", kind) => workload::read(reader, kind, root),
        ("operator.tigera.io", "Installation") => calico::read_installation(reader, root.at("spec"), at),
        ("projectcalico.org" | "crd.projectcalico.org", kind) => calico::read_resource(reader, kind, root),
        // Without autoAssign, a Service gets only the address that it asks for.
        ("metallb.io", _) if root.at("spec.autoAssign").text() == Some("false") => {
            reader.saw(FileKind::LoadBalancer)
        }
        ("metallb.io", "IPAddressPool" | "AddressPool") => {
            balancer_pools::read(reader, root.at("spec.addresses"))
        }
        ("cilium.io", "CiliumNodeConfig") => {
            reader.saw(FileKind::Cilium);
            cilium::read_node_config(reader, root)
        }
        ("cilium.io", "CiliumLoadBalancerIPPool") => {
            let blocks = root.at("spec.blocks").or(root.at("spec.cidrs"));
            blocks.items().for_each(|block| balancer_pools::read_cilium_block(reader, block));
        }
        _ => {}
    }
}

fn read_config_map(reader: &mut Reader, root: &Node) {
    let data = root.at("data");
    let Some(at) = root.at("metadata.name").node().map(|name| name.span).or(data.place()) else { return };
    let name = root.at("metadata.name").text().unwrap_or_default();
    match name {
        "cilium-config" => cilium::read_config_map(reader, data, at),
        "calico-config" => {
            reader.saw(FileKind::Calico);
            super::cni::read_mtu(reader, CniKind::Calico, data.get("veth_mtu"));
            calico::feature(reader, data.get("calico_backend"), "vxlan", CalicoFeature::VxlanBackend);
        }
        "calico-windows-config" => {
            reader.saw(FileKind::Calico);
            windows_variables::read(reader, data);
        }
        "kubernetes-services-endpoint" => {
            calico::read_api_endpoint(reader, data.get("KUBERNETES_SERVICE_HOST"))
        }
        _ => workload::read_config_map(reader, name, root),
    }
    read_data(reader, name, data);
}

/// The documents in a ConfigMap.
pub fn read_data(reader: &mut Reader, name: &str, data: Field) {
    let mut dumped = Vec::new();
    for entry in data.entries() {
        let (field, text) = (entry.field(), entry.node.outline().unwrap_or_default());
        let is_whole = |field: Field| field.outline().is_some_and(|text| text.contains(':'));
        match entry.key.as_str() {
            _ if !is_whole(field) && !["Corefile", "run.ps1"].contains(&entry.key.as_str()) => {}
            "net-conf.json" => {
                if let Some(net_conf) = reader.embedded_document(field) {
                    flannel::read_net_conf(reader, &net_conf, name.contains("windows"));
                }
            }
            "cni-conf.json" if data.get("net-conf.json").is_present() => {
                if let Some(cni_conf) = reader.embedded_document(field) {
                    conf::read(reader, &cni_conf, None);
                }
            }
            "kubeconfig.conf" | "kubeconfig" if matches!(name, "kube-proxy" | "cluster-info") => {
                if let Some(config) = reader.embedded_document(field) {
                    tls::read_kubeconfig(reader, &config);
                    api_path::read_shared_kubeconfig(reader, name, &config);
                }
            }
            "run.ps1" => drop(reader.embedded(field, flannel::read_windows_script)),
            "Corefile" => drop(reader.embedded(field, corefile::read)),
            "config" if text.contains("address-pools:") => {
                let config = reader.embedded_document(field);
                config.iter().for_each(|config| balancer_pools::read_metallb_config(reader, config.field()));
            }
            _ if text.lines().any(is_component_api) && !text.contains("\n---") => {
                dumped.extend(reader.embedded_document(field))
            }
            _ => {}
        }
    }
    kubeadm::read_documents(reader, dumped.iter(), Form::Dump);
}

fn is_component_api(line: &str) -> bool {
    let api = line.strip_prefix("apiVersion:").unwrap_or_default().trim_start_matches([' ', '"', '\'']);
    ["kubeadm.k8s.io/", "kubelet.config.k8s.io/", "kubeproxy.config.k8s.io/"]
        .iter()
        .any(|group| api.starts_with(group))
}
