//! `helm_release`. Provider 2 has `set` blocks and provider 3 has lists of objects, which come to the same.

use super::actions::stream;
use super::resource::{Resource, one_or_many};
use super::values::as_text;
use crate::document::{Content, Release, Word};
use crate::resolve::helm::Typing;
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::{Span, Text};

pub fn install(run: &mut Run, resource: &Resource) -> Option<()> {
    let at = resource.block().at;
    let all = |key| resource.attributes.get(key).map_or(&[][..], one_or_many);
    let mut release = Release::new(resource.text("chart")?, at);
    release.version = resource.attributes.get("version").map(|version| version.to_node(run.sources, at));
    for values in all("values") {
        let file = stream(run, &as_text(values, at));
        release.layer_file(run, &file);
    }
    for setting in ["set", "set_list", "set_sensitive", "set_wo"].into_iter().flat_map(all) {
        let typing = match setting.get("type").and_then(Value::known) {
            Some("string" | "literal") => Typing::Strings,
            _ => Typing::Guessed,
        };
        match assignment(run, setting, at) {
            Some(assignment) => release.set(&assignment, typing),
            None => release.is_partial = true,
        }
    }
    release.is_partial |= !all("postrender").is_empty();
    run.give(Content::Release(Box::new(release)), at);
    Some(())
}

/// A setting as `--set` would spell it.
fn assignment(run: &mut Run, setting: &Value, at: Span) -> Option<Word> {
    let value = match setting.get("value")? {
        Value::List(items) => {
            let items: Vec<Text> = items.iter().map(|item| as_text(item, at)).collect();
            Text::join(&items, ",").between("{", "}")
        }
        single => as_text(single, at),
    };
    run.words(&[Text::join([setting.get("name")?.text()?, &value], "=")]).pop()
}
