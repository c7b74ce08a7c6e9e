use super::impossible;
use crate::releases::add_ons;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/add-on",
    severity: Severity::Error,
    summary: "A virtual IP's holder, a load balancer, a manifest or a node's file cannot work as the spec asks.",
    symptom: "The address never answers, or a pod of the control plane does not start.",
    explanation: "kube-vip moves the address to an API server, so the endpoint's port must be that server's. \
        HAProxy runs beside the API server, so its port must be another. Cilium announces addresses only when \
        it replaces kube-proxy. A file that a pod mounts must be on every control-plane node, and no rendered \
        file may hold a secret.",
    evidence: Evidence::Read("kube-vip's manager, and the documentation of MetalLB and Cilium"),
    example: Example {
        files: &[spec(
            "kubernetes: {version: 1.34.3, virtualIP: 192.168.1.100, virtualIPHolder: keepalived, endpoint: \"api.example.com:6443\"}\n\
             nodes: [{name: cp-1, address: 192.168.1.10, role: control-plane}]",
        )],
        wrong: "6443",
        right: "8443",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    for spec in model.written().specs() {
        let add_ons = &spec.add_ons;
        found.extend(add_ons.holder.as_ref().and_then(|holder| unfit_holder(spec, holder)));
        if let Some(balancer) = &add_ons.balancer {
            found.extend(unfit_balancer(spec, balancer));
            found.extend(balancer.pools_off_the_network.iter().map(unannounced_pool));
        }
        for [first, second] in add_ons.manifest_names.iter().array_combinations() {
            if first.value.eq_ignore_ascii_case(&second.value) {
                let finding =
                    impossible(format!("two manifests are called {}", second.value), second, "rename one");
                found.push(finding.label(first, "the first"));
            }
        }
        found.extend(add_ons.file_faults.iter().map(unfit_file));
    }
}

fn unfit_holder(spec: &SpecOutline, holder: &SpecHolder) -> Option<Finding> {
    let name = if holder.has_own_port { "keepalived" } else { "kube-vip" };
    let Some(address) = &holder.address else {
        return Some(impossible(
            format!("{name} has no address to hold"),
            holder.at,
            "set kubernetes.virtualIP",
        ));
    };
    let mut members = spec.with_role(Role::ControlPlane).peekable();
    if members.peek().is_none() {
        return Some(impossible(
            format!("{name} has no node to run on"),
            holder.at,
            "list the control-plane nodes",
        ));
    }
    let family = address.value.family();
    if let Some(node) = members.find(|node| node.addresses.iter().all(|own| own.value.family() != family)) {
        let message = format!("{} has no address of the virtual IP's family", node.name.value);
        return Some(impossible(message, node.addresses_at, "give it one").label(address, "the virtual IP"));
    }
    let (port, api_port) = (&holder.endpoint_port, holder.api_port);
    match (holder.has_own_port, port.value == api_port) {
        (true, true) => {
            let message = format!("HAProxy and the API server cannot both listen on port {api_port}");
            Some(impossible(
                message,
                port,
                "give the endpoint another port, such as 8443, or set apiServerPort",
            ))
        }
        (false, false) => {
            let message =
                format!("nothing listens on port {} of the address that kube-vip holds", port.value);
            Some(impossible(message, port, format!("give the endpoint the API server's port, {api_port}")))
        }
        _ => None,
    }
}

fn unfit_balancer(spec: &SpecOutline, balancer: &SpecBalancer) -> Option<Finding> {
    let cilium = spec.cni.as_ref().filter(|cni| cni.kind == CniKind::Cilium);
    let (message, help) = match (&balancer.metallb_version, cilium) {
        (Some(_), _) if spec.release.value < add_ons::METALLB_OLDEST_KUBERNETES => {
            let needed = add_ons::METALLB_OLDEST_KUBERNETES;
            (format!("MetalLB needs Kubernetes {needed}"), "use a newer Kubernetes".to_owned())
        }
        (Some(version), _) if version.value.release < add_ons::METALLB_RESOURCES => (
            format!("MetalLB {} has no IPAddressPool", version.value),
            format!("use {} or later", add_ons::METALLB_RESOURCES),
        ),
        (Some(_), _) => return None,
        (None, None) => ("the cluster's CNI is not Cilium".to_owned(), "use the provider metallb".to_owned()),
        (None, Some(_)) if spec.has_kube_proxy => (
            "Cilium announces addresses only when it replaces kube-proxy".to_owned(),
            "set kubernetes.kubeProxy to none, or use the provider metallb".to_owned(),
        ),
        (None, Some(cni)) if cni.version.value.release < add_ons::CILIUM_POOL_BLOCKS => (
            format!("Cilium {} cannot announce this pool", cni.version.value),
            format!("use Cilium {} or later, or the provider metallb", add_ons::CILIUM_POOL_BLOCKS),
        ),
        (None, Some(_)) => return None,
    };
    Some(impossible(message, balancer.at, help))
}

fn unannounced_pool(pool: &Claim<AddressSpan>) -> Finding {
    Finding::warning(format!(
        "the pool {} is on no layer-2 network of the nodes, which breaks unless it is routed to them",
        pool.value
    ))
    .label(pool, "announced by ARP or NDP")
    .symptom("A Service gets an address, and nothing outside the cluster reaches it.")
    .help("use free addresses of a site's subnet")
}

fn unfit_file(fault: &Claim<FileFault>) -> Finding {
    let (message, help) = match &fault.value {
        FileFault::TwoContents => ("the file has both `content` and `source`".to_owned(), "keep one"),
        FileFault::FolderWithContent => {
            ("a folder cannot have content".to_owned(), "drop the slash at the end of its path")
        }
        FileFault::Binary => {
            ("the file holds a NUL, so it is not text".to_owned(), "put it on the nodes yourself")
        }
        FileFault::Secret => (
            "the file holds a secret, and no rendered file may".to_owned(),
            "leave out `content` and `source`, and put the file on the nodes yourself",
        ),
        FileFault::NoSuchNode(name) => (
            format!("`{name}` is neither a role nor a Linux node"),
            "name control-plane, worker, etcd or a node",
        ),
        FileFault::MissingOn(node) => (
            format!("the file is mounted, and {node} does not get it"),
            "give it to every control-plane node, since they share one configuration",
        ),
        FileFault::TwiceOn(node) => (format!("{node} gets two files at this path"), "keep one for each node"),
    };
    impossible(message, fault, help)
}
