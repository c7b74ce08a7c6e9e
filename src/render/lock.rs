//! The lock: which cluster a folder is for, the spec that it was rendered from, and what we wrote.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::RenderedFile;
use crate::claims::Transport;
use crate::plan::{CniSettings, Plan};
use crate::releases::cni::{CniKind, default_node_mask, flannel};
use crate::tree::Node;
use crate::values::HasFamily;

pub const FILE_NAME: &str = "kubeplumb.lock";
pub const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Lock {
    pub version: u32,
    pub cluster: String,
    pub(super) settings: BTreeMap<String, String>,
    /// With its bases and files merged in. Release 0.1.0 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<serde_json::Value>,
    /// The SHA-256 of each file.
    pub files: BTreeMap<String, String>,
    /// Further contents that are ours, left by renders that were cut short.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pending: BTreeMap<String, Vec<String>>,
}

/// Line ends do not count, because git may convert them.
pub fn hash(bytes: &[u8]) -> String {
    let mut hasher = Sha256::new();
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => [text, b"\n"].iter().for_each(|part| hasher.update(part)),
            None => hasher.update(line),
        }
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Lock {
    pub fn new(plan: &Plan, files: &[RenderedFile]) -> Self {
        Self {
            version: VERSION,
            cluster: plan.settings.spec.name.0.0.clone(),
            settings: settings(plan)
                .into_iter()
                .filter_map(|(key, value)| Some((key.to_owned(), value?)))
                .collect(),
            spec: Some(plan.whole_spec()),
            files: files
                .iter()
                .map(|file| (file.path.clone(), hash(file.content.text().as_bytes())))
                .collect(),
            pending: BTreeMap::new(),
        }
    }

    /// A folder's lock, if there is one that can be read.
    pub fn of(folder: &Path) -> Option<Self> {
        let source = crate::source::decode(std::fs::read(folder.join(FILE_NAME)).ok()?)?;
        serde_json::from_str(&source.0).ok()
    }

    /// The files in the folder that no longer hold what was written.
    pub fn edited_in(&self, folder: &Path) -> impl Iterator<Item = &String> {
        let content = |path: &String| {
            Some(folder.join(path)).filter(|file| file.is_file()).and_then(|file| std::fs::read(file).ok())
        };
        self.files
            .keys()
            .filter(move |path| content(path).is_some_and(|bytes| !self.wrote(path, &hash(&bytes))))
    }

    pub fn cni(&self) -> Option<&str> {
        self.settings.get("cni").map(String::as_str)
    }

    pub fn cni_release(&self) -> Option<&str> {
        self.settings.get("cniRelease").map(String::as_str)
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("the lock has only string keys") + "\n"
    }

    pub fn lists(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.pending.contains_key(path)
    }

    /// Whether we wrote this content to this path.
    pub fn wrote(&self, path: &str, hash: &String) -> bool {
        self.files.get(path) == Some(hash)
            || self.pending.get(path).is_some_and(|hashes| hashes.contains(hash))
    }
}

fn settings(plan: &Plan) -> Vec<(&'static str, Option<String>)> {
    let (settings, cni) = (&plan.settings, plan.cni.as_ref());
    let mut locked = vec![
        ("version", Some(settings.version.to_string())),
        ("firstNode", settings.first().map(|first| first.name().to_string())),
        ("pods", Some(settings.pods.value.trunc().to_string())),
        ("services", Some(settings.services.value.trunc().to_string())),
        ("domain", Some(settings.domain.value.to_string())),
        ("endpoint", settings.endpoint.as_ref().map(|endpoint| endpoint.value.to_string())),
        ("cni", Some(cni.map_or("none".to_owned(), |cni| cni.kind.to_string()))),
        ("cniRelease", cni.map(|cni| cni.version.value.to_string())),
        ("encapsulation", cni.map(|cni| cni.transport.value.to_string())),
    ];
    if plan.cni_kind() != Some(CniKind::Calico) {
        let mask = |family| settings.node_mask(family).map_or(default_node_mask(family), |mask| mask.value);
        locked
            .push(("nodeMask", Some(settings.pods.value.iter().map(|range| mask(range.family())).join(","))));
    }
    let or = |node: &Node, path, default: String| Some(node.at(path).text().map_or(default, str::to_owned));
    match cni.map(|cni| (&cni.settings, cni.transport.value)) {
        Some((CniSettings::Flannel(plan), Transport::Vxlan)) => locked.extend([
            ("vni", or(&plan.net_conf, "Backend.VNI", flannel::LINUX_VNI.to_string())),
            ("port", or(&plan.net_conf, "Backend.Port", flannel::LINUX_PORT.to_string())),
        ]),
        Some((CniSettings::Calico(plan), _)) => {
            let pools = plan.installation.at("spec.calicoNetwork.ipPools").items();
            locked.push((
                "blockSize",
                Some(itertools::join(pools.filter_map(|pool| pool.get("blockSize").text()), ",")),
            ));
        }
        _ => {}
    }
    locked
}
