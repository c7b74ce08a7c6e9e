use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/os-selector",
    severity: Severity::Error,
    summary: "A workload names no operating system, in a cluster with both.",
    symptom: "Its pods land on the wrong nodes, and stay in ContainerCreating or ErrImagePull.",
    explanation: "The scheduler does not look at images. A DaemonSet without a selector runs on every node, \
        and any other workload on whichever has room. A taint on the Windows nodes keeps off the \
        Linux pods that do not tolerate it.",
    evidence: Evidence::Read("Kubernetes' guide to scheduling Windows containers"),
    example: Example {
        files: &[
            file("join.ps1", r".\start.ps1 -ManagementIP 192.168.1.3"),
            file(
                "web.yaml",
                "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers: [{name: web, image: nginx}]",
            ),
        ],
        wrong: "spec:\n",
        right: "spec:\n  nodeSelector: {kubernetes.io/os: linux}\n",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    found.extend(model.workloads().filter_map(sent_to_linux));
    let Some(windows) = model.windows else { return Ok(()) };
    let are_tainted = model.nodes().are_windows_nodes_tainted();
    let is_old = model.release().is_some_and(|release| release < kubernetes::OS_LABEL);
    let label = if is_old { "beta.kubernetes.io/os" } else { "kubernetes.io/os" };
    for workload in
        model.workloads().filter(|workload| workload.os.omitted().is_some() && !workload.is_placed)
    {
        let has_windows_word = workload.images.iter().any(|image| {
            ["windows", "nanoserver", "servercore", "ltsc"].iter().any(|word| image.value.contains(word))
        });
        let shows_windows = workload.windows().is_some() || workload.is_host_process;
        let is_for_windows = shows_windows || (has_windows_word && !workload.mounts_linux_path);
        // A static pod runs where its file is.
        let is_static = workload.kind == "Pod" && workload.host_network.is_some();
        if is_static || (are_tainted && !is_for_windows && !workload.tolerates_everything) {
            continue;
        }
        let message = format!("{} has no {label} selector", workload.title());
        let finding = match workload.kind == "DaemonSet" && (workload.tolerates_everything || is_for_windows)
        {
            true => Finding::error(format!("{message}, and so runs on both systems")),
            false => Finding::warning(format!(
                "{message}, which breaks unless a taint keeps it off the other system's nodes"
            )),
        };
        let os = if is_for_windows { Os::Windows } else { Os::Linux };
        // A word in an image's name is only a hint: it can hold a fix back, and cannot decide one.
        let is_sure = shows_windows || (workload.mounts_linux_path && !has_windows_word);
        let fix = is_sure.then(|| Fix::Put {
            within: workload.pod,
            path: vec!["nodeSelector", label],
            value: os.to_string().into(),
        });
        found.push(
            finding
                .label(workload.at, "can run on any node")
                .label(windows, "a Windows node")
                .help(format!("add `nodeSelector: {{{label}: {os}}}` to the pod"))
                .fix(fix),
        );
    }
    Ok(())
}

fn sent_to_linux(workload: &Workload) -> Option<Finding> {
    let os = workload.os.claim().filter(|os| os.value == Os::Linux)?;
    let windows = workload.declared_os.as_ref().filter(|os| os.value == Os::Windows)?;
    let finding =
        Finding::error(format!("{} selects Linux nodes, and is made for Windows", workload.title()));
    Some(
        finding
            .label(os, "selects Linux nodes")
            .label(windows, "made for Windows")
            .help("set the nodeSelector's OS to windows"),
    )
}
