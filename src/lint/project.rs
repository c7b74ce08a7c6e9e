//! Takes a workspace through the resolvers and the readers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use by_address::ByAddress;
use itertools::Itertools;

use super::Reading;
use super::memory::{Memory, ReadMemory};
use super::setup::{Setup, Unread};
use super::stage::{Stage, past};
use crate::claims::Claims;
use crate::document::Document;
use crate::model::Model;
use crate::parallel::map_all;
use crate::read::FileKind;
use crate::resolve::{self, Entry};
use crate::settings::{self, Settings};
use crate::source::{FileId, Source};
use crate::spec::Unloadable;
use crate::workspace::{File, Workspace};

pub struct Project {
    pub workspace: Workspace,
    pub setups: Vec<Arc<Setup>>,
    pub settings: Vec<SettingsFile>,
    /// What is wrong with the settings files that did not load.
    pub broken_settings: Vec<Claims>,
    /// The files that were ours, in the order of their ids.
    pub files: Vec<ReadFile>,
    pub unread: Vec<Unread>,
}

pub struct SettingsFile {
    pub settings: Settings,
    pub is_named: bool,
}

pub struct ReadFile {
    pub source: Arc<Source>,
    pub read_as: FileKind,
}

impl Project {
    pub fn read(workspace: Workspace) -> Result<Self> {
        Self::read_again(workspace, &mut Memory::default())
    }

    /// The same, with what earlier runs on this workspace have left.
    pub fn read_again(workspace: Workspace, memory: &mut Memory) -> Result<Self> {
        Self::new(workspace)?.with_files(false, memory)
    }

    /// The same, with each reading's document kept beside it.
    pub fn read_with_documents(workspace: Workspace) -> Result<Self> {
        Self::new(workspace)?.with_files(true, &mut Memory::default())
    }

    /// The spec that a workspace is around, which the caller has loaded already.
    pub fn of_spec(workspace: Workspace, bases: &[FileId], claims: Claims) -> Result<Self> {
        let mut project = Self::new(workspace)?;
        project.setups.push(Arc::new(Setup::of_spec(project.source(FileId(0)), bases, claims)));
        project.list_files();
        Ok(project)
    }

    /// Loads the settings, which say what else to read.
    fn new(mut workspace: Workspace) -> Result<Self> {
        let (mut settings, mut broken_settings, mut files) = (Vec::new(), Vec::new(), Vec::new());
        let own = workspace.files().filter(|file| settings::is_settings(&file.path));
        // One that an outer file excludes does not count.
        for file in own.sorted_by_key(|file| file.absolute.components().count()).cloned().collect_vec() {
            if !file.is_named
                && settings.iter().any(|outer: &SettingsFile| outer.settings.excluded.hold(&file.absolute))
            {
                continue;
            }
            let source = workspace.load(file.id).map_err(|why| why.of(&file.path))?;
            match Settings::load(&source) {
                Ok(loaded) => settings.push(SettingsFile { settings: loaded, is_named: file.is_named }),
                Err(Unloadable::Invalid(defects)) => {
                    broken_settings.push(Claims { defects, ..Claims::default() })
                }
                Err(Unloadable::PastLimit(limit)) => return Err(past(&source, limit)),
            }
            files.push(ReadFile { source, read_as: FileKind::Settings });
        }
        workspace.exclude(|path| settings.iter().any(|file| file.settings.excluded.hold(path)));
        Ok(Self { workspace, setups: Vec::new(), settings, broken_settings, files, unread: Vec::new() })
    }

    /// The entry points that no other leads to, and the files that are left to be read by themselves.
    fn entries(&self, memory: &Memory) -> (Vec<Entry>, Vec<&File>) {
        let (workspace, remembered) = (&self.workspace, &memory.entries);
        let (mut entries, taken) = resolve::projects(workspace, &memory.projects);
        let candidates = workspace
            .files()
            .filter(|file| !settings::is_settings(&file.path) && !taken.contains(&file.id))
            .collect_vec();
        let entry = |file: &&File| {
            let setups = remembered.recall(workspace, || file.id, || Stage::entry(workspace, file))?;
            Some(Entry { file: file.id, setups })
        };
        entries.extend(map_all("Following scripts", &candidates, entry).into_iter().flatten());
        let mut loose = resolve::settle(workspace, &mut entries);
        loose.retain(|file| !settings::is_settings(&file.path));
        loose.extend(workspace.stray_pages());
        (entries, loose)
    }

    fn with_files(mut self, keeps_documents: bool, memory: &mut Memory) -> Result<Self> {
        let workspace = &self.workspace;
        let (entries, loose) = self.entries(memory);
        let patching =
            entries.iter().flat_map(|entry| &entry.setups).filter(|own| !own.live_patches.is_empty());
        let patching = patching.cloned().map(ByAddress).collect_vec();
        let patches = patching.iter().flat_map(|setup| setup.live_patches.clone()).collect_vec();
        if patching != memory.read.patching {
            memory.read = ReadMemory { patching, ..ReadMemory::default() };
        }
        let (stage, remembered) = (Stage { workspace, patches: &patches, keeps_documents }, &memory.read);
        let (of_files, of_entries) = (&remembered.loose, &remembered.resolved);
        let read_loose = |file: &&File| {
            of_files.try_recall(workspace, || file.id, || stage.loose(file).map(|setup| setup.map(Arc::new)))
        };
        let mut setups: Vec<Arc<Setup>> = map_all("Reading files", &loose, read_loose)
            .into_iter()
            .filter_map(Result::transpose)
            .try_collect()?;
        for Entry { file, setups: own } in entries {
            for setup in own {
                let read = || {
                    let read = stage.read(&workspace.load_or_empty(file), resolve::Setup::clone(&setup))?;
                    anyhow::Ok(Arc::new(Setup { is_script: !setup.is_manifest, ..read }))
                };
                setups.push(of_entries.try_recall(workspace, || ByAddress(setup.clone()), read)?);
            }
        }
        drop_partial_bases(&mut setups);
        setups.sort_by_key(|setup| setup.entry.id);
        let unread = setups.iter().flat_map(|setup| &setup.unread);
        self.unread = unread.unique_by(|own| (own.at, &own.why)).cloned().collect();
        self.setups = setups
            .into_iter()
            .filter(|setup| !setup.readings.is_empty() || setup.missing_config.is_some())
            .collect();
        self.list_files();
        self.list_unread_names();
        Ok(self)
    }

    fn list_files(&mut self) {
        let mut kinds: BTreeMap<FileId, FileKind> =
            self.files.iter().map(|file| (file.source.id, file.read_as)).collect();
        let mut add = |id, kind: FileKind| {
            _ = kinds.entry(id).and_modify(|known| *known = kind.min(*known)).or_insert(kind)
        };
        for setup in &self.setups {
            setup.readings.iter().for_each(|reading| add(reading.source.id, reading.read_as()));
            for id in &setup.used {
                let holder = setup.readings.iter().find(|reading| reading.texts.contains(id));
                add(*id, holder.map_or(FileKind::Variables, Reading::read_as));
            }
            if setup.is_script
                && setup.readings.iter().all(|reading| reading.read_as() != FileKind::PowerShell)
            {
                let is_kustomization = setup.entry.file_name().to_lowercase().starts_with("kustomization");
                let is_inventory = setup.readings.iter().any(|reading| {
                    reading.source.id == setup.entry.id && reading.read_as() == FileKind::Inventory
                });
                let own = if is_inventory { FileKind::Inventory } else { FileKind::Script };
                add(setup.entry.id, if is_kustomization { FileKind::Template } else { own });
            }
        }
        self.files =
            kinds.into_iter().map(|(id, read_as)| ReadFile { source: self.source(id), read_as }).collect();
    }

    fn list_unread_names(&mut self) {
        let is_listed = |id: FileId| {
            self.files.binary_search_by_key(&id, |file| file.source.id).is_ok()
                || self.unread.iter().any(|unread| unread.at.file == id)
        };
        let named = self.workspace.files().filter(|file| file.is_named && !is_listed(file.id));
        let unread =
            |file: &File| Unread::of(&self.source(file.id), "holds nothing that kubeplumb reads".to_owned());
        let named = named.map(unread).collect_vec();
        self.unread.extend(named);
    }

    /// Reads a document that is worked out from the others.
    pub fn add(&mut self, document: Document) -> Result<()> {
        let source = self.source(document.file);
        let mut resolved = resolve::Setup::default();
        resolved.documents.push(document);
        let stage = Stage { workspace: &self.workspace, patches: &[], keeps_documents: true };
        self.setups.push(Arc::new(stage.read(&source, resolved)?));
        Ok(())
    }

    /// A file's text, which is empty if it cannot be had.
    pub fn source(&self, id: FileId) -> Arc<Source> {
        self.workspace.load_or_empty(id)
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.setups.iter().flat_map(|setup| &setup.readings)
    }

    /// All that was read, as one cluster. That suits a run on one spec.
    pub fn model(&self) -> Model<'_> {
        Model::new(self.readings().map(|reading| &reading.claims).collect())
    }

    /// Whether any file was read that says something about a cluster.
    pub fn has_checked(&self) -> bool {
        !self.setups.is_empty()
    }
}

/// A base that is no spec by itself is checked only as a part of those that extend it.
fn drop_partial_bases(setups: &mut Vec<Arc<Setup>>) {
    let specs = || setups.iter().filter(|setup| setup.spec().is_some());
    let bases: BTreeSet<FileId> = specs().flat_map(|setup| setup.used.iter().copied()).collect();
    // Every spec of a cycle is a base, and one of them must report it.
    let below_a_cluster: BTreeSet<FileId> = specs()
        .filter(|setup| !bases.contains(&setup.entry.id))
        .flat_map(|setup| setup.used.iter().copied())
        .collect();
    let is_whole = |setup: &Setup| setup.spec().is_some_and(|spec| spec.claims.defects.is_empty());
    setups.retain(|setup| !below_a_cluster.contains(&setup.entry.id) || is_whole(setup));
}
