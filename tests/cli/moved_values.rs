//! Moving a value into a variable, in any tool that is resolved, changes no finding but for its labels.

use serde_json::{Value, json};

use crate::grammar::Random;
use crate::support::Scratch;

type Files = &'static [(&'static str, &'static str)];

const INIT: &str = "kubeadm init --pod-network-cidr";
const CONFIG: &str =
    "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nnetworking:\n  podSubnet:";
const HELM: &str = "kubeadm init --pod-network-cidr 10.200.0.0/16\nhelm install flannel flannel/flannel";

/// Each form draws what `literal` draws, with its first label where `VALUE` stands.
fn assert_alike(literal: Files, forms: &[Files]) {
    let mut random = Random(3);
    for form in forms {
        let (near, apart) = (96 + random.below(16), 16 + random.below(64));
        let mut found = 0;
        for value in [format!("10.{near}.0.0/16"), format!("10.{apart}.0.0/16")] {
            let findings = project(form, &value).problems(".");
            assert_eq!(
                unlabelled(&findings),
                unlabelled(&project(literal, &value).problems(".")),
                "{form:?}"
            );
            for finding in &findings {
                let label = &finding["labels"][0];
                assert_eq!(json!([label["file"], label["line"]]), definition(form), "{form:?}: {finding}");
            }
            found += findings.len();
        }
        assert!(found > 0, "{form:?} draws nothing");
    }
}

fn filled(text: &str) -> String {
    text.replace("INIT", INIT).replace("CONFIG", CONFIG).replace("HELM", HELM)
}

fn project(files: Files, value: &str) -> Scratch {
    let project = Scratch::with(&[]);
    files.iter().for_each(|(path, text)| project.write(path, filled(text).replace("VALUE", value)));
    project
}

fn definition(files: Files) -> Value {
    let place = |(path, text): &(&str, &str)| {
        Some(json!([path, filled(text).lines().position(|line| line.contains("VALUE"))? + 1]))
    };
    files.iter().find_map(place).unwrap()
}

fn unlabelled(findings: &[Value]) -> Vec<Value> {
    findings.iter().map(|finding| json!([finding["severity"], finding["rule"], finding["message"]])).collect()
}

#[test]
fn from_a_flag() {
    assert_alike(
        &[("up.sh", "INIT VALUE\n")],
        &[
            &[("up.sh", "set -e\nPODS=VALUE\nINIT $PODS\n")],
            &[
                ("up.sh", "source ./settings.env\nINIT \"${PODS}\"\n"),
                ("settings.env", "A=1\nPODS='VALUE'\n"),
            ],
            &[("up.sh", "PODS=${PODS:-VALUE}\nINIT $PODS\n")],
            &[("up.sh", "up() {\n  local pods=$1\n  INIT $pods\n}\nup VALUE\n")],
            &[("up.sh", "RANGES=(x\n  VALUE)\nINIT ${RANGES[1]}\n")],
            &[("up.sh", "INIT $(cat pods.txt)\n"), ("pods.txt", "VALUE\n")],
            &[("Makefile", "A = 1\nPODS ?= VALUE\nup:\n\tINIT $(PODS)\n")],
        ],
    );
}

#[test]
fn from_a_config_file() {
    assert_alike(
        &[("up.sh", "kubeadm init --config k.yaml\n"), ("k.yaml", "CONFIG VALUE\n")],
        &[
            &[("up.sh", "PODS=VALUE\ncat > k.yaml <<EOF\nCONFIG $PODS\nEOF\nkubeadm init --config k.yaml\n")],
            &[
                ("up.sh", "export PODS=VALUE\nenvsubst < k.in.yaml > k.yaml\nkubeadm init --config k.yaml\n"),
                ("k.in.yaml", "CONFIG ${PODS}\n"),
            ],
            &[
                ("up.sh", "PODS=VALUE\nsed -i \"s|@PODS@|$PODS|\" k.yaml\nkubeadm init --config k.yaml\n"),
                ("k.yaml", "CONFIG @PODS@\n"),
            ],
        ],
    );
}

#[test]
fn from_helm_values() {
    assert_alike(
        &[("up.sh", "HELM -f values.yaml\n"), ("values.yaml", "podCidr: VALUE\n")],
        &[&[("up.sh", "HELM --set podCidr=VALUE\n")], &[("up.sh", "PODS=VALUE\nHELM --set podCidr=$PODS\n")]],
    );
}
