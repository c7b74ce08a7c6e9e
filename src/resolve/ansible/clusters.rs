//! Pairs inventories with playbooks. Each pair that runs `kubeadm init` is a cluster.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::files::Files;
use super::inventory::Inventory;
use super::play::Player;
use super::targets::Target;
use super::variables::Site;
use super::{nodes, playbooks};
use crate::document::{Content, Document};
use crate::resolve::Setup;
use crate::resolve::run::{self, Run};
use crate::resolve::shell::Shell;
use crate::source::{FileId, Span};
use crate::workspace::File;

const ADDITION: &str = "the playbook that applies this is run on this cluster too";
const GUESSED_TEMPLATE: &str = "the hosts' facts choose this template";
const CNIS: [&str; 3] = ["flannel", "calico", "cilium"];

/// What a playbook does when it is run by itself.
struct Trial<'t> {
    playbook: &'t File,
    init: Option<Span>,
    calls: HashSet<Span>,
}

impl Trial<'_> {
    /// Whether the two are numbered steps, and this is the earlier.
    fn precedes(&self, other: &Self) -> bool {
        let names = [self, other].map(|trial| trial.playbook.name());
        names.iter().all(|name| name.starts_with(|c: char| c.is_ascii_digit()))
            && names[0] < names[1]
            && self.calls.is_disjoint(&other.calls)
    }
}

/// Playbooks, with the inventories that stand nearest to them.
pub struct Project<'p> {
    pub files: &'p Files<'p>,
    /// The folder that holds both.
    pub base: PathBuf,
    pub playbooks: Vec<&'p File>,
    pub inventories: Vec<&'p Inventory>,
}

impl Project<'_> {
    /// Each set-up, with the playbook at which it begins.
    pub fn setups(&self) -> Vec<(FileId, Setup)> {
        let mut tried = Setup::default();
        let (examples, real): (Vec<&Inventory>, Vec<_>) =
            self.inventories.iter().partition(|own| own.is_example(&self.base));
        let choices = [self.targets(&real), self.targets(&examples), self.targets_without_hosts()];
        let may_build = self.may_build(choices.iter().flatten().last(), &mut tried);
        let clusters = choices.iter().filter(|_| may_build).map(|targets| {
            targets
                .iter()
                .flat_map(|target| self.clusters(target, targets.len() > 1, &mut tried))
                .collect_vec()
        });
        let found = { clusters }.find(|clusters| !clusters.is_empty());
        let mut setups =
            found.or_else(|| Some(self.additions(choices.iter().flatten().next()?))).unwrap_or_default();
        tried.used.extend(self.inventories.iter().flat_map(|own| &own.hosts.files));
        if let Some((_, first)) = setups.first_mut() {
            first.used.extend(tried.used);
            first.unparsed.extend(tried.unparsed);
        }
        setups
    }

    /// Whether `kubeadm init` is within reach. If not, trying each playbook on each inventory is in vain.
    fn may_build(&self, target: Option<&Target>, tried: &mut Setup) -> bool {
        let workspace = self.files.workspace;
        let has_init = |id: FileId| workspace.load(id).is_ok_and(|file| super::modules::may_init(&file.text));
        if workspace.below(&self.base).any(|file| has_init(file.id)) {
            return true;
        }
        itertools::iproduct!(target, &self.playbooks)
            .for_each(|(target, own)| _ = self.trial(target, own, tried));
        tried.used.iter().any(|id| has_init(*id))
    }

    fn player<'r, 'a>(&self, run: &'r mut Run<'a>, target: &Target) -> Player<'r, 'a, '_> {
        let folder = run.entry.folder().to_owned();
        let mut site = Site::new(run, self.files, target.hosts.clone(), &folder);
        site.lacks_inventory = target.possible_groups.is_some();
        let mut player = Player::new(run, site);
        player.possible_groups = target.possible_groups.clone().unwrap_or_default();
        player
    }

    fn trial<'t>(&self, target: &Target, playbook: &'t File, tried: &mut Setup) -> Trial<'t> {
        let trial = RefCell::new(Trial { playbook, init: None, calls: HashSet::new() });
        let setup = run::follow(self.files.workspace, playbook.id, |run| {
            let mut player = self.player(run, target);
            player.is_trial = true;
            player.playbook(playbook.id);
            let mut trial = trial.borrow_mut();
            trial.init = trial.init.or(player.init);
            trial.calls.extend(player.calls);
        });
        tried.used.extend(setup.used);
        tried
            .unparsed
            .extend(setup.unparsed.into_iter().filter(|file| file.bears_on_cluster(self.files.workspace)));
        trial.into_inner()
    }

    /// Tries each playbook by itself, to see which build a cluster and which only add to one.
    fn clusters(&self, target: &Target, is_one_of_several: bool, tried: &mut Setup) -> Vec<(FileId, Setup)> {
        let trials = self.playbooks.iter().map(|playbook| self.trial(target, playbook, tried)).collect_vec();
        let (builders, others): (Vec<&Trial>, Vec<&Trial>) =
            trials.iter().partition(|trial| trial.init.is_some());
        let mut builders = builders.into_iter().unique_by(|trial| trial.init).collect_vec();
        builders
            .truncate(builders.iter().filter(|trial| !playbooks::is_upkeep(trial.playbook)).count().max(1));
        // Each adds only to the builders that stand nearest to it.
        let nearest = |trial: &Trial| {
            builders.iter().map(|builder| shared_depth(trial.playbook, builder.playbook)).max()
        };
        let others = others.into_iter().filter(|trial| !playbooks::is_upkeep(trial.playbook));
        let others = others.map(|trial| (trial, nearest(trial))).collect_vec();
        let cluster = |builder: &&Trial| {
            let own_name = builder.playbook.name();
            let name = match &target.name {
                Some(name) if builders.len() > 1 => format!("{name} with {own_name}"),
                name => name.clone().unwrap_or_else(|| own_name.to_owned()),
            };
            let adds = |(trial, depth): &&(&Trial, Option<usize>)| {
                !trial.calls.is_subset(&builder.calls)
                    && *depth == Some(shared_depth(trial.playbook, builder.playbook))
            };
            let additions = others
                .iter()
                .filter(adds)
                .map(|(trial, _)| *trial)
                .sorted_by_key(|trial| &trial.playbook.absolute);
            let setup = self.build(
                target,
                builder,
                &additions.collect_vec(),
                is_one_of_several || builders.len() > 1,
            );
            (builder.playbook.id, Setup { name: Some(name), ..setup })
        };
        builders.iter().map(cluster).collect()
    }

    fn build(
        &self,
        target: &Target,
        builder: &Trial,
        additions: &[&Trial],
        is_one_of_several: bool,
    ) -> Setup {
        let (earlier, later): (Vec<&Trial>, Vec<&Trial>) =
            additions.iter().partition(|trial| trial.precedes(builder));
        run::follow(self.files.workspace, builder.playbook.id, |run| {
            let mut player = self.player(run, target);
            nodes::give(player.run, &player.site);
            earlier.iter().chain([&builder]).for_each(|trial| player.playbook(trial.playbook.id));
            later.iter().for_each(|trial| add(&mut player, trial.playbook, is_one_of_several));
            player.finish();
        })
    }

    /// Playbooks that only add to a cluster, which other files may define.
    fn additions(&self, target: &Target) -> Vec<(FileId, Setup)> {
        let follow = |playbook: &&File| {
            let setup = run::follow(self.files.workspace, playbook.id, |run| {
                let mut player = self.player(run, target);
                player.playbook(playbook.id);
                player.finish();
            });
            (playbook.id, setup)
        };
        self.playbooks.iter().map(follow).collect()
    }
}

impl Player<'_, '_, '_> {
    pub(super) fn finish(self) {
        // A script that was written may be run in a way that we do not see, but not to build a second cluster.
        let known = self.run.setup.documents.len();
        Shell::new(self.run).run_written_scripts();
        let documents = &mut self.run.setup.documents;
        if self.init.is_some() && documents[known..].iter().any(Document::is_init) {
            documents.truncate(known);
        }
        let guessed = documents.iter_mut().filter(|document| self.guessed.contains(&document.file));
        guessed.for_each(|document| document.assumption = Some(GUESSED_TEMPLATE));
    }
}

/// Follows a playbook on a cluster that stands. One that installs another CNI is an alternative, and is left out.
fn add(player: &mut Player, playbook: &File, is_one_of_several: bool) {
    let (known, disk) = (player.run.setup.documents.len(), player.run.disk.clone());
    player.finished_roles.clone_from(&player.roles);
    // It may have nothing to do with the cluster. Its trial has noted the broken files that do.
    let unparsed = player.run.setup.unparsed.clone();
    player.playbook(playbook.id);
    player.run.setup.unparsed = unparsed;
    let (old, new) = player.run.setup.documents.split_at(known);
    let (old, new) = (cnis(old), cnis(new));
    if !old.is_empty() && !new.is_subset(&old) {
        player.run.setup.documents.truncate(known);
        player.run.disk = disk;
    } else if is_one_of_several {
        player.run.setup.documents[known..]
            .iter_mut()
            .for_each(|document| document.assumption = Some(ADDITION));
        player.run.disk = disk;
    }
}

fn cnis(documents: &[Document]) -> HashSet<&'static str> {
    let names = |document: &Document| match &document.content {
        Content::Release(release) => release.chart.replace("tigera", "calico"),
        Content::Yaml(yaml) => {
            let names =
                yaml.roots().flat_map(|root| ["apiVersion", "metadata.name"].map(|key| root.at(key).text()));
            names.flatten().join(" ").replace("tigera", "calico")
        }
        _ => String::new(),
    };
    documents
        .iter()
        .map(names)
        .flat_map(|names| CNIS.into_iter().filter(move |cni| names.contains(cni)))
        .collect()
}

fn shared_depth(one: &File, other: &File) -> usize {
    shared_folder(&one.absolute, &other.absolute).components().count()
}

fn shared_folder<'p>(file: &'p Path, other: &Path) -> &'p Path {
    file.ancestors().skip(1).find(|above| other.starts_with(above)).unwrap_or(file)
}
