//! The upstream scripts that set up Windows nodes. They have no releases, so each is pinned by a whole commit.

pub const SIG_SCRIPTS: &str = "https://raw.githubusercontent.com/kubernetes-sigs/sig-windows-tools/\
    401ee6fcd8369cd8c293bd361275fdbe6f24ed07/hostprocess";
pub const START_SCRIPT: &str = "https://raw.githubusercontent.com/microsoft/SDN/\
    242fb0c3190dbb08d7f9406727be18322218e537/Kubernetes/flannel/start.ps1";

/// The first build for which the sandbox image that `start.ps1` fixes has no variant.
pub const PAST_START_SANDBOX: u32 = 18363;

/// The adapter that the scripts take unless they are given another.
pub const DEFAULT_ADAPTER: &str = "Ethernet";
