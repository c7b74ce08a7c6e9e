"""Runs the README's `kubeadm init`, and does the kubelet's part: static pods and Node objects."""

import json
from pathlib import Path
from typing import Any

import yaml
from tests.real import tools
from tests.real.start_up import MANIFESTS, Server, start_control_plane, start_static_pod, wait_until_ready

from lab.checks import until
from lab.kubeplumb import Rendered
from lab.machine import Machine
from lab.topology import Topology

ADMIN = "/etc/kubernetes/admin.conf"
PKI = "/etc/kubernetes/pki"
KUBELET_PHASES = "preflight,kubelet-start,wait-control-plane,mark-control-plane,kubelet-finalize"
TOKEN_FOLDER = "/run/secrets/kubernetes.io/serviceaccount"

type Object = dict[str, Any]


def manifest_of(node: Machine, name: str) -> Path:
    return node.file(f"{MANIFESTS}/{name}.yaml")


def in_folder(rendered: Rendered, script: str) -> list[str | Path]:
    """The command that runs lines of the README as it asks: from inside the rendered folder."""
    return ["env", "-C", rendered.folder, "bash", "-ec", script]


class Cluster:
    """The first control-plane node, initialised."""

    def __init__(self, topology: Topology, rendered: Rendered) -> None:
        self.topology = topology
        self.rendered = rendered
        self.first = topology.nodes[rendered.document("InitConfiguration")["nodeRegistration"]["name"]]
        [block] = rendered.commands("Start the control plane")
        [line] = [line for line in block.splitlines() if line.startswith("kubeadm init ")]
        init = self.first.start("init", *in_folder(rendered, f"{line} --skip-phases={KUBELET_PHASES}"))
        manifests = [manifest_of(self.first, name) for name in ("etcd", "kube-apiserver")]
        until("the manifests", lambda: init.has_ended() or all(map(Path.exists, manifests)))
        assert not init.has_ended(), "kubeadm init failed"
        self._api_server = start_control_plane(self.first, f"--kubeconfig={ADMIN}")
        until("kubeadm init", init.has_ended)
        assert init.process.returncode == 0, "kubeadm init failed"

    def restart_api_server(self) -> None:
        self._api_server.stop()
        self._api_server = start_static_pod(self.first, "kube-apiserver")
        wait_until_ready(self.first, [self._api_server], f"--kubeconfig={ADMIN}")

    def start_controller_manager(self) -> Server:
        return start_static_pod(self.first, "kube-controller-manager")

    def kubectl(self, *arguments: str | Path, stdin: str = "") -> str:
        return self.first.run("kubectl", f"--kubeconfig={ADMIN}", *arguments, stdin=stdin)

    def get(self, *arguments: str) -> Object:
        return dict(json.loads(self.kubectl("get", *arguments, "--output=json")))

    def create(self, *objects: Object) -> None:
        self.kubectl("create", "-f", "-", stdin=yaml.safe_dump_all(objects))

    def register(self, nodes: list[tools.Spec]) -> None:
        """Creates the Node objects for these nodes of a spec."""
        self.create(*map(node_object, nodes))

    def mount_token(self, machine: Machine, account: str) -> None:
        """Gives a machine what a pod with this service account of kube-system has."""
        token = self.kubectl("create", "token", account, "--namespace=kube-system")
        machine.write(f"{TOKEN_FOLDER}/token", token.strip())
        machine.write(
            f"{TOKEN_FOLDER}/ca.crt", self.first.file("/etc/kubernetes/pki/ca.crt").read_text("utf-8")
        )


def node_object(node: tools.Spec) -> Object:
    addresses = [{"type": "InternalIP", "address": own} for own in tools.one_or_many(node["address"])]
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": node["name"]},
        "status": {"addresses": addresses},
    }
