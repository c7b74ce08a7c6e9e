//! What names stand for: variables, locals, resources and the outputs of modules.

use hcl_edit::expr::TraversalOperator;

use super::config::{Argument, Block};
use super::evaluator::{Evaluator, InstanceId, ROOT, Scope};
use super::expression::Step;
use super::values::{self, as_bool, object};
use crate::resolve::Unparsed;
use crate::resolve::value::Value;
use crate::source::{FileId, Span, Text, Why};
use crate::syntax::yaml;

fn attribute(step: &Step) -> Option<&str> {
    if let TraversalOperator::GetAttr(name) = step.value() { Some(name.as_str()) } else { None }
}

impl Evaluator<'_, '_> {
    /// The value that a traversal starts from, and the steps that are left.
    pub fn reference<'s>(
        &mut self,
        instance: InstanceId,
        first: &str,
        steps: &'s [Step],
        at: Span,
    ) -> (Value, &'s [Step]) {
        let (name, rest) = steps.split_at(steps.len().min(if first == "data" { 2 } else { 1 }));
        let name = name.iter().filter_map(attribute).collect::<Vec<_>>().join(".");
        let path = |path: &str| Some(Text::computed(path, at).into());
        let value = match (first, name.as_str()) {
            ("var", _) => self.variable(instance, &name),
            ("local", _) => self.local(instance, &name),
            ("module", _) => {
                let wanted: Vec<&str> = rest.iter().filter_map(attribute).collect();
                self.module_value(instance, &format!("module.{name}"), &wanted)
            }
            ("data", _) => self.resource_value(instance, &format!("data.{name}")),
            ("path", "module") => path(&self.instances[instance.0].path),
            ("path", "root" | "cwd") => path("."),
            ("terraform" | "tofu", _) => Some(Value::unknown(at, Why::Input)),
            _ => self.resource_value(instance, &format!("resource.{first}.{name}")),
        };
        (value.unwrap_or_else(|| Value::unknown(at, Why::Undefined)), rest)
    }

    fn own_argument(&mut self, instance: InstanceId, argument: &Argument) -> Value {
        self.argument(&Scope::new(instance, argument.source.clone()), argument)
    }

    fn local(&mut self, instance: InstanceId, name: &str) -> Option<Value> {
        let module = self.module(instance);
        let local = module.locals.get(name)?;
        Some(
            self.once((instance, format!("local.{name}")), local.at(), |this| {
                this.own_argument(instance, local)
            }),
        )
    }

    pub fn output(&mut self, instance: InstanceId, name: &str) -> Option<Value> {
        let (module, address) = (self.module(instance), format!("output.{name}"));
        let value = module.get(&address)?.arguments.get("value")?;
        Some(self.once((instance, address), value.at(), |this| this.own_argument(instance, value)))
    }

    fn variable(&mut self, instance: InstanceId, name: &str) -> Option<Value> {
        let (module, address) = (self.module(instance), format!("variable.{name}"));
        let declaration = module.get(&address)?;
        Some(self.once((instance, address), declaration.at, |this| {
            let value =
                this.given(instance, declaration).unwrap_or(Value::unknown(declaration.at, Why::Input));
            match declaration.arguments.get("type") {
                Some(kind) => {
                    this.convert(&Scope::closed(instance, kind.source.clone()), value, &kind.expression)
                }
                None => value,
            }
        }))
    }

    fn given(&mut self, instance: InstanceId, declaration: &Block) -> Option<Value> {
        let (root, name) = (self.root, declaration.name());
        let given = match self.instances[instance.0].caller.clone() {
            Some(caller) => {
                let (scope, module) =
                    (&caller.repetition.scope, self.module(caller.repetition.scope.instance));
                module.get(&caller.address)?.arguments.get(name).map(|given| self.argument(scope, given))
            }
            None => root.variable_files.iter().rev().find_map(|file| match self.variable_file(*file) {
                Some(values) => values.get(name).cloned(),
                None => {
                    self.run.setup.unparsed.insert(Unparsed::Hcl(*file));
                    Some(Value::unknown(declaration.at, Why::Input))
                }
            }),
        };
        let mut own = |key: &str| Some(self.own_argument(instance, declaration.arguments.get(key)?));
        let is_nullable = own("nullable").as_ref().and_then(as_bool).unwrap_or(true);
        let value = given.filter(|given| is_nullable || *given != Value::Null).or_else(|| own("default"));
        let mut examples = root.examples.iter().filter(|_| instance == ROOT);
        value.or_else(|| examples.find_map(|file| self.variable_file(*file)?.get(name).cloned()))
    }

    fn variable_file(&mut self, file: FileId) -> Option<Value> {
        if !self.variable_files.contains_key(&file) {
            let values = self.read_variable_file(file);
            self.variable_files.insert(file, values);
        }
        self.variable_files[&file].clone()
    }

    fn read_variable_file(&mut self, file: FileId) -> Option<Value> {
        let source = self.run.workspace.load(file).ok()?;
        if source.text.trim_start().starts_with('{') {
            let root = yaml::first_root(self.run.sources, &source.whole())?;
            return Some(values::sorted(&Value::of_node(self.run.sources, &root)));
        }
        let (file, scope) = (Block::parse(&source)?, Scope::closed(ROOT, source));
        Some(object(
            file.arguments.iter().map(|(name, value)| (file.key(name), self.argument(&scope, value))),
        ))
    }
}
