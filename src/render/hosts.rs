//! The files that make a bare Linux host ready: `prepare.sh`, its user data, and the inventory.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde_json::{Map, json};

use super::files::{Output, is_rendered};
use crate::claims::{Os, Role};
use crate::model::Model;
use crate::plan::{Machine, NodePlan, Plan};
use crate::source::Source;
use crate::traffic::{self, HostFirewall};
use crate::tree::Node;

/// Whether a file is our own `prepare.sh` or its user data. They are long, and say nothing that other files do not.
pub fn prepares_host(source: &Source) -> bool {
    ["prepare.sh", "user-data"].contains(&source.file_name())
        && source.text.split_once('\n').is_some_and(|(_, rest)| is_rendered(rest))
}

pub struct HostFiles {
    /// Each role's, worked out once.
    firewalls: [(Role, Value); 3],
}

impl HostFiles {
    pub fn new(plan: &Plan, model: &Model) -> Self {
        let flows = traffic::flows(plan, model);
        let firewall = |role| Value::from(Serde(HostFirewall::new(&plan.settings, model, &flows, role)));
        Self { firewalls: [Role::ControlPlane, Role::Worker, Role::Etcd].map(|role| (role, firewall(role))) }
    }

    pub fn render(&self, output: &mut Output, plan: &Plan, machine: &Machine, node: &NodePlan) -> Result<()> {
        let path = |name: &str| format!("nodes/{}/{name}", machine.name());
        let role = machine.node.role;
        let virtual_ip = plan.virtual_ip.as_ref().filter(|_| role == Role::ControlPlane);
        let files: Vec<_> = plan.files.iter().filter(|file| file.is_for(machine)).collect();
        let mut view = context! {
            name => machine.name().as_str(),
            is_etcd => role == Role::Etcd,
            addresses => Serde(machine.addresses.iter().map(|address| address.value).collect::<Vec<_>>()),
            firewall => self.firewalls.iter().find(|(own, _)| *own == role).map(|(_, firewall)| firewall.clone()),
            files => Serde(files),
            member_address => virtual_ip.map(|plan| machine.address_like(plan.address).to_string()),
            interface => machine.node.interface.as_ref().map(|name| name.0.0.as_str()),
        };
        let mut keepalived = None;
        if virtual_ip.is_some() && plan.has_keepalived() {
            let [conf, haproxy] = ["keepalived.conf", "haproxy.cfg"].map(|name| {
                let text = output.text(&format!("virtual-ip/{name}"), view.clone())?;
                output.add(path(name), text.clone());
                anyhow::Ok(text)
            });
            keepalived = Some(context! { conf => conf?, haproxy => haproxy? });
        }
        if let Some(pod) = &node.kube_vip {
            output.yaml(path("kube-vip.yaml"), std::slice::from_ref(pod));
            output.node_template(path("kube-vip.sh"), "virtual-ip/kube-vip.sh", view.clone())?;
        }
        view = context! { keepalived, ..view };
        let script = output.text("prepare/prepare.sh", view.clone())?;
        output.node_template(
            path("user-data"),
            "prepare/user-data.yaml",
            context! { script => &script, ..view },
        )?;
        output.add(path("prepare.sh"), script);
        Ok(())
    }
}

/// The nodes by role, for Ansible.
pub fn inventory(plan: &Plan) -> Node {
    let mut groups = Map::new();
    for machine in &plan.settings.machines {
        let group = match (machine.node.os, machine.node.role) {
            (Os::Windows, _) => "windows_workers",
            (_, Role::ControlPlane) => "control_plane",
            (_, Role::Worker) => "workers",
            (_, Role::Etcd) => "etcd_nodes",
        };
        let own = machine.address().value;
        let reached = machine.node.public_address.as_ref().map_or(own, |public| public.0);
        let group = groups.entry(group).or_insert_with(|| json!({"hosts": {}}));
        group["hosts"][machine.name().as_str()] = json!({"ansible_host": reached, "ip": own});
    }
    Node::from_json(json!({"all": {"children": groups}}), plan.settings.root.span)
}
