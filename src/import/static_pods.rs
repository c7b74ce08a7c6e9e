//! The kubeadm configuration that a running control plane's pods, certificate and kubeconfigs amount to.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::claims::{CertificateKind, San};
use crate::document::{Content, Document, Usage, Word};
use crate::lint::{Project, Reading};
use crate::releases::static_pods::{self, API_SERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER, StaticPod};
use crate::syntax::flags::Flags;
use crate::syntax::yaml::Yaml;
use crate::tree::{Field, Node};
use crate::values::{FromText, Host, Ranges, Version};

const STOCK_REGISTRIES: [&str; 2] = ["registry.k8s.io", "k8s.gcr.io"];

struct Pod<'a> {
    file: &'a Reading,
    spec: Field<'a>,
    container: Field<'a>,
    flags: Flags,
}

impl<'a> Pod<'a> {
    fn find(project: &'a Project, stock: &'a StaticPod) -> Option<Self> {
        Self::all(project, stock).next()
    }

    fn all(project: &'a Project, stock: &'a StaticPod) -> impl Iterator<Item = Self> {
        let of_object = move |file, object: &'a Node| {
            let (spec, container) = (object.at("spec"), object.at("spec.containers").items().next()?);
            let words =
                container.get("command").items().filter_map(|word| Word::of(word.node()?)).collect_vec();
            let (program, arguments) = words.split_first()?;
            let flags = Flags::parse(arguments, program.span, &[]);
            (program.program() == stock.program).then_some(Self { file, spec, container, flags })
        };
        // kubeadm keeps the manifests from before an upgrade below `tmp`.
        let current = project.readings().filter(|file| !file.source.name().contains("kubeadm-backup-"));
        current.flat_map(move |file| {
            let Some(Content::Yaml(yaml)) = &file.content else { return Vec::new() };
            let listed = yaml.roots().flat_map(|root| root.at("items").items().filter_map(Field::node));
            yaml.roots().chain(listed).filter_map(|object| of_object(file, object)).collect()
        })
    }

    fn copy(&self, flag: &str, document: &mut Node, path: &str) {
        self.flags.get(flag).node().into_iter().for_each(|value| document.put(path, value.clone().retyped()));
    }

    fn add_extras(&self, stock: &StaticPod, cluster: &mut Node) {
        for (name, value) in
            self.flags.given.iter().filter(|(name, value)| !stock.is_stock(name, &value.text))
        {
            let extras = cluster.path_mut(&format!("{}.extraArgs", stock.section), value.span);
            *extras.child_mut(name, value.span) = value.node();
        }
        let is_extra = |mount: &Field| {
            let name = mount.get("name").text().unwrap_or_default();
            stock.program != ETCD.program
                && !static_pods::VOLUMES.contains(&name)
                && !name.starts_with("etc-pki")
        };
        for mut volume in
            self.container.get("volumeMounts").items().filter(is_extra).filter_map(Field::node).cloned()
        {
            let mut volumes = self.spec.get("volumes").items();
            let own = volumes.find(|own| own.get("name").text() == volume.at("name").text());
            let Some(path) = own.and_then(|own| own.at("hostPath.path").node()) else { continue };
            volume.put("hostPath", path.clone());
            own.and_then(|own| own.at("hostPath.type").node().filter(|kind| kind.text() != Some("")))
                .into_iter()
                .for_each(|kind| volume.put("pathType", kind.clone()));
            cluster.path_mut(&format!("{}.extraVolumes", stock.section), path.span).push(volume);
        }
    }
}

/// The flags of one of the control plane's pods.
pub struct PodFlags {
    /// Its section of the ClusterConfiguration.
    pub section: &'static str,
    /// The values of a repeated flag have a blank between them.
    pub all: BTreeMap<String, String>,
    /// The names of those that kubeadm does not give it by itself.
    pub extra: Vec<String>,
}

pub fn flags(project: &Project) -> Vec<PodFlags> {
    let of_pod = |stock: &StaticPod, pod: Pod| {
        let given = || pod.flags.given.iter().map(|(name, value)| (name.to_string(), value.text.as_str()));
        PodFlags {
            section: stock.section,
            all: given()
                .into_group_map()
                .into_iter()
                .map(|(name, values)| (name, values.join(" ")))
                .collect(),
            extra: given()
                .filter(|(name, value)| !stock.is_stock(name, value))
                .map(|(name, _)| name)
                .collect(),
        }
    };
    let stocks = [&API_SERVER, &CONTROLLER_MANAGER, &SCHEDULER, &ETCD].into_iter();
    stocks.flat_map(|stock| Pod::all(project, stock).map(move |pod| of_pod(stock, pod))).collect()
}

/// Whether a SAN is one of those by which pods reach the API.
pub fn names_the_service(san: &San, services: Option<&Ranges>) -> bool {
    match san {
        San::Host(Host::Address(address)) => {
            services.iter().flat_map(|all| all.iter()).any(|range| range.contains(address))
        }
        _ => san.to_string() == "kubernetes" || san.to_string().starts_with("kubernetes.default"),
    }
}

/// `None` if the files have a kubeadm configuration of their own, or no API server.
pub fn configuration(project: &Project) -> Option<Document> {
    project.readings().all(|reading| !reading.defines_cluster()).then_some(())?;
    let api = Pod::find(project, &API_SERVER)?;
    let image = api.container.get("image").node()?;
    let (at, text) = (image.span, |text: &str| Node::from_json(text, image.span));
    let [mut init, mut cluster] = ["InitConfiguration", "ClusterConfiguration"].map(|kind| {
        Node::from_json(serde_json::json!({"apiVersion": "kubeadm.k8s.io/v1beta3", "kind": kind}), at)
    });
    if let Some(version) = image.text().and_then(Version::of_image) {
        cluster.put("kubernetesVersion", text(&format!("v{version}")));
    }
    if let Some((registry, _)) =
        image.text()?.rsplit_once('/').filter(|(own, _)| !STOCK_REGISTRIES.contains(own))
    {
        cluster.put("imageRepository", text(registry));
    }
    api.copy("advertise-address", &mut init, "localAPIEndpoint.advertiseAddress");
    api.copy("secure-port", &mut init, "localAPIEndpoint.bindPort");
    api.copy("service-cluster-ip-range", &mut cluster, "networking.serviceSubnet");
    let issuer = api.flags.get("service-account-issuer").text().unwrap_or_default();
    if let Some(domain) = issuer.strip_prefix(static_pods::ISSUER_PREFIX) {
        cluster.put("networking.dnsDomain", text(domain));
    }
    api.add_extras(&API_SERVER, &mut cluster);
    if let Some(controller) = Pod::find(project, &CONTROLLER_MANAGER) {
        controller.copy("cluster-cidr", &mut cluster, "networking.podSubnet");
        controller.copy("cluster-name", &mut cluster, "clusterName");
        controller.add_extras(&CONTROLLER_MANAGER, &mut cluster);
    }
    Pod::find(project, &SCHEDULER).inspect(|scheduler| scheduler.add_extras(&SCHEDULER, &mut cluster));
    if let Some(etcd) = Pod::find(project, &ETCD) {
        etcd.copy("name", &mut init, "nodeRegistration.name");
        etcd.copy("data-dir", &mut cluster, "etcd.local.dataDir");
        etcd.add_extras(&ETCD, &mut cluster);
    } else if api.flags.get("etcd-servers").text().is_some_and(|urls| !urls.contains("127.0.0.1")) {
        cluster.put("etcd.external.endpoints", api.flags.list("etcd-servers"));
        for (flag, key) in
            [("etcd-cafile", "caFile"), ("etcd-certfile", "certFile"), ("etcd-keyfile", "keyFile")]
        {
            api.copy(flag, &mut cluster, &format!("etcd.external.{key}"));
        }
    }
    api.spec.get("nodeName").node().inspect(|name| init.put("nodeRegistration.name", (*name).clone()));
    add_names(project, &init, &mut cluster);
    let content = Content::Yaml(Yaml::of_roots([init, cluster], at));
    Some(Document::new(content, api.file.source.id, Usage::Loose))
}

/// The endpoint that the kubeconfigs dial, and the names that the certificate has beyond kubeadm's own.
fn add_names(project: &Project, init: &Node, cluster: &mut Node) {
    let own = ["localAPIEndpoint.advertiseAddress", "nodeRegistration.name"].map(|path| init.at(path).text());
    let model = project.model();
    let is_own = |host: &Host| {
        own.contains(&Some(&host.to_string())) || host.address().is_some_and(|own| own.is_loopback())
    };
    if let Some(dial) = model.configured_api_dials().find(|dial| !is_own(&dial.host.value)) {
        let url = project.workspace.sources.text(dial.host.origin.span);
        let endpoint = url.trim_matches(['"', '\'', '/']).trim_start_matches("https://");
        cluster.put("controlPlaneEndpoint", Node::from_json(endpoint, dial.host.origin.span));
    }
    let services =
        cluster.at("networking.serviceSubnet").text().and_then(|text| Ranges::from_text(text).ok());
    let is_stock = |san: &San| {
        matches!(san, San::Host(host) if is_own(host)) || names_the_service(san, services.as_ref())
    };
    for certificate in model.issued(CertificateKind::ApiServer).take(1) {
        for san in certificate.sans.0.iter().filter(|san| !is_stock(san)).map(San::to_string).sorted() {
            cluster.path_mut("apiServer.certSANs", certificate.at).push(Node::from_json(san, certificate.at));
        }
    }
}
