"""The README's steps for an etcd node and for kube-vip, with real kubelets."""

import yaml

from lab.boot import specs
from lab.boot.cluster import BootedCluster, bare_hosts
from lab.boot.needs import boots
from lab.boot.node import Node
from lab.checks import refused, saw
from lab.cluster import ADMIN, PKI
from lab.experiments.boot import VIRTUAL_IP
from lab.specs import nodes

STATIC_POD = "/etc/kubernetes/manifests/kube-vip.yaml"
CLIENT_FILES = ["etcd/ca.crt", "apiserver-etcd-client.crt", "apiserver-etcd-client.key"]


def copy_client_files(etcd: Node, first: Node) -> None:
    """The README asks for this in words."""
    for name in CLIENT_FILES:
        first.write(f"{PKI}/{name}", etcd.read(f"{PKI}/{name}"), "600")


def holds_the_address(node: Node) -> bool:
    return bool(node.run("ip", "address", "show", "to", VIRTUAL_IP))


def init_fails_with_admin_conf(first: Node) -> None:
    first.run(f"nodes/{first.name}/kube-vip.sh", "--before-init")
    first.run("sed", "-i", "s/super-admin.conf/admin.conf/", STATIC_POD)
    init, *others = yaml.safe_load_all(first.read("kubeadm.yaml"))
    impatient = init | {"timeouts": {"kubernetesAPICall": "10s"}}
    first.write("/root/impatient.yaml", yaml.safe_dump_all([impatient, *others]))
    refused(first.attempt("kubeadm", "init", "--config=/root/impatient.yaml"), "upload-config")
    log = first.shell("tail -qn 1 /var/log/pods/*kube-vip*/*/*.log")
    assert "403" in log and not holds_the_address(first), log
    saw("with admin.conf from the start, kube-vip's stand-in is refused its Lease, and kubeadm init fails")
    first.run("kubeadm", "reset", "--force")


def the_readme_gives_a_cluster(cluster: BootedCluster, first: Node) -> None:
    cluster.follow_readme("Start the control plane")
    assert cluster.kubectl("config", "view", "-ojsonpath={..server}") == f"https://{VIRTUAL_IP}:6443"
    # The API's copy of a static pod may lag by a minute or so.
    mounted = f"--for=jsonpath={{.spec.volumes[0].hostPath.path}}={ADMIN}"
    cluster.wait_for("--namespace=kube-system", "wait", mounted, "--timeout=5s", f"pod/kube-vip-{first.name}")
    assert holds_the_address(first)
    saw(f"by the README, init succeeds, and the API answers at {VIRTUAL_IP} with the pod back on admin.conf")
    cluster.follow_readme("Install the pod network")
    cluster.wait_for("wait", "--for=condition=Ready", "--timeout=10s", f"node/{first.name}")
    assert [node["metadata"]["name"] for node in cluster.get("nodes")["items"]] == [first.name]
    assert not first.succeeds("pgrep", "-x", "etcd")
    saw(f"{first.name} is Ready with no etcd of its own, and the etcd node has not joined")


@boots()
def an_etcd_node_and_a_control_plane_node_with_kube_vip() -> None:
    control_plane, member = nodes(2)
    # Debian's etcd is older than kubeadm asks of an external one.
    older_etcd = {"kubeadm": {"nodeRegistration": {"ignorePreflightErrors": ["ExternalEtcdVersion"]}}}
    spec = specs.bootable(
        kubernetes={"virtualIP": VIRTUAL_IP, "virtualIPHolder": "kube-vip"},
        nodes=[control_plane | {"passThrough": older_etcd}, member | {"role": "etcd"}],
    )
    passed = dict(spec["passThrough"])
    passed["etcd"] = passed.pop("cluster")
    with bare_hosts(spec | {"passThrough": passed}) as cluster:
        first, etcd = cluster.running
        cluster.follow_readme("Prepare the machines")
        cluster.follow_readme("Set up etcd")
        copy_client_files(etcd, first)
        refused(first.attempt(f"nodes/{first.name}/kube-vip.sh"), "has not joined")
        init_fails_with_admin_conf(first)
        copy_client_files(etcd, first)
        the_readme_gives_a_cluster(cluster, first)


TRIALS = [an_etcd_node_and_a_control_plane_node_with_kube_vip]
