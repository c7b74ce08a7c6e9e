use crate::rules::prelude::*;
use kubernetes::{WINDOWS_2022, WINDOWS_BUILDS};

pub const RULE: Rule = Rule {
    name: "windows/image-build",
    severity: Severity::Error,
    summary: "A Windows image is built for another Windows release than the nodes run.",
    symptom: "The pod fails with \"The container operating system does not match the host operating \
        system\".",
    explanation: "Under process isolation, the image's build must equal the host's. From Server 2022 on, a \
        host also runs the images of earlier builds back to 2022. The build is read from the image's \
        tag.",
    evidence: Evidence::Read("Microsoft's version-compatibility.md, and containerd's platform matcher"),
    example: Example {
        files: &[
            spec(
                "nodes:\n  - {name: a, address: 10.0.0.2, role: control-plane}\n  - {name: b, address: 10.0.0.3, os: windows, windowsBuild: 20348}",
            ),
            file(
                "web.yaml",
                "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  nodeSelector: {kubernetes.io/os: windows}\n  containers: [{name: web, image: \"windows/servercore:ltsc2019\"}]",
            ),
        ],
        wrong: "ltsc2019",
        right: "ltsc2022",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let hosts = model.nodes().windows_builds().unique_by(|build| build.value).collect_vec();
    let pause_images = model.windows_setup().pause_images();
    found.extend(pause_images.filter_map(|image| mismatch(image, &hosts, true, false)));
    // A HostProcess container takes only files from its image.
    for workload in model
        .workloads()
        .filter(|workload| !workload.is_host_process && workload.os.value() != Some(&Os::Linux))
    {
        let hosts = workload.build.as_ref().map_or(hosts.clone(), |selected| vec![selected]);
        let is_for_windows = workload.windows().is_some();
        found.extend(
            workload
                .images
                .iter()
                .filter_map(|image| mismatch(image, &hosts, is_for_windows, workload.has_runtime_class)),
        );
    }
    Ok(())
}

fn mismatch(
    image: &Claim<String>,
    hosts: &[&Claim<u32>],
    is_for_windows: bool,
    may_be_isolated: bool,
) -> Option<Finding> {
    let host = *hosts.first()?;
    let runs = |image: u32| {
        hosts.iter().any(|host| host.value == image || (WINDOWS_2022..=host.value).contains(&image))
    };
    let build = build_of(&image.value, is_for_windows).filter(|build| !runs(*build))?;
    let tag = WINDOWS_BUILDS
        .iter()
        .find(|(known, _)| *known == host.value)
        .map_or(format!("build {}", host.value), |(_, tags)| tags[0].to_owned());
    let message = format!(
        "{} is for Windows build {build}, and the nodes run {}",
        image.value,
        listed(hosts.iter().map(|host| host.value))
    );
    let finding = if may_be_isolated {
        Finding::warning(format!("{message}, which breaks without Hyper-V isolation"))
    } else {
        Finding::error(message)
    };
    Some(
        finding
            .label(image, format!("build {build}"))
            .label(host, "the node's build")
            .help(format!("use the image's tag for {tag}")),
    )
}

/// A bare number such as 1809 counts only where the image or the workload is plainly for Windows.
fn build_of(image: &str, is_for_windows: bool) -> Option<u32> {
    let image = image.to_lowercase();
    let is_windows =
        is_for_windows || ["windows", "nanoserver", "servercore"].iter().any(|sign| image.contains(sign));
    let words = image
        .rsplit_once(':')?
        .1
        .split(['-', '_', '.'])
        .filter(|word| is_windows || word.starts_with("ltsc"))
        .collect_vec();
    let is_named = |(build, tags): &&(u32, &[&str])| {
        words.iter().any(|word| tags.contains(word) || *word == build.to_string())
    };
    WINDOWS_BUILDS.iter().find(is_named).map(|(build, _)| *build)
}
