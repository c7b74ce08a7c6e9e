//! `kubectl` and `calicoctl`: what they put into the cluster, and how they change what is there.

use std::path::Path;

use super::disk::Stream;
use super::patch::{self, Lists};
use super::run::Run;
use super::{has_extension, kustomize, stock};
use crate::claims::Standing;
use crate::document::{Content, Document, Usage, Word};
use crate::source::{Span, Text, Why};
use crate::syntax::flags::Flags;
use crate::syntax::yaml;
use crate::tree::Node;

const SWITCHES: [&str; 9] =
    ["server-side", "overwrite", "all", "force-conflicts", "force", "R", "recursive", "save-config", "wait"];
const SHORT_KINDS: [(&str, &str); 4] =
    [("cm", "configmap"), ("ds", "daemonset"), ("deploy", "deployment"), ("svc", "service")];

/// A change to an object in the cluster.
#[derive(Clone)]
pub struct LivePatch {
    /// In lower case, as far as the command spells it.
    kind: String,
    name: String,
    change: Change,
    /// The span of a gap that stands for the command.
    gap: Span,
}

#[derive(Clone)]
enum Change {
    Merge(Node),
    StrategicMerge(Node),
    Operations(Node),
    /// `{name, value}` items for every container.
    Variables(Vec<Node>),
    Unknown,
}

/// Gives what the command prints, if that is known.
pub fn command(run: &mut Run, folder: &Path, words: &[Word], input: Option<Stream>) -> Option<Stream> {
    let flags = Flags::parse(&words[1..], words[0].span, &SWITCHES);
    let (verb, operands) = flags.operands.split_first()?;
    let text = |run: &Run, word: &Word| run.sources.text(word.span);
    match verb.text.as_str() {
        "apply" | "create" | "replace" => {
            for path in flags.all(&["f", "filename"]) {
                let is_recursive = flags.all(&["R", "recursive"]).next().is_some();
                let given = input.clone().filter(|_| path.text == "-" || path.text == "/dev/stdin");
                let files = given.map_or_else(
                    || manifests(run, folder, &text(run, path), is_recursive),
                    |input| vec![input],
                );
                files
                    .iter()
                    .filter(|file| !file.text.is_gap() || !file.files.is_empty())
                    .for_each(|file| run.apply(file, Usage::Applied));
            }
            flags.all(&["k", "kustomize"]).for_each(|path| kustomize::apply(run, folder, &text(run, path)));
        }
        "kustomize" => {
            let path = operands.first().map_or_else(|| Text::glue("."), |path| text(run, path));
            return kustomize::print(run, folder, &path);
        }
        "patch" | "edit" | "set" => {
            let patch = live_patch(run, folder, &flags)?;
            if !run
                .setup
                .documents
                .iter_mut()
                .fold(false, |is_found, document| patch.apply(document) | is_found)
            {
                run.setup.live_patches.push(patch);
            }
        }
        _ => {}
    }
    None
}

/// What `-f` names: a download, a file, or the files of a folder.
pub fn manifests(run: &Run, folder: &Path, path: &Text, is_recursive: bool) -> Vec<Stream> {
    if stock::is_url(path) {
        return vec![stock::download(path)];
    }
    let inside = run.locate(folder, path).map(|path| run.list(&path, is_recursive)).unwrap_or_default();
    if inside.is_empty() {
        return vec![run.read(folder, path)];
    }
    let is_manifest = |file: &&std::path::PathBuf| {
        file.extension()
            .is_some_and(|end| has_extension(&format!(".{}", end.display()), &["yaml", "yml", "json"]))
    };
    inside
        .iter()
        .filter(is_manifest)
        .map(|file| run.read(folder, &path.derive(&file.to_string_lossy())))
        .collect()
}

fn live_patch(run: &mut Run, folder: &Path, flags: &Flags) -> Option<LivePatch> {
    let (verb, mut operands) = flags.operands.split_first()?;
    if verb.text == "set" {
        operands = operands.split_first().filter(|(what, _)| what.text == "env")?.1;
    }
    let (first, rest) = operands.split_first()?;
    let (kind, name, rest) = match first.split_once('/') {
        Some((kind, name)) => (kind, name, rest),
        None => (first.clone(), rest.first()?.clone(), &rest[1..]),
    };
    let from_file = flags.all(&["patch-file"]).next().map(|path| run.read_argument(folder, path, None));
    from_file.iter().for_each(|file| run.use_up(file));
    let written = flags.all(&["p", "patch"]).next().map(|patch| run.sources.text(patch.span));
    let patch =
        written.or(from_file.map(|file| file.text)).and_then(|text| yaml::first_root(run.sources, &text));
    let variable = |assignment: &Word| {
        let (name, value) = assignment.split_once('=')?;
        let mut variable = Node::empty_map(assignment.span);
        variable.put("name", name.node());
        variable.put("value", value.node());
        Some(variable)
    };
    let change = match patch {
        _ if verb.text == "set" => {
            rest.iter().map(variable).collect::<Option<_>>().map_or(Change::Unknown, Change::Variables)
        }
        Some(patch) if patch.is_list() => Change::Operations(patch),
        Some(patch) if patch.is_map() && flags.get("type").text() == Some("merge") => Change::Merge(patch),
        Some(patch) if patch.is_map() => Change::StrategicMerge(patch),
        _ => Change::Unknown,
    };
    let kind = kind.text.split('.').next()?.to_lowercase();
    let kind =
        SHORT_KINDS.iter().find(|(short, _)| *short == kind).map_or(kind, |(_, long)| (*long).to_owned());
    let gap =
        run.sources.place(&Text::unknown(run.sources.trace(verb.span.through(name.span)).place, Why::Edit));
    Some(LivePatch { kind, name: name.text, change, gap })
}

impl LivePatch {
    fn is_for(&self, kind: &str, name: Option<&str>) -> bool {
        let is_named = name == Some(&self.name) || self.name.contains(crate::source::GAP);
        // `ipamconfig` and `ipamconfigurations` both name an IPAMConfiguration, and an IPAMConfig.
        let (own, other) = (self.kind.trim_end_matches('s'), kind.to_lowercase());
        is_named
            && (own == other
                || (own.contains("config")
                    && !own.contains("map")
                    && (own.starts_with(&other) || other.starts_with(own))))
    }

    /// Changes the object where this document holds it, and tells whether it does.
    pub fn apply(&self, document: &mut Document) -> bool {
        let mut is_found = false;
        match &mut document.content {
            // What a cluster printed has the change in it already, or shows that it failed.
            _ if document.standing == Standing::Observed => {}
            Content::Yaml(yaml) => {
                for object in yaml.roots_mut() {
                    if self.is_for(
                        object.at("kind").text().unwrap_or_default(),
                        object.at("metadata.name").text(),
                    ) {
                        self.change(object);
                        is_found = true;
                    } else if self.kind.starts_with("ippool") {
                        forget_encapsulation(object);
                    }
                }
            }
            Content::Release(release)
                if release.chart.contains("tigera") && self.is_for("Installation", Some("default")) =>
            {
                is_found = self.change_part(release.values.child_mut("installation", self.gap), "spec");
            }
            Content::Release(release)
                if release.chart.contains("cilium") && self.is_for("ConfigMap", Some("cilium-config")) =>
            {
                is_found = self.change_part(release.values.child_mut("extraConfig", self.gap), "data");
                release.is_partial |= matches!(self.change, Change::Unknown);
            }
            _ => {}
        }
        is_found
    }

    /// Changes a chart's values that become the object's `key`.
    fn change_part(&self, values: &mut Node, key: &str) -> bool {
        let mut object = Node::empty_map(values.span);
        object.put(key, values.clone());
        self.change(&mut object);
        object.remove(key).map(|changed| *values = changed).is_some()
    }

    fn change(&self, object: &mut Node) {
        match &self.change {
            Change::Merge(patch) => patch::merge(object, patch, Lists::Replace),
            Change::StrategicMerge(patch) => patch::merge(object, patch, Lists::of(object)),
            Change::Operations(operations) if patch::apply_operations(object, operations).is_some() => {}
            Change::Variables(variables) => {
                for container in object.path_mut("spec.template.spec.containers", self.gap).children_mut() {
                    let mut patch = Node::empty_map(self.gap);
                    variables
                        .iter()
                        .for_each(|variable| patch.child_mut("env", variable.span).push(variable.clone()));
                    patch::merge(container, &patch, Lists::MergeByName);
                }
            }
            Change::Operations(_) | Change::Unknown => patch::lose(object, self.gap),
        }
    }
}

/// Calico makes a pool from its install's settings, so a change to a pool overrules how those carry traffic.
fn forget_encapsulation(node: &mut Node) {
    let is_variable =
        matches!(node.at("name").text(), Some("CALICO_IPV4POOL_IPIP" | "CALICO_IPV4POOL_VXLAN"));
    node.get_mut(if is_variable { "value" } else { "encapsulation" }).into_iter().for_each(patch::forget);
    node.children_mut().for_each(forget_encapsulation);
}
