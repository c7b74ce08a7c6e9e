//! Where a running cluster differs from its spec.

use std::fmt::Display;
use std::net::IpAddr;

use itertools::Itertools;

use super::Model;
use super::node_statements::observed;
use crate::claims::{Claim, ClusterConfig, Form, Mention, NodeClaim, Role, Setting};
use crate::values::{HasFamily, Version};

/// One fact, as the spec has it and as it was seen.
pub struct Drift {
    /// Such as "the address of node cp-1".
    pub subject: String,
    pub declared: Claim<String>,
    pub observed: Claim<String>,
}

impl Drift {
    fn new(
        subject: impl Into<String>,
        declared: &Claim<impl Display>,
        observed: &Claim<impl Display>,
    ) -> Self {
        Self {
            subject: subject.into(),
            declared: declared.with(declared.value.to_string()),
            observed: observed.with(observed.value.to_string()),
        }
    }

    fn between<T: Display + PartialEq>(
        subject: impl Into<String>,
        declared: Option<&Claim<T>>,
        observed: Option<&Claim<T>>,
    ) -> Option<Self> {
        let (declared, observed) = declared.zip(observed).filter(|(one, other)| one.value != other.value)?;
        Some(Self::new(subject, declared, observed))
    }
}

impl Model<'_> {
    /// Each node of the spec, with each output that shows it.
    fn declared_and_observed(&self) -> impl Iterator<Item = (&NodeClaim, &NodeClaim)> {
        let declared = self.nodes().with_statements().filter(|(node, _)| node.mention == Mention::Spec);
        declared.flat_map(|(_, statements)| observed(statements).map(|seen| (statements[0].node, seen)))
    }

    /// The addresses that nodes have in place of the spec's, each with that address.
    pub fn address_drift(&self) -> impl Iterator<Item = (IpAddr, Drift)> {
        self.declared_and_observed().flat_map(|(declared, seen)| {
            seen.all_addresses().filter_map(move |address| {
                let of_family = |own: &&Claim<IpAddr>| own.value.family() == address.value.family();
                let meant = declared.addresses.iter().find(of_family)?;
                let is_registered = seen.all_addresses().any(|own| own.value == meant.value);
                let subject = format!("the address of {}", declared.title());
                (!is_registered).then(|| (address.value, Drift::new(subject, meant, address)))
            })
        })
    }

    /// The nodes' other facts: their OS, Windows build and role.
    pub fn node_drift(&self) -> impl Iterator<Item = Drift> {
        self.declared_and_observed().flat_map(|(declared, seen)| {
            let subject = |what: &str| format!("the {what} of {}", declared.title());
            // A list without the ROLES column shows every node as a worker.
            let role = seen.role.as_ref().filter(|role| role.value == Role::ControlPlane);
            let drift = [
                Drift::between(subject("OS"), declared.os.as_ref(), seen.os.as_ref()),
                Drift::between(subject("Windows build"), declared.build.as_ref(), seen.build.as_ref()),
                Drift::between(subject("role"), declared.role.as_ref(), role),
            ];
            drift.into_iter().flatten()
        })
    }

    /// The nodes that run and that the spec does not list, if it lists any.
    pub fn undeclared_nodes(&self) -> Vec<&NodeClaim> {
        self.nodes().declared().next().map_or_else(Vec::new, |_| {
            let others = self.nodes().with_statements().filter(|(node, _)| node.mention != Mention::Spec);
            others
                .filter_map(|(_, statements)| observed(statements).find(|seen| seen.name.is_some()))
                .collect()
        })
    }

    fn dumps(&self) -> impl Iterator<Item = &ClusterConfig> {
        self.definitions().filter(|config| config.form == Form::Dump)
    }

    /// The spec's version, and each other one that the control plane or a kubelet is seen to run.
    pub fn version_drift(&self) -> Option<(&Claim<Version>, Vec<&Claim<Version>>)> {
        let declared = self.spec()?.version.claim()?;
        let kubelets = self.node_statements.iter().flat_map(|statements| observed(statements));
        let seen = (self.printed_versions())
            .chain(self.dumps().filter_map(|dump| dump.version.claim()))
            .chain(kubelets.filter_map(|node| node.kubelet.as_ref()));
        let differs = |seen: &&Claim<Version>| {
            seen.value.release != declared.value.release
                || seen.value.patch.zip(declared.value.patch).is_some_and(|(one, other)| one != other)
        };
        Some((declared, seen.filter(differs).unique_by(|seen| seen.value).collect()))
    }

    /// The endpoint in the cluster's own copy of kubeadm's configuration.
    pub fn endpoint_drift(&self) -> Option<Drift> {
        let host = |config: &ClusterConfig| match &config.endpoint {
            Setting::Set(endpoint) => Some(endpoint.with(endpoint.value.host.clone())),
            _ => None,
        };
        let declared = host(self.spec()?);
        self.dumps().find_map(|dump| Drift::between("the endpoint", declared.as_ref(), host(dump).as_ref()))
    }

    /// A node's pod block that is outside the spec's pod range.
    pub fn pod_block_drift(&self) -> Option<Drift> {
        let pods = self.spec().and(self.pods.claim())?;
        let block = self.nodes().pod_blocks().find(|block| !pods.value.covers(&block.value))?;
        Some(Drift::new("a node's pod range", pods, block))
    }
}
