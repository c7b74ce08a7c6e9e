//! The form of a rule.

mod page;

use crate::claims::Consumer;
use crate::finding::{Finding, Severity};
use crate::model::{MissingFact, Model};

/// `Err` if a fact that the rule needs is unknown.
pub type Checked = Result<(), MissingFact>;

pub struct Rule {
    pub name: &'static str,
    /// The highest that it reports.
    pub severity: Severity,
    pub summary: &'static str,
    /// What the user will see if they go on.
    pub symptom: &'static str,
    pub explanation: &'static str,
    pub evidence: Evidence,
    pub example: Example,
    pub check: Check,
}

pub enum Check {
    Model(fn(&Model, &mut Vec<Finding>) -> Checked),
    /// Judges each document by itself, so it lacks no fact, and each finding is about its one place.
    Local(fn(&Model, &mut Vec<Finding>)),
    /// Only lines of the catalogue show it. Those lines also join the findings of any other check.
    Logged,
    /// Lines of the catalogue show it. They join the finding of its cause, if there is one.
    Symptom(Differential),
    /// The lint run reports it, once the other rules have run.
    AfterRules,
}

/// The possible causes of a symptom.
pub struct Differential {
    /// The likeliest first.
    pub causes: &'static [Candidate],
    /// The one command whose output tells them apart.
    pub decided_by: &'static str,
}

pub struct Candidate {
    /// A clause that can follow "that".
    pub what: &'static str,
    /// The rules that report it.
    pub rules: &'static [&'static str],
    pub is_ruled_out: Option<fn(&Model) -> bool>,
}

/// How we know that the failure happens.
pub enum Evidence {
    /// Reproduced by this experiment of the lab.
    Lab(&'static str),
    /// Read in this upstream source or documentation.
    Read(&'static str),
    /// The rule is about kubeplumb's own files, so no cluster fails.
    OwnFormat,
}

/// Files that draw the rule, and stop drawing it once `wrong` is replaced by `right`.
pub struct Example {
    pub files: &'static [ExampleFile],
    pub wrong: &'static str,
    pub right: &'static str,
}

pub struct ExampleFile {
    pub name: &'static str,
    /// Lines that go in front, unless the body has their key.
    header: &'static [&'static str],
    body: &'static str,
}

pub const fn file(name: &'static str, body: &'static str) -> ExampleFile {
    ExampleFile { name, header: &[], body }
}

pub const fn spec(body: &'static str) -> ExampleFile {
    let header = &[
        "apiVersion: kubeplumb/v1",
        "kind: Cluster",
        "name: lab",
        "kubernetes: {version: 1.34.3}",
        "cni: {flannel: {}}",
    ];
    ExampleFile { name: "cluster.yaml", header, body }
}

pub const fn kubeadm(body: &'static str) -> ExampleFile {
    let header =
        &["apiVersion: kubeadm.k8s.io/v1beta4", "kind: ClusterConfiguration", "kubernetesVersion: v1.34.3"];
    ExampleFile { name: "kubeadm.yaml", header, body }
}

pub const fn script(body: &'static str) -> ExampleFile {
    file("init.sh", body)
}

/// A finding for each value that `consumer` cannot parse.
pub fn refused_values(model: &Model, consumer: Consumer) -> impl Iterator<Item = Finding> {
    model
        .written()
        .refused_by(consumer)
        .map(|reason| Finding::error(&reason.value).label(reason, "cannot be read"))
}

impl ExampleFile {
    pub fn text(&self) -> String {
        let key = |line: &'static str| line.split(':').next();
        let own_keys: Vec<_> = self.body.lines().take_while(|line| *line != "---").map(key).collect();
        let header = self.header.iter().copied().filter(|line| !own_keys.contains(&key(line)));
        header.chain(self.body.lines()).flat_map(|line| [line, "\n"]).collect()
    }
}

impl Rule {
    pub fn run(&self, model: &Model) -> (Vec<Finding>, Checked) {
        let mut findings = Vec::new();
        let checked = match self.check {
            Check::Model(check) => check(model, &mut findings),
            Check::Local(check) => {
                check(model, &mut findings);
                findings.iter_mut().for_each(|finding| finding.is_local = true);
                Ok(())
            }
            Check::Logged | Check::Symptom(_) | Check::AfterRules => Ok(()),
        };
        (findings.into_iter().map(|finding| self.signed(finding)).collect(), checked)
    }

    /// The finding as one of this rule's.
    pub fn signed(&self, finding: Finding) -> Finding {
        debug_assert!(finding.severity <= self.severity, "{} reports above its stated severity", self.name);
        Finding { rule: self.name, symptom: finding.symptom.or(Some(self.symptom)), ..finding }
    }
}
