//! Every image that the rendered files pull.

use itertools::Itertools;
use serde_json::Value as Json;

use super::settings::Settings;
use super::{Plan, kubeadm_images};

#[derive(Clone, serde::Serialize)]
pub struct Image {
    /// The last part of its path, by which templates pick it.
    pub name: String,
    pub upstream: String,
    /// What the cluster pulls: the mirror's copy, if there is a mirror.
    pub reference: String,
}

impl Image {
    pub fn new(settings: &Settings, registry: &str, path: &str, tag: &str) -> Self {
        let source = settings.spec.image_mirror.as_ref().map_or(registry, |mirror| &mirror.0.0);
        Self {
            name: path.rsplit('/').next().unwrap_or(path).to_owned(),
            upstream: format!("{registry}/{path}:{tag}"),
            reference: format!("{source}/{path}:{tag}"),
        }
    }

    /// One that the user names in full, so that no mirror changes it.
    pub fn verbatim(name: &str, reference: &str) -> Self {
        Self { name: name.to_owned(), upstream: reference.to_owned(), reference: reference.to_owned() }
    }
}

#[derive(Clone, Default)]
pub struct Images {
    pub known: Vec<Image>,
    /// What the list lacks or may have wrong, and how to find it out.
    pub doubts: Vec<String>,
}

impl Plan<'_> {
    pub fn images(&self) -> Images {
        let mut images = self.cni.as_ref().map(|cni| cni.images.clone()).unwrap_or_default();
        kubeadm_images::add(self, &mut images);
        images.known.extend(self.virtual_ip.iter().filter_map(|holder| holder.image.clone()));
        images.known.extend(self.balancer.iter().flat_map(|balancer| balancer.images.clone()));
        let objects = self.attachments.manifests.iter().flat_map(|manifest| &manifest.objects);
        objects.for_each(|object| add_container_images(object, &mut images.known));
        images.known = images.known.into_iter().unique_by(|image| image.reference.clone()).collect();
        images.doubts = images.doubts.into_iter().unique().collect();
        images
    }
}

fn add_container_images(value: &Json, images: &mut Vec<Image>) {
    let Json::Object(map) = value else {
        return value.as_array().into_iter().flatten().for_each(|item| add_container_images(item, images));
    };
    let containers = ["initContainers", "containers"].iter().filter_map(|key| map.get(*key)?.as_array());
    let references = containers.flatten().filter_map(|container| container["image"].as_str());
    let is_reference = |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
    images.extend(references.filter(is_reference).map(|reference| Image::verbatim(reference, reference)));
    map.values().for_each(|child| add_container_images(child, images));
}
