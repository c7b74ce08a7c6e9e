//! What each release of a CNI takes: what is rendered for it, and what lint says of it.

use serde_json::{Value, json};

use crate::support::Scratch;

pub const NODE: &str = "nodes: [{name: cp-1, role: control-plane, address: 192.168.1.10}]\n";
const DUAL: &str = "network: {pods: [10.244.0.0/16, 'fd00:10:244::/56']}
nodes: [{name: cp-1, role: control-plane, address: [192.168.1.10, 'fd00:1::10']}]\n";
const IPV6: &str = "network: {pods: 'fd00:10:244::/56', services: 'fd00:10:96::/112'}
nodes: [{name: cp-1, role: control-plane, address: 'fd00:1::10'}]\n";
const TOO_OLD: &str = "error cni/release-too-old";
const DOUBTFUL: &str = "warning cni/release-too-old";

/// `kubernetes` is the version, and any further keys of that map.
pub fn spec(kubernetes: &str, cni: &str, rest: &str) -> Scratch {
    Scratch::spec(&format!(
        "apiVersion: kubeplumb/v1\nkind: Cluster\nname: lab\nkubernetes: {{version: {kubernetes}}}\ncni: {{{cni}}}\n{rest}"
    ))
}

pub fn rendered(kubernetes: &str, cni: &str, rest: &str) -> Scratch {
    let scratch = spec(kubernetes, cni, rest);
    scratch.run("render").exits(0);
    scratch
}

fn object(scratch: &Scratch, manifest: &str, kind: &str) -> Value {
    let documents = scratch.documents(&format!("rendered/manifests/{manifest}.yaml"));
    documents.into_iter().find(|document| document["kind"] == kind).unwrap()
}

fn net_conf(scratch: &Scratch) -> Value {
    serde_json::from_str(
        object(scratch, "10-flannel", "ConfigMap")["data"]["net-conf.json"].as_str().unwrap(),
    )
    .unwrap()
}

/// The host that Calico dials, and its operator's pod.
fn calico_dial(kubernetes: &str, rest: &str) -> (Value, Value) {
    let scratch = rendered(kubernetes, "calico: {}", rest);
    let host = object(&scratch, "05-calico-endpoint", "ConfigMap")["data"]["KUBERNETES_SERVICE_HOST"].clone();
    (host, object(&scratch, "10-calico-operator", "Deployment")["spec"]["template"]["spec"].clone())
}

#[test]
fn calico_finds_a_named_endpoint_without_cluster_dns() {
    let windows = "nodes: [{name: win-1, address: 192.168.1.20, os: windows}]\n";
    for (proxy, rest) in [(", kubeProxy: none", ""), ("", windows)] {
        let kubernetes = format!("1.34.3, endpoint: api.example.com{proxy}");
        let (host, pod) = calico_dial(&kubernetes, &format!("{rest}dns: {{domain: prod.internal}}"));
        assert_eq!((host, &pod["dnsPolicy"]), (json!("api.example.com"), &json!("Default")));
        assert_eq!(pod["dnsConfig"], json!({"searches": ["svc.prod.internal"]}));
    }
    let older = rendered("1.32.3, endpoint: api.example.com, kubeProxy: none", "calico: {}", "");
    assert!(older.read("rendered/README.md").contains("dnsPolicy: Default"));
    let through_service = rendered("1.34.3, endpoint: api.example.com", "calico: {}", "");
    assert!(!through_service.read("rendered/README.md").contains("dnsPolicy"));
}

#[test]
fn calico_dials_the_virtual_ip_where_the_port_is_the_same() {
    for (endpoint, host, policy) in [
        ("api.example.com", "192.168.1.5", "ClusterFirstWithHostNet"),
        ("api.example.com:443", "api.example.com", "Default"),
    ] {
        let kubernetes = format!("1.34.3, endpoint: '{endpoint}', virtualIP: 192.168.1.5, kubeProxy: none");
        let (dialled, pod) = calico_dial(&kubernetes, NODE);
        assert_eq!((dialled, &pod["dnsPolicy"]), (json!(host), &json!(policy)));
    }
}

#[test]
fn calico_limits_name_the_first_release_that_works() {
    let pools = "passThrough: {cni: {calicoNetwork: {ipPools: [
        {cidr: 10.244.0.0/17, encapsulation: VXLAN}, {cidr: 10.244.128.0/17, encapsulation: VXLAN}]}}}";
    for (kubernetes, rest, old, first) in [
        ("1.17.17", NODE, "3.15.5", "3.16"),
        ("1.19.16, kubeProxy: none", NODE, "3.18.6", "3.19"),
        ("1.26.15, kubeProxy: none", IPV6, "3.26.5", "3.27"),
        ("1.28.15, kubeProxy: none", DUAL, "3.27.5", "3.28"),
        ("1.28.15", pools, "3.27.5", "3.28"),
    ] {
        let pinned = |version: &str| spec(kubernetes, &format!("calico: {{version: {version}}}"), rest);
        assert_eq!(pinned(old).problems("").len(), 1, "{old}");
        pinned(old).run("render").exits(1).says(&format!("{first} or later"));
        assert_eq!(pinned(&format!("{first}.0")).verdicts(""), [""; 0], "{first}");
    }
}

#[test]
fn a_users_installation_is_held_to_the_operator_beside_it() {
    let files = |operator: &str| {
        let deployment = format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: tigera-operator}}
spec: {{template: {{spec: {{containers: [{{name: tigera-operator, image: 'quay.io/tigera/operator:{operator}'}}]}}}}}}"
        );
        let installation = "apiVersion: operator.tigera.io/v1\nkind: Installation
spec: {calicoNetwork: {linuxDataplane: Nftables, ipPools: [{cidr: 10.244.0.0/16}]}}";
        Scratch::with(&[("operator.yaml", &deployment), ("installation.yaml", installation)])
    };
    assert_eq!(files("v1.34.13").verdicts(""), [TOO_OLD]);
    assert_eq!(files("v1.36.0").verdicts(""), [""; 0]);
}

#[test]
fn calico_follows_kube_proxy_to_nftables() {
    let plane = |scratch: &Scratch| {
        object(scratch, "20-calico-installation", "Installation")["spec"]["calicoNetwork"]["linuxDataplane"]
            .clone()
    };
    assert_eq!(plane(&rendered("1.34.3, kubeProxy: nftables", "calico: {}", NODE)), "Nftables");
    assert_eq!(plane(&rendered("1.34.3, kubeProxy: ipvs", "calico: {}", NODE)), Value::Null);
    let old = rendered("1.31.4, kubeProxy: nftables", "calico: {version: 3.28.5}", NODE);
    assert_eq!((plane(&old), old.verdicts("cluster.yaml")), (Value::Null, vec![DOUBTFUL.to_owned()]));
}

#[test]
fn old_dual_stack_flannel_needs_an_interfaces_name() {
    let pinned = |version, rest: &str| spec("1.34.3", &format!("flannel: {{version: {version}}}"), rest);
    assert_eq!(pinned("0.27.3", DUAL).verdicts(""), [TOO_OLD]);
    assert_eq!(pinned("0.27.3", NODE).verdicts(""), [""; 0]);
    assert_eq!(
        pinned("0.27.3", &format!("{DUAL}passThrough: {{flanneld: {{iface: eth1}}}}")).verdicts(""),
        [""; 0]
    );

    let scratch = rendered("1.34.3", "flannel: {version: 0.27.4}", DUAL);
    let manifest = scratch.read("rendered/manifests/10-flannel.yaml");
    assert_eq!(Scratch::with(&[("flannel.yaml", &manifest)]).verdicts(""), [""; 0]);
    let older = manifest.replace("v0.27.4", "v0.27.3");
    assert_eq!(Scratch::with(&[("flannel.yaml", &older)]).verdicts(""), [TOO_OLD]);
}

#[test]
fn flannel_gets_an_mtu_only_where_it_reads_one() {
    let site = "sites: [{name: lan, subnet: 192.168.1.0/24, mtu: 1400}]";
    let old = rendered("1.20.15", "flannel: {}", site);
    assert_eq!(net_conf(&old)["Backend"], json!({"Type": "vxlan"}));
    assert_eq!(old.verdicts("cluster.yaml"), [DOUBTFUL]);

    let first = rendered("1.20.15", "flannel: {version: 0.21.3}", site);
    assert_eq!((&net_conf(&first)["Backend"]["MTU"], first.verdicts("cluster.yaml")), (&json!(1400), vec![]));
    let older = first.read("rendered/manifests/10-flannel.yaml").replace("v0.21.3", "v0.21.2");
    assert_eq!(Scratch::with(&[("flannel.yaml", &older)]).verdicts(""), [DOUBTFUL]);
}

#[test]
fn flannel_leaves_room_for_ipv6_without_sites() {
    for rest in [DUAL, IPV6] {
        let scratch = rendered("1.34.3", "flannel: {}", rest);
        assert_eq!(net_conf(&scratch)["Backend"]["MTU"], 1480);
        assert!(scratch.read("rendered/README.md").contains("sites[].mtu"));
    }
    assert_eq!(net_conf(&rendered("1.34.3", "flannel: {}", NODE))["Backend"]["MTU"], Value::Null);
}

#[test]
fn a_nodes_cilium_settings_have_the_version_that_the_release_serves() {
    let node = NODE.replace("}]", ", passThrough: {cni: {debug: true}}}]");
    let cni = |version| format!("cilium: {{version: {version}}}");
    for (version, api) in
        [("1.13.18", "cilium.io/v2alpha1"), ("1.15.19", "cilium.io/v2alpha1"), ("1.16.0", "cilium.io/v2")]
    {
        let scratch = rendered("1.28.15", &cni(version), &node);
        assert_eq!(scratch.documents("rendered/nodes/cp-1/cni.yaml")[0]["apiVersion"], api);
    }
    assert_eq!(spec("1.24.3", &cni("1.12.19"), &node).verdicts(""), [TOO_OLD]);
}

#[test]
fn a_users_cilium_files_are_held_to_the_charts_version() {
    let config =
        "apiVersion: cilium.io/v2\nkind: CiliumNodeConfig\nmetadata: {name: one}\nspec: {defaults: {}}";
    for (version, expected) in [("1.15.19", vec![TOO_OLD]), ("1.16.0", vec![])] {
        let install = format!("helm install cilium cilium/cilium --version {version}");
        let with_config = format!("{install}\nkubectl apply -f node.yaml");
        assert_eq!(Scratch::with(&[("up.sh", &with_config), ("node.yaml", config)]).verdicts(""), expected);
        let with_auto = format!("{install} --set k8sServiceHost=auto");
        assert_eq!(Scratch::with(&[("up.sh", &with_auto)]).verdicts(""), expected);
    }
}

#[test]
fn going_back_to_an_older_release_is_not_called_an_upgrade() {
    let scratch = rendered("1.33.4", "calico: {version: 3.31.7}", NODE);
    scratch.write("cluster.yaml", scratch.read("cluster.yaml").replace("3.31.7", "3.30.7"));
    let run = scratch.run("render").exits(0).says("Calico goes back from 3.31.7 to 3.30.7");
    assert!(!run.err.contains("upgrad"), "{}", run.err);
}
