//! The images that Cilium's chart pulls for some values, and the values that move them to a mirror.

use super::documents::{fixed, soft};
use super::images::{Image, Images};
use super::settings::Settings;
use crate::releases::cilium_chart;
use crate::tree::{Field, Node};
use crate::values::{FromText, Version};

const REGISTRY: &str = "quay.io";
const ASK_HELM: &str = "`helm template` with cilium-values.yaml shows";
/// Values that add a part whose images we do not know.
const UNLISTED: [(&str, &str); 8] = [
    ("clustermesh.useAPIServer", "true"),
    ("hubble.tls.auto.method", "cronJob"),
    ("nodeinit.enabled", "true"),
    ("preflight.enabled", "true"),
    ("etcd.managed", "true"),
    ("authentication.mutual.spire.enabled", "true"),
    ("encryption.type", "ztunnel"),
    ("standaloneDnsProxy.enabled", "true"),
];

struct Part {
    /// The value that describes its image.
    key: &'static str,
    name: &'static str,
    /// What the chart appends to the repository.
    suffix: &'static str,
    tag: Option<String>,
}

impl Part {
    fn stock_image(&self, settings: &Settings, tag: &str) -> Image {
        Image::new(settings, REGISTRY, &format!("cilium/{}{}", self.name, self.suffix), tag)
    }

    fn image(&self, settings: &Settings, values: Field) -> Option<Image> {
        let given = |key| values.at(self.key).get(key).text().filter(|text| !text.is_empty());
        if let Some(reference) = given("override") {
            let stock = self.tag.as_ref().map(|tag| self.stock_image(settings, tag));
            let own = || Image::verbatim(self.name, reference);
            return Some(stock.filter(|stock| stock.reference == reference).unwrap_or_else(own));
        }
        let tag = given("tag").or(self.tag.as_deref())?;
        let stock = self.stock_image(settings, tag);
        let reference = given("repository").map(|repository| format!("{repository}{}:{tag}", self.suffix));
        Some(Image { reference: reference.unwrap_or_else(|| stock.upstream.clone()), ..stock })
    }
}

fn is_on(values: Field, path: &str) -> bool {
    values.at(path).text() == Some("true")
}

fn agent_and_operator(version: Version, values: Field) -> [Part; 2] {
    let clouds =
        [("eni.enabled", "-aws"), ("azure.enabled", "-azure"), ("alibabacloud.enabled", "-alibabacloud")];
    let suffix =
        clouds.into_iter().find(|(key, _)| is_on(values, key)).map_or("-generic", |(_, suffix)| suffix);
    let tag = || Some(format!("v{version}"));
    [
        Part { key: "image", name: "cilium", suffix: "", tag: tag() },
        Part { key: "operator.image", name: "operator", suffix, tag: tag() },
    ]
}

fn optional_parts(version: Version, values: Field) -> impl Iterator<Item = Part> {
    let has_ui = is_on(values, "hubble.ui.enabled");
    let ui_tag = || cilium_chart::hubble_ui_tag(version).map(str::to_owned);
    let parts = [
        (
            is_on(values, "hubble.relay.enabled"),
            "hubble.relay.image",
            "hubble-relay",
            Some(format!("v{version}")),
        ),
        (has_ui, "hubble.ui.frontend.image", "hubble-ui", ui_tag()),
        (has_ui, "hubble.ui.backend.image", "hubble-ui-backend", ui_tag()),
        (
            has_envoy(version, values),
            "envoy.image",
            "cilium-envoy",
            cilium_chart::envoy_tag(version).map(str::to_owned),
        ),
    ];
    parts.into_iter().filter(|(is_on, ..)| *is_on).map(|(_, key, name, tag)| Part {
        key,
        name,
        suffix: "",
        tag,
    })
}

fn has_envoy(version: Version, values: Field) -> bool {
    if version.release < cilium_chart::ENVOY_BY_DEFAULT {
        return version.release >= cilium_chart::ENVOY_DAEMON_SET && is_on(values, "envoy.enabled");
    }
    let first_installed = values.at("upgradeCompatibility").text().and_then(|text| Version::read(text).ok());
    let by_default = first_installed.is_none_or(|first| first.release >= cilium_chart::ENVOY_BY_DEFAULT);
    values.at("l7Proxy").text() != Some("false")
        && values.at("envoy.enabled").text().map_or(by_default, |enabled| enabled == "true")
}

/// Points the agent and the operator at the mirror, before the pass-through is merged.
pub fn mirror_core(settings: &Settings, version: Version, passed: Field, values: &mut Node) {
    for part in agent_and_operator(version, passed).iter().filter(|_| settings.spec.image_mirror.is_some()) {
        let reference = part.stock_image(settings, &format!("v{version}")).reference;
        values.put(&format!("{}.override", part.key), fixed(reference, settings.origin("imageMirror")));
    }
}

/// The same for the parts that the merged values switch on, unless they name a source for one.
pub fn mirror_optional(settings: &Settings, version: Version, values: &mut Node) {
    let Some(mirror) = &settings.spec.image_mirror else { return };
    let parts: Vec<Part> = optional_parts(version, values.field()).collect();
    for part in parts {
        let given = values.at(part.key);
        if given.get("override").is_present() || given.get("repository").is_present() {
            continue;
        }
        // An override also drops the chart's digest, which not every way of copying keeps.
        let (key, value) = match &part.tag {
            Some(tag) if !given.get("tag").is_present() => {
                ("override", part.stock_image(settings, tag).reference)
            }
            _ => ("repository", format!("{}/cilium/{}", mirror.0.0, part.name)),
        };
        values.put(&format!("{}.{key}", part.key), soft(value, settings.origin("imageMirror")));
    }
}

pub fn of(settings: &Settings, version: Version, values: Field) -> Images {
    let mut images = Images::default();
    for part in agent_and_operator(version, values).into_iter().chain(optional_parts(version, values)) {
        match part.image(settings, values) {
            Some(image) => images.known.push(image),
            None => images.doubts.push(format!(
                "cilium/{} is not listed, since its tag in chart {version} is not known; {ASK_HELM} it",
                part.name
            )),
        }
    }
    for (path, _) in UNLISTED.into_iter().filter(|(path, value)| values.at(path).text() == Some(value)) {
        images.doubts.push(format!(
            "the images that {path} adds to Cilium's chart are neither listed nor moved to a mirror; {ASK_HELM} them"
        ));
    }
    images
}
