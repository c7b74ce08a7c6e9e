//! What the kubelets of each OS are told.

use super::Model;
use crate::claims::{Claim, Kubelet, Os};
use crate::source::Span;
use crate::values::Ranges;

impl<'a> Model<'a> {
    pub fn kubelets(&self, os: Os) -> impl Iterator<Item = &'a Kubelet> + Clone {
        self.all(|claims| &claims.kubelets)
            .filter(move |kubelet| kubelet.is_for_windows == (os == Os::Windows))
    }

    /// The limit on pods for nodes of one OS, where a file sets it.
    pub fn max_pods(&self, os: Os) -> Option<&'a Claim<u32>> {
        let set_for = |os| {
            self.kubelets(os).filter_map(|kubelet| kubelet.max_pods.as_ref()).max_by_key(|pods| pods.value)
        };
        set_for(os).or_else(|| set_for(Os::Linux))
    }

    pub fn kubelet_pod_cidrs(&self) -> impl Iterator<Item = &'a Claim<Ranges>> {
        self.all(|claims| &claims.kubelets).filter_map(|kubelet| kubelet.pod_cidr.as_ref())
    }

    /// A Linux node's own kubelet file that has no `resolvConf`, and to which kubeadm will add none.
    pub fn kubelet_without_resolv_conf(&self) -> Option<Span> {
        self.kubelets(Os::Linux)
            .filter(|kubelet| kubelet.is_final)
            .find_map(|kubelet| kubelet.resolv_conf.omitted())
    }

    /// Whether any kubelet is told to run with swap on.
    pub fn tolerates_swap(&self) -> bool {
        self.all(|claims| &claims.swap_tolerances).next().is_some()
    }

    pub fn shows_kubelet_file(&self) -> bool {
        self.kubelets(Os::Linux).any(|kubelet| kubelet.is_final)
    }
}
