//! Scripts that never end, or that name files outside the linted folder.

use crate::support::{CLUSTER, Scratch};

const INIT: &str = "kubeadm init --pod-network-cidr=$X\n";
const RECIPE: &str = "up:\n\tkubeadm init --pod-network-cidr=$(X)\n";
const OVERLAPPING: &str = "10.96.0.0/16";

/// Among many files it is followed on a worker thread, whose stack is small.
#[track_caller]
fn assert_stops(files: &[(&str, &str)], limit: &str) {
    for others in [0, 80] {
        let project = Scratch::with(files);
        (0..others).for_each(|number| project.write(&format!("other-{number}.sh"), "true\n"));
        let report = project.report(".");
        let pods = &report["clusters"][0]["facts"]["pods"];
        assert!(pods.is_null() || pods["state"] == "unknown", "{pods}");
        let told = format!("{} {}", pods["why"], report["unread"]);
        assert!(told.contains(&format!("the limit on {limit}")), "{told}");
    }
}

#[track_caller]
fn assert_script_stops(script: &str, limit: &str) {
    assert_stops(&[("up.sh", &format!("{script}\n{INIT}"))], limit);
}

fn nested(open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(2000), close.repeat(2000))
}

#[test]
fn source_cycle() {
    let script = format!("X=1$X\nsource ./lib.sh\n{INIT}");
    assert_stops(&[("up.sh", &script), ("lib.sh", "source ./up.sh\n")], "recursion");
}

#[test]
fn endless_recursion() {
    assert_script_stops("f() { X=1$X; f; }; f", "recursion");
    assert_script_stops("f(){ f; f; }; f", "recursion");
    assert_script_stops("f() { echo $(f); }; X=$(f)", "recursion");
}

#[test]
fn recursion_through_many_functions() {
    let functions: String =
        (0..40).map(|n| format!("f{n}() {{ X=$(f{0}; f{0}); }}\n", (n + 1) % 40)).collect();
    assert_script_stops(&format!("{functions}f0"), "nesting");
}

#[test]
fn text_that_runs_itself() {
    assert_script_stops("E='eval \"$E\"'; eval \"$E\"", "nesting");
    assert_script_stops("export E='bash -c \"$E\"'; bash -c \"$E\"", "nesting");
}

#[test]
fn value_that_doubles() {
    assert_script_stops(&format!("X=ab\n{}", "X=$X$X\n".repeat(64)), "");
    assert_script_stops("X=ab; while true; do X=$X$X; done", "");
}

#[test]
fn array_that_doubles() {
    assert_script_stops("X=(a); for i in {1..40}; do X=(\"${X[@]}\" \"${X[@]}\"); done", "");
}

#[test]
fn file_that_doubles() {
    assert_script_stops("echo a > f; for i in {1..64}; do cat f f > g; cat g > f; done; X=$(cat f)", "");
}

#[test]
fn large_value_used_many_times() {
    let large = format!("X={}\n{}", "a".repeat(1000), "X=$X$X\n".repeat(10));
    assert_script_stops(&format!("{large}X=$(echo {})", "$X".repeat(5000)), "");
    assert_script_stops(&format!("{large}X=$(echo {})", "$X ".repeat(5000)), "");
}

#[test]
fn endless_loops() {
    assert_script_stops("while :; do while :; do while :; do X=1; done; done; done", "steps");
}

#[test]
fn brace_expansion() {
    assert_script_stops(&format!("X=$(echo {})", "{a,b}".repeat(40)), "a list's length");
    assert_script_stops("X=$(echo {1..9999}{1..9999}{1..9999})", "a list's length");
    assert_script_stops(&format!("X=$(echo {})", nested("{a,", "b", "}")), "a list's length");
}

#[test]
fn deep_nesting() {
    assert_script_stops(&format!("X={}", nested("$(echo ", "a", ")")), "nesting");
    assert_script_stops(&format!("X={}", nested("\"${U:-", "a", "}\"")), "nesting");
    assert_script_stops(&nested("if true; then ", "X=a", "; fi"), "nesting");
    assert_script_stops(&nested("if false; then ", "X=a", "; fi"), "nesting");
    assert_script_stops(&nested("case $(id) in a) ", "X=a", ";; esac"), "nesting");
}

#[test]
fn deep_expansions_within_deep_calls() {
    let call =
        |n: usize| format!("f{n}() {{ echo {}$(f{}){}; }}\n", "${U:-".repeat(55), n + 1, "}".repeat(55));
    assert_script_stops(&format!("{}X=$(f0)", (0..40).map(call).collect::<String>()), "nesting");
}

#[test]
fn make_variables_that_refer_to_each_other() {
    assert_stops(&[("Makefile", &format!("X = $(Y)$(Y)\nY = $(X)$(X)\n{RECIPE}"))], "recursion");
    assert_stops(&[("Makefile", &format!("X := ab\n{}{RECIPE}", "X := $(X)$(X)\n".repeat(64)))], "");
    assert_stops(&[("Makefile", &format!("X = {}\n{RECIPE}", nested("$(", "a", ")")))], "nesting");
    assert_stops(&[("Makefile", &format!("include Makefile Makefile\n{RECIPE}"))], "nesting");
}

/// The file is read when it stands in the linted folder, and not when a path or a link leads out to it.
#[track_caller]
fn assert_stays_inside(entry: &str, text: &str, name: &str, content: &str) {
    let is_read = |path: &dyn Fn(&Scratch) -> String| {
        let project = Scratch::with(&[(&format!("outside/{name}"), content)]);
        project.write(&format!("linted/{entry}"), "");
        project.write(&format!("linted/{entry}"), text.replace("PATH", &path(&project)));
        project.report("linted").to_string().contains(OVERLAPPING)
    };
    assert!(is_read(&|project| {
        project.write(&format!("linted/{name}"), content);
        format!("./{name}")
    }));
    assert!(!is_read(&|_| format!("../outside/{name}")));
    assert!(!is_read(&|project| project.path(&format!("outside/{name}")).display().to_string()));
    #[cfg(unix)]
    for (target, written) in
        [(format!("../outside/{name}"), "link".to_owned()), ("../outside".into(), format!("link/{name}"))]
    {
        assert!(!is_read(&|project| {
            // The walk of a folder reads a linked config by itself, which is not on a file's say.
            project.write("linted/.ignore", if name.ends_with(".yaml") { "link\n" } else { "" });
            std::os::unix::fs::symlink(&target, project.path("linted/link")).unwrap();
            format!("./{written}")
        }));
    }
}

#[test]
fn no_file_outside_the_linted_folder_is_read() {
    let (variable, config) =
        (format!("X={OVERLAPPING}\n"), format!("{CLUSTER}networking: {{podSubnet: {OVERLAPPING}}}\n"));
    assert_stays_inside("up.sh", &format!("source PATH\n{INIT}"), "x.env", &variable);
    assert_stays_inside("up.sh", &format!("X=$(cat PATH)\n{INIT}"), "x.txt", OVERLAPPING);
    assert_stays_inside("up.sh", "kubeadm init --config PATH\n", "x.yaml", &config);
    assert_stays_inside("Makefile", &format!("include PATH\n{RECIPE}"), "x.env", &variable);
    let helm = "kubeadm init --pod-network-cidr=10.32.0.0/16\nhelm install flannel flannel/flannel -f PATH\n";
    assert_stays_inside("up.sh", helm, "x.yaml", &format!("podCidr: {OVERLAPPING}\n"));
    assert_stays_inside("kustomization.yaml", "resources:\n  - PATH\n", "x.yaml", &config);
}
