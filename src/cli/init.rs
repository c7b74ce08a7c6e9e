//! `kubeplumb init`

use std::io::{self, IsTerminal, Write};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ipnet::IpNet;

use super::spec_file::{DEFAULT_SPEC, refuse};
use super::{Verdict, output, parsed};
use crate::atomic;
use crate::claims::ProxyMode;
use crate::finding::Severity;
use crate::lint::{self, Project};
use crate::releases::cni::CniKind;
use crate::report;
use crate::spec::{self, ClusterName, CniChoice, FullVersion, VirtualIpHolder};
use crate::starter::{self, NewNode, SCHEMA_FILE, Wishes};
use crate::values::{Endpoint, FromText};
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb init
  kubeplumb init --cni calico --control-plane cp-1=192.168.56.10 --worker 192.168.56.11 --avoid 10.0.0.0/8
  kubeplumb init --control-plane 192.168.56.10 --virtual-ip 192.168.56.100 --virtual-ip-holder kube-vip
  kubeplumb init --control-plane 192.168.56.10 --windows-worker 192.168.56.21 --kube-proxy nftables

With no flags, on a terminal, it asks. It also writes cluster.schema.json, for editors.")]
pub struct Arguments {
    /// The file to write
    #[arg(default_value = DEFAULT_SPEC, value_name = "SPEC")]
    path: PathBuf,
    #[command(flatten)]
    flags: Option<Flags>,
}

#[derive(Default, clap::Args)]
struct Flags {
    /// The cluster's name [default: kubernetes]
    #[arg(long, value_parser = parsed::<ClusterName>)]
    name: Option<ClusterName>,
    /// The Kubernetes version [default: the newest that the CNI is tested with]
    #[arg(long, alias = "kubernetes-version", value_name = "VERSION", value_parser = parsed::<FullVersion>)]
    kubernetes: Option<FullVersion>,
    /// flannel, calico, cilium or none [default: flannel]
    #[arg(long, value_parser = parsed::<CniChoice>)]
    cni: Option<CniChoice>,
    /// A control-plane node; give it again for each
    #[arg(long, value_name = "[NAME=]ADDRESS", value_parser = parsed::<NewNode>)]
    control_plane: Vec<NewNode>,
    /// A Linux worker; give it again for each
    #[arg(long, value_name = "[NAME=]ADDRESS", value_parser = parsed::<NewNode>)]
    worker: Vec<NewNode>,
    /// A Windows worker; give it again for each
    #[arg(long, value_name = "[NAME=]ADDRESS", value_parser = parsed::<NewNode>)]
    windows_worker: Vec<NewNode>,
    /// A free address that moves between the control-plane nodes
    #[arg(long, value_name = "ADDRESS", value_parser = parsed::<IpAddr>)]
    virtual_ip: Option<IpAddr>,
    /// What holds the virtual IP: kube-vip or keepalived [default: something that you run]
    #[arg(long, value_name = "HOLDER", requires = "virtual_ip", value_parser = parsed::<VirtualIpHolder>)]
    virtual_ip_holder: Option<VirtualIpHolder>,
    /// kube-proxy's mode: iptables, ipvs, nftables, or none if Calico or Cilium does its work [default: its own]
    #[arg(long, value_name = "MODE", value_parser = parsed::<ProxyMode>)]
    kube_proxy: Option<ProxyMode>,
    /// The load balancer or name by which nodes reach the API
    #[arg(long, value_name = "HOST[:PORT]", value_parser = parsed::<Endpoint>)]
    endpoint: Option<Endpoint>,
    /// Networks that the cluster must still reach, such as an office or a VPN
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = parsed::<IpNet>)]
    avoid: Vec<IpNet>,
}

pub fn run(Arguments { path, flags }: Arguments) -> Result<Verdict> {
    if path.symlink_metadata().is_ok() {
        bail!("{} exists already; name another file", path.display());
    }
    let flags = match flags {
        None if io::stdin().is_terminal() && io::stderr().is_terminal() => interview()?,
        flags => flags.unwrap_or_default(),
    };
    let text = starter::spec(&Wishes {
        name: flags.name.map(|name| name.0),
        version: flags.kubernetes.map(|version| version.0),
        cni: flags.cni,
        control_planes: flags.control_plane,
        workers: flags.worker,
        windows_workers: flags.windows_worker,
        virtual_ip: flags.virtual_ip,
        virtual_ip_holder: flags.virtual_ip_holder,
        kube_proxy: flags.kube_proxy,
        endpoint: flags.endpoint,
        avoided: flags.avoid,
    })?;
    let outcome = lint::check(Project::read(Workspace::of_texts([(path.clone(), text.clone())]))?);
    if outcome.reaches(Severity::Error) {
        return refuse(&outcome);
    }
    output::print(&report::human(&outcome, output::is_coloured()))?;
    let schema = path.with_file_name(SCHEMA_FILE);
    if !schema.exists() {
        atomic::write(&schema, &format!("{:#}\n", spec::editor_schema()))?;
    }
    atomic::write(&path, &text)?;
    let argument =
        if path == Path::new(DEFAULT_SPEC) { String::new() } else { format!(" {}", path.display()) };
    output::finish(&report::printable(&format!(
        "Wrote {}. Edit it, then run `kubeplumb render{argument}`.\n",
        path.display()
    )))
}

fn interview() -> Result<Flags> {
    let name = ask("Cluster name [kubernetes]")?;
    let cni = ask("CNI: flannel, calico, cilium or none [flannel]")?;
    let newest = starter::default_version(cni.unwrap_or(starter::DEFAULT_CNI));
    let mut flags = Flags {
        name,
        cni,
        kubernetes: ask(&format!("Kubernetes version, as `kubeadm version` prints it [{newest}]"))?,
        control_plane: ask("Control-plane nodes, as NAME=ADDRESS … [list them later]")?.unwrap_or_default(),
        worker: ask("Linux workers, as NAME=ADDRESS … [list them later]")?.unwrap_or_default(),
        ..Flags::default()
    };
    if !matches!(cni, Some(CniChoice::Ours(CniKind::Cilium))) {
        flags.windows_worker = ask("Windows workers, as NAME=ADDRESS … [none]")?.unwrap_or_default();
    }
    flags.avoid = ask("Networks that the cluster must still reach, as CIDRs [none]")?.unwrap_or_default();
    flags.kube_proxy = ask(match cni.unwrap_or(starter::DEFAULT_CNI) {
        CniChoice::Ours(CniKind::Flannel) => {
            "kube-proxy's mode: iptables, ipvs or nftables [its own default]"
        }
        _ => "kube-proxy's mode: iptables, ipvs, nftables, or none to leave it to the CNI [its own default]",
    })?;
    flags.virtual_ip = ask("A free address for the API that moves between the control-plane nodes [none]")?;
    if flags.virtual_ip.is_some() && !flags.control_plane.is_empty() {
        flags.virtual_ip_holder = ask("What holds it: kube-vip or keepalived [something that you run]")?;
    }
    if flags.control_plane.len() > 1 && flags.virtual_ip.is_none() {
        flags.endpoint = ask("The load balancer in front of the control plane, as HOST[:PORT]")?;
    }
    Ok(flags)
}

/// Asks until the answer can be read. An empty one takes the default.
fn ask<T: FromText>(question: &str) -> Result<Option<T>> {
    loop {
        write!(io::stderr(), "{question}: ")?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            bail!("the input ended, so nothing was written");
        }
        match Some(answer.trim()).filter(|answer| !answer.is_empty()).map(T::read).transpose() {
            Ok(value) => return Ok(value),
            Err(reason) => output::tell(&reason),
        }
    }
}
