//! The state of one evaluation: its instances of modules, what they have worked out, and its budget.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::config::{Argument, Module, Modules};
use super::roots::Root;
use crate::limits;
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::{FileId, Source, Span, Why};

/// Expressions inside each other, through all the references between them.
const DEEPEST: usize = 160;
/// Items in one value, where a string counts by its length.
const LARGEST: usize = 50_000;
const BYTES_PER_ITEM: usize = 64;
/// An expression is far less work than a step of a script.
const WORK_PER_STEP: usize = 16;

/// One instance of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InstanceId(pub usize);

pub struct Instance {
    pub module: Rc<Module>,
    /// What `path.module` gives.
    pub path: String,
    pub caller: Option<Caller>,
}

#[derive(Clone)]
pub struct Caller {
    /// The address of the `module` block.
    pub address: String,
    pub repetition: Repetition,
}

/// One of the instances that `count` or `for_each` makes.
#[derive(Clone)]
pub struct Repetition {
    pub scope: Scope,
    /// Empty unless it comes from `for_each` or `count`.
    pub key: String,
    /// The expression that could not be resolved, if this one stands for any number.
    pub doubt: Option<Span>,
}

/// Where an expression stands.
#[derive(Clone)]
pub struct Scope {
    pub instance: InstanceId,
    pub source: Arc<Source>,
    names: Vec<Rc<(String, Value)>>,
    /// A template file and a variable file see only the names that they are given.
    pub is_closed: bool,
}

impl Scope {
    pub fn new(instance: InstanceId, source: Arc<Source>) -> Self {
        Self { instance, source, names: Vec::new(), is_closed: false }
    }

    pub fn closed(instance: InstanceId, source: Arc<Source>) -> Self {
        Self { is_closed: true, ..Self::new(instance, source) }
    }

    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.names.push(Rc::new((name.to_owned(), value)));
        self
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.names.iter().rfind(|bound| bound.0 == name).map(|bound| &bound.1)
    }
}

pub struct Evaluator<'r, 'a> {
    pub run: &'r mut Run<'a>,
    pub modules: &'r Modules<'r>,
    pub root: &'r Root,
    pub instances: Vec<Instance>,
    /// The instances of each `module` block, by its caller and address.
    pub calls: HashMap<(InstanceId, String), Vec<InstanceId>>,
    /// What each variable file sets. `None` for one that does not parse.
    pub variable_files: HashMap<FileId, Option<Value>>,
    values: HashMap<(InstanceId, String), Value>,
    /// The lists that are sets, by their address in memory. Holding them keeps that address theirs.
    sets: HashMap<*const Vec<Value>, Rc<Vec<Value>>>,
    depth: usize,
    work: usize,
}

pub const ROOT: InstanceId = InstanceId(0);

impl<'r, 'a> Evaluator<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>, modules: &'r Modules<'r>, root: &'r Root) -> Self {
        Self {
            run,
            modules,
            root,
            instances: vec![Instance { module: root.module.clone(), path: ".".to_owned(), caller: None }],
            calls: HashMap::new(),
            variable_files: HashMap::new(),
            values: HashMap::new(),
            sets: HashMap::new(),
            depth: 0,
            work: 0,
        }
    }

    pub fn module(&self, instance: InstanceId) -> Rc<Module> {
        self.instances[instance.0].module.clone()
    }

    /// The calls that lead to an instance, from the innermost.
    pub fn callers(&self, instance: InstanceId) -> impl Iterator<Item = &Caller> {
        let caller = |instance: InstanceId| self.instances[instance.0].caller.as_ref();
        std::iter::successors(caller(instance), move |inner| caller(inner.repetition.scope.instance))
    }

    pub fn argument(&mut self, scope: &Scope, argument: &Argument) -> Value {
        self.evaluate(&Scope { source: argument.source.clone(), ..scope.clone() }, &argument.expression)
    }

    /// Works out a named value once. One that leads back to itself is unknown.
    pub fn once(
        &mut self,
        key: (InstanceId, String),
        at: Span,
        work_out: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Some(value) = self.values.get(&key) {
            return value.clone();
        }
        self.values.insert(key.clone(), Value::unknown(at, Why::Cycle));
        let value = work_out(self);
        self.values.insert(key, value.clone());
        value
    }

    pub fn afford(&mut self, work: usize, at: Span) -> bool {
        self.work += work;
        let steps = self.work / WORK_PER_STEP;
        self.work %= WORK_PER_STEP;
        self.run.spend(steps, || at)
    }

    /// Works out one expression within the limits.
    pub fn nested(&mut self, at: Span, work_out: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth >= DEEPEST {
            return Value::unknown(at, Why::Limit("nesting"));
        }
        if !self.afford(1, at) {
            return Value::unknown(at, Why::Limit("steps"));
        }
        self.depth += 1;
        let value = work_out(self);
        self.depth -= 1;
        value
    }

    /// A value that was just built, unless it has grown too large to walk through.
    pub fn bounded(&mut self, value: Value, at: Span) -> Value {
        let mut size = 0;
        let fits = measure(&value, limits::DEPTH, &mut size);
        self.afford(size / 8, at);
        if fits { value } else { Value::unknown(at, Why::Limit("a value's length")) }
    }

    /// Items in Terraform's order for a set, each once.
    pub fn set_of(&mut self, items: &[Value], at: Span) -> Value {
        let mut items = items.to_vec();
        if items.iter().all(|item| matches!(item, Value::Number(_))) {
            items.sort_by_key(Value::integer);
        } else if items.iter().all(|item| item.known().is_some()) {
            items.sort_by(|one, other| one.known().cmp(&other.known()));
        } else if items.len() > 1 {
            let unknown = items.iter().find_map(Value::first_unknown);
            return unknown.unwrap_or_else(|| Value::unknown(at, Why::Unsupported));
        }
        items.dedup_by(|one, other| one.known() == other.known());
        let set = Rc::new(items);
        self.sets.insert(Rc::as_ptr(&set), set.clone());
        Value::List(set)
    }

    pub fn is_set(&self, value: &Value) -> bool {
        matches!(value, Value::List(items) if self.sets.contains_key(&Rc::as_ptr(items)))
    }
}

fn measure(value: &Value, depth: usize, size: &mut usize) -> bool {
    *size += 1 + value.text().map_or(0, |text| text.len() / BYTES_PER_ITEM);
    *size += value.entries().iter().map(|(key, _)| key.len() / BYTES_PER_ITEM).sum::<usize>();

    *size <= LARGEST && depth > 0 && value.children().all(|child| measure(child, depth - 1, size))
}
