//! The modules of `kubernetes.core` that put objects and charts into the cluster.

use super::control::Step;
use super::play::Player;
use super::task::{self, Module};
use crate::document::{Content, Release, Usage};
use crate::resolve::disk::Stream;
use crate::resolve::helm::Typing;
use crate::resolve::kubectl;
use crate::resolve::value::Value;
use crate::source::Text;

impl Player<'_, '_, '_> {
    pub(super) fn objects(&mut self, step: &Step) -> Option<()> {
        let arguments = Some(&step.arguments).filter(|arguments| !task::is_removal(arguments))?;
        let definition = task::argument(arguments, &["definition", "resource_definition", "inline", "patch"]);
        let is_patch = step.call.module == Module::K8sJsonPatch
            || task::text(arguments, &["state"]).is_some_and(|state| state.as_str() == "patched")
            || definition.is_some_and(|own| own.get("kind").is_none() && arguments.get("kind").is_some());
        if is_patch {
            return self.patch(step, definition?);
        }
        let mut files: Vec<Stream> = Vec::new();
        files.extend(
            definition.into_iter().flat_map(task::one_or_many).map(|own| self.written_out(step, own).into()),
        );
        if let Some(path) = task::text(arguments, &["src"]) {
            let found = kubectl::manifests(self.run, self.run.entry.folder(), path, false);
            files.extend(
                found
                    .into_iter()
                    .map(|file| if file.text.is_gap() { self.local_file(step, "files", path) } else { file }),
            );
        }
        let templates = task::argument(arguments, &["template"]).into_iter().flat_map(task::one_or_many);
        for path in templates.filter_map(|template| template.get("path").unwrap_or(template).text()) {
            files.push(self.rendered(step, self.local_file(step, "templates", path)));
        }
        files.iter().filter(|file| !file.text.is_gap()).for_each(|file| self.run.apply(file, Usage::Applied));
        Some(())
    }

    fn patch(&mut self, step: &Step, patch: &Value) -> Option<()> {
        let kind = task::text(&step.arguments, &["kind"]).or_else(|| task::text(patch, &["kind"]))?;
        let name =
            task::text(&step.arguments, &["name"]).or_else(|| patch.get("metadata")?.get("name")?.text())?;
        let [program, verb, flag] = ["kubectl", "patch", "-p"].map(|word| Text::computed(word, step.call.at));
        let words =
            self.run.words(&[program, verb, kind.clone(), name.clone(), flag, self.written_out(step, patch)]);
        kubectl::command(self.run, &self.site.playbook_folder, &words, None).map(drop)
    }

    pub(super) fn release(&mut self, step: &Step) -> Option<()> {
        let arguments = Some(&step.arguments).filter(|arguments| !task::is_removal(arguments))?;
        let (sources, at) = (self.run.sources, step.call.at);
        let mut release = Release::new(task::text(arguments, &["chart_ref"])?, at);
        release.version =
            task::argument(arguments, &["chart_version"]).map(|version| version.to_node(sources, at));
        release.is_partial = task::is_on(arguments, "reuse_values");
        let list = |name: &str| task::argument(arguments, &[name]).into_iter().flat_map(task::one_or_many);
        for path in list("values_files").filter_map(Value::text) {
            let file = self.run.read(self.run.entry.folder(), path);
            release.layer_file(self.run, &file);
        }
        match task::argument(arguments, &["values", "release_values"]) {
            Some(Value::String(text)) => release.layer_file(self.run, &text.clone().into()),
            Some(values) => release.layer(&values.to_node(sources, at)),
            None => {}
        }
        for setting in list("set_values") {
            match (task::text(setting, &["value"]), setting.get("value_type").and_then(Value::known)) {
                (Some(text), kind @ (None | Some("raw" | "string"))) => {
                    let typing = if kind == Some("string") { Typing::Strings } else { Typing::Guessed };
                    self.run
                        .words(std::slice::from_ref(text))
                        .iter()
                        .for_each(|word| release.set(word, typing));
                }
                _ => release.is_partial = true,
            }
        }
        self.run.give(Content::Release(Box::new(release)), at);
        Some(())
    }
}
