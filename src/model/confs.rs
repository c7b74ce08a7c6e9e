//! The CNI conf files on nodes, and which of them a runtime uses.

use itertools::Itertools;

use super::Model;
use crate::claims::CniConf;

impl<'a> Model<'a> {
    pub fn confs(&self) -> impl Iterator<Item = &'a CniConf> {
        self.all(|claims| &claims.cni_confs)
    }

    /// The CNI confs of each folder, in the order in which a runtime tries them.
    pub fn conf_folders(&self) -> Vec<Vec<&'a CniConf>> {
        let installed = self.confs().filter(|conf| conf.installed_name().is_some());
        let folder = |conf: &&'a CniConf| conf.path.as_deref().and_then(|path| path.parent());
        let sorted = installed.sorted_by_key(|conf| (folder(conf), conf.installed_name()));
        sorted.chunk_by(folder).into_iter().map(|(_, confs)| confs.collect()).collect()
    }

    /// The conf that each node uses, where no CNI of the cluster's own is there to take its place.
    pub fn standalone_confs(&self) -> Vec<&'a CniConf> {
        if self.has_cni() {
            return Vec::new();
        }
        let folders =
            self.conf_folders().into_iter().filter(|confs| confs.iter().all(|conf| conf.cni().is_none()));
        folders.filter_map(|confs| confs.first().copied()).collect()
    }
}
