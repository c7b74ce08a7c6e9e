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
