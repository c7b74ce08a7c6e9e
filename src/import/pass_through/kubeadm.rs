//! The remainder of kubeadm's documents.

use itertools::Itertools;
use serde_json::Value as Json;

use super::Carrier;
use crate::import::Fate;
use crate::import::originals::{Kind, Original};
use crate::plan::{for_each_flag_list, to_list_form};
use crate::releases::defaults;
use crate::tree::{Field, Node, Value};

/// Planned values that only spell out what happens anyway, so that a file without them loses nothing.
const SPELT_OUT: [&str; 2] = ["clusterDNS", "nodeRegistration.criSocket"];

impl Carrier<'_, '_> {
    pub fn kubeadm(
        &mut self,
        planned: Option<&Node>,
        kind: Kind,
        fits: impl Fn(&Original) -> bool,
    ) -> Option<Node> {
        let mut planned = planned?.clone();
        let mut wanted = self.originals.take(kind, fits)?;
        wanted.remove("apiVersion");
        wanted.remove("kind");
        if planned.at("kind").text() == Some("JoinConfiguration") && kind == Kind::Init {
            // A further host's InitConfiguration: only its registration means the same in a join.
            for entry in wanted
                .entries()
                .iter()
                .filter(|entry| !["nodeRegistration", "localAPIEndpoint"].contains(&entry.key.as_str()))
            {
                self.remarks.add(
                    Fate::NotCarried,
                    entry.key_span,
                    format!("{}, as this node joins", entry.key),
                );
            }
            let registration = wanted.remove("nodeRegistration")?;
            wanted = Node::empty_map(wanted.span);
            wanted.put("nodeRegistration", registration);
        }
        if self.originals.lock.is_none() {
            SPELT_OUT
                .iter()
                .filter(|path| !wanted.at(path).is_present())
                .for_each(|path| _ = planned.remove(path));
        }
        if ![Kind::Kubelet, Kind::KubeProxy].contains(&kind) {
            drop_empty_sections(&mut wanted);
        }
        for document in [&mut planned, &mut wanted] {
            for_each_flag_list(document, &mut to_list_form);
        }
        let mut difference = self.difference(&planned, &wanted)?;
        for_each_flag_list(&mut difference, &mut to_map_form);
        // In a rendered file, a default stands only because the spec passed it through.
        if self.originals.lock.is_none() {
            drop_defaults(&mut difference, &self.defaults(kind), planned.field());
        }
        Some(difference).filter(|difference| !difference.is_empty_map())
    }

    fn defaults(&self, kind: Kind) -> Json {
        let release = self.settings.release();
        match kind {
            Kind::Init | Kind::Join => defaults::node(),
            Kind::Kubelet => defaults::kubelet(release),
            Kind::KubeProxy => defaults::kube_proxy(self.settings.services.value.first().addr().is_ipv4()),
            _ => defaults::cluster(release),
        }
    }

    /// A JoinConfiguration that names no node, for the nodes that the user will add.
    pub fn join_of_any_node(&mut self) -> Option<Node> {
        let is_for_workers = |original: &Original| original.root.entry("controlPlane").is_none();
        let mut join = self.originals.take(Kind::Join, is_for_workers)?;
        for path in ["apiVersion", "kind", "discovery.bootstrapToken", "nodeRegistration.name"] {
            join.remove(path);
        }
        drop_empty_sections(&mut join);
        Some(join).filter(|join| !join.entries().is_empty())
    }
}

/// Leaves out what only repeats a default, unless it is there to undo a planned value.
fn drop_defaults(passed: &mut Node, defaults: &Json, planned: Field) {
    let Value::Map(entries) = &mut passed.value else { return };
    entries.retain_mut(|entry| {
        let (default, planned) = (&defaults[&entry.key], planned.get(&entry.key));
        if default.is_object() && entry.node.is_map() {
            drop_defaults(&mut entry.node, default, planned);
            return !entry.node.is_empty_map();
        }
        planned.is_present() || !(entry.node.is_null() || entry.node.to_json() == *default)
    });
}

/// `dns: {}` and the like, as `kubeadm config print` writes them.
fn drop_empty_sections(document: &mut Node) {
    if let Value::Map(entries) = &mut document.value {
        entries.retain(|entry| !entry.node.is_empty_map());
    }
}

/// The shorter of kubeadm's two forms, unless a flag is given twice.
fn to_map_form(flags: &mut Node) {
    let pairs = flags.items().iter().map(|item| Some((item.at("name").text()?, item.entry("value")?)));
    if let Some(pairs) = pairs
        .collect::<Option<Vec<_>>>()
        .filter(|pairs| flags.is_list() && pairs.iter().map(|pair| pair.0).all_unique())
    {
        let mut map = Node::empty_map(flags.span);
        pairs.into_iter().for_each(|(name, value)| *map.child_mut(name, value.key_span) = value.node.clone());
        *flags = map;
    }
}
