//! Generated scripts and Makefiles, resolved by lint and run by the real tools: equal or unknown, never different.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::grammar::{Grammar, Random};
use crate::support::Scratch;

#[rustfmt::skip]
const SHELL: Grammar = Grammar(&[
    ("var", &["A", "B", "C"]),
    ("word", &["ab", "abc", "b-a", "cab-ab", "x1", "a-b-c", "bb"]),
    ("digit", &["0", "1", "2"]),
    ("octet", &["20", "31", "42", "53", "64"]),
    ("pattern", &["a*", "*b", "*-", "-*", "?", "[a-b]", "ab", "[!a]*", "b"]),
    ("plain", &["«word»", "${«var»}", "«word»${«var»}"]),
    ("value", &[
        "«plain»", "«plain»", "${«var»}-«value»", "${UNSET:-«plain»}", "${EMPTY:-«plain»}", "${EMPTY-«word»}a",
        "${«var»:-«word»}", "${«var»:+«word»}a", "${UNSET:+«word»}b", "${LATE:=«word»}",
        "${«var»#«pattern»}a", "${«var»##«pattern»}a", "${«var»%«pattern»}a", "${«var»%%«pattern»}a",
        "${«var»/«pattern»/«word»}", "${«var»//«pattern»/z}", "${«var»:«digit»:2}a", "${«var»: -1}", "${#«var»}",
        "${L[«digit»]:-no}", "${L[-1]}", "${#L[@]}", "${!NAME}", "${1:-«word»}", "${2:-«word»}",
        "$((N * «digit» + 7 % 4))", "$(echo «value»)", "`echo «plain»`", "$(cat data.txt)", "$(< data.txt)",
        "$(printf '%s-' «plain» «word»)a", "$(echo «plain» | sed '«sed»')a", "$(echo «plain» | sed -E '«extended»')a",
        "$(echo «plain» | cut -d- -f1)a", "$(echo «plain» | tr -d b)a", "$(pair «plain» «word»)",
        "$(printf %s «braces»)", "$(printf %s \"${L[@]:1}\")a", "$(sed '«lines»' lines.txt | tr -d '\\n')a",
    ]),
    ("braces", &["a{b,c}", "{1..3}", "{3..1}", "{a,{b,c}d}e", "{a,${«var»}}", "{a..c}", "x{,y}", "{1..5..2}", "{08..10}"]),
    ("sed", &[
        "s/a/«word»/", "s/b/z/g", "s/b/z/2", "s|-.*||", "s/\\(.\\)\\(.\\)/\\2\\1/", "s/^./&&/", "s/b*/y/g",
        "s/[ab]\\{2\\}/q/", "s/b$/e/", "/-/s/a/o/g", "/-/!s/a/o/", "s/a\\|ab/k/", "y/ab/ba/", "«sed»;«sed»",
    ]),
    ("extended", &["s/(a|b)+/<\\1>/;s/[<>]//g", "s/^([a-z]+)-(.*)$/\\2-\\1/", "s/ab?/z/g", "s/(a|abc)/z/"]),
    ("lines", &[
        "2d", "$d", "/two/,/four/d", "2,3s/o/0/", "/two/a new", "1i new", "/three/c new", "/two/{n;s/t/x/}",
        "/four/{n;d};s/o/0/", "2,+1d", "0,/o/s/o/0/", "2p", "3,1d", "/t/!d",
    ]),
    ("test", &[
        "[ \"$«var»\" = «word» ]", "[[ $«var» == «pattern» ]]", "[ -z \"${UNSET:-}\" ]", "[ -n \"$EMPTY\" ]", "(( N > 40 ))",
        "[ $N -lt «octet» -a \"$«var»\" != «word» ]", "! [ -f data.txt ]", "[[ $«var» != a* || $N -eq «octet» ]]",
        "[ \"$(hostname)\" = node1 ]", "[ \"$(hostname)\" = node2 ]", "is_long \"$«var»\"",
    ]),
    ("set", &["«var»=«value»", "«var»=\"«value»\"", "«var»+=«word»", "N=«octet»", "export «var»=«value»"]),
    ("statement", &[
        "«set»", "«set»", "«set»", "«set»", "export «var»=«word» «var»=${«var»}", "«var»=«word» true", "( «set» )",
        "echo | «set»", "{ «set»; «set»; }", "L=(«plain» \"«plain»\" «word»)", "L+=(«plain»)", "L[«digit»]=«plain»", "L=«word»",
        "unset 'L[1]'", "set -- «word» «plain»", "set «word» «word»", "shift", "«test» && «set»", "«test» || «set»",
        "if «test»; then\n«statement»\nfi", "if «test»; then «set»; elif «test»; then «set»; else «set»; fi",
        "case $«var» in\n  «pattern»|x1) «set» ;;\n  «pattern») «set» «ending»\n  «pattern») «set» ;;\n  *) «set» ;;\nesac",
        "case $(hostname) in\n  node2) N=«octet» ;;\n  node*) N=«octet» ;;\nesac",
        "for item in «word» \"${L[@]}\"; do «var»+=$item; done", "for ((i = 0; i < «digit»; i++)); do «var»+=$i; done",
        "for i in 1 2; do for j in 3 4; do «var»+=$i$j; «leave»; done; «var»+=z; done",
        "i=0; while [ $i -lt 2 ]; do i=$((i + 1)); «set»; done", "while read -r line; do «var»=$line; done < lines.txt",
        "IFS=- read -r «var» rest <<< \"«plain»\"", "f() {\n  local «var»=«plain»\n  «set»\n}\nf «word» «plain»",
        "function g {\n  «test» && return\n  «var»=$1\n}\ng «plain»", "h() { local all=(\"$@\"); «var»=${all[*]:1:1}; }; h «word» «word»",
        "source ./lib.sh", ". \"$(dirname \"$0\")/lib.sh\"", "eval \"«var»=«plain»\"", "printf -v «var» '%s-a' «plain»",
        "echo «value» > data.txt", "sed -i '«sed»' data.txt", "echo «word» > one.txt; echo «word» > copy; cp one.txt copy; «var»=$(cat copy)",
        "«var»=$(cat <<EOF\n«value»\nEOF\n)", "cat > data.txt <<'EOF'\n«word»\nEOF", "COPY=$UNSET; «var»=${COPY-«word»}a",
    ]),
    ("ending", &[";;", ";&", ";;&"]),
    ("leave", &["break", "continue", "break 2", "continue 2", "«test» && break"]),
    ("library", &["«set»\n«set»\n"]),
    ("script", &["#!/bin/bash\nA=«word» B=«word» C=«word» N=«octet» EMPTY= NAME=«var» L=(«word» «word» «word»)\n\
        pair() { echo \"$2-$1\"; }\nis_long() { [ ${#1} -gt 3 ]; }\n«statement»\n«statement»\n«statement»\n\
        HOST=h$A$B${C}h.example.com\n«init»\n"]),
    ("head", &["apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration"]),
    ("settings", &["controlPlaneEndpoint: $HOST:6443\nnetworking:\n  podSubnet: 10.${N}.0.0/16\n  serviceSubnet: 10.$N.0.0/24"]),
    ("config", &["«head»\n«settings»"]),
    ("use", &["kubeadm init --config made.yaml"]),
    ("flags", &["--control-plane-endpoint=$HOST:6443 --pod-network-cidr=10.$N.0.0/16 --service-cidr=10.$N.0.0/24"]),
    ("init", &[
        "kubeadm init «flags»", "FLAGS=(«flags»)\nkubeadm init \"${FLAGS[@]}\"", "FLAGS=\"«flags»\"\nkubeadm init \\\n  $FLAGS",
        "cat > made.yaml <<EOF\n«config»\nEOF\n«use»", "cat <<-END >made.yaml\n\t«config»\n\tEND\n«use»",
        "cat <<\"EOF\" > made.yaml\n«head»\nEOF\ncat >> made.yaml << EOF\n«settings»\nEOF\n«use»",
        "cat <<EOF | tee made.yaml >/dev/null\n«config»\nEOF\n«use»", "TEXT=$(cat <<EOF\n«config»\nEOF\n)\necho \"$TEXT\" > made.yaml\n«use»",
        "kubeadm init --config /dev/stdin <<EOF\n«config»\nEOF", "bash <<EOF\nkubeadm init «flags»\nEOF",
        "export HOST N\nbash -s <<'EOF'\nkubeadm init «flags»\nEOF", "export HOST N\nenvsubst > made.yaml <<\\EOF\n«config»\nEOF\n«use»",
        "HOST=$HOST N=$N envsubst '$HOST ${N}' < config.in > made.yaml\n«use»",
        "sed -e \"s/\\$HOST/$HOST/\" -e 's|[$]{*N}*|'$N'|' config.in > made.yaml\n«use»",
    ]),
]);

#[rustfmt::skip]
const MAKE: Grammar = Grammar(&[
    ("var", &["A", "B", "C"]),
    ("word", &["ab", "cd", "x1"]),
    ("operator", &["=", ":=", "?=", "::="]),
    ("value", &["«word»", "$(D)«word»", "${D}", "$(shell echo «word»)", "$(strip $(D) )", "$($(NAME))", "$(D:b=z)"]),
    ("set", &["«var» «operator» «value»", "«var» := $(«var»)«word»", "D «operator» «word»", "$(WHICH) = «word»", "export «var» = «value»"]),
    ("test", &["ifeq ($(D),«word»)", "ifneq ($(D), «word»)", "ifdef EMPTY", "ifndef D", "ifdef UNSET", "ifeq \"$(D)\" \"ab\""]),
    ("statement", &[
        "«set»", "«set»", "«test»\n«set»\nendif", "«test»\n  «set»\nelse\n  «set»\nendif", "«test»\n«set»\nelse «test»\n«set»\nelse\n«set»\nendif",
        "include lib.mk", "define «var»\n«word»\nendef", "C =\nC += «word»", "init: «var» = «word»", "all: «var» := «word»",
        "other: «var» = «word»", "override A = «word»",
    ]),
    ("library", &["«set»\n"]),
    ("host", &["$(A)$(B)$(C)", "$(A)$@", "$${E}", "$(A)$$@"]),
    ("script", &["A = a\nB := b\nC ?= c\nD = «word»\nEMPTY =\nNAME = D\nWHICH = «var»\nexport E = $(B)\n«statement»\n«statement»\n«statement»\n\
        all: init\ninit:\n\t@kubeadm init --pod-network-cidr=10.20.0.0/16 --service-cidr=10.21.0.0/16 \\\n\t  --control-plane-endpoint=h«host»h.example.com:6443\n"]),
]);

const KUBEADM: &str = r#"#!/bin/sh
printf '%s\n' "$@" > "$RECORD"
[ "$2" != --config ] || cat "$3" >> "$RECORD"
"#;
/// Each fact, with the flag and the key that set it.
const FACTS: [(&str, [&str; 2]); 3] = [
    ("pods", ["--pod-network-cidr=", "podSubnet: "]),
    ("services", ["--service-cidr=", "serviceSubnet: "]),
    ("endpoint", ["--control-plane-endpoint=", "controlPlaneEndpoint: "]),
];

/// What `kubeadm` is given when the command really runs.
fn recorded(project: &Scratch, stand_ins: &Scratch, command: &[&str]) -> String {
    project.write("record", "");
    let output = Command::new("env")
        .arg("-i")
        .arg(format!("PATH={}:/usr/bin:/bin", stand_ins.path("").display()))
        .arg("RECORD=record")
        .args(command)
        .current_dir(project.path(""))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let record = project.read("record");
    assert!(!record.is_empty(), "kubeadm did not run: {}", String::from_utf8_lossy(&output.stderr));
    record
}

fn stand_ins() -> Scratch {
    let programs = [("kubeadm", KUBEADM), ("hostname", "#!/bin/sh\necho node1\n")];
    let folder = Scratch::with(&programs);
    for (name, _) in programs {
        fs::set_permissions(folder.path(name), Permissions::from_mode(0o755)).unwrap();
    }
    folder
}

/// `None` if lint does not claim to know.
fn agrees(fact: &Value, real: &str) -> Option<bool> {
    let values = fact["values"].as_array().filter(|_| fact["state"] != "unknown")?;
    Some(values.iter().any(|value| value == real))
}

fn compare(cases: u64, command: &[&str], generate: impl Fn(&mut Random) -> Vec<(&'static str, String)>) {
    let cases = std::env::var("ORACLE_CASES").map_or(cases, |count| count.parse().unwrap());
    let (stand_ins, mut known, mut differences) = (stand_ins(), 0, Vec::new());
    for seed in 0..cases {
        let (files, project) = (generate(&mut Random(seed)), Scratch::with(&[]));
        files.iter().for_each(|(path, text)| project.write(path, text));
        let report = project.report(".");
        let facts = &report["clusters"][0]["facts"];
        assert!(facts.is_object(), "seed {seed}: no cluster is found in {files:?}");
        let record = recorded(&project, &stand_ins, command);
        let verdicts = FACTS.map(|(name, labels)| {
            let value = |line| labels.iter().find_map(|label| str::trim(line).strip_prefix(label));
            let real = record.lines().find_map(value).unwrap();
            let verdict = agrees(&facts[name], real);
            if verdict == Some(false) {
                let (script, library) = (&files[0].1, &files[1].1);
                differences.push(format!(
                    "seed {seed}: {name} is {real}, not {}\n{script}--\n{library}",
                    facts[name]
                ));
            }
            verdict
        });
        known += u64::from(verdicts.iter().all(Option::is_some));
    }
    println!("{known} of {cases} are wholly known");
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
    assert!(known * 100 >= cases * 65, "only {known} of {cases} are wholly known");
}

#[test]
fn scripts_resolve_as_bash_sed_and_envsubst_run_them() {
    let envsubst = Command::new("envsubst").arg("--version").output();
    envsubst.expect("envsubst is needed: run `scripts/install-tools shell`");
    compare(200, &["bash", "./up.sh"], |random| {
        let script = SHELL.generate("script", random);
        // A template that nothing uses would be a cluster of its own.
        let template = script.contains("config.in").then(|| SHELL.generate("config", random) + "\n");
        vec![
            ("up.sh", script),
            ("lib.sh", SHELL.generate("library", random)),
            ("config.in", template.unwrap_or_default()),
            ("data.txt", "from-file\n".into()),
            ("lines.txt", "one\ntwo\nthree\nfour\n".into()),
        ]
    });
}

#[test]
fn makefiles_resolve_as_make_runs_them() {
    Command::new("make")
        .arg("--version")
        .output()
        .expect("make is needed: run `scripts/install-tools shell`");
    compare(80, &["make", "all"], |random| {
        vec![("Makefile", MAKE.generate("script", random)), ("lib.mk", MAKE.generate("library", random))]
    });
}
