"""The README's commands for joining nodes, as far as they go without a kubelet."""

import re

from tests.real import tools

from lab import kubeplumb, specs
from lab.checks import refused, saw, until
from lab.cluster import ADMIN, PKI, Cluster, in_folder, manifest_of
from lab.kubeplumb import Rendered
from lab.topology import Topology

ENDPOINT, BALANCER = "api.lab.test", "198.51.100.1"
SPEC = specs.on_one_lan({"endpoint": f"{ENDPOINT}:8443"}, nodes=specs.nodes(3, control_planes=2))
SECOND, WORKER = "node-2", "node-3"
# The checks of the machine fail for want of a runtime. Discovery and the check of the cluster still count.
PREFLIGHT = "phase preflight --ignore-preflight-errors=all"


class Joining:
    """A cluster with its pod network applied, and the secrets that the README's commands print."""

    def __init__(self, rendered: Rendered) -> None:
        self.topology = Topology(SPEC)
        self.topology.name(ENDPOINT, BALANCER)
        self.topology.forward(BALANCER, 8443, f"{self.topology.nodes['node-1'].address}:6443")
        self.cluster = Cluster(self.topology, rendered)
        # It signs the cluster's description with each token, which discovery checks.
        self.cluster.start_controller_manager()
        for block in rendered.commands("Install the pod network"):
            self._on_first(block)
        create_token, upload_certificates, self._scripts = rendered.commands("Join the other nodes")
        printed = re.search(
            r"--token (\S+) --discovery-token-ca-cert-hash (\S+)", self._on_first(create_token)
        )
        assert printed, "kubeadm printed no join command"
        self.secrets = {
            "KUBEADM_TOKEN": printed[1],
            "KUBEADM_CA_CERT_HASH": printed[2],
            "KUBEADM_CERTIFICATE_KEY": self._on_first(upload_certificates).split()[-1],
        }
        signature = f"jws-kubeconfig-{printed[1].split('.')[0]}"
        until(
            signature,
            lambda: signature in self.cluster.get("configmap/cluster-info", "-nkube-public")["data"],
        )

    def _on_first(self, script: str) -> str:
        return self.cluster.first.run(*in_folder(self.cluster.rendered, script), env={"KUBECONFIG": ADMIN})

    def join(self, name: str, arguments: str, **secrets: str) -> tools.Result:
        [script] = [line for line in self._scripts.splitlines() if f"/{name}/" in line]
        command = in_folder(self.cluster.rendered, f"{script} {arguments}")
        return self.topology.nodes[name].attempt(*command, env=self.secrets | secrets)


def nodes_discover_the_cluster_and_get_certificates() -> None:
    rendered = kubeplumb.render(SPEC)
    kubeplumb.lints_clean(rendered.folder.parent)
    joining = Joining(rendered)
    assert "Reading configuration from" in tools.succeeded(joining.join(WORKER, PREFLIGHT))
    saw(f"{WORKER} discovers the cluster through {ENDPOINT}:8443 and reads its configuration")
    refused(joining.join(WORKER, PREFLIGHT, KUBEADM_CA_CERT_HASH=f"sha256:{'0' * 64}"), "are pinned")
    saw("with another CA's hash, it refuses the cluster")

    # Having accepted the cluster, a control-plane node's preflight pulls images, which needs a runtime.
    refused(joining.join(SECOND, PREFLIGHT), "[preflight] Pulling images")
    tools.succeeded(joining.join(SECOND, "phase control-plane-prepare all"))
    first, second = joining.cluster.first, joining.topology.nodes[SECOND]
    for certificate, authority, option, host in [
        ("apiserver", "ca", "-verify_hostname", ENDPOINT),
        ("apiserver", "ca", "-verify_ip", second.address),
        ("etcd/server", "etcd/ca", "-verify_hostname", SECOND),
        ("etcd/peer", "etcd/ca", "-verify_ip", second.address),
    ]:
        trusted = first.file(f"{PKI}/{authority}.crt")
        second.run("openssl", "verify", "-CAfile", trusted, option, host, f"{PKI}/{certificate}.crt")
    # The certificates name every control-plane node, so they cannot show a wrong address in join.yaml.
    manifest = manifest_of(second, "kube-apiserver").read_text("utf-8")
    assert f"--advertise-address={second.address}\n" in manifest, f"{SECOND} advertises another address"
    second.run("kubectl", f"--kubeconfig={ADMIN}", "get", "daemonset/kube-flannel-ds", "-nkube-flannel")
    saw(f"{SECOND} has API and etcd certificates from the cluster's CAs, and an admin.conf that works")


def without_an_endpoint_a_control_plane_node_is_refused() -> None:
    rendered = kubeplumb.render(SPEC)
    rendered.edit(r"controlPlaneEndpoint: .*\n", "")
    with kubeplumb.predicts("kubeadm/join-without-endpoint", rendered.folder):
        joining = Joining(rendered)
        refused(joining.join(SECOND, PREFLIGHT), "unable to add a new control plane instance")
        tools.succeeded(joining.join(WORKER, PREFLIGHT))
        saw(f'{SECOND} stops with "unable to add a new control plane instance"; the worker passes')


TRIALS = [
    nodes_discover_the_cluster_and_get_certificates,
    without_an_endpoint_a_control_plane_node_is_refused,
]
