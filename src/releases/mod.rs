//! What goes with which version. A new upstream release is an edit in this folder.

pub mod add_ons;
pub mod calico_operator;
pub mod cilium_chart;
pub mod cni;
pub mod config_keys;
pub mod containerd;
pub mod defaults;
pub mod gates;
pub mod kubeadm_images;
pub mod kubernetes;
pub mod ports;
pub mod static_pods;
pub mod windows;
