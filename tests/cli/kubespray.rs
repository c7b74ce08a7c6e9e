//! Kubespray's inventories, with and without its roles.

use crate::support::Scratch;

const HOSTS: &str = "[kube_control_plane]\ncp ansible_host=203.0.113.11 ip=192.168.7.11\n\
    [kube_node]\nworker ansible_host=203.0.113.12 ip=192.168.7.12\n[etcd]\ncp\n";
const VARIABLES: &str = "lab/group_vars/k8s_cluster/k8s-cluster.yml";

fn inventory(variables: &str) -> Scratch {
    let variables = format!("kube_network_plugin: calico\n{variables}\n");
    Scratch::with(&[("lab/hosts.ini", HOSTS), (VARIABLES, &variables)])
}

#[test]
fn the_defaults_of_each_plugin_are_quiet() {
    for plugin in ["calico", "cilium", "flannel", "kube-ovn"] {
        for more in ["", "ipv6_stack: true", "kube_version: v1.22.3", "kubelet_max_pods: '100'"] {
            let scratch = inventory("");
            scratch.write(VARIABLES, format!("kube_network_plugin: {plugin}\n{more}\n"));
            assert_eq!(scratch.verdicts(""), [""; 0], "{plugin} {more}");
            scratch.run("lint").says("10.233.0.0/18").says("192.168.7.11");
        }
    }
}

#[test]
fn each_kind_of_variable_reaches_its_rule() {
    let vip = "kube_vip_enabled: true\nkube_vip_controlplane_enabled: true\nkube_vip_address: 192.168.7.12";
    let pool = "metallb_enabled: true\nmetallb_config: {address_pools: {main: {ip_range: [192.168.7.0/24]}}}";
    for (variables, rule) in [
        ("kube_pods_subnet: 192.168.0.0/16", "cidr/node-inside-range"),
        ("base: '10.233'\nkube_pods_subnet: '{{ base }}.0.0/16'", "cidr/pod-service-overlap"),
        ("calico_pool_cidr: 10.233.0.0/20", "cidr/pod-service-overlap"),
        ("skydns_server: 10.96.0.3", "cidr/service-address"),
        (vip, "cidr/virtual-ip"),
        (pool, "cidr/load-balancer-pool"),
    ] {
        let verdicts = inventory(variables).verdicts("");
        assert!(verdicts.iter().any(|verdict| verdict.ends_with(rule)), "{variables}: {verdicts:?}");
    }
}

#[test]
fn a_copy_gives_its_defaults_and_nothing_else() {
    let scratch = inventory("");
    scratch.write("roles/kubespray_defaults/defaults/main/main.yml", "kube_pods_subnet: 10.50.0.0/16\n");
    scratch.write("contrib/up.sh", "kubeadm init --pod-network-cidr 10.96.0.0/16\n");
    scratch.write("inventory/sample/group_vars/all.yml", "kube_pods_subnet: 10.233.0.0/18\n");
    assert_eq!(scratch.verdicts(""), [""; 0]);
    scratch.run("lint").says("10.50.0.0/16");
}

#[test]
fn variables_without_hosts_are_a_cluster() {
    let scratch = Scratch::with(&[(VARIABLES, "kube_pods_subnet: 10.233.0.0/16\n")]);
    assert_eq!(scratch.verdicts(""), ["error cidr/pod-service-overlap"]);
}

#[test]
fn a_playbook_that_borrows_the_names_does_not_get_the_defaults() {
    let scratch = inventory("kube_pods_subnet: 10.233.0.0/16");
    let task = "command: kubeadm init --pod-network-cidr {{ kube_pods_subnet }}";
    scratch.write("site.yml", format!("- hosts: kube_control_plane\n  tasks:\n    - {task}\n"));
    assert_eq!(scratch.verdicts(""), [""; 0]);
}

#[test]
fn a_playbook_that_reads_the_variables_leaves_the_cluster() {
    let scratch = inventory("kube_pods_subnet: 10.233.0.0/16");
    let play = "- hosts: all\n  vars_files: [a.yml, b.yml]\n  tasks:\n    - command: kubectl get nodes\n";
    scratch.write("lab/site.yml", play);
    scratch.write("lab/a.yml", "a: 1\n");
    scratch.write("lab/b.yml", "b: 1\n");
    assert_eq!(scratch.verdicts(""), ["error cidr/pod-service-overlap"]);
}
