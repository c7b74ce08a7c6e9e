//! Other people's files. They are not kept here, so a variable names each folder.

use std::path::Path;
use std::{env, fs};

use libtest_mimic::Trial;

use crate::support::{Scratch, files_in};
use crate::told;

pub fn trials() -> [Trial; 2] {
    [
        trial("real_configurations", "KUBEPLUMB_WILD", real_configurations_get_their_verdicts),
        trial("stock_files", "KUBEPLUMB_UPSTREAM", stock_files_are_quiet_beside_a_configuration_that_fits),
    ]
}

/// A test that shows as ignored while its variable is unset.
fn trial(name: &str, variable: &'static str, check: fn(&Path)) -> Trial {
    let run = move || {
        check(env::var_os(variable).ok_or(format!("{variable} is not set"))?.as_ref());
        Ok(())
    };
    Trial::test(format!("outside::{name}"), run).with_ignored_flag(env::var_os(variable).is_none())
}

/// `INDEX.tsv` gives each folder first and its model-labelled verdict last.
fn real_configurations_get_their_verdicts(wild: &Path) {
    let index = fs::read_to_string(wild.join("INDEX.tsv")).unwrap();
    assert!(index.lines().count() > 1);
    for row in index.lines().skip(1) {
        let (folder, verdict) = (row.split('\t').next().unwrap(), row.rsplit('\t').next().unwrap());
        let problems = Scratch::copy_of(&wild.join(folder)).problems(".");
        if verdict.starts_with("real mistake") {
            assert!(!problems.is_empty(), "{folder} is missed");
        } else {
            assert!(problems.iter().all(|found| found["severity"] != "error"), "{folder}{}", told(&problems));
        }
    }
}

fn stock_files_are_quiet_beside_a_configuration_that_fits(upstream: &Path) {
    let mut read = 0;
    for (name, bytes) in files_in(upstream).iter().filter(|(name, _)| !name.ends_with(".md")) {
        let has = |text: &str| String::from_utf8_lossy(bytes).contains(text);
        let (pods, services) = match () {
            _ if name.starts_with("calico") => ("192.168.0.0/16", "10.96.0.0/12"),
            _ if has("fd00:10:244::/104") => ("10.244.0.0/16,fd00:10:244::/56", "10.96.0.0/12,fd00:96::/112"),
            _ if has("\"10.0.0.0/8\"") => ("10.0.0.0/8", "172.20.0.0/16"),
            _ => ("10.244.0.0/16", "10.96.0.0/12"),
        };
        // flannel's oldest manifest is from before confs needed a version.
        let (api, version) = if has("kind: PodSecurityPolicy") || has("extensions/v1beta1") {
            ("v1beta1", "1.13.5")
        } else {
            ("v1beta4", "1.35.0")
        };
        let config = format!(
            "apiVersion: kubeadm.k8s.io/{api}\nkind: ClusterConfiguration\nkubernetesVersion: v{version}\n\
             controlPlaneEndpoint: 192.0.2.10:6443\nnetworking: {{podSubnet: \"{pods}\", serviceSubnet: \"{services}\"}}\n"
        );
        let scratch = Scratch::with(&[("kubeadm.yaml", &config)]);
        scratch.write(name, bytes);
        assert_eq!(told(&scratch.problems(".")), "", "{name}");
        read += scratch.report(".")["files"].as_array().unwrap().len() - 1;
    }
    assert!(read > 0, "no stock file was read");
}
