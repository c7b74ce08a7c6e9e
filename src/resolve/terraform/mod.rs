//! Terraform and OpenTofu. No provider runs, so what only a provider knows is unknown.

mod actions;
mod clusters;
mod config;
mod evaluator;
mod expression;
mod functions;
mod instances;
mod machines;
mod providers;
mod references;
mod release;
mod resource;
mod roots;
mod template;
mod types;
mod values;

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::run::{self, Run};
use super::shell::Shell;
use super::{Entry, Setup, disk};
use crate::document::Document;
use crate::limits;
use crate::source::{FileId, Span, Text};
use crate::workspace::{Memo, Workspace};
use actions::Actions;
use clusters::{Init, Share};
use config::Modules;
use evaluator::{Evaluator, ROOT};
use machines::IS_THIS_CLUSTERS;
use resource::Resource;
use roots::Root;
pub use roots::is_applied;

/// Whether a file of this name means something only to Terraform.
pub fn is_own(name: &str) -> bool {
    config::is_configuration(name) || roots::is_variable_file(name)
}

/// Where text is not HCL, and why. Terraform also takes JSON, which this does not judge.
pub fn syntax_fault(text: &str) -> Option<(usize, String)> {
    let error = hcl_edit::parser::parse_body(text).err().filter(|_| !text.trim_start().starts_with('{'))?;
    Some((error.location().offset(), error.message().to_owned()))
}

#[derive(Default)]
pub struct Memory {
    modules: config::Parsed,
    /// By the root's own file, its variable files, and whether it has rivals.
    applications: Memo<(FileId, Vec<FileId>, bool), Vec<Arc<Setup>>>,
}

pub fn resolve(workspace: &Workspace, memory: &super::Memory, _taken: &HashSet<FileId>) -> Vec<Entry> {
    let memory = &memory.terraform;
    let modules = Modules { workspace, parsed: memory.modules.clone() };
    let entry = |variants: Vec<Root>| {
        let files = &variants.first()?.module.files;
        let file = *files.iter().find(|file| workspace.file(**file).name() == "main.tf").or(files.first())?;
        let setups = |root: &Root| {
            let key = || (file, root.variable_files.clone(), root.has_rivals);
            memory.applications.recall(workspace, key, || {
                // The result depends on the module's files, which were read when the root was found.
                modules.get(&root.module.folder);
                Application { modules: &modules, root, file }.setups().into_iter().map(Arc::new).collect()
            })
        };
        Some(Entry { file, setups: variants.iter().flat_map(setups).collect() })
    };
    roots::find(&modules).into_iter().filter_map(entry).collect()
}

/// What `terraform output -raw NAME` prints, when a script runs it in `folder`.
pub fn output(run: &mut Run, folder: &Path, arguments: &[Text], at: Span) -> Option<Text> {
    let (options, operands): (Vec<&Text>, Vec<&Text>) =
        arguments.iter().partition(|word| word.starts_with('-'));
    let [verb, name] = operands[..] else { return None };
    let is_raw = options.iter().any(|option| option.trim_start_matches('-') == "raw");
    (verb.as_str() == "output" && is_raw && run.spend(limits::STEPS / 500, || at)).then_some(())?;
    let changed = options.iter().find_map(|option| option.strip_prefix("-chdir="));
    let folder = changed.map_or_else(|| Some(disk::path_in(folder, ".")), |path| run.locate(folder, path))?;
    let modules = Modules::new(run.workspace);
    let root = Root::only_in(&modules, &folder)?;
    let value = Evaluator::new(run, &modules, &root).output(ROOT, name.known()?)?;
    Some(values::as_text(&value, at).used_at(at))
}

/// One `terraform apply`.
struct Application<'a> {
    modules: &'a Modules<'a>,
    root: &'a Root,
    /// The file that stands for the root module.
    file: FileId,
}

impl Application<'_> {
    fn setups(&self) -> Vec<Setup> {
        let inits = RefCell::new(None);
        let whole = run::follow(self.modules.workspace, self.file, |run| {
            let own = self.apply(run, None, &[]);
            inits.borrow_mut().get_or_insert(own);
        });
        let shares = clusters::shares(&inits.into_inner().unwrap_or_default());
        if shares.is_empty() || shares.len() > limits::ALTERNATIVES || whole.cut_short.is_some() {
            return vec![whole];
        }
        let part = |own| {
            run::follow(self.modules.workspace, self.file, |run| _ = self.apply(run, Some(own), &shares))
        };
        shares.iter().map(part).collect()
    }

    /// Follows all of it, or one cluster's share with what no share holds.
    fn apply(&self, run: &mut Run, own: Option<&Share>, shares: &[Share]) -> Vec<Init> {
        let root = self.root;
        run.setup.used.extend(root.module.files.iter().chain(&root.variable_files));
        let mut evaluator = Evaluator::new(run, self.modules, root);
        let mut resources = evaluator.resources();
        let caller = own.and_then(|share| evaluator.callers(*share.first()?).next());
        let part = caller.map(|caller| match caller.repetition.key.as_str() {
            key if key.contains(char::is_alphabetic) => key.to_owned(),
            index => format!("{}{index}", caller.address.trim_start_matches("module.")),
        });
        let is_own = |resource: &Resource| own.is_some_and(|own| clusters::holds(own, resource));
        resources.retain(|resource| {
            is_own(resource) || !shares.iter().any(|share| clusters::holds(share, resource))
        });

        let member = |resource| (resource, (own.is_some() && !is_own(resource)).then_some(IS_THIS_CLUSTERS));
        machines::give(run, &resources.iter().map(member).collect_vec());
        let machine_documents = run.setup.documents.len();
        let inits = act(run, &resources);
        if run.setup.documents.iter().any(Document::is_init) {
            run.setup.name = Some(std::iter::once(root.name()).chain(part).join("/"));
        } else if root.has_rivals {
            // Nothing tells which variant's machines go with the cluster that is set up elsewhere.
            for document in &mut run.setup.documents[..machine_documents] {
                document.assumption.get_or_insert(IS_THIS_CLUSTERS);
            }
        }
        inits
    }
}

fn act(run: &mut Run, resources: &[Resource]) -> Vec<Init> {
    let (mut actions, mut inits) = (Actions::new(run), Vec::new());
    for (stage, resource) in actions::STAGES.into_iter().cartesian_product(resources) {
        let before = actions.run.setup.documents.len();
        actions.take(resource, stage);
        inits.extend(Init::among(actions.run.sources, &actions.run.setup.documents[before..], resource));
    }
    Shell::new(run).run_written_scripts();
    inits
}
