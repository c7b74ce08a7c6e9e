//! Ansible projects: which playbooks and hosts count, each kind of task, and the limits.

use serde_json::{Value, json};

use crate::support::{CLUSTER, Scratch};

const HOSTS: &str = "[masters]\ncp1 ansible_host=10.20.0.10\n[workers]\nw1 ansible_host=10.20.0.20\n";
const INIT: &str = "  - command: kubeadm init --pod-network-cidr={{ pods }}\n";
const FLANNEL: &str = "https://github.com/flannel-io/flannel/releases/latest/download/kube-flannel.yml";

fn play(pods: &str, tasks: &str) -> String {
    format!("- hosts: masters\n  vars: {{pods: \"{pods}\"}}\n  tasks:\n{tasks}")
}

fn project(playbook: &str, others: &[(&str, &str)]) -> Scratch {
    Scratch::with(&[&[("hosts.ini", HOSTS), ("site.yml", playbook)], others].concat())
}

#[track_caller]
fn fact(project: &Scratch, name: &str) -> Value {
    let report = project.report(".");
    assert_eq!(report["clusters"].as_array().unwrap().len(), 1, "{report}");
    report["clusters"][0]["facts"][name].clone()
}

#[test]
fn an_ssh_address_is_an_assumption_and_the_nodes_own_is_not() {
    let project = project(&play("10.20.0.0/16", INIT), &[]);
    assert_eq!(project.verdicts("."), ["warning cidr/node-inside-range"]);
    project.write("hosts.ini", "[masters]\ncp1 ansible_host=203.0.113.9 ip=10.20.0.10\n");
    assert_eq!(project.verdicts("."), ["error cidr/node-inside-range"]);
}

#[test]
fn jump_hosts_balancers_and_public_addresses_are_no_nodes() {
    let others = "w2 ansible_host=203.0.113.9\n[bastion]\n10.32.0.1\n[haproxy_nodes]\n10.32.0.2\n";
    let project = project(&play("10.32.0.0/16", INIT), &[("hosts.ini", &format!("{HOSTS}{others}"))]);
    assert_eq!(fact(&project, "nodes")["values"], json!(["10.20.0.10", "10.20.0.20"]));
}

#[test]
fn an_example_inventory_counts_only_by_itself() {
    let project = project(&play("10.32.0.0/16", INIT), &[("hosts.example", "[masters]\n10.32.0.1\n")]);
    assert!(project.verdicts(".").is_empty());
    std::fs::remove_file(project.path("hosts.ini")).unwrap();
    assert_eq!(fact(&project, "nodes")["values"], json!(["10.32.0.1"]));
}

#[test]
fn without_an_inventory_the_group_vars_still_count() {
    let playbook = format!("- hosts: masters[0]\n  tasks:\n{INIT}");
    let project = Scratch::with(&[("site.yml", &playbook), ("group_vars/k8s.yml", "pods: 10.32.0.0/16\n")]);
    assert_eq!(fact(&project, "pods")["values"], json!(["10.32.0.0/16"]));
}

#[test]
fn a_reset_playbook_adds_no_cluster() {
    let project = project(&play("10.32.0.0/16", INIT), &[("reset.yml", &play("10.96.0.0/16", INIT))]);
    assert_eq!(fact(&project, "pods")["values"], json!(["10.32.0.0/16"]));
    assert!(project.verdicts(".").is_empty());
}

#[test]
fn another_playbook_adds_its_cni_with_its_edits() {
    let edits = [
        "replace: {path: /tmp/f.yml, regexp: '10\\.244\\.0\\.0/16', replace: '{{ pods }}'}",
        r#"lineinfile: {path: /tmp/f.yml, regexp: '^(\s*"Network": )', line: '\1"{{ pods }}",', backrefs: yes}"#,
        "shell: chdir=/tmp sed -i s,10.244.0.0/16,{{ pods }}, f.yml",
    ];
    for edit in edits {
        let tasks =
            format!("  - get_url: url={FLANNEL} dest=/tmp/f.yml\n  - {edit}\n  - k8s: {{src: /tmp/f.yml}}\n");
        let project = project(&play("10.32.0.0/16", INIT), &[("cni.yml", &play("10.32.0.0/16", &tasks))]);
        assert!(project.verdicts(".").is_empty(), "{edit}");
        project.write("cni.yml", play("10.33.0.0/16", &tasks));
        assert_eq!(project.verdicts("."), ["error cni/pod-range-mismatch"], "{edit}");
    }
}

#[test]
fn helm_values_are_filled_in() {
    let helm = "  - kubernetes.core.helm:
      chart_ref: cilium/cilium
      values: {ipam: {operator: {clusterPoolIPv4PodCIDRList: ['{{ pods }}']}}}
";
    let project = project(&play("10.32.0.0/16", &format!("{INIT}{helm}")), &[]);
    assert_eq!(fact(&project, "pods")["values"], json!(["10.32.0.0/16"]));
    assert_eq!(fact(&project, "cni")["state"], "known");
}

#[test]
fn a_fact_that_chooses_an_address_gives_a_warning() {
    let choice = "  - set_fact: pods=10.96.0.0/16\n    when: ansible_os_family == 'Debian'\n";
    let project = project(&play("10.32.0.0/16", &format!("{choice}{INIT}")), &[]);
    assert_eq!(project.verdicts("."), ["warning cidr/pod-service-overlap"]);
}

#[test]
fn a_guard_on_a_result_is_taken() {
    let tasks = format!("  - stat: path=/x\n    register: old\n{INIT}    when: not old.stat.exists\n");
    assert_eq!(project(&play("10.96.0.0/16", &tasks), &[]).verdicts("."), ["error cidr/pod-service-overlap"]);
}

#[test]
fn a_fact_that_chooses_a_template_gives_a_warning() {
    let tasks = "  - template: src=init-{{ ansible_distribution }}.j2 dest=/etc/kubeadm.yaml
  - command: kubeadm init --config /etc/kubeadm.yaml
";
    let template = format!("{CLUSTER}networking:\n  podSubnet: {{{{ pods }}}}\n");
    let project = project(&play("10.96.0.0/16", tasks), &[("templates/init-Debian.j2", &template)]);
    assert_eq!(project.verdicts("."), ["warning cidr/pod-service-overlap"]);
}

#[test]
fn vault_values_and_cycles_are_unknown() {
    let cases = [
        ("secret: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\n", "encrypted"),
        ("secret: '{{ pods }}'\n", "limit"),
    ];
    for (variables, why) in cases {
        let pods = fact(&project(&play("{{ secret }}", INIT), &[("group_vars/all.yml", variables)]), "pods");
        assert!(pods["state"] == "unknown" && pods["why"].to_string().contains(why), "{pods}");
    }
}

#[test]
fn cycles_of_groups_roles_and_includes_end() {
    let hosts = format!("{HOSTS}[a:children]\nb\nmasters\n[b:children]\na\n");
    let project = project(
        &format!(
            "{}- import_playbook: site.yml\n",
            play("10.32.0.0/16", &format!("  - include_role: name=r\n{INIT}"))
        ),
        &[
            ("hosts.ini", &hosts),
            ("roles/r/meta/main.yml", "dependencies: [r]\n"),
            ("roles/r/tasks/main.yml", "- include_tasks: main.yml\n- import_role: name=r\n"),
        ],
    );
    assert_eq!(fact(&project, "pods")["values"], json!(["10.32.0.0/16"]));
}

#[test]
fn a_huge_range_names_the_limit() {
    let project =
        project(&play("10.32.0.0/16", INIT), &[("hosts.ini", "[masters]\n10.[0:255].[0:255].[0:255]\n")]);
    assert!(project.report(".").to_string().contains("the limit on hosts"));
}

#[test]
fn malformed_files_that_hold_nothing_of_ours_are_no_finding() {
    let broken =
        [("group_vars/web.yml", "a: [\n"), ("other.yml", "- hosts: all\n  tasks: {\n"), ("x.ini", "[a\n")];
    assert!(project(&play("10.32.0.0/16", INIT), &broken).verdicts(".").is_empty());
}
