use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "cni/shadowed-conf",
    severity: Severity::Error,
    summary: "Another CNI conf sorts before the cluster's own.",
    symptom: "Pods get addresses from the other conf. They clash between nodes, or other nodes cannot \
        reach them.",
    explanation: "The runtime uses the first .conf, .conflist or .json file in byte order, and ignores the \
        rest. containerd, CRI-O and Podman each ship a bridge conf, and a CNI that was removed \
        leaves its own behind.",
    evidence: Evidence::Lab("kubelet"),
    example: Example {
        files: &[
            file(
                "10-containerd-net.conflist",
                r#"{"cniVersion": "0.4.0", "name": "containerd-net", "plugins": [{"type": "bridge"}]}"#,
            ),
            file(
                "10-flannel.conflist",
                r#"{"cniVersion": "0.3.1", "name": "cbr0", "plugins": [{"type": "flannel"}]}"#,
            ),
        ],
        wrong: "{\"cniVersion\": \"0.4.0\", \"name\": \"containerd-net\", \"plugins\": [{\"type\": \"bridge\"}]}",
        right: "{}",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    for confs in model.conf_folders() {
        let [first, later @ ..] = confs.as_slice() else { continue };
        let (Some(name), Some(plugin)) = (first.installed_name(), first.plugin.value()) else { continue };
        let is_wanted = |cni: CniKind| !model.has_cni() || model.cnis().any(|(own, _)| own == cni);
        // Multus comes first on purpose, and hands on to the next conf.
        if plugin.starts_with("multus")
            || first.cni().is_some_and(|cni| model.cnis().any(|(own, _)| own == cni))
        {
            continue;
        }
        let on_disk = later.iter().find(|conf| {
            conf.cni().is_some_and(|cni| is_wanted(cni) && Some(cni) != first.cni()) || conf.windows.is_some()
        });
        let on_disk = on_disk.and_then(|conf| Some((conf.installed_name()?, Origin::from(conf.at))));
        // Cilium moves other confs aside by itself.
        let to_come = model
            .cnis()
            .filter(|(cni, _)| *cni != CniKind::Cilium)
            .map(|(cni, place)| (cni.conf_name(), place))
            .find(|(own, _)| name < *own);
        let Some((hidden, place)) = on_disk.or(to_come) else { continue };
        let message = format!("{name} sorts before {hidden}, so the runtime uses it instead");
        let is_certain = first.windows.is_none() && (first.cni().is_none() || model.has_cni());
        let finding = if is_certain {
            Finding::error(message)
        } else {
            Finding::warning(format!("{message}, which breaks unless it is the one that you want"))
        };
        found.push(
            finding
                .label(first.at, "the runtime uses this conf")
                .label(place, "the runtime never gets to this one")
                .help(format!("move {name} out of the folder, and restart the runtime")),
        );
    }
    if found.is_empty() {
        found.extend(stray_plugin(model));
    }
    Ok(())
}

/// The runtime calls the plugin of one CNI, and everything else is about another.
fn stray_plugin(model: &Model) -> Option<Finding> {
    let own = model.cni_logs().cnis().all_equal_value().ok()?;
    let mut plugins =
        model.logged("symptom/no-pod-network").filter_map(|line| Some((line, line.signature.cni_plugin()?)));
    let (line, stray) = plugins.find(|(_, cni)| *cni != own)?;
    let message = format!(
        "the runtime calls {stray}'s plugin, and the cluster has {own}, which breaks unless it is meant to have both"
    );
    Some(
        Finding::warning(message)
            .symptom("Pods stay in ContainerCreating.")
            .label(line.at, format!("{stray}'s plugin fails"))
            .help(format!(
                "delete {stray}'s files from /etc/cni/net.d on each node, and restart the runtime"
            )),
    )
}
