"""The steps of `kubeplumb diff`, run as printed on a booted cluster, which must then be what the new spec says."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.real.tools import Spec

from lab import kubeplumb, programs
from lab.boot import specs
from lab.boot.cluster import PROBE_PORT, BootedCluster, booted
from lab.boot.needs import boots
from lab.boot.readme import Step
from lab.checks import saw, until
from lab.diagnose.clinic import collected
from lab.specs import nodes

EARLIER, SAN, VIRTUAL_IP = "1.33.4", "later.lab.test", "192.168.50.100"
DOMAIN = "lab.internal"
CHECK_SECONDS = 300


def drift(cluster: BootedCluster, spec: Spec) -> list[str]:
    """The keys in which the nodes' own evidence differs from a spec."""
    outputs = [collected(node) for node in cluster.running]
    folder = kubeplumb.saved("empty", "").parent
    for output in outputs:
        output.rename(folder / output.name)
    changes = kubeplumb.answer("diff", folder, kubeplumb.saved_spec(spec))["changes"]
    return [f"{change['key']}: {change['summary']}" for change in changes]


def passes(cluster: BootedCluster, check: Step) -> bool:
    return cluster.operator.attempt(check).returncode == 0


def follow(cluster: BootedCluster, old: Path) -> int:
    """Runs each step and waits for its check. Returns how many there were."""
    changes = kubeplumb.answer("diff", old, cluster.rendered.folder.parent / "cluster.yaml")["changes"]
    steps = [step for change in changes for step in change["steps"]]
    for step in steps:
        cluster.operator.run(Step("", step["on"], step["run"]))
        check = Step("", step["on"], step["check"])
        until(f"`{check.script}` on {check.node}", partial(passes, cluster, check), CHECK_SECONDS)
    return len(steps)


@contextmanager
def changed(cluster: BootedCluster, what: str, shown_by: str, **keys: object) -> Iterator[None]:
    """`shown_by` is what the drift must mention before the steps. After them there must be none."""
    start, old, spec = time.monotonic(), cluster.rendered.folder, specs.merged(cluster.spec, keys)
    before = drift(cluster, spec)
    assert any(shown_by in line for line in before), f"the drift does not show {shown_by}: {before}"
    cluster.render(spec)
    names = [node["name"] for node in spec["nodes"]]
    for node in spec["nodes"]:
        if node["name"] not in cluster.nodes:
            cluster.add_host(node)
    count = follow(cluster, old)
    for host in cluster.running:
        if host.name not in names:
            host.power_off()
    cluster.wait_until_ready()
    assert sorted(node["metadata"]["name"] for node in cluster.get("nodes")["items"]) == sorted(names)
    yield
    assert not (after := drift(cluster, spec)), f"the cluster still differs: {after}"
    for host in cluster.running:
        host.run(f"nodes/{host.name}/prepare.sh", "--check")
    saw(f"{what}: after {count} steps, the cluster matches the spec ({time.monotonic() - start:.0f} s)")


def has_api_flag(cluster: BootedCluster) -> bool:
    return "--max-requests-inflight=450" in cluster.nodes["node-1"].run("pgrep", "-a", "kube-apiserver")


def pod_limits(cluster: BootedCluster) -> set[str]:
    return {node["status"]["capacity"]["pods"] for node in cluster.get("nodes")["items"]}


def pods_talk(cluster: BootedCluster, one: str, other: str, name: str = "web") -> None:
    client, server = cluster.start_probe("client", one), cluster.start_probe("server", other)
    cluster.kubectl("expose", "pod/server", "--name=web", f"--port={PROBE_PORT}")
    until("the Service", lambda: client.fetch(name) == server.name)
    saw(f"a pod on {one} reaches a Service on {other} by name")


@boots(EARLIER, programs.KUBERNETES)
def settings_and_workers_change_and_outlast_an_upgrade() -> None:
    with booted(specs.bootable(EARLIER)) as cluster:
        assert not (found := drift(cluster, cluster.spec)), f"a fresh cluster differs: {found}"
        with changed(cluster, "a new SAN", SAN, kubernetes={"extraSANs": [SAN]}):
            cluster.kubectl(f"--tls-server-name={SAN}", "get", "--raw=/version")
        flags = {"apiServer": {"extraArgs": {"max-requests-inflight": 450}}}
        with changed(cluster, "an API server flag", "inflight", passThrough={"cluster": flags}):
            assert has_api_flag(cluster)
        with changed(cluster, "a kubelet setting", "maxPods", kubernetes={"maxPods": 90}):
            until("the new limit", lambda: pod_limits(cluster) == {"90"})
        with changed(cluster, "kube-proxy's mode", "nftables", kubernetes={"kubeProxy": "nftables"}):
            until(
                "its rules",
                lambda: (
                    "nftables Proxier"
                    in cluster.kubectl("--namespace=kube-system", "logs", "--tail=-1", "ds/kube-proxy")
                ),
            )
        with changed(cluster, "a worker added", "node-3", nodes=nodes(3)):
            assert pod_limits(cluster) == {"90"}
        with changed(cluster, "a worker removed", "node-2", nodes=nodes(3)[::2]):
            assert len(cluster.running) == 2
        with changed(cluster, "an upgrade", EARLIER, kubernetes={"version": programs.KUBERNETES}):
            kubelets = {
                node["status"]["nodeInfo"]["kubeletVersion"] for node in cluster.get("nodes")["items"]
            }
            assert kubelets == {f"v{programs.KUBERNETES}"}
            assert f"v{programs.KUBERNETES}" in cluster.kubectl(
                f"--tls-server-name={SAN}", "get", "--raw=/version"
            )
            assert has_api_flag(cluster) and pod_limits(cluster) == {"90"}
        pods_talk(cluster, "node-1", "node-3")


@boots()
def the_first_control_plane_node_is_replaced() -> None:
    three = nodes(3, control_planes=3)
    holder = {"virtualIP": VIRTUAL_IP, "virtualIPHolder": "keepalived"}
    with booted(specs.bootable(kubernetes=holder, nodes=three[:2])) as cluster:
        identity = cluster.get("namespace/kube-system")["metadata"]["uid"]
        with changed(cluster, "node-3 in place of node-1", "node-1", nodes=[three[2], three[1]]):
            assert cluster.get("namespace/kube-system")["metadata"]["uid"] == identity
            holders = [
                node for node in cluster.running if node.run("ip", "address", "show", "to", VIRTUAL_IP)
            ]
            assert len(holders) == 1
            cluster.kubectl("label", "namespace/default", "written=afterwards")
        pods_talk(cluster, "node-2", "node-3")


@boots()
def the_endpoint_the_ranges_and_the_domain_change() -> None:
    with booted(specs.bootable(network={"services": "10.96.0.0/16"})) as cluster:
        first, worker = cluster.running
        for node in cluster.running:
            node.shell(f"echo {first.address} {SAN} >>/etc/hosts")
        with changed(cluster, "the endpoint", SAN, kubernetes={"endpoint": SAN}):
            assert f"https://{SAN}:6443" in worker.read("/etc/kubernetes/kubelet.conf")
            assert SAN in cluster.kubectl("--namespace=kube-system", "get", "cm/kube-proxy", "-oyaml")
        flags = {"etcd": {"local": {"extraArgs": {"heartbeat-interval": 150}}}}
        with changed(cluster, "a flag of etcd", "heartbeat", passThrough={"cluster": flags}):
            assert "--heartbeat-interval=150" in first.run("pgrep", "-ax", "etcd")
        wider = {"pods": "10.244.0.0/15", "services": "10.96.0.0/14"}
        with changed(cluster, "wider ranges", "10.244.0.0/15", network=wider):
            assert "10.244.0.0/15" in worker.read("/run/flannel/subnet.env")
            cluster.kubectl("create", "service", "clusterip", "far", "--tcp=80", "--clusterip=10.98.0.9")
        with changed(cluster, "the domain", DOMAIN, dns={"domain": DOMAIN}):
            pods_talk(cluster, first.name, worker.name, f"web.default.svc.{DOMAIN}")


TRIALS = [
    settings_and_workers_change_and_outlast_an_upgrade,
    the_first_control_plane_node_is_replaced,
    the_endpoint_the_ranges_and_the_domain_change,
]
