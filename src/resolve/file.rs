//! A file by itself: tells YAML from other text.

use super::{Setup, Unparsed, has_extension, post, template, terraform, transcript};
use crate::document::{Content, Document, Usage};
use crate::source::{Source, Sources, Text};
use crate::syntax::blocks::opens_json;
use crate::syntax::transcript::{LOG_START, has_prompts, starts_with_prompt};
use crate::syntax::yaml::Yaml;
use crate::workspace::Workspace;

const YAML_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "conflist"];
pub const TEMPLATE_EXTENSIONS: [&str; 7] = ["tmpl", "tpl", "template", "in", "j2", "tftpl", "erb"];
/// No program reads these as its settings.
pub const NOTE_EXTENSIONS: [&str; 4] = ["txt", "log", "out", "md"];

fn is_structured(text: &str) -> bool {
    let has_api = |line: &str| line.starts_with("apiVersion:") || line.starts_with("\"apiVersion\":");
    (opens_json(text.trim_start()) && !is_json_log(text)) || text.lines().any(has_api)
}

fn is_json_log(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    lines.next().is_some_and(|first| first.starts_with('{') && first.ends_with('}'))
        && lines.next().is_some_and(|second| second.starts_with('{'))
}

/// The documents of a file that no entry point leads to.
pub fn documents(workspace: &Workspace, source: &Source) -> Setup {
    let (name, text) = (source.file_name(), source.text.as_str());
    if terraform::is_own(name) {
        let unparsed = terraform::is_applied(name).then_some(Unparsed::Hcl(source.id));
        return Setup { unparsed: unparsed.into_iter().collect(), ..Setup::default() };
    }
    let is_named_yaml =
        has_extension(name, &YAML_EXTENSIONS) && !starts_with_prompt(text) && !is_json_log(text);
    let is_yaml = is_named_yaml
        || (!has_extension(name, &NOTE_EXTENSIONS) && is_structured(text) && !has_prompts(text));
    let is_post = (!is_named_yaml || post::is_markdown(name)) && post::is_post(source);
    let is_dump = text.contains(&format!("\n{LOG_START}"));
    if !is_yaml || is_post || is_dump {
        return if text.starts_with("#!") {
            Setup::default()
        } else {
            transcript::resolve(workspace, source, is_post)
        };
    }
    let whole = source.whole();
    let yaml = template::parse_yaml(&workspace.sources, &whole);
    let mut contents =
        vec![Content::Yaml(Yaml { is_template: has_extension(name, &TEMPLATE_EXTENSIONS), ..yaml })];
    // A log in JSON may be a single line.
    if text.starts_with('{') && text.trim_end().lines().count() == 1 {
        contents.push(transcript::plain(&workspace.sources, &whole));
    }
    let document = |content| Document {
        path: Some(source.path.clone()),
        ..Document::new(content, source.id, Usage::Loose)
    };
    Setup { documents: contents.into_iter().map(document).collect(), ..Setup::default() }
}

/// What a script writes to a file of this name.
pub fn written(sources: &Sources, text: &Text, name: &str) -> Content {
    if text.is_gap() {
        Content::Missing(sources.place(text))
    } else if has_extension(name, &YAML_EXTENSIONS) || is_structured(text) {
        Content::Yaml(template::parse_yaml(sources, text))
    } else {
        transcript::plain(sources, text)
    }
}
