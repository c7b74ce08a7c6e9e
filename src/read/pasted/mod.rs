//! Plain text: pasted terminal transcripts, logs, and files without a telling extension.

mod filtered;
mod interfaces;
mod lookups;
mod nodes;
mod pods;
mod routes;
mod tables;

use super::cni::flannel;
use super::{FileKind, Reader, api_path, cgroups, corefile, dns, environment, libvirt, logs, tls};
use crate::claims::HostView;
use crate::document::{Section, Usage};
use crate::source::Excerpt;

/// The words of a line, without the marks by which a mail quotes it.
fn words(line: &str) -> Vec<&str> {
    line.trim_start_matches(['>', ' ']).split_whitespace().take(40).collect()
}

pub fn read<'a>(reader: &mut Reader<'a>, sections: &'a [Section]) {
    let own_path = reader.path;
    let mut hosts: Vec<(&str, HostView)> = Vec::new();
    for section in sections {
        let body = Excerpt::verbatim(&section.text, section.span.file, section.span.start as usize);
        if hosts.last().is_none_or(|(known, _)| *known != section.host && !section.host.is_empty()) {
            hosts.push((&section.host, HostView::default()));
        }
        if let Some(command) = section.command.as_ref().filter(|_| !section.is_in_pod) {
            filtered::read(reader, command, &body);
        }
        reader.path = section.path.as_deref().or(own_path);
        lookups::read(reader, section.command.as_deref(), &body);
        if !section.has_yaml_corefile {
            corefile::read(reader, &body);
        }
        if reader.usage == Usage::Loose {
            logs::read(reader, &body);
        }
        let mut of_pod = HostView::default();
        let host = hosts.last_mut().filter(|_| !section.is_in_pod).map_or(&mut of_pod, |(_, host)| host);
        read_output(reader, &body, host);
        super::host_state::read(reader, section, &body, host);
    }
    let is_empty = |host: &HostView| {
        host.routes.is_empty()
            && host.interfaces.is_empty()
            && host.traces.is_empty()
            && host.state.is_empty()
    };
    for (_, host) in hosts.into_iter().filter(|(_, host)| !is_empty(host)) {
        reader.saw(FileKind::CommandOutput);
        reader.claims.hosts.push(host);
    }
}

fn read_output(reader: &mut Reader, body: &Excerpt, host: &mut HostView) {
    routes::read(body, host);
    interfaces::read(reader, body, host);
    nodes::read(reader, body);
    pods::read(reader, body);
    tables::read(reader, body);
    dns::read_resolv_conf(reader, body);
    dns::read_resolvectl(reader, body);
    api_path::read_text(reader, body);
    flannel::read_environment(reader, body);
    tls::read_text(reader, body);
    libvirt::read(reader, body);
    cgroups::read_containerd(reader, body);
    environment::read_file(reader, body);
}
