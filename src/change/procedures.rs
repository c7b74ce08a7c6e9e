//! The procedures that several topics share. Each can be run twice.

use std::net::SocketAddr;

use super::files::Part;
use super::fleet::{Host, Target};
use super::prelude::*;
use crate::releases::kubernetes::{self, ADMIN_CONF};
use crate::render::shell;

pub const KUBELET_IS_HEALTHY: &str = "curl --fail --silent http://127.0.0.1:10248/healthz";
const API_MANIFEST: &str = "/etc/kubernetes/manifests/kube-apiserver.yaml";
pub const ETCDCTL: &str = "etcdctl --cacert /etc/kubernetes/pki/etcd/ca.crt \
    --cert /etc/kubernetes/pki/etcd/healthcheck-client.crt --key /etc/kubernetes/pki/etcd/healthcheck-client.key";

/// What a node undergoes while it is drained.
#[derive(Clone, Copy, PartialEq)]
pub enum Renewal {
    /// Nothing more: its pods are made anew.
    Pods,
    /// This also clears devices, routes and rules.
    Reboot,
}

pub fn is_ready(node: &str) -> String {
    format!("kubectl wait --for=condition=Ready --timeout=5m node/{node}")
}

/// kubeadm drops a node's patches unless it is given them each time.
pub fn patches(node: &Target) -> String {
    let given =
        node.host.plan.kubelet_patch.as_ref().map(|_| format!(" --patches nodes/{}/patches", node.name));
    given.unwrap_or_default()
}

impl<'a> Comparison<'a> {
    /// On each control-plane node that stays. A spec need not list them.
    pub fn on_control_plane(&self, steps: impl Fn(&str, Option<Host>) -> Vec<Step>) -> Vec<Step> {
        let hosts = self.fleet.staying_as(Role::ControlPlane).collect_vec();
        match hosts.is_empty() {
            true => steps("each control-plane node", None),
            false => hosts.into_iter().flat_map(|host| steps(host.name(), Some(host))).collect(),
        }
    }

    pub fn linux_nodes(&self) -> impl Iterator<Item = Host<'a>> {
        self.fleet.staying().filter(|host| host.is_linux_node())
    }

    /// kubeadm hands the shell's proxy variables on to the pods that it writes.
    pub fn kubeadm(&self, arguments: &str) -> String {
        let proxy = self
            .new
            .settings
            .spec
            .http_proxy
            .as_ref()
            .map(|_| "set -a; . /etc/kubernetes/proxy.env; set +a\n");
        format!("{}kubeadm {arguments}", proxy.unwrap_or_default())
    }

    /// What users notice while the API servers restart.
    pub fn api_effect(&self) -> &'static str {
        match self.fleet.staying_as(Role::ControlPlane).count() {
            0 | 1 => "The API pauses while its pod restarts, and workloads keep running.",
            _ => "One control-plane node restarts its pods at a time, so the API stays up.",
        }
    }

    pub fn own_api_server(&self, host: Option<Host>) -> String {
        let port = self.new.settings.api_port.value;
        host.map_or(format!("127.0.0.1:{port}"), |host| {
            SocketAddr::new(host.machine.address().value, port).to_string()
        })
    }

    fn api_is_ready(&self, kubectl: &str, host: Option<Host>) -> String {
        let path = kubernetes::health_path(self.new.settings.release());
        format!(
            "{kubectl} --server {} get --raw {path}",
            shell(&format!("https://{}", self.own_api_server(host)))
        )
    }

    /// A restarted kubelet is healthy, and its node Ready, some seconds before it replaces any static pod whose hash it
    /// now computes differently. The next step must not meet that, nor take down a second member.
    pub fn kubelet_has_settled(&self, host: Option<Host>) -> String {
        self.kubelet_has_settled_by("kubectl", host)
    }

    fn kubelet_has_settled_by(&self, kubectl: &str, host: Option<Host>) -> String {
        let api = format!("sleep 30 && {}", self.api_is_ready(kubectl, host));
        match host.map(|host| host.role()) {
            Some(Role::Worker | Role::Etcd) => KUBELET_IS_HEALTHY.to_owned(),
            Some(Role::ControlPlane) => format!("{KUBELET_IS_HEALTHY} && {api}"),
            None => format!("{KUBELET_IS_HEALTHY} && if test -e {API_MANIFEST}; then {api}; fi"),
        }
    }

    pub fn prepare_hosts(&self) -> Procedure {
        // The others stop talking to a node that leaves, which would then take the address too.
        let leaving = self.fleet.removed.iter().filter(|host| host.role() == Role::ControlPlane);
        let released = leaving.filter(|_| self.old.has_keepalived()).map(|host| {
            step(
                host.name(),
                "systemctl disable --now keepalived haproxy",
                "! systemctl is-active keepalived",
            )
        });
        let hosts =
            self.fleet.staying().filter(|host| host.os() == Os::Linux && self.files.differ(Part::Hosts));
        let prepared = self.fleet.each(hosts, |node| vec![prepare(node)]);
        Procedure::new("Bring the hosts up to date", released.chain(prepared))
    }

    /// A command that finds a new value of the document, or else the version, in kube-system's ConfigMaps.
    fn is_stored(&self, document: Document, maps: &str) -> String {
        let mark = self.differences(document, "").into_iter().find_map(|own| {
            let value = own.new.as_deref()?;
            let entry = own.path.split_once("SANs.").or_else(|| own.path.split_once("xtraArgs."));
            // kubeadm may write any other value in a form of its own.
            let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._/:".contains(&byte))
                && !["", "0", "false"].contains(&value);
            let key = own.path.rsplit('.').next()?;
            entry.map(|(_, name)| name.to_owned()).or(is_plain.then(|| format!("{key}: {value}")))
        });
        let mark = mark.unwrap_or_else(|| format!("v{}", self.new.settings.version));
        format!(
            "kubectl --namespace kube-system get {maps} --output yaml | tr -d '\"' | grep -F -e {}",
            shell(&mark)
        )
    }

    pub fn upload(&self) -> Procedure {
        let upload = step(
            self.fleet.admin(),
            "kubeadm init phase upload-config kubeadm --config kubeadm.yaml",
            self.is_stored(Document::Cluster, "configmap kubeadm-config"),
        );
        Procedure::new("Store kubeadm's configuration, which upgrades and joins read", [upload])
    }

    /// `init phase` would write the first node's address on every node. This takes each node's own, and rolls back.
    pub fn rewrite_control_plane(&self) -> Procedure {
        let mut etcd = ["etcd.local", "imageRepository"]
            .into_iter()
            .flat_map(|path| self.differences(Document::Cluster, path));
        let keeps_etcd = etcd.all(|own| own.path.contains("SANs."));
        let etcd = if keeps_etcd { " --etcd-upgrade=false" } else { "" };
        let steps = self.on_control_plane(|on, host| {
            let run =
                self.kubeadm(&format!("upgrade node phase control-plane --certificate-renewal=false{etcd}"));
            vec![step(on, run, self.api_is_ready("kubectl", host))]
        });
        Procedure::new("Rewrite the control plane's pods", steps)
    }

    pub fn upload_kubelet_settings(&self) -> Procedure {
        let upload = step(
            self.fleet.admin(),
            "kubeadm init phase upload-config kubelet --config kubeadm.yaml",
            self.is_stored(Document::Kubelet, "configmaps"),
        );
        Procedure::new("Store the kubelets' settings, which upgrades and joins read", [upload])
    }

    pub fn reconfigure_kubelets(&self, hosts: impl IntoIterator<Item = Host<'a>>) -> Procedure {
        let run = |patches: &str| {
            format!("kubeadm upgrade node phase kubelet-config{patches}\nsystemctl restart kubelet")
        };
        let steps = match self.new.nodes.is_empty() {
            true => vec![step("each node", run(""), self.kubelet_has_settled(None))],
            false => self.fleet.each(hosts, |node| match node.host.os() {
                Os::Linux => {
                    vec![step(node.on, run(&patches(node)), self.kubelet_has_settled(Some(node.host)))]
                }
                Os::Windows => self.rejoin(node),
            }),
        };
        Procedure::new("Give the kubelets their settings", steps)
    }

    pub fn rewrite_kube_proxy(&self) -> Procedure {
        let run = self.kubeadm("init phase addon kube-proxy --config kubeadm.yaml");
        let steps = [self.restart(&run, "kube-system", "daemonset/kube-proxy")];
        Procedure::new(
            "Rewrite and restart kube-proxy",
            steps.into_iter().filter(|_| self.new.settings.has_kube_proxy()),
        )
    }

    /// A changed ConfigMap restarts no pod.
    pub fn restart(&self, first: &str, namespace: &str, workload: &str) -> Step {
        let rollout = |verb: &str| format!("kubectl --namespace {namespace} rollout {verb} {workload}");
        let run = format!("{first}\n{}", rollout("restart"));
        step(self.fleet.admin(), run.trim_start(), format!("{} --timeout=10m", rollout("status")))
    }

    pub fn drain(&self, node: &str) -> Step {
        // The pods of a node that is down never confirm their end.
        let patience = if self.old.settings.release() >= kubernetes::DRAIN_SKIPS_WAIT {
            " --skip-wait-for-delete-timeout=120"
        } else {
            ""
        };
        let data = if self.old.settings.release() >= kubernetes::DRAIN_NAMES_EMPTY_DIR {
            "emptydir"
        } else {
            "local"
        };
        step(
            self.fleet.admin(),
            format!("kubectl drain {node} --ignore-daemonsets --delete-{data}-data{patience}"),
            format!("kubectl get node {node} | grep SchedulingDisabled"),
        )
    }

    pub fn uncordon(&self, node: &str) -> Step {
        step(self.fleet.admin(), format!("kubectl uncordon {node}"), is_ready(node))
    }

    /// Drains one node after another.
    pub fn drain_each(&self, renewal: Renewal) -> Procedure {
        let reboots = renewal == Renewal::Reboot;
        let steps = self.fleet.each(self.linux_nodes(), |node| {
            // The check runs in a new shell, in which nothing is exported.
            let kubectl = format!("kubectl --kubeconfig {ADMIN_CONF}");
            let is_back = self.kubelet_has_settled_by(&kubectl, Some(node.host));
            let reboot = reboots.then(|| Step { check: is_back, ..step(node.on, "systemctl reboot", "") });
            [self.drain(node.name)].into_iter().chain(reboot).chain([self.uncordon(node.name)]).collect()
        });
        Procedure::new(
            if reboots { "Drain and reboot each node" } else { "Recreate the pods of each node" },
            steps,
        )
    }

    pub fn rejoin_windows_nodes(&self) -> Procedure {
        let hosts = self.fleet.staying().filter(|host| host.os() == Os::Windows);
        Procedure::new("Set up each Windows node anew", self.fleet.each(hosts, |node| self.rejoin(node)))
    }

    /// For a change that reaches them only if their files differ.
    pub fn refresh_windows_nodes(&self) -> Option<Procedure> {
        self.files.differ(Part::Windows).then(|| self.rejoin_windows_nodes())
    }

    pub fn rejoin(&self, node: &Target) -> Vec<Step> {
        [self.leave(node), self.join(node)].concat()
    }
}

pub fn prepare(node: &Target) -> Step {
    let script = format!("nodes/{}/prepare.sh", node.name);
    step(node.on, &script, format!("{script} --check"))
}
