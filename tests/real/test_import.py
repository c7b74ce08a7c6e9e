"""Import then render keeps every setting of public configurations, as real kubeadm reads both files."""

import csv
import os
import re
import socket
from collections.abc import Iterator
from ipaddress import ip_network
from pathlib import Path
from typing import Any

import pytest
import yaml

import tools

WILD = Path(os.environ.get("KUBEPLUMB_WILD", "")).resolve() if os.environ.get("KUBEPLUMB_WILD") else None
# External etcd, a virtual IP, dual-stack, OIDC and audit, no kube-proxy. Templates are filled in first.
HARDEST = ("02", "04", "05", "09", "12", "13", "14", "15", "23")
# Their authors' own mistakes, with which kubeadm or lint refuses them.
MENDS = {
    r"authorization-mode:\s*\n(\s*- .*\n)+|authorization-mode: *\[.*\].*\n": "authorization-mode: Node,RBAC\n",
    r"(kube_apiserver_count): (\d+)": r"\1: '\2'",
    r"kubelet.config.k8s.io/v1\b": "kubelet.config.k8s.io/v1beta1",
}
FILLS = {
    "ipv6.*pod": "fd00:200::/88",
    "(service|svc).*v6|ipv6.*svc": "fd00:201::/112",
    "pod": "10.200.0.0/16",
    "service|svc": "10.201.0.0/20",
    "certificate_key": "2b" * 32,
    "_ip$|vip$|address|ansible_host": "192.168.10.11",
    "": "filled",
}
# Each kubeadm that reads an API version. The last one makes import change the version.
READERS = {"v1beta2": ["1.20.3", "1.22.4"], "v1beta3": ["1.30.3", "1.34.3"], "v1beta4": ["1.34.3"]}
HOST_ADDRESS = "192.168.10.2"
# kubeadm takes its address from the default route. This one ends in the namespace.
DEAD_END = (
    f"ip link add v0 type veth peer v1 && ip addr add {HOST_ADDRESS}/24 dev v0 && ip link set v0 up"
    ' && ip link set v1 up && ip route add default via 192.168.10.1 && exec "$@"'
)
SECRETS = {"token", "certificateKey"}


def configurations() -> Iterator[object]:
    if WILD is None:
        yield pytest.param(None, None, marks=pytest.mark.skip(reason="KUBEPLUMB_WILD does not name a folder"))
        return
    for row in csv.DictReader((WILD / "INDEX.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        is_plain_and_sound = row["form"].startswith("plain") and row["verdict"].startswith("looks sound")
        if is_plain_and_sound or row["folder"].startswith(HARDEST):
            path = WILD / row["folder"] / Path(row["path"].split(";")[0]).name
            api = re.findall(r"kubeadm.k8s.io/(\w+)", path.read_text("utf-8"))[0]
            yield from (pytest.param(path, reader, id=f"{row['folder']}-{reader}") for reader in READERS[api])


def prepared(text: str, version: str) -> str:
    def fill(expression: re.Match[str]) -> str:
        name = expression[0].strip("${} ")
        return next(value for pattern, value in FILLS.items() if re.search(pattern, name))

    text = re.sub(r"(?s)%\{ else.*?%\{ endif", "%{ endif", text)
    text = re.sub(r"(?m)^ *(\{%[^}]*%\}|%\{[^}]*\}) *\n|\{%[^}]*%\}", "", text)
    text = re.sub(r"(?m)^kubernetesVersion:.*\n", "", text)
    text = re.sub(r"(?m)^(kind: ClusterConfiguration).*", rf"\1\nkubernetesVersion: v{version}", text)
    for wrong, right in MENDS.items():
        text = re.sub(wrong, right, text)
    return re.sub(r"\$\{[^}]*\}|\{\{.*?\}\}", fill, text)


def leaves(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """Each setting with its path. Flags go by name, and the items of other lists by value."""
    if isinstance(value, dict) and value.keys() == {"name", "value"}:
        yield (*path, value["name"]), value["value"]
    elif isinstance(value, dict):
        for key, child in value.items():
            if key not in SECRETS:
                yield from leaves(child, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, path)
    elif path[-1].endswith("Subnet") and value:
        yield path, tuple(ip_network(part) for part in str(value).split(","))
    elif path[-1] == "controlPlaneEndpoint":
        yield path, str(value).removesuffix(":6443")
    elif value not in ("", None):
        yield path, value


def settings(config: Path, version: str) -> set[tuple[tuple[str, ...], object]]:
    """What kubeadm makes of its own documents, and the others as they are, since it hands those on."""
    kubeadm = tools.tool(f"node-{version.rsplit('.', 1)[0]}", "kubeadm")
    command = ["sh", "-c", DEAD_END, "sh", kubeadm, "config", "migrate", "--old-config", config]
    output = tools.succeeded(tools.run(command))
    # `migrate` prints 0s for this one key of any v1beta4 file, whatever the file says.
    key = "controlPlaneComponentHealthCheck"
    stated = re.search(rf"{key}: \S+", config.read_text("utf-8"))
    migrated = yaml.safe_load_all(output.replace(f"{key}: 0s", stated[0] if stated else f"{key}: 4m0s"))
    written = filter(None, yaml.safe_load_all(config.read_text("utf-8")))
    documents = [*migrated, *(other for other in written if "kubeadm" not in other["apiVersion"])]
    return all_leaves(documents)


def all_leaves(documents: list[dict[str, Any]]) -> set[tuple[tuple[str, ...], object]]:
    return {leaf for document in documents for leaf in leaves(document, (document["kind"],))}


def printed_defaults(version: str) -> str:
    kubeadm = tools.tool(f"node-{version.rsplit('.', 1)[0]}", "kubeadm")
    components = "--component-configs=KubeletConfiguration,KubeProxyConfiguration"
    return tools.succeeded(tools.run([kubeadm, "config", "print", "init-defaults", components]))


@pytest.mark.parametrize("version", ["1.20.3", "1.22.4", "1.25.3", "1.30.3", "1.34.3"])
def test_what_kubeadm_prints_as_its_defaults_is_left_out(version, tmp_path):
    original = tmp_path / "kubeadm.yaml"
    original.write_text(printed_defaults(version).replace("1.2.3.4", HOST_ADDRESS), "utf-8")
    spec = yaml.safe_load(tools.succeeded(tools.run([tools.binary(), "import", original, "--cni", "none"])))
    # These depend on the host and on the node's role.
    left = {
        path for path, _ in leaves(spec.get("passThrough", {})) if not {"criSocket", "taints"} & set(path)
    }
    assert left == set()


@pytest.mark.parametrize(("path", "version"), list(configurations()))
def test_import_then_render_keeps_every_setting(path, version, tmp_path):
    original = tmp_path / "kubeadm.yaml"
    original.write_text(prepared(path.read_text("utf-8"), version), "utf-8")
    has_calico = any(path.parent.glob("*calico*"))
    cni = (
        "cilium" if "addon/kube-proxy" in original.read_text("utf-8") else "calico" if has_calico else "none"
    )
    imported = tools.run([tools.binary(), "import", original, "--cni", cni])
    rendered = tools.render(yaml.safe_load(tools.succeeded(imported)), tmp_path)

    before, after = settings(original, version), settings(rendered / "kubeadm.yaml", version)
    assert len(before) > 15
    # What kubeadm took from this host is no setting of the file's.
    defaults = all_leaves(list(yaml.safe_load_all(printed_defaults(version))))
    # kubeadm fills in the defaults of the documents that it hands on.
    after |= {leaf for leaf in defaults if leaf[0][0] in ("KubeletConfiguration", "KubeProxyConfiguration")}
    lost = {leaf for leaf in before - after if leaf[1] not in (HOST_ADDRESS, socket.gethostname().lower())}
    assert lost == set()
    assert "not carried" not in imported.stderr
