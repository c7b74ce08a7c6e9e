//! Terraform and OpenTofu: how values reach a cluster, what counts as a network, and the limits.

use itertools::Itertools;
use serde_json::Value;

use crate::support::Scratch;

const INIT: &str = r#"resource "aws_instance" "cp" {
  user_data = "kubeadm init --pod-network-cidr=${local.pods}"
}
"#;

/// A root module whose pod range is an expression.
fn module(pods: &str, rest: &str) -> String {
    format!("{INIT}locals {{\n  pods = {pods}\n}}\n{rest}\n")
}

fn facts(files: &[(&str, &str)], fact: &str) -> Vec<String> {
    let report = Scratch::with(files).report(".");
    let values = |cluster: &Value| {
        cluster["facts"][fact]["values"].as_array().unwrap().iter().filter_map(Value::as_str).join(" ")
    };
    report["clusters"].as_array().unwrap().iter().map(values).collect()
}

fn verdicts(pods: &str, rest: &str) -> Vec<String> {
    Scratch::with(&[("main.tf", &module(&format!("\"{pods}\""), rest))]).verdicts(".")
}

#[test]
fn an_example_counts_only_where_nothing_else_does() {
    let example = ("terraform.tfvars.example", "pods = \"10.2.0.0/16\"\n");
    for (default, wanted) in [("default = \"10.1.0.0/16\"", "10.1.0.0/16"), ("", "10.2.0.0/16")] {
        let main = module("var.pods", &format!("variable \"pods\" {{ {default} }}"));
        assert_eq!(facts(&[("main.tf", &main), example], "pods"), [wanted]);
    }
}

#[test]
fn each_named_variable_file_is_a_cluster() {
    let main = module("var.pods", "variable \"pods\" {}");
    let files = [
        ("main.tf", main.as_str()),
        ("backend.tfvars", "bucket = \"state\"\n"),
        ("envs/dev.tfvars", "pods = \"10.1.0.0/16\"\n"),
        ("envs/prod.tfvars", "pods = \"10.2.0.0/16\"\n"),
    ];
    assert_eq!(facts(&files, "pods"), ["10.1.0.0/16", "10.2.0.0/16"]);
}

#[test]
fn two_instances_of_a_module_keep_their_own_machines() {
    let main = "module \"c\" {\n source = \"./c\"\n count = 2\n n = count.index\n}\n";
    let node = "variable \"n\" {}\nresource \"aws_instance\" \"node\" { private_ip = \"172.16.${var.n}.5\" }";
    let inner = module("cidrsubnet(\"10.0.0.0/8\", 8, var.n)", node);
    let files = [("main.tf", main), ("c/main.tf", &inner)];
    assert_eq!(facts(&files, "pods"), ["10.0.0.0/16", "10.1.0.0/16"]);
    assert_eq!(facts(&files, "nodes"), ["172.16.0.5", "172.16.1.5"]);
}

#[test]
fn severity_follows_where_the_machines_are() {
    let network = r#"
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "nodes" { cidr_block = "10.0.1.0/24" }
resource "aws_subnet" "spare" { cidr_block = "10.0.200.0/24" }
resource "aws_instance" "worker" { subnet_id = aws_subnet.nodes.id }"#;
    assert_eq!(verdicts("10.0.0.0/16", network), ["error cidr/network-overlap"]);
    assert_eq!(verdicts("10.0.128.0/17", network), ["warning cidr/network-overlap"]);
    assert!(verdicts("10.1.0.0/16", network).is_empty());
}

#[test]
fn fixed_addresses_are_nodes_but_a_jump_hosts_is_not() {
    let machines = r#"
resource "proxmox_vm_qemu" "worker" { ipconfig0 = "gw=172.16.0.1,ip=172.16.0.5/24" }
resource "proxmox_vm_qemu" "bastion" { ipconfig0 = "ip=172.16.0.6/24" }
resource "libvirt_cloudinit_disk" "worker" {
  network_config = yamlencode({ ethernets = { ens3 = { addresses = ["172.16.0.7/24"] } } })
}"#;
    assert_eq!(
        facts(&[("main.tf", &module("\"10.1.0.0/16\"", machines))], "nodes"),
        ["172.16.0.5 172.16.0.7"]
    );
}

#[test]
fn a_script_arrives_in_many_ways() {
    let ways = [
        r#"resource "x" "y" { custom_data = filebase64("up.sh") }"#,
        r#"resource "x" "y" { metadata = { startup-script = file("up.sh") } }"#,
        r#"resource "x" "y" { user_data = "echo ${filebase64("up.sh")} | base64 -d | bash" }"#,
        r##"resource "x" "y" { user_data = "#cloud-config\n${yamlencode({
  write_files = [{ path = "/a.sh", encoding = "b64", content = filebase64("up.sh") }], runcmd = ["sh /a.sh"] })}" }"##,
        "data \"cloudinit_config\" \"y\" {\n part { content = file(\"up.sh\") }\n}",
        r#"resource "aws_s3_object" "y" { content = file("up.sh") }"#,
        "resource \"x\" \"y\" {\n provisioner \"remote-exec\" { script = \"up.sh\" }\n}",
        "resource \"x\" \"y\" {\n provisioner \"file\" {\n source = \"up.sh\"\n destination = \"/tmp/a\"\n}\n \
         provisioner \"remote-exec\" { inline = [\"sh /tmp/a\"] }\n}",
    ];
    for way in ways {
        let script = ("lab/up.sh", "#!/bin/sh\nkubeadm init --pod-network-cidr=10.1.0.0/16\n");
        assert_eq!(facts(&[("lab/main.tf", way), script], "pods"), ["10.1.0.0/16"], "{way}");
        let report = Scratch::with(&[("lab/main.tf", way), script]).report(".");
        assert_eq!(report["clusters"][0]["name"], "lab", "{way}");
    }
}

#[test]
fn helm_settings_beat_values_in_both_providers() {
    let setting = "name = \"ipam.operator.clusterPoolIPv4PodCIDRList\"\n value = [\"10.96.0.0/16\"]";
    let values = r#"yamlencode({ ipam = { operator = { clusterPoolIPv4PodCIDRList = ["10.1.0.0/16"] } } })"#;
    let release = |more: &str| {
        format!("resource \"helm_release\" \"c\" {{\n chart = \"cilium\"\n values = [{values}]\n{more}\n}}")
    };
    assert!(verdicts("10.1.0.0/16", &release("")).is_empty());
    for form in [format!("set_list {{\n{setting}\n}}"), format!("set_list = [{{\n{setting}\n}}]")] {
        assert!(
            verdicts("10.1.0.0/16", &release(&form)).contains(&"error cidr/pod-service-overlap".to_owned())
        );
    }
}

#[test]
fn a_script_reads_an_output() {
    let script = "kubeadm init --pod-network-cidr=$(terraform -chdir=infra output -raw pods)\n";
    let files = [("up.sh", script), ("infra/main.tf", "output \"pods\" { value = \"10.1.0.0/16\" }\n")];
    assert_eq!(facts(&files, "pods"), ["10.1.0.0/16"]);
}

#[test]
fn a_note_that_leaves_the_commands_to_the_user_is_followed() {
    let script = "echo 'kubeadm init --pod-network-cidr=10.96.0.0/16' > /root/next.txt\n";
    assert_eq!(Scratch::with(&[("up.sh", script)]).verdicts("."), ["warning cidr/pod-service-overlap"]);
}

#[test]
fn what_is_not_ours_is_quiet() {
    let clash = module("\"10.96.0.0/16\"", "");
    let files = [
        ("main.tf", module("\"10.1.0.0/16\"", "")),
        ("dns/broken.tf", "resource {{{".to_owned()),
        (".terraform/modules/m/main.tf", clash),
        ("other.tfvars", "x = <<E\nkubeadm init --pod-network-cidr=10.96.0.0/16\nE\n".to_owned()),
    ];
    let files = files.iter().map(|(path, text)| (*path, text.as_str())).collect_vec();
    assert!(Scratch::with(&files).verdicts(".").is_empty());
}

#[test]
fn runaways_end_as_unknown() {
    let chain = |link: &str| {
        let local = |n: usize| format!("  a{n} = {}\n", link.replace('@', &format!("local.a{}", n + 1)));
        format!("locals {{\n{}  a60 = \"x\"\n}}", (0..60).map(local).join(""))
    };
    let loops = "[for a in range(999) : [for b in range(999) : [for c in range(999) : 1]]][0][0][0]";
    let cases = [
        (module("local.pods", ""), "itself"),
        (module("local.a0", &chain("\"${@}${@}\"")), "limit"),
        (module("jsonencode(local.a0)", &chain("[@, @]")), "limit"),
        (module("local.a0", &chain("lower(lower(lower(lower(@))))")), "limit"),
        (module("range(1e9)[0]", ""), "limit"),
        (module(loops, ""), "limit"),
        (module("templatefile(\"self.tftpl\", {})", ""), "limit"),
        (module("module.m[0].x", "module \"m\" {\n source = \"./\"\n count = 9\n}"), "limit"),
        (module(&format!("{}1{}", "[".repeat(3000), "]".repeat(3000)), ""), "could not be followed"),
    ];
    for (main, why) in cases {
        let template = ("self.tftpl", "a${templatefile(\"self.tftpl\", {})}");
        // Among many files a script is followed on a worker thread, whose stack is small.
        let script = ("up.sh", "helm install x $(terraform output -raw pods)\n");
        let output = ("output.tf", "output \"pods\" { value = local.pods }\n");
        let project = Scratch::with(&[("main.tf", &main), template, script, output]);
        (0..80).for_each(|number| project.write(&format!("other-{number}.sh"), "true\n"));
        let report = project.report(".");
        let told = format!("{} {}", report["clusters"], report["unread"]);
        assert!(told.contains(why), "{main:.300}\n{told}");
    }
}

#[test]
fn a_module_that_runs_one_phase_of_init_is_no_second_cluster() {
    let main = "module \"first\" { source = \"./first\" }\nmodule \"certs\" { source = \"./certs\" }\n";
    let certs =
        "resource \"aws_instance\" \"certs\" {\n  user_data = \"kubeadm init phase upload-certs\"\n}\n";
    let first = module("\"10.1.0.0/16\"", "");
    let files = [("main.tf", main), ("first/main.tf", &first), ("certs/main.tf", certs)];
    let report = Scratch::with(&files).report(".");
    let name = report["clusters"][0]["name"].as_str().unwrap();
    assert!(!name.ends_with("/first"), "{name}");
}
