use super::each_host;
use crate::model::SeenHost;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "host/runtime-proxy",
    severity: Severity::Error,
    summary: "The runtime or the kubelet sends the cluster's own traffic to an HTTP proxy.",
    symptom: "The node does not register, or its pods get no sandbox, with the proxy's answer as the error.",
    explanation: "The kubelet dials the API with its own environment. The runtime hands its environment to the CNI \
        plugins, and Calico's dials the API's Service. Each has its own systemd drop-in, which a shell's NO_PROXY \
        does not change.",
    evidence: Evidence::Lab("diagnose"),
    example: Example {
        files: &[file(
            "node.txt",
            "root@node-2:~# kubeadm join 192.168.56.10:6443 --token TOKEN\n\
             root@node-2:~# systemctl show kubelet --property=Environment\n\
             Environment=HTTPS_PROXY=http://proxy.example.com:3128 NO_PROXY=localhost",
        )],
        wrong: "=localhost",
        right: "=localhost,192.168.56.0/24",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    each_host::check(model, found, |host| {
        host.state.proxies.iter().filter_map(|proxy| judge(model, host, proxy)).collect_vec()
    })
}

/// Where a service reaches the API, if it does.
fn api_of(model: &Model, host: SeenHost, service: ProxiedService) -> Option<Claim<Host>> {
    if service == ProxiedService::Kubelet {
        let server = host.state.kubelet_server.as_ref().or_else(|| model.endpoints().next());
        let server = server.map(|own| own.with(own.value.host.clone()));
        let advertised =
            || model.nodes().api_addresses().next().map(|own| own.with(Host::Address(own.value)));
        return server
            .or_else(advertised)
            .or_else(|| Some(model.configured_api_dials().next()?.host.clone()));
    }
    let has_calico =
        model.calico().place().is_some() || host.state.plugins.wanted.iter().any(|own| own.value == "calico");
    let address = model
        .api_service_address()
        .filter(|_| has_calico && !model.calico().has(CalicoFeature::ApiEndpoint))?;
    Some(address.with(Host::Address(address.value)))
}

fn judge(
    model: &Model,
    host: SeenHost,
    ServiceProxy { service, at, no_proxy }: &ServiceProxy,
) -> Option<Finding> {
    let api = api_of(model, host, *service).filter(|api| !api.value.is_loopback())?;
    // An entry with a port holds for that port alone, which is taken to be the right one.
    let without_port =
        |entry: &String| Endpoint::read(entry).map_or(entry.clone(), |own| own.host.to_string());
    let entries =
        no_proxy.iter().flat_map(|list| &list.value).flat_map(|entry| [entry.clone(), without_port(entry)]);
    if (Endpoint { host: api.value.clone(), port: None }).is_bypassed(&entries.collect_vec()) {
        return None;
    }
    let dials = format!("{service} dials the API at {} through its proxy", api.value);
    let failure = model.logged("kubeadm/proxy-bypass").next().filter(|_| *service == ProxiedService::Kubelet);
    let finding = match failure {
        Some(line) => Finding::error(dials).label(line.at, "the proxy does not pass the request on"),
        None => Finding::warning(format!("{dials}, which breaks unless the proxy can reach it")),
    };
    let (place, label) = no_proxy
        .as_ref()
        .map_or(((*at).into(), "no NO_PROXY beside it"), |list| (list.origin, "only these bypass the proxy"));
    Some(finding.label(place, label).label(&api, "the API").help(format!(
        "add {} to NO_PROXY in {service}'s drop-in, and run `systemctl daemon-reload; systemctl restart {service}`",
        api.value
    )))
}
