//! One binary for every target, which `FUZZ_TARGET` picks. `scripts/fuzz` runs it.
#![no_main]

use std::sync::LazyLock;

use kubeplumb::fuzzing::{bundle, fix, hcl, import, inventory, jinja, lint, sed, spec, with_library};

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match TARGET.as_str() {
    "scripts" => ["join.sh", "setup.ps1"].iter().for_each(|name| lint(name, bytes)),
    "sourced" => with_library(["up.sh", "lib.sh"], bytes),
    "make" => with_library(["Makefile", "lib.mk"], bytes),
    "vagrant" => with_library(["Vagrantfile", "settings.yaml"], bytes),
    "sed" => sed(bytes),
    "inventory" => inventory(bytes),
    "pasted" => lint("output.txt", bytes),
    "resolv-conf" => lint("resolv.conf", bytes),
    "corefile" => lint("Corefile", bytes),
    "templates" => [lint, import].iter().for_each(|run| run("kubeadm.yaml.j2", bytes)),
    "ansible" | "terraform" | "gitops" | "evidence" => bundle(bytes),
    "jinja" => jinja(bytes),
    "hcl" => hcl(bytes),
    "spec" => spec(bytes),
    "fix" => fix(bytes),
    other => panic!("there is no target `{other}`"),
});
