//! The spec's add-ons in outline, for the rule that judges them.

use std::collections::HashSet;

use crate::claims::{AddressSpan, Claim, FileFault, Os, Role, SpecAddOns, SpecBalancer, SpecHolder};
use crate::plan::Plan;
use crate::plan::node_files::NodeFile;
use crate::plan::settings::{Settings, origin};
use crate::spec::VirtualIpHolder;
use crate::values::DnsName;

pub fn of(plan: &Plan) -> SpecAddOns {
    let settings = &plan.settings;
    let balancer = plan.balancer.as_ref().map(|balancer| SpecBalancer {
        at: settings.origin("loadBalancer.provider"),
        metallb_version: balancer.metallb_version.clone(),
        pools_off_the_network: (balancer.pools.iter())
            .filter(|pool| is_off_the_network(settings, &pool.value))
            .cloned()
            .collect(),
    });
    let names =
        plan.attachments.manifests.iter().map(|manifest| Claim::new(manifest.file_name.clone(), manifest.at));
    SpecAddOns {
        holder: holder(settings),
        balancer,
        manifest_names: names.collect(),
        file_faults: file_faults(plan),
    }
}

fn holder(settings: &Settings) -> Option<SpecHolder> {
    let (kubernetes, api_port) = (&settings.spec.kubernetes, &settings.api_port);
    let holder = kubernetes.virtual_ip_holder?;
    let address = kubernetes.virtual_ip.as_ref();
    let port = settings.endpoint.as_ref().and_then(|endpoint| Some(endpoint.with(endpoint.value.port?)));
    Some(SpecHolder {
        at: settings.origin("kubernetes.virtualIPHolder"),
        has_own_port: holder == VirtualIpHolder::Keepalived,
        address: address.map(|address| Claim::new(address.0, settings.origin("kubernetes.virtualIP"))),
        endpoint_port: port.unwrap_or_else(|| api_port.clone()),
        api_port: api_port.value,
    })
}

fn is_off_the_network(settings: &Settings, pool: &AddressSpan) -> bool {
    let sites = &settings.spec.sites;
    let mut segments =
        sites.iter().filter(|site| site.layer2 != Some(false)).flat_map(|site| site.subnet.values());
    !sites.is_empty() && !segments.any(|subnet| subnet.contains(&pool.first) && subnet.contains(&pool.last))
}

fn file_faults(plan: &Plan) -> Vec<Claim<FileFault>> {
    let settings = &plan.settings;
    let mut placed = HashSet::new();
    let fault_of = |file: &'_ NodeFile| {
        let (key, fault) = own_fault(settings, file).or_else(|| {
            let mut holders = settings.machines.iter().filter(|machine| file.is_for(machine));
            let twice = holders.find(|machine| !placed.insert((machine.at, file.path.to_owned())))?;
            Some(("path", FileFault::TwiceOn(twice.name().clone())))
        })?;
        Some(Claim::new(fault, origin(file.field.get(key), settings.root.span)))
    };
    let mut faults: Vec<_> = plan.files.iter().filter_map(fault_of).collect();
    for file in plan.files.iter().filter(|file| !file.spec.mount_into.is_empty() && !file.is_folder) {
        let mut members = settings.with_role(Role::ControlPlane);
        let lacking = members.find(|machine| !placed.contains(&(machine.at, file.path.to_owned())));
        if let Some(machine) = lacking.filter(|_| faults.is_empty()) {
            let at = origin(file.field.get("mountInto"), settings.root.span);
            faults.push(Claim::new(FileFault::MissingOn(machine.name().clone()), at));
        }
    }
    faults
}

/// What is wrong with one entry by itself, and the key that shows it.
fn own_fault(settings: &Settings, file: &NodeFile) -> Option<(&'static str, FileFault)> {
    let is_known = |name: &DnsName| {
        [Role::ControlPlane, Role::Worker, Role::Etcd].iter().any(|role| role.to_string() == name.as_str())
            || settings.machines.iter().any(|machine| machine.name() == name && machine.node.os == Os::Linux)
    };
    let holds_secret = |text: &str| {
        text.contains("PRIVATE KEY-----") || (text.contains("EncryptionConfig") && text.contains("secret:"))
    };
    if file.spec.content.is_some() && file.spec.source.is_some() {
        Some(("source", FileFault::TwoContents))
    } else if file.is_folder && file.content.is_some() {
        Some(("path", FileFault::FolderWithContent))
    } else if file.content.is_some_and(|text| text.contains('\0')) {
        Some(("path", FileFault::Binary))
    } else if file.content.is_some_and(holds_secret) {
        Some(("path", FileFault::Secret))
    } else {
        let unknown = file.spec.nodes.iter().flat_map(|names| &names.0).find(|name| !is_known(name))?;
        Some(("nodes", FileFault::NoSuchNode(unknown.0.clone())))
    }
}
