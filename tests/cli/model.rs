//! Faults that show only once the model has settled which claims count, and with what standing.

use serde_json::json;

use crate::support::{CLUSTER, MINIMAL, Scratch};

const LAN: &str = "default via 172.28.4.1 dev eth0\n172.28.4.0/24 dev eth0 scope link src 172.28.4.10\n";
const FLANNEL: &str = r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#;
const CALICO_POOL: &str = "apiVersion: projectcalico.org/v3\nkind: IPPool\nmetadata: {name: pods}\n\
                           spec: {cidr: 10.48.0.0/16, natOutgoing: true}\n";

/// Asserts every finding, as "severity rule", and gives them all as text.
#[track_caller]
fn check(files: &[(&str, &str)], wanted: &[&str]) -> String {
    let findings = Scratch::with(files).report(".")["findings"].clone();
    let verdict = |found: &serde_json::Value| {
        format!("{} {}", found["severity"].as_str().unwrap(), found["rule"].as_str().unwrap())
    };
    let mut verdicts: Vec<String> = findings.as_array().unwrap().iter().map(verdict).collect();
    verdicts.sort();
    assert_eq!(verdicts, wanted, "{findings:#}");
    findings.to_string()
}

fn conflist(plugins: &str) -> String {
    format!(r#"{{"cniVersion": "1.0.0", "name": "pods", "plugins": [{plugins}]}}"#)
}

fn handing_out(plugin: &str, range: &str) -> String {
    conflist(&format!(r#"{{{plugin}, "ipam": {{"type": "host-local", "ranges": [[{{{range}}}]]}}}}"#))
}

fn node_list(rows: &[&str]) -> String {
    format!("NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP OS-IMAGE\n{}\n", rows.join("\n"))
}

#[test]
fn a_confs_own_range_is_a_pod_pool() {
    let conf = handing_out(r#""type": "ptp""#, r#""subnet": "172.28.0.0/16""#);
    check(&[("net.d/10-pods.conflist", &conf), ("routes.txt", LAN)], &["error cidr/network-overlap"]);
}

#[test]
fn a_confs_own_range_must_avoid_the_service_range() {
    let conf = handing_out(r#""type": "bridge""#, r#""subnet": "10.100.0.0/24""#);
    check(
        &[("net.d/10-pods.conflist", &conf), ("init.sh", "kubeadm init\n")],
        &["error cidr/pod-service-overlap"],
    );
}

#[test]
fn a_conf_that_the_runtime_never_reaches_is_no_pool() {
    let stock = handing_out(r#""type": "bridge""#, r#""subnet": "172.28.0.0/16""#);
    for first in [r#"{"type": "flannel"}"#, r#"{"type": "weave-net"}"#] {
        let first = conflist(first);
        check(
            &[("net.d/10-own.conflist", &first), ("net.d/87-podman.conflist", &stock), ("routes.txt", LAN)],
            &[],
        );
    }
}

#[test]
fn a_confs_bridge_and_the_routes_to_other_nodes_are_no_clash() {
    let conf =
        |subnet| handing_out(r#""type": "bridge", "bridge": "pods0""#, &format!(r#""subnet": "{subnet}""#));
    let (one, other) = (conf("10.200.1.0/24"), conf("10.200.2.0/24"));
    let routes = format!("{LAN}10.200.1.0/24 dev pods0 scope link\n10.200.2.0/24 via 172.28.4.11 dev eth0\n");
    check(
        &[("a/net.d/10-pods.conflist", &one), ("b/net.d/10-pods.conflist", &other), ("routes.txt", &routes)],
        &[],
    );
}

#[test]
fn pods_may_be_given_a_part_of_the_hosts_network() {
    let range = r#""subnet": "172.28.4.0/24", "rangeStart": "172.28.4.128", "rangeEnd": "172.28.4.200""#;
    check(
        &[("net.d/10-pods.conflist", &handing_out(r#""type": "macvlan""#, range)), ("routes.txt", LAN)],
        &[],
    );
}

#[test]
fn a_spec_does_not_hide_an_address_that_two_nodes_registered() {
    let spec = format!("{MINIMAL}  - {{name: w-1, address: 192.168.56.11}}\n");
    let nodes = node_list(&[
        "cp-1 Ready control-plane 1d v1.34.3 10.0.2.15",
        "w-1 Ready <none> 1d v1.34.3 10.0.2.15",
    ]);
    check(&[("cluster.yaml", &spec), ("nodes.txt", &nodes)], &["error cidr/shared-node-address"]);
}

#[track_caller]
fn beside_spec(row: &str, wanted: &[&str]) -> String {
    check(&[("cluster.yaml", MINIMAL), ("nodes.txt", &node_list(&[row]))], wanted)
}

#[test]
fn a_cluster_that_matches_its_spec_is_quiet() {
    beside_spec("cp-1 Ready control-plane 1d v1.34.3 192.168.56.10", &[]);
}

#[test]
fn another_address_than_the_specs_is_drift() {
    let found = beside_spec("cp-1 Ready control-plane 1d v1.34.3 10.0.2.15", &["warning spec/drift"]);
    assert!(found.contains("--node-ip=192.168.56.10"));
}

#[test]
fn another_version_than_the_specs_is_drift() {
    beside_spec("cp-1 Ready control-plane 1d v1.33.1 192.168.56.10", &["warning spec/drift"]);
    beside_spec("cp-1 Ready control-plane 1d v1.34.1 192.168.56.10", &["note spec/drift"]);
}

#[test]
fn a_node_that_the_spec_does_not_list_is_a_note() {
    beside_spec("w-9 Ready <none> 1d v1.34.3 192.168.56.19", &["note spec/drift"]);
}

#[test]
fn a_pod_block_outside_the_specs_range_is_drift() {
    let spec = MINIMAL.replace("flannel", "cilium");
    let node = "apiVersion: v1\nkind: Node\nmetadata: {name: cp-1}\nspec: {podCIDR: 10.32.0.0/24}\n";
    check(&[("cluster.yaml", &spec), ("node.yaml", node)], &["warning spec/drift"]);
}

#[test]
fn a_spec_does_not_hide_a_windows_node() {
    let spec = format!("{MINIMAL}  - {{name: w-1, address: 192.168.56.11}}\n");
    let nodes = node_list(&["w-1 Ready <none> 1d v1.34.3 192.168.56.11 <none> Windows Server"]);
    check(
        &[("cluster.yaml", &spec), ("nodes.txt", &nodes)],
        &["error windows/vxlan-settings", "warning spec/drift"],
    );
}

#[test]
fn pod_subnet_inside_the_service_range_is_reported_beside_another_pool() {
    check(
        &[("init.sh", "kubeadm init --pod-network-cidr 10.100.0.0/16\n"), ("pool.yaml", CALICO_POOL)],
        &["warning cidr/pod-service-overlap", "warning cni/pod-range-mismatch"],
    );
}

#[test]
fn pod_subnet_over_the_nodes_is_reported_beside_another_pool() {
    let init = "kubeadm init --pod-network-cidr 172.28.0.0/16";
    check(
        &[
            ("init.sh", &format!("{init} --apiserver-advertise-address 172.28.4.10\n")),
            ("pool.yaml", CALICO_POOL),
        ],
        &["warning cidr/node-inside-range", "warning cni/pod-range-mismatch"],
    );
    check(
        &[("init.sh", init), ("pool.yaml", CALICO_POOL), ("routes.txt", LAN)],
        &["warning cidr/network-overlap", "warning cni/pod-range-mismatch"],
    );
}

#[test]
fn a_capacity_finding_names_the_flag_that_sets_the_node_mask() {
    let config = format!("{CLUSTER}networking: {{podSubnet: 10.244.0.0/24}}\n");
    let found =
        check(&[("kubeadm.yaml", &config), ("net-conf.json", FLANNEL)], &["warning cidr/too-few-blocks"]);
    assert!(found.contains("--node-cidr-mask-size-ipv4"));

    let flag = "controllerManager: {extraArgs: [{name: node-cidr-mask-size, value: \"27\"}]}";
    let config = format!("{CLUSTER}networking: {{podSubnet: 10.244.0.0/16}}\n{flag}\n");
    let found =
        check(&[("kubeadm.yaml", &config), ("net-conf.json", FLANNEL)], &["warning cidr/block-too-small"]);
    assert!(found.contains("--node-cidr-mask-size to 25"));
}

#[test]
fn a_conflist_needs_a_plugin() {
    for conf in [&conflist(""), r#"{"cniVersion": "1.0.0", "name": "pods"}"#] {
        assert!(
            check(&[("net.d/10-pods.conflist", conf)], &["error cni/invalid-conf"]).contains("no plugins")
        );
    }
}

#[test]
fn a_conflist_that_is_cut_off_before_its_version_is_malformed() {
    let conf = r#"{"name": "pods", "plugins": [{"type": "bridge"}, {"type": "port"#;
    assert!(
        check(&[("net.d/10-pods.conflist", conf)], &["error input/malformed"]).contains("not valid JSON")
    );
}

#[test]
fn every_plugin_needs_a_type() {
    for plugins in [r#"{"bridge": "cni0"}"#, r#"{"type": "bridge"}, {"snat": true}"#, r#"{"type": ""}"#] {
        assert!(
            check(&[("net.d/10-pods.conflist", &conflist(plugins))], &["error cni/invalid-conf"])
                .contains("no type")
        );
    }
}

#[test]
fn a_name_under_the_clusters_own_domain_resolves_from_a_config_map() {
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\n\
               data: {url: \"http://db.shop.svc.cluster.local:80\"}\n";
    check(&[("init.sh", "kubeadm init\n"), ("app.yaml", map)], &[]);
    check(
        &[("init.sh", "kubeadm init --service-dns-domain lab.test\n"), ("app.yaml", map)],
        &["warning dns/unresolvable-name"],
    );
}

fn facts(files: &[(&str, &str)]) -> serde_json::Value {
    Scratch::with(files).report(".")["clusters"][0]["facts"].clone()
}

#[test]
fn a_fact_is_known_with_its_place_or_a_default() {
    let facts = facts(&[("up.sh", "PODS=10.32.0.0/16\nkubeadm init --pod-network-cidr $PODS\n")]);
    let places = json!([{"file": "up.sh", "line": 1}]);
    assert_eq!(facts["pods"], json!({"state": "known", "values": ["10.32.0.0/16"], "places": places}));
    assert_eq!(facts["services"], json!({"state": "default", "values": ["10.96.0.0/12"], "places": []}));
}

#[test]
fn an_unknown_fact_says_where_it_was_lost_and_why() {
    let facts =
        facts(&[("up.sh", "set -e\nPODS=$(pick-range)\nkubeadm init --pod-network-cidr \"$PODS\"\n")]);
    assert_eq!(facts["pods"]["state"], "unknown");
    assert_eq!(facts["pods"]["places"], json!([{"file": "up.sh", "line": 2}]));
    assert!(facts["pods"]["why"].as_str().unwrap().contains("output of a command"), "{facts:#}");
    assert_eq!(facts["nodes"]["why"], "no file gives a node's address");
}

#[test]
fn a_fact_in_conflict_gives_every_value_and_place() {
    let facts =
        facts(&[("up.sh", "kubeadm init --pod-network-cidr 10.32.0.0/16\n"), ("net-conf.json", FLANNEL)]);
    let listed = |key: &str| facts["pods"][key].as_array().unwrap().clone();
    assert_eq!(facts["pods"]["state"], "conflict");
    assert_eq!(listed("values"), ["10.32.0.0/16", "10.244.0.0/16"]);
    assert_eq!(listed("places").len(), 2);
}
