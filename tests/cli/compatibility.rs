//! What a release accepted opens in every later one. The files in `tests/formats` are never edited.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Scratch, entries, project};

/// For each frozen spec, text that its settings must leave in the rendered files.
const KEPT: [(&str, &[&str]); 6] = [
    ("v1/calico.yaml", &["IPIP", "v3.32.1", "https://192.168.1.5:2379"]),
    ("v1/cilium.yaml", &["geneve", "v1.20.0"]),
    (
        "v1/flannel.yaml",
        &[
            "discovery: 6m",
            "discovery: 7m",
            "/srv/etcd",
            "failSwapOn",
            "strictARP",
            "EnableNFTables",
            "--v=1",
            "serializeImagePulls",
            "203.0.113.11",
            "bindPort: 7443",
            "secure.example.com",
            "\"MTU\": 1450",
            "one.internal",
        ],
    ),
    (
        "0.2.0/calico.yaml",
        &[
            "vrrp_instance",
            "192.168.3.200:8443",
            "bond7",
            "mode: nftables",
            "fd00:210::/56",
            "fd00:211::/112",
            "blockSize: 25",
            "blockSize: 120",
            "v3.32.1",
            "https://192.168.3.5:2379",
            "controlPlaneReplicas: 3",
            "logSeverityScreen: Debug",
        ],
    ),
    (
        "0.2.0/cilium.yaml",
        &[
            "geneve",
            "v1.20.0",
            "addon/kube-proxy",
            "CiliumLoadBalancerIPPool",
            "192.168.4.79",
            "192.168.4.110",
            "masquerade: true",
            "monitor-aggregation: maximum",
        ],
    ),
    (
        "0.2.0/flannel.yaml",
        &[
            "base.internal",
            "maxPods: 100",
            "mirror.example.com/k8s",
            "packages.example.com/k8s",
            "proxy.example.com",
            "secure.example.com",
            ".direct.example.com",
            "api.example.com:7443",
            "k8s.example.com",
            "bindPort: 7443",
            "kube-vip/kube-vip",
            "10.200.0.0/16",
            "10.201.0.0/20",
            "v0.28.9",
            "\"MTU\": 1450",
            "192.168.1.254",
            "192.168.1.210-192.168.1.220",
            "v0.15.2",
            "own-manifest",
            "RequestResponse",
            "mountPath: /etc/kubernetes/audit/policy.yaml",
            "mountPath: /var/log/control-plane",
            "written in the spec",
            "discovery: 6m",
            "audit-log-maxage",
            "discovery: 7m",
            "/srv/etcd",
            "failSwapOn",
            "scheduler: wrr",
            "EnableNFTables",
            "disableCheck",
            "--v=1",
            "vip_leaseduration",
            "203.0.113.10",
            "own-taint",
            "serializeImagePulls",
            "203.0.113.11",
            "\"bandwidth\": true",
        ],
    ),
];

/// Each format's file or folder of this name, where it has one.
fn frozen(name: &str) -> Vec<PathBuf> {
    let found: Vec<_> = entries("tests/formats")
        .iter()
        .map(|format| format.join(name))
        .filter(|path| path.exists())
        .collect();
    assert!(found.len() >= 2, "{name} is frozen only in {found:?}");
    found
}

#[test]
fn each_released_spec_still_opens_whole() {
    for (path, settings) in KEPT {
        let (format, spec) = path.split_once('/').unwrap();
        let scratch = Scratch::copy_of(&project("tests/formats").join(format));
        scratch.run(&format!("render {spec} --out out")).exits(0);
        // The lock holds a copy of the spec, which would show every setting.
        let mut files = scratch.files("out");
        files.remove("kubeplumb.lock").unwrap();
        let rendered = String::from_utf8(files.into_values().flatten().collect()).unwrap();
        for setting in settings {
            assert!(rendered.contains(setting), "{path}: {setting} is lost");
        }
    }
}

#[test]
fn each_released_settings_file_still_acts() {
    for settings in frozen(".kubeplumb.yaml") {
        let scratch = Scratch::copy_of(settings.parent().unwrap());
        assert_eq!(scratch.verdicts(""), [""; 0]);
        scratch.run("lint").says("Silenced 1.").says("note[cidr/connected-overlap]");
    }
}

#[test]
fn every_released_rule_keeps_its_name() {
    let listed = Scratch::with(&[]).run("explain").out;
    for rules in frozen("rules.txt") {
        for name in std::fs::read_to_string(rules).unwrap().lines() {
            assert!(listed.lines().any(|line| line.split(' ').next() == Some(name)), "{name} is gone");
        }
    }
}

#[test]
fn each_released_lock_still_guards_its_folder() {
    for folder in frozen("locked") {
        let scratch = Scratch::copy_of(&folder);
        let (spec, kubeadm) = (scratch.read("cluster.yaml"), scratch.read("rendered/kubeadm.yaml"));
        scratch.write("cluster.yaml", spec.replace("name: locked", "name: other"));
        scratch.run("render").exits(2).says("locked");

        scratch.write("cluster.yaml", spec.replace("10.200.", "10.202."));
        scratch.run("diff rendered cluster.yaml").exits(1).says("network.pods");
        scratch.write("rendered/kubeadm.yaml", format!("{kubeadm}# mine\n"));
        scratch.run("render").exits(2).says("--force");
        scratch.write("rendered/kubeadm.yaml", kubeadm);
        scratch.run("render").exits(0).says("warning: network.pods");
        assert!(scratch.read("rendered/kubeadm.yaml").contains("10.202.0.0/16"));
    }
}

/// The keys of a schema, as `nodes.name`, that none of the values holds. A pass-through's documents are not ours.
fn unused_keys(schema: &Value, values: &[&Value], path: &str) -> BTreeSet<String> {
    let mut unused = BTreeSet::new();
    let schema = schema.get("items").unwrap_or(schema);
    let maps =
        values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(*value), Vec::as_slice));
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let held: Vec<_> = maps.clone().filter_map(|map| map.get(key)).collect();
        if held.is_empty() {
            unused.insert(format!("{path}{key}"));
        } else if !path.ends_with("passThrough.") {
            unused.extend(unused_keys(property, &held, &format!("{path}{key}.")));
        }
    }
    unused
}

#[test]
fn every_key_of_the_schema_is_in_a_frozen_spec() {
    let schema = serde_json::from_str(&Scratch::with(&[]).run("schema").exits(0).out).unwrap();
    let formats = Scratch::copy_of(&project("tests/formats"));
    let paths = KEPT.iter().map(|(path, _)| *path).chain(["0.2.0/parts/base.yaml"]);
    let specs: Vec<_> = paths.flat_map(|path| formats.documents(path)).collect();
    let unused = unused_keys(&schema, &specs.iter().collect::<Vec<_>>(), "");
    assert!(
        unused.is_empty(),
        "use these in a spec in the next release's folder of tests/formats: {unused:?}"
    );
}
