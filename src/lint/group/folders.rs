//! Pairs units by where they stand: a cluster is the largest folder that holds just one definition.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::Cluster;
use super::unit::{Unit, is_one_cluster};
use crate::claims::{Claim, ClusterConfig};
use crate::read::FileKind;

/// With more units than this, only those near the cluster's definition are surely its own.
pub const LARGE_CLUSTER: usize = 60;

pub fn group(units: Vec<Unit<'_>>) -> Vec<Cluster<'_>> {
    let (mut defining, others): (Vec<_>, Vec<_>) = units
        .into_iter()
        .partition(|unit| unit.is_spec() || unit.definition().is_some() || unit.is_named_without_config());
    defining.sort_by_key(|unit| (!unit.is_spec(), unit.maker().is_some(), unit.setup.name.is_none()));
    let mut index = Index::default();
    defining.into_iter().for_each(|unit| index.add_definition(unit));

    let is_one_small_tree = index.clusters.is_empty() && others.len() <= LARGE_CLUSTER;
    let mut unpaired: BTreeMap<PathBuf, Vec<Unit>> = BTreeMap::new();
    for unit in others {
        if unit.is_stream() && !index.clusters.is_empty() {
            index.clusters.iter_mut().for_each(|cluster| cluster.units.push(unit.clone()));
        } else if let Some(owner) = index.owner(&unit) {
            index.clusters[owner].units.push(unit);
        } else {
            unpaired
                .entry(if is_one_small_tree { PathBuf::new() } else { unit.folder.clone() })
                .or_default()
                .push(unit);
        }
    }
    let has_clusters = !index.clusters.is_empty();
    let alone = |units| {
        let mut cluster = Cluster { is_spare: has_clusters, ..Cluster::of(units) };
        if has_clusters {
            cluster.notes.unpaired_files = file_names(&cluster.units);
        }
        cluster
    };
    index.clusters.into_iter().chain(unpaired.into_values().map(alone)).collect()
}

/// The clusters that have a definition, by folder.
#[derive(Default)]
struct Index<'a> {
    clusters: Vec<Cluster<'a>>,
    specs: HashMap<PathBuf, Vec<usize>>,
    /// Per-host files of one cluster share a folder, or a parent folder and an endpoint.
    neighbours: HashMap<(PathBuf, Option<String>), Vec<usize>>,
    /// The clusters that are defined at or below each folder.
    below: HashMap<PathBuf, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn add_definition(&mut self, unit: Unit<'a>) {
        let config = unit.definition().filter(|_| !unit.is_spec());
        let keys = config.map(|config| neighbour_keys(&unit, config)).unwrap_or_default();
        let known = config.filter(|_| unit.maker().is_none()).and_then(|config| {
            self.owning_spec(config, &unit.folder).or_else(|| self.same_cluster(&unit, config, &keys))
        });
        let index = known.unwrap_or(self.clusters.len());
        if known.is_none() {
            self.clusters.push(Cluster::default());
            keys.into_iter().for_each(|key| self.neighbours.entry(key).or_default().push(index));
            if unit.is_spec() {
                self.specs.entry(unit.folder.clone()).or_default().push(index);
            }
        }
        for ancestor in unit.folder.ancestors() {
            let held = self.below.entry(ancestor.to_owned()).or_default();
            // A test cluster or a workload cluster takes no files from the one that the repository builds.
            let is_written =
                |first: &usize| *first != index && self.clusters[*first].units[0].maker().is_none();
            if unit.maker().is_some() && held.first().is_some_and(is_written) {
                break;
            }
            if held.last() != Some(&index) && !(known.is_some() && held.contains(&index)) {
                held.push(index);
            }
        }
        self.clusters[index].units.push(unit);
    }

    fn same_cluster(
        &self,
        unit: &Unit,
        config: &ClusterConfig,
        keys: &[(PathBuf, Option<String>)],
    ) -> Option<usize> {
        let near = keys.iter().filter_map(|key| self.neighbours.get(key)).flatten().copied();
        near.take(LARGE_CLUSTER).find(|index| {
            let first = &self.clusters[*index].units[0];
            // An entry point that was split has said that these are two, and so have two with names of their own.
            !std::ptr::eq(first.setup, unit.setup)
                && (first.setup.name.is_none() || unit.setup.name.is_none())
                && first.definition().is_some_and(|other| is_one_cluster(config, other))
        })
    }

    /// The spec that a kubeadm file stands beside or below, unless the file names another cluster.
    fn owning_spec(&self, config: &ClusterConfig, folder: &Path) -> Option<usize> {
        let candidates = folder.ancestors().find_map(|ancestor| self.specs.get(ancestor))?;
        let spec_name =
            |index: usize| self.clusters[index].units[0].definition().and_then(|spec| spec.name.as_deref());
        match (candidates.as_slice(), config.name.as_deref()) {
            ([only], name) if name.is_none() || spec_name(*only).is_none() => Some(*only),
            (_, name) => candidates.iter().copied().find(|index| name.is_some() && spec_name(*index) == name),
        }
    }

    /// The one cluster in the nearest folder that holds any, or the one that Cilium's values name.
    fn owner(&self, unit: &Unit) -> Option<usize> {
        let candidates = unit.folder.ancestors().find_map(|ancestor| self.below.get(ancestor))?;
        if let [only] = candidates.as_slice() {
            return Some(*only);
        }
        let mut values = unit.readings.iter().flat_map(|reading| &reading.claims.helm_values);
        let name = values.find_map(|own| own.values.at("cluster.name").text())?;
        candidates.iter().copied().find(|index| self.clusters[*index].name() == Some(name))
    }
}

fn neighbour_keys(unit: &Unit, config: &ClusterConfig) -> Vec<(PathBuf, Option<String>)> {
    let parent = unit.folder.parent().unwrap_or(&unit.folder);
    let by_endpoint = config.endpoint.value().map(|endpoint| (parent.to_owned(), Some(endpoint.to_string())));
    // Two scripts that lead to one file lead to one cluster, wherever they stand.
    let definition = unit.readings.iter().find(|reading| reading.defines_cluster());
    let by_file = definition.map(|reading| (reading.source.path.clone(), None));
    std::iter::once((unit.folder.clone(), None)).chain(by_endpoint).chain(by_file).collect()
}

fn file_names(units: &[Unit]) -> Vec<Claim<String>> {
    let matters = |unit: &&Unit| unit.readings.iter().any(|reading| reading.read_as() != FileKind::Workload);
    let entries = units.iter().filter(matters).map(|unit| &unit.setup.entry);
    entries.map(|entry| Claim::new(entry.file_name().to_owned(), entry.first_line())).collect()
}
