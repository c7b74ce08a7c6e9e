//! Branches that cannot be decided, and edits.

use serde_json::Value;

use crate::support::{CLUSTER, Scratch};

fn in_either_arm(one: &str, other: &str) -> Scratch {
    let branch = format!("if [ \"$(hostname)\" = lab ]; then\n  PODS={one}\nelse\n  PODS={other}\nfi\n");
    Scratch::with(&[("up.sh", &format!("{branch}kubeadm init --pod-network-cidr=$PODS\n"))])
}

fn edited_by(edit: &str) -> Scratch {
    Scratch::with(&[
        ("up.sh", &format!("{edit}\nkubeadm init --config k.yaml\n")),
        ("k.yaml", &format!("{CLUSTER}networking:\n  podSubnet: 10.96.0.0/16\n")),
        ("other.yaml", "pods: 10.40.0.0/16\n"),
    ])
}

fn pods(project: &Scratch) -> Value {
    project.report(".")["clusters"][0]["facts"]["pods"].take()
}

#[test]
fn a_mistake_in_one_arm_is_a_warning_that_names_the_condition() {
    let project = in_either_arm("10.96.0.0/16", "10.32.0.0/16");
    assert_eq!(project.verdicts("."), ["warning cidr/pod-service-overlap"]);
    let message = project.problems(".")[0]["message"].to_string();
    assert!(message.contains("$(hostname)"), "{message}");
}

#[test]
fn a_mistake_in_every_arm_is_an_error() {
    let verdicts = in_either_arm("10.96.0.0/16", "10.97.0.0/16").verdicts(".");
    assert!(!verdicts.is_empty());
    assert!(verdicts.iter().all(|verdict| verdict == "error cidr/pod-service-overlap"), "{verdicts:?}");
}

#[test]
fn a_sed_that_matches_nothing_is_labelled() {
    let problems = edited_by("sed -i 's|10.244.0.0/16|10.32.0.0/16|' k.yaml").problems(".");
    assert_eq!(problems[0]["severity"], "error");
    let labels = problems[0]["labels"].as_array().unwrap();
    assert!(labels.iter().any(|label| label["file"] == "up.sh" && label["line"] == 1), "{labels:?}");
}

#[test]
fn an_edit_that_cannot_be_followed_makes_only_its_target_unknown() {
    let project = edited_by("perl -pi -e 's/96/32/' k.yaml");
    assert_eq!(project.verdicts("."), [""; 0]);
    assert_eq!(pods(&project)["why"], "this edit could not be followed");
    assert_eq!(
        edited_by("perl -pi -e 's/96/32/' other.yaml").verdicts("."),
        ["error cidr/pod-service-overlap"]
    );
}

#[test]
fn yq_assignments_are_applied() {
    for edit in [
        "yq -i '.networking.podSubnet = \"10.40.0.0/16\"' k.yaml",
        "P=10.40.0.0/16 yq e -i '.networking.podSubnet = strenv(P)' k.yaml",
        "yq -i \".networking.podSubnet = \\\"$(yq .pods other.yaml)\\\"\" k.yaml",
        "yq -i '(select(.kind == \"ClusterConfiguration\") | .networking.podSubnet) = \"10.40.0.0/16\"' k.yaml",
    ] {
        assert_eq!(pods(&edited_by(edit))["values"][0], "10.40.0.0/16", "{edit}");
    }
}

#[test]
fn a_yq_expression_that_is_not_modelled_gives_an_unknown() {
    let project = edited_by("yq -i '.networking.podSubnet |= sub(\"96\", \"40\")' k.yaml");
    assert_eq!(pods(&project)["state"], "unknown");
}

#[test]
fn an_empty_variable_that_an_option_fills_is_unknown() {
    let script = "API=\nwhile getopts a: flag; do case $flag in a) API=$OPTARG;; esac; done\n\
        kubeadm join $API:6443 --token \"$1\"\n";
    assert_eq!(Scratch::with(&[("join.sh", script)]).verdicts("."), [""; 0]);
}

#[test]
fn a_file_written_over_ssh_leaves_its_namesake_here() {
    let config = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nnetworking: {podSubnet: 10.32.0.0/16}\n";
    let script = "sed s/10.32/10.96/ k.yaml | ssh one 'cat > k.yaml'\n\
        cat k.yaml | ssh two 'cat > k.yaml'\nssh two kubeadm init --config k.yaml\n";
    let project = Scratch::with(&[("k.yaml", config), ("up.sh", script)]);
    assert_eq!(pods(&project)["values"][0], "10.32.0.0/16");
}

#[test]
fn only_a_real_kubeadm_init_hides_one_in_a_function_that_nothing_calls() {
    for other in ["helm init", "kubeadm init phase preflight"] {
        let script = format!("up() {{ kubeadm init --pod-network-cidr=10.96.0.0/16; }}\n{other}\n");
        let verdicts = Scratch::with(&[("up.sh", &script)]).verdicts(".");
        assert_eq!(verdicts, ["error cidr/pod-service-overlap"], "{other}");
    }
}
