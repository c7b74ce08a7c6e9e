//! A copy of `/etc/hosts`. The lines whose names say that they are nodes give the nodes' addresses.

use std::net::IpAddr;

use itertools::Itertools;

use super::Setup;
use super::machines::{Inventory, is_bystander, role_of, words_of};
use super::run;
use crate::source::{Source, Text};
use crate::syntax::range_of;
use crate::workspace::Workspace;

const NODE_WORDS: [&str; 5] = ["node", "master", "worker", "controlplane", "cp"];
/// A name with one of these is a service's, or stands for several machines.
const SERVICE_WORDS: [&str; 5] = ["vip", "api", "endpoint", "exporter", "red"];

pub fn resolve(workspace: &Workspace, source: &Source) -> Option<Vec<Setup>> {
    ["hosts", "etc-hosts", "etc_hosts"]
        .contains(&source.file_name().trim_end_matches(".txt"))
        .then_some(())?;
    let lines = source.text.lines().filter_map(|line| line.split('#').next());
    let rows =
        lines.map(|line| line.split_whitespace().collect_vec()).filter(|row| !row.is_empty()).collect_vec();
    let is_entry =
        |row: &Vec<&str>| row.len() > 1 && row[0].parse::<IpAddr>().is_ok() && !row[1].contains('=');
    rows.iter().all(is_entry).then_some(())?;
    let nodes = rows.iter().filter(|row| names_node(row[1])).unique_by(|row| row[0]).collect_vec();
    nodes.first()?;
    let text = |part: &str| Text::verbatim(part, source.id, range_of(&source.text, part).start);
    let setup = run::follow(workspace, source.id, |run| {
        let mut inventory = Inventory::default();
        nodes.iter().for_each(|row| inventory.add_host(text(row[1]), text(row[0]), role_of(row[1])));
        inventory.give(run, Some("the machines in this hosts file are the cluster's nodes"));
    });
    Some(vec![setup])
}

fn names_node(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |wanted: &[&str]| words_of(&name).any(|word| wanted.contains(&word));
    has(&NODE_WORDS) && !has(&SERVICE_WORDS) && !is_bystander(&name)
}
