//! Gathers the machines and networks that a tool describes into one document.

use super::run::Run;
use crate::claims::Role;
use crate::document::{Content, Document, Machine, Machines, Usage};
use crate::source::Text;

#[derive(Default)]
pub struct Inventory {
    /// Each name, address and role. The name is empty where there is none.
    hosts: Vec<(Text, Text, Option<Role>)>,
    networks: Vec<(Text, String)>,
}

/// The words of a name, without the digits and marks between them.
pub fn words_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphabetic())
}

/// The role that the name of a group or a machine suggests. `None` for a name that suggests none.
pub fn role_of(name: &str) -> Option<Role> {
    let name = name.to_lowercase();
    let is_abbreviated = words_of(&name).any(|word| ["cp", "cps"].contains(&word));
    match () {
        () if ["master", "control"].iter().any(|part| name.contains(part)) || is_abbreviated => {
            Some(Role::ControlPlane)
        }
        () if name.contains("etcd") => Some(Role::Etcd),
        () if ["worker", "node", "minion", "agent", "slave"].iter().any(|part| name.contains(part)) => {
            Some(Role::Worker)
        }
        () => None,
    }
}

/// Whether the name of a group or a machine shows that it only serves the cluster, as a jump host does.
pub fn is_bystander(name: &str) -> bool {
    const WORDS: [&str; 12] = [
        "bastion",
        "jump",
        "jumphost",
        "jumpbox",
        "lb",
        "loadbalancer",
        "balancer",
        "haproxy",
        "nfs",
        "router",
        "gateway",
        "registry",
    ];
    words_of(&name.to_lowercase()).any(|word| WORDS.contains(&word.trim_end_matches('s')) || word == "nfs")
}

impl Inventory {
    pub fn add_host(&mut self, name: Text, address: Text, role: Option<Role>) {
        self.hosts.push((name, address, role));
    }

    /// `what` names it in a finding, as "the subnet nodes" does.
    pub fn add_network(&mut self, range: Text, what: String) {
        self.networks.push((range, what));
    }

    /// A finding that rests on these machines is at most a warning if `assumption` is given, and names it.
    pub fn give(self, run: &mut Run, assumption: Option<&'static str>) {
        let of_hosts = self.hosts.iter().flat_map(|(name, address, _)| [address, name]);
        let mut texts: Vec<Text> =
            of_hosts.chain(self.networks.iter().map(|(range, _)| range)).cloned().collect();
        let Some(file) = texts.first().map(|first| first.place().file) else { return };
        // With one more word the text is always a generated one, and so this document's alone.
        texts.push(Text::glue("."));
        let mut words = run.words(&texts).into_iter();
        let host = |(_, _, role): &(Text, Text, Option<Role>)| {
            let (address, name) = (words.next()?, words.next()?);
            Some(Machine { name: Some(name).filter(|name| !name.text.is_empty()), address, role: *role })
        };
        let hosts = self.hosts.iter().filter_map(host).collect();
        let machines = Machines {
            hosts,
            networks: words.zip(self.networks.into_iter().map(|(_, what)| what)).collect(),
            behind_nat: None,
        };
        run.add(Document { assumption, ..Document::new(Content::Machines(machines), file, Usage::Applied) });
    }
}
