//! Files that their tool would refuse are named, and those that only look broken are not.

use serde_json::{Value, json};

use crate::support::{MINIMAL, Scratch};

const PLAYBOOK: &str = "- hosts: first\n  roles: [boot]\n";
const TASKS: &str = "- name: Begin\n  command: kubeadm init --pod-network-cidr={{ pods }}\n";
const KIND: &str =
    "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnetworking:\n\tpodSubnet: 10.8.0.0/16\n";
const INIT: (&str, &str) = ("up.sh", "kubeadm init --pod-network-cidr=10.244.0.0/16\n");

fn ansible(files: &[(&str, &str)]) -> Scratch {
    let sound = [
        ("site.yml", PLAYBOOK),
        ("inventory/hosts.ini", "[first]\ncp-1 ansible_host=192.168.56.10\n"),
        ("roles/boot/tasks/main.yml", TASKS),
        ("roles/boot/defaults/main.yml", "pods: 10.244.0.0/16\n"),
    ];
    Scratch::with(&[&sound, files].concat())
}

fn unread(scratch: &Scratch) -> Vec<Value> {
    scratch.report("")["unread"].as_array().unwrap().clone()
}

#[track_caller]
fn names(scratch: &Scratch, path: &str, line: usize, reason: &str) {
    let unread = unread(scratch);
    assert_eq!(unread.iter().map(|own| &own["path"]).collect::<Vec<_>>(), [path], "{unread:?}");
    let why = unread[0]["why"].as_str().unwrap();
    assert!(why.contains(&format!("at line {line}: ")) && why.contains(reason), "{why}");
    assert!(scratch.verdicts("").contains(&"warning input/unread".to_owned()));
}

#[track_caller]
fn is_quiet(scratch: &Scratch) {
    assert_eq!(unread(scratch), [] as [Value; 0]);
}

#[test]
fn each_of_ansibles_files_is_named() {
    for (path, text, line, reason) in [
        ("inventory/group_vars/all.yml", "a:\u{a0} 1\nb: 2\n", 1, "no-break space"),
        ("inventory/group_vars/first", "a:\u{a0} 1\n", 1, "no-break space"),
        ("inventory/host_vars/cp-1.yml", "a: 1\nb: {{ a }}/x\n", 2, "YAML"),
        ("roles/boot/handlers/main.yml", "- name: a\n\tcommand: b\n", 2, "a tab"),
        ("roles/boot/vars/main.yml", "a:\n\tb: 1\n", 2, "a tab"),
        ("roles/boot/tasks/main.yml", &TASKS.replace("  command", "\tcommand"), 2, "a tab"),
        ("site.yml", &PLAYBOOK.replace("hosts:", "hosts:\u{a0}"), 1, "no-break space"),
        ("other/hosts.yml", "control_plane:\n  hosts:\n    a:\n\tansible_host: 192.168.56.9\n", 4, "a tab"),
    ] {
        names(&ansible(&[(path, text)]), path, line, reason);
    }
}

#[test]
fn a_default_that_a_broken_file_overrides_is_not_known() {
    let clusters =
        |text| ansible(&[("inventory/group_vars/all.yml", text)]).report("")["clusters"].to_string();
    assert!(!clusters("pods:\u{a0} 10.8.0.0/16\nb: 2\n").contains("10.244.0.0/16"));
    assert!(clusters("other:\u{a0} 10.8.0.0/16\nb: 2\n").contains("10.244.0.0/16"));
}

#[test]
fn what_ansible_accepts_or_never_loads_is_not_named() {
    for file in [
        ("inventory/group_vars/all.yml", "$ANSIBLE_VAULT;1.1;AES256\n6162\n6364\n"),
        ("inventory/group_vars/all.yml", "a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  61\nb: !unsafe '{{'\n"),
        ("inventory/group_vars/all.yml", "a: \"x\"# glued\n"),
        ("inventory/group_vars/all.yml", "a: [\n\tx\n]\n"),
        ("inventory/group_vars/all.yml", "# nothing yet\n"),
        ("inventory/group_vars/all.yml", "{% for x in y %}\n{{ x }}: 1\n{% endfor %}\n"),
        ("inventory/group_vars/web.yml", "a:\n\tb: 1\n"),
        ("roles/boot/templates/x.yml", "- hosts: {{ kubeadm }}:x\n\ty: 1\n"),
        ("web.yml", "- hosts: web\n\troles: [nginx]\n"),
    ] {
        is_quiet(&ansible(&[file]));
    }
}

#[test]
fn the_files_of_other_tools_are_named() {
    let vagrant = "require 'yaml'\ns = YAML.load_file('settings.yaml')\nVagrant.configure('2') do |c|\n  \
                   c.vm.provision 'shell', inline: \"kubeadm init --pod-network-cidr=#{s['pods']}\"\nend\n";
    let terraform = "resource \"aws_instance\" \"a\" {\n  user_data = \"kubeadm init --pod-network-cidr=${var.pods}\"\n}\n";
    let containerd = "```toml\nversion = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n```\n";
    let declared = format!("variable \"pods\" {{}}\n{terraform}");
    for (path, text, line, reason, beside) in [
        ("kind.yaml", KIND, 4, "a tab", INIT),
        ("kind.yaml", &format!("a: '{{{{ if b }}}}c{{{{ end }}}}'\n---\n{KIND}"), 6, "a tab", INIT),
        ("capi.yaml", "apiVersion:\u{a0} cluster.x-k8s.io/v1beta1\nkind: Cluster\n", 1, "no-break", INIT),
        ("user-data", "#cloud-config\nruncmd:\n\t- kubeadm init\n", 3, "a tab", INIT),
        ("config.toml", containerd, 1, "Markdown fence", INIT),
        ("Makefile", "init:\n\tsudo\u{a0} kubeadm\u{a0} init\n", 2, "no-break space", INIT),
        ("kustomization.yaml", "resources:\n\t- a.yaml\n", 2, "a tab", ("a.yaml", "name: flannel\n")),
        ("settings.yaml", "pods:\u{a0} 10.8.0.0/16\nb: 2\n", 1, "no-break", ("Vagrantfile", vagrant)),
        ("terraform.tfvars", "pods = \"10.8.0.0/16\n", 1, "HCL", ("main.tf", &declared)),
        ("prod.tfvars", "pods = \"10.8.0.0/16\n", 1, "HCL", ("main.tf", &declared)),
        ("variables.tf", "variable \"pods\" {\n  default = = 1\n}\n", 2, "HCL", ("main.tf", terraform)),
    ] {
        names(&Scratch::with(&[(path, text), beside]), path, line, reason);
    }
}

#[test]
fn templates_fixtures_and_strangers_are_not_named() {
    for file in [
        ("testdata/kind.yaml", KIND),
        ("kind.yaml", &KIND.replace("\tpodSubnet", "{{- if .Values.x }}\n\tpodSubnet")),
        ("config.toml", "{% if x %}\n[plugins.\"io.containerd.grpc.v1.cri\"]\n{% endif %}\n"),
        ("shop/kustomization.yaml", "resources:\n\t- cart.yaml\n"),
        ("main.tf", "locals {\n  pod_cidr = { a = 1, a = 1 }\n}\n"),
        ("dns/terraform.tfvars", "zone = \"example.com\n"),
        ("terraform.tfvars.example", "kubeadm_version = <yours>\n"),
        ("make.py", "text = '''\nruncmd:\n\t- kubeadm init\n'''\n"),
        ("notes.yaml", "kubeadm:\n\tlater: yes\n"),
    ] {
        is_quiet(&Scratch::with(&[file, INIT]));
    }
}

#[test]
fn diff_stops_at_a_damaged_lock() {
    let scratch = Scratch::spec(MINIMAL);
    scratch.run("render").exits(0);
    scratch.write("rendered/kubeplumb.lock", scratch.read("rendered/kubeplumb.lock").replacen(',', ",,", 1));
    scratch.run("diff rendered cluster.yaml").exits(2).says("kubeplumb.lock is damaged");
}

#[test]
fn diff_names_the_files_that_an_earlier_release_rendered_otherwise() {
    let scratch = Scratch::spec(MINIMAL);
    scratch.run("render").exits(0);
    scratch.run("diff rendered cluster.yaml").exits(0).says("No changes.");
    let mut lock = scratch.documents("rendered/kubeplumb.lock").remove(0);
    lock.as_object_mut().unwrap().remove("spec");
    lock["files"]["manifests/10-flannel.yaml"] = json!("0".repeat(64));
    scratch.write("rendered/kubeplumb.lock", lock.to_string());
    scratch
        .run("diff rendered cluster.yaml")
        .exits(0)
        .says("none        render: a new render would alter 1 file\n")
        .says("Files: manifests/10-flannel.yaml\n");
}

#[test]
fn a_plan_counts_its_nodes_in_one_way() {
    let scratch = Scratch::spec(MINIMAL.split("nodes:").next().unwrap());
    scratch.run("plan").exits(0).says(", 0 nodes\n").says("; 0 nodes listed");
}
