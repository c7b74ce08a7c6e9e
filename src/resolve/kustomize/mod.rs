//! Kustomize: resources, generators, components, patches, replacements and the namespace, in its order.

mod generators;
mod object;
mod patches;
mod replacements;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::disk::{Stream, path_in};
use super::run::{self, Run};
use super::{Setup, stock, template};
use crate::document::{Content, Document, Usage};
use crate::source::{FileId, Source, Text, Why};
use crate::syntax::template::Dollars;
use crate::syntax::yaml::{self, Yaml};
use crate::tree::{Field, Node};
use crate::workspace::Workspace;
use object::Object;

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
        let exact = path_in(self.folder, path);
        let file = if run.exists(&exact) {
            run.read(self.folder, path)
        } else {
            Text::unknown(path.place(), Why::MissingFile).into()
        };
        run.use_up(&file);
        file
    }

    fn inline_or_file(&self, run: &mut Run, written: &Text) -> Yaml {
        let text = if written.contains([':', '\n']) { written.clone() } else { self.read(run, written).text };
        let yaml = template::parse_yaml_with(run.sources, &text, Dollars::AreText);
        if !yaml.is_whole() {
            run.note_unparsed(&text);
        }
        yaml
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
            let holds_objects = || run.read_path(layer.folder, path).text.contains("metadata:");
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
        let own = run.read_path(folder, &path);
        if self.open.iter().any(|open| open == folder)
            || !run.spend(100 + self.open.len(), || own.text.place())
        {
            return None;
        }
        run.use_up(&own);
        let root = run.first_root(&own.text)?;
        let layer = Layer { root: &root, folder, file: own.text.place().file };
        self.open.push(folder.to_owned());
        for resource in layer.items(&["resources", "bases"]) {
            text(run, resource).inspect(|path| self.add_resource(run, &layer, path));
        }
        layer
            .items(&["configMapGenerator"])
            .into_iter()
            .for_each(|generator| _ = self.generate(run, &layer, generator));
        layer
            .items(&["helmCharts"])
            .into_iter()
            .for_each(|chart| _ = generators::inflate(run, &layer, chart));
        self.transform(run, &layer);
        self.open.pop();
        Some(())
    }

    fn transform(&mut self, run: &mut Run, layer: &Layer) {
        for component in layer.items(&["components"]).into_iter().filter_map(Field::text) {
            self.add_folder(run, &path_in(layer.folder, component));
        }
        for patch in layer.items(&["patchesStrategicMerge", "patches"]) {
            self.patch(run, layer, patch);
        }
        self.objects.iter_mut().for_each(|object| object.relabel(layer.root));
        for patch in layer.items(&["patchesJson6902"]) {
            self.patch(run, layer, patch);
        }
        for image in layer.items(&["images"]) {
            self.objects.iter_mut().for_each(|object| object.retag(run.sources, image));
        }
        for entry in layer.items(&["replacements"]) {
            self.replace(run, layer, entry);
        }
        for entry in layer.items(&["transformers"]) {
            self.run_transformers(run, layer, entry);
        }
    }

    /// Kustomize's own patch and replacement transformers are followed. A plugin may change anything.
    fn run_transformers(&mut self, run: &mut Run, layer: &Layer, entry: Field) -> Option<()> {
        let written = text(run, entry)?;
        let yaml = layer.inline_or_file(run, &written);
        let mut is_followed = yaml.is_whole();
        for transformer in yaml.roots() {
            match transformer.at("kind").text().unwrap_or_default() {
                "PatchTransformer" | "PatchJson6902Transformer" => {
                    _ = self.patch(run, layer, transformer.field())
                }
                "ReplacementTransformer" => {
                    transformer.at("replacements").items().for_each(|entry| self.replace(run, layer, entry))
                }
                "PatchStrategicMergeTransformer" => is_followed = false,
                _ => is_followed &= transformer.at("apiVersion").text() == Some("builtin"),
            }
        }
        if !is_followed {
            self.lose(run, None, &written);
        }
        Some(())
    }

    fn add_resource(&mut self, run: &mut Run, layer: &Layer, path: &Text) {
        let mut base = Self { objects: Vec::new(), open: self.open.clone() };
        if base.add_folder(run, &path_in(layer.folder, path)).is_some() {
            return self.objects.append(&mut base.objects);
        }
        let stream = if stock::is_url(path) { stock::download(path) } else { layer.read(run, path) };
        run.spend(stream.text.len() / 256, || path.place());
        let yaml = template::parse_yaml(run.sources, &stream.text);
        if !yaml.is_whole() && !stream.text.is_gap() {
            run.note_unparsed(&stream.text);
            // The file's reader says what is wrong with it.
            return run.apply(&stream, Usage::Written);
        }
        let file = stream.files.first().copied().unwrap_or(layer.file);
        for root in yaml.roots() {
            let is_list = root.at("kind").text().is_some_and(|kind| kind.ends_with("List"));
            let roots =
                if is_list { root.at("items").items().filter_map(Field::node).collect() } else { vec![root] };
            self.objects
                .extend(roots.into_iter().map(|root| Object::new(root.clone(), file, yaml.aliased.clone())));
        }
    }
}
