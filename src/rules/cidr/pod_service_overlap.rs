use super::clash;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cidr/pod-service-overlap",
    severity: Severity::Error,
    summary: "The pod range and the service range overlap.",
    symptom: "Nodes get no pod block, or pods get addresses that belong to Services.",
    explanation: "kubeadm never compares the two ranges. The controller manager skips node blocks that touch \
        the service range, so a pod range inside it leaves no block at all, while a service range \
        inside a much larger pod range can work. Calico and Cilium's own pool skip nothing. Cilium \
        hands out its blocks from the bottom, so its overlap matters only if the cluster grows far \
        enough to reach it. Where the CNI has another pool, podSubnet is still checked, since the \
        controller manager goes on cutting it into blocks.",
    evidence: Evidence::Lab("node-blocks"),
    example: Example {
        files: &[kubeadm("networking: {podSubnet: 10.100.0.0/16}")],
        wrong: "10.100.0.0/16",
        right: "10.244.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let services = model.services.as_ref().ok_or(MissingFact::ServiceRange)?;
    for (own, pool) in &model.pod_ranges()? {
        let pods = pool.range.value;
        let Some(service) = services.value.iter().find(|service| service.overlaps(&pods)) else { continue };
        let overlap = format!("{} {pods} overlaps the service range {service}", own.name());
        let nodes = model.nodes().count().max(2);
        let has_room =
            !service.contains(&pods) && pool.capacity(Some(service)).is_none_or(|blocks| blocks >= nodes);
        let finding = match (pool.allocator, pool.nodes_before(&service)) {
            (_, Some(before)) if before >= nodes.max(clash::FIRST_BLOCKS) => {
                let severity =
                    if before >= kubernetes::MOST_NODES { Severity::Note } else { Severity::Warning };
                let node = before.saturating_add(1);
                Finding::new(severity, format!("{overlap}, and node {node} would get a block there"))
                    .symptom("Nothing fails until the cluster has had that many nodes.")
            }
            (Allocator::NodeBlocks, _) if has_room => {
                Finding::note(format!("{overlap}, so nodes never get the blocks that they share"))
                    .symptom("The cluster works, with room for fewer nodes.")
            }
            (Allocator::Unseen, _) if has_room => Finding::warning(format!(
                "{overlap}, which breaks if the CNI picks its own blocks, as Calico does"
            )),
            _ => Finding::error(overlap),
        };
        let finding = finding
            .label(&pool.range, "pods get addresses from this range")
            .label(services, format!("Services get addresses from {service}"));
        found.push(finding.help(model.advise_moving(own)));
    }
    if found.iter().all(|finding| finding.severity == Severity::Note) {
        found.extend(
            model.pod_subnets_beside_pools().filter_map(|subnet| of_pod_subnet(model, &subnet, services)),
        );
    }
    Ok(())
}

fn of_pod_subnet(model: &Model, subnet: &Claim<IpNet>, services: &Claim<Ranges>) -> Option<Finding> {
    let service = services.value.iter().find(|service| service.overlaps(&subnet.value))?;
    let overlap = format!("kubeadm's pod range {} overlaps the service range {service}", subnet.value);
    let finding = if service.contains(&subnet.value) {
        Finding::warning(format!("{overlap}, which breaks if anything needs a node's podCIDR"))
            .symptom("Nodes get no podCIDR, and the controller manager reports CIDRNotAvailable for each.")
    } else {
        Finding::note(overlap)
            .symptom("The cluster works, since pods get their addresses from the CNI's pool.")
    };
    Some(
        finding
            .label(subnet, "the controller manager cuts this range into node blocks")
            .label(services, format!("Services get addresses from {service}"))
            .help(clash::use_pool(model, subnet)),
    )
}
