//! Input that is too large, or none of ours.

use crate::support::{CLUSTER, MINIMAL, Scratch};

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let bomb: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let nodes: String = (0..10_001).map(|n| format!("  - {{name: n{n}}}\n")).collect();
    let keys = |count| (0..count).map(|n| format!("k{n}: 1, ")).collect::<String>();
    for (text, complaint) in [
        (format!("{CLUSTER}#{}", "x".repeat(16 << 20)), "limit of 16 MiB"),
        (format!("{CLUSTER}a: {}{}", "[".repeat(200), "]".repeat(200)), "limit of 128 levels"),
        (format!("{CLUSTER}a0: &a0 x\n{bomb}"), "aliases that expand"),
        (format!("{MINIMAL}a0: &a0 x\n{bomb}"), "aliases that expand"),
        (format!("{CLUSTER}---\n").repeat(1001), "limit of 1000 clusters"),
        (format!("{MINIMAL}{nodes}"), "limit of 10000 nodes"),
        (format!("{MINIMAL}sites: [{}]", "a, ".repeat(2001)), "limit of 2000 entries"),
        (format!("{MINIMAL}passThrough: {{kubelet: {{{}}}}}", keys(2001)), "limit of 2000 entries"),
        (format!("{CLUSTER}a: {{{}}}", keys(10_001)), "limit of 10000 keys"),
        (
            format!("{MINIMAL}{}passThrough: {{join: {{a: {}}}}}", "  - {}\n".repeat(5000), "x".repeat(4000)),
            "MiB of pass-through",
        ),
    ] {
        Scratch::spec(&text).run("lint cluster.yaml").exits(2).says("cluster.yaml").says(complaint);
    }
}

#[cfg(unix)]
#[test]
fn files_that_are_none_of_ours_do_not_stop_the_run() {
    let scratch = Scratch::spec(MINIMAL);
    std::fs::File::create(scratch.path("disk.yaml")).unwrap().set_len(8 << 30).unwrap();
    scratch.write("dump.sql", "insert into t values (1);\n".repeat(1 << 20));
    scratch.write("deep.json", "[".repeat(10_000));
    std::os::unix::fs::symlink(".", scratch.path("loop")).unwrap();
    std::os::unix::fs::symlink("self.yaml", scratch.path("self.yaml")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(scratch.path("pipe.yaml")).status().unwrap().success());
    scratch.run("lint").exits(0).says("No findings in cluster.yaml (spec).");
}

#[test]
fn a_flood_of_findings_is_cut_short_and_says_so() {
    let scratch =
        Scratch::spec(&format!("{CLUSTER}{}", (0..250).map(|n| format!("key{n}: 1\n")).collect::<String>()));
    let findings = scratch.problems("");
    assert_eq!(findings.len(), 200);
    assert!(findings[199]["message"].as_str().unwrap().ends_with("(and 50 more of this rule in this file)"));
}

const INIT: (&str, &str) = ("init.sh", "kubeadm init --pod-network-cidr 10.32.0.0/16\n");
const NET_CONF: &str = r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#;

#[test]
fn a_large_bundle_of_manifests_in_a_folder_is_read_to_its_end() {
    let config_map = |name: &str, data: &str| {
        format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata:\n  {data}\n")
    };
    // Past the 4 MiB above which a file in a folder must show a sign of being ours.
    let padding = config_map("page", &format!("text: |\n    {}", "x".repeat(50_000))).repeat(90);
    let flannel = config_map("kube-flannel-cfg", &format!("net-conf.json: '{NET_CONF}'"));
    let scratch = Scratch::with(&[INIT, ("all.yaml", &(padding + &flannel))]);
    assert_eq!(scratch.verdicts(""), ["error cni/pod-range-mismatch"]);
}

#[test]
fn a_log_past_the_size_limit_does_not_stop_the_run() {
    let line = format!("level=info msg=\"{}\"\n", "started ".repeat(128));
    let log = format!("level=info conf={{\"cniVersion\":\"1.0.0\"}}\n{}", line.repeat(17 << 10));
    let scratch = Scratch::with(&[INIT, ("net-conf.json", NET_CONF), ("containerd.log", &log)]);
    scratch.run("lint").exits(1).says("error[cni/pod-range-mismatch]");
}

#[cfg(unix)]
#[test]
fn a_file_that_may_not_be_read_is_named() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    const NOBODY: u32 = 65534;
    let scratch = Scratch::with(&[("in/init.sh", INIT.1), ("in/net-conf.json", NET_CONF)]);
    let locked = scratch.path("in/net-conf.json");
    fs::set_permissions(&locked, PermissionsExt::from_mode(0o000)).unwrap();
    let mut lint = Command::new(crate::support::BINARY);
    // The superuser reads anything, so another user runs a copy that is within their reach.
    if fs::read(&locked).is_ok() {
        let copy = scratch.path("kubeplumb");
        assert!(Command::new("cp").arg(crate::support::BINARY).arg(&copy).status().unwrap().success());
        for path in ["", "in", "in/init.sh", "kubeplumb"] {
            fs::set_permissions(scratch.path(path), PermissionsExt::from_mode(0o755)).unwrap();
        }
        lint = Command::new(copy);
        lint.uid(NOBODY).gid(NOBODY);
    }
    let output =
        lint.args(["lint", "--format", "json", "in"]).current_dir(scratch.path("")).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["findings"][0]["rule"], "input/unread");
    assert_eq!(report["unread"][0]["path"], "in/net-conf.json");
}

#[test]
fn a_run_that_checked_nothing_fails_on_warnings_only() {
    let scratch = Scratch::with(&[("notes.txt", "hello")]);
    scratch.run("lint").exits(0);
    scratch.run("lint --fail-on warning").exits(1).says("warning[input/nothing-checked]");
}
