//! A plan laid out for people: addresses, sites, certificate names and firewall openings.

mod address_map;
mod capacity;
mod certificates;
mod diagram;
mod firewall;
pub mod numbers;
mod page;
mod ranges;
mod sites;
mod text;

use serde::Serialize;

pub use page::page;
pub use text::text;

use crate::model::Model;
use crate::plan::Plan;
use crate::traffic;

/// What the terminal and the page both show. Free text from the spec is printable by the time it is here.
#[derive(Serialize)]
pub struct Overview {
    name: String,
    /// The cluster in a few words each: its version, its CNI, its size.
    traits: Vec<String>,
    endpoint: Option<String>,
    /// Without one of ours, the firewall rules lack the pod network.
    has_cni: bool,
    capacities: Vec<capacity::Capacity>,
    ranges: Vec<ranges::Range>,
    sites: Vec<sites::Site>,
    nats: Vec<sites::Nat>,
    certificates: Vec<certificates::Certificate>,
    firewall: firewall::Firewall,
}

impl Overview {
    /// The model is that of the plan's own claims, so it knows what the pass-through has changed.
    pub fn new(plan: &Plan, model: &Model) -> Self {
        let settings = &plan.settings;
        let (sites, nats) = (sites::sites(settings), sites::nats(settings));
        let cni = plan.cni.as_ref().map_or_else(
            || "a CNI of your own".to_owned(),
            |cni| format!("{} {} with {}", cni.kind, cni.version.value, cni.transport.value),
        );
        Self {
            name: settings.spec.name.0.0.clone(),
            traits: vec![
                format!("Kubernetes {}", settings.version),
                cni,
                numbers::counted(settings.machines.len() as u128, "node"),
            ],
            endpoint: settings.endpoint.as_ref().map(|endpoint| endpoint.value.to_string()),
            has_cni: plan.cni.is_some(),
            capacities: capacity::of(plan, model),
            ranges: ranges::of(settings, model),
            certificates: certificates::of(plan),
            firewall: firewall::of(&traffic::flows(plan, model), &sites, &nats),
            sites,
            nats,
        }
    }
}
