//! Functions that read the repository's files.

use std::sync::Arc;

use crate::resolve::disk;
use crate::resolve::terraform::evaluator::{Evaluator, InstanceId, Scope};
use crate::resolve::terraform::template::Form;

use crate::resolve::value::Value;
use crate::source::{Source, Span, Text, Why};

impl Evaluator<'_, '_> {
    pub(super) fn file_function(
        &mut self,
        instance: InstanceId,
        name: &str,
        arguments: &[Value],
        at: Span,
    ) -> Option<Value> {
        let [Value::String(first), rest @ ..] = arguments else { return None };
        if let ("templatestring", [names]) = (name, rest) {
            return self.fill_in(instance, first, names, at);
        }
        matches!(name, "file" | "filebase64" | "fileexists" | "templatefile").then_some(())?;
        let file = self.run.workspace.find(&disk::path_in(&self.root.module.folder, first.known()?));
        let Some(source) = file.and_then(|file| self.run.workspace.load(file).ok()) else {
            return Some(Value::unknown(at, Why::MissingFile));
        };
        match (name, rest) {
            ("file", []) => Some(source.whole().into()),
            ("filebase64", []) => Some(self.run.encode(&source.whole(), at).into()),
            ("fileexists", []) => Some(Value::Bool(true)),
            (_, [names]) => self.template_file(instance, source, names, at),
            _ => None,
        }
    }

    /// Fills in a template that is given as text. One that is no file's has nothing left to fill in, or is lost.
    pub fn fill_in(
        &mut self,
        instance: InstanceId,
        template: &Text,
        names: &Value,
        at: Span,
    ) -> Option<Value> {
        if !template.contains("${") && !template.contains("%{") {
            return Some(template.clone().into());
        }
        let mut sources = template.files().filter_map(|file| self.run.workspace.load(file).ok());
        let source = sources.find(|source| source.text == template.as_str())?;
        self.template_file(instance, source, names, at)
    }

    fn template_file(
        &mut self,
        instance: InstanceId,
        source: Arc<Source>,
        names: &Value,
        at: Span,
    ) -> Option<Value> {
        self.afford(source.text.len() / 16, at).then_some(())?;
        let template = hcl_edit::parser::parse_template(&source.text).ok()?;
        let bind = |scope: Scope, (name, value): &(Text, Value)| scope.with(name, value.clone().used_at(at));
        let scope = names.entries().iter().fold(Scope::closed(instance, source), bind);
        Some(self.template(&scope, &template, Form::Lines))
    }
}
