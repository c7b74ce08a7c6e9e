"""Each fault is put in, seen to break the cluster, named from one node's output, and taken out."""

import re

from lab.checks import refused, saw, until
from lab.cluster import PKI
from lab.diagnose.clinic import Clinic, names
from lab.kubelet.bench import replaced
from lab.kubelet.node_address import FLAGS

PROXY_DROP_IN = "/etc/systemd/system/kubelet.service.d/http-proxy.conf"


def ufw_without_the_tunnels_port(clinic: Clinic) -> None:
    [rule] = re.findall(r"ufw (allow .*8472.*)", clinic.worker.run("ufw", "show", "added"))
    clinic.worker.shell(f"ufw delete {rule}")
    with names("host/firewall", clinic.worker):
        assert not clinic.pods_talk()
        saw("a pod does not reach the other node's")
    clinic.worker.shell(f"ufw {rule}")


def nftables_against_the_kubelet(clinic: Clinic) -> None:
    chain = "chain input { type filter hook input priority 0; tcp dport 10250 reject; }"
    clinic.worker.run("nft", f"table inet site {{ {chain}; }}")
    with names("host/firewall", clinic.worker):
        assert not clinic.reaches(clinic.server)
        saw("kubectl logs fails")
    clinic.worker.run("nft", "delete table inet site")


def forwarding_off(clinic: Clinic) -> None:
    clinic.worker.machine.sysctl("net.ipv4.ip_forward", 0)
    with names("host/sysctl", clinic.worker):
        assert not clinic.pods_talk()
        saw("a pod does not reach the other node's")
    clinic.worker.machine.sysctl("net.ipv4.ip_forward", 1)


def a_bridge_with_an_old_address(clinic: Clinic) -> None:
    own = clinic.worker.run("ip", "-4", "-brief", "address", "show", "cni0").split()[2]
    old = re.sub(r"\d+\.1/", "9.1/", own)
    clinic.worker.shell(f"ip address del {own} dev cni0; ip address add {old} dev cni0")
    with clinic.pod_that_fails("already has an IP address"), names("host/leftover-state", clinic.worker):
        saw('a pod gets no sandbox: "already has an IP address different from"')
    clinic.worker.shell(f"ip address del {old} dev cni0; ip address add {own} dev cni0")
    clinic.restart("containerd", "kubelet")


def a_missing_plugin(clinic: Clinic) -> None:
    clinic.worker.run("mv", "/opt/cni/bin/portmap", "/root")
    with clinic.pod_that_fails("failed to find plugin"), names("host/missing-program", clinic.worker):
        saw('a pod gets no sandbox: "failed to find plugin"')
    clinic.worker.run("mv", "/root/portmap", "/opt/cni/bin")
    clinic.restart("containerd", "kubelet")


def a_node_ip_that_the_host_lacks(clinic: Clinic) -> None:
    flags = clinic.worker.read(FLAGS).replace(clinic.worker.address, "192.168.50.99")
    with replaced(clinic.worker, FLAGS, flags, restart="kubelet"):
        clinic.wait_for_kubelet_to_log("not found in the host's network interfaces")
        with names("host/address-not-held", clinic.worker):
            saw("the kubelet cannot set its node's address")


def a_proxy_for_the_kubelet(clinic: Clinic) -> None:
    router = clinic.cluster.topology.gateway_of(clinic.worker.address)
    drop_in = f'[Service]\nEnvironment="HTTPS_PROXY=http://user:planted@{router}:3128" "NO_PROXY=localhost"\n'
    with replaced(clinic.worker, PROXY_DROP_IN, drop_in):
        clinic.worker.run("systemctl", "daemon-reload")
        clinic.restart("kubelet")
        clinic.wait_for_kubelet_to_log("proxyconnect")
        with names("host/runtime-proxy", clinic.worker):
            saw("the kubelet dials the proxy in place of the API")
    clinic.worker.run("systemctl", "daemon-reload")
    clinic.restart("kubelet")


def another_program_on_the_kubelets_port(clinic: Clinic) -> None:
    clinic.worker.run("systemctl", "stop", "kubelet")
    clinic.worker.run("systemd-run", "--unit=rival", "socat", "TCP-LISTEN:10250,fork,reuseaddr", "/dev/null")
    until("socat", lambda: "socat" in clinic.worker.run("ss", "-ltnp"))
    clinic.restart("kubelet")
    clinic.wait_for_kubelet_to_log("address already in use")
    with names("host/port-in-use", clinic.worker):
        saw('the kubelet exits with "address already in use"')
    clinic.worker.run("systemctl", "stop", "rival")
    clinic.restart("kubelet")
    until("the kubelet", lambda: clinic.reaches(clinic.server))


def swap_on(clinic: Clinic) -> None:
    """A node's /proc/swaps is a plain file of its own."""
    heading = clinic.worker.read("/proc/swaps")
    clinic.worker.run("tee", "/proc/swaps", stdin=f"{heading}/swap.img file 2097148 0 -2\n")
    clinic.restart("kubelet")
    clinic.wait_for_kubelet_to_log("swap on is not supported")
    with names("host/swap", clinic.worker):
        saw('the kubelet exits with "running with swap on is not supported"')
    clinic.worker.run("tee", "/proc/swaps", stdin=heading)
    clinic.restart("kubelet")


def an_expired_certificate(clinic: Clinic) -> None:
    path = f"{PKI}/apiserver.crt"
    dates = ["-not_before", "20200101000000Z", "-not_after", "20210101000000Z"]
    signer = ["-CA", f"{PKI}/ca.crt", "-CAkey", f"{PKI}/ca.key"]
    with replaced(clinic.first, path, clinic.first.run("openssl", "x509", "-in", path, *signer, *dates)):
        until("the API to serve it", lambda: clinic.cluster.attempt_kubectl("get", "nodes").returncode != 0)
        with names("host/certificate-dates", clinic.first):
            refused(clinic.cluster.attempt_kubectl("get", "nodes"), "certificate has expired")
            saw('kubectl fails with "certificate has expired"')


ON_THE_WORKER = [
    ufw_without_the_tunnels_port,
    forwarding_off,
    nftables_against_the_kubelet,
    a_bridge_with_an_old_address,
    a_missing_plugin,
    a_node_ip_that_the_host_lacks,
    a_proxy_for_the_kubelet,
    another_program_on_the_kubelets_port,
    swap_on,
]
