//! The images that kubeadm pulls for its documents.

use super::Plan;
use super::documents::of_kind;
use super::images::{Image, Images};
use super::settings::Settings;
use crate::releases::{kubeadm_images, kubernetes};
use crate::tree::{Field, Node};

const ASK_KUBEADM: &str = "`kubeadm config images list --config rendered/kubeadm.yaml` has the last word";

pub fn add(plan: &Plan, images: &mut Images) {
    let settings = &plan.settings;
    let Some(cluster) = of_kind(&plan.kubeadm, "ClusterConfiguration") else { return };
    let skipped = of_kind(&plan.kubeadm, "InitConfiguration").map(|init| init.at("skipPhases"));
    let has_addon = |phase: &str, key: &str| {
        let mut phases = skipped.into_iter().flat_map(Field::items).filter_map(Field::text);
        !phases.any(|skipped| ["addon", "addon/all", phase].contains(&skipped))
            && cluster.at(key).get("disabled").text() != Some("true")
    };
    let own = Kubeadm { settings, cluster };
    let has_proxy = settings.has_kube_proxy() && has_addon("addon/kube-proxy", "proxy");
    let components = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"];
    for name in components.into_iter().chain(has_proxy.then_some("kube-proxy")) {
        images.known.push(own.image(name, None, &format!("v{}", settings.version)));
    }
    if has_addon("addon/coredns", "dns") {
        own.add_coredns(images);
    }
    let etcd_hosts = plan.nodes.iter().filter_map(|node| of_kind(&node.kubeadm, "ClusterConfiguration"));
    for cluster in std::iter::once(cluster).chain(etcd_hosts) {
        Kubeadm { settings, cluster }.add_pause_and_etcd(images);
    }
    if cluster.at("useHyperKubeImage").text() == Some("true")
        || cluster.at("dns.type").text() == Some("kube-dns")
    {
        images.doubts.push(format!("the images of hyperkube and kube-dns are not listed; {ASK_KUBEADM}"));
    }
    if settings.has_windows && settings.release() < kubernetes::NO_DOCKERSHIM {
        let doubt = "on Docker, Windows nodes pull a sandbox image that upstream's scripts pick from Microsoft's registry";
        images.doubts.push(doubt.to_owned());
    }
}

/// The images that kubeadm takes from one ClusterConfiguration.
struct Kubeadm<'a> {
    settings: &'a Settings<'a>,
    cluster: &'a Node,
}

impl Kubeadm<'_> {
    fn text(&self, path: &str) -> Option<&str> {
        self.cluster.at(path).text().filter(|text| !text.is_empty())
    }

    fn registry(&self) -> &'static str {
        kubeadm_images::registry(self.settings.version)
    }

    /// `section` is the key under which the image may have a repository of its own.
    fn repository(&self, section: Option<&str>) -> &str {
        let own = section.and_then(|section| self.text(&format!("{section}.imageRepository")));
        own.or(self.text("imageRepository")).unwrap_or(self.registry())
    }

    fn image(&self, name: &str, section: Option<&str>, tag: &str) -> Image {
        Image {
            name: name.to_owned(),
            upstream: format!("{}/{name}:{tag}", self.registry()),
            reference: format!("{}/{name}:{tag}", self.repository(section)),
        }
    }

    /// The tag that the section gives, or else the one that kubeadm picks.
    fn tag(
        &self,
        section: &str,
        pick: fn(&kubeadm_images::Tags) -> &'static str,
        images: &mut Images,
    ) -> Option<&str> {
        if let Some(tag) = self.text(&format!("{section}.imageTag")) {
            return Some(tag);
        }
        let version = self.settings.version;
        let tags = kubeadm_images::tags(version);
        match tags {
            Some(tags) if tags.is_confirmed && tags.kubeadm == version => {}
            Some(_) => images.doubts.push(format!(
                "the tags of etcd and CoreDNS move with kubeadm's patch releases, and are not confirmed for {version}; {ASK_KUBEADM}"
            )),
            None => images.doubts.push(format!(
                "the tags of etcd, CoreDNS and pause are not known for kubeadm {version}, and the first two are not listed; {ASK_KUBEADM}"
            )),
        }
        tags.map(pick)
    }

    fn add_coredns(&self, images: &mut Images) {
        let Some(tag) = self.tag("dns", |tags| tags.coredns, images) else { return };
        let mut image = self.image("coredns", Some("dns"), tag);
        if self.settings.release() >= kubeadm_images::COREDNS_FOLDER {
            image.upstream = format!("{}/coredns/coredns:{tag}", self.registry());
            if self.repository(Some("dns")) == self.registry() {
                image.reference = image.upstream.clone();
            }
        }
        images.known.push(image);
    }

    fn add_pause_and_etcd(&self, images: &mut Images) {
        images.known.push(self.image("pause", None, kubernetes::pause_tag(self.settings.release())));
        if !self.cluster.at("etcd.external").is_present()
            && let Some(tag) = self.tag("etcd.local", |tags| tags.etcd, images)
        {
            images.known.push(self.image("etcd", Some("etcd.local"), tag));
        }
    }
}
