//! The rendered files that differ. Rendering every node would take too long, so a few stand for the rest.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::comparison::Side;
use super::fleet::{Fleet, Host};
use crate::render;

const MOST_CHANGED_NODES: usize = 20;

/// What a set of files is for. Each has a procedure of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Hosts,
    KubeVip,
    PodNetwork,
    NodeObjects,
    Windows,
    Balancer,
    Manifests,
}

pub struct Files {
    pub old: BTreeMap<String, String>,
    pub new: BTreeMap<String, String>,
    pub changed: BTreeSet<String>,
}

impl Files {
    /// `changed` are the nodes whose own keys differ.
    pub fn new(old: Side, new: Side, fleet: &Fleet, changed: &[Host]) -> Result<Self> {
        let is_changed: HashSet<&str> = changed.iter().map(|host| host.name()).collect();
        let is_first = |(before, after): &&(Host, Host)| {
            old.plan.settings.is_first(before.machine) || new.plan.settings.is_first(after.machine)
        };
        let usual = fleet.kept.iter().filter(|(_, host)| !is_changed.contains(host.name()));
        let usual =
            usual.unique_by(|pair| (pair.1.role(), pair.1.os(), is_first(pair))).map(|(_, host)| host);
        let sample: HashSet<&str> =
            usual.chain(changed.iter().take(MOST_CHANGED_NODES)).map(|host| host.name()).collect();
        let of = |side: Side| -> Result<BTreeMap<String, String>> {
            let files = render::sample(side.plan, side.model, &sample)?;
            Ok(files.into_iter().map(|file| (file.path, file.content.text().into_owned())).collect())
        };
        let (old, new) = (of(old)?, of(new)?);
        let paths = old.keys().chain(new.keys()).filter(|path| *path != "README.md");
        let changed = paths.filter(|path| old.get(*path) != new.get(*path)).cloned().collect();
        Ok(Self { old, new, changed })
    }

    pub fn differ(&self, part: Part) -> bool {
        self.changed.iter().any(|path| Part::of(path) == Some(part))
    }

    /// The changed files that fit, with `*` for a node's name.
    pub fn shown(&self, fits: impl Fn(&str) -> bool) -> Vec<String> {
        let general = |path: &String| match render::split_node_path(path) {
            Some((_, name)) => format!("nodes/*/{name}"),
            None => path.clone(),
        };
        self.changed.iter().filter(|path| fits(path)).map(general).unique().collect()
    }

    /// The first block of commands in a section of the new README.
    pub fn commands(&self, heading: &str) -> Option<&str> {
        let (_, section) = self.new.get("README.md")?.split_once(&format!("\n## {heading}\n"))?;
        let (_, block) = section.split("\n## ").next()?.split_once("```sh\n# On ")?;
        Some(block.split_once("\n```")?.0.split_once('\n')?.1)
    }
}

impl Part {
    pub fn of(path: &str) -> Option<Self> {
        let name = path.rsplit('/').next()?;
        Some(match name {
            _ if path.starts_with("extra/") => Self::Manifests,
            "prepare.sh" | "user-data" | "keepalived.conf" | "haproxy.cfg" | "proxy.env" => Self::Hosts,
            "kube-vip.yaml" | "kube-vip.sh" => Self::KubeVip,
            "50-load-balancer.yaml" => Self::Balancer,
            "cni.yaml" => Self::NodeObjects,
            "cilium-values.yaml" => Self::PodNetwork,
            "net-conf.json" | "cni.conf" => Self::Windows,
            _ if name.ends_with(".ps1") => Self::Windows,
            _ if path.starts_with("manifests/") => Self::PodNetwork,
            _ => return None,
        })
    }
}
