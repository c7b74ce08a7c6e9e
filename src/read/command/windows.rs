//! The scripts that set up a Windows node.

use super::binding::{bind, matches};
use crate::claims::{
    Claim, ComponentSetting, Consumer, Mention, NodeClaim, Os, SavedText, ScriptKind, SettingName,
    TextReader, Transport, WindowsScript,
};
use crate::document::{Argument, Word};
use crate::read::cni::flannel::STOCK_NETWORK;
use crate::read::{FileKind, NamedValues, Reader, kubeadm};
use crate::source::{Excerpt, Source, Span};
use crate::syntax::flags::Flags;
use crate::tree::{Field, Node};
use crate::values::FromText;

const FLANNEL_START: [&str; 8] = [
    "ManagementIP",
    "NetworkMode",
    "ClusterCIDR",
    "KubeDnsServiceIP",
    "ServiceCIDR",
    "InterfaceName",
    "LogDir",
    "KubeletFeatureGates",
];
const CALICO_INSTALL: [&str; 15] = [
    "ReleaseBaseURL",
    "ReleaseFile",
    "KubeVersion",
    "DownloadOnly",
    "StartCalico",
    "AutoCreateServiceAccountTokenSecret",
    "Datastore",
    "EtcdEndpoints",
    "EtcdTlsSecretName",
    "EtcdKey",
    "EtcdCert",
    "EtcdCaCert",
    "ServiceCidr",
    "DNSServerIPs",
    "CalicoBackend",
];
/// Parameters of the other scripts that are called `start.ps1`.
const NAMESAKES: [&str; 2] = ["masterIp", "IsolationType"];
const STOCK_SERVICES: &str = "10.96.0.0/12";
const STOCK_DNS: &str = "10.96.0.10";

/// `script` is the file that holds the command.
pub fn read_powershell(reader: &mut Reader, command: &[Argument], script: &Source) {
    read_command(reader, command);
    let excerpt = Excerpt::verbatim(&script.text, script.id, 0);
    let first_foreign =
        excerpt.text.lines().find(|line| !line.is_ascii() && !line.trim_start().starts_with('#'));
    let is_ours = reader.kinds.contains(&FileKind::PowerShell) && script.file_name().ends_with(".ps1");
    if is_ours {
        reader.claims.saved_texts.push(SavedText {
            reader: TextReader::WindowsPowerShell,
            encoding: script.encoding,
            at: script.first_line(),
            non_ascii: first_foreign.map(|line| excerpt.span_of(line.trim())),
        });
    }
}

fn program(argument: &Argument) -> String {
    argument.word.text.rsplit(['\\', '/']).next().unwrap_or_default().to_lowercase()
}

fn read_command(reader: &mut Reader, command: &[Argument]) {
    let is_launcher = |argument: &Argument| {
        ["&", ".", "powershell", "powershell.exe", "pwsh"].contains(&program(argument).as_str())
    };
    let start = match command.first() {
        Some(first) if is_launcher(first) => {
            command.iter().position(|argument| program(argument).ends_with(".ps1")).unwrap_or(1)
        }
        _ => 0,
    };
    let Some((called, arguments)) = command.get(start..).and_then(<[_]>::split_first) else { return };
    let at = called.word.span;
    let words: Vec<Word> = arguments.iter().map(|argument| argument.word.clone()).collect();
    let has = |names: &[&str]| {
        arguments
            .iter()
            .any(|argument| argument.is_name && !matches(&argument.word.text[1..], names).is_empty())
    };
    match program(called).as_str() {
        "start.ps1"
            if has(&["ManagementIP"])
                && arguments.iter().all(|a| {
                    !NAMESAKES
                        .iter()
                        .any(|name| a.word.text.get(1..).is_some_and(|n| n.eq_ignore_ascii_case(name)))
                }) =>
        {
            read_flannel_start(reader, arguments, at);
        }
        "start.ps1" if words.first().is_some_and(|word| word.text.parse::<std::net::Ipv4Addr>().is_ok()) => {
            read_flannel_start(reader, arguments, at)
        }
        "install-calico-windows.ps1" => read_calico_install(reader, arguments, at),
        "start.ps1" | "start-kubelet.ps1" | "start-kubeproxy.ps1" | "register-svc.ps1"
            if has(&FLANNEL_START) || has(&["NetworkName"]) =>
        {
            read_named(reader, arguments, at);
        }
        "preparenode.ps1" => {
            let bound =
                bind(reader, arguments, at, &["KubernetesVersion", "HostnameOverride", "ContainerRuntime"]);
            let mut node = windows_node(reader, at);
            (node.name, node.kubelet) = (
                reader.lenient(bound.at("HostnameOverride")).into_claim(),
                reader.claim(bound.at("KubernetesVersion")),
            );
            reader.claims.nodes.push(node);
        }
        "kubeadm" | "kubeadm.exe" => {
            let known = reader.claims.nodes.len();
            kubeadm::read_command(reader, &words, at);
            for node in reader.claims.nodes[known..].iter_mut().filter(|node| node.mention == Mention::Join) {
                node.os = Some(Claim::new(Os::Windows, at));
            }
        }
        _ => read_service(reader, command),
    }
}

/// The kubelet or kube-proxy with its flags, run directly or handed to a service manager.
fn read_service(reader: &mut Reader, command: &[Argument]) {
    let is_service =
        |argument: &Argument| ["kubelet.exe", "kube-proxy.exe"].contains(&program(argument).as_str());
    let Some(index) = command.iter().position(is_service) else { return };
    let words: Vec<Word> = command[index + 1..].iter().map(|argument| argument.word.clone()).collect();
    if !words.iter().any(|word| word.text.starts_with("--")) {
        return;
    }
    let flags = Flags::parse(&words, command[index].word.span, &[]);
    reader.saw(FileKind::PowerShell);
    reader.claims.windows_signs.push(command[index].word.span.into());
    let name = reader.lenient(flags.get("hostname-override")).into_claim();
    if program(&command[index]) == "kubelet.exe" {
        kubeadm::read_kubelet_flags(reader, &NamedValues(flags.map.field()), true);
        let pause = reader.lenient(flags.get("pod-infra-container-image")).into_claim();
        reader.claims.pause_images.extend(pause);
        reader.claims.windows_names.extend(ComponentSetting::of(name, SettingName::KubeletName));
    } else {
        kubeadm::read_proxy_flags(reader, &NamedValues(flags.map.field()));
        reader.claims.windows_names.extend(ComponentSetting::of(name, SettingName::ProxyName));
    }
}

fn windows_node(reader: &mut Reader, at: Span) -> NodeClaim {
    reader.saw(FileKind::PowerShell);
    NodeClaim { os: Some(Claim::new(Os::Windows, at)), ..NodeClaim::new(at, Mention::WindowsScript) }
}

/// A parameter, or the script's default for it.
fn given_or<T: FromText + Clone>(
    reader: &mut Reader,
    field: Field,
    default: &str,
    script: &'static str,
) -> Option<Claim<T>> {
    reader.setting(field).or_default(T::from_text(default).ok()?, script)
}

fn read_flannel_start(reader: &mut Reader, arguments: &[Argument], at: Span) {
    let script = "start.ps1";
    let bound = bind(reader, arguments, at, &FLANNEL_START);
    let mode = reader.checked(bound.at("NetworkMode"), Consumer::WindowsScript, |mode| {
        match mode.to_lowercase().as_str() {
            "l2bridge" => Ok(Transport::HostGateway),
            "overlay" => Ok(Transport::Vxlan),
            _ => {
                Err(format!("-NetworkMode takes l2bridge (for host-gw) or overlay (for vxlan), not `{mode}`"))
            }
        }
    });
    let transport = mode.or_default(Transport::HostGateway, script);
    let pods = given_or(reader, bound.at("ClusterCIDR"), STOCK_NETWORK, script);
    let services = given_or(reader, bound.at("ServiceCIDR"), STOCK_SERVICES, script);
    let dns = given_or(reader, bound.at("KubeDnsServiceIP"), STOCK_DNS, script);
    reader.claims.pod_range_settings.extend(ComponentSetting::of(pods, SettingName::StartPods));
    reader.claims.service_range_settings.extend(ComponentSetting::of(services, SettingName::StartServices));
    reader.claims.cluster_dns_settings.extend(ComponentSetting::of(dns, SettingName::StartDns));
    let management_ip = reader.claim(bound.at("ManagementIP"));
    let node = NodeClaim { addresses: management_ip.iter().cloned().collect(), ..windows_node(reader, at) };
    reader.claims.nodes.push(node);
    let (adapter, log_folder) = (reader.claim(bound.at("InterfaceName")), reader.claim(bound.at("LogDir")));
    reader.claims.windows_scripts.push(WindowsScript {
        at,
        kind: ScriptKind::FlannelStart,
        transport,
        management_ip,
        adapter,
        log_folder,
    });
}

fn read_calico_install(reader: &mut Reader, arguments: &[Argument], at: Span) {
    let script = "install-calico-windows.ps1";
    let bound = bind(reader, arguments, at, &CALICO_INSTALL);
    let services = given_or(reader, bound.at("ServiceCidr"), STOCK_SERVICES, script);
    let dns = given_or(reader, bound.at("DNSServerIPs"), STOCK_DNS, script);
    reader
        .claims
        .service_range_settings
        .extend(ComponentSetting::of(services, SettingName::CalicoScriptServices));
    reader.claims.cluster_dns_settings.extend(ComponentSetting::of(dns, SettingName::CalicoScriptDns));
    let node = NodeClaim {
        kubelet: reader.lenient(bound.at("KubeVersion")).into_claim(),
        ..windows_node(reader, at)
    };
    reader.claims.nodes.push(node);
    let transport =
        reader.checked(bound.at("CalicoBackend"), Consumer::WindowsScript, |backend| match backend {
            "vxlan" => Ok(Transport::Vxlan),
            "bgp" => Ok(Transport::Routed),
            _ => Err(format!("-CalicoBackend takes vxlan or bgp, not `{backend}`")),
        });
    let (kind, transport) = (ScriptKind::CalicoInstall, transport.into_claim());
    reader.claims.windows_scripts.push(WindowsScript {
        at,
        kind,
        transport,
        management_ip: None,
        adapter: None,
        log_folder: None,
    });
}

/// A script whose parameters changed over the years. Only what is given by its full name counts.
fn read_named(reader: &mut Reader, arguments: &[Argument], at: Span) {
    let given = |name: &str| {
        let pair = arguments.windows(2).find(|pair| {
            pair[0].is_name && pair[0].word.text[1..].eq_ignore_ascii_case(name) && !pair[1].is_name
        });
        pair.map_or(Node::empty_map(at), |pair| pair[1].word.node())
    };
    reader.saw(FileKind::PowerShell);
    reader.claims.windows_signs.push(at.into());
    let (pods, services) =
        (reader.claim(given("ClusterCIDR").field()), reader.claim(given("ServiceCIDR").field()));
    let (dns, network) =
        (reader.claim(given("KubeDnsServiceIP").field()), reader.claim(given("NetworkName").field()));
    reader.claims.pod_range_settings.extend(ComponentSetting::of(pods, SettingName::ScriptPods));
    reader.claims.service_range_settings.extend(ComponentSetting::of(services, SettingName::ScriptServices));
    reader.claims.cluster_dns_settings.extend(ComponentSetting::of(dns, SettingName::ScriptDns));
    reader.claims.hns_names.extend(ComponentSetting::of(network, SettingName::ScriptNetwork));
}
