//! The pass-through: what each of the user's documents says beyond its planned twin.

mod calico;
mod cilium;
mod flannel;
mod helm;
mod kubeadm;

use std::collections::HashSet;

use itertools::Itertools;

use super::nodes::Member;
use super::originals::{Kind, Original, Originals};
use super::{Fate, Remarks};
use crate::claims::Role;
use crate::model::Model;
use crate::plan::{CniPlan, CniSettings, NodePlan, Plan, Settings, derived_no_proxy};
use crate::tree::{Clash, Node, Value};
use crate::values::{FromText, Ranges};

/// A key of `passThrough`, and its document if there is anything to pass.
type Passed = (&'static str, Option<Node>);

pub fn add(
    spec: &mut Node,
    plan: &Plan,
    model: &Model,
    nodes: &[Member],
    originals: &mut Originals,
    remarks: &mut Remarks,
) {
    let mut carrier = Carrier { model, settings: &plan.settings, originals, remarks };
    let first = nodes.iter().find(|node| node.role == Role::ControlPlane);
    let is_nodes_own = |original: &Original| nodes.iter().any(|node| node.owns(original));
    let is_init =
        |original: &Original| first.is_some_and(|first| first.owns(original)) || !is_nodes_own(original);
    let is_patch = |original: &Original| original.is_in_folder("patches");
    let mut planned = plan.kubeadm.iter();
    let mut passed = vec![
        ("init", carrier.kubeadm(planned.next(), Kind::Init, is_init)),
        ("cluster", carrier.kubeadm(planned.next(), Kind::Cluster, |_| true)),
        ("kubelet", carrier.kubeadm(planned.next(), Kind::Kubelet, |original| !is_patch(original))),
        ("kubeProxy", carrier.kubeadm(planned.next(), Kind::KubeProxy, |_| true)),
        ("etcd", carrier.kubeadm(plan.etcd_configuration(), Kind::EtcdHost, |_| true)),
    ];
    passed.extend(plan.cni.iter().flat_map(|cni| carrier.cni(cni)));

    let mut own: Vec<_> =
        nodes.iter().zip(&plan.nodes).map(|(node, planned)| carrier.node(node, planned)).collect();
    let is_joining =
        |index: &usize| nodes[*index].role != Role::Etcd && !plan.nodes[*index].kubeadm.is_empty();
    let joining: Vec<usize> = (0..nodes.len()).filter(is_joining).collect();
    let of_join = |index: &usize| own[*index][0].1.as_ref().map(Node::to_json);
    if joining.len() > 1 && joining.iter().map(of_join).all_equal() {
        let shared: Vec<_> = joining.iter().filter_map(|index| own[*index][0].1.take()).collect();
        passed.push(("join", shared.into_iter().next()));
    } else if joining.is_empty() {
        passed.push(("join", carrier.join_of_any_node()));
    }

    if !nodes.is_empty()
        && let Value::List(items) = &mut spec.path_mut("nodes", spec.span).value
    {
        items.iter_mut().zip(own).for_each(|(item, passed)| put_all(item, passed));
    }
    put_all(spec, passed);
    if spec.at("httpProxy").is_present() {
        shorten_no_proxy(spec, plan);
    }
}

fn put_all(parent: &mut Node, passed: impl IntoIterator<Item = Passed>) {
    for (key, document) in passed {
        document.into_iter().for_each(|document| parent.put(&format!("passThrough.{key}"), document));
    }
}

/// Leaves only the entries that render would not derive.
fn shorten_no_proxy(spec: &mut Node, plan: &Plan) {
    let derived: HashSet<String> = derived_no_proxy(&plan.settings).into_iter().collect();
    let Some(mut list) = spec.remove("httpProxy.noProxy") else { return };
    if let Value::List(items) = &mut list.value {
        items.retain(|item| item.text().is_some_and(|entry| !derived.contains(entry)));
    }
    if !list.items().is_empty() {
        spec.put("httpProxy.noProxy", list);
    }
}

struct Carrier<'a, 'b> {
    model: &'a Model<'a>,
    settings: &'a Settings<'a>,
    originals: &'a mut Originals<'b>,
    remarks: &'a mut Remarks,
}

impl Carrier<'_, '_> {
    fn difference(&mut self, planned: &Node, wanted: &Node) -> Option<Node> {
        let mut clashes = Vec::new();
        let difference = planned.difference(wanted, "", &mut clashes);
        for Clash { path, typed, passed } in clashes {
            let written = self.originals.sources.text(passed);
            let value = typed.text().map_or_else(|| typed.to_json().to_string(), str::to_owned);
            if !is_respelling(&written, &value) && !value.contains("${") {
                self.remarks.add(Fate::NotCarried, passed, format!("{path}, where the spec gives {value}"));
            }
        }
        difference
    }

    fn taken(&mut self, planned: &Node, kind: Kind, fits: impl Fn(&Original) -> bool) -> Option<Node> {
        let wanted = self.originals.take(kind, fits)?;
        self.difference(planned, &wanted)
    }

    fn cni(&mut self, plan: &CniPlan) -> Vec<Passed> {
        match &plan.settings {
            CniSettings::Flannel(flannel) => self.flannel(flannel, &plan.conf),
            CniSettings::Calico(calico) => {
                vec![("cni", calico.installation.at("spec").node().and_then(|planned| self.calico(planned)))]
            }
            CniSettings::Cilium(cilium) => vec![("cni", self.cilium(&cilium.values))],
        }
    }

    fn node(&mut self, node: &Member, plan: &NodePlan) -> [Passed; 4] {
        let is_own = |original: &Original| node.owns(original);
        let is_beside = |original: &Original| original.is_in_folder(&node.name);
        let planned = plan.kubeadm.first();
        let kubeadm =
            self.kubeadm(planned, Kind::Join, is_own).or_else(|| self.kubeadm(planned, Kind::Init, is_own));
        let mut patch = self.originals.take(Kind::Kubelet, is_beside);
        patch
            .iter_mut()
            .for_each(|patch| ["apiVersion", "kind"].into_iter().for_each(|key| _ = patch.remove(key)));
        let object = self.originals.take(Kind::NodeObject, is_beside);
        let settings = object.as_ref().and_then(|object| {
            object
                .at("metadata.annotations")
                .or(object.at("spec.defaults"))
                .or(object.at("spec"))
                .node()
                .cloned()
        });
        let windows_conf = plan.windows.as_ref().and_then(|windows| windows.conf.as_ref());
        let is_windows = |original: &Original| original.root.at("delegate").is_present();
        let conf = windows_conf.and_then(|conf| {
            self.taken(conf, Kind::CniConf, |original| is_windows(original) && is_beside(original))
        });
        [("kubeadm", kubeadm), ("kubelet", patch), ("cni", settings), ("cniConf", conf)]
    }
}

/// Whether render only writes the same value another way: without blanks or quotes, with a `v` or a port.
fn is_respelling(written: &str, planned: &str) -> bool {
    let bare = |text: &str| {
        text.replace([' ', '"', '\''], "").trim_start_matches('v').trim_end_matches('/').to_lowercase()
    };
    let (written, planned) = (bare(written), bare(planned));
    let is_unset = ["", "0", "0.0.0.0", "::"].contains(&written.as_str());
    let are_same_ranges = Ranges::read(&written).is_ok_and(|ranges| ranges.to_string() == planned);
    is_unset
        || are_same_ranges
        || written == planned
        || planned.rsplit_once(':').is_some_and(|(host, _)| host.trim_matches(['[', ']']) == written)
}
