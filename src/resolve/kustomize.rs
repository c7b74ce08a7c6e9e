//! Kustomize: resources, generators, components, patches, replacements and the namespace, in its order.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::disk::Stream;
use super::patch::{self, Lists, Step};
use super::run::{self, Run};
use super::{Setup, stock, template};
use crate::document::{Content, Document, Release, Usage};
use crate::source::{FileId, Source, Text, Why};
use crate::syntax::sed::regex;
use crate::syntax::yaml::{self, Yaml};
use crate::tree::{Field, Node};
use crate::workspace::Workspace;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    let build = |run: &mut Run| {
        let folder = run.entry.folder().to_owned();
        give(run, &folder, Usage::Written);
    };
    FILE_NAMES.contains(&source.file_name()).then(|| vec![run::follow(workspace, source.id, build)])
}

/// `kubectl apply -k`
pub fn apply(run: &mut Run, folder: &Path, path: &Text) {
    if let Some(folder) = run.locate(folder, path) {
        give(run, &folder, Usage::Applied);
    }
}

/// `kustomize build`
pub fn print(run: &mut Run, folder: &Path, path: &Text) -> Option<Stream> {
    let build = Build::of(run, &run.locate(folder, path)?)?;
    let texts: Vec<Text> =
        build.objects.iter().map(|object| yaml::write(run.sources, &object.root)).collect();
    Some(Text::join(&texts, "---\n").into())
}

pub fn give(run: &mut Run, folder: &Path, usage: Usage) {
    Build::of(run, folder).into_iter().for_each(|build| give_objects(run, &build.objects, usage));
}

/// What Flux builds: the folder's kustomization, or else all its manifests, with `additions` from `file` on top.
pub fn build_with(run: &mut Run, folder: &Path, additions: &Node, file: FileId) -> Vec<Object> {
    let layer = Layer { root: additions, folder, file };
    let mut build = Build::of(run, folder).unwrap_or_else(|| Build::of_manifests(run, &layer));
    build.transform(run, &layer);
    build.objects
}

pub fn give_objects(run: &mut Run, objects: &[Object], usage: Usage) {
    for objects in objects.chunk_by(|one, other| one.file == other.file) {
        let yaml = Yaml::of_roots(objects.iter().map(|object| object.root.clone()), objects[0].root.span);
        let aliased = objects.iter().flat_map(|object| object.aliased.clone()).collect();
        let path = Some(run.workspace.file(objects[0].file).path);
        run.add(Document {
            path,
            ..Document::new(Content::Yaml(Yaml { aliased, ..yaml }), objects[0].file, usage)
        });
    }
}

pub struct Object {
    pub root: Node,
    file: FileId,
    aliased: Vec<crate::source::Span>,
}

#[derive(Default)]
struct Build {
    objects: Vec<Object>,
    /// The folders that are being built, to stop a cycle.
    open: Vec<PathBuf>,
}

/// One kustomization, and where it stands.
struct Layer<'a> {
    root: &'a Node,
    folder: &'a Path,
    file: FileId,
}

impl Layer<'_> {
    fn items(&self, keys: &[&str]) -> Vec<Field<'_>> {
        keys.iter().flat_map(|key| self.root.at(key).items()).collect()
    }

    /// The file that a value names. Kustomize looks nowhere but there.
    fn read(&self, run: &mut Run, path: &Text) -> Stream {
        let exact = super::disk::path_in(self.folder, path);
        let file = if run.exists(&exact) {
            run.read(self.folder, path)
        } else {
            Text::unknown(path.place(), Why::MissingFile).into()
        };
        run.use_up(&file);
        file
    }
}

fn text(run: &Run, field: Field) -> Option<Text> {
    yaml::text_of(run.sources, field.node()?)
}

impl Build {
    fn of(run: &mut Run, folder: &Path) -> Option<Self> {
        let mut build = Self::default();
        build.add_folder(run, folder)?;
        Some(build)
    }

    /// A folder below that has a kustomization counts as what that builds.
    fn of_manifests(run: &mut Run, layer: &Layer) -> Self {
        let files = run.list(layer.folder, true);
        let is_kustomization = |path: &&PathBuf| FILE_NAMES.iter().any(|name| path.ends_with(name));
        let bases: BTreeSet<&Path> =
            files.iter().filter(is_kustomization).filter_map(|path| path.parent()).collect();
        let resources = files.iter().filter_map(|path| {
            let is_yaml = path.extension().is_some_and(|own| own == "yaml" || own == "yml");
            let base = path.ancestors().filter(|above| bases.contains(above)).last();
            let holds_objects =
                || run.read(layer.folder, &Text::glue(&path.to_string_lossy())).text.contains("metadata:");
            base.or_else(|| (is_yaml && holds_objects()).then_some(path))
        });
        let mut build = Self::default();
        for path in resources.dedup().collect_vec() {
            build.add_resource(run, layer, &Text::glue(&path.to_string_lossy()));
        }
        build
    }

    /// Applies a folder's kustomization to the objects so far, as a component does.
    fn add_folder(&mut self, run: &mut Run, folder: &Path) -> Option<()> {
        let path = FILE_NAMES.iter().map(|name| folder.join(name)).find(|path| run.exists(path))?;
        let own = run.read(folder, &Text::glue(&path.to_string_lossy()));
        if self.open.iter().any(|open| open == folder)
            || !run.spend(100 + self.open.len(), || own.text.place())
        {
            return None;
        }
        run.use_up(&own);
        let root = yaml::first_root(run.sources, &own.text)?;
        let layer = Layer { root: &root, folder, file: own.text.place().file };
        self.open.push(folder.to_owned());
        for resource in layer.items(&["resources", "bases"]) {
            text(run, resource).inspect(|path| self.add_resource(run, &layer, path));
        }
        layer
            .items(&["configMapGenerator"])
            .into_iter()
            .for_each(|generator| _ = self.generate(run, &layer, generator));
        layer.items(&["helmCharts"]).into_iter().for_each(|chart| _ = inflate(run, &layer, chart));
        self.transform(run, &layer);
        self.open.pop();
        Some(())
    }

    fn transform(&mut self, run: &mut Run, layer: &Layer) {
        let Layer { root, folder, .. } = *layer;
        for component in layer.items(&["components"]).into_iter().filter_map(Field::text) {
            self.add_folder(run, &super::disk::path_in(folder, component));
        }
        for patch in layer.items(&["patchesStrategicMerge", "patches", "patchesJson6902"]) {
            self.patch(run, layer, patch);
        }
        if let Some(namespace) = root.at("namespace").node() {
            self.objects
                .iter_mut()
                .for_each(|object| object.root.put("metadata.namespace", namespace.clone()));
        }
        self.rename(root);
        layer.items(&["replacements"]).into_iter().for_each(|replacement| _ = self.replace(run, replacement));
    }

    fn add_resource(&mut self, run: &mut Run, layer: &Layer, path: &Text) {
        let mut base = Self { objects: Vec::new(), open: self.open.clone() };
        if base.add_folder(run, &super::disk::path_in(layer.folder, path)).is_some() {
            return self.objects.append(&mut base.objects);
        }
        let stream = if stock::is_url(path) { stock::download(path) } else { layer.read(run, path) };
        run.spend(stream.text.len() / 256, || path.place());
        let yaml = template::parse_yaml(run.sources, &stream.text);
        if !yaml.is_whole() && !stream.text.is_gap() {
            // The file's reader says what is wrong with it.
            return run.apply(&stream, Usage::Written);
        }
        let file = stream.files.first().copied().unwrap_or(layer.file);
        self.objects.extend(yaml.roots().map(|root| Object {
            root: root.clone(),
            file,
            aliased: yaml.aliased.clone(),
        }));
    }

    fn generate(&mut self, run: &mut Run, layer: &Layer, generator: Field) -> Option<()> {
        let name = generator.get("name").node()?;
        let mut data = Node::empty_map(name.span);
        let mut put = |run: &Run, key: &Text, value: &Text| {
            *data.child_mut(key, run.sources.place(key)) = Node::string(value, run.sources.place(value));
        };
        for item in generator.get("files").items() {
            let item = text(run, item)?;
            let (key, path) = item.split_once('=').unwrap_or((item.rsplit('/').next()?, &item));
            let content = template::blanked(&layer.read(run, &item.part(path)).text);
            put(run, &item.part(key), &content);
        }
        let mut assignments: Vec<Text> =
            generator.get("literals").items().filter_map(|item| text(run, item)).collect();
        for path in generator.get("envs").items() {
            let lines = layer.read(run, &text(run, path)?).text;
            assignments
                .extend(lines.lines().filter(|line| !line.starts_with('#')).map(|line| lines.part(line)));
        }
        for assignment in &assignments {
            let Some((key, value)) = assignment.split_once('=') else { continue };
            put(run, &assignment.part(key), &assignment.part(value.trim_matches(['"', '\''])));
        }
        let is_same = |object: &&mut Object| is_named(&object.root, "ConfigMap", name.text());
        match (generator.get("behavior").text(), self.objects.iter_mut().find(is_same)) {
            (Some("merge"), Some(base)) => {
                patch::merge(base.root.child_mut("data", name.span), &data, Lists::Replace)
            }
            (Some("replace"), Some(base)) => base.root.put("data", data),
            _ => {
                let mut root =
                    Node::from_json(serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap"}), name.span);
                root.put("metadata.name", name.clone());
                generator
                    .get("namespace")
                    .node()
                    .into_iter()
                    .for_each(|namespace| root.put("metadata.namespace", namespace.clone()));
                root.put("data", data);
                self.objects.push(Object { root, file: layer.file, aliased: Vec::new() });
            }
        }
        Some(())
    }

    fn patch(&mut self, run: &mut Run, layer: &Layer, entry: Field) -> Option<()> {
        let written = text(run, entry.get("patch").or(entry.get("path"))).or_else(|| text(run, entry))?;
        let is_inline = written.contains([':', '\n']);
        let patch_text = if is_inline { written.clone() } else { layer.read(run, &written).text };
        let patches =
            template::parse_yaml_with(run.sources, &patch_text, crate::syntax::template::Dollars::AreText);
        let gap = run.sources.place(&Text::unknown(written.place(), Why::Edit));
        let target = entry.get("target").node();
        if !patches.is_whole() {
            let may_be_target =
                |object: &&mut Object| target.is_none_or(|target| selects(target, &object.root));
            self.objects
                .iter_mut()
                .filter(may_be_target)
                .for_each(|object| patch::lose(&mut object.root, gap));
        }
        for patch in patches.roots() {
            let is_target = |object: &Node| match target {
                Some(target) => selects(target, object),
                None => is_named(
                    object,
                    patch.at("kind").text().unwrap_or_default(),
                    patch.at("metadata.name").text(),
                ),
            };
            self.objects.retain(|object| !(patch::is_deletion(patch) && is_target(&object.root)));
            for object in
                self.objects.iter_mut().map(|object| &mut object.root).filter(|object| is_target(object))
            {
                if patch.is_map() {
                    let mut change = patch.clone();
                    ["apiVersion", "kind", "metadata.name", "metadata.namespace"]
                        .iter()
                        .for_each(|own| drop(change.remove(own)));
                    patch::merge(object, &change, Lists::of(object));
                } else if patch::apply_operations(object, patch).is_none() {
                    patch::lose(object, gap);
                }
            }
        }
        Some(())
    }

    /// Only a Service's name matters to others. The references to a ConfigMap are renamed with it.
    fn rename(&mut self, root: &Node) {
        let [prefix, suffix] =
            ["namePrefix", "nameSuffix"].map(|key| root.at(key).text().unwrap_or_default());
        let services =
            self.objects.iter_mut().filter(|object| object.root.at("kind").text() == Some("Service"));
        for service in services.filter(|_| !(prefix.is_empty() && suffix.is_empty())) {
            let name = service.root.path_mut("metadata.name", root.span);
            *name =
                Node::string(&format!("{prefix}{}{suffix}", name.outline().unwrap_or_default()), name.span);
        }
    }

    fn replace(&mut self, run: &Run, replacement: Field) -> Option<()> {
        let source = replacement.get("source").node()?;
        let mut object = self.objects.iter().find(|object| selects(source, &object.root))?.root.clone();
        let path = steps(source.at("fieldPath").text().unwrap_or("metadata.name"));
        let value = patch::descend(&mut object, &path, source.span)?.clone();
        for target in replacement.get("targets").items() {
            let (select, at) = (target.get("select").node()?, target.place()?);
            let takes_part =
                target.at("options.delimiter").is_present() || source.at("options.delimiter").is_present();
            let gap = Text::unknown(run.sources.trace(at).place, Why::Edit);
            let value = if takes_part { Node::string(&gap, run.sources.place(&gap)) } else { value.clone() };
            for object in self.objects.iter_mut().filter(|object| selects(select, &object.root)) {
                for path in target.get("fieldPaths").items().filter_map(Field::text) {
                    patch::descend(&mut object.root, &steps(path), at)
                        .into_iter()
                        .for_each(|place| *place = value.clone());
                }
            }
        }
        Some(())
    }
}

/// An entry of `helmCharts`.
fn inflate(run: &mut Run, layer: &Layer, chart: Field) -> Option<()> {
    let name = chart.get("name").node()?;
    let mut release = Release::new(name.text()?, name.span);
    release.version = chart.get("version").node().cloned();
    let add_files = |run: &mut Run, release: &mut Release, paths: Field| {
        for path in paths.one_or_many().filter_map(|path| text(run, path)).collect::<Vec<_>>() {
            let file = layer.read(run, &path);
            release.layer_file(run, &file);
        }
    };
    add_files(run, &mut release, chart.get("valuesFile"));
    chart.get("valuesInline").node().into_iter().for_each(|values| release.layer(values));
    add_files(run, &mut release, chart.get("additionalValuesFiles"));
    run.give(Content::Release(Box::new(release)), name.span);
    Some(())
}

fn is_named(object: &Node, kind: &str, name: Option<&str>) -> bool {
    object.at("kind").text() == Some(kind) && object.at("metadata.name").text() == name
}

/// Whether a `target` picks an object. Its names are patterns that must match whole.
fn selects(target: &Node, object: &Node) -> bool {
    let matches = |key: &str, own: &str| {
        let (Some(pattern), own) = (target.at(key).text(), object.at(own).text().unwrap_or_default()) else {
            return true;
        };
        pattern == own
            || (pattern.contains(['*', '|', '[', '+'])
                && regex(&format!("^({pattern})$"), true, false).is_some_and(|pattern| pattern.is_match(own)))
    };
    let has_label = |test: &str| {
        test.split_once('=').is_none_or(|(key, value)| {
            object.at("metadata.labels").get(key.trim()).text() == Some(value.trim())
        })
    };
    matches("kind", "kind")
        && matches("name", "metadata.name")
        && (matches("namespace", "metadata.namespace") || object.at("metadata.namespace").is_absent())
        && target.at("labelSelector").text().is_none_or(|selector| selector.split(',').all(has_label))
}

/// `spec.ipPools.[name=p].cidr`, or `data.[a.json]`.
fn steps(path: &str) -> Vec<Step> {
    let (mut steps, mut rest) = (Vec::new(), path);
    while !rest.is_empty() && steps.len() < crate::limits::NESTING {
        let bracketed = rest.strip_prefix('[').and_then(|inner| inner.split_once(']'));
        let (part, after) = bracketed.or_else(|| rest.split_once('.')).unwrap_or((rest, ""));
        steps.push(match (part.split_once('='), part.parse()) {
            (Some((key, value)), _) => Step::Where(key.to_owned(), value.to_owned()),
            (_, Ok(index)) => Step::Index(index),
            _ => Step::Key(part.to_owned()),
        });
        rest = after.trim_start_matches('.');
    }
    steps
}
