//! Helm: one release's values, layered from its files and then from `--set`.

use std::path::Path;

use super::chart::{self, LocalChart};
use super::disk::Stream;
use super::patch::{self, Lists, Step};
use super::run::Run;
use super::template;
use crate::document::{Release, Word};
use crate::source::{Span, Text};
use crate::syntax::flags::Flags;
use crate::syntax::yaml;
use crate::tree::{Node, Value};

const SWITCHES: [&str; 16] = [
    "install",
    "i",
    "create-namespace",
    "wait",
    "wait-for-jobs",
    "atomic",
    "debug",
    "devel",
    "reuse-values",
    "reset-values",
    "dry-run",
    "force",
    "generate-name",
    "g",
    "cleanup-on-fail",
    "include-crds",
];
/// Flags that bring values from where they cannot be seen.
const HIDDEN_SOURCES: [&str; 5] = ["reuse-values", "set-file", "config", "ipam", "datapath-mode"];
const LONGEST_LIST: usize = 256;

/// How `--set` and its siblings take a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// Whole numbers, `true`, `false` and `null` are those values.
    Guessed,
    Strings,
}

impl Release {
    pub(super) fn new(chart: &str, at: Span) -> Self {
        let mut values = Node::empty_map(at);
        // An absent value is reported at the map's first key.
        values.child_mut("", at);
        Self { chart: chart.to_owned(), version: None, values, is_partial: false, detects_cluster: false }
    }

    /// Merges values over the earlier ones.
    pub(super) fn layer(&mut self, values: &Node) {
        if values.is_map() {
            self.is_partial |= values.mark.open;
            patch::merge(&mut self.values, values, Lists::Replace);
        } else if values.mark.open || !values.is_null() {
            self.lose();
        }
    }

    /// A layer that cannot be followed may replace any value before it.
    pub(super) fn lose(&mut self) {
        self.is_partial = true;
        self.values.children_mut().for_each(patch::forget);
    }

    pub(super) fn layer_file(&mut self, run: &mut Run, file: &Stream) {
        run.use_up(file);
        let yaml = template::parse_yaml(run.sources, &file.text);
        self.is_partial |= !yaml.is_whole();
        yaml.roots().for_each(|values| self.layer(values));
        if !yaml.is_whole() && !file.text.is_gap() {
            run.note_unparsed(&file.text);
            // The file's reader says what is wrong with it.
            run.apply(file, crate::document::Usage::Written);
        }
    }

    /// Merges values that another object holds as a string.
    pub(super) fn layer_text(&mut self, run: &Run, text: &Text) {
        let yaml = template::parse_yaml(run.sources, text);
        self.is_partial |= !yaml.is_whole() || yaml.has_branches;
        yaml.roots().for_each(|values| self.layer(values));
    }

    /// One `--set`, whose value is not split at its commas unless it is a list in braces.
    pub(super) fn set_one(&mut self, run: &Run, key: &Text, value: &Text, typing: Typing) {
        let [key, value] =
            [key, value].map(|text| Word { text: text.to_string(), span: run.sources.place(text) });
        self.put(&key, set_value(&value, typing));
    }

    /// Applies `a.b[0].c=x,d={y,z}`.
    pub(super) fn set(&mut self, assignments: &Word, typing: Typing) {
        let (mut depth, mut start) = (0i32, 0);
        let is_separator = |(at, c): &(usize, char)| {
            depth += i32::from(*c == '{') - i32::from(*c == '}');
            *c == ',' && depth == 0 && !assignments.text[..*at].ends_with('\\')
        };
        let ends: Vec<usize> =
            assignments.text.char_indices().filter(is_separator).map(|(at, _)| at).collect();
        for end in ends.into_iter().chain([assignments.text.len()]) {
            match assignments.part(std::mem::replace(&mut start, end + 1)..end).split_once('=') {
                Some((key, value)) => self.put(&key, set_value(&value, typing)),
                None => self.is_partial = true,
            }
        }
    }

    /// Puts a value at a key of the form `a.b[0].c`.
    pub(super) fn put(&mut self, key: &Word, value: Node) {
        let mut place = Some(&mut self.values).filter(|_| key.is_known() && key.text.len() < 200);
        // A dot that is part of a key is escaped.
        for step in key.text.replace("\\.", "\0").split('.').map(|step| step.replace('\0', ".")) {
            let (name, index) =
                step.split_once('[').map_or((step.as_str(), None), |(name, index)| (name, Some(index)));
            place = place.map(|parent| parent.child_mut(name, key.span));
            if let Some(index) = index {
                let index = index.trim_end_matches(']').parse().ok().filter(|index| *index < LONGEST_LIST);
                place = place.zip(index).and_then(|(list, index)| {
                    (list.items().len()..index).for_each(|_| list.push(Node::new(Value::Null, key.span)));
                    patch::descend(list, &[Step::Index(index)], key.span)
                });
            }
        }
        match place {
            Some(place) => *place = value,
            None => self.is_partial = true,
        }
    }
}

fn set_value(word: &Word, typing: Typing) -> Node {
    if let Some(list) = word.text.strip_prefix('{').and_then(|list| list.strip_suffix('}')) {
        let inside = word.part(1..1 + list.len());
        let items =
            inside.comma_separated().filter(|_| !list.contains('{')).map(|item| set_value(&item, typing));
        return Node::new(Value::List(items.collect()), word.span);
    }
    let node = Node::string(&word.text.replace("\\,", ","), word.node().span);
    match typing {
        Typing::Guessed if ["true", "false"].iter().any(|own| word.text.eq_ignore_ascii_case(own)) => {
            Node::from_json(word.text.eq_ignore_ascii_case("true"), node.span)
        }
        Typing::Guessed if word.text.eq_ignore_ascii_case("null") => Node::new(Value::Null, node.span),
        Typing::Guessed if !node.is_unknown() => node.retyped(),
        _ => node,
    }
}

/// Follows `helm install`, `helm upgrade`, `helm template` or `cilium install`.
pub fn command(run: &mut Run, folder: &Path, words: &[Word], input: Option<Stream>) {
    let [program, arguments @ ..] = words else { return };
    let at = program.span.through(arguments.first().map_or(program.span, |word| word.span));
    let flags = Flags::parse(arguments, at, &SWITCHES);
    let chart = match (program.program(), flags.operands.as_slice()) {
        ("cilium", [verb, rest @ ..])
            if verb.text == "install" && rest.iter().all(|word| !word.is_known()) =>
        {
            program
        }
        ("helm", [verb, rest @ ..]) if ["install", "upgrade", "template"].contains(&verb.text.as_str()) => {
            let named = |word: &&Word| word.text.chars().any(char::is_alphabetic);
            let Some(chart) = rest.iter().take(2).rev().find(named) else { return };
            chart
        }
        _ => return,
    };
    let mut release = Release::new(&chart.text, at);
    release.detects_cluster = program.program() == "cilium";
    release.version = flags.get("version").node().cloned();
    let hides_flags = flags.operands.len() > if release.detects_cluster { 1 } else { 3 }
        || arguments.iter().any(|word| !word.text.replace(crate::source::GAP, "").is_ascii());
    release.is_partial = hides_flags || HIDDEN_SOURCES.iter().any(|flag| flags.get(flag).is_present());
    let local = run.locate(folder, &chart.text).and_then(|folder| LocalChart::at(run, &folder));
    let local = local.filter(|local| !release.detects_cluster && local.is_read());
    let paths = ["f", "values", "helm-values"];
    for path in flags.all(&paths).flat_map(Word::comma_separated) {
        let file = run.read_argument(folder, &path, input.clone());
        release.layer_file(run, &file);
    }
    // Helm takes the kinds of flag in this order, however they are typed.
    for assignment in flags.all(&["set-json"]) {
        let parsed = assignment.split_once('=').and_then(|(key, json)| {
            // Several assignments in one flag are not followed.
            let is_one =
                !json.is_known() || serde_json::from_str::<serde::de::IgnoredAny>(&json.text).is_ok();
            is_one.then_some(())?;
            Some((key, yaml::first_root(run.sources, &run.sources.text(json.span))?))
        });
        match parsed {
            Some((key, value)) => release.put(&key, value),
            None => release.lose(),
        }
    }
    flags.all(&["set", "helm-set"]).for_each(|assignments| release.set(assignments, Typing::Guessed));
    flags.all(&["set-string"]).for_each(|assignments| release.set(assignments, Typing::Strings));
    for (key, value) in flags.all(&["set-literal"]).filter_map(|assignment| assignment.split_once('=')) {
        release.put(&key, value.node());
    }
    chart::install(run, release, local.as_ref(), at, None);
}
