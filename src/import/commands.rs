//! The flags of a `kubeadm init` line that the model does not hold, as the documents that they stand for.

use serde_json::Value as Json;

use super::originals::{Kind, Original};
use super::{Fate, Remarks};
use crate::claims::Form;
use crate::lint::Reading;
use crate::source::GAP;
use crate::tree::Node;

/// Flags that reach the spec through the model, or that only steer one run.
const SETTLED: [&str; 12] = [
    "pod-network-cidr",
    "service-cidr",
    "service-dns-domain",
    "control-plane-endpoint",
    "kubernetes-version",
    "apiserver-cert-extra-sans",
    "apiserver-advertise-address",
    "upload-certs",
    "experimental-upload-certs",
    "skip-token-print",
    "skip-certificate-key-print",
    "v",
];

fn key_of(flag: &str, value: &str) -> Option<(Kind, &'static str, Json)> {
    let list = || value.split(',').collect();
    Some(match flag {
        "image-repository" => (Kind::Cluster, "imageRepository", value.into()),
        "cert-dir" => (Kind::Cluster, "certificatesDir", value.into()),
        "node-name" => (Kind::Init, "nodeRegistration.name", value.into()),
        "cri-socket" => (Kind::Init, "nodeRegistration.criSocket", value.into()),
        "ignore-preflight-errors" => (Kind::Init, "nodeRegistration.ignorePreflightErrors", list()),
        "apiserver-bind-port" => (Kind::Init, "localAPIEndpoint.bindPort", value.parse::<u16>().ok()?.into()),
        "skip-phases" => (Kind::Init, "skipPhases", list()),
        _ => return None,
    })
}

pub fn documents<'a>(file: &'a Reading, remarks: &mut Remarks) -> Vec<Original<'a>> {
    let Some(command) = file.claims.clusters.iter().find(|config| config.form == Form::Command) else {
        return Vec::new();
    };
    let at = command.at;
    let mut documents =
        [Kind::Init, Kind::Cluster].map(|kind| Original { kind, root: Node::empty_map(at), file });
    for (flag, value) in &file.claims.init_flags {
        match key_of(flag, &value.value).filter(|_| !value.value.contains(GAP)) {
            Some((kind, path, json)) => documents[usize::from(kind == Kind::Cluster)]
                .root
                .put(path, Node::from_json(json, value.origin.span)),
            None if ["token", "certificate-key"].contains(&flag.as_str()) => {
                remarks.add(Fate::Secret, value.origin.span, format!("--{flag}"))
            }
            None if SETTLED.contains(&flag.as_str()) && !value.value.contains(GAP) => {}
            None => remarks.add(Fate::NotCarried, value.origin.span, format!("--{flag}")),
        }
    }
    documents.into()
}
