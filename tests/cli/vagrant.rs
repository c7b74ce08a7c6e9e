//! Vagrantfiles: their machines, their provisioners, and Ruby that never ends.

use serde_json::{Value, json};

use crate::support::Scratch;

const OVERLAP: &str = "error cidr/pod-service-overlap";
const INIT: &str = "kubeadm init --pod-network-cidr=10.244.0.0/16";
const ADVERTISING: &str =
    "kubeadm init --pod-network-cidr=10.244.0.0/16 --apiserver-advertise-address=192.168.56.10";
const FLANNEL: &str =
    "kubectl apply -f https://github.com/flannel-io/flannel/releases/latest/download/kube-flannel.yml";
const CALICO: &str =
    "kubectl apply -f https://raw.githubusercontent.com/projectcalico/calico/v3.28.0/manifests/calico.yaml";
const CONFIG: &str =
    "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nnetworking:\n  podSubnet: PODS\n";

fn vagrantfile(body: &str) -> String {
    format!("Vagrant.configure('2') do |config|\n{body}\nend\n")
}

fn project(body: &str, others: &[(&str, &str)]) -> Scratch {
    Scratch::with(&[&[("Vagrantfile", vagrantfile(body).as_str())], others].concat())
}

/// A control-plane node that runs `script`, and a worker.
fn pair(shared: &str, script: &str) -> Scratch {
    let machines = "config.vm.define 'master' do |m|
          m.vm.network :private_network, ip: '192.168.56.10'
          m.vm.provision :shell, path: 'up.sh'
        end
        config.vm.define('worker') { |m| m.vm.network :private_network, ip: '192.168.56.11' }";
    project(&format!("{shared}\n{machines}"), &[("up.sh", script)])
}

fn fact(scratch: &Scratch, name: &str) -> Value {
    let report = scratch.report(".");
    assert_eq!(report["clusters"].as_array().unwrap().len(), 1, "{report:#}");
    report["clusters"][0]["facts"][name]["values"].clone()
}

#[test]
fn a_finding_labels_the_definition_first() {
    let body = "pods = YAML.load_file('settings.yaml')['pods']
        config.vm.provision :shell, inline: 'kubeadm init --pod-network-cidr $1', args: [pods]";
    let problems = project(body, &[("settings.yaml", "---\npods: 10.96.0.0/16\n")]).problems(".");
    let label = &problems[0]["labels"][0];
    assert_eq!((&label["file"], &label["line"]), (&json!("settings.yaml"), &json!(2)));
}

#[test]
fn arguments_and_environment_reach_the_script() {
    for options in [
        "args: ['a b', '10.96.0.0/16']",
        "args: \"'a b' 10.96.0.0/16\"",
        "env: { PODS: '10.96.0.0/16' }",
        "env: { 'PODS' => ENV.fetch('PODS', '10.96.0.0/16') }",
    ] {
        let script = ("up.sh", "kubeadm init --pod-network-cidr ${2:-$PODS}");
        let scratch = project(&format!("config.vm.provision 'shell', path: 'up.sh', {options}"), &[script]);
        assert_eq!(scratch.verdicts("."), [OVERLAP], "{options}");
    }
}

#[test]
fn an_unset_variable_is_unknown_where_it_is_used() {
    let body = "config.vm.provision :shell, inline: \"kubeadm init --pod-network-cidr #{ENV['NET']}.0.0/16\"";
    assert_eq!(fact(&project(body, &[]), "pods"), json!([]));
}

#[test]
fn outer_provisioners_run_first_and_uploads_are_seen() {
    let body = "config.vm.define 'cp' do |m|
          m.vm.provision :shell, inline: 'sed -i s,PODS,10.96.0.0/16, own; kubeadm init --config own'
        end
        config.vm.provision :file, source: 'files/config', destination: '~/own'";
    assert_eq!(project(body, &[("files/config", CONFIG)]).verdicts("."), [OVERLAP]);
}

#[test]
fn a_synced_folder_tells_namesakes_apart() {
    let body = "config.vm.synced_folder 'b', '/data'\nconfig.vm.provision :shell, inline: 'bash /data/up.sh 10.96.0.0/16'";
    let files = [("a/up.sh", "true"), ("b/up.sh", "kubeadm init --pod-network-cidr $1")];
    assert_eq!(project(body, &files).verdicts("."), [OVERLAP]);
}

#[test]
fn ansible_gets_its_variables_and_groups() {
    let playbook = "- hosts: masters\n  tasks:\n    - command: kubeadm init --pod-network-cidr={{ pods }}\n";
    let inventory = "[masters]\ncp pods=10.96.0.0/16\n";
    let group = "a.groups = { 'masters' => ['cp'] }";
    for settings in [
        &format!(
            "{group}; a.host_vars = {{ cp: {{ pods: '10.244.0.0/16' }} }}; a.extra_vars = {{ pods: '10.96.0.0/16' }}"
        ),
        &format!("{group}; a.extra_vars = 'extra.yml'"),
        &format!("{group}; a.host_vars = {{ 'cp' => 'pods=10.96.0.0/16' }}"),
        &format!("{group}; a.groups['all:vars'] = {{ 'pods' => '10.96.0.0/16' }}"),
        "a.inventory_path = 'machines'",
    ] {
        let body = format!(
            "config.vm.define 'cp'\nconfig.vm.provision(:ansible) {{ |a| a.playbook = 'site.yml'; {settings} }}"
        );
        let mut files = vec![("site.yml", playbook), ("extra.yml", "pods: 10.96.0.0/16\n")];
        files.extend(settings.contains("machines").then_some(("machines", inventory)));
        assert_eq!(project(&body, &files).verdicts("."), [OVERLAP], "{settings}");
    }
}

#[test]
fn one_script_for_all_machines_makes_one_cluster() {
    let body = "3.times do |i|
          config.vm.define \"box#{i}\" do |m|
            m.vm.hostname = \"box#{i}\"
            m.vm.provision :shell, path: 'up.sh', args: [\"10.0.0.1#{i}\", %w[a b c][i]]
          end
        end";
    for test in ["[ $(hostname) = box0 ]", "[ $HOSTNAME = box0 ]", "is-first"] {
        let script = format!("if {test}; then {INIT} --apiserver-advertise-address $1; fi");
        assert_eq!(fact(&project(body, &[("up.sh", &script)]), "nodes"), json!(["10.0.0.10"]), "{test}");
    }
}

#[test]
fn machines_that_serve_the_cluster_are_no_nodes() {
    let body = "%w[lb master worker runner].each_with_index do |name, i|
          config.vm.define(name) { |m| m.vm.network :private_network, ip: \"10.0.0.1#{i}\" }
        end";
    assert_eq!(fact(&project(body, &[("up.sh", INIT)]), "nodes"), json!(["10.0.0.11", "10.0.0.12"]));
}

#[test]
fn the_netmask_gives_the_network() {
    let network = |mask: &str| {
        let body = format!("config.vm.network :private_network, ip: '10.245.0.10'{mask}");
        project(&body, &[("up.sh", INIT)]).verdicts(".")
    };
    assert_eq!(network(""), [""; 0]);
    assert_eq!(network(", netmask: '255.254.0.0'"), ["error cidr/network-overlap"]);
}

#[test]
fn an_undecided_branch_gives_a_warning() {
    let body =
        "ip = `uname` == 'Linux' ? '10.244.0.10' : '10.0.0.10'\nconfig.vm.network :private_network, ip: ip";
    let verdicts = project(body, &[("up.sh", INIT)]).verdicts(".");
    assert!(!verdicts.is_empty() && verdicts.iter().all(|own| own.starts_with("warning")), "{verdicts:?}");
}

#[test]
fn virtualbox_gives_every_machine_one_address() {
    assert_eq!(pair("", INIT).verdicts("."), ["warning kubeadm/default-route-address"]);
    assert_eq!(pair("", &format!("{ADVERTISING}\n{FLANNEL}")).verdicts("."), ["warning cni/wrong-interface"]);
}

#[test]
fn virtualbox_draws_nothing_without_cause() {
    let chart = "helm install flannel flannel/flannel --set podCidr=10.244.0.0/16 --set";
    for (shared, script) in [
        ("config.vm.provider :libvirt", INIT),
        (
            "config.vm.provider(:virtualbox) { |v| v.customize ['modifyvm', :id, '--natnet1', '10.3/16'] }",
            INIT,
        ),
        ("config.vm.provision :shell, inline: 'ip route replace default via 192.168.56.1'", INIT),
        ("", &format!("{INIT} --apiserver-advertise-address=$(own-address)")),
        ("", &format!("{ADVERTISING}\n{CALICO}")),
        ("", &format!("{ADVERTISING}\n{chart} 'flannel.args={{--iface=eth0}}'")),
        ("", &format!("{ADVERTISING}\n{chart} \"flannel.args={{--ip-masq,$(more)}}\"")),
    ] {
        assert_eq!(pair(shared, script).verdicts("."), [""; 0], "{shared} {script}");
    }
}

#[test]
fn a_malformed_vagrantfile_is_not_our_finding() {
    assert_eq!(project("if (", &[("up.sh", INIT)]).verdicts("."), [""; 0]);
}

#[test]
fn runaway_ruby_stops() {
    let nested = format!("x = {}1{}", "[".repeat(2000), "]".repeat(2000));
    for code in [
        "def f(n) = f(n + 1) + f(n)\nx = f(0)",
        "x = 0\nwhile true do x += 1 end",
        "(1..2_000_000_000).each { |i| config.vm.define \"n#{i}\" }",
        "9000.times { |i| 9000.times { |j| config.vm.define \"n#{i}-#{j}\" } }",
        "x = 'ab'\n64.times { x += x }",
        "x = ['ab']\n64.times { x += x }",
        "x = []\nx << x << x\nconfig.vm.box = x\nx = x.join",
        "x = 'ab' * 2_000_000_000",
        "9000.times { break if `ask`; config.vm.box = 1 }",
        "load 'Vagrantfile'",
        &nested,
        &format!("x = 1{}", " + 1".repeat(100_000)),
    ] {
        let text = format!(
            "config = Vagrant\n{code}\n{}",
            vagrantfile("config.vm.provision :shell, inline: \"kubeadm init --pod-network-cidr #{x}\"")
        );
        Scratch::with(&[("Vagrantfile", &text)]).run("lint .").says("limit");
    }
}

#[test]
fn only_an_argument_can_name_a_function_of_a_library() {
    let library = ("lib.sh", "start() { kubeadm init --pod-network-cidr $PODS; }");
    let verdicts = |command: &str| {
        Scratch::with(&[("up.sh", &format!("PODS=10.96.0.0/16\n. ./lib.sh\n{command}")), library])
            .verdicts(".")
    };
    assert_eq!(verdicts("action=$1\n\"$action\""), [OVERLAP]);
    assert_eq!(verdicts("\"$@\""), [OVERLAP]);
    assert_eq!(verdicts("$PACKAGE_MANAGER update\n$(which yum) update"), ["warning input/nothing-checked"]);
}

#[test]
fn sed_reads_a_file_into_a_template() {
    let script = "echo '  podSubnet: 10.96.0.0/16' > part\nsed -e '/PODS/r part' -e /PODS/d config > own\nkubeadm init --config own";
    assert_eq!(Scratch::with(&[("up.sh", script), ("config", CONFIG)]).verdicts("."), [OVERLAP]);
}
