//! What the targets in `fuzz/` call. Only `scripts/fuzz` compiles it.

use crate::finding::Severity;
use crate::import::{self, Given};
use crate::lint::{self, Outcome, Project};
use crate::model::Model;
use crate::overview::{self, Overview};
use crate::source::{self, FileId, Source};
use crate::spec::{self, CniChoice};
use crate::values::Version;
use crate::workspace::Workspace;
use crate::{fix, plan, render, report};

const CLUSTER: &[u8] = b"kubeadm init --kubernetes-version 1.34.3 --pod-network-cidr 10.32.0.0/16";
const CONFIG: &[u8] = b"apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
networking:
  podSubnet: 10.32.0.0/16
";

fn workspace(files: &[(&str, &[u8])]) -> Workspace {
    let decoded = |(name, bytes): &(&str, &[u8])| Some((name.into(), source::decode(bytes.to_vec())?.0));
    Workspace::of_texts(files.iter().filter_map(decoded))
}

fn lint_files(files: &[(&str, &[u8])]) {
    if let Ok(project) = Project::read(workspace(files)) {
        report(&lint::check(project));
    }
}

fn report(outcome: &Outcome) {
    if !outcome.findings.is_empty() {
        let shown = report::human(outcome, false) + &report::summary(outcome) + &report::github(outcome);
        assert!(
            !shown.contains(|c: char| c.is_control() && !"\n\r\t".contains(c)),
            "a control character is shown"
        );
        report::json(outcome);
    }
}

/// Lints the bytes as a file of this name, beside a cluster's definition, and reports.
pub fn lint(name: &str, bytes: &[u8]) {
    lint_files(&[("init.sh", CLUSTER), (name, bytes)]);
}

/// Lints a script or a Makefile, and after a line `===` the file that it may source or include.
pub fn with_library([entry, library]: [&str; 2], bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, second) = text.split_once("\n===\n").unwrap_or((&text, ""));
    lint_files(&[(entry, first.as_bytes()), (library, second.as_bytes()), ("kubeadm.yaml", CONFIG)]);
}

/// Lints the bytes as an Ansible inventory, beside a playbook that uses its groups and variables.
pub fn inventory(bytes: &[u8]) {
    let playbook =
        b"- hosts: all\n  tasks:\n  - shell: kubeadm init --pod-network-cidr {{ pods }} {{ groups }}\n";
    lint_files(&[("hosts.ini", bytes), ("site.yml", playbook)]);
}

/// Edits a kubeadm config with the bytes as a basic and as an extended sed script.
pub fn sed(bytes: &[u8]) {
    let script = String::from_utf8_lossy(bytes).replace('\'', "'\\''");
    for options in ["-i", "-E -i"] {
        let commands =
            format!("sed {options} -e '{script}' kubeadm.yaml\nkubeadm init --config kubeadm.yaml\n");
        lint_files(&[("up.sh", commands.as_bytes()), ("kubeadm.yaml", CONFIG)]);
    }
}

/// Imports the bytes as a file of this name.
pub fn import(name: &str, bytes: &[u8]) {
    let given = Given {
        name: None,
        version: Some(Version::new(1, 34, 3)),
        cni: Some(CniChoice::Own),
        may_assume: true,
    };
    let _ = Project::read_with_documents(workspace(&[(name, bytes)]))
        .and_then(|project| import::import(&project, &given));
}

/// Loads a spec and shows its plan. One without errors must render.
pub fn spec(bytes: &[u8]) {
    let Some((text, encoding)) = source::decode(bytes.to_vec()) else { return };
    let source = Source::new(FileId(0), "cluster.yaml".into(), text, encoding);
    let workspace = Workspace::around(source.clone());
    let Ok(loaded) = spec::load(&workspace, &source) else { return lint("cluster.yaml", bytes) };
    let (plan, claims) = plan::plan(&loaded);
    let Ok(outcome) = Project::of_spec(workspace, &[], claims).map(lint::check) else { return };
    report(&outcome);
    let model = outcome.model();
    overview::text(&Overview::new(&plan, &model));
    if !outcome.reaches(Severity::Error) {
        render::files(&plan, &model).expect("a spec without errors renders");
    }
}

/// Several files, each led by a line `=== NAME`.
fn bundled(text: &str) -> Vec<(&str, &[u8])> {
    let parts = text.split("=== ").filter_map(|part| part.split_once('\n')).take(12);
    parts.map(|(name, content)| (name, content.as_bytes())).collect()
}

pub fn bundle(bytes: &[u8]) {
    lint_files(&bundled(&String::from_utf8_lossy(bytes)));
}

/// Has Ansible fill in the bytes as a template.
pub fn jinja(bytes: &[u8]) {
    let playbook = b"- hosts: all
  vars: {base: 10.32.0.0/16, off: 'no', nets: [{use: pods, cidr: 10.1.0.0/16}, {use: x, cidr: 'fd00::/56'}]}
  tasks: [{template: {src: k.j2, dest: /k.yaml}}, {command: kubeadm init --config /k.yaml}]";
    let hosts = b"[masters]\na ansible_host=10.0.0.1\n[workers]\nb net=10.2.0.0/16\n";
    let template = [&CONFIG[..CONFIG.len() - "10.32.0.0/16\n".len()], bytes].concat();
    lint_files(&[("site.yml", playbook), ("hosts.ini", hosts), ("k.j2", &template)]);
}

/// Has Terraform work out the bytes as an expression.
pub fn hcl(bytes: &[u8]) {
    let rest = br#"
}
variable "base" { default = "10.32.0.0/16" }
resource "null_resource" "a" {
  provisioner "remote-exec" { inline = ["kubeadm init --pod-network-cidr ${local.pods}"] }
}
"#;
    lint_files(&[("main.tf", &[b"locals {\n  pods = ", bytes, rest].concat())]);
}

/// Fixes a bundle of files. A second run must find nothing to fix.
pub fn fix(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let files = bundled(&text);
    let Ok(fixed) = Project::read(workspace(&files)).map(lint::check).and_then(fix::all) else { return };
    report(&fixed.outcome);
    if fixed.findings_fixed > 0 {
        assert!(
            fix::all(fixed.outcome).is_ok_and(|again| again.changes().is_empty()),
            "a second run changes files"
        );
    }
}
