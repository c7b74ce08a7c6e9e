//! The cluster as it is now, as a spec: from a spec, a rendered folder or evidence.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value as Json;

use super::drift::Observed;
use crate::finding::listed;
use crate::import::{self, Given};
use crate::lint::Project;
use crate::plan::Plan;
use crate::render::{Folder, LOCK_FILE, Lock};
use crate::source::{Encoding, FileId, Source};
use crate::spec::{self, Loaded, Unloadable};
use crate::workspace::{self, Workspace};

pub struct Earlier {
    pub(super) loaded: Loaded,
    pub(super) knowledge: Knowledge,
}

pub(super) enum Knowledge {
    Spec,
    /// Rendered files whose lock predates its copy of the spec.
    Imported,
    Observed(Box<Observed>),
}

/// The keys that rendered files do not give back.
const NOT_IMPORTED: [&str; 8] =
    ["name", "sites", "nat", "packageMirror", "loadBalancer", "manifests", "files", "httpProxy"];

impl Earlier {
    /// `None` unless the path is a spec or a rendered folder whose lock holds one. Those need nothing of the new plan.
    pub fn of_spec(path: &Path) -> Result<Option<Self>> {
        if path.is_dir() {
            return match Lock::of(path) {
                Some(lock) => Self::of_lock(path, &lock).transpose(),
                // Either there is no lock, or this says what is wrong with it before it compares the name.
                None => Folder::open(path, "").map(|_| None),
            };
        }
        let Some(source) = (path != Path::new("-")).then(|| workspace::load(FileId(0), path)) else {
            return Ok(None);
        };
        let source = source.map_err(|why| why.of(path))?;
        if !spec::is_spec(&source.text) {
            return Ok(None);
        }
        Ok(Some(Self { loaded: load(source)?, knowledge: Knowledge::Spec }))
    }

    fn of_lock(folder: &Path, lock: &Lock) -> Option<Result<Self>> {
        let mut spec = lock.spec.clone()?;
        // A later kubeplumb may have another default.
        if let (Some(cni), Some(release)) = (spec["cni"].as_object_mut(), lock.cni_release()) {
            cni.values_mut().filter(|own| own.is_object()).for_each(|own| own["version"] = release.into());
        }
        Some(of_json(spec, &folder.join(LOCK_FILE)).map(|loaded| Self { loaded, knowledge: Knowledge::Spec }))
    }

    /// What the files do not show is taken to be as the new plan has it.
    pub fn of_files(path: &Path, new: &Plan, spec_path: &Path) -> Result<Self> {
        let mut project = Project::read_with_documents(Workspace::open(&[path.to_owned()], false)?)?;
        if let Some(spec) = project.readings().find(|reading| reading.is_spec()) {
            bail!(
                "{} holds the spec {}; name that, or its rendered folder",
                path.display(),
                spec.source.name()
            );
        }
        let mut spec = new.whole_spec();
        spec["manifests"] = Json::Null;
        let knowledge = if Lock::of(path).is_some() {
            let given = Given { name: None, version: None, cni: None, may_assume: false };
            let imported = import::import(&project, &given)?.spec;
            let mut imported = load(imported)?.root.to_json();
            NOT_IMPORTED.into_iter().for_each(|key| imported[key] = spec[key].take());
            spec = imported;
            Knowledge::Imported
        } else {
            if let Some(configuration) = import::of_static_pods(&project) {
                project.add(configuration)?;
            }
            let seen = Observed::new(&project, new, &mut spec);
            Knowledge::Observed(Box::new(seen.with_context(|| {
                format!("{} is no spec or rendered folder, and shows nothing of a cluster", path.display())
            })?))
        };
        Ok(Self { loaded: of_json(spec, spec_path)?, knowledge })
    }

    pub fn unknown(&self) -> &[&'static str] {
        match &self.knowledge {
            Knowledge::Observed(seen) => &seen.unknown,
            _ => &[],
        }
    }
}

fn of_json(mut spec: Json, path: &Path) -> Result<Loaded> {
    spec.as_object().with_context(|| format!("{} holds no spec", path.display()))?;
    (spec["apiVersion"], spec["kind"]) = ("kubeplumb/v1".into(), "Cluster".into());
    let source = Source::new(FileId(0), path.to_owned(), String::new(), Encoding::Utf8);
    let root = crate::tree::Node::from_json(spec, source.first_line());
    explained(spec::load_tree(&Workspace::around(source.clone()), &source, root), &source)
}

fn load(source: Source) -> Result<Loaded> {
    explained(spec::load(&Workspace::around(source.clone()), &source), &source)
}

fn explained(loaded: Result<Loaded, Unloadable>, source: &Source) -> Result<Loaded> {
    match loaded {
        Ok(loaded) => Ok(loaded),
        Err(Unloadable::PastLimit(limit)) => bail!("{} {limit}", source.name()),
        Err(Unloadable::Invalid(defects)) => {
            let reasons = listed(defects.iter().map(|(_, finding)| &finding.message));
            bail!("the old spec in {} does not load: {reasons}", source.name())
        }
    }
}
