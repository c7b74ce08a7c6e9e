//! What a spec claims: whatever the readers find in its documents, and the network that it declares.

use super::settings::{Settings, origin};
use super::{CniPlan, CniSettings, Machine, Plan, WindowsPlan, WindowsRoute};
use crate::claims::{
    CalicoFeature, Claim, Claims, CniVersion, Dial, Form, Mention, Nat, Network, NetworkKind, NodeClaim,
    ProxyMode, Resolver, Role, San, ScriptKind, Site, WindowsScript,
};
use crate::document::Word;
use crate::read::{Reader, cni, kubeadm};
use crate::syntax::flags::Flags;
use crate::tree::Field;
use crate::values::{Endpoint, Host};

pub fn of(plan: &Plan) -> Claims {
    let mut reader = Reader::for_trees(true);
    reader.claims.nodes.extend(plan.settings.machines.iter().map(node));
    kubeadm::read_documents(&mut reader, plan.kubeadm.iter(), Form::Spec);
    if let Some(cni) = &plan.cni {
        read_cni(&mut reader, &plan.settings, cni);
    }
    for (machine, node) in plan.machines() {
        kubeadm::read_documents(&mut reader, node.kubeadm.iter().chain(&node.kubelet_patch), Form::Spec);
        node.cni_object.iter().for_each(|object| cni::cilium::read_node_config(&mut reader, object));
        if let Some(windows) = &node.windows {
            read_windows(&mut reader, plan.cni.as_ref(), machine, windows);
        }
    }
    let mut claims = reader.claims;
    declare_network(&mut claims, &plan.settings);
    declare_api(&mut claims, &plan.settings);
    claims.balancer_pools.extend(plan.balancer.iter().flat_map(|balancer| balancer.pools.clone()));
    claims
}

fn node(machine: &Machine) -> NodeClaim {
    NodeClaim {
        name: Some(Claim::new(machine.name().clone(), machine.at)),
        addresses: machine.addresses.clone(),
        role: Some(Claim::new(machine.node.role, machine.origin("role"))),
        os: Some(Claim::new(machine.node.os, machine.origin("os"))),
        build: machine.node.windows_build.map(|build| Claim::new(build, machine.origin("windowsBuild"))),
        ..NodeClaim::new(machine.at, Mention::Spec)
    }
}

fn read_cni(reader: &mut Reader, settings: &Settings, plan: &CniPlan) {
    let at = plan.transport.origin.span;
    reader
        .claims
        .cni_releases
        .push(plan.version.with(CniVersion { kind: plan.kind, version: plan.version.value }));
    match &plan.settings {
        CniSettings::Flannel(flannel) => {
            cni::flannel::read_net_conf(reader, &flannel.net_conf, false);
            cni::conf::read(reader, &plan.conf, None);
            let at = settings.pods.origin.span;
            let word = |text: &String| Word { text: text.clone(), span: at };
            let words: Vec<Word> = flannel.arguments.iter().map(word).collect();
            let flags = Flags::parse(&words, at, &cni::flannel::SWITCHES);
            cni::flannel::read_address(reader, &flags, |name| name == "NODE_IP");
        }
        CniSettings::Calico(calico) => {
            cni::calico::read_installation(reader, calico.installation.at("spec"), at);
            reader.claims.calico_affinities.extend(settings.has_windows.then(|| Claim::new(true, at)));
            reader
                .claims
                .calico_features
                .extend(calico.needs_endpoint.then(|| Claim::new(CalicoFeature::ApiEndpoint, at)));
        }
        CniSettings::Cilium(cilium) => {
            cni::cilium::read_values(reader, &cilium.values, at, Some(plan.version.value), false)
        }
    }
}

fn read_windows(reader: &mut Reader, cni: Option<&CniPlan>, machine: &Machine, plan: &WindowsPlan) {
    plan.net_conf.iter().for_each(|net_conf| cni::flannel::read_net_conf(reader, net_conf, true));
    plan.conf.iter().for_each(|conf| cni::conf::read(reader, conf, None));
    let kind = match plan.route {
        WindowsRoute::FlannelStart => ScriptKind::FlannelStart,
        WindowsRoute::CalicoScript => ScriptKind::CalicoInstall,
        _ => return,
    };
    reader.claims.windows_scripts.push(WindowsScript {
        at: machine.origin("os").span,
        kind,
        transport: cni.map(|cni| cni.transport.clone()),
        management_ip: Some(machine.address().clone()),
        adapter: Some(Claim::new(plan.adapter.clone(), machine.origin("interface")))
            .filter(|_| kind == ScriptKind::FlannelStart),
        log_folder: None,
    });
}

/// Pairs the values of a list, or a single value, with their places.
fn placed<T>(values: impl Iterator<Item = T>, field: Field) -> Vec<Claim<T>> {
    values
        .zip(field.one_or_many().filter_map(Field::node))
        .map(|(value, node)| Claim::new(value, node.span))
        .collect()
}

fn declare_network(claims: &mut Claims, settings: &Settings) {
    let (spec, root) = (settings.spec, settings.root);
    for (site, field) in settings.sites() {
        let kind = NetworkKind::Site(Site {
            name: site.name.0.0.clone(),
            mtu: settings.site_mtu(site, field),
            layer2: Claim::new(site.layer2.unwrap_or(true), origin(field.get("layer2"), root.span)),
        });
        claims.networks.extend(
            placed(site.subnet.values(), field.get("subnet"))
                .into_iter()
                .map(|range| Network { range, kind: kind.clone() }),
        );
    }
    for (reserved, field) in spec.network.reserved.iter().zip(root.at("network.reserved").items()) {
        let range = Claim::new(reserved.cidr.0, origin(field.get("cidr"), root.span));
        claims.networks.push(Network { range, kind: NetworkKind::Reserved(reserved.name.0.0.clone()) });
    }
    for (nat, field) in settings.nats() {
        claims.nats.push(Nat {
            from: nat.from.0.0.clone(),
            to: nat.to.0.0.clone(),
            sources: placed(nat.source.values(), field.get("source")),
        });
    }
    let resolver = Resolver {
        path: None,
        nameservers: placed(
            spec.dns.host_nameservers.iter().map(|address| address.0),
            root.at("dns.hostNameservers"),
        ),
        search: placed(
            spec.dns.host_search.iter().map(|domain| domain.0.0.clone()),
            root.at("dns.hostSearch"),
        ),
    };
    if !resolver.nameservers.is_empty() || !resolver.search.is_empty() {
        claims.resolvers.push(resolver);
    }
    let proxy = spec.http_proxy.as_ref().and_then(|proxy| proxy.url.endpoint.host.address());
    let proxy = proxy.map(|address| Claim::new(address, settings.origin("httpProxy.url")));
    claims
        .networks
        .extend(proxy.map(|address| Network::address(&address, NetworkKind::Server("the HTTP proxy"))));
}

/// The ways in which the spec says that the API is reached, for hand-written kubeadm files to be held to.
fn declare_api(claims: &mut Claims, settings: &Settings) {
    let kubernetes = &settings.spec.kubernetes;
    claims.written_endpoints.extend(
        kubernetes
            .endpoint
            .iter()
            .map(|endpoint| Claim::new(Endpoint::clone(endpoint), settings.origin("kubernetes.endpoint"))),
    );
    claims.virtual_ips.extend(placed(
        kubernetes.virtual_ip.iter().map(|address| address.0),
        settings.root.at("kubernetes.virtualIP"),
    ));
    for extra in placed(kubernetes.extra_sans.iter(), settings.root.at("kubernetes.extraSANs")) {
        if let San::Host(host) = &extra.value.0 {
            claims.dials.push(Dial::api(extra.with(host.clone()), "the spec"));
        }
    }
    for machine in settings.with_role(Role::ControlPlane) {
        let public = placed(
            machine.node.public_address.iter().map(|address| Host::Address(address.0)),
            machine.field.get("publicAddress"),
        );
        claims.dials.extend(public.into_iter().map(|host| Dial::api(host, "the spec")));
    }
    let endpoint = settings.endpoint.iter().map(|endpoint| endpoint.with(endpoint.value.host.clone()));
    claims.dials.extend(endpoint.map(|host| Dial::api(host, "the spec")));
    if !settings.has_kube_proxy() {
        claims.proxy_modes.push(Claim::new(ProxyMode::None, settings.origin("kubernetes.kubeProxy")));
    }
}
