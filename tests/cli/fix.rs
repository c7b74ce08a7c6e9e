//! `lint --fix` and `--diff`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Scratch, entries};

const CLUSTER: &str =
    "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n";
const KUBECONFIG: &str = "apiVersion: v1\nkind: Config\nclusters:\n- name: c\n  cluster: {server: 'https://api.example.com:6443'}\n";
const INIT: &str = "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 192.168.1.10}\nnodeRegistration: {name: cp}\n";
const WINDOWS_NODE: &str = "NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP OS-IMAGE KERNEL-VERSION CONTAINER-RUNTIME\n\
    win Ready <none> 1d v1.34.3 192.168.1.20 <none> Windows Server 2022 Datacenter 10.0.20348.1 containerd://1.7.0\n";

fn keys(findings: &[Value], keep: impl Fn(&Value) -> bool) -> BTreeSet<String> {
    findings
        .iter()
        .filter(|finding| keep(finding))
        .map(|finding| format!("{} {}", finding["rule"], finding["message"]))
        .collect()
}

#[test]
fn over_all_cases_it_removes_what_it_claims_and_nothing_else_changes() {
    let mut fixed = 0;
    for case in entries("tests/cases").iter().filter(|case| case.join("broken").is_dir()) {
        for newline in ["\n", "\r\n"] {
            let scratch = Scratch::copy_of(&case.join("broken"));
            for (path, bytes) in scratch.files("") {
                scratch.write(
                    &path,
                    String::from_utf8(bytes).unwrap().replace("\r\n", "\n").replace('\n', newline),
                );
            }
            let findings = |scratch: &Scratch| scratch.report("")["findings"].as_array().unwrap().clone();
            let (before, old_files) = (findings(&scratch), scratch.files(""));
            let claimed = keys(&before, |finding| finding["fixable"] == true);
            scratch.run("lint --diff");
            assert!(scratch.files("") == old_files, "{case:?}: --diff wrote");
            scratch.run("lint --fix");
            let new_files = scratch.files("");
            assert_eq!(new_files != old_files, !claimed.is_empty(), "{case:?}");
            // A log of the old certificate's refusal stays, as a note to issue it again.
            let left = keys(&findings(&scratch), |finding| {
                finding["severity"] != "note" || finding["rule"] != "san/etcd-missing"
            });
            assert!(left.is_subset(&(&keys(&before, |_| true) - &claimed)), "{case:?}: {left:?}");
            for (path, old) in &old_files {
                let (old, new) = (String::from_utf8_lossy(old), scratch.read(path));
                let comments = |text: &str| {
                    text.lines()
                        .filter_map(|line| Some(line.split_once('#')?.1.to_owned()))
                        .collect::<Vec<_>>()
                };
                assert_eq!(comments(&old), comments(&new), "{case:?}");
                assert_eq!(new.replace("\r\n", "\n").replace('\n', newline), new, "{case:?}");
            }
            scratch.run("lint --fix").says("Fixed 0 findings");
            assert!(scratch.files("") == new_files, "{case:?}: a second run wrote");
            fixed += claimed.len();
        }
    }
    assert!(fixed >= 12, "only {fixed} findings were fixable");
}

#[test]
fn a_missing_san_is_added_in_the_style_of_the_file() {
    for (before, after) in [
        ("", "apiServer:\n  certSANs:\n    - api.example.com\n"),
        ("apiServer: # ours\n", "apiServer: # ours\n  certSANs:\n    - api.example.com\n"),
        ("apiServer:\n  certSANs:\n", "apiServer:\n  certSANs:\n    - api.example.com\n"),
        ("apiServer: {}\n", "apiServer: {certSANs: [api.example.com]}\n"),
        ("apiServer: {certSANs: []}\n", "apiServer: {certSANs: [api.example.com]}\n"),
        ("apiServer: {certSANs: ['a.b']} # é\n", "apiServer: {certSANs: ['a.b', api.example.com]} # é\n"),
        (
            "apiServer:\n    certSANs:\n    - a.b # kept\n\n# next\ndns: {}\n",
            "apiServer:\n    certSANs:\n    - a.b # kept\n    - api.example.com\n\n# next\ndns: {}\n",
        ),
        (
            "apiServer:\n  extraArgs:\n  - name: v\n    value: '2'\ndns: {}\n",
            "apiServer:\n  extraArgs:\n  - name: v\n    value: '2'\n  certSANs:\n  - api.example.com\ndns: {}\n",
        ),
    ] {
        let scratch = Scratch::with(&[
            ("kubeadm.yaml", &format!("{CLUSTER}{before}{INIT}")),
            ("admin.conf", KUBECONFIG),
        ]);
        scratch.run("lint --fix").exits(0).says("Fixed 1 finding in 1 file");
        assert_eq!(scratch.read("kubeadm.yaml"), format!("{CLUSTER}{after}{INIT}"));
    }
}

#[test]
fn json_inside_a_config_map_stays_json() {
    let manifest = |backend: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: kube-flannel-cfg}}\ndata:\n  net-conf.json: |\n    {{\n      \
             \"Network\": \"10.244.0.0/16\",\n      \"Backend\": {{\n        \"Type\": \"vxlan\"{backend}\n      }}\n    }}\n"
        )
    };
    let scratch = Scratch::with(&[("flannel.yaml", &manifest("")), ("nodes.txt", WINDOWS_NODE)]);
    scratch.run("lint --diff").exits(1).says("+        \"Port\": 4789");
    scratch.run("lint --fix").exits(0);
    assert_eq!(scratch.read("flannel.yaml"), manifest(",\n        \"VNI\": 4096,\n        \"Port\": 4789"));
}

#[test]
fn a_corrected_key_uncovers_the_next_fix_and_no_network_is_renumbered() {
    let kubelet = |dns: &str| {
        format!(
            "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDNS:\n  - \"{dns}\"\n"
        )
    };
    let file = |key: &str, dns| {
        format!("{CLUSTER}networking:\n  {key}: 10.32.0.0/16\n  podSubnet: 10.32.0.0/20\n{}", kubelet(dns))
    };
    let scratch = Scratch::with(&[("kubeadm.yaml", &file("serviceSubent", "10.96.0.10"))]);
    scratch.run("lint --fix").exits(1).says("Fixed 2 findings").says("cidr/pod-service-overlap");
    assert_eq!(scratch.read("kubeadm.yaml"), file("serviceSubnet", "10.32.0.10"));
}

#[test]
fn the_encoding_is_kept_and_undecodable_bytes_are_not_lost() {
    let utf16 = |key: &str| -> Vec<u8> {
        format!("\u{feff}# é\r\n{CLUSTER}{key}: x").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let scratch = Scratch::with(&[]);
    scratch.write("kubeadm.yaml", utf16("clusterNmae"));
    scratch.run("lint --fix").says("Fixed 1 finding");
    assert_eq!(scratch.files("")["kubeadm.yaml"], utf16("clusterName"));

    let mut broken = utf16("clusterNmae");
    broken[6..8].copy_from_slice(&[0x00, 0xd8]);
    scratch.write("kubeadm.yaml", &broken);
    scratch.run("lint --fix").exits(2).says("not valid UTF-16");
    assert_eq!(scratch.files("")["kubeadm.yaml"], broken);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::with(&[("real/kubeadm.yaml", &format!("{CLUSTER}clusterNmae: x\n"))]);
    let (real, link) = (scratch.path("real/kubeadm.yaml"), scratch.path("link.yaml"));
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o440)).unwrap();
    scratch.run("lint --fix link.yaml").exits(2).says("read-only");
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    scratch.run("lint --fix link.yaml").exits(0);
    assert!(link.is_symlink() && scratch.read("real/kubeadm.yaml").contains("clusterName"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_file_with_hard_links_is_left_as_it_is() {
    let scratch = Scratch::with(&[("kubeadm.yaml", &format!("{CLUSTER}clusterNmae: x\n"))]);
    std::fs::hard_link(scratch.path("kubeadm.yaml"), scratch.path("deployed.yaml")).unwrap();
    let before = scratch.files("");
    scratch.run("lint --fix kubeadm.yaml").exits(2).says("cannot fix kubeadm.yaml").says("hard links");
    assert_eq!(scratch.files(""), before);
}

#[test]
fn a_silenced_finding_is_not_fixed() {
    let text =
        format!("{CLUSTER}clusterNmae: x # kubeplumb: ignore[kubeadm/unknown-key] read by our script\n");
    let scratch = Scratch::with(&[("kubeadm.yaml", &text)]);
    scratch.run("lint --fix").exits(0);
    assert_eq!(scratch.read("kubeadm.yaml"), text);
}

#[test]
fn command_lines_gain_what_they_lack() {
    let init = "sudo kubeadm init --service-cidr 10.100.0.0/16 --apiserver-advertise-address 192.168.1.10 --node-name cp";
    for (before, after) in [
        (init.to_owned(), init.replace("init", "init --apiserver-cert-extra-sans=api.example.com")),
        (
            format!("{init} --apiserver-cert-extra-sans=\"a.b\""),
            format!("{init} --apiserver-cert-extra-sans=\"a.b,api.example.com\""),
        ),
    ] {
        let start = ".\\start.ps1 -ManagementIP 192.168.1.20 -ServiceCIDR 10.100.0.0/16";
        let scratch = Scratch::with(&[("init.sh", &before), ("admin.conf", KUBECONFIG), ("join.ps1", start)]);
        scratch.run("lint --fix").says("Fixed 2 findings");
        assert_eq!(scratch.read("init.sh"), after);
        assert_eq!(scratch.read("join.ps1"), start.replace(".ps1", ".ps1 -KubeDnsServiceIP 10.100.0.10"));
    }
}

#[test]
fn every_copy_of_a_stale_address_is_mended() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: kube-dns}\nspec: {clusterIP: 10.96.0.10, clusterIPs: [10.96.0.10]}\n";
    let scratch =
        Scratch::with(&[("init.sh", "kubeadm init --service-cidr 10.100.0.0/16"), ("dns.yaml", service)]);
    scratch.run("lint --fix").exits(0);
    assert_eq!(scratch.read("dns.yaml"), service.replace("10.96.", "10.100."));
}

#[test]
fn what_has_no_one_right_answer_is_left_alone() {
    for rest in [
        "networking: {nodeSubnet: 192.168.1.0/24}",
        "networking: {serverSubnet: 192.168.1.0/24}",
        "networking: {podSubent: 10.32.0.0/16, podSubnett: 10.33.0.0/16}",
        "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDNS: [192.168.1.53]",
    ] {
        let scratch = Scratch::with(&[("kubeadm.yaml", &format!("{CLUSTER}{rest}"))]);
        let findings = scratch.problems("");
        assert!(!findings.is_empty() && findings.iter().all(|finding| finding["fixable"] == false), "{rest}");
    }
}

#[test]
fn over_all_reports_it_mends_what_it_claims_and_settles() {
    for report in crate::reports::all().iter().filter(|report| !report.rules.is_empty()) {
        let scratch = crate::reports::scratch(&report.faulty);
        let claimed = keys(&scratch.problems(""), |finding| finding["fixable"] == true);
        if !claimed.is_empty() {
            scratch.run("lint --fix");
            assert!(keys(&scratch.problems(""), |_| true).is_disjoint(&claimed), "{}", report.title);
            scratch.run("lint --fix").says("Fixed 0 findings");
        }
    }
}

#[test]
fn a_fix_that_fails_or_must_wait_holds_up_no_other() {
    let document =
        |kind: &str, key: &str| format!("---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: {kind}\n{key}: a\n");
    let (wrong, right) =
        (document("ClusterConfiguration", "clusterNmae"), document("ClusterConfiguration", "clusterName"));
    let garbled = document("ClusterConfiguratuon", "clusterNmae");
    // With its kind mended, the second document would be one too many.
    for (before, after) in [
        (format!("{wrong}{garbled}"), format!("{right}{garbled}")),
        (format!("{wrong}{right}{garbled}"), right.repeat(3)),
    ] {
        let scratch = Scratch::with(&[("kubeadm.yaml", &before)]);
        scratch.run("lint --fix");
        assert_eq!(scratch.read("kubeadm.yaml"), after);
    }
}

#[test]
fn a_word_in_an_images_name_picks_no_system() {
    let linux_path = "  volumes: [{name: run, hostPath: {path: /var/run}}]\n";
    let cases = [
        ("ops/windows-log-collector:2.1-alpine", linux_path, None),
        ("ops/windows-log-collector:2.1", "", None),
        ("ops/servercore-exporter:2.1", "", None),
        ("ops/collector:2.1", linux_path, Some("linux")),
        ("ops/collector:2.1-nanoserver", "", Some("windows")),
        ("mcr.microsoft.com/windows/servercore/iis", "", Some("windows")),
    ];
    for (image, volumes, wanted) in cases {
        let pod = format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec:\n  containers: [{{name: a, image: '{image}'}}]\n{volumes}"
        );
        let scratch = Scratch::with(&[("pod.yaml", &pod), ("nodes.txt", WINDOWS_NODE)]);
        scratch.run("lint --fix");
        let selected = &scratch.documents("pod.yaml")[0]["spec"]["nodeSelector"]["kubernetes.io/os"];
        assert_eq!(selected.as_str(), wanted, "{image}");
    }
}

#[test]
fn no_kind_or_api_group_is_guessed_against_the_keys() {
    let networking = "networking: {podSubnet: 10.244.0.0/16}\n";
    let cases = [
        ("KubeadmConfiguration", networking, "KubeadmConfiguration"),
        ("KubeadmConfiguration", "", "KubeadmConfiguration"),
        ("JoinConfigration", networking, "JoinConfigration"),
        ("KubeletConfiguration", networking, "KubeletConfiguration"),
        ("ClusterConfigration", networking, "ClusterConfiguration"),
    ];
    for (kind, keys, wanted) in cases {
        let document = |kind| format!("apiVersion: kubeadm.k8s.io/v1beta4\nkind: {kind}\n{keys}");
        let scratch = Scratch::with(&[("kubeadm.yaml", &document(kind))]);
        scratch.run("lint --fix");
        assert_eq!(scratch.read("kubeadm.yaml"), document(wanted));
    }
}

#[test]
fn a_backup_is_not_fixed_with_its_folder() {
    let text = format!("{CLUSTER}clusterNmae: x\n");
    let scratch = Scratch::with(&[("kubeadm.yaml", &text), ("kubeadm.yaml.bak", &text)]);
    scratch.run("lint --fix").exits(0).says("Fixed 1 finding in 1 file");
    assert!(scratch.read("kubeadm.yaml").contains("clusterName"));
    assert_eq!(scratch.read("kubeadm.yaml.bak"), text);
}

/// `--fix` must change nothing and claim nothing, and the rule must still report.
#[track_caller]
fn only_reports(files: &[(&str, &str)], rule: &str) {
    let scratch = Scratch::with(files);
    let before = scratch.files("");
    scratch.run("lint --fix").exits(1).says("Fixed 0 findings").says(&format!("error[{rule}]"));
    assert!(scratch.files("") == before, "--fix wrote");
}

const MOVED_SERVICES: (&str, &str) = ("init.sh", "kubeadm init --service-cidr 10.100.0.0/16\n");
const STOCK_DNS: &str =
    "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDNS:\n- 10.96.0.10\n";

#[test]
fn a_transcript_is_not_edited_where_the_file_that_it_shows_would_be() {
    let transcript = format!("me@node:~$ cat /var/lib/kubelet/config.yaml\n{STOCK_DNS}me@node:~$ exit\n");
    only_reports(&[MOVED_SERVICES, ("node.txt", &transcript)], "dns/address-mismatch");
    let scratch = Scratch::with(&[MOVED_SERVICES, ("kubelet.yaml", STOCK_DNS)]);
    scratch.run("lint --fix").exits(0).says("Fixed 1 finding");
}

#[test]
fn a_file_is_not_edited_for_one_of_the_clusters_that_share_it() {
    let settings = "clusters: [{name: a, paths: [a/, both/]}, {name: b, paths: [b/, both/]}]\n";
    // The address suits one cluster, and then neither.
    for services in ["10.96.0.0/16", "10.100.0.0/16"] {
        let files = [
            (".kubeplumb.yaml", settings),
            ("a/init.sh", &format!("kubeadm init --service-cidr {services}\n")),
            ("b/init.sh", "kubeadm init --service-cidr 10.101.0.0/16\n"),
            ("both/kubelet.yaml", STOCK_DNS),
        ];
        only_reports(&files, "dns/address-mismatch");
    }
}

#[test]
fn a_variable_that_another_command_uses_is_not_edited() {
    let script = "HOST=cp.example.com\nhostnamectl set-hostname \"$HOST\"\nkubeadm init --node-name cp \
        --apiserver-advertise-address 192.168.1.10 --apiserver-cert-extra-sans \"$HOST\"\n";
    only_reports(&[("init.sh", script), ("admin.conf", KUBECONFIG)], "san/api-missing");
}

#[test]
fn an_anchor_that_another_key_uses_is_not_edited() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  \
        containers: [{name: a, image: a, env: [{name: FORMER_DNS, value: &dns 10.96.0.10}]}]\n  \
        dnsPolicy: None\n  dnsConfig: {nameservers: [*dns]}\n";
    only_reports(&[MOVED_SERVICES, ("pod.yaml", pod)], "dns/address-mismatch");
}
