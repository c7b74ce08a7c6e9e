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
        enough to reach it.",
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
    let ranges = model.ranges()?;
    model.pools.first().ok_or(MissingFact::PodRange)?;
    for (own, pool) in ranges.iter().filter_map(|own| Some((own, own.pool?))) {
        let pods = pool.range.value;
        let Some(service) = services.value.iter().find(|service| service.overlaps(&pods)) else { continue };
        let overlap = format!("{} {pods} overlaps the service range {service}", own.name());
        let nodes = model.node_count().max(2);
        let has_room =
            !service.contains(&pods) && pool.capacity(Some(service)).is_none_or(|blocks| blocks >= nodes);
        let finding = match (pool.allocator, pool.nodes_before(&service)) {
            (_, Some(before)) if before >= nodes.max(16) => {
                let severity =
                    if before >= kubernetes::MOST_NODES { Severity::Note } else { Severity::Warning };
                Finding::new(severity, format!("{overlap}, and node {} would get a block there", before + 1))
                    .symptom("Nothing fails until the cluster has had that many nodes.")
            }
            (Allocator::NodeBlocks, _) if has_room => {
                Finding::note(format!("{overlap}, whose blocks nodes never get"))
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
    Ok(())
}
