//! However an editor or a shell saves a file, the same findings mark the same text.

use std::sync::LazyLock;

use itertools::Itertools;
use serde_json::Value;

use crate::reports;
use crate::support::{MINIMAL, Scratch};

const ENCODING: &str = "input/encoding";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

/// A blank after a continuation mark or a here-document's end would change what a shell does.
fn with_trailing_blanks(text: &str) -> String {
    let pad = |line: &str| if line.ends_with(['\\', '`']) || line == "EOF" { "\n" } else { " \t\n" };
    text.lines().flat_map(|line| [line, pad(line)]).collect()
}

/// Each finding with the line and text of its labels, apart from those about the encoding itself.
fn findings(files: &[(String, String)], folder: &str, save: impl Fn(&str) -> Vec<u8>) -> Vec<String> {
    let scratch = Scratch::with(&[]);
    files.iter().for_each(|(name, text)| scratch.write(&format!("{folder}/{name}"), save(text)));
    let label = |label: &Value| {
        let text = label["text"].as_str().unwrap().split_whitespace().join(" ");
        format!("{}:{} {text}", label["line"], label["column"])
    };
    let describe = |found: &Value| {
        format!(
            "{} {} {}",
            found["rule"],
            found["message"],
            found["labels"].as_array().unwrap().iter().map(label).join(", ")
        )
    };
    scratch.problems(".").iter().filter(|found| found["rule"] != ENCODING).map(describe).collect()
}

struct Sample {
    title: String,
    files: Vec<(String, String)>,
    /// Its findings as plain UTF-8.
    plain: Vec<String>,
}

/// A spec and every faulty report, and so every kind of file.
static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let spec = vec![("cluster.yaml".to_owned(), format!("{MINIMAL}network:\n  pods: 10.100.0.0/16\n"))];
    let reports = reports::all().into_iter().filter(|report| !report.rules.is_empty());
    let samples = reports.map(|report| (report.title, report.faulty)).chain([("a spec".to_owned(), spec)]);
    samples
        .map(|(title, files)| Sample { title, plain: findings(&files, "lab", |text| text.into()), files })
        .collect()
});

fn changes_nothing(folder: &str, save: impl Fn(&str) -> Vec<u8>) {
    let failure = |Sample { title, files, plain }: &Sample| {
        let saved = findings(files, folder, &save);
        (*plain != saved).then(|| format!("{title}\n  plain: {plain:?}\n  saved: {saved:?}"))
    };
    let failures = SAMPLES.iter().filter_map(failure).join("\n");
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_bom_and_no_final_newline() {
    changes_nothing("lab", |text| format!("\u{feff}{}", text.trim_end()).into());
}

#[test]
fn utf16_with_crlf_as_windows_powershell_writes_it() {
    changes_nothing("lab", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes));
}

#[test]
fn big_endian_utf16_in_an_accented_folder() {
    changes_nothing("réseau de l'école", |text| utf16(text, u16::to_be_bytes));
}

#[test]
fn trailing_blanks() {
    changes_nothing("lab", |text| with_trailing_blanks(text).into());
}

#[test]
fn anchors_and_merge_keys_are_followed() {
    let cluster = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\n";
    let pool = "apiVersion: projectcalico.org/v3\nkind: IPPool\n";
    let documents = [
        format!("{cluster}networking:\n  podSubnet: &range 10.100.0.0/16\n  serviceSubnet: *range\n"),
        format!("{cluster}networking:\n  <<: {{podSubnet: 10.100.0.0/16}}\n"),
        format!(
            "{cluster}---\n{pool}metadata:\n  annotations: &shared {{cidr: 10.100.0.0/16}}\nspec:\n  <<: *shared\n"
        ),
        format!("{MINIMAL}network: {{pods: &range 10.100.0.0/16, services: *range}}\n"),
    ];
    for document in documents {
        let problems = Scratch::with(&[("a.yaml", &document)]).problems(".");
        assert_eq!(problems[0]["rule"], "cidr/pod-service-overlap", "{document}");
        assert_eq!(problems[0]["labels"][0]["text"], "10.100.0.0/16", "{document}");
    }
}

#[test]
fn tabs_may_stand_between_columns() {
    let init = ("init.sh", "kubeadm\tinit\t--pod-network-cidr\t10.10.0.0/16\n");
    for output in ["10.10.4.0/24\tdev\teth0", "nameserver\t10.10.0.2", "{\n\t\"bip\":\t\"10.10.0.1/24\"\n}"] {
        assert_eq!(
            Scratch::with(&[init, ("out", output)]).verdicts("."),
            ["error cidr/network-overlap"],
            "{output}"
        );
    }
}

#[test]
fn columns_count_characters() {
    let problems =
        Scratch::with(&[("a.sh", "echo 'é→'; kubeadm init --service-cidr 10.0.0.0/8\n")]).problems(".");
    assert_eq!(problems[0]["labels"][0]["column"], 40);
}

#[test]
fn an_encoding_that_the_node_refuses_is_reported() {
    let conf = r#"{"cniVersion": "0.3.1", "name": "cbr0", "plugins": [{"type": "flannel"}]}"#;
    let verdicts = |name: &str, bytes: Vec<u8>| {
        let scratch = Scratch::with(&[]);
        scratch.write(name, bytes);
        scratch.verdicts(".")
    };
    let refused = [format!("error {ENCODING}")];
    assert_eq!(verdicts("10-flannel.conflist", format!("\u{feff}{conf}").into()), refused);
    assert_eq!(verdicts("10-flannel.conflist", utf16(conf, u16::to_le_bytes)), refused);
    assert_eq!(
        verdicts("transcript.txt", utf16(&format!("PS C:\\k> type cni.json\n{conf}"), u16::to_le_bytes)),
        [""; 0]
    );
}

/// The severity and message of each finding about the encoding of one file.
fn encoding_findings(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let scratch = Scratch::with(&[]);
    scratch.write(name, bytes);
    let problems = scratch.problems(".").into_iter().filter(|found| found["rule"] == ENCODING);
    problems.map(|found| format!("{} {}", found["severity"], found["message"]).replace('"', "")).collect()
}

#[test]
fn text_that_kubeadm_cannot_decode_is_reported() {
    let one = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n";
    let two = format!("{one}---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n");
    let kubelet = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
    let cases = [
        ([one.as_bytes(), b"# caf\xe9\n"].concat(), "error", "not valid UTF-8"),
        ([kubelet.as_bytes(), b"# \xbc\xaf\xc8\xba\n"].concat(), "error", "not valid UTF-8"),
        (utf16(one, u16::to_le_bytes), "error", "UTF-16, which kubeadm refuses"),
        (utf16(one, u16::to_be_bytes), "warning", "UTF-16"),
        (utf16(one, u16::to_be_bytes)[2..].to_vec(), "error", "without a BOM"),
        (utf16(&two, u16::to_le_bytes), "error", "only the first document"),
    ];
    for (bytes, severity, words) in cases {
        let found = encoding_findings("kubeadm.yaml", bytes);
        assert!(matches!(&found[..], [one] if one.starts_with(severity) && one.contains(words)), "{found:?}");
    }
    assert_eq!(encoding_findings("kubeadm.yaml", format!("\u{feff}{two}# café\n")), [""; 0]);
}

#[test]
fn a_spec_in_a_code_page_renders_and_warns_if_a_value_may_be_garbled() {
    assert_eq!(encoding_findings("cluster.yaml", [MINIMAL.as_bytes(), b"# caf\xe9\n"].concat()), [""; 0]);
    let passed = b"passThrough: {cluster: {certificatesDir: /etc/caf\xe9}}\n";
    let scratch = Scratch::with(&[]);
    scratch.write("cluster.yaml", [MINIMAL.as_bytes(), passed].concat());
    assert_eq!(scratch.verdicts("."), [format!("warning {ENCODING}")]);
    scratch.run("render").exits(0).says("Windows-1252");
}
