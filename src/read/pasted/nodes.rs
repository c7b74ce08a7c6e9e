//! `kubectl get nodes`, wide or not, with any spacing.

use crate::claims::{Claim, Mention, NodeClaim, Os, Role};
use crate::read::{FileKind, Reader, status};
use crate::source::Excerpt;
use crate::syntax::log::seconds;
use crate::values::{FromText, Version};

pub fn read(reader: &mut Reader, excerpt: &Excerpt) {
    // Rows that lost their header are taken for the wide form.
    let mut header =
        vec!["NAME", "STATUS", "ROLES", "AGE", "VERSION", "INTERNAL-IP", "EXTERNAL-IP", "OS-IMAGE"];
    read_descriptions(reader, excerpt);
    for line in excerpt.text.lines() {
        let words = super::words(line);
        if let Some(version) = server_version(excerpt, &words) {
            reader.saw(FileKind::CommandOutput);
            reader.claims.versions.push(version);
        } else if words.starts_with(&["NAME", "STATUS"]) && words.contains(&"VERSION") {
            header = words;
        } else if let Some(node) = row(excerpt, &header, &words) {
            reader.saw(FileKind::CommandOutput);
            reader.claims.nodes.push(node);
            let age = words.iter().skip(2).find_map(|word| seconds(word));
            if !words[1].starts_with("Ready") && age.is_none_or(|age| age >= super::pods::SETTLED_SECONDS) {
                status::add_unready_node(reader, excerpt.span_of(words[1]));
            }
        }
    }
}

/// From `kubectl version`, or from the first line that `kubeadm init` prints.
fn server_version(excerpt: &Excerpt, words: &[&str]) -> Option<Claim<Version>> {
    let (["Server", "Version:", rest @ ..] | ["[init]", "Using", "Kubernetes", "version:", rest @ ..]) =
        words
    else {
        return None;
    };
    let parts = rest.iter().flat_map(|word| word.split('"'));
    parts.filter(|part| part.starts_with("v1.")).find_map(|part| claim(excerpt, part))
}

/// `kubectl describe node`.
fn read_descriptions(reader: &mut Reader, excerpt: &Excerpt) {
    let is_node = |text: &&str| text.contains("InternalIP:");
    for description in excerpt.text.split("Name:").skip(1).filter(is_node) {
        let value = |key: &str| {
            let mut values = description.lines().filter_map(|line| line.trim_start().strip_prefix(key));
            values.next()?.split_whitespace().next()
        };
        let (Some(name), Some(roles)) = (description.split_whitespace().next(), value("Roles:")) else {
            continue;
        };
        let is_control_plane = roles.contains("master") || roles.contains("control-plane");
        let os = value("Operating System:").and_then(|os| excerpt.parsed(os));
        reader.saw(FileKind::CommandOutput);
        if let Some(ready) = value("Ready ").filter(|ready| matches!(*ready, "False" | "Unknown")) {
            status::add_unready_node(reader, excerpt.span_of(ready));
        }
        reader.claims.node_blocks.extend(value("PodCIDR:").and_then(|block| claim(excerpt, block)));
        reader.claims.nodes.push(NodeClaim {
            name: claim(excerpt, name),
            addresses: value("InternalIP:").and_then(|address| claim(excerpt, address)).into_iter().collect(),
            role: Some(Claim::new(
                if is_control_plane { Role::ControlPlane } else { Role::Worker },
                excerpt.span_of(roles),
            )),
            os,
            build: value("Kernel Version:").and_then(|kernel| windows_build(excerpt, kernel)),
            kubelet: value("Kubelet Version:").and_then(|version| claim(excerpt, version)),
            runtime: value("Container Runtime Version:").and_then(|runtime| claim(excerpt, runtime)),
            has_taints: value("Taints:").is_some_and(|taints| taints != "<none>"),
            ..NodeClaim::new(excerpt.span_of(name), Mention::Description)
        });
    }
}

fn windows_build(excerpt: &Excerpt, kernel: &str) -> Option<Claim<u32>> {
    let build = kernel.strip_prefix("10.0.")?.split('.').next()?.parse().ok().filter(|build| *build > 255)?;
    Some(Claim::new(build, excerpt.span_of(kernel)))
}

fn claim<T: FromText>(excerpt: &Excerpt, word: &str) -> Option<Claim<T>> {
    Some(Claim::new(T::from_text(word).ok()?, excerpt.span_of(word)))
}

fn row(excerpt: &Excerpt, header: &[&str], words: &[&str]) -> Option<NodeClaim> {
    words
        .get(1)
        .filter(|status| ["Ready", "NotReady", "Unknown"].iter().any(|known| status.starts_with(known)))?;
    // The columns up to the OS image hold one word each, so they can be counted.
    let column = |name: &str| words.get(header.iter().position(|title| *title == name)?).copied();
    let kubelet: Claim<Version> = claim(excerpt, column("VERSION")?)?;
    let is_wide = header.contains(&"OS-IMAGE");
    let windows = words.iter().skip(2).find(|word| **word == "Windows");
    let build =
        words.iter().filter(|_| windows.is_some()).rev().find_map(|word| windows_build(excerpt, word));
    let roles = column("ROLES").unwrap_or(words[0]);
    let is_control_plane =
        column("ROLES").is_some_and(|roles| roles.contains("master") || roles.contains("control-plane"));
    Some(NodeClaim {
        name: Some(claim(excerpt, words[0])?),
        addresses: column("INTERNAL-IP").and_then(|address| claim(excerpt, address)).into_iter().collect(),
        role: Some(Claim::new(
            if is_control_plane { Role::ControlPlane } else { Role::Worker },
            excerpt.span_of(roles),
        )),
        os: windows.map(|word| Claim::new(Os::Windows, excerpt.span_of(word))),
        build,
        kubelet: Some(kubelet),
        runtime: words
            .last()
            .filter(|word| is_wide && word.contains("://"))
            .and_then(|word| claim(excerpt, word)),
        ..NodeClaim::new(excerpt.span_of(words[0]), Mention::Listing)
    })
}
