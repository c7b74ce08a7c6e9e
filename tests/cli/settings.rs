//! Suppression comments and `.kubeplumb.yaml`.

use crate::support::{CLUSTER, MINIMAL, Scratch};

const CLASH: &str = "network:\n  pods: 10.96.0.0/16\n";
const OVERLAP: &str = "cidr/pod-service-overlap";
const NONE: [&str; 0] = [];

fn kubeadm(name: &str, pods: &str, services: &str) -> String {
    format!(
        "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nclusterName: {name}\n\
         networking: {{podSubnet: {pods}, serviceSubnet: {services}}}\n"
    )
}

#[test]
fn a_comment_covers_its_line_the_block_below_or_the_file() {
    let verdicts = |network: String| Scratch::spec(&format!("{MINIMAL}{network}")).verdicts("");
    let comment = |level| format!("# kubeplumb: {level}[{OVERLAP}] known");
    assert_eq!(verdicts(CLASH.into()), [format!("error {OVERLAP}")]);
    assert_eq!(verdicts(format!("{} {}", CLASH.trim_end(), comment("ignore"))), NONE);
    assert_eq!(verdicts(format!("{}\r\n\r\n{CLASH}", comment("ignore"))), NONE);
    assert_eq!(verdicts(format!("{CLASH}{}\n", comment("ignore-file"))), NONE);
    assert_eq!(
        verdicts(format!("{}\n{}\n{CLASH}", comment("ignore-file"), comment("warning"))),
        [format!("warning {OVERLAP}")]
    );
    assert_eq!(
        verdicts(format!("{}\ndns: {{}}\n{CLASH}", comment("ignore"))),
        ["warning input/unused-suppression".to_owned(), format!("error {OVERLAP}")]
    );
}

#[test]
fn a_comment_covers_a_continued_command() {
    let script =
        format!("# kubeplumb: ignore[{OVERLAP}] known\nkubeadm init \\\n--pod-network-cidr 10.96.0.0/16\n");
    Scratch::with(&[("init.sh", &script)]).run("lint").exits(0).says("No findings").says("Silenced 1.");
}

#[test]
fn a_comment_needs_a_known_rule_and_a_reason() {
    for (comment, complaint) in [
        ("ignore[cidr/pod-service-overlap]", "gives no reason"),
        ("ignore[cidr/pod-service-overlp] known", "did you mean `cidr/pod-service-overlap`"),
        ("off[cidr/pod-service-overlap] known", "is not one of"),
        ("ignore", "names no rule"),
        ("ignore[spec/duplicate] known", "cannot be changed"),
    ] {
        Scratch::spec(&format!("{MINIMAL}# kubeplumb: {comment}\n{CLASH}"))
            .run("lint")
            .exits(1)
            .says(complaint)
            .says(OVERLAP);
    }
    assert_eq!(Scratch::spec(&format!("{MINIMAL}# kubeplumb: a tool [see its README]\n")).verdicts(""), NONE);
}

#[test]
fn settings_change_levels_for_lint_and_render_from_any_folder_below() {
    let entry = |paths: &str| {
        format!("version: 1\nrules:\n  - {{rule: {OVERLAP}, level: note, reason: known, paths: {paths}}}\n")
    };
    let spec = format!("{MINIMAL}{CLASH}");
    let scratch = Scratch::with(&[(".kubeplumb.yaml", &entry("./lab")), ("lab/cluster.yaml", &spec)]);
    assert_eq!(scratch.verdicts(""), NONE);
    assert_eq!(scratch.verdicts("lab/cluster.yaml"), NONE);
    assert!(scratch.command("render").current_dir(scratch.path("lab")).output().unwrap().status.success());
    scratch.write(".kubeplumb.yaml", entry("[prod]"));
    assert_eq!(
        scratch.verdicts(""),
        ["warning input/unused-suppression".to_owned(), format!("error {OVERLAP}")]
    );
    assert_eq!(scratch.verdicts("lab"), [format!("error {OVERLAP}")]);
    scratch.write("lab/.kubeplumb.yaml", entry("'*.yaml'").replace("note", "warning"));
    assert_eq!(scratch.verdicts("lab"), [format!("warning {OVERLAP}")]);
}

#[test]
fn many_connected_clusters_that_share_a_range_each_name_a_few_others() {
    let names: Vec<String> = (0..30).map(|n| format!("c{n}")).collect();
    let scratch = Scratch::with(&[(".kubeplumb.yaml", &format!("connected: [[{}]]", names.join(", ")))]);
    for (n, name) in names.iter().enumerate() {
        // Narrow and wide ranges take turns, so each kind must find the other.
        let networking = format!(
            "{{podSubnet: 10.4.{}, serviceSubnet: 10.{}.0.0/16}}",
            ["0.0/16", "64.0/20"][n % 2],
            100 + n
        );
        scratch.write(
            &format!("{name}/kubeadm.yaml"),
            format!("{CLUSTER}clusterName: {name}\nnetworking: {networking}\n"),
        );
    }
    let expected: usize = (0..30).map(|earlier: usize| earlier.min(10)).sum();
    assert_eq!(scratch.verdicts("."), vec!["error cidr/connected-overlap"; expected]);
}

#[test]
fn excluded_files_are_read_only_when_named() {
    let scratch = Scratch::with(&[
        (".kubeplumb.yaml", "exclude: [old/]"),
        ("a/old/cluster.yaml", &format!("{MINIMAL}{CLASH}")),
    ]);
    scratch.run("lint").exits(0).says("nothing was checked");
    scratch.run("lint a/old/cluster.yaml").exits(1);
}

#[test]
fn mistakes_in_the_settings_are_findings() {
    for (settings, complaint) in [
        ("exlude: [a]", "did you mean `exclude`"),
        ("rules: [{rule: cidr/host-bits, level: ignore}]", "lacks the key `reason`"),
        ("rules: [{rule: cidr/host-bits, level: warn, reason: x}]", "cannot be `warn`"),
        ("exclude: ['{a']", "glob"),
        ("version: 2", "maximum"),
        ("rules: [", "not valid YAML"),
    ] {
        let scratch = Scratch::with(&[(".kubeplumb.yaml", settings), ("cluster.yaml", MINIMAL)]);
        scratch.run("lint").exits(1).says(complaint).says(".kubeplumb.yaml:1");
    }
    Scratch::with(&[(".kubeplumb.yaml", "# nothing yet\n"), ("cluster.yaml", MINIMAL)]).run("lint").exits(0);
}

#[test]
fn settings_pair_files_that_folders_cannot() {
    let scratch = Scratch::with(&[
        ("east.yaml", &kubeadm("one", "10.32.0.0/16", "10.96.0.0/16")),
        ("west.yaml", &kubeadm("two", "10.33.0.0/16", "10.96.0.0/16")),
        ("net-conf.json", r#"{"Network": "10.32.0.0/16", "Backend": {"Type": "vxlan"}}"#),
    ]);
    scratch.run("lint").exits(0).says("input/unpaired");
    let groups = |side| format!("clusters:\n  - {{name: a, paths: [{side}.yaml, '*.json']}}\n");
    scratch.write(".kubeplumb.yaml", groups("east"));
    scratch.run("lint").exits(0).says("No findings");
    scratch.write(".kubeplumb.yaml", groups("west"));
    assert_eq!(scratch.verdicts(""), ["error cni/pod-range-mismatch"]);
}

#[test]
fn connected_clusters_must_not_share_addresses() {
    let scratch = Scratch::with(&[
        ("lab/cluster.yaml", MINIMAL),
        ("edge/kubeadm.yaml", &kubeadm("edge", "10.244.0.0/16", "10.96.0.0/16")),
    ]);
    assert_eq!(scratch.verdicts(""), NONE);
    scratch.write(".kubeplumb.yaml", "connected: [[lab, edge]]");
    assert_eq!(scratch.verdicts(""), ["error cidr/connected-overlap", "warning cidr/connected-overlap"]);
    scratch.write("edge/kubeadm.yaml", kubeadm("edge", "192.168.0.0/16", "10.112.0.0/16"));
    for order in ["[[lab, edge]]", "[[edge, lab]]"] {
        scratch.write(".kubeplumb.yaml", format!("connected: {order}"));
        assert_eq!(scratch.verdicts(""), ["error cidr/connected-overlap"]);
    }
    scratch.write(".kubeplumb.yaml", "connected: [[lab, egde]]");
    assert_eq!(scratch.verdicts(""), ["warning input/unused-suppression"]);
}

#[test]
fn a_specs_warnings_can_be_silenced() {
    let sites = "sites: [{name: lan, subnet: 10.7.0.0/16}]\n";
    assert_eq!(Scratch::spec(&format!("{MINIMAL}{sites}")).verdicts(""), ["warning spec/node-outside-sites"]);
    let comment = "# kubeplumb: ignore-file[spec/node-outside-sites] a rented machine\n";
    assert_eq!(Scratch::spec(&format!("{MINIMAL}{sites}{comment}")).verdicts(""), NONE);
}
