//! `kubeadm init` and `kubeadm join` command lines.

use super::sans::{self, Case};
use super::{cluster, node, secrets};
use crate::claims::{Claim, ClusterConfig, Etcd, Form, KubeadmFlags, Mention, NodeClaim, Role};
use crate::document::Word;
use crate::read::{FileKind, NamedValues, Reader};
use crate::source::Span;
use crate::syntax::flags::Flags;
use crate::tree::{Entry, Field};
use crate::values::slips;

const SWITCHES: [&str; 10] = [
    "control-plane",
    "experimental-control-plane",
    "upload-certs",
    "experimental-upload-certs",
    "dry-run",
    "skip-token-print",
    "skip-certificate-key-print",
    "skip-preflight-checks",
    "discovery-token-unsafe-skip-ca-verification",
    "help",
];
/// Flags that kubeadm refuses beside `--config`, because the file has a key for them.
const KEYED_FLAGS: [&str; 12] = [
    "token",
    "certificate-key",
    "control-plane",
    "control-plane-endpoint",
    "pod-network-cidr",
    "service-cidr",
    "service-dns-domain",
    "apiserver-advertise-address",
    "apiserver-cert-extra-sans",
    "kubernetes-version",
    "image-repository",
    "discovery-token-ca-cert-hash",
];

/// Reads a command line from its subcommand on. `at` covers the program and that subcommand.
pub fn read_command(reader: &mut Reader, words: &[Word], at: Span) {
    // Global flags such as `-v 5` may come first.
    let is_global = |word: &&Word| word.text.starts_with('-') || word.text.parse::<u8>().is_ok();
    let words = &words[words.iter().take_while(is_global).count()..];
    let Some((subcommand, arguments)) = words.split_first() else { return };
    let mention = match subcommand.text.as_str() {
        "init" => Mention::Init,
        "join" => Mention::Join,
        _ => return,
    };
    let mut flags = Flags::parse(arguments, at, &SWITCHES);
    let is_prose = mention == Mention::Init
        && flags.operands.iter().any(Word::is_known)
        && !flags.given.iter().any(|(_, value)| value.text.ends_with(',') && !value.text.starts_with("true"));
    if is_prose
        || flags.get("help").is_present()
        || flags.operands.first().is_some_and(|word| word.text == "phase")
    {
        return;
    }
    reader.saw(FileKind::Script);
    let written = written_flags(&flags);
    flags.map.mark.open |= !written.near_misses.is_empty();
    reader.claims.kubeadm_flags.push(written);
    node::skipped_phases(reader, flags.list("skip-phases").field());
    if flags.get("config").is_present() {
        return;
    }
    secrets::read_token(reader, flags.get("token"), mention);
    secrets::read_key(reader, flags.get("certificate-key"));
    // A join's first operand is its endpoint, so only further ones can hide flags.
    if mention == Mention::Join && flags.operands.len() == 1 && !flags.given.is_empty() {
        flags.map.mark.open = false;
    }
    let mut node = NodeClaim::new(at, mention);
    node.name = reader.lenient(flags.get("node-name")).into_claim();
    node.runtime = reader.lenient(flags.get("cri-socket")).into_claim();
    let control_plane =
        reader.lenient::<bool>(flags.get("control-plane").or(flags.get("experimental-control-plane")));
    node.role = Some(match control_plane.claim().filter(|flag| flag.value) {
        Some(flag) => flag.with(Role::ControlPlane),
        None => Claim::new(if mention == Mention::Init { Role::ControlPlane } else { Role::Worker }, at),
    });
    if node.is(Role::ControlPlane) {
        node.advertise = node::advertise(reader, flags.get("apiserver-advertise-address"));
    }
    match flags.operands.first() {
        _ if mention == Mention::Init => read_init(reader, &flags, &node),
        Some(endpoint) if flags.operands.len() == 1 && !flags.given.is_empty() => {
            node::join_endpoint(reader, endpoint.node().field())
        }
        _ => {}
    }
    reader.claims.nodes.push(node);
}

/// The names in `A=true,B=false`.
fn gate_names(reader: &Reader, flag: Field) -> Vec<Claim<String>> {
    let Some((text, node)) = flag.text().zip(flag.node()) else { return Vec::new() };
    let names = text.split(',').filter_map(|pair| Some(pair.split_once('=')?.0.trim()));
    names
        .filter(|name| cluster::is_gate_name(reader, name))
        .map(|name| Claim::new(name.to_owned(), node.span))
        .collect()
}

fn read_init(reader: &mut Reader, flags: &Flags, node: &NodeClaim) {
    let no_flags = NamedValues(Field::Absent(node.at));
    let gates = flags.get("feature-gates");
    let extra_sans = flags.list("apiserver-cert-extra-sans");
    let config = ClusterConfig {
        at: node.at,
        form: Form::Command,
        api: None,
        name: None,
        version: reader.lenient(flags.get("kubernetes-version")),
        pod_subnet: cluster::ranges(reader, flags.get("pod-network-cidr")),
        service_subnet: cluster::ranges(reader, flags.get("service-cidr")),
        domain: cluster::domain(reader, flags.get("service-dns-domain")),
        endpoint: cluster::endpoint(reader, flags.get("control-plane-endpoint")),
        dual_stack_gate: reader.keyword(gates, |gates| {
            gates.contains("IPv6DualStack").then(|| gates.contains("IPv6DualStack=true"))
        }),
        gates: gate_names(reader, gates),
        node_name: node.name.clone().into(),
        advertise: node.advertise.clone(),
        api_sans: sans::read(reader, extra_sans.field(), "--apiserver-cert-extra-sans", None, Case::Any),
        api_server: cluster::api_server_flags(reader, &no_flags),
        controller: cluster::controller_flags(reader, &no_flags),
        etcd: Etcd::Unknown,
    };
    reader.claims.clusters.push(config);
    reader.claims.api_ports.push(reader.lenient(flags.get("apiserver-bind-port")));
    let given =
        flags.given.iter().map(|(name, word)| (name.clone(), Claim::new(word.text.clone(), word.span)));
    reader.claims.init_flags.extend(given);
}

/// New releases add flags, so only a near miss of a known one is taken for a slip.
fn written_flags(flags: &Flags) -> KubeadmFlags {
    let meant = |name: &str| match name {
        _ if KEYED_FLAGS.contains(&name) => None,
        "pod-cidr" | "pod-subnet" | "cluster-cidr" | "pod-network" => Some("pod-network-cidr"),
        "service-subnet" | "service-network-cidr" | "service-cluster-ip-range" => Some("service-cidr"),
        _ => KEYED_FLAGS.into_iter().find(|known| known.len() > 8 && slips(name, known) <= 2),
    };
    let near_miss = |entry: &Entry| Some((Claim::new(entry.key.clone(), entry.key_span), meant(&entry.key)?));
    let keyed = |flag| Some(Claim::new(flag, flags.map.entry(flag)?.key_span));
    KubeadmFlags {
        config: flags.get("config").place().filter(|_| flags.get("config").is_present()),
        keyed: KEYED_FLAGS.into_iter().filter_map(keyed).collect(),
        near_misses: flags.map.entries().iter().filter_map(near_miss).collect(),
    }
}
