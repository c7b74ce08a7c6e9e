//! The names in the API server's and etcd's certificates, each with its reason.

use std::collections::HashMap;

use itertools::Itertools;
use serde::Serialize;

use crate::claims::Role;
use crate::model::API_SERVICE_NAMES;
use crate::plan::{Plan, PlannedSan, kubeadm_field};
use crate::report::one_line;
use crate::tree::Node;
use crate::values::Net;

const BY_KUBEADM: &str = "added by kubeadm";

#[derive(Serialize)]
pub struct Certificate {
    pub name: &'static str,
    pub sans: Vec<San>,
}

#[derive(Serialize)]
pub struct San {
    pub name: String,
    pub reason: String,
}

pub fn of(plan: &Plan) -> Vec<Certificate> {
    std::iter::once(api_server(plan)).chain(etcd(plan)).collect()
}

fn api_server(plan: &Plan) -> Certificate {
    let settings = &plan.settings;
    let names = API_SERVICE_NAMES.map(str::to_owned);
    let own = (names.into_iter())
        .chain([settings.domain.value.child("kubernetes.default.svc").to_string()])
        .chain(settings.services.value.first().nth(1).map(|address| address.to_string()))
        .map(|name| San { name, reason: format!("the API's Service, {BY_KUBEADM}") });
    let listed = rendered(&plan.kubeadm, &["apiServer.certSANs"], &plan.sans.api_server);
    certificate("API server", listed.into_iter().chain(own))
}

fn etcd(plan: &Plan) -> Option<Certificate> {
    let documents = match plan.settings.etcd_role()? {
        Role::Etcd => &plan.machines().find(|(machine, _)| machine.node.role == Role::Etcd)?.1.kubeadm,
        _ => &plan.kubeadm,
    };
    let own = ["localhost", "127.0.0.1", "::1"]
        .map(|name| San { name: name.to_owned(), reason: format!("loopback, {BY_KUBEADM}") });
    let listed =
        rendered(documents, &["etcd.local.peerCertSANs", "etcd.local.serverCertSANs"], &plan.sans.etcd);
    Some(certificate("etcd", listed.into_iter().chain(own)))
}

fn certificate(name: &'static str, sans: impl Iterator<Item = San>) -> Certificate {
    Certificate { name, sans: sans.unique_by(|san| san.name.clone()).collect() }
}

/// What the rendered lists hold, since a pass-through can add to the planned names.
fn rendered(documents: &[Node], lists: &[&str], planned: &[PlannedSan]) -> Vec<San> {
    let reasons: HashMap<String, &str> =
        planned.iter().map(|planned| (planned.san.value.to_string(), planned.reason.as_str())).collect();
    let items = lists.iter().flat_map(|list| kubeadm_field(documents, "ClusterConfiguration", list).items());
    let san = |name: &str| San {
        name: one_line(name),
        reason: one_line(reasons.get(name).copied().unwrap_or("from passThrough")),
    };
    items.filter_map(|item| item.text()).map(san).collect()
}
