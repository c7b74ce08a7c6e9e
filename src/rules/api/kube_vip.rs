use super::holder::{other_address, other_interface};
use crate::catalogue::DialFailure;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "api/kube-vip",
    severity: Severity::Error,
    summary: "kube-vip will not bring the endpoint up.",
    symptom: "No machine takes the virtual IP, or its port is closed, and `kubeadm init` times out.",
    explanation: "kube-vip takes a lease from its own node's API server, on the port that its `port` names, and then \
        announces the address. Unless its balancer is on, it forwards nothing, so the endpoint needs the API \
        server's own port. From Kubernetes 1.29, admin.conf gets its rights only late in `kubeadm init`, so the \
        first node must mount super-admin.conf until then. A manifest with admin.conf is right afterwards, so that \
        is reported only beside a log of the failure.",
    evidence: Evidence::Read("kube-vip's pkg/manager/manager.go and cmd/kube-vip.go"),
    example: Example {
        files: &[script(
            "kube-vip manifest pod --controlplane --arp --address 192.168.1.100 >kube-vip.yaml\n\
             kubeadm init --control-plane-endpoint 192.168.1.100:8443",
        )],
        wrong: "8443",
        right: "6443",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let path = model.api_path();
    let serving =
        path.kube_vips().filter(|own| own.serves_control_plane.value() == Some(&true)).collect_vec();
    // One whose address is hidden may hold the endpoint.
    let held: Option<Vec<_>> = serving.iter().map(|own| own.address.as_ref()).collect();
    found.extend(other_address(model, "kube-vip", &held.unwrap_or_default()));
    if serving.is_empty() && path.vrrp_instances().next().is_none() {
        found.extend(path.kube_vips().find_map(|own| only_for_services(model, own)));
    }
    for own in serving {
        let on_interface = own.interface.as_ref().zip(own.address.as_ref()).filter(|_| own.uses_arp);
        let faults = [
            own.without_mode.map(|place| {
                Finding::error("kube-vip has no way to announce its address")
                    .label(place, "neither ARP nor BGP is on")
                    .help("set vip_arp to \"true\", or make the manifest with --arp")
            }),
            on_interface.and_then(|(name, address)| other_interface(model, "kube-vip", name, address.value)),
            other_own_port(model, own).or_else(|| other_endpoint_port(model, own)),
        ];
        let mut faults = faults.into_iter().flatten().peekable();
        if faults.peek().is_none() {
            found.extend(without_rights(model, own));
        }
        found.extend(faults);
    }
    Ok(())
}

fn holds_endpoint(model: &Model, own: &KubeVip) -> bool {
    own.address
        .as_ref()
        .zip(model.api_path().endpoint_address())
        .is_some_and(|(own, endpoint)| own.value == endpoint.value)
}

fn only_for_services(model: &Model, own: &KubeVip) -> Option<Finding> {
    let place = own.serves_control_plane.place().filter(|_| holds_endpoint(model, own))?;
    let finding = Finding::warning(
        "kube-vip has the endpoint's address, and does not serve the control plane, which breaks unless another holder does",
    );
    Some(
        finding
            .label(place, "cp_enable is off")
            .help("set cp_enable to \"true\", or make the manifest with --controlplane"),
    )
}

/// A balancer on the node may answer on that port.
fn is_balanced(model: &Model, port: u16) -> bool {
    model.api_path().listeners().flat_map(|listener| &listener.binds).any(|bind| bind.port.value == port)
}

fn other_own_port(model: &Model, own: &KubeVip) -> Option<Finding> {
    let (dialled, server) = (own.own_server_port.as_ref()?, model.api_path().server_port()?);
    (dialled.value != server.value && !is_balanced(model, dialled.value)).then(|| {
        Finding::warning(format!(
            "kube-vip dials its node's API server on port {}, and that listens on {}, which breaks unless a balancer has the port",
            dialled.value, server.value
        ))
        .label(dialled, "it asks for its lease here")
        .label(&server, "the API server's port")
        .help(format!("use port {} for kube-vip and for the endpoint", server.value))
    })
}

fn other_endpoint_port(model: &Model, own: &KubeVip) -> Option<Finding> {
    let ((_, port), server) = (model.api_path().endpoint()?, model.api_path().server_port()?);
    let is_closed = port.value != server.value && !own.may_balance && !is_balanced(model, port.value);
    (is_closed && holds_endpoint(model, own)).then(|| {
        Finding::warning(format!(
            "the endpoint's port is {}, and kube-vip only moves the address to an API server on {}, which breaks unless a balancer has the port",
            port.value, server.value
        ))
        .label(&port, "nothing listens here")
        .label(&server, "the API server's port")
        .help(format!("give the endpoint port {}", server.value))
    })
}

fn without_rights(model: &Model, own: &KubeVip) -> Option<Finding> {
    // kube-vip's own log says more.
    let place = own.admin_conf.filter(|_| !model.has_logged(RULE.name))?;
    let version =
        model.version.as_ref().filter(|version| version.value.release >= kubernetes::SUPER_ADMIN)?;
    let address = Host::Address(own.address.as_ref()?.value);
    let mut dials = model.api_path().failed_dials().into_iter();
    let dial = dials.find(|dial| {
        dial.host.value == address && matches!(dial.failure, DialFailure::NoRoute | DialFailure::Timeout)
    })?;
    let finding = Finding::warning(
        "kube-vip is given admin.conf, which has no rights yet if `kubeadm init` is still running",
    );
    Some(
        finding
            .label(place, "it cannot take its lease with this")
            .label(version, "from 1.29")
            .label(dial.at, "the virtual IP is not up")
            .help("on the first node, set the hostPath to /etc/kubernetes/super-admin.conf before `kubeadm init`, and change it back afterwards"),
    )
}
