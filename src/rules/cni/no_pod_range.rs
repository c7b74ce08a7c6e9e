use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/no-pod-range",
    severity: Severity::Error,
    summary: "The CNI needs kubeadm's pod range, and kubeadm is given none.",
    symptom: "The CNI's pods crash or wait for ever, and every node stays NotReady.",
    explanation: "Without podSubnet, nodes get no podCIDR. flannel, Cilium with ipam.mode kubernetes, and \
        Calico with host-local IPAM all need one. Calico's operator demands podSubnet even when it \
        is given pools. Calico's manifest and Cilium's own pool do without.",
    evidence: Evidence::Read("flannel's kube.go, kubeadm.go in Calico's operator, and Cilium's config.go"),
    example: Example {
        files: &[
            script("kubeadm init"),
            file("net-conf.json", r#"{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}"#),
        ],
        wrong: "kubeadm init",
        right: "kubeadm init --pod-network-cidr 10.244.0.0/16",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let installs = || model.all(|claims| &claims.calico_installs);
    let ciliums = || {
        model.all(|claims| &claims.ciliums).filter_map(|cilium| {
            Some((cilium, cilium.ipam.as_ref().filter(|ipam| ipam.value == CiliumIpam::Kubernetes)?))
        })
    };
    let block_user = (model
        .all(|claims| &claims.flannel_nets)
        .next()
        .map(|net| ("flannel", net.network.place().unwrap_or(net.at.into()))))
    .or_else(|| ciliums().next().map(|(_, ipam)| ("Cilium", ipam.origin)))
    .or_else(|| {
        installs().find(|install| install.is_host_local).map(|install| ("Calico", install.at.into()))
    });
    let has_blocks = model.all(|claims| &claims.node_blocks).next().is_some()
        || model.all(|claims| &claims.block_patches).next().is_some();
    let Some(config) = model.config() else {
        found.extend(block_user.filter(|_| !has_blocks).and_then(|user| idle_allocator(model, user)));
        return Err(MissingFact::Kubeadm);
    };
    model.cnis().next().ok_or(MissingFact::Cni)?;
    let operator = installs()
        .find(|install| install.form == CalicoForm::Operator)
        .map(|install| ("Calico's operator", install.at.into()));
    let wanted = model.pools.first().map_or("10.244.0.0/16".to_owned(), |pool| pool.range.value.to_string());
    let lacks_key = config.pod_subnet.omitted().zip(operator);
    if let Some((omitted, (name, place))) = model.pods.omitted().zip(block_user).or(lacks_key) {
        let message = format!("{name} needs kubeadm's podSubnet, which is not set");
        let finding = if has_blocks && lacks_key.is_none() {
            Finding::note(message).symptom("Each new node must be given its podCIDR by hand.")
        } else {
            Finding::error(message)
        };
        let finding = finding.label(omitted, "no pod range here");
        found.push(finding.label(place, "needs it").help(format!("set {} to {wanted}", config.pod_key())));
    } else if let Some((off, (name, place))) =
        config.controller.allocates.claim().filter(|flag| !flag.value).zip(block_user)
    {
        let finding = Finding::warning(format!(
            "{name} needs each node's podCIDR, which breaks unless a cloud controller sets it"
        ));
        found.push(
            finding
                .label(off, "nodes get no block")
                .label(place, "needs one")
                .help("remove allocate-node-cidrs"),
        );
    } else if let Some((flag, (name, place))) = config
        .controller
        .cluster_cidr
        .claim()
        .zip(block_user)
        .filter(|_| config.pod_subnet.omitted().and(config.controller.allocates.omitted()).is_some())
    {
        let finding =
            Finding::error(format!("{name} needs each node's podCIDR, and cluster-cidr alone gives none"))
                .label(flag, "does nothing without allocate-node-cidrs")
                .label(place, "needs one");
        found.push(finding.help(format!("set {} to {} instead", config.pod_key(), flag.value)));
    } else if let Some(pods) = model.pods.claim() {
        for family in ciliums()
            .flat_map(|(cilium, _)| &cilium.families)
            .map(|own| &own.family)
            .filter(|family| pods.value.of(family.value).is_none())
        {
            let finding = Finding::error(format!(
                "Cilium has {0} on, and the cluster has no {0} pod range",
                family.value
            ))
            .label(family, "waits for a block");
            found.push(
                finding
                    .label(pods, "has none")
                    .help(format!("add an {0} range, or switch {0} off in Cilium", family.value)),
            );
        }
    }
    Ok(())
}

/// Without kubeadm's settings, the controller manager's own flags show that nodes get no block.
fn idle_allocator(model: &Model, (name, place): (&str, Origin)) -> Option<Finding> {
    let idle = model.all(|claims| &claims.idle_allocators).next().filter(|_| model.pods.claim().is_none())?;
    let wanted = model.pools.first().map_or("10.244.0.0/16".to_owned(), |pool| pool.range.value.to_string());
    let finding = Finding::warning(format!(
        "{name} needs each node's podCIDR, and the controller manager gives none, which breaks unless a cloud controller does"
    ));
    Some(finding.label(*idle, "does not allocate node blocks").label(place, "needs one").help(format!(
        "add --allocate-node-cidrs=true and --cluster-cidr={wanted}, and set kubeadm's podSubnet so that upgrades keep them"
    )))
}
