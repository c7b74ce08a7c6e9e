//! What evidence shows of a running cluster. All that it does not show is taken to be as the spec says.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::certificates::API_SANS;
use super::settings::{Document, FlatSettings};
use crate::claims::{CertificateKind, Role};
use crate::import::{self, PodFlags, Shown};
use crate::lint::Project;
use crate::plan::Plan;
use crate::syntax::log::seconds;

pub struct Observed {
    pub unknown: Vec<&'static str>,
    /// One for each copy that is seen, such as each node's.
    documents: Vec<(Document, FlatSettings)>,
    pods: Vec<PodFlags>,
    /// The SANs of each API server's certificate, and those of them that kubeadm does not add by itself.
    certificates: Vec<(HashSet<String>, Vec<String>)>,
}

impl Observed {
    /// Puts the typed keys that are seen into the spec. `None` if nothing is seen.
    pub fn new(project: &Project, new: &Plan, spec: &mut Json) -> Option<Self> {
        let model = project.model();
        let Shown { documents, nodes, cni, pods } = import::shown(project, &model);
        let (config, mut unknown, mut seen) = (model.config(), Vec::new(), 0);
        let mut show =
            |what: &'static str, is_shown: bool| if is_shown { seen += 1 } else { unknown.push(what) };
        let list = |ranges: &crate::values::Ranges| {
            json!(ranges.iter().map(|range| range.to_string()).collect_vec())
        };
        let version = model.version.as_ref().filter(|own| own.value.patch.is_some());
        let services = model.services.as_ref().filter(|own| !own.is_default());
        let domain = model.domain.as_ref().filter(|own| !own.is_default());
        let endpoint = config.and_then(|config| config.endpoint.value());
        for (what, section, key, value) in [
            ("the version", "kubernetes", "version", version.map(|own| json!(own.value.to_string()))),
            ("the endpoint", "kubernetes", "endpoint", endpoint.map(|own| json!(own.to_string()))),
            ("the pod range", "network", "pods", model.pods.value().map(list)),
            ("the service range", "network", "services", services.map(|own| list(&own.value))),
            ("the domain", "dns", "domain", domain.map(|own| json!(own.value.as_str()))),
        ] {
            show(what, value.is_some());
            value.into_iter().for_each(|value| spec[section][key] = value);
        }
        // Neither may follow from a default that the evidence has just moved.
        if let Some(endpoint) = new.settings.endpoint.as_ref().filter(|_| endpoint.is_none()) {
            spec["kubernetes"]["endpoint"] = endpoint.value.to_string().into();
        }
        show("the CNI", cni.is_some());
        put_cni(spec, new, cni);
        let has_nodes = model.nodes().are_all_listed() && !nodes.is_empty();
        show("the nodes", has_nodes);
        if has_nodes && !new.nodes.is_empty() {
            spec["nodes"] = merged_nodes(new, &spec["nodes"], nodes);
        }
        let documents = documents
            .iter()
            .filter_map(|root| Document::of(root).map(|own| (own, FlatSettings::of(own, Some(root)))))
            .collect_vec();
        let has = |wanted| documents.iter().any(|(document, _)| *document == wanted);
        show("the control plane's flags", has(Document::Cluster) || !pods.is_empty());
        show("the kubelets' settings", has(Document::Kubelet));
        show("kube-proxy's settings", has(Document::KubeProxy));
        let certificates = model.issued(CertificateKind::ApiServer).map(|own| {
            (own.sans.0.iter().map(ToString::to_string).collect(), import::added_sans(&model, &own.sans))
        });
        let certificates = certificates.collect_vec();
        show("the API server's certificate", !certificates.is_empty());
        unknown.push("the hosts' own set-up, the CNI's further settings and the add-ons");
        (seen > 0).then_some(Self { unknown, documents, pods, certificates })
    }

    /// Changes each setting in which any copy that is seen differs from the new plan.
    pub fn correct(&self, old: &mut FlatSettings, new: &Plan) {
        let wanted = FlatSettings::of_plan(new);
        let patches = new.nodes.iter().filter_map(|node| node.kubelet_patch.as_ref());
        let patched: HashSet<_> = patches
            .flat_map(|patch| FlatSettings::of(Document::Kubelet, Some(patch)).0.into_keys())
            .collect();
        let mut put = |key: &(Document, String), seen: Option<&String>| match seen {
            _ if is_same(seen, wanted.0.get(key)) || patched.contains(key) => {}
            Some(value) => _ = old.0.insert(key.clone(), value.clone()),
            None => _ = old.0.remove(key),
        };
        for (document, seen) in &self.documents {
            // A running component has a default for each setting, so only those that the spec sets can differ.
            let is_compared = |(own, path): &&(Document, String)| {
                own == document
                    && (*own != Document::Cluster
                        || path.contains(".extraArgs.")
                        || path == "imageRepository")
            };
            let extra = seen.0.keys().filter(|(own, path)| match own {
                Document::Cluster => path.contains(".extraArgs."),
                _ => path == "mode",
            });
            wanted.0.keys().filter(is_compared).chain(extra).for_each(|key| put(key, seen.0.get(key)));
        }
        for PodFlags { section, all, extra } in &self.pods {
            let start = format!("{section}.extraArgs.");
            for name in wanted.names_after(Document::Cluster, &start).chain(extra.iter().map(String::as_str))
            {
                put(&(Document::Cluster, format!("{start}{name}")), all.get(name));
            }
        }
        let start = format!("{API_SANS}.");
        for (all, added) in &self.certificates {
            for san in wanted.names_after(Document::Cluster, &start).chain(added.iter().map(String::as_str)) {
                let key = (Document::Cluster, format!("{start}{san}"));
                match (all.contains(san), wanted.0.contains_key(&key)) {
                    (true, false) => _ = old.0.insert(key, String::new()),
                    (false, true) => _ = old.0.remove(&key),
                    _ => {}
                }
            }
        }
    }
}

/// kubeadm leaves out a zero, and spells a duration in full. `collect` hides what may be a secret.
fn is_same(seen: Option<&String>, wanted: Option<&String>) -> bool {
    let is_zero =
        |value: Option<&String>| value.is_none_or(|own| ["", "0", "false", "[]"].contains(&own.as_str()));
    match (seen, wanted) {
        (Some(seen), _) if seen.contains("REDACTED") => true,
        (Some(seen), Some(wanted)) => {
            seen == wanted || seconds(seen).is_some_and(|own| Some(own) == seconds(wanted))
        }
        _ => is_zero(seen) && is_zero(wanted),
    }
}

fn put_cni(spec: &mut Json, new: &Plan, seen: Option<(String, Json)>) {
    if let (Some(cni), Some(own)) = (&new.cni, spec["cni"].as_object_mut()) {
        own.values_mut().for_each(|own| own["version"] = cni.version.value.to_string().into());
    }
    let Some((name, keys)) = seen.filter(|_| new.cni.is_some()) else { return };
    if spec["cni"][&name].is_null() {
        spec["cni"] = json!({&name: {}});
        spec["passThrough"]["cni"] = Json::Null;
    }
    keys.as_object().into_iter().flatten().for_each(|(key, value)| spec["cni"][&name][key] = value.clone());
}

/// The spec's nodes that the cluster has, with the role and the address that they are seen to have, and then the others.
fn merged_nodes(new: &Plan, declared: &Json, mut seen: Vec<Json>) -> Json {
    let mut nodes = Vec::new();
    for (machine, keys) in new.settings.machines.iter().zip(declared.as_array().into_iter().flatten()) {
        let index = seen.iter().position(|node| node["name"] == machine.name().as_str());
        let mut keys = keys.clone();
        match index.map(|index| seen.swap_remove(index)) {
            Some(node) => {
                let address = node["address"].get(0).unwrap_or(&node["address"]);
                if machine.addresses.iter().all(|own| *address != own.value.to_string()) {
                    keys["address"] = node["address"].clone();
                }
                keys["role"] = node["role"].clone();
            }
            // These do not join the cluster.
            None if machine.node.role == Role::Etcd => {}
            None => continue,
        }
        nodes.push(keys);
    }
    nodes.into_iter().chain(seen).collect()
}
