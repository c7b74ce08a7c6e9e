//! The finished plan, as the templates see it.

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::escape::ascii_json;
use crate::claims::{Os, Role, Transport};
use crate::plan::{CniPlan, CniSettings, Machine, NodePlan, Plan, Quorum, WindowsRoute, mirrors};
use crate::releases::cni::flannel;
use crate::releases::kubernetes::{self, KubeadmApi};
use crate::tree::{Node, to_yaml};

pub fn json_text(node: &Node) -> String {
    ascii_json(&format!("{:#}\n", node.to_json()))
}

pub fn cluster(plan: &Plan) -> Value {
    let settings = &plan.settings;
    let names = |keep: &dyn Fn(&Machine) -> bool| -> Vec<Value> {
        let machines =
            settings.machines.iter().filter(|machine| !settings.is_first(machine) && keep(machine));
        machines.map(|machine| machine.name().as_str().into()).collect()
    };
    let linux = |role| names(&move |machine| machine.node.role == role && machine.node.os == Os::Linux);
    let endpoint = settings.endpoint.as_ref().map(|endpoint| &endpoint.value);
    let is_own_address = |first: &Machine| {
        endpoint.is_some_and(|endpoint| endpoint.host.address() == Some(first.address().value))
    };
    context! {
        name => settings.spec.name.0.0.as_str(),
        version => settings.version.to_string(),
        minor => settings.version.minor(),
        kubeadm_api => settings.api.to_string(),
        pods => settings.pods.value.trunc().to_string(),
        services => settings.services.value.trunc().to_string(),
        domain => settings.domain.value.as_str(),
        dns_address => settings.dns_address().to_string(),
        endpoint => endpoint.map(|endpoint| context! {
            authority => endpoint.to_string(),
            host => endpoint.host.to_string(),
            port => endpoint.port.unwrap_or(settings.api_port.value).to_string(),
            is_first_node => settings.first().is_some_and(is_own_address) && endpoint.port == Some(settings.api_port.value),
        }),
        api_port => settings.api_port.value,
        virtual_ip => settings.spec.kubernetes.virtual_ip.as_ref().map(|address| address.to_string()),
        os_label => if settings.release() >= kubernetes::OS_LABEL { "kubernetes.io/os" } else { "beta.kubernetes.io/os" },
        reloads_certificate => settings.release() >= kubernetes::RELOADS_CERTIFICATE,
        uploads_certificates => settings.api.uploads_certificates(),
        has_kube_proxy => settings.has_kube_proxy(),
        skips_proxy_by_flag => !settings.has_kube_proxy() && settings.api < KubeadmApi::V1beta3,
        has_external_etcd => settings.etcd_role() != Some(Role::ControlPlane),
        has_patches => plan.nodes.iter().any(|node| node.kubelet_patch.is_some()),
        has_node_cni_objects => plan.nodes.iter().any(|node| node.cni_object.is_some()),
        mirror => settings.spec.image_mirror.as_ref().map(|mirror| mirror.0.0.as_str()),
        proxy => proxy(plan),
        host => Serde(&plan.host),
        holder => Serde(&plan.virtual_ip),
        quorum => Serde(Quorum::of(settings)),
        balancer => plan.balancer.as_ref().map(|balancer| context! {
            version => balancer.metallb_version.as_ref().map(|version| version.value.to_string()),
            ..Value::from(Serde(balancer))
        }),
        manifests => plan.manifest_paths().collect::<Vec<_>>(),
        placed_files => plan.files.iter().filter(|file| !file.is_folder && file.content.is_none()).map(|file| file.path.to_owned()).collect::<Vec<_>>(),
        first => settings.first().map(|first| first.name().as_str()),
        control_planes => linux(Role::ControlPlane),
        workers => linux(Role::Worker),
        etcd_nodes => linux(Role::Etcd),
        windows_nodes => names(&|machine| machine.node.os == Os::Windows),
        windows => settings.has_windows.then(|| context! {
            route => Serde(WindowsRoute::new(settings, plan.cni.as_ref())),
            sig_scripts => crate::releases::windows::SIG_SCRIPTS,
            start_script => crate::releases::windows::START_SCRIPT,
            pause_tag => kubernetes::pause_tag(settings.release()),
            containerd_version => kubernetes::containerd_for(settings.release()),
            needs_overlay_gate => settings.release() < kubernetes::WINDOWS_GATES_LOCKED,
            flannel_plugin_version => flannel::PLUGIN_VERSION,
            reference_plugins_version => flannel::REFERENCE_PLUGINS_VERSION,
        }),
        cni => plan.cni.as_ref().map(cni),
    }
}

fn proxy(plan: &Plan) -> Option<Value> {
    let proxy = plan.settings.spec.http_proxy.as_ref()?;
    let proxied =
        mirrors(&plan.settings).into_iter().flatten().filter(|mirror| !mirror.is_bypassed(&plan.no_proxy));
    Some(context! {
        http => proxy.url.url.as_str(),
        https => proxy.https_url.as_ref().unwrap_or(&proxy.url).url.as_str(),
        bypass => plan.no_proxy.join(","),
        proxied_mirrors => proxied.map(|mirror| mirror.host.to_string()).collect::<Vec<_>>(),
    })
}

fn cni(plan: &CniPlan) -> Value {
    let own = match &plan.settings {
        CniSettings::Flannel(flannel) => {
            context! { net_conf => json_text(&flannel.net_conf), ..Value::from(Serde(flannel)) }
        }
        CniSettings::Calico(calico) => {
            context! { installation => to_yaml(&calico.installation), ..Value::from(Serde(calico)) }
        }
        CniSettings::Cilium(cilium) => {
            context! { config => to_yaml(&cilium.config), ..Value::from(Serde(cilium)) }
        }
    };
    let images: std::collections::BTreeMap<&str, &str> =
        plan.images.known.iter().map(|image| (image.name.as_str(), image.reference.as_str())).collect();
    context! {
        kind => plan.kind.to_string(),
        version => plan.version.value.to_string(),
        minor => plan.version.value.minor(),
        transport => plan.transport.value.to_string(),
        is_vxlan => plan.transport.value == Transport::Vxlan,
        has_own_install => plan.has_own_install,
        images => Serde(images),
        conf => json_text(&plan.conf),
        ..own
    }
}

pub fn node(plan: &Plan, machine: &Machine, node: &NodePlan) -> Value {
    context! {
        name => machine.name().as_str(),
        address => machine.address().value.to_string(),
        needs_certificate_key => machine.node.role == Role::ControlPlane && plan.settings.api.uploads_certificates(),
        has_kube_vip => node.kube_vip.is_some(),
        adapter => node.windows.as_ref().map(|windows| windows.adapter.as_str()),
        flanneld_flags => node.windows.as_ref().map(|windows| windows.flanneld_flags.clone()),
        has_launcher => node.windows.as_ref().is_some_and(|windows| windows.has_launcher),
        hns_network => node.windows.as_ref().map(|windows| windows.hns_network),
    }
}
