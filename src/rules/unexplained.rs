//! What is said of a cluster that is seen to be in trouble, when no line and no setting has explained it.

use itertools::Itertools;

use super::diagnosis::finding_of;
use super::rule::Check;
use crate::catalogue::WhenHealthy;
use crate::claims::{Component, Course, PodState, PodStatus, Trouble};
use crate::finding::{Finding, Severity};
use crate::model::{Model, Weight};

pub fn add(model: &Model, findings: &mut Vec<Finding>) {
    let is_explained = findings.iter().any(|own| own.is_borne_out || own.severity == Severity::Error);
    if !is_explained && model.shows_trouble() {
        let found = common_line(model).or_else(|| status(model, findings));
        findings.extend(found);
    }
}

/// A line that many working clusters print is the only lead.
fn common_line(model: &Model) -> Option<Finding> {
    let (line, _) = model.sightings().find(|(line, _)| {
        matches!(line.signature.when_healthy, WhenHealthy::Often { is_a_lead: true, .. })
            && matches!(line.course, Course::Unclear | Course::Persists)
    })?;
    let rule = super::find(line.signature.rule()?).ok()?;
    let finding = finding_of(model, rule, line, Weight::Counts)?;
    let message = format!("{} (working clusters print this too, but it is the only lead)", finding.message);
    Some(rule.signed(Finding { message, ..finding }))
}

/// The status that is nearest to the root, since the symptoms' order is that of their dependence.
fn status(model: &Model, findings: &[Finding]) -> Option<Finding> {
    let is_reported = model.troubles().any(|trouble| trouble.value == Trouble::Reported);
    let shown = model.troubles().filter_map(|trouble| {
        let (rule, says) = match &trouble.value {
            Trouble::Pod(pod) => symptom_of(pod)?,
            Trouble::NodeNotReady if is_reported => {
                ("symptom/no-pod-network", "a node is NotReady, most often for lack of a pod network")
            }
            Trouble::NoDnsEndpoints => ("symptom/dns-fails", "no pod stands behind the DNS Service"),
            Trouble::NodeNotReady | Trouble::Reported => return None,
        };
        Some((super::all().find_position(|known| known.name == rule)?, says, trouble))
    });
    let ((_, rule), says, trouble) = shown.min_by_key(|((position, _), ..)| *position)?;
    let Check::Symptom(differential) = &rule.check else { return None };
    let explains = |own: &Finding| own.severity > Severity::Note && differential.is_explained_by(own.rule);
    let finding = Finding::warning(says).label(trouble, "seen here").help(differential.advice(model));
    (!findings.iter().any(explains)).then(|| rule.signed(finding))
}

fn symptom_of(pod: &PodStatus) -> Option<(&'static str, &'static str)> {
    use Component::*;
    use PodState::*;
    Some(match (pod.component, pod.state) {
        (_, LacksImage) => ("symptom/registry-unreachable", "a node cannot pull the image of a system pod"),
        (ApiServer | ControllerManager | Scheduler | Etcd, CrashLoops) => {
            ("symptom/control-plane-down", "a pod of the control plane keeps exiting")
        }
        (Calico, NotReady) => {
            ("symptom/peers-unreachable", "calico-node runs and is not ready, most often for lack of a peer")
        }
        (Flannel | Calico | Cilium | Weave, CrashLoops | Stuck) => {
            ("symptom/no-pod-network", "the CNI's pod does not start on a node")
        }
        (CoreDns, Pending) => {
            ("symptom/no-pod-network", "no node takes CoreDNS, most often since none has a pod network")
        }
        (CoreDns, Stuck) => ("symptom/no-pod-network", "CoreDNS's pod gets no sandbox"),
        (CoreDns, NotReady) => {
            ("symptom/service-unreachable", "CoreDNS is not ready, as when it cannot reach the API")
        }
        (CoreDns, CrashLoops) => {
            ("symptom/dns-fails", "CoreDNS keeps exiting, most often on a forwarding loop")
        }
        _ => return None,
    })
}
