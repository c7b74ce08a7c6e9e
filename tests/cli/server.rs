//! `kubeplumb server`. Neovim drives it in `tests/real/test_editor.py`.

use std::collections::BTreeSet;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::editor::Editor;
use crate::support::{CLUSTER, MINIMAL, Scratch, entries, files_in, project};

const FLANNEL: &str = r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#;

fn kubeadm(pods: &str) -> String {
    format!("{CLUSTER}networking: {{podSubnet: {pods}}}\n")
}

fn start(scratch: &Scratch) -> Editor {
    Editor::start(&scratch.path(""), true)
}

/// Each problem as "file rule".
fn problems(editor: &Editor) -> Vec<String> {
    let each = editor.diagnostics.iter().flat_map(|(path, all)| all.iter().map(move |one| (path, one)));
    let serious = each.filter(|(_, one)| one["severity"] != 3);
    serious.map(|(path, one)| format!("{path} {}", one["code"].as_str().unwrap())).collect()
}

fn hover(editor: &mut Editor, path: &str, text: &str, word: &str) -> String {
    let before = &text[..text.find(word).unwrap()];
    let character = before.rsplit('\n').next().unwrap().encode_utf16().count() + 1;
    let position = json!({"line": before.matches('\n').count(), "character": character});
    let params = json!({"textDocument": {"uri": editor.uri(path)}, "position": position});
    editor.ask("textDocument/hover", params).unwrap()["contents"]["value"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

fn notice(editor: &mut Editor, method: &str, path: &str) {
    editor.tell(method, json!({"textDocument": {"uri": editor.uri(path)}}));
    editor.actions(path, 0);
}

#[test]
fn unsaved_text_draws_a_finding_in_both_files_until_it_is_closed() {
    let scratch = Scratch::with(&[("kubeadm.yaml", &kubeadm("10.244.0.0/16")), ("net-conf.json", FLANNEL)]);
    let mut editor = start(&scratch);
    editor.open("kubeadm.yaml", &kubeadm("10.32.0.0/16"));
    assert_eq!(
        problems(&editor),
        ["kubeadm.yaml cni/pod-range-mismatch", "net-conf.json cni/pod-range-mismatch"]
    );
    let related = &editor.diagnostics["net-conf.json"][0]["relatedInformation"][0]["location"];
    assert_eq!(
        (&related["uri"], &related["range"]["start"]["line"]),
        (&json!(editor.uri("kubeadm.yaml")), &json!(2))
    );
    notice(&mut editor, "textDocument/didClose", "kubeadm.yaml");
    assert_eq!(problems(&editor), [""; 0]);
    assert_eq!(editor.quit(true), Some(0));
}

#[test]
fn files_that_come_change_and_go_are_seen() {
    let scratch = Scratch::with(&[("kubeadm.yaml", &kubeadm("10.32.0.0/16"))]);
    let mut editor = start(&scratch);
    editor.open("net-conf.json", FLANNEL);
    assert_eq!(problems(&editor).len(), 2, "a file that was never saved counts");
    scratch.write("kubeadm.yaml", kubeadm("10.244.0.0/16"));
    notice(&mut editor, "workspace/didChangeWatchedFiles", "kubeadm.yaml");
    assert_eq!(problems(&editor), [""; 0]);
    editor.change("net-conf.json", &FLANNEL.replace("244", "33"));
    assert_eq!(problems(&editor).len(), 2);
    editor.open(".kubeplumb.yaml", "exclude: []");
    editor.change(".kubeplumb.yaml", "exclude: [net-conf.json]");
    assert_eq!(problems(&editor), [""; 0]);
    editor.change(".kubeplumb.yaml", "");
    assert_eq!(problems(&editor).len(), 2);
    std::fs::remove_file(scratch.path("kubeadm.yaml")).unwrap();
    notice(&mut editor, "textDocument/didSave", "net-conf.json");
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn a_file_outside_every_folder_is_checked_with_what_it_names() {
    let scratch =
        Scratch::with(&[("up.sh", ""), ("vars.sh", "PODS=10.96.0.0/16\n"), ("other.yaml", &kubeadm("x"))]);
    let mut editor = Editor::start(&scratch.path(""), false);
    editor.open("up.sh", "source vars.sh\nkubeadm init --pod-network-cidr $PODS\n");
    assert_eq!(problems(&editor), ["up.sh cidr/pod-service-overlap", "vars.sh cidr/pod-service-overlap"]);
    editor.open("vars.sh", "PODS=10.32.0.0/16\n");
    assert_eq!(problems(&editor), [""; 0]);
    editor.open("shopping.txt", "milk");
    assert_eq!(problems(&editor), [""; 0]);
    assert_eq!(editor.quit(false), Some(1));
}

#[test]
fn a_base_and_a_manifest_of_a_spec_are_followed_unsaved() {
    let manifest = "apiVersion: v1\nkind: Namespace\nmetadata: {name: web}\n";
    let spec = "apiVersion: kubeplumb/v1\nkind: Cluster\nextends: ../base.yaml\nmanifests: [../web.yaml]\n";
    let scratch =
        Scratch::with(&[("base.yaml", MINIMAL), ("web.yaml", manifest), ("prod/cluster.yaml", spec)]);
    let mut editor = Editor::start(&scratch.path("prod"), true);
    editor.open("../web.yaml", "kind: [");
    assert_eq!(problems(&editor), ["cluster.yaml spec/schema"]);
    editor.change("../web.yaml", manifest);
    assert_eq!(problems(&editor), [""; 0]);
    editor.open("../base.yaml", &format!("{MINIMAL}network: {{pods: 192.168.0.0/16}}\n"));
    assert_eq!(problems(&editor), ["../base.yaml cidr/node-inside-range"]);
}

#[test]
fn an_edit_reaches_the_connected_cluster() {
    let named = |name: &str, pods: &str, services: &str| {
        format!(
            "{CLUSTER}clusterName: {name}\nnetworking: {{podSubnet: {pods}, serviceSubnet: {services}}}\n"
        )
    };
    let scratch = Scratch::with(&[
        (".kubeplumb.yaml", "connected: [[east, west]]"),
        ("east/kubeadm.yaml", &named("east", "10.1.0.0/16", "10.11.0.0/16")),
        ("west/kubeadm.yaml", &named("west", "10.2.0.0/16", "10.12.0.0/16")),
    ]);
    let mut editor = start(&scratch);
    editor.open("east/kubeadm.yaml", &scratch.read("east/kubeadm.yaml"));
    assert_eq!(problems(&editor), [""; 0]);
    editor.change("east/kubeadm.yaml", &named("east", "10.2.0.0/17", "10.11.0.0/16"));
    assert!(problems(&editor).contains(&"west/kubeadm.yaml cidr/connected-overlap".to_owned()));
}

#[test]
fn places_count_utf16_units_whatever_the_line_ends() {
    let line = "networking: {dnsDomain: a, x🦀é: 1, podsubnet: 10.32.0.0/16}";
    for text in
        [format!("\u{feff}{line}\n{CLUSTER}"), format!("# ñ🦀\n{CLUSTER}{line}\n").replace('\n', "\r\n")]
    {
        let scratch = Scratch::with(&[("kubeadm.yaml", CLUSTER)]);
        let mut editor = start(&scratch);
        editor.open("kubeadm.yaml", &text);
        let (number, own) = text.lines().enumerate().find(|(_, own)| own.contains("podsubnet")).unwrap();
        let start = own[..own.find("podsubnet").unwrap()].encode_utf16().count();
        let range = json!({"start": {"line": number, "character": start}, "end": {"line": number, "character": start + 9}});
        let edits = editor.actions("kubeadm.yaml", number).remove(0)["edit"]["changes"].take();
        assert_eq!(edits[editor.uri("kubeadm.yaml")], json!([{"range": range, "newText": "podSubnet"}]));
        assert!(hover(&mut editor, "kubeadm.yaml", &text, "10.32").contains("65,536 addresses"));
    }
}

#[test]
fn no_fix_is_offered_for_a_file_that_has_changed_unseen() {
    let kubelet =
        "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDNS: [10.96.0.10]\n";
    let config = format!("{CLUSTER}networking: {{serviceSubnet: 10.32.0.0/16}}\n");
    let scratch = Scratch::with(&[("kubeadm.yaml", &config), ("kubelet.yaml", kubelet)]);
    let mut editor = start(&scratch);
    editor.open("kubeadm.yaml", &config);
    let edits = editor.actions("kubeadm.yaml", 2).remove(0)["edit"]["changes"].take();
    assert_eq!(edits[editor.uri("kubelet.yaml")][0]["newText"], "10.32.0.10");
    scratch.write("kubelet.yaml", format!("\n{kubelet}"));
    assert_eq!(editor.actions("kubeadm.yaml", 2), [Value::Null; 0]);
}

#[test]
fn a_hover_gives_the_value_its_size_and_its_definition() {
    let variables = "NET=10.32\nPODS=$NET.0.0/16\nPASSWORD=correct-horse\n";
    let script = ". ./vars.sh\nIP=$(hostname -i)\ncurl $IP -u $PASSWORD\nkubeadm init --pod-network-cidr \"${PODS}\"\n";
    let scratch = Scratch::with(&[("up.sh", script), ("vars.sh", variables)]);
    let mut editor = start(&scratch);
    let pods = "= 10.32.0.0/16\n65,536 addresses, from 10.32.0.0 to 10.32.255.255\nThe pod range of up.sh\nDefined at vars.sh:2";
    assert_eq!(hover(&mut editor, "up.sh", script, "${PODS}"), format!("${{PODS}} {pods}"));
    assert_eq!(hover(&mut editor, "vars.sh", variables, "PODS"), format!("${{PODS}} {pods}"));
    assert_eq!(hover(&mut editor, "vars.sh", variables, "$NET"), "$NET = 10.32\nDefined at vars.sh:1");
    let unknown = "$IP is unknown: it is the output of a command, and lint runs none\nLost at up.sh:2";
    assert_eq!(hover(&mut editor, "up.sh", script, "$IP"), unknown);
    assert_eq!(
        hover(&mut editor, "up.sh", script, "$PASSWORD"),
        "$PASSWORD is a secret\nDefined at vars.sh:3"
    );
    assert_eq!(hover(&mut editor, "up.sh", script, "curl"), "");
}

#[test]
fn a_hover_knows_the_variables_of_each_tool() {
    let init = "kubeadm init --pod-network-cidr";
    let terraform = format!(
        "resource \"null_resource\" \"a\" {{\n  provisioner \"remote-exec\" {{\n    inline = [\"{init} ${{var.pods}}\"]\n  }}\n}}\n"
    );
    let vagrant = format!(
        "PODS = '10.32.0.0/16'\nVagrant.configure('2') {{ |c| c.vm.provision 'shell', inline: \"{init} #{{PODS}}\" }}\n"
    );
    let cases = [
        (
            "site.yml",
            format!("- hosts: all\n  tasks:\n  - command: {init} {{{{ pods }}}}\n"),
            "pods }}",
            "group_vars/all.yml:1",
        ),
        ("main.tf", terraform, "var.pods", "variables.tf:1"),
        ("Makefile", format!("PODS = 10.32.0.0/16\nup:\n\t{init} $(PODS)\n"), "(PODS)", "Makefile:1"),
        ("Vagrantfile", vagrant, "PODS}", "Vagrantfile:1"),
    ];
    for (path, text, word, defined) in cases {
        let scratch = Scratch::with(&[
            (path, &text),
            ("group_vars/all.yml", "pods: 10.32.0.0/16\n"),
            ("variables.tf", "variable \"pods\" { default = \"10.32.0.0/16\" }\n"),
        ]);
        let shown = hover(&mut start(&scratch), path, &text, word);
        assert!(
            shown.contains("= 10.32.0.0/16\n65,536 addresses") && shown.ends_with(defined),
            "{path}: {shown}"
        );
    }
}

#[test]
fn bad_messages_and_input_past_a_limit_are_answered_and_survived() {
    let scratch = Scratch::spec(MINIMAL);
    let mut editor = start(&scratch);
    assert_eq!(editor.ask("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({"position": 1})).unwrap_err().code, -32602);
    editor.tell("textDocument/didOpen", json!({"textDocument": {"uri": "untitled:1", "text": "a"}}));
    editor.tell("textDocument/didChange", json!(7));
    let far = json!({"textDocument": {"uri": editor.uri("cluster.yaml")}, "position": {"line": 99, "character": 99}});
    assert_eq!(editor.ask("textDocument/hover", far).unwrap(), Value::Null);
    for depth in [200, 201] {
        editor.change("cluster.yaml", &format!("{MINIMAL}x: {}{}", "[".repeat(depth), "]".repeat(depth)));
    }
    assert!(
        matches!(&editor.messages[..], [_, limit] if limit.contains("nests deeper")),
        "{:?}",
        editor.messages
    );
    editor.change("cluster.yaml", &format!("{MINIMAL}x: 1"));
    assert_eq!(problems(&editor), ["cluster.yaml spec/schema"]);
}

/// Each finding in each file that it marks, as file, line, rule and message.
fn linted(scratch: &Scratch) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for finding in scratch.report("")["findings"].as_array().unwrap() {
        let mut files = BTreeSet::new();
        for label in
            finding["labels"].as_array().unwrap().iter().filter(|own| files.insert(own["file"].to_string()))
        {
            let (file, message) = (label["file"].as_str().unwrap(), finding["message"].as_str().unwrap());
            all.insert(format!("{file}:{} {} {message}", label["line"], finding["rule"]));
        }
    }
    all
}

fn published(editor: &Editor) -> BTreeSet<String> {
    let each = editor.diagnostics.iter().flat_map(|(path, all)| all.iter().map(move |one| (path, one)));
    let line = |(path, one): (&String, &Value)| {
        let (line, message) =
            (one["range"]["start"]["line"].as_u64().unwrap() + 1, one["message"].as_str().unwrap());
        format!("{path}:{line} {} {}", one["code"], message.lines().next().unwrap())
    };
    each.map(line).collect()
}

/// A text as it stands while someone is typing it.
fn half_typed(text: &str, random: &mut TestRng) -> String {
    let mut place = || text.floor_char_boundary(random.random_range(0..=text.len()));
    let (at, end) = (place(), text.len());
    let line_end = text[at..].find('\n').map_or(end, |length| at + length);
    match random.random_range(0..4) {
        0 => text[..at].to_owned(),
        1 => [&text[..at], &text[line_end..]].concat(),
        2 => [&text[..at], ["\"", "{{", "${", "[", "é🦀", "\n\t"][random.random_range(0..6)], &text[at..]]
            .concat(),
        _ => format!("\n{}", text.replace("10.", "172.")),
    }
}

/// `PROPTEST_CASES` asks for more edits of each folder.
#[test]
fn after_any_edits_the_server_says_what_a_fresh_lint_says() {
    let edits: usize = std::env::var("PROPTEST_CASES").map_or(3, |number| number.parse().unwrap());
    let cases = entries("tests/projects").into_iter().chain(entries("tests/cases"));
    let folders: Vec<_> = cases.map(|case| case.join("broken")).filter(|folder| folder.is_dir()).collect();
    assert!(folders.len() > 50);
    folders.into_par_iter().chain([project("examples/ansible")]).enumerate().for_each(|(number, folder)| {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[number as u8; 32]);
        let is_plain = |text: &String| !text.starts_with('\u{feff}');
        let texts = files_in(&folder)
            .into_iter()
            .filter_map(|(path, bytes)| Some((path, String::from_utf8(bytes).ok().filter(is_plain)?)));
        let texts: Vec<(String, String)> = texts.collect();
        let [unsaved, saved] = [(); 2].map(|()| Scratch::copy_of(&folder));
        let mut editor = start(&unsaved);
        texts.iter().for_each(|(path, text)| editor.open(path, text));
        for step in 0..edits {
            let (path, whole) = &texts[random.random_range(0..texts.len())];
            let text = if step % 3 == 2 { whole.clone() } else { half_typed(whole, &mut random) };
            editor.change(path, &text);
            hover(&mut editor, path, &text, "");
            saved.write(path, &text);
            // A cluster without a name goes by its folder's.
            let [own, other] =
                [&unsaved, &saved].map(|own| own.path("").file_name().unwrap().to_str().unwrap().to_owned());
            let expected: BTreeSet<_> =
                linted(&saved).iter().map(|line| line.replace(&other, &own)).collect();
            assert_eq!(published(&editor), expected, "{} at step {step}, {path}:\n{text}", folder.display());
        }
        assert_eq!(editor.messages, [""; 0], "{}", folder.display());
        assert_eq!(editor.quit(true), Some(0));
    });
}
