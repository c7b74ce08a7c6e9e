//! Lists the resources that a root module makes, through all its local modules.

use std::rc::Rc;

use itertools::Itertools;

use super::config::{Block, Module};
use super::evaluator::{Evaluator, InstanceId, ROOT, Repetition};
use super::functions;
use crate::resolve::Unparsed;
use crate::resolve::value::Value;
use crate::source::{Sources, Span, Text};

/// One instance of a resource, of a data source, or of a module that is not in the repository.
pub struct Resource {
    module: Rc<Module>,
    position: usize,
    pub attributes: Value,
    pub provisioners: Vec<Provisioner>,
    /// The instances of modules that it is in, from the outermost, without the root.
    pub within: Vec<InstanceId>,
    /// Its own name and key, and those of the modules that it is in.
    pub labels: String,
    /// The `count` or `for_each` that could not be resolved.
    pub doubt: Option<Span>,
}

pub struct Provisioner {
    pub kind: String,
    pub arguments: Value,
}

impl Resource {
    pub fn block(&self) -> &Block {
        &self.module.blocks[self.position]
    }

    /// Its type, or a module's source.
    pub fn kind(&self) -> &str {
        let block = self.block();
        match block.kind.as_str() {
            "module" => {
                block.literal("source").unwrap_or_default().trim_start_matches("registry.terraform.io/")
            }
            _ => block.labels.first().map_or("", String::as_str),
        }
    }

    pub fn text(&self, name: &str) -> Option<&Text> {
        self.attributes.get(name)?.text()
    }

    /// The strings at a dotted path, which leads through lists and into strings of YAML or JSON.
    pub fn texts_at(&self, sources: &Sources, path: &str) -> Vec<Text> {
        let step = |values: Vec<Value>, key: &str| {
            let parsed = |value: Value| {
                value.text().and_then(|text| functions::decode(sources, text)).unwrap_or(value)
            };
            let children = |value: Value| {
                let entries = value
                    .entries()
                    .iter()
                    .filter(|(own, _)| own.known().is_some_and(|own| key == "*" || own == key));
                entries.flat_map(|(_, child)| one_or_many(child)).cloned().collect_vec()
            };
            values.into_iter().map(parsed).flat_map(children).collect()
        };
        let found = path.split('.').fold(vec![self.attributes.clone()], step);
        found.iter().filter_map(Value::text).cloned().collect()
    }
}

pub fn one_or_many(value: &Value) -> &[Value] {
    if let Value::List(items) = value { items } else { std::slice::from_ref(value) }
}

impl Evaluator<'_, '_> {
    pub fn resources(&mut self) -> Vec<Resource> {
        let mut resources = Vec::new();
        self.add_resources(&[], &mut resources);
        resources
    }

    fn add_resources(&mut self, within: &[InstanceId], resources: &mut Vec<Resource>) {
        let instance = within.last().copied().unwrap_or(ROOT);
        let module = self.module(instance);
        self.run.setup.unparsed.extend(module.unparsed.iter().copied().map(Unparsed::Hcl));
        let is_made =
            |(_, block): &(usize, &Block)| ["resource", "data", "module"].contains(&block.kind.as_str());
        for (position, block) in module.blocks.iter().enumerate().filter(is_made) {
            if let Some(called) = self.called(instance, block) {
                called
                    .into_iter()
                    .for_each(|inner| self.add_resources(&[within, &[inner]].concat(), resources));
                continue;
            }
            for repetition in self.repetitions(instance, block) {
                if !self.afford(block.arguments.len() + 1, block.at) {
                    return;
                }
                let attributes = self.attributes(block, &repetition);
                let outer = self
                    .callers(instance)
                    .map(|own| format!("{} {}", own.address, own.repetition.key))
                    .join(" ");
                resources.push(Resource {
                    module: module.clone(),
                    position,
                    provisioners: self.provisioners(block, &repetition, &attributes),
                    attributes,
                    within: within.to_vec(),
                    labels: format!("{} {} {outer}", block.name(), repetition.key),
                    doubt: repetition
                        .doubt
                        .or_else(|| self.callers(instance).find_map(|own| own.repetition.doubt)),
                });
            }
        }
    }

    fn provisioners(
        &mut self,
        block: &Block,
        repetition: &Repetition,
        attributes: &Value,
    ) -> Vec<Provisioner> {
        let scope = repetition.scope.clone().with("self", attributes.clone());
        let runs = |own: &&Block| own.kind == "provisioner" && own.literal("when") != Some("destroy");
        let provisioner =
            |own: &Block| Provisioner { kind: own.name().to_owned(), arguments: self.body(&scope, own) };
        block.blocks.iter().filter(runs).map(provisioner).collect()
    }
}
