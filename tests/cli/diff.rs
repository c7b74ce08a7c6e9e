//! `kubeplumb diff`

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::specs::{check, specs};
use crate::support::Scratch;

pub fn node(name: &str, host: u8, role: &str) -> Value {
    json!({"name": name, "address": format!("192.168.56.{host}"), "role": role})
}

pub fn three_and_one() -> Value {
    json!({
        "apiVersion": "kubeplumb/v1", "kind": "Cluster", "name": "lab",
        "kubernetes": {"version": "1.33.4", "endpoint": "api.example.com"},
        "cni": {"flannel": {}},
        "sites": [{"name": "lan", "subnet": "192.168.56.0/24"}],
        "nodes": [
            node("cp-1", 11, "control-plane"), node("cp-2", 12, "control-plane"), node("cp-3", 13, "control-plane"),
            node("w-1", 21, "worker"),
        ],
    })
}

/// Sets each dotted key, in which a number is an index.
pub fn with(mut spec: Value, edits: &Value) -> Value {
    for (key, value) in edits.as_object().unwrap() {
        let place = key.split('.').fold(&mut spec, |place, part| match part.parse::<usize>() {
            Ok(index) => &mut place[index],
            Err(_) => &mut place[part],
        });
        *place = value.clone();
    }
    spec
}

fn changes_in(scratch: &Scratch, old: &str) -> Vec<Value> {
    let run = scratch.run(&format!("diff {old} new.yaml --format json"));
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    let changes = report["changes"].as_array().unwrap().clone();
    run.exits(i32::from(changes.iter().any(|own| own["impact"] == "rebuild" || own["impact"] == "refused")));
    changes
}

/// Also holds the page for people to the same commands, and each of them to bash's syntax.
fn changes(old: &Value, new: &Value) -> Vec<Value> {
    let scratch = Scratch::with(&[("old.yaml", &old.to_string()), ("new.yaml", &new.to_string())]);
    let (changes, page) = (changes_in(&scratch, "old.yaml"), scratch.run("diff old.yaml new.yaml").out);
    let mut script = String::new();
    for step in changes.iter().flat_map(|change| change["steps"].as_array().unwrap()) {
        let commands = format!("{}\n{}\n", step["run"].as_str().unwrap(), step["check"].as_str().unwrap());
        commands.lines().for_each(|line| assert!(page.contains(line), "{line}\n{page}"));
        script += if step["shell"] == "bash" { &commands } else { "" };
    }
    #[cfg(unix)]
    assert!(
        std::process::Command::new("bash").args(["-nc", &script]).status().unwrap().success(),
        "{script}"
    );
    changes
}

fn edited(before: Value, after: Value) -> Vec<Value> {
    let old = with(three_and_one(), &before);
    changes(&old, &with(old.clone(), &after))
}

fn verdicts(changes: &[Value]) -> String {
    changes
        .iter()
        .map(|own| format!("{} {}", own["key"].as_str().unwrap(), own["impact"].as_str().unwrap()))
        .join(", ")
}

/// Each of these, as `NODE: text`, must be in a step after that of the one before.
fn in_order(changes: &[Value], wanted: &[&str]) {
    let all = changes.iter().flat_map(|change| change["steps"].as_array().unwrap()).collect_vec();
    let mut steps = all.iter();
    for (on, text) in wanted.iter().map(|own| own.split_once(": ").unwrap()) {
        assert!(
            steps.any(|step| step["on"] == on && step["run"].as_str().unwrap().contains(text)),
            "{on}: {text}\n{all:#?}"
        );
    }
}

#[test]
fn each_change_has_its_impact() {
    let cilium = |version: &str| json!({"cni": {"cilium": {"version": version}}});
    let calico = json!({"cni": {"calico": {}}});
    let table = [
        (json!({}), json!({"kubernetes.version": "1.33.5"}), "kubernetes.version rolling"),
        (json!({}), json!({"kubernetes.version": "1.35.0"}), "kubernetes.version refused"),
        (json!({}), json!({"kubernetes.version": "1.32.9"}), "kubernetes.version refused"),
        (json!({}), json!({"kubernetes.extraSANs": ["a.example.com"]}), "kubernetes.extraSANs live"),
        (
            json!({"kubernetes.extraSANs": ["a.example.com"]}),
            json!({"kubernetes.extraSANs": []}),
            "kubernetes.extraSANs live",
        ),
        (
            json!({}),
            json!({"passThrough.cluster.etcd.local.serverCertSANs": ["db.example.com"]}),
            "passThrough.cluster live",
        ),
        (json!({}), json!({"passThrough.cluster.scheduler.extraArgs.v": 3}), "passThrough.cluster rolling"),
        (
            json!({}),
            json!({"passThrough.cluster.etcd.local.dataDir": "/data"}),
            "passThrough.cluster refused",
        ),
        (json!({}), json!({"kubernetes.maxPods": 90}), "kubernetes.maxPods rolling"),
        (json!({}), json!({"nodes.3.maxPods": 90}), "nodes[].maxPods rolling"),
        (
            json!({}),
            json!({"nodes.3.passThrough.kubelet.podPidsLimit": 900}),
            "nodes[].passThrough.kubelet rolling",
        ),
        (
            json!({}),
            json!({"passThrough.kubelet.resolvConf": "/etc/pods.conf"}),
            "passThrough.kubelet disruptive",
        ),
        (json!({}), json!({"kubernetes.kubeProxy": "ipvs"}), "kubernetes.kubeProxy rolling"),
        (json!({}), json!({"sites.0.mtu": 1400}), "sites rolling"),
        (json!({}), json!({"cni.flannel.backend": "host-gw"}), "cni.flannel.backend disruptive"),
        (json!({}), json!({"passThrough.cni.Backend.VNI": 7}), "passThrough.cni disruptive"),
        (json!({}), json!({"passThrough.flanneld.v": 2}), "passThrough.flanneld rolling"),
        (json!({}), calico.clone(), "cni rebuild"),
        (calico.clone(), json!({"cni.calico.encapsulation": "ipip"}), "cni.calico.encapsulation disruptive"),
        (calico.clone(), json!({"network.nodeMask": 24}), "network.nodeMask rebuild"),
        (calico, json!({"network.pods": "10.244.0.0/15"}), "network.pods rebuild"),
        (cilium("1.18.12"), cilium("1.19.6"), "cni.cilium.version rolling"),
        (cilium("1.18.12"), cilium("1.20.0"), "cni.cilium.version refused"),
        (
            cilium("1.18.12"),
            json!({"kubernetes.version": "1.34.3"}),
            "kubernetes.version rolling, cni.cilium.version refused",
        ),
        (json!({}), json!({"network.pods": "10.244.0.0/15"}), "network.pods rolling"),
        (json!({}), json!({"network.pods": "10.32.0.0/16"}), "network.pods rebuild"),
        (json!({}), json!({"network.services": "10.32.0.0/16"}), "network.services rebuild"),
        (
            json!({"network.services": "10.96.0.0/16"}),
            json!({"network.services": "10.96.0.0/14"}),
            "network.services rolling",
        ),
        (json!({}), json!({"network.nodeMask": 25}), "network.nodeMask rebuild"),
        (json!({}), json!({"dns.domain": "prod.internal"}), "dns.domain disruptive"),
        (
            json!({}),
            json!({"kubernetes.apiServerPort": 7443, "kubernetes.endpoint": "api.example.com:6443"}),
            "kubernetes.apiServerPort rebuild",
        ),
        (
            json!({}),
            json!({"kubernetes.endpoint": "new.example.com"}),
            "kubernetes.endpoint rolling, kubernetes.endpoint live",
        ),
        (json!({}), json!({"etcd.endpoints": ["https://192.168.56.40:2379"]}), "etcd.endpoints rebuild"),
        (json!({}), json!({"dns.hostSearch": ["corp.example.com"]}), "dns.hostSearch none"),
        (json!({}), json!({"files": [{"path": "/etc/motd", "content": "hello"}]}), "files live"),
        (json!({}), json!({"network.pods": "192.168.0.0/16"}), "spec refused, network.pods rebuild"),
        // The same plan in other words.
        (
            json!({"passThrough.cni": {"EnableNFTables": true, "SubnetLen": 24}}),
            json!({"passThrough.cni": {"SubnetLen": 24, "EnableNFTables": true}}),
            "",
        ),
        (
            json!({}),
            json!({"kubernetes.version": "v1.33.4", "network.pods": ["10.244.0.0/16"], "cni.flannel.backend": "vxlan"}),
            "",
        ),
        (
            json!({"passThrough.cluster.scheduler.extraArgs": {"v": 3}}),
            json!({"passThrough.cluster.scheduler.extraArgs": [{"name": "v", "value": "3"}]}),
            "",
        ),
    ];
    let wrong = table.into_iter().filter_map(|(before, after, wanted)| {
        let found = verdicts(&edited(before, after.clone()));
        (found != wanted).then(|| format!("{after}: {found}"))
    });
    assert_eq!(wrong.collect_vec(), [""; 0]);
}

#[test]
fn an_upgrade_takes_every_api_server_before_any_kubelet_and_before_any_upload() {
    let found =
        edited(json!({}), json!({"kubernetes.version": "1.34.3", "kubernetes.extraSANs": ["a.example.com"]}));
    in_order(
        &found,
        &[
            "cp-1: upgrade apply --yes v1.34.3",
            "cp-2: kubeadm upgrade node",
            "cp-3: kubeadm upgrade node",
            "cp-1: drain cp-1",
            "cp-1: --upgrade kubelet",
            "cp-1: uncordon cp-1",
            "cp-1: drain w-1",
            "w-1: kubeadm upgrade node",
            "cp-3: phase certs apiserver",
            "cp-1: upload-config kubeadm",
        ],
    );
    assert!(!found[0].to_string().contains("upload-config"));
}

#[test]
fn a_control_plane_nodes_restarted_kubelet_counts_only_once_its_own_api_server_is_back() {
    let edits = [
        json!({"kubernetes.version": "1.34.3"}),
        json!({"kubernetes.maxPods": 90}),
        json!({"cni.flannel.backend": "host-gw"}),
    ];
    for edit in edits {
        let found = edited(json!({}), edit.clone());
        let waits = |on: &str| {
            let steps = found.iter().flat_map(|change| change["steps"].as_array().unwrap());
            let restarts = steps.filter(|step| {
                let run = step["run"].as_str().unwrap();
                step["on"] == on && (run.contains("restart kubelet") || run.contains("systemctl reboot"))
            });
            let checks = restarts.map(|step| step["check"].as_str().unwrap());
            checks
                .map(|check| check.contains("sleep") && check.contains(".12:6443 get --raw /readyz"))
                .collect_vec()
        };
        assert_eq!((waits("cp-2"), waits("w-1")), (vec![true], vec![false]), "{edit}");
    }
}

#[test]
fn a_cni_that_would_not_fit_is_upgraded_first() {
    let found = edited(
        json!({"cni": {"cilium": {"version": "1.18.12"}}}),
        json!({"cni.cilium.version": "1.19.6", "kubernetes.version": "1.34.3"}),
    );
    assert_eq!(verdicts(&found), "cni.cilium.version rolling, kubernetes.version rolling");
}

#[test]
fn a_blocked_plan_has_no_steps_and_names_the_way_round() {
    let found = edited(json!({}), json!({"kubernetes.version": "1.36.0", "kubernetes.maxPods": 90}));
    assert!(found.len() == 2 && found.iter().all(|change| change["steps"] == json!([])));
    assert!(found[0]["effect"].as_str().unwrap().contains("1.34 and 1.35"));
}

#[test]
fn the_first_node_is_replaced_by_a_join_and_never_by_an_init() {
    let found = edited(json!({}), json!({"nodes.0": node("cp-4", 14, "control-plane")}));
    in_order(
        &found,
        &[
            "cp-2: upload-certs",
            "cp-4: join.sh",
            "cp-2: drain cp-1",
            "cp-1: kubeadm reset",
            "cp-2: member remove",
            "cp-2: delete node cp-1",
        ],
    );
    let steps = found.iter().flat_map(|change| change["steps"].as_array().unwrap()).join("");
    assert!(!steps.contains("kubeadm init --config"));
    // A host that keeps its name must leave before it can join.
    in_order(
        &edited(json!({}), json!({"nodes.0.address": "192.168.56.14"})),
        &["cp-1: kubeadm reset", "cp-1: join.sh"],
    );
}

#[test]
fn a_change_of_nodes_that_would_lose_the_cluster_is_refused() {
    let alone = json!({"nodes": [node("cp-1", 11, "control-plane")]});
    assert!(
        verdicts(&edited(alone, json!({"nodes.0": node("cp-2", 12, "control-plane")})))
            .contains("nodes refused")
    );
    let at_first = json!({"kubernetes.endpoint": "192.168.56.11"});
    assert!(
        verdicts(&edited(at_first, json!({"nodes.0": node("cp-4", 14, "control-plane")})))
            .contains("refused")
    );
}

#[test]
fn an_etcd_member_joins_before_the_api_servers_learn_of_it_and_the_old_one_leaves_last() {
    let nodes = [
        node("cp-1", 11, "control-plane"),
        node("e-1", 31, "etcd"),
        node("e-2", 32, "etcd"),
        node("e-3", 33, "etcd"),
    ];
    in_order(
        &edited(json!({"nodes": nodes}), json!({"nodes.3": node("e-4", 34, "etcd")})),
        &[
            "e-1: member add e-4",
            "e-4: e-3=https://192.168.56.33:2380,e-4=",
            "cp-1: phase control-plane",
            "e-1: member remove",
        ],
    );
}

#[test]
fn a_first_windows_node_moves_the_tunnel_before_it_joins() {
    let windows = json!({"name": "win-1", "address": "192.168.56.22", "os": "windows"});
    let found = edited(
        json!({}),
        json!({"nodes": [node("cp-1", 11, "control-plane"), node("cp-2", 12, "control-plane"), node("cp-3", 13, "control-plane"), node("w-1", 21, "worker"), windows]}),
    );
    assert_eq!(verdicts(&found), "nodes disruptive, nodes live");
    in_order(&found, &["cp-1: apply -f manifests/10-flannel.yaml", "win-1: setup.ps1"]);
}

#[test]
fn helm_adopts_the_objects_before_it_installs() {
    let found = edited(json!({"cni": {"cilium": {}}}), json!({"passThrough.cni.hubble.relay.enabled": true}));
    in_order(&found, &["cp-1: daemonset/cilium", "cp-1: helm upgrade --install"]);
    assert!(found[0]["steps"][0]["run"].as_str().unwrap().contains("meta.helm.sh/release-name=cilium"));
}

#[test]
fn what_cannot_be_classified_is_listed_with_its_files_and_nodes() {
    let found = edited(json!({}), json!({"passThrough.join.nodeRegistration.imagePullPolicy": "Always"}));
    assert!(found[0]["summary"].as_str().unwrap().starts_with("not classified"));
    assert_eq!(
        (&found[0]["files"], &found[0]["nodes"]),
        (&json!(["nodes/*/join.yaml"]), &json!(["cp-2", "cp-3", "w-1"]))
    );
}

#[test]
fn many_workers_share_their_steps() {
    let workers = (0..200).map(|index| node(&format!("w-{index}"), 30 + index, "worker"));
    let nodes = [node("cp-1", 11, "control-plane")].into_iter().chain(workers).collect_vec();
    let found = edited(json!({"nodes": nodes}), json!({"kubernetes.version": "1.34.3"}));
    assert!(found[0]["steps"].as_array().unwrap().len() < 12);
    in_order(&found, &["cp-1: drain $NODE", "each Linux worker: nodes/$NODE/prepare.sh --upgrade kubelet"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_flags_value_stays_text_in_the_command_that_writes_it() {
    let value = "a=b&c/d\\1,$(touch ran)'";
    let found = edited(
        json!({"nodes.3.maxPods": 50}),
        json!({"nodes.3.maxPods": null, "nodes.3.passThrough.kubeadm.nodeRegistration.kubeletExtraArgs.node-labels": value}),
    );
    let scratch =
        Scratch::with(&[("flags", "KUBELET_KUBEADM_ARGS=\"--max-pods=50 --node-ip=192.168.56.21\"\n")]);
    let edit = found[0]["steps"][0]["run"]
        .as_str()
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .replace("/var/lib/kubelet/kubeadm-flags.env", "flags");
    assert!(
        std::process::Command::new("bash")
            .args(["-c", &edit])
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        scratch.read("flags"),
        format!("KUBELET_KUBEADM_ARGS=\" --node-ip=192.168.56.21 --node-labels={value}\"\n")
    );
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_rendered_folder_is_as_good_as_its_spec_with_or_without_the_locks_copy() {
    let old = with(
        three_and_one(),
        &json!({"kubernetes.extraSANs": ["a.example.com"], "manifests": ["own.yaml"], "passThrough.cluster.apiServer.extraArgs.v": 2}),
    );
    let scratch = Scratch::with(&[
        ("new.yaml", &old.to_string()),
        ("own.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"),
    ]);
    scratch.run("render new.yaml").exits(0);
    let mut lock: Value = serde_json::from_str(&scratch.read("rendered/kubeplumb.lock")).unwrap();
    for _ in 0..2 {
        scratch.write("new.yaml", old.to_string());
        assert_eq!(verdicts(&changes_in(&scratch, "rendered")), "");
        scratch.write(
            "new.yaml",
            with(old.clone(), &json!({"kubernetes.version": "1.35.0", "kubernetes.extraSANs": []}))
                .to_string(),
        );
        assert_eq!(
            verdicts(&changes_in(&scratch, "rendered")),
            "kubernetes.version refused, kubernetes.extraSANs live"
        );
        lock.as_object_mut().unwrap().remove("spec");
        scratch.write("rendered/kubeplumb.lock", lock.to_string());
    }
    scratch.run("render new.yaml").exits(0).says("warning: kubernetes.version (refused)");
}

#[test]
fn evidence_shows_drift_and_what_it_lacks_is_no_change() {
    let evidence = "$ kubectl get nodes -o wide
NAME   STATUS   ROLES           AGE   VERSION   INTERNAL-IP     EXTERNAL-IP
cp-1   Ready    control-plane   9d    v1.33.4   192.168.56.11   <none>
cp-2   Ready    control-plane   9d    v1.33.4   192.168.56.12   <none>
cp-3   Ready    control-plane   9d    v1.33.4   192.168.56.13   <none>
$ cat /var/lib/kubelet/config.yaml
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
clusterDNS: [10.96.0.10]
clusterDomain: cluster.local
maxPods: 70
";
    let new = with(
        three_and_one(),
        &json!({"kubernetes.maxPods": 90, "kubernetes.kubeProxy": "ipvs", "network.pods": "10.32.0.0/16"}),
    );
    let scratch =
        Scratch::with(&[("cp-1.txt", evidence), ("new.yaml", &new.to_string()), ("notes.txt", "nothing")]);
    assert_eq!(verdicts(&changes_in(&scratch, "cp-1.txt")), "nodes live, kubernetes.maxPods rolling");
    scratch
        .run("diff cp-1.txt new.yaml")
        .says("does not show")
        .says("the pod range")
        .says("kube-proxy's settings");
    scratch.run("diff notes.txt new.yaml").exits(2).says("shows nothing of a cluster");
    scratch.run("diff missing.yaml new.yaml").exits(2).says("missing.yaml");
}

#[test]
fn a_password_that_an_error_quotes_is_masked_in_both_formats() {
    let new = with(three_and_one(), &json!({"imageMirror": "https://me:hunter2@mirror.example.com"}));
    let scratch =
        Scratch::with(&[("old.yaml", &three_and_one().to_string()), ("new.yaml", &new.to_string())]);
    for format in ["human", "json"] {
        let run =
            scratch.run(&format!("diff old.yaml new.yaml --format {format}")).exits(1).says("me:*******@");
        assert!(!run.out.contains("hunter2"), "{}", run.out);
    }
}

fn leaves(value: &Value, path: &str, found: &mut Vec<String>) {
    let below = |key: &str| format!("{path}.{key}").trim_start_matches('.').to_owned();
    value.as_object().into_iter().flatten().for_each(|(key, child)| leaves(child, &below(key), found));
    value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(index, child)| leaves(child, &below(&index.to_string()), found));
    found.extend(Some(path.to_owned()).filter(|path| !path.is_empty()));
}

#[test]
fn a_change_is_reported_whenever_the_rendered_files_differ() {
    let (differing, equal) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    check(120, (specs(), specs(), any::<prop::sample::Index>()), |(old, donor, pick)| {
        let (mut keys, at) = (Vec::new(), |spec: &Value, key: &str| {
            spec.pointer(&format!("/{}", key.replace('.', "/"))).cloned()
        });
        [&old, &donor].into_iter().for_each(|spec| leaves(spec, "", &mut keys));
        let has_parent = |key: &String| {
            key.rsplit_once('.').is_none_or(|(parent, last)| {
                at(&old, parent).is_some_and(|own| {
                    own.is_object()
                        || (own.is_array() && at(&old, key).is_some() && last.parse::<usize>().is_ok())
                })
            })
        };
        keys.retain(|key| at(&old, key) != at(&donor, key) && has_parent(key));
        let Some(key) = keys.first().map(|_| pick.get(&keys)) else { return Ok(()) };
        let new = with(old.clone(), &json!({key: at(&donor, key)}));
        let scratch = Scratch::with(&[("old.yaml", &old.to_string()), ("new.yaml", &old.to_string())]);
        if scratch.run("render old.yaml --out old").code != 0 {
            return Ok(());
        }
        prop_assert_eq!(
            verdicts(&changes_in(&scratch, "old.yaml")) + &verdicts(&changes_in(&scratch, "old")),
            ""
        );
        equal.set(equal.get() + 1);
        scratch.write("new.yaml", new.to_string());
        let found = changes(&old, &new);
        if scratch.run("render new.yaml --out new").code == 0 {
            let [mut before, mut after] = ["old", "new"].map(|folder| scratch.files(folder));
            [&mut before, &mut after].into_iter().for_each(|files| _ = files.remove("kubeplumb.lock"));
            prop_assert!(before == after || !found.is_empty(), "{key}");
            differing.set(differing.get() + usize::from(before != after));
        } else {
            prop_assert!(verdicts(&found).contains("refused"), "{key}");
        }
        Ok(())
    });
    assert!(
        equal.get() >= 35 && differing.get() >= 15,
        "{equal:?} specs rendered, and {differing:?} changes"
    );
}
