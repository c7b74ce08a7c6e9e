use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/wrong-interface",
    severity: Severity::Error,
    summary: "The CNI picks another interface than the one that the nodes share.",
    symptom: "Pods on different nodes cannot reach each other.",
    explanation: "flannel takes the default route's interface, and Calico the first that it finds. Under \
                  Vagrant with VirtualBox that is a NAT adapter with 10.0.2.15 on every machine. An \
                  interface that the host does not have draws a warning.",
    evidence: Evidence::Read("flannel's match.go and troubleshooting.md"),
    example: Example {
        files: &[
            file(
                "routes.txt",
                "default via 10.0.2.2 dev eth0 src 10.0.2.15\n192.168.56.0/24 dev eth1 scope link src 192.168.56.10",
            ),
            script("helm install flannel flannel/flannel --set 'flannel.args={--ip-masq,--kube-subnet-mgr}'"),
        ],
        wrong: "--ip-masq,",
        right: "--iface=eth1,--ip-masq,",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    found.extend(
        model.all(|claims| &claims.flannel_interfaces).filter_map(|name| missing(model, name.claim()?)),
    );
    let methods =
        model.all(|claims| &claims.calico_installs).filter_map(|install| install.address_detection.claim());
    found.extend(methods.filter_map(|method| unmatched(model, method)));
    for host in model.all(|claims| &claims.hosts) {
        let Some(multi_homed) = model.multi_homed(host) else { continue };
        let (default, right) = (&multi_homed.default, multi_homed.device);
        let report = |cni: &str, place: Origin, is_certain: bool, help: String| {
            let message = format!("{cni} takes {}, and the nodes talk on {right}", default.value);
            let finding = if is_certain {
                Finding::error(message)
            } else {
                Finding::warning(format!("{message}, which breaks unless they also reach each other there"))
            };
            finding
                .label(place, "picks the interface")
                .label(default, "the default route's interface")
                .help(help)
        };
        for interface in model.all(|claims| &claims.flannel_interfaces) {
            let is_default =
                |name: &String| host.default_routes().any(|route| route.device.as_ref() == Some(name));
            if let Some(place) = interface
                .place()
                .filter(|_| interface.value().is_none_or(|name| multi_homed.is_shared && is_default(name)))
            {
                found.push(report(
                    "flannel",
                    place,
                    multi_homed.is_shared,
                    format!("give flanneld the argument --iface={right}"),
                ));
            }
        }
        let undirected = model
            .all(|claims| &claims.calico_installs)
            .filter_map(|install| install.address_detection.omitted());
        let detections = model
            .all(|claims| &claims.calico_installs)
            .filter_map(|install| install.address_detection.claim());
        let picks_default = |method: &&Claim<String>| match method.value.split_once('=') {
            Some(("interface", name)) => host
                .addresses()
                .any(|(own, device)| own.value.addr() == default.value && device == Some(name)),
            // An address outside the private ranges is reached through the default route.
            Some(("can-reach", target)) => {
                target.parse().is_ok_and(|target: std::net::Ipv4Addr| !target.is_private())
            }
            _ => false,
        };
        for method in detections.filter(picks_default).filter(|_| multi_homed.is_shared) {
            found.push(report(
                "Calico",
                method.origin,
                true,
                format!("set its address detection to interface {right}"),
            ));
        }
        for place in undirected.filter(|_| multi_homed.is_shared) {
            found.push(report(
                "Calico likely",
                place.into(),
                false,
                format!("set its address detection to the node's internal IP, or to interface {right}"),
            ));
        }
    }
    Ok(())
}

/// A list of interfaces that has loopback in it is taken to be whole.
fn missing(model: &Model, name: &Claim<String>) -> Option<Finding> {
    let has = |host: &HostView, name: &str| {
        host.interfaces.iter().any(|own| own.name.split('@').next() == Some(name))
    };
    let mut hosts = model.all(|claims| &claims.hosts);
    let host = hosts.clone().find(|host| has(host, "lo"))?;
    let real = host.interfaces.iter().filter(|own| !crate::model::is_virtual_device(&own.name)).collect_vec();
    let is_name =
        name.value.parse::<IpAddr>().is_err() && !crate::tree::template::is_placeholder(&name.value);
    (is_name && !real.is_empty() && !hosts.any(|host| has(host, &name.value))).then(|| {
        Finding::warning(format!(
            "the host has no interface {}, which breaks if that host is a node",
            name.value
        ))
        .symptom("flanneld exits with \"Failed to find any valid interface to use\".")
        .label(name, "flannel is told to use this")
        .help(format!(
            "name the one that the nodes share; the host has {}",
            listed(real.iter().map(|own| &own.name))
        ))
    })
}

/// The same for Calico's ranges, and its patterns, which match anywhere in an interface's name.
fn unmatched(model: &Model, method: &Claim<String>) -> Option<Finding> {
    let (way, patterns) =
        method.value.split_once('=').filter(|(_, patterns)| !patterns.contains(['(', '[']))?;
    let mut hosts = model.all(|claims| &claims.hosts);
    let addressed = hosts
        .clone()
        .flat_map(HostView::addresses)
        .filter_map(|(own, device)| Some((own.value.addr(), device?)))
        .collect_vec();
    let may_match = |pattern: &str| {
        addressed.iter().any(|(own, name)| match way {
            "interface" => name.contains(literal_start(pattern)),
            "cidr" => pattern.trim().parse().ok().is_none_or(|range: IpNet| range.contains(own)),
            _ => true,
        })
    };
    let real = addressed
        .iter()
        .filter(|(_, name)| !crate::model::is_virtual_device(name))
        .map(|(own, name)| format!("{name} ({own})"))
        .unique()
        .collect_vec();
    let is_whole = hosts.any(|host| host.interfaces.iter().any(|own| own.name == "lo"));
    (is_whole && !real.is_empty() && !patterns.split(['|', ',']).any(may_match)).then(|| {
        Finding::warning(format!(
            "no interface with an address matches {patterns}, which breaks if that host is a node"
        ))
        .symptom("calico-node exits with \"Couldn't autodetect an IPv4 address\".")
        .label(method, "Calico is told to use this")
        .help(format!("name the one that the nodes share; the host has {}", listed(real)))
    })
}

/// The text with which every match of a regular expression begins.
fn literal_start(pattern: &str) -> &str {
    let pattern = pattern.trim().trim_start_matches('^');
    let end = pattern.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(pattern.len());
    let is_last_optional = pattern[end..].starts_with(['*', '?', '{']);
    &pattern[..end.saturating_sub(usize::from(is_last_optional))]
}
