//! `kubeplumb import` on files that people wrote.

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

const CLUSTER: &str = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n\
    networking: {podSubnet: 10.32.0.0/16}\n";

/// Imports the files, and renders the spec beside them.
fn imported(files: &[(&str, &str)], flags: &str) -> (Scratch, Run) {
    let scratch = Scratch::with(files);
    let run = scratch.run(&format!("import . {flags}")).exits(0);
    scratch.write("cluster.yaml", &run.out);
    scratch.run("render").exits(0);
    (scratch, run)
}

fn spec(scratch: &Scratch) -> Value {
    scratch.documents("cluster.yaml").remove(0)
}

#[test]
fn what_the_files_do_not_say_comes_from_flags() {
    let scratch = Scratch::with(&[("kubeadm.yaml", &CLUSTER.replace("v1.34.3", "stable"))]);
    scratch.run("import .").exits(2).says("--kubernetes and --cni");
    scratch.run("import . --kubernetes 1.30.3 --cni Cilium").exits(0).says("assumed: Cilium is at");
    Scratch::with(&[]).run("import .").exits(2).says("found no kubeadm");
}

#[test]
fn secrets_are_dropped_and_named_and_the_rest_is_passed_through() {
    let text = format!(
        "{CLUSTER}apiServer:\n  timeoutForControlPlane: 8m0s\n  extraArgs: {{oidc-client-secret: hunter2hunter2, \
         tls-cipher-suites: TLS_AES_128_GCM_SHA256}}\n---\napiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration\n\
         bootstrapTokens: [{{token: 9a08jv.c0izixklcxtmnze7, ttl: 1h}}]\ncertificateKey: {}\n",
        "9f".repeat(32)
    );
    let (scratch, run) = imported(&[("kubeadm.yaml", &text)], "--cni none");
    for secret in ["hunter2", "c0izix", "9f9f"] {
        assert!(!run.out.contains(secret) && !run.err.contains(secret), "{secret}");
    }
    run.says("kubeadm.yaml:11: secret dropped: bootstrapTokens.token")
        .says("dropped: certificateKey")
        .says("oidc-client-secret");
    assert_eq!(
        spec(&scratch)["passThrough"],
        json!({
            "init": {"bootstrapTokens": [{"ttl": "1h"}], "timeouts": {"controlPlaneComponentHealthCheck": "8m0s"}},
            "cluster": {"apiServer": {"extraArgs": {"tls-cipher-suites": "TLS_AES_128_GCM_SHA256"}}},
        })
    );
}

#[test]
fn a_value_that_the_spec_cannot_hold_is_listed() {
    let proxy = "---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nclusterCIDR: 10.9.0.0/16\n";
    let (_, run) = imported(&[("kubeadm.yaml", &format!("{CLUSTER}{proxy}"))], "--cni none");
    assert_eq!(run.err, "kubeadm.yaml:8: not carried: clusterCIDR, where the spec gives 10.32.0.0/16\n");
}

#[test]
fn plain_http_etcd_gains_no_certificates() {
    let text = format!("{CLUSTER}etcd: {{external: {{endpoints: ['http://192.168.1.5:2379']}}}}\n");
    let (scratch, _) = imported(&[("kubeadm.yaml", &text)], "--cni none");
    assert_eq!(
        scratch.documents("rendered/kubeadm.yaml")[1]["etcd"],
        json!({"external": {"endpoints": ["http://192.168.1.5:2379"]}})
    );
}

#[test]
fn cilium_keeps_the_charts_defaults_where_the_values_are_silent() {
    let values = "routingMode: tunnel\nipam: {operator: {clusterPoolIPv4PodCIDRList: [10.32.0.0/16]}}\nhubble: {relay: {enabled: true}}\n";
    let script =
        "helm install cilium cilium/cilium --version 1.18.2 -f values.yaml --set operator.replicas=3\n";
    let (scratch, _) =
        imported(&[("kubeadm.yaml", CLUSTER), ("values.yaml", values), ("cni.sh", script)], "");
    let rendered = &scratch.documents("rendered/cilium-values.yaml")[0];
    assert_eq!(rendered["ipam"], json!({"operator": {"clusterPoolIPv4PodCIDRList": ["10.32.0.0/16"]}}));
    assert_eq!(
        [&rendered["hubble"], &rendered["operator"]],
        [&json!({"relay": {"enabled": true}}), &json!({"replicas": 3})]
    );
    assert_eq!(spec(&scratch)["cni"]["cilium"]["version"], "1.18.2");
}

#[test]
fn a_calico_pool_keeps_its_encapsulation_and_block() {
    let installation = "apiVersion: operator.tigera.io/v1\nkind: Installation\nmetadata: {name: default}\nspec:\n  calicoNetwork:\n    \
        ipPools: [{name: main, cidr: 10.32.0.0/16, blockSize: 25, encapsulation: VXLANCrossSubnet, natOutgoing: Enabled}]\n";
    let (scratch, _) = imported(&[("kubeadm.yaml", CLUSTER), ("calico.yaml", installation)], "");
    let rendered = scratch.documents("rendered/manifests/20-calico-installation.yaml");
    assert_eq!(rendered[0]["spec"], scratch.documents("calico.yaml")[0]["spec"]);
}

#[test]
fn a_command_line_and_a_node_list_give_the_nodes() {
    let script = "kubeadm init --kubernetes-version 1.34.3 --pod-network-cidr 10.32.0.0/16 \\\n  --apiserver-advertise-address 192.168.1.10 \
        --node-name cp --cri-socket unix:///run/crio/crio.sock --token-ttl 0\n";
    let nodes = "NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP\na Ready <none> 1d v1.34.3 192.168.1.11 <none>\n\
        cp Ready control-plane 1d v1.34.3 192.168.1.10 <none>\n";
    let (scratch, run) = imported(&[("init.sh", script), ("nodes.txt", nodes)], "--cni flannel");
    run.says("init.sh:2: not carried: --token-ttl");
    let spec = spec(&scratch);
    assert_eq!(
        spec["nodes"],
        json!([{"name": "cp", "address": "192.168.1.10", "role": "control-plane"}, {"name": "a", "address": "192.168.1.11"}])
    );
    assert_eq!(
        spec["passThrough"],
        json!({"init": {"nodeRegistration": {"criSocket": "unix:///run/crio/crio.sock"}}})
    );
}

#[test]
fn one_of_several_clusters_is_picked_by_name() {
    let named = |name: &str| format!("{CLUSTER}clusterName: {name}\n");
    let scratch = Scratch::with(&[("a.yaml", &named("east")), ("b.yaml", &named("west"))]);
    scratch.run("import . --cni none").exits(2).says("east in a.yaml and west in b.yaml");
    scratch.run("import . --cni none --name west").exits(0).says("name: west");
}

#[test]
fn calico_pools_may_be_parts_of_the_pod_range() {
    let installation = "apiVersion: operator.tigera.io/v1\nkind: Installation\nspec:\n  calicoNetwork:\n    \
        nodeAddressAutodetectionV4: {interface: eth1}\n    ipPools: [{cidr: 10.32.0.0/17}, {cidr: 10.32.128.0/17}]\n";
    let script = "kubectl create -f https://example.com/projectcalico/calico/v3.31.2/manifests/tigera-operator.yaml\nkubeadm join a:6443\n";
    let (scratch, run) =
        imported(&[("kubeadm.yaml", CLUSTER), ("calico.yaml", installation), ("cni.sh", script)], "");
    let rendered = scratch.documents("rendered/manifests/20-calico-installation.yaml");
    assert_eq!(rendered[0]["spec"], scratch.documents("calico.yaml")[0]["spec"]);
    assert_eq!(spec(&scratch)["cni"]["calico"]["version"], "3.31.2");
    assert!(!run.err.contains("calico.yaml"), "{}", run.err);
}

#[test]
fn a_calico_manifest_keeps_its_network_settings_or_names_them() {
    let manifest = "apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {name: calico-node}\nspec:\n  template:\n    spec:\n      containers:\n      \
        - name: calico-node\n        image: calico/node:v3.32.1\n        env:\n        - {name: CALICO_IPV4POOL_NAT_OUTGOING, value: 'false'}\n        \
        - {name: IP_AUTODETECTION_METHOD, value: interface=eth1}\n        - {name: FELIX_WIREGUARDENABLED, value: 'true'}\n";
    let (scratch, run) = imported(&[("kubeadm.yaml", CLUSTER), ("calico.yaml", manifest)], "");
    run.says("calico.yaml:13: not carried: calico-node's FELIX_WIREGUARDENABLED");
    let network =
        &scratch.documents("rendered/manifests/20-calico-installation.yaml")[0]["spec"]["calicoNetwork"];
    assert_eq!(network["nodeAddressAutodetectionV4"], json!({"interface": "eth1"}));
    assert_eq!(network["ipPools"][0]["natOutgoing"], "Disabled");
}

#[test]
fn flannels_chart_values_become_its_settings() {
    let values = "podCidr: 10.32.0.0/16\nflannel: {backend: vxlan, vni: 7, mtu: 1400, args: [--kube-subnet-mgr, --iface=eth1], tolerations: [a]}\n";
    let (scratch, run) = imported(&[("kubeadm.yaml", CLUSTER), ("values.yaml", values)], "");
    run.says("not carried: the chart's flannel.tolerations");
    let passed = &spec(&scratch)["passThrough"];
    assert_eq!(passed["cni"], json!({"Backend": {"MTU": 1400, "VNI": 7}}));
    assert_eq!(
        [&passed["flanneld"]["iface"], &passed["flanneld"]["ip-masq"]],
        [&json!("eth1"), &Value::Null]
    );
}

#[test]
fn a_hand_edit_to_a_rendered_file_is_named() {
    let (scratch, _) = imported(&[("kubeadm.yaml", CLUSTER)], "--cni flannel");
    let path = "rendered/manifests/10-flannel.yaml";
    scratch.write(path, scratch.read(path) + "# mine\n");
    scratch.run("import rendered").exits(0).says("any hand edit to manifests/10-flannel.yaml");
}

#[test]
fn helms_flags_keep_their_types_and_escapes() {
    let script = "helm install cilium cilium/cilium --set ipam.mode=kubernetes,cluster.id=3 \
        --set-string 'podAnnotations.example\\.com/port=9962' --set-json 'devices=[\"eth1\"]'\n";
    let (scratch, run) = imported(&[("kubeadm.yaml", CLUSTER), ("cni.sh", script)], "");
    run.says("eth1");
    let values = &scratch.documents("rendered/cilium-values.yaml")[0];
    assert_eq!(
        [&values["cluster"], &values["podAnnotations"]],
        [&json!({"id": 3}), &json!({"example.com/port": "9962"})]
    );
}

#[test]
fn documents_in_a_script_or_a_transcript_are_carried() {
    let flags = "scheduler: {extraArgs: {v: '4'}}\n";
    let script = format!(
        "export http_proxy=http://me:hunter2@proxy.example.com:3128\nPODS=10.32.0.0/16\ncat <<EOF >k.yaml\n{}{flags}EOF\nkubeadm init --config k.yaml\n",
        CLUSTER.replace("10.32.0.0/16", "$PODS")
    );
    for file in [
        ("up.sh", script.clone()),
        ("notes.txt", format!("Our file:\nroot@cp:~# cat k.yaml\n{CLUSTER}{flags}root@cp:~# exit\n")),
    ] {
        let (scratch, _) = imported(&[(file.0, &file.1)], "--cni none");
        assert_eq!(
            spec(&scratch)["passThrough"],
            json!({"cluster": {"scheduler": {"extraArgs": {"v": "4"}}}})
        );
        assert_eq!(spec(&scratch)["network"]["pods"], "10.32.0.0/16");
    }
    let (scratch, run) = imported(&[("up.sh", &script)], "--cni none");
    run.says("up.sh:1: secret dropped: the proxy's user and password");
    assert_eq!(spec(&scratch)["httpProxy"], json!({"url": "http://proxy.example.com:3128"}));
}

#[test]
fn a_minor_version_and_the_version_of_the_packages_are_assumed() {
    let install = "curl https://pkgs.k8s.io/core:/stable:/v1.31/deb/Release.key\n";
    let (scratch, run) = imported(&[("up.sh", "kubeadm init\n"), ("install.sh", install)], "--cni none");
    run.says("install.sh:1: assumed: Kubernetes is at 1.31.0");
    assert_eq!(spec(&scratch)["kubernetes"]["version"], "1.31.0");
}

#[test]
fn a_title_picks_a_cluster_and_does_not_rename_it() {
    let other = CLUSTER.replace("10.32", "10.33");
    let (scratch, _) = imported(&[("a/k.yaml", CLUSTER), ("b/k.yaml", &other)], "--cni none --name b/k.yaml");
    assert_eq!(spec(&scratch)["name"], "kubernetes");
    assert_eq!(spec(&scratch)["network"]["pods"], "10.33.0.0/16");
}

#[test]
fn listed_machines_become_nodes_with_the_roles_that_their_names_suggest() {
    let hosts = "192.168.1.21 worker1\n192.168.1.11 master1\n192.168.1.12 master2\n192.168.1.13 master3\n";
    let (scratch, _) = imported(&[("kubeadm.yaml", CLUSTER), ("hosts", hosts)], "--cni none");
    assert_eq!(spec(&scratch)["nodes"][0]["role"], "control-plane");
    assert_eq!(spec(&scratch)["nodes"][3], json!({"name": "worker1", "address": "192.168.1.21"}));
}

#[test]
fn a_default_is_left_out_and_a_zero_that_is_a_choice_is_not() {
    let proxy = "---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n\
        bindAddress: 0.0.0.0\nconntrack: {maxPerCore: 0, min: null, udpTimeout: 0s}\n";
    let (scratch, _) = imported(&[("kubeadm.yaml", &format!("{CLUSTER}{proxy}"))], "--cni none");
    assert_eq!(spec(&scratch)["passThrough"], json!({"kubeProxy": {"conntrack": {"maxPerCore": 0}}}));
}

#[test]
fn a_flag_of_flanneld_keeps_the_value_that_follows_it() {
    let values = "podCidr: 10.32.0.0/16\nflannel: {args: [--ip-masq, --kube-subnet-mgr, --iface, eth1]}\n";
    let (scratch, _) = imported(&[("kubeadm.yaml", CLUSTER), ("values.yaml", values)], "");
    assert_eq!(spec(&scratch)["passThrough"]["flanneld"]["iface"], "eth1");
}

#[test]
fn the_chart_version_of_a_flux_release_is_kept() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: cilium}\nspec:\n  \
        chart: {spec: {chart: cilium, version: 1.19.3}}\n  values: {ipam: {mode: kubernetes}}\n";
    let (scratch, _) = imported(&[("kubeadm.yaml", CLUSTER), ("release.yaml", release)], "");
    assert_eq!(spec(&scratch)["cni"]["cilium"]["version"], "1.19.3");
}

#[test]
fn a_proxys_password_is_dropped_whatever_its_characters() {
    for password in ["covert%40x", "covert!x", "covert*x"] {
        let text = format!(
            "{}apiServer:\n  extraEnvs:\n  - {{name: HTTPS_PROXY, value: 'http://me:{password}@192.168.1.2:3128'}}\n  \
             - {{name: GOGC, value: '50'}}\n",
            CLUSTER.replace("v1beta3", "v1beta4")
        );
        let (scratch, run) = imported(&[("kubeadm.yaml", &text)], "--cni none");
        let rendered = scratch.read("rendered/kubeadm.yaml");
        assert!(rendered.contains("GOGC"), "{rendered}");
        assert!([&run.out, &run.err, &rendered].iter().all(|text| !text.contains("covert")), "{password}");
        run.says("secret dropped");
    }
}
