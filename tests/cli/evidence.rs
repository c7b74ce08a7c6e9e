//! Logs and dumps that are too large to hold, secrets in evidence, and a control plane's own files.

use std::fs::File;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::Scratch;

const FAULT: &str = "Network plugin returns error: cni plugin not initialized";
/// About 5 MB.
const LINES: usize = 60_000;

/// A line for each second, of which `says` gives some.
fn journal(says: impl Fn(usize) -> Option<&'static str>) -> String {
    let line = |n: usize| {
        let message = says(n).unwrap_or("Reconciler: start to sync the state of each of the volumes");
        format!("Mar 04 {:02}:{:02}:{:02} cp kubelet[9]: {message}\n", n / 3600, n / 60 % 60, n % 60)
    };
    (1..=LINES).map(line).collect()
}

fn first_lines(findings: &[Value]) -> Vec<u64> {
    findings.iter().map(|finding| finding["labels"][0]["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_large_log_has_its_true_line_numbers_in_any_encoding_and_from_a_pipe() {
    let text = journal(|n| (n >= 30_001).then_some(FAULT));
    let scratch = Scratch::with(&[("plain/kubelet.txt", &text)]);
    let utf16 = format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect_vec();
    scratch.write("windows/kubelet.log", utf16);
    for folder in ["plain", "windows"] {
        assert_eq!(first_lines(&scratch.problems(folder)), [30_001], "{folder}");
    }
    let input = File::open(scratch.path("plain/kubelet.txt")).unwrap();
    let piped = scratch.command("lint -").stdin(input).output().unwrap();
    assert!(String::from_utf8(piped.stdout).unwrap().contains("<stdin>:30001:"));
}

#[test]
fn a_fault_that_ends_early_in_a_large_log_is_over() {
    let text = journal(|n| (20_000..30_000).contains(&n).then_some(FAULT));
    assert_eq!(Scratch::with(&[("kubelet.log", &text)]).verdicts("."), [""; 0]);
}

#[test]
fn output_after_a_large_log_is_read() {
    let log = journal(|_| None);
    let text = format!("$ journalctl\n{log}me@cp:~$ kubeadm init --pod-network-cidr=10.96.0.0/16\n");
    let findings = Scratch::with(&[("terminal.txt", &text)]).problems(".");
    assert_eq!(first_lines(&findings), [LINES as u64 + 2]);
}

/// As kubectl indents it.
fn list(kind: &str, items: Vec<Value>) -> String {
    let text = format!("{:#}", json!({"kind": kind, "apiVersion": "v1", "items": items}));
    text.lines().map(|line| format!("{}{line}\n", &line[..line.len() - line.trim_start().len()])).collect()
}

fn static_pod(program: &str, flags: &[&str]) -> Value {
    let command = [&[program], flags].concat();
    json!({
        "metadata": {"name": program, "annotations": {"kubernetes.io/config.mirror": "0a"}},
        "spec": {"nodeName": "cp", "containers": [
            {"name": program, "image": format!("registry.k8s.io/{program}:v1.34.3"), "command": command},
        ]},
    })
}

fn control_plane(pods: &str) -> Vec<Value> {
    let api = ["--advertise-address=172.20.0.5", "--service-cluster-ip-range=10.96.0.0/12", "--v=3"];
    let range = format!("--cluster-cidr={pods}");
    let controller = ["--allocate-node-cidrs=true", "--leader-elect=true", &range];
    vec![static_pod("kube-apiserver", &api), static_pod("kube-controller-manager", &controller)]
}

#[test]
fn a_large_dump_keeps_the_control_plane_and_the_faults_and_says_what_it_passed_over() {
    let filler = |n| json!({"metadata": {"name": format!("a-{n}"), "uid": "0a", "note": "x".repeat(900)}});
    let pods = list("PodList", (0..4000).map(filler).chain(control_plane("10.96.0.0/16")).collect());
    let marks = ["START", "END"].map(|mark| format!("==== {mark} logs for container a of pod b/c ====\n"));
    let text = format!("{pods}{}{}{}", marks[0], journal(|n| (n > 40_000).then_some(FAULT)), marks[1]);
    let line_of = |part| text.lines().position(|line| line.contains(part)).unwrap() + 1;
    let run = Scratch::with(&[("dump", &text)]).run("lint");
    let run = run.says("overlaps the service range").says("some were passed over");
    run.says(&format!("dump:{}:", line_of("--cluster-cidr"))).says(&format!("dump:{}:", line_of(FAULT)));
}

#[test]
fn a_control_planes_own_files_are_imported() {
    let kubeconfig =
        "apiVersion: v1\nkind: Config\nclusters: [{cluster: {server: 'https://api.example.com:8443'}}]\n";
    let scratch = Scratch::with(&[
        ("etc/kubernetes/admin.conf", kubeconfig),
        ("etc/cni/net.d/10-flannel.conflist", r#"{"cniVersion": "0.3.1", "plugins": [{"type": "flannel"}]}"#),
        ("dump/pods.json", &list("PodList", control_plane("10.50.0.0/16"))),
    ]);
    for (number, mut pod) in control_plane("10.50.0.0/16").into_iter().enumerate() {
        (pod["apiVersion"], pod["kind"]) = (json!("v1"), json!("Pod"));
        scratch.write(&format!("etc/kubernetes/manifests/{number}.yaml"), pod.to_string());
    }
    for arguments in ["etc", "dump --cni flannel"] {
        let run = scratch.run(&format!("import {arguments}")).exits(0);
        let run = run.says("1.34.3").says("pods: 10.50.0.0/16").says("172.20.0.5").says("v: \"3\"");
        assert!(!run.out.contains("leader-elect"), "{}", run.out);
    }
    scratch.run("import etc").says("endpoint: api.example.com:8443").says("flannel:");
}

#[test]
fn no_secret_on_a_findings_line_reaches_a_report() {
    let key = "MIIEowIBAAKCAQEA".repeat(4);
    let lines = [
        "token abcdef.«0123456789covert».",
        "\u{1b}[32mabcdef.«0123456789covert»\u{1b}[0m",
        r#""a\nabcdef.«0123456789covert»\n""#,
        "kubeadm join --token abcdef.«0123covert»>",
        &format!("--certificate-key «{}»", "9f".repeat(32)),
        "Authorization: Bearer «covert»",
        "«eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOicovert.c2ln»",
        "«eyJhbGciOiJSUzI1NiIsImtpcovert»",
        &format!(r#""-----BEGIN RSA PRIVATE KEY-----\n{key}\n«covert»==\n-----END RSA PRIVATE KEY-----""#),
        "client-key-data: «LS0tcovert»",
        r#"\"client-key-data\":\"«LS0tcovert»\""#,
        "&quot;password&quot;: &quot;«covert»&quot;",
        "**password:** «covert»",
        "proxyconnect tcp: http://me:«covert»@proxy.example.com:3128",
        "HTTPS_PROXY=me:«covert»@proxy:3128",
        "https_proxy=http://me:«covert%40covert»@proxy:3128",
        "https_proxy=http://me:«covert!covert»@proxy:3128",
        "https_proxy='http://me:«covert*covert»@proxy:3128'",
        "sshpass -p '«covert»' scp join.sh me@192.168.1.11:",
        r#"{"Type": "ipsec", "PSK": "«covert-covert»"}"#,
        "auth_pass «covert»",
        "stats auth admin:«covert»",
        "bgp_peerpass: «covert»",
    ];
    for line in lines {
        let (secret, plain) = (line.split(['«', '»']).nth(1).unwrap(), line.replace(['«', '»'], ""));
        let event = format!(
            "Warning  NetworkNotReady  2s (x300 over 10m)  kubelet  cni plugin not initialized {plain}"
        );
        let command = format!("$ kubeadm init --pod-network-cidr=10.96.0.0/16 # {plain}");
        let scratch = Scratch::with(&[("a/events.txt", &event), ("b/terminal.txt", &command)]);
        for (folder, format) in ["a", "b"].iter().cartesian_product(["human", "json", "sarif", "github"]) {
            let run = scratch.run(&format!("lint {folder} --fail-on warning --format {format}")).exits(1);
            let shown = run.out + &run.err;
            assert!(!shown.contains(secret) && !shown.contains("covert"), "{line}: {shown}");
        }
    }
}
