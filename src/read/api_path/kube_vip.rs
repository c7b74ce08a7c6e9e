//! kube-vip's container, and its `manifest` command.

use crate::claims::{KubeVip, Setting};
use crate::document::Word;
use crate::read::{FileKind, NamedValues, Reader};
use crate::releases::kubernetes::ADMIN_CONF;
use crate::releases::kubernetes::DEFAULT_API_PORT;
use crate::source::Span;
use crate::syntax::flags::Flags;
use crate::tree::Field;

/// Each setting's variable, and its flag.
type Names = (&'static str, &'static str);
const MODES: [Names; 4] = [
    ("vip_arp", "arp"),
    ("bgp_enable", "bgp"),
    ("vip_routingtable", "table"),
    ("vip_wireguard", "wireguard"),
];

pub fn read_container(reader: &mut Reader, pod: Field, container: Field) {
    // Flags, a file or a ConfigMap may set anything that the variables leave out.
    let has_only_variables = container.get("envFrom").is_absent()
        && container.get("args").items().map(Field::text).eq([Some("manager")])
        && NamedValues(container.get("env")).get("config_file").is_absent();
    let variables = NamedValues(container.get("env"));
    let get = |(variable, _): Names| match variables.get(variable) {
        field if field.is_absent() && !has_only_variables => Field::Unknown,
        field => field,
    };
    let mut paths = pod.get("volumes").items().map(|volume| volume.at("hostPath.path"));
    let kubeconfig = paths.find(|path| path.text().is_some_and(|path| path.ends_with("admin.conf")));
    let admin_conf = kubeconfig.filter(|path| path.text() == Some(ADMIN_CONF)).and_then(Field::node);
    let dials_own_server = kubeconfig.is_some() && get(("kubernetes_addr", "")).is_absent();
    read(reader, get, dials_own_server, admin_conf.map(|path| path.span));
}

/// From `manifest` on.
pub fn read_command(reader: &mut Reader, words: &[Word], at: Span) {
    let flags = Flags::parse(words, at, &[]);
    let is_static = words.get(1).is_some_and(|kind| kind.text == "pod") && flags.get("inCluster").is_absent();
    let admin_conf = (is_static && flags.get("k8sConfigPath").is_absent()).then_some(at);
    read(reader, |(_, flag)| flags.get(flag), is_static, admin_conf);
}

fn read<'a>(
    reader: &mut Reader,
    get: impl Fn(Names) -> Field<'a>,
    dials_own_server: bool,
    admin_conf: Option<Span>,
) {
    let switch = |names| reader.lenient::<bool>(get(names));
    let is_off = |setting: &Setting<bool>| setting.omitted().is_some() || setting.value() == Some(&false);
    let (modes, control_plane) = (MODES.map(switch), switch(("cp_enable", "controlplane")));
    let serves = control_plane.value() == Some(&true);
    let port = reader.lenient(get(("port", "port"))).or_default(DEFAULT_API_PORT, "kube-vip");
    let address = reader.lenient(get(("address", "address"))).into_claim();
    let own = KubeVip {
        address: address.or_else(|| reader.lenient(get(("vip_address", "vip"))).into_claim()),
        interface: reader
            .lenient::<String>(get(("vip_interface", "interface")))
            .into_claim()
            .filter(|name| !reader.is_placeholder(&name.value)),
        without_mode: modes[0].place().filter(|_| modes.iter().all(is_off)).map(|place| place.span),
        uses_arp: modes[0].value() == Some(&true),
        own_server_port: port.filter(|_| dials_own_server && serves),
        may_balance: !is_off(&switch(("lb_enable", "enableLoadBalancer"))),
        admin_conf: admin_conf.filter(|_| serves),
        serves_control_plane: control_plane,
    };
    reader.saw(FileKind::LoadBalancer);
    reader.claims.virtual_ips.extend(own.address.clone().filter(|_| serves));
    reader.claims.kube_vips.push(own);
}
