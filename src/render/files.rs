//! Which files a plan renders, and what each holds.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Environment, Value, context};

use super::content::{Bases, Content};
use super::context::{self, json_text};
use super::hosts::{self, HostFiles};
use super::templates;
use crate::claims::{Os, Role};
use crate::model::Model;
use crate::plan::{CniPlan, CniSettings, Machine, NodePlan, Plan, WindowsRoute};
use crate::tree::{Node, to_yaml};

/// It stands directly above `apiVersion`: kubeadm refuses a document that holds only a comment.
const HEADER: &str = "# Rendered by kubeplumb. Change the spec, not this file.\n";

pub struct RenderedFile {
    /// Relative, with forward slashes.
    pub path: String,
    pub content: Content,
}

/// The node that a rendered path belongs to, and the rest of the path.
pub fn split_node_path(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix("nodes/")?.split_once('/')
}

pub fn is_rendered(text: &str) -> bool {
    text.starts_with(HEADER.trim_end())
}

/// Every file but the lock.
pub fn files(plan: &Plan, model: &Model) -> Result<Vec<RenderedFile>> {
    let mut output = of_nodes(plan, model, |_| true)?;
    if !plan.nodes.is_empty() {
        output.yaml("inventory.yaml", &[hosts::inventory(plan)]);
    }
    Ok(output.files)
}

/// The cluster's own files but the inventory, and those of the nodes with these names.
pub fn sample(plan: &Plan, model: &Model, names: &HashSet<&str>) -> Result<Vec<RenderedFile>> {
    Ok(of_nodes(plan, model, |machine| names.contains(machine.name().as_str()))?.files)
}

fn of_nodes(plan: &Plan, model: &Model, is_wanted: impl Fn(&Machine) -> bool) -> Result<Output> {
    let mut output = Output {
        environment: templates::environment(),
        cluster: context::cluster(plan),
        bases: Bases::default(),
        files: Vec::new(),
    };
    output.template("README.md", "README.md")?;
    output.yaml("kubeadm.yaml", &plan.kubeadm);
    if let Some(cni) = &plan.cni {
        output.cni(cni, plan.settings.has_windows)?;
    }
    if plan.settings.spec.http_proxy.is_some() {
        output.template("proxy.env", "proxy.env")?;
        output.template("http-proxy.conf", "http-proxy.conf")?;
    }
    if let Some(balancer) = &plan.balancer {
        output.yaml("manifests/50-load-balancer.yaml", &balancer.objects);
    }
    for (path, manifest) in plan.manifest_paths().zip(&plan.attachments.manifests) {
        output.add(path, manifest.text.clone());
    }
    let hosts = HostFiles::new(plan, model);
    let linux_conf = plan.cni.as_ref().map(|cni| (cni.kind.conf_name(), json_text(&cni.conf)));
    for (machine, node) in plan.machines().filter(|(machine, _)| is_wanted(machine)) {
        output.node(plan, machine, node)?;
        if machine.node.os == Os::Linux {
            hosts.render(&mut output, plan, machine, node)?;
        }
        if let Some((name, text)) =
            linux_conf.as_ref().filter(|_| machine.node.os == Os::Linux && machine.node.role != Role::Etcd)
        {
            output.add(format!("nodes/{}/{name}", machine.name()), text.clone());
        }
    }
    Ok(output)
}

pub(super) struct Output {
    environment: Environment<'static>,
    cluster: Value,
    bases: Bases,
    files: Vec<RenderedFile>,
}

impl Output {
    pub fn add(&mut self, path: impl Into<String>, text: String) {
        let path = path.into();
        self.files.push(RenderedFile { content: self.bases.share(&path, &text), path });
    }

    pub fn yaml(&mut self, path: impl Into<String>, documents: &[Node]) {
        self.add(path, format!("{HEADER}{}", documents.iter().map(to_yaml).join("---\n")));
    }

    fn template(&mut self, path: &str, name: &str) -> Result<()> {
        self.node_template(path.to_owned(), name, Value::UNDEFINED)
    }

    pub fn text(&self, name: &str, node: Value) -> Result<String> {
        Ok(self.environment.get_template(name)?.render(context! { node, ..self.cluster.clone() })?)
    }

    pub fn node_template(&mut self, path: String, name: &str, node: Value) -> Result<()> {
        let text = self.text(name, node)?;
        // Windows PowerShell 5.1 reads a script without a BOM in the ANSI code page.
        let bom = if path.ends_with(".ps1") && !text.is_ascii() { "\u{feff}" } else { "" };
        self.add(path, format!("{bom}{text}"));
        Ok(())
    }

    fn cni(&mut self, cni: &CniPlan, has_windows: bool) -> Result<()> {
        match &cni.settings {
            CniSettings::Flannel(_) => self.template("manifests/10-flannel.yaml", "flannel/install.yaml"),
            CniSettings::Calico(calico) => {
                let manifests = [
                    ("05-calico-endpoint", "endpoint", calico.needs_endpoint),
                    ("10-calico-operator", "operator", cni.has_own_install),
                    ("20-calico-installation", "installation", true),
                    ("30-kube-proxy-windows", "windows-proxy", calico.runs_on_windows),
                    ("40-calico-ipam", "ipam", has_windows),
                ];
                let mut needed = manifests.into_iter().filter(|(.., is_needed)| *is_needed);
                needed.try_for_each(|(name, template, _)| {
                    self.template(&format!("manifests/{name}.yaml"), &format!("calico/{template}.yaml"))
                })
            }
            CniSettings::Cilium(cilium) => {
                self.yaml("cilium-values.yaml", std::slice::from_ref(&cilium.values));
                if cni.has_own_install {
                    self.template("manifests/10-cilium.yaml", "cilium/install.yaml")
                } else {
                    Ok(())
                }
            }
        }
    }

    fn node(&mut self, plan: &Plan, machine: &Machine, node: &NodePlan) -> Result<()> {
        let path = |name: &str| format!("nodes/{}/{name}", machine.name());
        let view = context::node(plan, machine, node);
        if machine.node.role == Role::Etcd {
            self.yaml(path("etcd.yaml"), &node.kubeadm);
        } else if let Some(join) = node.kubeadm.first().or(node.rejoin.as_ref()) {
            self.yaml(path("join.yaml"), std::slice::from_ref(join));
            if machine.node.os == Os::Linux {
                self.node_template(path("join.sh"), "join.sh", view.clone())?;
            }
        }
        for (name, document) in
            [("patches/kubeletconfiguration.yaml", &node.kubelet_patch), ("cni.yaml", &node.cni_object)]
        {
            document.iter().for_each(|document| self.yaml(path(name), std::slice::from_ref(document)));
        }
        let Some(windows) = &node.windows else { return Ok(()) };
        for (name, document) in [("net-conf.json", &windows.net_conf), ("cni.conf", &windows.conf)] {
            document.iter().for_each(|document| self.add(path(name), json_text(document)));
        }
        if windows.has_launcher {
            self.node_template(path("start-flanneld.ps1"), "windows/start-flanneld.ps1", view.clone())?;
        }
        let script = match windows.route {
            WindowsRoute::FlannelStart => "windows/flannel-start.ps1",
            WindowsRoute::FlannelServices => "windows/flannel-services.ps1",
            WindowsRoute::CalicoOperator => "windows/calico-operator.ps1",
            WindowsRoute::CalicoScript => "windows/calico-script.ps1",
            WindowsRoute::JoinOnly => "windows/containerd.ps1",
        };
        self.node_template(path("setup.ps1"), script, view)
    }
}
