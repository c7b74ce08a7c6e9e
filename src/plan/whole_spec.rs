//! A plan's spec as one value, which needs no base and no file beside it but the rendered ones.

use serde_json::Value as Json;

use super::Plan;
use crate::tree::{Node, ScalarKind, Value};

impl Plan<'_> {
    /// Without `apiVersion` and `kind`, so that nothing takes a copy of it for a spec.
    pub fn whole_spec(&self) -> Json {
        let mut spec = self.shared_keys();
        self.settings.root.at("nodes").node().inspect(|nodes| spec["nodes"] = exact(nodes));
        for (index, machine) in self.settings.machines.iter().enumerate() {
            spec["nodes"][index]["name"] = machine.name().as_str().into();
        }
        spec
    }

    /// All but the nodes.
    pub fn shared_keys(&self) -> Json {
        let entries = self.settings.root.entries().iter();
        let entries = entries.filter(|entry| !["apiVersion", "kind", "nodes"].contains(&entry.key.as_str()));
        let mut spec: Json = entries.map(|entry| (entry.key.clone(), exact(&entry.node))).collect();
        if !self.attachments.manifests.is_empty() {
            spec["manifests"] = self.manifest_paths().collect();
        }
        for (index, text) in &self.attachments.sources {
            if let Some(file) = spec["files"][index].as_object_mut() {
                file.shift_remove("source");
                file.insert("content".to_owned(), text.as_str().into());
            }
        }
        spec
    }
}

/// JSON would turn a flag's `1.30` into `1.3`.
fn exact(node: &Node) -> Json {
    match &node.value {
        Value::Scalar(text, ScalarKind::Number) if !is_spelt_alike(node, text) => text.as_str().into(),
        Value::List(items) => items.iter().map(exact).collect(),
        Value::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), exact(&entry.node))).collect(),
        _ => node.to_json(),
    }
}

fn is_spelt_alike(number: &Node, text: &str) -> bool {
    let spelt = number.to_json().to_string();
    spelt == text
}
