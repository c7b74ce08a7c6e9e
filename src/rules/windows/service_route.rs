use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/service-route",
    severity: Severity::Error,
    summary: "A Windows CNI conf has no route for the service range.",
    symptom: "Windows pods reach pods, and no Service.",
    explanation: "A pod's packets for Services reach the node's load balancer only through a route policy with \
        NeedEncap.",
    evidence: Evidence::Read("every sample conf of the CNI plugins and of Microsoft's SDN repository"),
    example: Example {
        files: &[
            kubeadm("networking: {serviceSubnet: 10.245.0.0/16}"),
            file(
                "cni.conf",
                r#"{"cniVersion": "0.2.0", "name": "vxlan0", "type": "win-overlay", "policies": [{"Name": "EndpointPolicy", "Value": {"Type": "ROUTE", "DestinationPrefix": "10.96.0.0/12", "NeedEncap": true}}]}"#,
            ),
        ],
        wrong: "10.96.0.0/12",
        right: "10.245.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for conf in model.windows_setup().confs() {
        let services = model.services.as_ref().ok_or(MissingFact::ServiceRange)?;
        let Some((policies, range)) = conf.policies_at.zip(services.value.of(Family::V4)) else { continue };
        if !conf.routes.iter().any(|route| route.value.contains(&range)) {
            let place = conf
                .routes
                .iter()
                .find(|route| route.value.prefix_len() < 32)
                .map_or(policies.into(), Origin::from);
            let finding =
                Finding::error(format!("no route policy with NeedEncap covers the service range {range}"))
                    .label(place, "does not cover the service range");
            found.push(
                finding
                    .label(services, "the service range")
                    .help(format!("add a route with DestinationPrefix {} and NeedEncap true", range.trunc())),
            );
        }
    }
    Ok(())
}
