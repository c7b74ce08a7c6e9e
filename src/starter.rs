//! The spec that `init` writes.

use std::net::IpAddr;

use anyhow::{Context, Result, bail};
use ipnet::IpNet;
use minijinja::{Value, context};

use crate::claims::{ProxyMode, Role};
use crate::plan::{DEFAULT_PODS, DEFAULT_SERVICES};
use crate::releases::cni::{CniKind, flannel};
use crate::releases::kubernetes;
use crate::render;
use crate::spec::{CniChoice, VirtualIpHolder};
use crate::values::{DnsName, Endpoint, Family, FromText, HasFamily, Net, Release, Version, free_range};

pub const SCHEMA_FILE: &str = "cluster.schema.json";
pub const DEFAULT_CNI: CniChoice = CniChoice::Ours(CniKind::Flannel);

pub struct Wishes {
    pub name: Option<String>,
    pub version: Option<Version>,
    pub cni: Option<CniChoice>,
    pub control_planes: Vec<NewNode>,
    pub workers: Vec<NewNode>,
    pub windows_workers: Vec<NewNode>,
    pub virtual_ip: Option<IpAddr>,
    pub virtual_ip_holder: Option<VirtualIpHolder>,
    pub kube_proxy: Option<ProxyMode>,
    pub endpoint: Option<Endpoint>,
    pub avoided: Vec<IpNet>,
}

#[derive(Clone)]
pub struct NewNode {
    name: Option<DnsName>,
    address: IpAddr,
}

impl FromText for NewNode {
    fn from_text(text: &str) -> Result<Self, String> {
        let (name, address) =
            text.split_once('=').map_or((None, text), |(name, address)| (Some(name), address));
        Ok(Self { name: name.map(DnsName::read).transpose()?, address: IpAddr::read(address)? })
    }
}

/// The newest Kubernetes with which the CNI is tested.
pub fn default_version(cni: CniChoice) -> Version {
    let Release(major, newest) = kubernetes::NEWEST;
    match cni {
        CniChoice::Ours(kind) => {
            Version::new(major, newest.min(*kind.default_release(kubernetes::NEWEST).fits.end()), 0)
        }
        CniChoice::Own => Version::new(major, newest, 0),
    }
}

pub fn spec(wishes: &Wishes) -> Result<String> {
    if wishes.control_planes.len() > 1 && wishes.endpoint.is_none() && wishes.virtual_ip.is_none() {
        bail!(
            "several control-plane nodes need one address in front of them; add --endpoint or --virtual-ip"
        );
    }
    let cni = wishes.cni.unwrap_or(DEFAULT_CNI);
    let version = wishes.version.unwrap_or(default_version(cni));
    let (pods, services) = ranges(wishes)?;
    let cni_version = match cni {
        CniChoice::Ours(CniKind::Flannel) if pods.family() == Family::V6 => Some(flannel::NEWEST),
        CniChoice::Ours(kind) => Some(kind.default_release(version.release).version),
        CniChoice::Own => None,
    };
    let nodes = |nodes: &[NewNode], role: Role, prefix: &str| -> Vec<Value> {
        let view = |(node, number): (&NewNode, usize)| {
            let name = node.name.as_ref().map_or_else(|| format!("{prefix}-{number}"), ToString::to_string);
            context! { name, role => role.to_string(), address => node.address.to_string() }
        };
        nodes.iter().zip(1..).map(view).collect()
    };
    let view = context! {
        name => wishes.name.as_deref().unwrap_or("kubernetes"),
        version => version.to_string(),
        endpoint => wishes.endpoint.as_ref().map(ToString::to_string),
        virtual_ip => wishes.virtual_ip.map(|address| address.to_string()),
        virtual_ip_holder => wishes.virtual_ip_holder.map(|holder| holder.to_string()),
        kube_proxy => wishes.kube_proxy.map(|mode| mode.to_string()),
        windows_nodes => nodes(&wishes.windows_workers, Role::Worker, "windows"),
        pods => Value::from_safe_string(pods.to_string()),
        services => Value::from_safe_string(services.to_string()),
        avoided => wishes.avoided.iter().map(|range| range.trunc().to_string()).collect::<Vec<_>>(),
        cni => cni.to_string(),
        cni_version => cni_version.map(|version| version.to_string()),
        nodes => [nodes(&wishes.control_planes, Role::ControlPlane, "cp"), nodes(&wishes.workers, Role::Worker, "worker")].concat(),
    };
    Ok(render::environment().get_template("starter.yaml")?.render(view)?)
}

/// The usual ranges where they are free, in the family of the first node.
fn ranges(wishes: &Wishes) -> Result<(IpNet, IpNet)> {
    let nodes = wishes.control_planes.iter().chain(&wishes.workers).chain(&wishes.windows_workers);
    let nodes = nodes.map(|node| node.address).chain(wishes.virtual_ip);
    let family = nodes.clone().next().map_or(Family::V4, |address| address.family());
    let hosts = nodes.chain(wishes.endpoint.as_ref().and_then(|endpoint| endpoint.host.address()));
    // A host's own network is not given, so a generous guess at it is avoided.
    let around = hosts.map(|address| IpNet::new_assert(address, address.family().pick(16, 48)).trunc());
    let mut taken: Vec<IpNet> = wishes.avoided.iter().copied().chain(around).collect();
    let mut pick = |usual: Option<IpNet>, prefix| {
        let usual =
            usual.filter(|usual| family == Family::V4 && !taken.iter().any(|range| range.overlaps(usual)));
        let range = usual.or_else(|| free_range(family, prefix, &taken));
        taken.extend(range);
        range.context("the networks to avoid leave no private range free; name narrower ones")
    };
    let pods = pick(DEFAULT_PODS.parse().ok(), family.pick(16, 56))?;
    Ok((pods, pick(DEFAULT_SERVICES.parse().ok(), family.pick(16, 112))?))
}
