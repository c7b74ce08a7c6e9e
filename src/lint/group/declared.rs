//! The clusters whose files the settings list.

use itertools::Itertools;

use super::Cluster;
use super::unit::Unit;
use crate::lint::Project;
use crate::settings::PathIndex;

/// The declared clusters that have files, and the units that are in none.
pub fn group<'a>(project: &'a Project, units: Vec<Unit<'a>>) -> (Vec<Cluster<'a>>, Vec<Unit<'a>>) {
    let groups = project.settings.iter().flat_map(|file| &file.settings.groups).collect_vec();
    if groups.is_empty() {
        return (Vec::new(), units);
    }
    let index = PathIndex::new(groups.iter().map(|group| &group.paths).collect());
    let streams = units.iter().filter(|unit| unit.is_stream()).cloned().collect_vec();
    let (mut members, mut others) = (vec![Vec::new(); groups.len()], Vec::new());
    for unit in units {
        let holding = unit.paths().unique().flat_map(|path| index.holding(path)).unique().collect_vec();
        holding.iter().for_each(|group| members[*group].push(unit.clone()));
        others.extend(holding.is_empty().then_some(unit));
    }
    let filled = groups.into_iter().zip(members).filter(|(_, members)| !members.is_empty());
    let clusters = filled.map(|(group, mut members)| {
        members.extend(streams.iter().cloned());
        members.sort_by_key(|unit| (!unit.is_spec(), unit.definition().is_none()));
        Cluster { declared_name: Some(&group.name.value), ..Cluster::of(members) }
    });
    (clusters.collect(), others)
}
