"""What kubeadm makes of the rendered configuration, and of the same with one slip in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import yaml
from tests.real import tools

from lab import kubeplumb, specs
from lab.checks import refused, saw
from lab.cluster import ADMIN, manifest_of
from lab.topology import Topology

PODS, SERVICES, EXTRA_SAN = "10.200.0.0/16", "10.100.0.0/16", "198.51.100.20"
ENDPOINT = "api.lab.test:6443"
SPEC = specs.on_one_lan(
    {"endpoint": ENDPOINT, "extraSANs": [EXTRA_SAN]},
    network={"pods": PODS, "services": SERVICES},
    passThrough={
        "cluster": {"encryptionAlgorithm": "ECDSA-P256", "scheduler": {"extraArgs": {"v": "2"}}},
    },
)
PHASES = ["certs ca", "certs apiserver", "kubeconfig admin", "control-plane all"]


@dataclass(frozen=True)
class Slip:
    """A text of the rendered files, and what is written in its place."""

    right: str
    wrong: str


class Bench:
    """Runs the phases of `kubeadm init` that write files, on a new machine each time."""

    def __init__(self) -> None:
        self._topology = Topology(SPEC)
        self._numbers = count(100)
        self.rendered = kubeplumb.render(SPEC)
        kubeplumb.lints_clean(self.rendered.folder)
        tools.succeeded(self._init())

    def _init(self) -> tools.Result:
        number = next(self._numbers)
        self.node = self._topology.add_host(f"try-{number}", f"192.168.50.{number}")
        phases = (f"kubeadm init phase {phase} --config {self.rendered.config}" for phase in PHASES)
        return self.node.attempt("sh", "-ec", "\n".join(phases))

    @contextmanager
    def with_slip(self, rule: str, slip: Slip, severity: str = "error") -> Iterator[tools.Result]:
        self.rendered = kubeplumb.render(SPEC)
        self.rendered.edit(re.escape(slip.right), slip.wrong)
        with kubeplumb.predicts(rule, self.rendered.config, severity=severity):
            yield self._init()

    def flags(self, component: str) -> list[str]:
        pod = yaml.safe_load(manifest_of(self.node, component).read_text("utf-8"))
        return list(pod["spec"]["containers"][0]["command"])

    def certificate_covers(self, address: str) -> bool:
        check = ["openssl", "verify", "-CAfile", "/etc/kubernetes/pki/ca.crt", "-verify_ip", address]
        return self.node.attempt(*check, "/etc/kubernetes/pki/apiserver.crt").returncode == 0

    def server(self) -> str:
        config = yaml.safe_load(self.node.file(ADMIN).read_text("utf-8"))
        return str(config["clusters"][0]["cluster"]["server"])


REFUSALS = [
    (
        "kubeadm/api-version",
        Slip("kubelet.config.k8s.io/v1beta1", "kubelet.config.k8s.io/v1"),
        "unsupported apiVersion",
    ),
    ("kubeadm/wrong-type", Slip('value: "2"', "value: 2"), "cannot unmarshal"),
    ("kubeadm/unsupported-api", Slip("kubeadm.k8s.io/v1beta4", "kubeadm.k8s.io/v1beta2"), "old API spec"),
    ("kubeadm/invalid-endpoint", Slip(ENDPOINT, f"https://{ENDPOINT}"), "must be a valid IP address"),
    ("san/invalid", Slip(EXTRA_SAN, f"{EXTRA_SAN}:6443"), "altname is not a valid IP address"),
    ("cidr/range-size", Slip(PODS, "10.200.0.0/25"), "is smaller than the size of node subnet"),
    ("cidr/range-size", Slip(SERVICES, "10.100.0.0/29"), "is too small"),
    ("cidr/range-size", Slip(SERVICES, "10.96.0.0/11"), "is too large"),
]


def kubeadm_refuses() -> None:
    bench = Bench()
    for rule, slip, reason in REFUSALS:
        with bench.with_slip(rule, slip) as result:
            refused(result, reason)
            saw(f'kubeadm stops with "{reason}"')


def kubeadm_ignores_a_document_of_an_unknown_kind() -> None:
    bench = Bench()
    advertised = f"--advertise-address={SPEC['nodes'][0]['address']}"
    assert advertised in bench.flags("kube-apiserver")
    with bench.with_slip(
        "kubeadm/api-version", Slip("kind: InitConfiguration", "kind: InitConfig")
    ) as result:
        tools.succeeded(result)
        assert advertised not in bench.flags("kube-apiserver")
        saw("kubeadm warns, goes on, and does not advertise the address in that document")


def kubeadm_ignores_a_misspelt_key() -> None:
    bench = Bench()
    assert f"--cluster-cidr={PODS}" in bench.flags("kube-controller-manager")
    with bench.with_slip("kubeadm/unknown-key", Slip("podSubnet:", "podsubnet:")) as result:
        tools.succeeded(result)
        assert "unknown field" in result.stderr, result.stderr
        assert not any("cluster-cidr" in flag for flag in bench.flags("kube-controller-manager"))
        saw("kubeadm warns, goes on, and gives the controller manager no pod range")


def kubeadm_takes_a_port_for_part_of_an_address() -> None:
    bench = Bench()
    assert bench.server() == f"https://{ENDPOINT}"
    with bench.with_slip("kubeadm/invalid-endpoint", Slip(ENDPOINT, '"fd00::1:6443"')) as result:
        tools.succeeded(result)
        assert bench.server() == "https://[fd00::1:6443]:6443", bench.server()
        saw(f"admin.conf dials {bench.server()}")


def kubeadm_issues_a_span_of_addresses_as_a_name() -> None:
    bench = Bench()
    assert bench.certificate_covers(EXTRA_SAN)
    with bench.with_slip("san/invalid", Slip(EXTRA_SAN, f"{EXTRA_SAN}-198.51.100.29")) as result:
        tools.succeeded(result)
        assert not bench.certificate_covers(EXTRA_SAN)
        saw(f"kubeadm issues the certificate, and it does not cover {EXTRA_SAN}")


TRIALS = [
    kubeadm_refuses,
    kubeadm_ignores_a_document_of_an_unknown_kind,
    kubeadm_ignores_a_misspelt_key,
    kubeadm_takes_a_port_for_part_of_an_address,
    kubeadm_issues_a_span_of_addresses_as_a_name,
]
