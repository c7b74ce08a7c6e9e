//! Workloads and Services, and the cluster components that run as workloads.

use std::net::IpAddr;

use super::api_path::kube_vip;
use super::cni::{calico, cilium, flannel};
use super::{FileKind, NamedValues, Reader, fragments, host_names, kubeadm};
use crate::claims::{
    Claim, ComponentSetting, ConfigHost, DnsPolicy, Os, Service, Setting, SettingName, Workload,
};
use crate::document::Word;
use crate::releases::kubernetes::STOCK_DNS;
use crate::source::Span;
use crate::syntax::flags::Flags;
use crate::tree::{Field, Node};

const OS_LABELS: [&str; 2] = ["kubernetes.io/os", "beta.kubernetes.io/os"];
const REQUIRED_TERMS: &str =
    "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";
const LINUX_FOLDERS: [&str; 6] = ["/lib", "/proc", "/sys", "/run", "/dev", "/var/run"];

pub fn read(reader: &mut Reader, kind: &str, root: &Node) {
    let pod = match kind {
        "Pod" => root.at("spec"),
        "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet" | "ReplicationController" | "Job" => {
            root.at("spec.template.spec")
        }
        "CronJob" => root.at("spec.jobTemplate.spec.template.spec"),
        _ => return,
    };
    let containers = pod.get("containers").items().chain(pod.get("initContainers").items());
    let images: Vec<Claim<String>> = containers
        .clone()
        .filter_map(|container| reader.lenient(container.get("image")).into_claim())
        .collect();
    // Without an image, this is a patch for an object that stands elsewhere.
    let has_image = containers.clone().any(|container| container.get("image").is_present());
    let (Some(name), Some(pod_node)) = (root.at("metadata.name").node(), pod.node()) else { return };
    if !has_image {
        for variables in containers.filter_map(|container| container.get("env").node()) {
            fragments::read_calico_variables(reader, variables);
        }
        return;
    }
    reader.saw(FileKind::Workload);
    pod.get("containers").items().for_each(|container| read_component(reader, pod, container, name.span));

    let options = NamedValues(pod.at("dnsConfig.options"));
    // Windows nodes are all amd64.
    let mut other_selectors = (pod.get("nodeSelector").entries().iter())
        .filter(|entry| !entry.key.ends_with("/arch") || entry.node.text() != Some("amd64"));
    let is_amd64_test = |test: Field| {
        test.get("key").text().is_some_and(|key| key.ends_with("/arch"))
            && test.get("values").items().any(|value| value.text() == Some("amd64"))
    };
    let terms = pod.at(REQUIRED_TERMS);
    let has_affinity = !terms.is_complete()
        || terms.items().any(|term| {
            !term.get("matchFields").is_absent() || !term.get("matchExpressions").items().all(is_amd64_test)
        });
    let windows_image = images.iter().find(|image| has_windows_base(&image.value));
    let aliases = pod.get("hostAliases").items().flat_map(|alias| alias.get("hostnames").items());
    let is_aliased = |name: &Claim<String>| aliases.clone().any(|alias| alias.text() == Some(&name.value));
    let is_host_process =
        |owner: Field| reader.is_true(owner.at("securityContext.windowsOptions.hostProcess"));
    let is_blanket = |toleration: Field| {
        toleration.get("key").is_absent() && toleration.get("effect").text() != Some("NoExecute")
    };
    let workload = Workload {
        at: name.span,
        kind: kind.to_owned(),
        name: name.text().unwrap_or_default().to_owned(),
        namespace: reader.lenient(root.at("metadata.namespace")).value().cloned(),
        pod: pod_node.span,
        os: os(reader, pod),
        declared_os: reader
            .keyword(pod.at("os.name"), |os| os.parse().ok())
            .into_claim()
            .or(windows_image.map(|image| image.with(Os::Windows))),
        build: super::node::windows_build(reader, pod.get("nodeSelector")),
        is_host_process: is_host_process(pod) || containers.clone().any(is_host_process),
        is_placed: other_selectors.next().is_some()
            || has_affinity
            || ["nodeName", "runtimeClassName"].iter().any(|key| !pod.at(key).is_absent()),
        has_runtime_class: !pod.get("runtimeClassName").is_absent(),
        mounts_linux_path: pod
            .get("volumes")
            .items()
            .filter_map(|volume| volume.at("hostPath.path").text())
            .any(|path| LINUX_FOLDERS.iter().any(|folder| path.starts_with(folder))),
        tolerates_everything: pod.get("tolerations").items().any(is_blanket),
        host_network: reader.lenient(pod.get("hostNetwork")).into_claim().filter(|on| on.value),
        dns_policy: reader
            .keyword(pod.get("dnsPolicy"), |policy| policy.parse().ok())
            .or_default(DnsPolicy::ClusterFirst, "Kubernetes"),
        ndots: reader.lenient(options.get("ndots")).into_claim(),
        nameservers: reader.lenient_items(pod.at("dnsConfig.nameservers")),
        config_maps: containers.clone().flat_map(config_maps).collect(),
        searches: reader.lenient_items(pod.at("dnsConfig.searches")),
        has_own_names: !pod.at("dnsConfig.searches").is_absent(),
        images,
        dialled: containers
            .flat_map(|container| dialled(container))
            .filter(|name| !is_aliased(name))
            .collect(),
    };
    let has_only_own = workload.dns_policy.as_ref().is_some_and(|policy| policy.value == DnsPolicy::None);
    // Any other address may be a nameserver of the user's own.
    if let ([server], true) = (workload.nameservers.as_slice(), has_only_own)
        && server.value == STOCK_DNS
    {
        reader
            .claims
            .cluster_dns_settings
            .extend(ComponentSetting::of(Some(server.with(vec![server.value])), SettingName::PodDnsConfig));
    }
    reader.claims.workloads.push(workload);
}

fn os(reader: &Reader, pod: Field) -> Setting<Os> {
    let terms = pod.at(REQUIRED_TERMS);
    let is_about_os = |test: &Field| test.get("key").text().is_some_and(|key| OS_LABELS.contains(&key));
    let by_affinity =
        terms.items().flat_map(|term| term.get("matchExpressions").items()).filter(is_about_os).map(|test| {
            let is_one_os =
                test.get("operator").text() == Some("In") && test.get("values").items().count() == 1;
            if is_one_os { test.get("values").item(0) } else { Field::Unknown }
        });
    let selectors = OS_LABELS.map(|label| pod.get("nodeSelector").get(label));
    reader
        .keyword(selectors.into_iter().chain(by_affinity).reduce(Field::or).unwrap_or(Field::Unknown), |os| {
            os.parse().ok()
        })
}

fn words(container: Field) -> Vec<Word> {
    container
        .get("command")
        .items()
        .chain(container.get("args").items())
        .filter_map(|word| Word::of(word.node()?))
        .collect()
}

/// Reads a container that is a CNI's agent or another part of the cluster's network.
fn read_component(reader: &mut Reader, pod: Field, container: Field, at: Span) {
    let (name, image) = (
        container.get("name").text().unwrap_or_default(),
        container.get("image").outline().unwrap_or_default(),
    );
    let words = words(container);
    let program = words.first().map_or("", Word::program);
    let flags = || {
        let mut flags = Flags::parse(&words, container.get("args").place().unwrap_or(at), &flannel::SWITCHES);
        flags.map.mark.open |=
            !container.get("args").is_complete() || !container.get("command").is_complete();
        flags
    };
    if program == "flanneld" || (image.contains("flannel") && program.starts_with("--")) {
        flannel::read_container(reader, container, &flags());
    } else if name == "calico-node" && container.get("env").is_present() {
        calico::read_container(reader, container, at);
    } else if name == "tigera-operator" {
        calico::read_operator(reader, container, at);
    } else if name == "cilium-agent" {
        cilium::read_container(reader, container);
    } else if ["kube-proxy", "kube-apiserver", "kube-controller-manager", "etcd"].contains(&program) {
        kubeadm::read_component_flags(reader, program, &NamedValues(flags().map.field()));
    } else if image.contains("kube-vip") && !image.contains("cloud-provider") {
        kube_vip::read_container(reader, pod, container);
    } else if image.contains("dns-node-cache") {
        let addresses = reader.lenient_items(flags().list("localip").field());
        reader.claims.dns_caches.extend(addresses);
    }
}

/// The host names in a container's environment and arguments.
fn dialled(container: Field) -> Vec<Claim<String>> {
    let in_variable = |variable: Field| {
        Some(host_names::in_variable(variable.get("name").text()?, &Word::of(variable.get("value").node()?)?))
    };
    let in_variables = container.get("env").items().filter_map(in_variable).flatten();
    in_variables.chain(host_names::in_arguments(&words(container))).collect()
}

fn config_maps(container: Field) -> Vec<(String, Option<String>)> {
    let whole = container.get("envFrom").items().map(|source| source.get("configMapRef"));
    let by_key = container.get("env").items().map(|variable| variable.at("valueFrom.configMapKeyRef"));
    let named = |reference: Field| {
        Some((reference.get("name").text()?.to_owned(), reference.get("key").text().map(str::to_owned)))
    };
    whole.chain(by_key).filter_map(named).collect()
}

/// The hosts in the values of a ConfigMap, which a workload may take as variables or files.
pub fn read_config_map(reader: &mut Reader, name: &str, root: &Node) {
    let namespace = reader.lenient::<String>(root.at("metadata.namespace")).value().cloned();
    for entry in root.at("data").entries() {
        let hosts = match entry.node.outline() {
            Some(text) if !text.contains('\n') => {
                Word::of(&entry.node).map(|value| host_names::in_variable(&entry.key, &value))
            }
            Some(text) if text.contains(".svc.") => {
                reader.embedded(entry.field(), |_, file| host_names::in_file(file))
            }
            _ => None,
        };
        for host in hosts.into_iter().flatten() {
            reader.saw(FileKind::Workload);
            let (config_map, namespace, key) = (name.to_owned(), namespace.clone(), entry.key.clone());
            reader.claims.config_hosts.push(ConfigHost { config_map, namespace, key, host });
        }
    }
}

pub fn read_service(reader: &mut Reader, root: &Node) {
    let Some(name) = reader.lenient::<String>(root.at("metadata.name")).into_claim() else { return };
    reader.saw(FileKind::Workload);
    let namespace = reader.lenient::<String>(root.at("metadata.namespace")).value().cloned();
    let cluster_ip = reader.lenient::<IpAddr>(root.at("spec.clusterIP")).into_claim();
    if name.value == "kube-dns" && namespace.as_deref().is_none_or(|namespace| namespace == "kube-system") {
        // A dump gives the address twice, and the API server wants the two to agree.
        let repeated = reader
            .lenient::<IpAddr>(root.at("spec.clusterIPs").items().next().unwrap_or(Field::Unknown))
            .into_claim();
        for address in cluster_ip.into_iter().chain(repeated) {
            reader.claims.cluster_dns_settings.extend(ComponentSetting::of(
                Some(address.with(vec![address.value])),
                SettingName::DnsService,
            ));
        }
        return;
    }
    reader.claims.services.push(Service { at: name.origin.span, name: name.value, namespace, cluster_ip });
}

/// Whether an image is one of Microsoft's bases, or its tag names one. A word in its own name shows nothing.
fn has_windows_base(image: &str) -> bool {
    let last = image.rsplit('/').next().unwrap_or(image);
    let tag = last.split_once(':').map_or("", |(_, tag)| tag);
    let is_base = |base: &&str| tag.contains(base) || image.split(['/', ':', '@']).any(|part| part == *base);
    ["nanoserver", "servercore"].iter().any(is_base)
        || tag.contains("ltsc20")
        || image.strip_prefix("mcr.microsoft.com/windows").is_some_and(|rest| rest.starts_with(['/', ':']))
}
