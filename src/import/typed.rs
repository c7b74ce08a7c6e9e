//! The spec's typed keys, from the model.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::nodes::Member;
use super::originals::{Kind, Originals};
use super::{Fate, Given, Remarks, add_ons, cni, surroundings};
use crate::claims::{ClusterConfig, ProxyMode, Role};
use crate::model::{Allocator, Model};
use crate::releases::cni::CniKind;
use crate::releases::kubernetes::{self, DEFAULT_API_PORT};
use crate::spec::{ClusterName, CniChoice, Url};
use crate::starter;
use crate::tree::Field;
use crate::values::{DnsName, Endpoint, FromText, HasFamily, Ranges, Version};

pub fn keys(
    model: &Model,
    originals: &Originals,
    nodes: &[Member],
    given: &Given,
    remarks: &mut Remarks,
) -> Result<Json> {
    let config = model.config().context("found no cluster to import")?;
    let (version, choice) = version_and_cni(model, originals, given, remarks)?;
    let name =
        given.name.as_deref().or(config.name.as_deref()).filter(|name| ClusterName::read(name).is_ok());
    let mut spec = json!({
        "apiVersion": "kubeplumb/v1",
        "kind": "Cluster",
        // kubeadm's own default, so that kubeconfigs keep their names.
        "name": name.unwrap_or("kubernetes"),
        "kubernetes": kubernetes_keys(model, config, originals, nodes, version),
        "network": network(model, config, choice, version, remarks),
        "cni": cni::keys(model, originals, choice, version, remarks),
    });
    if config.endpoint.value().is_none()
        && let Some(host) = needed_endpoint(model, nodes)
    {
        remarks.add(
            Fate::Assumed,
            config.at,
            format!("the endpoint is {host}, as the files give none that is known"),
        );
        spec["kubernetes"]["endpoint"] = host.into();
    }
    if let Some(domain) = model.domain.as_ref().filter(|domain| domain.value != DnsName::cluster_local()) {
        spec["dns"]["domain"] = domain.value.as_str().into();
    }
    surroundings::add(&mut spec, model, originals, nodes, remarks);
    add_ons::add(&mut spec, model, originals, remarks);
    if !nodes.is_empty() {
        spec["nodes"] = nodes.iter().map(|node| node.keys.clone()).collect();
    }
    let endpoints = originals.at(Kind::Cluster, "etcd.external.endpoints").items().filter_map(Field::text);
    let endpoints: Vec<_> = endpoints.filter(|url| Url::read(url).is_ok()).collect();
    if !endpoints.is_empty() && nodes.iter().all(|node| node.role != Role::Etcd) {
        spec["etcd"]["endpoints"] = endpoints.into();
    }
    if let Some(mirror) = cni::shared_mirror(originals, choice) {
        spec["imageMirror"] = mirror.into();
    }
    Ok(spec)
}

/// With no control-plane node to stand in for it, the endpoint is where the files dial the API.
fn needed_endpoint(model: &Model, nodes: &[Member]) -> Option<String> {
    let is_needed = !nodes.is_empty() || model.without_kube_proxy().is_some();
    (is_needed && nodes.iter().all(|node| node.role != Role::ControlPlane)).then_some(())?;
    let host = model.configured_api_dials().map(|dial| &dial.host.value).find(|host| !host.is_loopback())?;
    Some(Endpoint { host: host.clone(), port: Some(DEFAULT_API_PORT) }.to_string())
}

fn version_and_cni(
    model: &Model,
    originals: &Originals,
    given: &Given,
    remarks: &mut Remarks,
) -> Result<(Version, CniChoice)> {
    match (given.version, given.cni.or_else(|| cni::detect(model, originals))) {
        (Some(version), Some(choice)) => Ok((version, choice)),
        (version, choice) if given.may_assume => {
            if choice.is_none() {
                remarks.add(Fate::Assumed, None, "no CNI, as the files give no single one");
            }
            let choice = choice.unwrap_or(CniChoice::Own);
            let usual = starter::default_version(choice);
            if version.is_none() {
                remarks.add(
                    Fate::Assumed,
                    None,
                    format!("Kubernetes {usual}, as the files give no exact version"),
                );
            }
            Ok((version.unwrap_or(usual), choice))
        }
        (None, None) => {
            bail!("the files give no exact Kubernetes version and no single CNI; add --kubernetes and --cni")
        }
        (None, _) => bail!(
            "the files give no exact Kubernetes version; add --kubernetes, as `kubeadm version` prints it"
        ),
        (_, None) => bail!("the files give no single CNI; add --cni flannel, calico, cilium or none"),
    }
}

fn kubernetes_keys(
    model: &Model,
    config: &ClusterConfig,
    originals: &Originals,
    nodes: &[Member],
    version: Version,
) -> Json {
    let mut keys = json!({"version": version.to_string()});
    let endpoint = config.endpoint.value();
    if let Some(endpoint) = endpoint {
        keys["endpoint"] = endpoint.to_string().into();
    }
    let virtual_ip = model.all(|claims| &claims.virtual_ips).next().map(|address| address.value.to_string());
    if let Some(address) = &virtual_ip {
        keys["virtualIP"] = address.as_str().into();
    }
    let control_planes = nodes.iter().filter(|node| node.role == Role::ControlPlane);
    let derived: Vec<String> = control_planes
        .flat_map(|node| node.addresses.iter().map(ToString::to_string).chain([node.name.clone()]))
        .chain(endpoint.map(|endpoint| endpoint.host.to_string()))
        .chain(virtual_ip)
        .chain(["localhost", "127.0.0.1"].map(str::to_owned))
        .collect();
    let sans = config.api_sans.entries.iter().map(|san| san.value.to_string());
    let extra: Vec<_> = sans.filter(|san| !derived.contains(san)).collect();
    if !extra.is_empty() {
        keys["extraSANs"] = extra.into();
    }
    let number =
        |kind, path| originals.at(kind, path).text()?.parse::<u16>().ok().filter(|number| *number > 0);
    if let Some(port) =
        number(Kind::Init, "localAPIEndpoint.bindPort").filter(|port| *port != DEFAULT_API_PORT)
    {
        keys["apiServerPort"] = port.into();
    }
    // Before v1beta3 only a flag of `kubeadm init` skips kube-proxy, so a rendered file just lacks its document.
    let is_left_out = originals.lock.is_some() && originals.all(Kind::KubeProxy).next().is_none();
    let mode = originals.at(Kind::KubeProxy, "mode").text().and_then(|mode| mode.parse::<ProxyMode>().ok());
    if let Some(mode) =
        (is_left_out || model.without_kube_proxy().is_some()).then_some(ProxyMode::None).or(mode)
    {
        keys["kubeProxy"] = json!(mode);
    }
    if let Some(pods) = number(Kind::Kubelet, "maxPods") {
        keys["maxPods"] = pods.into();
    }
    keys
}

fn network(
    model: &Model,
    config: &ClusterConfig,
    choice: CniChoice,
    version: Version,
    remarks: &mut Remarks,
) -> Json {
    let mut keys = json!({});
    let of_cni = || {
        Ranges::new(
            model
                .pools
                .iter()
                .filter(|pool| pool.allocator != Allocator::Conf)
                .map(|pool| pool.range.value)
                .unique_by(|range| range.family()),
        )
    };
    let stated = config.pod_subnet.value().or(model.pods.value()).cloned();
    let pods = stated.or_else(|| {
        of_cni().inspect(|pods| {
            remarks.add(Fate::Assumed, config.at, format!("the pod range is the CNI's, {pods}"))
        })
    });
    let services = config.service_subnet.value().or(model.services.as_ref().map(|services| &services.value));
    for (key, ranges) in [("pods", pods.as_ref()), ("services", services)] {
        match ranges {
            Some(ranges) => keys[key] = one_or_many(&ranges.iter().collect::<Vec<_>>()),
            None => remarks.add(
                Fate::Assumed,
                config.at,
                format!("network.{key} is the default, as the files give none"),
            ),
        }
    }
    let Some(pods) = pods else { return keys };
    let flags = &config.controller;
    let mask = |range: ipnet::IpNet| match choice {
        CniChoice::Ours(CniKind::Calico) => {
            let pools = model.all(|claims| &claims.calico_pools);
            pools.filter(|pool| pool.range.value() == Some(&range)).find_map(|pool| pool.block.value())
        }
        // Only the flag that render would write becomes the key. Another is passed through as it is.
        _ if version.release >= kubernetes::DUAL_STACK || pods.is_dual() => {
            range.family().pick(&flags.mask_v4, &flags.mask_v6).value()
        }
        _ => flags.mask.value(),
    };
    match pods.iter().map(mask).collect::<Option<Vec<_>>>().as_deref() {
        Some([only]) => keys["nodeMask"] = json!(only),
        Some(both) => keys["nodeMask"] = json!(both),
        None => {}
    }
    keys
}

pub fn one_or_many(values: &[impl ToString]) -> Json {
    match values {
        [only] => only.to_string().into(),
        _ => values.iter().map(ToString::to_string).collect(),
    }
}
