//! Mistakes in the forms in which people report them, and working set-ups that must stay quiet.
//!
//! Each is a test of its own: `cargo test --test reports -- --list` names them, and
//! `cargo test --test reports NAME` runs those whose name holds NAME.

mod cases;
mod notation;
mod outside;
mod projects;
#[allow(dead_code, reason = "the `cli` target uses the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::collections::BTreeSet;
use std::process::ExitCode;

use itertools::Itertools;
use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

use notation::{Report, scratch};

fn main() -> ExitCode {
    let reports = notation::all().into_iter().map(trial);
    let trials = reports.chain(cases::trials()).chain(projects::trials()).chain(outside::trials()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(report: Report) -> Trial {
    let words =
        report.title.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    let name = words.map(|word| word.replace('\'', "").to_lowercase()).join("_");
    Trial::test(format!("{}::{name}", report.topic), move || {
        if !report.rules.is_empty() {
            faulty_side_draws_its_rules_and_no_other(&report)?;
        }
        fixed_side_is_read_and_quiet(&report)
    })
}

fn verdict(finding: &Value) -> String {
    format!("{} {}", finding["severity"].as_str().unwrap(), finding["rule"].as_str().unwrap())
}

fn told(problems: &[Value]) -> String {
    problems.iter().map(|finding| format!("\n  {}: {}", verdict(finding), finding["message"])).join("")
}

fn faulty_side_draws_its_rules_and_no_other(report: &Report) -> Result<(), Failed> {
    let problems = scratch(&report.faulty).problems(".");
    if problems.iter().map(verdict).collect::<BTreeSet<_>>() != report.rules {
        let wanted = report.rules.iter().join(", ");
        return Err(format!("the faulty side should draw {wanted}, and draws:{}", told(&problems)).into());
    }
    if !Value::from(problems.as_slice()).to_string().contains(&report.says) {
        return Err(format!("the faulty side does not say `{}`:{}", report.says, told(&problems)).into());
    }
    Ok(())
}

fn fixed_side_is_read_and_quiet(report: &Report) -> Result<(), Failed> {
    let run = scratch(&report.fixed).run("lint --fail-on warning");
    if run.code != 0 || run.err.contains("nothing was checked") {
        return Err(format!("the fixed side should be read and quiet:\n{}{}", run.out, run.err).into());
    }
    Ok(())
}
