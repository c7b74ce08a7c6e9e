//! What Kubespray's roles make of an inventory's variables, as far as the cluster's network goes.

use serde_json::json;

use crate::document::{Content, Release};
use crate::releases::kubernetes::KubeadmApi;
use crate::resolve::jinja::{self, Scope};
use crate::resolve::run::Run;
use crate::resolve::value::Value;
use crate::source::{Span, Text, Why};
use crate::syntax::yaml::Yaml;
use crate::tree::Node;
use crate::values::{Family, FromText, Version};

/// The variables of a control-plane host. `at` stands for whatever no variable says.
pub struct Variables<'a, 'r> {
    pub run: &'a mut Run<'r>,
    pub scope: &'a mut dyn Scope,
    pub at: Span,
}

impl Variables<'_, '_> {
    pub fn give_objects(&mut self) {
        let plugin = self.value("kube_network_plugin").unwrap_or(Value::Null);
        let mut objects = vec![self.cluster_configuration(plugin.known()), self.kubelet_configuration()];
        objects.extend(self.dns_service());
        objects.extend(self.kube_vip());
        objects.extend(self.balancer_pools());
        match plugin.known() {
            Some("calico") => objects.extend(self.calico_pools()),
            Some("flannel") => objects.push(self.flannel_net_conf()),
            Some("cilium") => {
                let release = self.cilium_release();
                self.run.give(Content::Release(Box::new(release)), self.at);
            }
            _ => {}
        }
        for object in objects {
            self.run.give(Content::Yaml(Yaml::of_roots([object], self.at)), self.at);
        }
    }

    /// A variable, or a key of one after a dot. Kubespray takes an empty one for none.
    fn value(&mut self, path: &str) -> Option<Value> {
        let mut keys = path.split('.');
        let variable = self.scope.variable(self.run, keys.next()?, self.at)?;
        let member = |value: Value, key| match value {
            Value::Unknown(_) => Some(value),
            _ => value.get(key).cloned(),
        };
        keys.try_fold(variable, member).filter(|value| *value != Value::Null && value.known() != Some(""))
    }

    fn is_on(&mut self, name: &str) -> Option<bool> {
        jinja::condition(
            self.run,
            self.scope,
            &Text::stock(&format!("{name} | default(false) | bool"), self.at),
        )
    }

    fn says(&mut self, name: &str, wanted: &str) -> bool {
        self.value(name).is_some_and(|value| value.known() == Some(wanted))
    }

    fn node(&self, value: &Value) -> Node {
        // A template prints its values, so a quoted number is a number there.
        let mut node = value.to_node(self.run.sources, self.at).retyped();
        node.mark.default_of = value.text().filter(|text| text.is_stock()).map(|_| "Kubespray");
        node
    }

    /// Puts the first of these variables that is set at a dotted path.
    fn put(&mut self, object: &mut Node, path: &str, names: &[&str]) {
        if let Some(value) = names.iter().find_map(|name| self.value(name)) {
            object.put(path, self.node(&value));
        }
    }

    fn families(&mut self) -> Vec<Family> {
        let is_used = |family: &Family| self.is_on(family.pick("ipv4_stack", "ipv6_stack")) == Some(true);
        Family::BOTH.into_iter().filter(is_used).collect()
    }

    /// A variable's value for each address family, with commas between.
    fn ranges(&mut self, name: &str) -> Node {
        let families = self.families();
        let of_family = |family| self.value(&with_family(name, family))?.text().cloned();
        let ranges: Vec<Text> = families.into_iter().filter_map(of_family).collect();
        self.node(&Text::join(&ranges, ",").into())
    }

    fn object(&self, api: &str, kind: &str) -> Node {
        Node::from_json(json!({"apiVersion": api, "kind": kind}), self.at)
    }

    fn cluster_configuration(&mut self, plugin: Option<&str>) -> Node {
        let version = self.value("kube_version").unwrap_or_else(|| Value::unknown(self.at, Why::Undefined));
        let release = version.known().and_then(|text| Version::from_text(text).ok());
        let api = release.map_or(KubeadmApi::V1beta4, |version| KubeadmApi::for_release(version.release));
        let mut config = self.object(&api.api_version(), "ClusterConfiguration");
        config.put("kubernetesVersion", self.node(&version));
        self.put(&mut config, "networking.dnsDomain", &["dns_domain"]);
        config.put("networking.serviceSubnet", self.ranges("kube_service_addresses"));
        if plugin != Some("kube-ovn") {
            config.put("networking.podSubnet", self.ranges("kube_pods_subnet"));
        }
        self.put_block_flags(&mut config, plugin, api);
        self.put_api_names(&mut config);
        // The roles set more than is modelled here.
        config.open_maps();
        config
    }

    fn put_block_flags(&mut self, config: &mut Node, plugin: Option<&str>, api: KubeadmApi) {
        let cuts_own_blocks = match plugin {
            Some("calico") => self.is_on("calico_ipam_host_local") != Some(true),
            Some("cilium") => self.says("cilium_ipam_mode", "cluster-pool"),
            _ => false,
        };
        let mut flags = Vec::new();
        if cuts_own_blocks {
            flags.push(("allocate-node-cidrs", Text::stock("false", self.at).into()));
        }
        for family in self.families().into_iter().filter(|_| !cuts_own_blocks) {
            let size = self.value(&with_family("kube_network_node_prefix", family));
            let flag = family.pick("node-cidr-mask-size-ipv4", "node-cidr-mask-size-ipv6");
            flags.extend(size.and_then(|size| Some((flag, Value::from(size.text()?.clone())))));
        }
        for (name, value) in flags {
            let value = value.to_node(self.run.sources, self.at);
            let arguments = config.path_mut("controllerManager.extraArgs", self.at);
            if api < KubeadmApi::V1beta4 {
                arguments.put(name, value);
            } else {
                let mut flag = Node::from_json(json!({"name": name}), value.span);
                flag.put("value", value);
                arguments.push(flag);
            }
        }
    }

    fn put_api_names(&mut self, config: &mut Node) {
        let names = ["apiserver_loadbalancer_domain_name", "loadbalancer_apiserver.address"];
        config.put("controlPlaneEndpoint", self.node(&Value::unknown(self.at, Why::Fact)));
        if self.value("loadbalancer_apiserver").is_some() {
            let mut first =
                |names: [&str; 2]| names.iter().find_map(|name| self.value(name)?.text().cloned());
            let parts = [first(names), first(["loadbalancer_apiserver.port", "kube_apiserver_port"])];
            if let [Some(host), Some(port)] = parts {
                config.put("controlPlaneEndpoint", self.node(&Text::join([&host, &port], ":").into()));
            }
        }
        let lists = ["supplementary_addresses_in_ssl_keys", "kube_vip_address"];
        let mut sans: Vec<Value> = names.iter().chain(&lists).filter_map(|name| self.value(name)).collect();
        // The roles add each control plane's names and addresses, which they gather.
        sans.push(Value::unknown(self.at, Why::Fact));
        for san in sans.iter().flat_map(|value| {
            if value.text().is_some() { std::slice::from_ref(value) } else { value.items() }
        }) {
            config.path_mut("apiServer.certSANs", self.at).push(self.node(san));
        }
    }

    fn kubelet_configuration(&mut self) -> Node {
        let mut config = self.object("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration");
        self.put(&mut config, "maxPods", &["kubelet_max_pods"]);
        self.put(&mut config, "clusterDomain", &["dns_domain"]);
        // Its node-local cache listens where the kubelet is told, so only a server of the user's can be wrong.
        if self.is_on("enable_nodelocaldns") == Some(false) && self.says("dns_mode", "manual") {
            let server = self.value("manual_dns_server").map(|server| self.node(&server));
            server.into_iter().for_each(|server| config.path_mut("clusterDNS", self.at).push(server));
        }
        config.open_maps();
        config
    }

    fn dns_service(&mut self) -> Option<Node> {
        self.value("skydns_server")?.known()?;
        let mut service = self.object("v1", "Service");
        service.put(
            "metadata",
            Node::from_json(json!({"name": "coredns", "namespace": "kube-system"}), self.at),
        );
        self.put(&mut service, "spec.clusterIP", &["skydns_server"]);
        Some(service)
    }

    fn kube_vip(&mut self) -> Option<Node> {
        (self.is_on("kube_vip_enabled")? && self.is_on("kube_vip_controlplane_enabled")?).then_some(())?;
        let mut address = Node::from_json(json!({"name": "address"}), self.at);
        self.put(&mut address, "value", &["kube_vip_address"]);
        let container =
            json!({"name": "kube-vip", "image": "kube-vip", "env": [{"name": "cp_enable", "value": "true"}]});
        let mut container = Node::from_json(container, self.at);
        container.path_mut("env", self.at).push(address);
        let mut pod = self.object("v1", "Pod");
        pod.put("metadata.name", Node::string("kube-vip", self.at));
        pod.path_mut("spec.containers", self.at).push(container);
        Some(pod)
    }

    fn balancer_pools(&mut self) -> Vec<Node> {
        if self.is_on("metallb_enabled") != Some(true) {
            return Vec::new();
        }
        let pools = self.value("metallb_config.address_pools").unwrap_or(Value::Null);
        let older = self.value("metallb_ip_range").filter(|_| pools == Value::Null);
        let is_automatic = |pool: &&Value| pool.get("auto_assign") != Some(&Value::Bool(false));
        let pools = pools.entries().iter().map(|(_, pool)| pool).filter(is_automatic);
        let object = |ranges: &Value| {
            let mut pool = self.object("metallb.io/v1beta1", "IPAddressPool");
            pool.put("spec.addresses", self.node(ranges));
            pool
        };
        pools.filter_map(|pool| pool.get("ip_range")).chain(&older).map(object).collect()
    }

    fn calico_pools(&mut self) -> Vec<Node> {
        let families = self.families();
        let pool = |family| {
            let mut pool = self.object("projectcalico.org/v3", "IPPool");
            let mut put = |path, names: &[&str]| {
                let names: Vec<String> = names.iter().map(|name| with_family(name, family)).collect();
                self.put(&mut pool, path, &names.iter().map(String::as_str).collect::<Vec<_>>());
            };
            put("spec.cidr", &["calico_pool_cidr", "kube_pods_subnet"]);
            put("spec.blockSize", &["calico_pool_blocksize"]);
            put("spec.ipipMode", &["calico_ipip_mode"]);
            put("spec.vxlanMode", &["calico_vxlan_mode"]);
            pool.open_maps();
            pool
        };
        families.into_iter().map(pool).collect()
    }

    fn flannel_net_conf(&mut self) -> Node {
        let mut conf = Node::empty_map(self.at);
        for family in self.families() {
            let name = with_family("kube_pods_subnet", family);
            self.put(&mut conf, family.pick("Network", "IPv6Network"), &[&name]);
        }
        self.put(&mut conf, "Backend.Type", &["flannel_backend_type"]);
        conf.open_maps();
        conf
    }

    fn cilium_release(&mut self) -> Release {
        let mut release = Release::new("cilium", self.at);
        release.is_partial = true;
        let values = &mut release.values;
        self.put(values, "ipam.mode", &["cilium_ipam_mode"]);
        for family in self.families() {
            let key = |key| format!("ipam.operator.clusterPoolIP{}{key}", family.pick("v4", "v6"));
            let mut first =
                |names: [&str; 2]| names.iter().find_map(|name| self.value(&with_family(name, family)));
            let range = first(["cilium_pool_cidr", "kube_pods_subnet"]);
            let size = first(["cilium_pool_mask_size", "kube_network_node_prefix"]);
            if let Some(range) = range.map(|range| self.node(&range)) {
                values.path_mut(&key("PodCIDRList"), range.span).push(range);
            }
            size.iter().for_each(|size| values.put(&key("MaskSize"), self.node(size)));
            let native = with_family("cilium_native_routing_cidr", family);
            self.put(values, family.pick("ipv4NativeRoutingCIDR", "ipv6NativeRoutingCIDR"), &[&native]);
        }
        release
    }
}

fn with_family(name: &str, family: Family) -> String {
    format!("{name}{}", family.pick("", "_ipv6"))
}
