//! Each form in which a setting comes, and the working set-ups that must stay quiet.

use crate::support::Scratch;

const INIT: (&str, &str) =
    ("init.sh", "kubeadm init --pod-network-cidr 10.244.0.0/16 --apiserver-advertise-address 192.168.1.10\n");
const FLANNEL: (&str, &str) =
    ("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#);
const CLUSTER: &str = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\n";

#[track_caller]
fn draws(files: &[(&str, &str)], wanted: &[&str]) {
    assert_eq!(Scratch::with(files).verdicts("."), wanted, "{files:?}");
}

#[test]
fn a_range_is_found_in_every_kind_of_file() {
    let forms = [
        ("a.sh", "P=10.32.0.0/16\ncat <<EOF >k.yaml\napiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\nnetworking:\n  podSubnet: ${P}\nEOF\nkubeadm init --config k.yaml\n".to_owned()),
        ("a.sh", "if true; then sudo -E kubeadm init \\\n --pod-network-cidr \"10.32.0.0/16\" 2>&1 | tee log; fi\n".to_owned()),
        ("tasks.yml", "- name: init\n  ansible.builtin.shell: >\n    kubeadm init --node-name {{ host }}\n    --pod-network-cidr=10.32.0.0/16\n".to_owned()),
        ("notes.txt", "It's broken.\n[root@cp ~]# kubeadm init \\\n  --pod-network-cidr=10.32.0.0/16\n[init] Using Kubernetes\n".to_owned()),
        ("dump.txt", "$ kubectl get cm kubeadm-config -o yaml\napiVersion: v1\nkind: ConfigMap\ndata:\n  ClusterConfiguration: \"apiVersion: kubeadm.k8s.io/v1beta3\\nkind: ClusterConfiguration\\nnetworking:\\n  podSubnet: 10.32.0.0/16\\n\"\n".to_owned()),
        ("k.yaml", format!("{CLUSTER}controllerManager: {{extraArgs: {{cluster-cidr: 10.32.0.0/16, allocate-node-cidrs: \"true\"}}}}\n")),
        ("k.yaml", "apiVersion: kubeadm.k8s.io/v1alpha2\nkind: MasterConfiguration\nnetworking: {podSubnet: 10.32.0.0/16}\n".to_owned()),
    ];
    for (name, text) in &forms {
        let problems = Scratch::with(&[(name, text), FLANNEL]).problems(".");
        assert_eq!(problems.len(), 1, "{text}: {problems:?}");
        assert_eq!(problems[0]["rule"], "cni/pod-range-mismatch");
        assert!(
            problems[0]["labels"][1]["text"].as_str().unwrap().contains("10.32.0.0/16"),
            "{text}: {problems:?}"
        );
    }
}

#[test]
fn what_a_template_or_variable_hides_is_unknown() {
    for hidden in
        ["{{ cidr }}", "${CIDR}", "$CIDR", "POD_CIDR", "__cidr__", "<pod cidr>", "\"{{ .Values.cidr }}\""]
    {
        draws(&[("k.yaml", &format!("{CLUSTER}networking:\n  podSubnet: {hidden}\n")), FLANNEL], &[]);
    }
    draws(&[("k.j2", &format!("{CLUSTER}{{{{ rest | to_yaml }}}}\n")), FLANNEL], &[]);
    draws(
        &[
            (
                "k.j2",
                &format!(
                    "{CLUSTER}networking:\n{{% if a %}}\n  podSubnet: 10.1.0.0/16\n{{% else %}}\n  podSubnet: 10.2.0.0/16\n{{% endif %}}\n"
                ),
            ),
            FLANNEL,
        ],
        &[],
    );
    draws(&[("a.sh", "kubeadm init $FLAGS\n"), FLANNEL], &[]);
    draws(
        &[("a.sh", "P=$(lookup pods)\nkubeadm init --pod-network-cidr ${P:-10.32.0.0/16}\n"), FLANNEL],
        &[],
    );
    draws(
        &[(
            "k.j2",
            &format!("{CLUSTER}clusterName: {{{{ name }}}}\nnetworking: {{podSubnet: 10.100.0.0/16}}\n"),
        )],
        &["error cidr/pod-service-overlap"],
    );
}

#[test]
fn real_networks_are_found_in_every_kind_of_output() {
    let outputs = [
        "10.244.7.0/24 via 192.168.1.254 dev eth0",
        "10.244.0.0/20 dev tun0 scope link",
        "10.244.7.0 192.168.1.254 255.255.255.0 UG 0 0 0 eth0",
        "2: eth0: <UP> mtu 1500\n inet 10.0.0.4/8 scope global eth0",
        "eth0 UP 10.244.0.4/24",
        "eth0: flags=4163<UP> mtu 1500\n inet 10.244.0.4 netmask 255.255.255.0",
        "0.0.0.0 0.0.0.0 10.244.0.1 10.244.0.4 25\n10.244.0.0 255.255.255.0 On-link 10.244.0.4 281",
        "Ethernet adapter Ethernet:\n IPv4 Address. . . : 10.244.0.4(Preferred)\n Subnet Mask . . . : 255.255.255.0",
        "Tracing route to 192.0.2.1 over a maximum of 30 hops\n 1 1 ms 1 ms 1 ms 192.168.1.1\n 2 9 ms 9 ms 9 ms 10.244.3.1",
        "nameserver 10.244.0.53",
    ];
    for output in outputs {
        assert_eq!(
            Scratch::with(&[INIT, FLANNEL, ("out.txt", output)]).verdicts(".")[0],
            "error cidr/network-overlap",
            "{output}"
        );
    }
}

#[test]
fn the_clusters_own_footprint_is_no_clash() {
    let outputs = [
        "10.244.1.0/24 via 10.244.1.0 dev flannel.1 onlink",
        "10.0.0.0/8 via 192.168.1.1 dev eth0",
        "10.0.0.0/8 dev wg0 scope link",
        "10.96.0.0/12 via 192.168.1.10 dev eth0",
        "5: kube-ipvs0: <BROADCAST> mtu 1500\n inet 10.96.0.1/32 scope global kube-ipvs0",
        "$ kubectl exec web -- ip route\n10.244.1.0/24 dev eth0 scope link src 10.244.1.5",
        "nameserver 10.96.0.10\nsearch default.svc.cluster.local svc.cluster.local cluster.local\noptions ndots:5",
        "traceroute to 10.244.1.5 (10.244.1.5)\n 1 10.244.1.0 1 ms\n 2 10.244.1.5 1 ms",
    ];
    for output in outputs {
        draws(&[INIT, FLANNEL, ("out.txt", output)], &[]);
    }
}

#[test]
fn helm_layers_count_together() {
    let values = ("values.yaml", "routingMode: native\nipam: {mode: kubernetes}\n");
    let install = |flags: &str| format!("helm upgrade -i cilium cilium/cilium {flags}\n");
    draws(&[INIT, values, ("cni.sh", &install("-f values.yaml"))], &["error cni/native-routing-range"]);
    draws(
        &[INIT, values, ("cni.sh", &install("-f values.yaml --set ipv4NativeRoutingCIDR=10.244.0.0/16"))],
        &[],
    );
    draws(&[INIT, ("cni.sh", &install("-f unseen.yaml --set routingMode=native"))], &[]);
    draws(&[INIT, ("cni.sh", &install(""))], &["warning cni/pod-range-mismatch"]);
}

#[test]
fn powershell_arguments_bind_as_in_powershell() {
    let net = ("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "host-gw"}}"#);
    let call = |arguments: &str, wanted: &[&str]| {
        draws(&[INIT, net, ("a.ps1", &format!(".\\start.ps1 {arguments}\n"))], wanted)
    };
    call("-m 192.168.1.3 -service:10.96.0.0/12 -Verbose", &[]);
    call("192.168.1.3 l2bridge 10.32.0.0/16", &["error cidr/range-mismatch"]);
    call("-ManagementIP 192.168.1.3 -Kube 10.96.0.10", &["error windows/script-binding"]);
    call("-ManagementIP 192.168.1.3 -InterfaceName Ethernet 2", &["error windows/script-binding"]);
}

#[test]
fn a_wrong_key_is_told_where_it_belongs() {
    let moves = [
        ("podSubnet: 10.244.0.0/16", "move it to `networking.podSubnet`"),
        ("apiServerCertSANs: [a]", "move it to `apiServer.certSANs`"),
        ("localAPIEndpoint: {}", "in the InitConfiguration"),
        ("proxy: {disabled: true}", "from v1beta4 on"),
        ("apiServer: {certSans: [a]}", "did you mean `certSANs`?"),
    ];
    for (line, help) in moves {
        let problems = Scratch::with(&[("k.yaml", &format!("{CLUSTER}{line}\n"))]).problems(".");
        assert!(problems[0]["help"].as_str().unwrap().contains(help), "{problems:?}");
    }
}

#[test]
fn an_x509_error_names_the_missing_san() {
    let log = (
        "log",
        "Unable to connect to the server: x509: certificate is valid for 10.96.0.1, 192.168.1.10, not 203.0.113.5\n",
    );
    draws(&[INIT, log], &["error san/api-missing"]);
    draws(&[INIT, ("log", "x509: certificate is valid for hook.web.svc, not hook.shop.svc\n")], &[]);
}

#[test]
fn folders_decide_which_files_are_one_cluster() {
    let other = "kubeadm init --pod-network-cidr 10.32.0.0/16\n";
    draws(&[("a/init.sh", INIT.1), ("a/cni/net-conf.json", FLANNEL.1), ("b/init.sh", other)], &[]);
    draws(&[("kubeadm/init.sh", other), ("cni/net-conf.json", FLANNEL.1)], &["error cni/pod-range-mismatch"]);
    draws(&[("init.sh", other), ("tests/net-conf.json", FLANNEL.1)], &["error cni/pod-range-mismatch"]);
    draws(
        &[("init.sh", other), ("a/net-conf.json", FLANNEL.1), ("b/net-conf.json", FLANNEL.1)],
        &["warning cni/pod-range-mismatch"],
    );
    draws(&[("init.sh", INIT.1), ("other.sh", other), FLANNEL], &[]);
}

#[test]
fn reports_never_show_a_secret() {
    let scratch = Scratch::with(&[("a.sh", "kubeadm join 192.168.1.10 --token 9a08jv.c0izixklcxtmnze7\n")]);
    for format in ["human", "json"] {
        assert!(
            !scratch
                .run(&format!("lint --format {format}"))
                .says("committed-secret")
                .out
                .contains("c0izixklcxtmnze7")
        );
    }
}

#[test]
fn colours_and_no_break_spaces_in_pasted_output_hide_nothing() {
    let ipconfig =
        "Ethernet adapter Ethernet:\n IPv4 Address. . . : 10.244.0.4\n Subnet Mask . . . : 255.255.255.0";
    let route =
        "\u{1b}[35m10.244.7.0/24\u{1b}[0m via \u{1b}[35m192.168.1.254\u{1b}[0m dev \u{1b}[36meth0\u{1b}[0m\n";
    for output in [route, &ipconfig.replace(' ', "\u{a0}")] {
        draws(&[INIT, FLANNEL, ("out.txt", output)], &["error cidr/network-overlap"]);
    }
    let command = "$ kubeadm init --pod-network-cidr 10.96.0.0/16\n".replace(' ', "\u{a0}");
    draws(&[("terminal.txt", &command)], &["error cidr/pod-service-overlap"]);
}
