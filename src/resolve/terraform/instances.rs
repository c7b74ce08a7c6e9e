//! The instances of resources and modules, as `count` and `for_each` make them.

use super::config::Block;
use super::evaluator::{Caller, Evaluator, Instance, InstanceId, Repetition, Scope};
use super::values::{self, as_text, object, open_entry};
use crate::limits;
use crate::resolve::stock;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};

const DEEPEST_MODULE: usize = 16;
const META_ARGUMENTS: [&str; 5] = ["count", "for_each", "depends_on", "provider", "providers"];
const META_BLOCKS: [&str; 3] = ["provisioner", "connection", "lifecycle"];
/// Making an instance costs as much as this many expressions.
const INSTANCE_WORK: usize = 16;

impl Evaluator<'_, '_> {
    /// If their number is unknown, one with an unknown key stands for all.
    pub fn repetitions(&mut self, instance: InstanceId, block: &Block) -> Vec<Repetition> {
        let Ok(source) = self.run.workspace.load(block.at.file) else { return Vec::new() };
        let scope = Scope::new(instance, source);
        let (name, argument) = match (block.arguments.get("count"), block.arguments.get("for_each")) {
            (Some(count), _) => ("count", count),
            (_, Some(each)) => ("each", each),
            _ => return vec![Repetition { scope, key: String::new(), doubt: None }],
        };
        let (at, key) = (argument.at(), (instance, format!("{name}.{}", block.address())));
        let value = self.once(key, at, |this| this.argument(&scope, argument));
        let pairs = if name == "count" { counted(&value, at) } else { self.keyed(&value, at) };
        let repetition = |(key, value): (Value, Value), doubt| {
            let text = as_text(&key, at).to_string();
            let names =
                if name == "count" { vec![("index", key)] } else { vec![("key", key), ("value", value)] };
            let names = object(names.into_iter().map(|(name, value)| (block.key(name), value)));
            Repetition { scope: scope.clone().with(name, names), key: text, doubt }
        };
        match pairs {
            Ok(pairs) if !self.afford(pairs.len(), at) => Vec::new(),
            Ok(pairs) => pairs.into_iter().map(|pair| repetition(pair, None)).collect(),
            Err(unknown) => vec![repetition((unknown.clone(), unknown), Some(at))],
        }
    }

    fn keyed(&self, collection: &Value, at: Span) -> Result<Vec<(Value, Value)>, Value> {
        match collection {
            Value::List(items) => Ok(items.iter().map(|item| (item.clone(), item.clone())).collect()),
            _ => self.pairs(collection, at),
        }
    }

    /// The instances' values in the shape that a reference gives: one, a list or a map.
    fn gathered(&mut self, block: &Block, instances: Vec<(Repetition, Value)>) -> Value {
        let doubt = instances.first().and_then(|(repetition, _)| repetition.doubt);
        let values = instances.into_iter().map(|(repetition, value)| (block.key(&repetition.key), value));
        let value = match doubt {
            Some(at) => Value::unknown(at, Why::Branch),
            None if block.arguments.contains_key("count") => values.map(|(_, value)| value).collect(),
            None if block.arguments.contains_key("for_each") => object(values),
            None => values.map(|(_, value)| value).next().unwrap_or(Value::unknown(block.at, Why::Cycle)),
        };
        self.bounded(value, block.at)
    }

    pub fn resource_value(&mut self, instance: InstanceId, address: &str) -> Option<Value> {
        let module = self.module(instance);
        let block = module.get(address)?;
        Some(self.once((instance, address.to_owned()), block.at, |this| {
            let repetitions = this.repetitions(instance, block).into_iter();
            let instances = repetitions.map(|own| (own.clone(), this.attributes(block, &own))).collect();
            this.gathered(block, instances)
        }))
    }

    /// A resource's written arguments stand for its attributes, and the others are unknown.
    pub fn attributes(&mut self, block: &Block, repetition: &Repetition) -> Value {
        let key = (repetition.scope.instance, format!("{}[{}]", block.address(), repetition.key));
        self.once(key, block.at, |this| {
            let body = this.body(&repetition.scope, block);
            let computed = this.computed(block, &body, repetition.scope.instance);
            object(
                body.entries().iter().cloned().chain(computed.map(|(name, value)| (block.key(name), value))),
            )
        })
    }

    /// What the data sources that only fill in a template or download a file give.
    fn computed(
        &mut self,
        block: &Block,
        body: &Value,
        instance: InstanceId,
    ) -> Option<(&'static str, Value)> {
        match block.labels.first()?.as_str() {
            "template_file" => {
                let (template, names) =
                    (body.get("template")?.text()?, body.get("vars").unwrap_or(&Value::Null));
                Some(("rendered", self.fill_in(instance, template, names, block.at)?))
            }
            "http" => Some(("response_body", stock::download(body.get("url")?.text()?).text.into())),
            _ => None,
        }
    }

    /// A block's arguments, and its inner blocks as lists.
    pub fn body(&mut self, scope: &Scope, block: &Block) -> Value {
        let arguments = block.arguments.iter().filter(|(name, _)| !META_ARGUMENTS.contains(&name.as_str()));
        let mut entries: Vec<(Text, Value)> =
            arguments.map(|(name, argument)| (block.key(name), self.argument(scope, argument))).collect();
        // The provider fills in what is null.
        entries.retain(|(_, value)| *value != Value::Null);
        let mut lists = std::collections::BTreeMap::<&str, Vec<Value>>::new();
        for inner in block.blocks.iter().filter(|inner| !META_BLOCKS.contains(&inner.kind.as_str())) {
            match inner.kind.as_str() {
                "dynamic" => lists.entry(inner.name()).or_default().extend(self.dynamic(scope, inner)),
                kind => {
                    lists.entry(kind).or_default().push(self.nested(inner.at, |this| this.body(scope, inner)))
                }
            }
        }
        entries.extend(lists.into_iter().map(|(name, items)| (block.key(name), items.into_iter().collect())));
        object(entries.into_iter().chain([open_entry(block.at)]))
    }

    fn dynamic(&mut self, scope: &Scope, block: &Block) -> Vec<Value> {
        let content = block.blocks.iter().find(|inner| inner.kind == "content");
        let Some((each, content)) = block.arguments.get("for_each").zip(content) else { return Vec::new() };
        let (name, collection) =
            (block.literal("iterator").unwrap_or(block.name()), self.argument(scope, each));
        let pairs = match self.pairs(&collection, each.at()) {
            Ok(pairs) if self.afford(pairs.len(), block.at) => pairs,
            Ok(_) => return vec![Value::unknown(block.at, Why::Limit("steps"))],
            Err(unknown) => return vec![unknown],
        };
        let one = |(key, value)| {
            let scope =
                scope.clone().with(name, object([(block.key("key"), key), (block.key("value"), value)]));
            self.nested(block.at, |this| this.body(&scope, content))
        };
        pairs.into_iter().map(one).collect()
    }

    /// The instances of a call to a local module. `None` for any other module.
    pub fn called(&mut self, caller: InstanceId, call: &Block) -> Option<Vec<InstanceId>> {
        let key = (caller, call.address());
        if let Some(known) = self.calls.get(&key) {
            return Some(known.clone());
        }
        let module = self.modules.get(&self.module(caller).folder_of(call)?);
        if module.files.is_empty() || self.callers(caller).count() >= DEEPEST_MODULE {
            return None;
        }
        self.run.setup.used.extend(&module.files);
        let path =
            format!("{}/{}", self.instances[caller.0].path, call.local_source()?.trim_start_matches("./"));
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let mut instances = Vec::new();
        for repetition in self.repetitions(caller, call) {
            self.afford(INSTANCE_WORK + module.blocks.len(), call.at).then_some(())?;
            instances.push(InstanceId(self.instances.len()));
            let caller = Some(Caller { address: call.address(), repetition });
            self.instances.push(Instance { module: module.clone(), path: path.to_owned(), caller });
        }
        self.calls.insert(key, instances.clone());
        Some(instances)
    }

    /// Only the `wanted` outputs are worked out, as two modules may each take an output of the other.
    pub fn module_value(&mut self, caller: InstanceId, address: &str, wanted: &[&str]) -> Option<Value> {
        let module = self.module(caller);
        let call = module.get(address)?;
        let Some(instances) = self.called(caller, call) else { return Some(foreign_outputs(call)) };
        let with_outputs = |instance: InstanceId| {
            let repetition = self.instances[instance.0].caller.clone()?.repetition;
            Some((repetition, self.nested(call.at, |this| this.outputs(instance, wanted, call.at))))
        };
        let instances = instances.into_iter().filter_map(with_outputs).collect();
        Some(self.gathered(call, instances))
    }

    fn outputs(&mut self, instance: InstanceId, wanted: &[&str], at: Span) -> Value {
        let module = self.module(instance);
        let is_wanted = |output: &&Block| wanted.contains(&output.name());
        let takes_all = !module.all("output").any(|output| is_wanted(&output));
        let outputs = module.all("output").filter(|output| takes_all || is_wanted(output));
        let entry = |output: &Block| Some((output.key(output.name()), self.output(instance, output.name())?));
        object(outputs.filter_map(entry).chain(module.unparsed.first().map(|_| open_entry(at))))
    }
}

/// All are unknown. One that has an argument's name is lost at that argument, which shows what it belongs to.
fn foreign_outputs(call: &Block) -> Value {
    let named =
        call.arguments.iter().map(|(name, own)| (call.key(name), Value::unknown(own.at(), Why::Provider)));
    let is_repeated = ["count", "for_each"].iter().any(|name| call.arguments.contains_key(*name));
    if is_repeated {
        Value::unknown(call.at, Why::Provider)
    } else {
        object(named.chain([open_entry(call.at)]))
    }
}

fn counted(count: &Value, at: Span) -> Result<Vec<(Value, Value)>, Value> {
    match count.integer() {
        Some(count) if count > limits::NODES as i64 => Err(Value::unknown(at, Why::Limit("a count"))),
        Some(count) => Ok((0..count).map(|index| (Value::number(index, at), Value::Null)).collect()),
        None => Err(values::lost(count, at)),
    }
}
