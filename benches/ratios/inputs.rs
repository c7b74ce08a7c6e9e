//! Generated specs, repositories and logs.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::timing::render;

pub fn write_spec(folder: &Path, cni: &str, nodes: usize) -> PathBuf {
    let mut text = format!(
        "apiVersion: kubeplumb/v1\nkind: Cluster\nname: bench\nkubernetes: {{version: 1.34.3, endpoint: api.example.com}}\n\
         network: {{pods: 100.64.0.0/10}}\ncni: {{{cni}: {{}}}}\nsites: [{{name: lan, subnet: 172.20.0.0/16}}]\nnodes:\n"
    );
    for index in 0..nodes {
        let role = if index < 3 { "control-plane" } else { "worker" };
        text += &format!(
            "  - {{name: node-{index}, role: {role}, address: 172.20.{}.{}}}\n",
            index / 250,
            index % 250 + 1
        );
    }
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("cluster.yaml"), text).unwrap();
    folder.join("cluster.yaml")
}

/// A repository of clusters, each a spec of five nodes with its rendered files.
pub fn write_repository(folder: &Path, clusters: usize) -> PathBuf {
    for (index, cni) in ["flannel", "calico", "cilium"].iter().cycle().take(clusters).enumerate() {
        render(&write_spec(&folder.join(format!("cluster-{index}")), cni, 5)).run();
    }
    folder.to_owned()
}

/// A playbook that makes a cluster, and an inventory of this many hosts.
pub fn write_inventory(folder: &Path, hosts: usize) -> PathBuf {
    let line = |index| format!("node-{index} ansible_host=172.20.{}.{}\n", index / 250, index % 250 + 1);
    let (control_plane, workers): (String, String) =
        ((0..3).map(line).collect(), (3..hosts).map(line).collect());
    let playbook = "- hosts: all\n  tasks:\n    - set_fact: {node_ip: '{{ ansible_host }}'}\n\
        - hosts: control_plane[0]\n  tasks:\n    \
        - command: kubeadm init --pod-network-cidr {{ pods }} --apiserver-advertise-address {{ node_ip }}\n";
    fs::create_dir_all(folder.join("group_vars")).unwrap();
    fs::write(folder.join("hosts.ini"), format!("[control_plane]\n{control_plane}[workers]\n{workers}"))
        .unwrap();
    fs::write(folder.join("group_vars/all.yml"), "pods: 100.64.0.0/10\n").unwrap();
    fs::write(folder.join("site.yml"), playbook).unwrap();
    folder.to_owned()
}

/// What a busy kubelet prints, and a line that lint knows.
const USUAL_LINES: [&str; 4] = [
    r#"reconciler_common.go:251] "operationExecutor.VerifyControllerAttachedVolume started for volume \"data\"""#,
    r#"kubelet.go:2466] "SyncLoop (PLEG): event for pod" event={"Type":"ContainerStarted"}"#,
    r#"pod_startup_latency_tracker.go:104] "Observed pod startup duration" podStartSLOduration=1.9"#,
    r#"scope.go:117] "RemoveContainer" containerID="5d0c9b7e31a84f6e""#,
];
const KNOWN_LINE: &str =
    r#"kubelet.go:2902] "Container runtime network not ready" networkReady="cni plugin not initialized""#;

/// A journal of 200 MB, in which one line in so many is known. With `logs`, it is a dump of that many.
pub fn write_log(path: PathBuf, known: usize, logs: Option<usize>) -> PathBuf {
    const LINES: usize = 1_120_000;
    let mut file = BufWriter::new(File::create(&path).unwrap());
    for n in 0..LINES {
        if logs.is_some_and(|logs| n % (LINES / logs) == 0) {
            writeln!(file, "==== START logs for container web of pod default/web-{n} ====").unwrap();
        }
        let time = format!("{:02}:{:02}:{:02}", n / 72_000, n / 1200 % 60, n / 20 % 60);
        let message = if n % known == known - 1 { KNOWN_LINE } else { USUAL_LINES[n % USUAL_LINES.len()] };
        writeln!(file, "Mar 04 {time} node-1 kubelet[2101]: I0304 {time}.{:06}    2101 {message} pod=\"default/web-{n}\"", n % 999_983).unwrap();
    }
    path
}

/// Clusters with ranges of their own, which the settings list one by one, or connect.
pub fn write_settings(folder: &Path, clusters: usize, are_connected: bool) -> PathBuf {
    for n in 0..clusters {
        let range = |offset| format!("10.{}.{}.0/22", n / 32, n % 32 * 8 + offset);
        let config = format!(
            "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nclusterName: c{n}\n\
             networking: {{podSubnet: {}, serviceSubnet: {}}}\n",
            range(0),
            range(4)
        );
        fs::create_dir_all(folder.join(format!("c{n}"))).unwrap();
        fs::write(folder.join(format!("c{n}/kubeadm.yaml")), config).unwrap();
    }
    let settings = match are_connected {
        true => format!("connected: [[{}]]", (0..clusters).map(|n| format!("c{n}")).join(", ")),
        false => format!(
            "clusters: [{}]",
            (0..clusters).map(|n| format!("{{name: c{n}, paths: [c{n}/]}}")).join(", ")
        ),
    };
    fs::write(folder.join(".kubeplumb.yaml"), settings).unwrap();
    folder.to_owned()
}
