//! What a rule can be left without.

/// A fact without which a rule cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum MissingFact {
    #[strum(to_string = "the Kubernetes version")]
    Version,
    #[strum(to_string = "the pod range")]
    PodRange,
    #[strum(to_string = "the service range")]
    ServiceRange,
    #[strum(to_string = "the cluster domain")]
    Domain,
    #[strum(to_string = "a kubeadm configuration")]
    Kubeadm,
    #[strum(to_string = "the CNI's settings")]
    Cni,
    #[strum(to_string = "node addresses")]
    Nodes,
    #[strum(to_string = "the hosts' networks")]
    Networks,
    #[strum(to_string = "the hosts' resolver settings")]
    Resolver,
}
