//! What render writes, and how it treats the folder.

use std::fs;

use serde_json::{Value, json};

use crate::diff::{node, three_and_one, with};
use crate::support::{MINIMAL, Scratch, entries, project};

const WORKER: &str = "  - {name: worker-1, address: 192.168.56.11}\n";

pub fn example(name: &str) -> Scratch {
    let scratch = Scratch::spec(&fs::read_to_string(project(&format!("examples/{name}.yaml"))).unwrap());
    scratch.run("render").exits(0);
    scratch
}

#[test]
fn every_example_renders_the_same_bytes_twice_and_lints_clean_alone() {
    for path in entries("examples").iter().filter(|path| path.is_file()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let scratch = example(name);
        assert_eq!(scratch.verdicts("rendered"), [""; 0], "{name}");
        assert_eq!(scratch.verdicts("cluster.yaml").is_empty(), name != "two-sites-nat", "{name}");
        assert_eq!(scratch.files("rendered"), example(name).files("rendered"));
        scratch.run("render --check").exits(0);
    }
}

#[test]
fn the_kubeadm_api_follows_the_version() {
    for (version, api) in [
        ("1.13.0", "v1beta1"),
        ("1.15.0", "v1beta2"),
        ("1.21.9", "v1beta2"),
        ("1.22.0", "v1beta3"),
        ("1.30.0", "v1beta3"),
        ("v1.31.0", "v1beta4"),
        ("1.45.0", "v1beta4"),
    ] {
        let scratch = Scratch::spec(&MINIMAL.replace("1.34.3", version));
        scratch.run("render").exits(0);
        assert_eq!(
            scratch.documents("rendered/kubeadm.yaml")[1]["apiVersion"],
            format!("kubeadm.k8s.io/{api}")
        );
    }
}

#[test]
fn the_endpoints_port_is_not_the_api_servers() {
    let scratch = example("ha-dual-stack");
    let join = &scratch.documents("rendered/nodes/cp-2/join.yaml")[0];
    assert_eq!(join["discovery"]["bootstrapToken"]["apiServerEndpoint"], "api.k8s.example.com:8443");
    assert_eq!(
        join["controlPlane"]["localAPIEndpoint"],
        json!({"advertiseAddress": "192.168.10.12", "bindPort": 6443})
    );
}

#[test]
fn etcd_gets_only_the_nat_sources_between_members() {
    let sites = "sites: [{name: a, subnet: 192.168.56.0/24}, {name: b, subnet: 10.8.0.0/24}, {name: c, subnet: 10.9.0.0/24}]
nat: [{from: b, to: a, source: 192.168.56.1}, {from: c, to: a, source: 192.168.56.2}]\n";
    let nodes =
        "  - {name: cp-2, role: control-plane, address: 10.8.0.5}\n  - {name: w, address: 10.9.0.5}\n";
    let scratch = Scratch::spec(&format!("{MINIMAL}{nodes}{sites}"));
    scratch.run("render").exits(0);
    let etcd = &scratch.documents("rendered/kubeadm.yaml")[1]["etcd"]["local"];
    assert_eq!(etcd["peerCertSANs"], json!(["cp-1", "192.168.56.10", "cp-2", "10.8.0.5", "192.168.56.1"]));
}

#[test]
fn a_windows_node_moves_the_linux_vni_and_the_lock_says_so() {
    let old = MINIMAL.replace("1.34.3", "1.22.4");
    let scratch = Scratch::spec(&old);
    scratch.run("render").exits(0);
    scratch.write("cluster.yaml", old + "  - {name: win, address: 192.168.56.11, os: windows}\n");
    scratch.run("render").exits(0).says("VNI changes from 1 to 4096").says("Port changes from 8472 to 4789");
    let documents = scratch.documents("rendered/manifests/10-flannel.yaml");
    let text = documents.iter().find_map(|document| document["data"]["net-conf.json"].as_str()).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(text).unwrap()["Backend"],
        json!({"Type": "vxlan", "VNI": 4096, "Port": 4789})
    );
}

#[test]
fn a_spec_with_errors_writes_nothing() {
    let scratch = Scratch::spec(&format!("{MINIMAL}network: {{pods: 192.168.0.0/16}}\n"));
    scratch.run("render").exits(1).says("cidr/node-inside-range");
    assert!(!scratch.path("rendered").exists());
}

#[test]
fn check_shows_drift_and_writes_nothing() {
    let scratch = Scratch::spec(MINIMAL);
    scratch.run("render").exits(0);
    let before = scratch.files("rendered");
    scratch.write("cluster.yaml", format!("{MINIMAL}network: {{pods: 10.32.0.0/16}}\n"));
    scratch.run("render --check").exits(1).says("+  podSubnet: 10.32.0.0/16");
    assert_eq!(scratch.files("rendered"), before);
}

#[test]
fn a_folder_locked_to_another_cluster_is_refused() {
    let scratch = Scratch::spec(MINIMAL);
    scratch.run("render").exits(0);
    scratch.write("cluster.yaml", MINIMAL.replace("lab", "prod"));
    scratch.run("render --force").exits(2).says("locked to the cluster `lab`");
}

#[test]
fn a_downgrade_of_kubernetes_draws_a_warning() {
    let scratch = Scratch::spec(MINIMAL);
    assert!(!scratch.run("render").exits(0).err.contains("warning"));
    scratch.write("cluster.yaml", MINIMAL.replace("1.34.3", "1.33.4"));
    scratch.run("render").exits(0).says("warning").says("1.34");
}

#[test]
fn stale_files_go_and_the_users_own_stay() {
    let scratch = Scratch::spec(&format!(
        "{MINIMAL}{WORKER}{}",
        WORKER.replace('1', "2").replace("292.268", "192.168")
    ));
    scratch.run("render").exits(0);
    scratch.write("rendered/nodes/worker-1/notes.txt", "mine");
    scratch.write("cluster.yaml", MINIMAL);
    scratch.run("render").exits(0);
    assert_eq!(scratch.files("rendered/nodes/worker-1").into_keys().collect::<Vec<_>>(), ["notes.txt"]);
    assert!(!scratch.path("rendered/nodes/worker-2").exists());
}

#[test]
fn a_hand_edit_needs_force_and_a_foreign_file_is_never_overwritten() {
    let scratch = Scratch::spec(MINIMAL);
    scratch.run("render").exits(0);
    scratch.write("rendered/kubeadm.yaml", "edited");
    scratch.run("render").exits(2).says("edited by hand");
    assert_eq!(scratch.read("rendered/kubeadm.yaml"), "edited");
    scratch.run("render --force").exits(0);
    scratch.write("rendered/nodes/worker-1/join.sh", "mine");
    scratch.write("cluster.yaml", format!("{MINIMAL}{WORKER}"));
    scratch.run("render --force").exits(2).says("did not write");
    assert_eq!(scratch.read("rendered/nodes/worker-1/join.sh"), "mine");
}

#[test]
fn a_lock_cannot_lead_out_of_the_folder() {
    let scratch = Scratch::with(&[("cluster.yaml", MINIMAL), ("victim", "mine")]);
    scratch.run("render").exits(0);
    scratch.write(
        "rendered/kubeplumb.lock",
        scratch.read("rendered/kubeplumb.lock").replace("README.md", "../victim"),
    );
    scratch.run("render --force").exits(2).says("outside");
    assert_eq!(scratch.read("victim"), "mine");
}

#[cfg(unix)]
#[test]
fn a_script_that_cannot_run_is_drift_and_is_mended() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::spec(&format!("{MINIMAL}  - {{name: w, address: 192.168.56.11}}\n"));
    scratch.run("render").exits(0);
    let (path, rendered) = ("rendered/nodes/w/join.sh", scratch.files("rendered"));
    scratch.write(path, scratch.read(path).replace('\n', "\r\n"));
    scratch.run("render --check").exits(1);
    scratch.run("render").exits(0);
    assert!(scratch.files("rendered") == rendered);
    std::fs::set_permissions(scratch.path(path), PermissionsExt::from_mode(0o644)).unwrap();
    scratch.run("render --check").exits(1).says("join.sh is not executable");
    scratch.run("render").exits(0);
    scratch.run("render --check").exits(0);
}

#[test]
fn the_lock_warns_of_a_new_node_mask_and_of_a_new_cni_once() {
    let scratch = Scratch::spec(MINIMAL);
    scratch.run("render").exits(0);
    scratch.write("cluster.yaml", format!("{MINIMAL}network: {{nodeMask: 23}}\n"));
    scratch.run("render").exits(0).says("block changes from /24 to /23");
    scratch.write("cluster.yaml", MINIMAL.replace("flannel", "cilium"));
    assert_eq!(scratch.run("render").exits(0).says("the CNI changes").err.matches("warning: cni").count(), 1);
}

#[test]
fn render_names_its_files_and_warns_of_a_second_init() {
    let scratch = Scratch::spec(&three_and_one().to_string());
    scratch.run("render").exits(0);
    assert_eq!(scratch.documents("rendered/nodes/cp-1/join.yaml")[0]["nodeRegistration"]["name"], "cp-1");
    scratch.write(
        "cluster.yaml",
        with(three_and_one(), &json!({"network.reserved": [{"name": "vpn", "cidr": "172.16.0.0/24"}]}))
            .to_string(),
    );
    scratch.run("render --check").exits(0);
    scratch.write(
        "cluster.yaml",
        with(three_and_one(), &json!({"nodes.0": node("cp-4", 14, "control-plane")})).to_string(),
    );
    let run = scratch
        .run("render")
        .exits(0)
        .says("never run `kubeadm init`")
        .says("changed  kubeadm.yaml")
        .says("for cp-4");
    assert!(!run.out.contains("manifests/"), "{}", run.out);
}

#[test]
fn renders_into_one_folder_take_turns() {
    let scratch = Scratch::spec(&three_and_one().to_string());
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| scratch.run("render").exits(0))));
    scratch.run("render --check").exits(0);
}
