//! How a running cluster's pods and nodes are doing.

/// A sign that something is wrong now, which bears out a line that a healthy start prints too.
#[derive(Clone, PartialEq)]
pub enum Trouble {
    /// Someone describes a problem around the output.
    Reported,
    Pod(PodStatus),
    NodeNotReady,
    /// No ready pod stands behind the Service `kube-dns`.
    NoDnsEndpoints,
}

#[derive(Clone, PartialEq)]
pub struct PodStatus {
    pub component: Component,
    pub state: PodState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodState {
    Ready,
    /// It runs, and fails its readiness probe.
    NotReady,
    CrashLoops,
    /// Its sandbox or an init container does not finish.
    Stuck,
    /// No node has taken it.
    Pending,
    LacksImage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Component {
    ApiServer,
    ControllerManager,
    Scheduler,
    Etcd,
    KubeProxy,
    CoreDns,
    DnsCache,
    Flannel,
    /// calico-node, the agent on each node.
    Calico,
    /// Calico's operator, Typha and controllers.
    CalicoHelper,
    /// The agent on each node.
    Cilium,
    CiliumOperator,
    Weave,
    KubeVip,
    MetricsServer,
    /// Any other pod. It counts only if it is stuck, since its own crashes say nothing of the cluster.
    Other,
}

impl Component {
    pub fn of_pod(name: &str) -> Self {
        const STARTS: [(&str, Component); 21] = [
            ("kube-apiserver-", Component::ApiServer),
            ("kube-controller-manager-", Component::ControllerManager),
            ("kube-scheduler-", Component::Scheduler),
            ("etcd-", Component::Etcd),
            ("kube-proxy-", Component::KubeProxy),
            ("coredns-", Component::CoreDns),
            ("kube-dns-", Component::CoreDns),
            ("node-local-dns-", Component::DnsCache),
            ("nodelocaldns-", Component::DnsCache),
            ("kube-flannel-", Component::Flannel),
            ("calico-node-", Component::Calico),
            ("canal-", Component::Calico),
            ("calico-", Component::CalicoHelper),
            ("tigera-operator-", Component::CalicoHelper),
            ("cilium-operator-", Component::CiliumOperator),
            ("cilium-envoy-", Component::Other),
            ("cilium-", Component::Cilium),
            ("weave-net-", Component::Weave),
            ("kube-vip-cloud-", Component::Other),
            ("kube-vip-", Component::KubeVip),
            ("metrics-server-", Component::MetricsServer),
        ];
        STARTS.iter().find(|(start, _)| name.starts_with(start)).map_or(Self::Other, |(_, own)| *own)
    }
}

impl PodState {
    /// What the `STATUS` column, a phase or a container's reason says of a pod that is not ready.
    pub fn of_reason(reason: &str) -> Option<Self> {
        Some(match reason.strip_prefix("Init:").unwrap_or(reason) {
            "Running" => Self::NotReady,
            "Pending" => Self::Pending,
            "CrashLoopBackOff" | "Error" | "RunContainerError" | "StartError" => Self::CrashLoops,
            "ImagePullBackOff" | "ErrImagePull" => Self::LacksImage,
            "ContainerCreating" | "PodInitializing" | "CreateContainerError" => Self::Stuck,
            _ if reason.starts_with("Init:") => Self::Stuck,
            _ => return None,
        })
    }
}
