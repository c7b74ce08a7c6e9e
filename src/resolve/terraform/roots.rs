//! Finds the root modules, and the files that give their variables.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;

use super::config::{self, Block, Module, Modules};
use crate::resolve::disk;
use crate::source::FileId;
use crate::workspace::File;

const EXAMPLE_WORDS: [&str; 8] = ["example", "sample", "template", "tmpl", "tpl", "dist", "default", "in"];

/// A root module with one choice of variable files.
#[derive(Clone)]
pub struct Root {
    pub module: Rc<Module>,
    /// A later one beats an earlier one.
    pub variable_files: Vec<FileId>,
    /// They count only for variables that nothing else sets.
    pub examples: Vec<FileId>,
    /// The file that has to be named with `-var-file`.
    pub variant: Option<File>,
    /// Whether the module can be applied with other files too.
    pub has_rivals: bool,
}

pub fn is_variable_file(name: &str) -> bool {
    name.split('.').skip(1).any(|part| part == "tfvars")
}

fn is_live(name: &str) -> bool {
    name.trim_end_matches(".json").ends_with(".tfvars")
}

fn is_automatic(name: &str) -> bool {
    let name = name.trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

fn is_example(name: &str) -> bool {
    let words = if is_live(name) { &EXAMPLE_WORDS[..3] } else { &EXAMPLE_WORDS };
    name.contains("tfvars")
        && !config::is_configuration(name)
        && !is_automatic(name)
        && name.split(['.', '-', '_']).any(|word| words.contains(&word))
}

impl Root {
    /// The module as a bare `terraform apply` takes it.
    fn plain(modules: &Modules, module: Rc<Module>) -> Self {
        let mut automatic = modules.workspace.inside(&module.folder, is_automatic);
        automatic.sort_by_key(|file| file.name().contains(".auto."));
        let ids = |files: Vec<File>| files.iter().map(|file| file.id).collect();
        let examples = ids(modules.workspace.inside(&module.folder, is_example));
        Self { module, variable_files: ids(automatic), examples, variant: None, has_rivals: false }
    }

    /// The one way to apply the module in a folder, unless there is a choice.
    pub fn only_in(modules: &Modules, folder: &Path) -> Option<Self> {
        let module = Some(modules.get(folder)).filter(|module| !module.files.is_empty())?;
        let variants = variant_files(modules).filter(|file| fits(modules, file, &module)).collect();
        Self::plain(modules, module).with_variants(variants).into_iter().exactly_one().ok()
    }

    /// Where there are variants, the defaults alone are not meant to be applied.
    fn with_variants(self, variants: Vec<&File>) -> Vec<Self> {
        let stands_alone = variants.is_empty() || !self.variable_files.is_empty();
        let plain = Self { has_rivals: variants.len() + usize::from(stands_alone) > 1, ..self };
        let with = |file: &File| Self {
            variable_files: [plain.variable_files.as_slice(), &[file.id]].concat(),
            variant: Some(file.clone()),
            ..plain.clone()
        };
        stands_alone.then(|| plain.clone()).into_iter().chain(variants.into_iter().map(with)).collect()
    }

    /// The name of its folder, and of its variant.
    pub fn name(&self) -> String {
        let last = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let variant = self.variant.as_ref().map(|file| match file.name().split('.').next() {
            Some("terraform" | "") | None => last(file.folder()),
            Some(stem) => stem.to_owned(),
        });
        std::iter::once(last(&self.module.folder)).chain(variant).join("/")
    }
}

/// Whether a file of this name holds values to apply, and is no example.
pub fn is_applied(name: &str) -> bool {
    is_live(name) && !is_example(name)
}

fn variant_files<'a>(modules: &'a Modules) -> impl Iterator<Item = &'a File> {
    modules.workspace.files().filter(|file| is_applied(file.name()))
}

/// Whether a file could be named for a module: it is no other module's, and sets mostly this one's variables.
fn fits(modules: &Modules, file: &File, module: &Module) -> bool {
    let is_free = match file.folder() == module.folder {
        true => !is_automatic(file.name()),
        false => modules.get(file.folder()).files.is_empty(),
    };
    let declares = |name: &&String| module.get(&format!("variable.{name}")).is_some();
    let sets_variables =
        |file: Block| file.arguments.keys().filter(declares).count() * 2 > file.arguments.len();
    is_free
        && modules.workspace.load(file.id).is_ok_and(|source| match file.name().ends_with(".json") {
            true => module.all("variable").any(|own| source.text.contains(&format!("\"{}\"", own.name()))),
            false => Block::parse(&source).is_some_and(sets_variables),
        })
}

/// Each module that no other calls, once for each of its variants.
pub fn find(modules: &Modules) -> Vec<Vec<Root>> {
    let files = modules.workspace.files().filter(|file| config::is_configuration(file.name()));
    let folders: BTreeSet<&Path> = files.map(File::folder).collect();
    let mut roots: Vec<Rc<Module>> = folders.into_iter().map(|folder| modules.get(folder)).collect();
    let calls = |module: &Rc<Module>| {
        let called = module.all("module").filter_map(|call| module.folder_of(call));
        called.filter(|folder| *folder != module.folder).collect_vec()
    };
    let called: HashSet<PathBuf> = roots.iter().flat_map(calls).collect();
    roots.retain(|module| !called.contains(&module.folder) && !module.files.is_empty());

    let owner = |file: &File| {
        let nearness = |module: &&Rc<Module>| {
            (disk::shared_start(&module.folder, file.folder()), file.absolute.starts_with(&module.folder))
        };
        let nearest = roots.iter().max_set_by_key(nearness).into_iter();
        nearest.filter(|module| fits(modules, file, module)).exactly_one().ok().map(|module| &module.folder)
    };
    let mut variants = variant_files(modules).filter_map(|file| Some((owner(file)?, file))).into_group_map();
    let all = |module: &Rc<Module>| {
        Root::plain(modules, module.clone())
            .with_variants(variants.remove(&module.folder).unwrap_or_default())
    };
    roots.iter().map(all).collect()
}
