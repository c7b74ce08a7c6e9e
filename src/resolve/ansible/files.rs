//! Ansible's YAML files as values. Each is parsed once, however many inventories lead to it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::inventory::Inventory;
use crate::resolve::Unparsed;
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::{FileId, Why};
use crate::syntax::yaml;
use crate::workspace::{File, Memo, Workspace};

/// In the order in which Ansible tries them.
const ENDINGS: [&str; 4] = ["", ".yml", ".yaml", ".json"];

/// Variables of one rank, as they are written.
pub type Layer = Rc<HashMap<String, Value>>;
/// The variables in a `group_vars` or `host_vars` folder, by group or host.
type Layers = Rc<BTreeMap<String, Layer>>;

pub fn layer_of(map: &Value) -> Layer {
    let maps = map.items().iter().chain([map]);
    Rc::new(maps.flat_map(Value::entries).map(|(name, value)| (name.to_string(), value.clone())).collect())
}

pub struct Files<'a> {
    pub workspace: &'a Workspace,
    pub parsed: Rc<Parsed>,
    /// Each `ansible.cfg`, by its folder.
    configs: OnceCell<HashMap<PathBuf, FileId>>,
}

#[derive(Default)]
pub struct Parsed {
    values: Memo<FileId, Option<Value>>,
    layers: Memo<PathBuf, (Layer, Vec<Unparsed>)>,
    folders: Memo<PathBuf, Layers>,
    listings: Memo<PathBuf, Rc<[FileId]>>,
    pub inventories: Memo<PathBuf, Rc<Inventory>>,
    pub inventory_marks: Memo<FileId, bool>,
}

impl<'a> Files<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self::with(workspace, Rc::default())
    }

    /// The same, with what earlier runs have parsed.
    pub fn with(workspace: &'a Workspace, parsed: Rc<Parsed>) -> Self {
        Self { workspace, parsed, configs: OnceCell::new() }
    }

    /// Null for a file that does not parse.
    pub fn value(&self, id: FileId) -> Value {
        self.parse(id).unwrap_or(Value::Null)
    }

    /// Nothing for a file that holds no list or map.
    pub fn parse(&self, id: FileId) -> Option<Value> {
        let sources = &self.workspace.sources;
        let parse = || {
            let root = yaml::first_root(sources, &self.workspace.load(id).ok()?.whole())?;
            root.text().is_none().then(|| Value::of_node(sources, &root))
        };
        self.parsed.values.get(self.workspace, id, parse)
    }

    /// The names that a file which does not parse seems to set, each with an unknown value.
    fn unknowns(&self, id: FileId) -> Value {
        let text = self.workspace.load_or_empty(id).whole();
        let entry = |line: &str| {
            let name = line.trim_start_matches(|c: char| c != ' ' && c.is_whitespace()).split_once(':')?.0;
            let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_name.then(|| (text.part(name), Value::unknown(text.part(line).place(), Why::Unparsed)))
        };
        Value::map(text.lines().filter_map(entry))
    }

    /// The files at any depth below a folder. Every playbook asks for the same few folders.
    pub fn below(&self, folder: &Path) -> Rc<[FileId]> {
        let list = || self.workspace.below(folder).map(|file| file.id).collect();
        self.parsed.listings.get(self.workspace, folder.to_owned(), list)
    }

    /// The file at a path that may lack its extension.
    pub fn find(&self, stem: &Path) -> Option<FileId> {
        ENDINGS.iter().find_map(|ending| {
            let mut path = stem.as_os_str().to_owned();
            path.push(ending);
            self.workspace.find(Path::new(&path))
        })
    }

    /// The variables in the folder at `stem`, or else in the file.
    pub fn variables(&self, stem: &Path) -> Layer {
        self.read_variables(stem).0
    }

    /// The same for variables that Ansible loads, so that it stops if they do not parse.
    pub fn load_variables(&self, run: &mut Run, stem: &Path) -> Layer {
        let (layer, unparsed) = self.read_variables(stem);
        run.setup.unparsed.extend(unparsed);
        layer
    }

    fn read_variables(&self, stem: &Path) -> (Layer, Vec<Unparsed>) {
        let read = || {
            let is_read =
                |name: &str| !name.starts_with('.') && !name.ends_with('~') && !stem_of(name).contains('.');
            let inside = self.workspace.below(stem).filter(|file| is_read(file.name()));
            let mut files: Vec<FileId> = inside.map(|file| file.id).collect();
            if files.is_empty() {
                files.extend(self.find(stem));
            }
            let values = files.iter().map(|id| self.parse(*id).unwrap_or_else(|| self.unknowns(*id)));
            let unparsed = files.iter().copied().filter(|id| self.parse(*id).is_none());
            (layer_of(&values.collect()), unparsed.map(Unparsed::Ansible).collect())
        };
        self.parsed.layers.get(self.workspace, stem.to_owned(), read)
    }

    pub fn variables_by_name(&self, folder: &Path) -> Layers {
        let read = || {
            let names = self.workspace.below(folder).filter_map(|file| {
                Some(stem_of(file.absolute.strip_prefix(folder).ok()?.iter().next()?.to_str()?))
            });
            Rc::new(names.map(|name| (name.to_owned(), self.variables(&folder.join(name)))).collect())
        };
        self.parsed.folders.get(self.workspace, folder.to_owned(), read)
    }

    /// The paths that the nearest `ansible.cfg` at or above a folder gives for a key.
    pub fn configured_paths(&self, folder: &Path, key: &str) -> Vec<PathBuf> {
        let configs = self.configs.get_or_init(|| {
            self.workspace
                .named("ansible.cfg".as_ref())
                .map(|file| (file.folder().to_owned(), file.id))
                .collect()
        });
        let nearest = folder.ancestors().find_map(|above| configs.get_key_value(above));
        let paths = nearest.and_then(|(home, id)| {
            let source = self.workspace.load(*id).ok()?;
            let mut settings = source.text.lines().filter_map(|line| line.split_once('='));
            let (_, paths) = settings.find(|(own, _)| own.trim() == key)?;
            let path = |path: &str| crate::source::normalised(&home.join(path.trim()));
            Some(paths.split([':', ',']).map(path).collect())
        });
        paths.unwrap_or_default()
    }
}

/// The folder whose `group_vars` hold a file.
pub fn variables_home(file: &File) -> Option<&Path> {
    file.folder().ancestors().find(|above| above.ends_with("group_vars"))?.parent()
}

fn stem_of(name: &str) -> &str {
    ENDINGS[1..].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}
