//! SARIF and GitHub's workflow commands.

use serde_json::{Value, json};

use crate::support::{MINIMAL, Scratch};

fn clash() -> Scratch {
    Scratch::with(&[(
        "a b,é/cluster.yaml",
        &format!("{MINIMAL}network:\n  pods: 10.96.0.0/16\n  services: 10.96.0.0/12\n"),
    )])
}

#[test]
fn sarif_places_each_finding_by_a_relative_uri() {
    let scratch = clash();
    let output = scratch
        .command("lint --format sarif")
        .arg(scratch.path("").canonicalize().unwrap())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    let run = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["runs"][0];
    let result = &run["results"][0];
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        result["ruleId"]
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "a%20b%2C%C3%A9/cluster.yaml"},
            "region": {"startLine": 9, "startColumn": 9, "endLine": 9, "endColumn": 21},
        })
    );
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 10);
}

#[test]
fn sarif_has_an_empty_list_when_nothing_is_found() {
    let report: Value =
        serde_json::from_str(&Scratch::spec(MINIMAL).run("lint --format sarif").exits(0).out).unwrap();
    assert_eq!(report["runs"][0]["results"], json!([]));
}

#[test]
fn a_workflow_command_is_one_line_with_its_separators_escaped() {
    let out = clash().run("lint --format github").exits(1).out;
    let start = "::error title=cidr/pod-service-overlap,file=a b%2Cé/cluster.yaml,line=9,endLine=9,col=9,endColumn=21::";
    assert!(out.starts_with(start) && out.lines().next().unwrap().contains("%0Ahelp: "), "{out}");
    assert_eq!(out.lines().filter(|line| line.trim_start().starts_with("::")).count(), 1);
    assert!(out.lines().nth(1).unwrap().starts_with("Cluster "), "{out}");
}
