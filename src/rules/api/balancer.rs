use super::holder::{other_address, other_interface};
use crate::model::are_neighbours;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "api/balancer",
    severity: Severity::Error,
    summary: "HAProxy, nginx or keepalived does not lead from the endpoint to the API servers.",
    symptom: "`kubeadm init` times out while it waits for the control plane, and clients are refused or cut off.",
    explanation: "The balancer must listen on the endpoint's port, and pass TCP through to the API servers' own \
        port, since clients prove who they are by certificate. On a control-plane node it needs another port than \
        the API server, which binds every address. keepalived must hold the endpoint's address, on the interface \
        of that network, with one virtual_router_id on all its machines.",
    evidence: Evidence::Read("HAProxy, keepalived, and kubeadm's docs/ha-considerations.md"),
    example: Example {
        files: &[
            script("kubeadm init --control-plane-endpoint 192.168.1.100:8443"),
            file(
                "haproxy.cfg",
                "listen api\n  bind :8443\n  mode http\n  server cp-1 192.168.1.11:6443 check",
            ),
        ],
        wrong: "mode http",
        right: "mode tcp",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let path = model.api_path();
    for listener in path.listeners() {
        found.extend(port_clash(model, listener));
        if may_carry_endpoint(model, listener) {
            found.extend(listener.meddling.iter().map(|meddling| meddles(model, listener, meddling)));
            found.extend(other_server_port(model, listener));
            found.extend(first_node_left_out(model, listener));
        }
    }
    found.extend(other_port(model));
    let held = path.vrrp_instances().flat_map(|instance| &instance.addresses).collect_vec();
    // Without a balancer for the API, keepalived may as well be there for an ingress.
    if path.listeners().next().is_some() || path.does_endpoint_fail() {
        found.extend(other_address(model, "keepalived", &held));
    }
    let is_for_api = |instance: &&VrrpInstance| match path.endpoint_address() {
        Some(endpoint) => instance.addresses.iter().any(|own| own.value == endpoint.value),
        None => path.listeners().next().is_some() || !path.failed_dials().is_empty(),
    };
    for instance in path.vrrp_instances().filter(is_for_api) {
        let on_interface = instance.interface.as_ref().zip(instance.addresses.first());
        found.extend(
            on_interface.and_then(|(name, own)| other_interface(model, "keepalived", name, own.value)),
        );
        found.extend(instance.drops_traffic.map(|strict| {
            Finding::warning("with vrrp_strict, keepalived drops all traffic to the virtual IP, unless it was built without firewall support")
                .label(strict, "this turns accept mode off")
                .help("remove vrrp_strict, and restart keepalived")
        }));
    }
    found.extend(split_routers(&path.vrrp_instances().filter(is_for_api).collect_vec()));
    Ok(())
}

/// A second listener may well end TLS, for people who log in by token.
fn may_carry_endpoint(model: &Model, listener: &Listener) -> bool {
    match model.api_path().endpoint() {
        Some((_, port)) => listener.binds.iter().any(|bind| bind.port.value == port.value),
        None => model.api_path().listeners().count() == 1,
    }
}

/// The place which shows that the balancer runs on one of its own servers.
fn shared_machine(model: &Model, listener: &Listener) -> Option<Origin> {
    let is_server = |host: &Host| listener.servers.iter().any(|server| server.value.host == *host);
    let local = listener.servers.iter().find(|server| server.value.host.is_loopback()).map(Origin::from);
    let mut members = model.api_path().vrrp_instances().flat_map(|instance| &instance.members);
    local.or_else(|| members.find(|own| is_server(&Host::Address(own.value))).map(Origin::from))
}

fn port_clash(model: &Model, listener: &Listener) -> Option<Finding> {
    let is_servers = |bind: &&Bind| listener.server_ports.iter().any(|port| port.value == bind.port.value);
    let bind = listener.binds.iter().find(is_servers)?;
    let (port, program) = (bind.port.value, listener.program);
    let message = format!("{program} and the API server both want port {port} on a control-plane node");
    let finding = match model.api_path().port_in_use(port) {
        Some(line) => Finding::error(message)
            .label(&bind.port, "the balancer takes it")
            .label(line, "the port is taken"),
        None => {
            let sign = shared_machine(model, listener)
                .filter(|_| bind.address.is_some_and(|own| own.is_unspecified()))?;
            Finding::warning(format!(
                "{message}, which breaks unless the balancer has a network namespace of its own"
            ))
            .label(&bind.port, "on every address")
            .label(sign, "the balancer's machine is one of its servers")
        }
    };
    let free = if port == 8443 { 16443 } else { 8443 };
    Some(finding.help(format!(
        "bind {program} to port {free}, and give the endpoint that port; or run it on other machines"
    )))
}

fn meddles(model: &Model, listener: &Listener, meddling: &Claim<Meddling>) -> Finding {
    let (what, help) = match meddling.value {
        Meddling::ExpectsHttp => (
            "expects plain HTTP, and the API's clients speak TLS",
            "write `mode tcp` in both the frontend and the backend",
        ),
        Meddling::EndsTls => (
            "ends TLS, so the API server never sees the certificates of kubelets and administrators",
            "pass TCP through, with no `ssl` on either side",
        ),
        Meddling::AddsTls => (
            "wraps the client's TLS in a second one",
            "remove it; for HAProxy's health check alone, write `check-ssl`",
        ),
        Meddling::SendsProxyHeader => ("sends a PROXY header, which the API server cannot read", "remove it"),
        Meddling::ChecksInPlainHttp => (
            "checks the API servers in plain HTTP, so it takes them all for dead",
            "add `check-ssl verify none` to each server",
        ),
    };
    let message = format!("{} {what}", listener.program);
    let finding = match model.api_path().endpoint() {
        Some(_) => Finding::error(message),
        None => {
            let has_failed = model.shows_trouble() || !model.api_path().failed_dials().is_empty();
            let severity = if has_failed { Severity::Warning } else { Severity::Note };
            Finding::new(severity, format!("{message}, which breaks if the cluster's endpoint leads here"))
        }
    };
    finding.label(meddling, "set here").help(help)
}

fn other_server_port(model: &Model, listener: &Listener) -> Option<Finding> {
    let own = model.api_path().server_port()?;
    let mut to_nodes = listener.servers.iter().filter(|server| !server.value.host.is_loopback());
    let is_wrong =
        listener.server_ports.iter().all(|port| port.value != own.value) && to_nodes.next().is_some();
    let port = listener.server_ports.first().filter(|_| is_wrong)?;
    let finding = Finding::warning(format!(
        "{} forwards to port {}, and the API servers listen on {}, which breaks unless something maps the one to the other",
        listener.program, port.value, own.value
    ));
    Some(
        finding
            .label(port, "nothing listens here")
            .label(&own, "the API servers' port")
            .help(format!("forward to port {}", own.value)),
    )
}

/// `kubeadm init` waits for its own API server, through the endpoint.
fn first_node_left_out(model: &Model, listener: &Listener) -> Option<Finding> {
    let first = model.config()?.advertise.claim().filter(|_| listener.has_all_servers)?;
    let servers: Vec<IpAddr> =
        listener.servers.iter().map(|server| server.value.host.address()).collect::<Option<_>>()?;
    let is_left_out = !servers.contains(&first.value)
        && !model.api_path().is_virtual(first.value)
        && servers.iter().all(|server| are_neighbours(*server, first.value));
    let server = listener.servers.first().filter(|_| is_left_out)?;
    let finding = Finding::warning(format!(
        "{} does not forward to the first control-plane node {}, which breaks `kubeadm init` there",
        listener.program, first.value
    ));
    Some(
        finding
            .label(server, "its servers")
            .label(first, "not among them")
            .help(format!("add {} as a server", first.value)),
    )
}

fn other_port(model: &Model) -> Option<Finding> {
    let path = model.api_path();
    let (host, port) = path.endpoint()?;
    let is_local = |bind: &&Bind| bind.address.is_some_and(|own| own.is_loopback());
    let binds = path.listeners().flat_map(|listener| &listener.binds);
    if binds.clone().any(|bind| bind.port.value == port.value) || path.kube_vips().next().is_some() {
        return None;
    }
    let bind = binds.into_iter().find(|bind| !is_local(bind))?;
    let message =
        format!("the endpoint's port is {}, and the balancer listens on {}", port.value, bind.port.value);
    let is_direct = path.server_port().is_none_or(|own| own.value == port.value);
    let is_held = host.value.address().is_some_and(|address| path.is_virtual(address));
    let finding = match () {
        _ if path.does_endpoint_fail() => Finding::error(message),
        _ if is_direct => Finding::note(format!(
            "{message}, so clients go past it, and reach only an API server on that very machine"
        )),
        _ if is_held => {
            Finding::warning(format!("{message}, which breaks unless something else listens there"))
        }
        _ => return None,
    };
    Some(finding.label(&port, "clients dial this").label(&bind.port, "the balancer's port").help(format!(
        "before `kubeadm init`, write {}; afterwards, have the balancer listen on {}",
        Endpoint { host: host.value, port: Some(bind.port.value) },
        port.value
    )))
}

/// Holders hear each other only under the same number.
fn split_routers(instances: &[&VrrpInstance]) -> Option<Finding> {
    let numbered =
        instances.iter().filter_map(|own| Some((own.addresses.first()?.value, own.router_id.as_ref()?)));
    let mut pairs = numbered
        .unique_by(|(address, id)| (*address, id.value))
        .collect_vec()
        .into_iter()
        .array_combinations();
    let [(address, one), (_, other)] = pairs.find(|[(one, _), (other, _)]| one == other)?;
    let finding = Finding::warning(format!(
        "the holders of {address} have the router ids {} and {}, so both take the address at once",
        one.value, other.value
    ));
    Some(
        finding
            .label(other, "this one")
            .label(one, "the other")
            .help(format!("write virtual_router_id {} on every holder", one.value)),
    )
}
