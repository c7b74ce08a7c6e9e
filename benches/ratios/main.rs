//! Times whole processes beside their peers, and prints each ratio with its goal. `scripts/bench` runs it.

#[path = "../../tests/cli/editor.rs"]
mod editor;
mod inputs;
mod timing;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use tempfile::TempDir;

use editor::Editor;
use inputs::*;
use timing::*;

struct Bench {
    kubeadm: PathBuf,
    helm: PathBuf,
    chart: PathBuf,
    manifest: PathBuf,
    kubespray: PathBuf,
    /// The source of release 0.1.0.
    released: PathBuf,
    scratch: TempDir,
}

/// Prints its rows, and tells of each whether its goal is met.
type Group = fn(&Bench) -> Vec<bool>;

const GROUPS: [(&str, Group); 7] = [
    ("small", Bench::small),
    ("nodes", Bench::nodes),
    ("clusters", Bench::clusters),
    ("settings", Bench::settings),
    ("ansible", Bench::ansible),
    ("logs", Bench::logs),
    ("build", Bench::build),
];

impl Bench {
    fn at(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn small(&self) -> Vec<bool> {
        let spec = write_spec(&self.at("small"), "cilium", 5);
        render(&spec).run();
        let config = self.at("small/rendered/kubeadm.yaml");
        let empty = compare(201, [lint(&config), job("/usr/bin/true", "lint", &config)]);
        let costs @ [ours, peer] =
            compare(51, [lint(&config), job(&self.kubeadm, "config validate --config", &config)]);
        let template = "template --kube-version 1.34.3 --set hubble.enabled=false,envoy.enabled=false cilium";
        let rendered = compare(21, [render(&spec), job(&self.helm, template, &self.chart)]);
        let parsed =
            compare(51, [lint(&self.manifest), job(env::current_exe().unwrap(), "parse", &self.manifest)]);
        vec![
            time_row("Lint one kubeadm config, beside `true`", empty, 2.0),
            time_row("The same, beside `kubeadm config validate`", costs, 0.1),
            row("The same, peak memory", "MiB", ours.mebibytes, peer.mebibytes, 0.25),
            time_row("Render a Cilium cluster, beside `helm template`", rendered, 0.1),
            time_row("Lint Calico's manifest, beside parsing it alone", parsed, 2.0),
        ]
    }

    fn nodes(&self) -> Vec<bool> {
        let specs =
            [5000, 500].map(|nodes| write_spec(&self.at(&format!("nodes-{nodes}")), "flannel", nodes));
        let linted = compare(7, specs.each_ref().map(|spec| lint(spec)));
        let rendered = compare(7, specs.each_ref().map(|spec| render(spec)));
        // An upgrade and a kubelet setting, which both reach every node.
        let (old, new) = (&specs[0], specs[0].with_file_name("new.yaml"));
        let upgraded = fs::read_to_string(old).unwrap().replace("1.34.3", "1.35.0");
        assert!(upgraded.contains("1.35.0"));
        fs::write(&new, upgraded + "passThrough: {kubelet: {podPidsLimit: 4096}}\n").unwrap();
        let mut diff = job(&*KUBEPLUMB, "diff", old);
        diff.command.arg(&new);
        vec![
            time_row("Lint 5,000 nodes, beside 500", linted, 12.0),
            time_row("Render 5,000 nodes, beside 500", rendered, 12.0),
            memory_row(rendered[0].mebibytes.max(linted[0].mebibytes), 200.0),
            time_row("Diff two specs of 5,000 nodes, beside linting one", compare(7, [diff, lint(old)]), 3.0),
        ]
    }

    fn clusters(&self) -> Vec<bool> {
        let folders =
            [1000, 100].map(|clusters| write_repository(&self.at(&format!("clusters-{clusters}")), clusters));
        let costs @ [large, _] = compare(7, folders.each_ref().map(|folder| lint(folder)));
        let cores = "The same, elapsed time beside processor time";
        vec![
            time_row("Lint 1,000 clusters, beside 100", costs, 12.0),
            row(cores, "ms", large.milliseconds, large.cpu_milliseconds, 0.75),
            edit_row("1,000 clusters", &folders[0], "cluster-7/cluster.yaml", "100.64.0.0/10", large),
        ]
    }

    fn settings(&self) -> Vec<bool> {
        let rows = [("clusters", false), ("connected", true)].map(|(key, are_connected)| {
            let write =
                |count| write_settings(&self.at(&format!("{key}-entries-{count}")), count, are_connected);
            let costs = compare(11, [1000, 100].map(|count| lint(&write(count))));
            time_row(&format!("Lint with 1,000 `{key}` entries in the settings, beside 100"), costs, 12.0)
        });
        rows.into()
    }

    fn ansible(&self) -> Vec<bool> {
        let costs @ [ours, _] =
            compare(21, [lint(&self.kubespray), job("grep", "-r podSubnet", &self.kubespray)]);
        let variables = "inventory/sample/group_vars/k8s_cluster/k8s-cluster.yml";
        let inventories =
            [5000, 500].map(|hosts| write_inventory(&self.at(&format!("inventory-{hosts}")), hosts));
        let inventories = compare(7, inventories.each_ref().map(|folder| lint(folder)));
        let folders = [1000, 100].map(|count| {
            (0..count).for_each(|n| _ = write_inventory(&self.at(&format!("playbooks-{count}/site-{n}")), 5));
            self.at(&format!("playbooks-{count}"))
        });
        let projects = compare(7, folders.each_ref().map(|folder| lint(folder)));
        vec![
            time_row("Lint Kubespray, beside `grep -r`", costs, 10.0),
            memory_row(ours.mebibytes, 100.0),
            edit_row("Kubespray", &self.kubespray, variables, "10.233.64.0/18", ours),
            time_row("Lint an inventory of 5,000 hosts, beside 500", inventories, 12.0),
            time_row("Lint 1,000 Ansible projects, beside 100", projects, 12.0),
            edit_row(
                "1,000 Ansible projects",
                &folders[0],
                "site-7/group_vars/all.yml",
                "100.64.0.0/10",
                projects[0],
            ),
        ]
    }

    fn logs(&self) -> Vec<bool> {
        let kinds = [
            ("Lint a 200 MB log", 1000, None),
            ("Lint a 200 MB log of one known error", 1, None),
            ("Lint a 200 MB dump of 100 logs", 1000, Some(100)),
        ];
        let rows = |(work, known, logs)| {
            let log = write_log(self.at("large.txt"), known, logs);
            let mut search = job("grep", "-c -e x509: -e refused -e initialized", &log);
            // grep stops at its first match if nobody reads what it prints.
            search.command.stdout(File::create(self.at("count")).unwrap());
            let [ours, peer] = compare(5, [lint(&log), search]);
            let work = format!("{work}, beside `grep -c`, in processor time");
            [
                row(&work, "ms", ours.cpu_milliseconds, peer.cpu_milliseconds, 5.0),
                memory_row(ours.mebibytes, 100.0),
            ]
        };
        kinds.into_iter().flat_map(rows).collect()
    }

    /// One run of each, as they take minutes.
    fn build(&self) -> Vec<bool> {
        let [ours, released] = [Path::new(env!("CARGO_MANIFEST_DIR")), &self.released].map(|source| {
            let mut command = Command::new(env!("CARGO"));
            command
                .args(["build", "--quiet", "--release", "--frozen", "--target-dir"])
                .arg(self.at("target"));
            command.current_dir(source);
            Job { command, output: Some(self.at("target")) }.run().milliseconds / 1e3
        });
        vec![row("A clean release build, beside that of 0.1.0", "s", ours, released, 0.75)]
    }
}

/// The median time from a keystroke to the diagnostics, while a range is made wrong and right again.
fn edit_row(name: &str, folder: &Path, path: &str, range: &str, whole: Cost) -> bool {
    let (mut editor, right) = (Editor::start(folder, true), fs::read_to_string(folder.join(path)).unwrap());
    let texts = [right.replace(range, "10.0.0.0/8"), right];
    editor.open(path, &texts[1]);
    let edit = |text| {
        let (before, started) = (editor.diagnostics.clone(), Instant::now());
        editor.change(path, text);
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        assert_ne!(editor.diagnostics, before, "the edit went unnoticed");
        milliseconds
    };
    let mut times: Vec<f64> = texts.iter().map(String::as_str).cycle().take(21).map(edit).collect();
    times.sort_by(f64::total_cmp);
    editor.quit(true);
    let work = format!("An edit in the editor, beside a whole lint of {name}");
    row(&work, "ms", times[times.len() / 2], whole.milliseconds, 0.2)
}

/// The peer of the manifest's row: the YAML parser's events, and nothing done with them.
fn parse_only(path: &str) -> ExitCode {
    let text = fs::read_to_string(path).unwrap();
    let options = granit_parser::options! { emit_comments: false };
    let is_valid =
        granit_parser::Parser::new_from_str_with_options(&text, options).all(|event| event.is_ok());
    ExitCode::from(u8::from(!is_valid))
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [mode, path] = &arguments[..]
        && mode == "parse"
    {
        return parse_only(path);
    }
    let is_group = |name: &String| GROUPS.iter().any(|(own, _)| own == name);
    let Some((paths, wanted)) =
        arguments.split_first_chunk().filter(|(_, wanted)| wanted.iter().all(is_group))
    else {
        eprintln!("run scripts/bench, whose groups are {}", GROUPS.map(|(name, _)| name).join(", "));
        return ExitCode::from(2);
    };
    let [kubeadm, helm, chart, manifest, kubespray, released] = paths.each_ref().map(PathBuf::from);
    let bench =
        Bench { kubeadm, helm, chart, manifest, kubespray, released, scratch: TempDir::new().unwrap() };
    println!("| Work | kubeplumb | Beside | Ratio | At most | Goal |\n|---|---|---|---|---|---|");
    let groups = GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|own| own == name));
    let goals: Vec<bool> = groups.flat_map(|(_, rows)| rows(&bench)).collect();
    ExitCode::from(u8::from(goals.contains(&false)))
}
