//! The inventories that may be clusters, and what stands in for one where the repository has none.

use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;

use super::clusters::Project;
use super::files::variables_home;
use super::hosts::Hosts;
use super::inventory::Inventory;
use super::nodes;

use crate::resolve::machines;
use crate::source::Text;

/// What playbooks are run against.
pub struct Target {
    pub name: Option<String>,
    pub hosts: Rc<Hosts>,
    /// For want of an inventory, the groups whose variables may count.
    pub possible_groups: Option<Vec<String>>,
}

impl Project<'_> {
    pub(super) fn targets(&self, inventories: &[&Inventory]) -> Vec<Target> {
        let has_nodes = |own: &Inventory| {
            own.hosts.all().into_iter().any(|host| nodes::is_named_as_node(&own.hosts, host))
        };
        let any_has_nodes = inventories.iter().any(|own| has_nodes(own));
        let target = |own: &&Inventory| Target {
            name: Some(own.name(&self.base)),
            hosts: Rc::new(own.hosts.clone()),
            possible_groups: None,
        };
        inventories.iter().filter(|own| !any_has_nodes || has_nodes(own)).map(target).collect()
    }

    /// The `group_vars` of inventories that are dynamic, or are kept out of the repository.
    pub(super) fn targets_without_hosts(&self) -> Vec<Target> {
        let own = self.playbooks.first().map_or(self.base.as_path(), |file| file.folder());
        let top =
            own.parent().filter(|above| above.starts_with(self.files.workspace.root_of(own))).unwrap_or(own);
        let homes_below = |folder| self.files.workspace.below(folder).filter_map(variables_home).dedup();
        let mut folders = homes_below(own).filter(|home| home.starts_with(own)).collect_vec();
        if folders.is_empty() {
            folders.extend(homes_below(top));
        }
        folders.retain(|folder| *folder != own);
        if folders.is_empty() {
            folders.push(own);
        }
        let has_several = folders.len() > 1;
        let targets = |folder: &Path| {
            let name =
                folder.file_name().filter(|_| has_several).map(|name| name.to_string_lossy().into_owned());
            let target = |(group, groups): (Option<String>, Vec<String>)| Target {
                name: group.or(name.clone()),
                hosts: Rc::new(Hosts::new(Some(folder.to_owned()))),
                possible_groups: Some(groups),
            };
            self.sets_of_groups(folder).into_iter().map(target).collect_vec()
        };
        folders.into_iter().flat_map(targets).collect()
    }

    /// Groups that each set the same range are clusters. A host is in one of them, and may be in any other group.
    fn sets_of_groups(&self, folder: &Path) -> Vec<(Option<String>, Vec<String>)> {
        let layers = self.files.variables_by_name(&folder.join("group_vars"));
        let groups = layers.keys().filter(|group| *group != "all").cloned().collect_vec();
        let is_range = |text: &Text| text.parse::<ipnet::IpNet>().is_ok();
        let ranges = |group: &String| {
            layers[group]
                .iter()
                .filter(|(_, value)| value.any_text(&is_range))
                .map(|(name, _)| name)
                .collect_vec()
        };
        let counts = groups.iter().flat_map(ranges).counts();
        let (rivals, shared): (Vec<_>, Vec<_>) = groups.iter().cloned().partition(|group| {
            machines::role_of(group).is_none() && ranges(group).iter().any(|name| counts[name] > 1)
        });
        if rivals.is_empty() {
            return vec![(None, shared)];
        }
        rivals
            .into_iter()
            .map(|rival| (Some(rival.clone()), [shared.clone(), vec![rival]].concat()))
            .collect()
    }
}
