//! The releases of what a spec can add to a cluster.

use crate::values::{Release, Version};

pub const KUBE_VIP: &str = "v1.2.3";

/// The first MetalLB that is configured by custom resources.
pub const METALLB_RESOURCES: Release = Release(0, 13);
/// The oldest Kubernetes that MetalLB's chart admits.
pub const METALLB_OLDEST_KUBERNETES: Release = Release(1, 19);

/// Cilium's pools take a first and a last address, and it announces them.
pub const CILIUM_POOL_BLOCKS: Release = Release(1, 15);
/// `CiliumLoadBalancerIPPool` leaves `v2alpha1`.
pub const CILIUM_POOL_V2: Release = Release(1, 18);

/// Newer MetalLB has validation rules in its CRDs, which API servers know by default from 1.25.
pub fn metallb_for(kubernetes: Release) -> Version {
    if kubernetes >= Release(1, 25) { Version::new(0, 16, 1) } else { Version::new(0, 13, 12) }
}
