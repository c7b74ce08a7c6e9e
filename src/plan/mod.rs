//! The plan: a spec's defaults, derived values and pass-through, merged once.
//!
//! Its documents are trees whose values are placed at the spec lines behind them. Templates print them,
//! and the ordinary readers turn them into claims, so lint sees exactly what render writes.

mod calico;
mod calico_images;
mod cilium;
mod cilium_images;
mod cilium_switches;
mod claims;
mod cni;
mod documents;
mod flannel;
mod host;
mod images;
mod kubeadm;
mod kubeadm_images;
mod load_balancer;
mod node_files;
mod outline;
mod proxy;
mod quorum;
mod sans;
mod settings;
mod virtual_ip;
mod whole_spec;
mod windows;

pub use calico::is_carved;
pub use cilium_switches::needed_switches;
pub use cni::{CniPlan, CniSettings};
pub use documents::{for_each_flag_list, kubeadm_field, to_list_form};
pub use flannel::Flannel;
pub use images::Image;
pub use proxy::{derived_no_proxy, mirrors};
pub use quorum::Quorum;
pub use sans::{PlannedSan, SanPlan};
pub use settings::{DEFAULT_MTU, DEFAULT_PODS, DEFAULT_SERVICES, Machine, Settings};
pub use windows::{WindowsPlan, WindowsRoute};

use crate::claims::{Claims, Os, Role};
use crate::releases::cni::CniKind;
use crate::spec::{Attachments, Loaded, VirtualIpHolder};
use crate::tree::Node;
use documents::Merger;
use host::HostPlan;
use load_balancer::BalancerPlan;
use node_files::NodeFile;
use virtual_ip::VirtualIpPlan;

pub struct Plan<'a> {
    pub settings: Settings<'a>,
    pub sans: SanPlan,
    /// The documents of `kubeadm.yaml`.
    pub kubeadm: Vec<Node>,
    pub cni: Option<CniPlan>,
    pub no_proxy: Vec<String>,
    pub host: HostPlan,
    /// Only if the spec asks for something to hold it.
    pub virtual_ip: Option<VirtualIpPlan>,
    pub balancer: Option<BalancerPlan>,
    pub attachments: &'a Attachments,
    pub files: Vec<NodeFile<'a>>,
    /// One for each of the settings' machines.
    pub nodes: Vec<NodePlan>,
}

pub struct NodePlan {
    /// Its JoinConfiguration, or an etcd node's two documents. The first control-plane node has none.
    pub kubeadm: Vec<Node>,
    /// The JoinConfiguration by which the first control-plane node of several comes back.
    pub rejoin: Option<Node>,
    pub kubelet_patch: Option<Node>,
    /// The object that holds its own CNI settings.
    pub cni_object: Option<Node>,
    pub kube_vip: Option<Node>,
    pub windows: Option<WindowsPlan>,
}

/// The plan, and what the spec claims.
pub fn plan(loaded: &Loaded) -> (Plan<'_>, Claims) {
    let settings = Settings::new(loaded);
    let mut merger = Merger::new(settings.api);
    let sans = SanPlan::new(&settings);
    let cni = CniPlan::new(&settings, &mut merger);
    let files = node_files::list(&settings, &loaded.attachments);
    let kubeadm = kubeadm::cluster_documents(&settings, &sans, cni.as_ref(), &files, &mut merger);
    let virtual_ip = VirtualIpPlan::new(&settings);
    let plan_node = |machine: &Machine| NodePlan {
        kubeadm: match machine.node.role {
            Role::Etcd => kubeadm::etcd_documents(&settings, &sans, machine, &mut merger),
            _ if settings.is_first(machine) => Vec::new(),
            _ => vec![kubeadm::join_document(&settings, cni.as_ref(), machine, &mut merger)],
        },
        rejoin: (settings.is_first(machine) && settings.with_role(Role::ControlPlane).nth(1).is_some())
            .then(|| kubeadm::join_document(&settings, cni.as_ref(), machine, &mut merger)),
        kubelet_patch: kubeadm::kubelet_patch(machine, &mut merger),
        cni_object: cni.as_ref().and_then(|cni| cni.node_object(machine)),
        kube_vip: virtual_ip.as_ref().and_then(|plan| plan.static_pod(&settings, machine, &mut merger)),
        windows: (machine.node.os == Os::Windows)
            .then(|| WindowsPlan::new(&settings, cni.as_ref(), machine, &mut merger)),
    };
    let nodes = settings.machines.iter().map(plan_node).collect();
    let plan = Plan {
        no_proxy: proxy::no_proxy(&settings),
        host: HostPlan::new(&settings, &kubeadm, cni.as_ref()),
        balancer: BalancerPlan::new(&settings, cni.as_ref()),
        attachments: &loaded.attachments,
        settings,
        sans,
        kubeadm,
        cni,
        virtual_ip,
        files,
        nodes,
    };
    let mut claims = claims::of(&plan);
    claims.specs.push(outline::of(&plan, merger.into_conflicts()));
    claims.saved_texts.push(loaded.saved);
    (plan, claims)
}

impl Plan<'_> {
    pub fn machines(&self) -> impl Iterator<Item = (&Machine<'_>, &NodePlan)> {
        self.settings.machines.iter().zip(&self.nodes)
    }

    pub fn cni_kind(&self) -> Option<CniKind> {
        self.cni.as_ref().map(|cni| cni.kind)
    }

    pub fn has_keepalived(&self) -> bool {
        self.virtual_ip.as_ref().is_some_and(|own| own.holder == VirtualIpHolder::Keepalived)
    }

    /// The ClusterConfiguration that the etcd nodes have, if there are any.
    pub fn etcd_configuration(&self) -> Option<&Node> {
        self.nodes.iter().find_map(|node| node.kubeadm.get(1))
    }

    /// Where the user's own manifests are in the rendered folder, in their order.
    pub fn manifest_paths(&self) -> impl Iterator<Item = String> {
        self.attachments.manifests.iter().map(|manifest| format!("extra/{}", manifest.file_name))
    }
}
