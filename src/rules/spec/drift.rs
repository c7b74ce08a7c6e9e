use crate::model::Drift;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "spec/drift",
    severity: Severity::Warning,
    summary: "Output from the running cluster differs from its spec.",
    symptom: "The rendered files, and every check of the spec, are for another cluster than the one that runs.",
    explanation: "A node's address, OS, Windows build, role and pod block are compared with the spec, and so are \
        the Kubernetes version and the endpoint. Either side may be the one that is out of date. Another \
        patch release is a note, and so is a node that the spec does not list.",
    evidence: Evidence::OwnFormat,
    example: Example {
        files: &[
            spec("nodes: [{name: cp, role: control-plane, address: 192.168.56.10}]"),
            file(
                "nodes.txt",
                "NAME STATUS ROLES AGE VERSION INTERNAL-IP\ncp Ready control-plane 1d v1.34.3 10.0.2.15",
            ),
        ],
        wrong: "10.0.2.15",
        right: "192.168.56.10",
    },
    check: Check::Model(check),
};

const UNLESS_PENDING: &str = "which breaks unless that change is yet to be made";
const UPDATE_EITHER: &str = "correct the spec, or change the cluster to match it";

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    if model.spec().is_none() {
        return Ok(());
    }
    found.extend(addresses(model));
    // The rule about the CNI's range reports a block that flannel cannot route.
    let block = model.pod_block_drift().filter(|_| model.flannel().place().is_none());
    let others = model.node_drift().chain(model.endpoint_drift()).chain(block);
    found.extend(others.map(|drift| differs(&drift).help(UPDATE_EITHER)));
    found.extend(version(model));
    found.extend(unlisted_nodes(model));
    Ok(())
}

fn differs(Drift { subject, declared, observed }: &Drift) -> Finding {
    Finding::warning(format!(
        "{subject} is {} in the cluster and {} in the spec, {UNLESS_PENDING}",
        observed.value, declared.value
    ))
    .label(declared, "the spec asks for this")
    .label(observed, "the cluster has this")
}

/// An address that several nodes have is another rule's.
fn addresses(model: &Model) -> impl Iterator<Item = Finding> {
    let shared = model.nodes().shared_addresses();
    let own =
        model.address_drift().filter(move |(address, _)| shared.iter().all(|(other, _)| other != address));
    own.map(|(_, drift)| {
        differs(&drift)
            .help(format!("give the kubelet --node-ip={}, or correct the spec", drift.declared.value))
    })
}

fn version(model: &Model) -> Option<Finding> {
    let (declared, seen) = model.version_drift().filter(|(_, seen)| !seen.is_empty())?;
    let versions = listed(seen.iter().map(|version| version.value));
    let message = format!("the cluster runs Kubernetes {versions}, and the spec has {}", declared.value);
    let finding = if seen.iter().all(|version| version.value.release == declared.value.release) {
        Finding::note(message).symptom("Nodes that are set up from the spec get another patch release.")
    } else {
        Finding::warning(format!("{message}, {UNLESS_PENDING}"))
    };
    let labels = seen.iter().map(|version| (*version, "the cluster runs this".to_owned()));
    Some(finding.label(declared, "the spec asks for this").labels(labels).help(UPDATE_EITHER))
}

fn unlisted_nodes(model: &Model) -> Option<Finding> {
    let nodes = model.undeclared_nodes();
    nodes.first()?;
    let names = listed(nodes.iter().map(|node| node.title()));
    Some(
        Finding::note(format!("the cluster has {names}, which the spec does not list"))
            .symptom("No files are rendered for such a node.")
            .labels(nodes.iter().map(|node| (node.at, "not in the spec".to_owned())))
            .help("add each node to the spec, under the name that it has in the cluster"),
    )
}
