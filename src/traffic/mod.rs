//! The traffic that a cluster needs, for `plan` to show, for each host's firewall to admit, and for lint to check.

mod flows;
mod needs;
mod openings;
mod pod_flows;

pub use flows::{Flow, Party, Port, flows};
pub use needs::{Need, needs};
pub use openings::{HostFirewall, address_or_range};
