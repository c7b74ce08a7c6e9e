//! Flux: a HelmRelease's values in their order, and what a Kustomization builds.

use std::collections::HashSet;
use std::path::PathBuf;

use super::substitute::Variables;
use super::{Object, catalog, in_repository};
use crate::document::{Release, Usage};
use crate::resolve::chart::{self, LocalChart};
use crate::resolve::helm::Typing;
use crate::resolve::kustomize;
use crate::resolve::run::Run;
use crate::source::{Text, Why};
use crate::syntax::yaml;
use crate::tree::{Field, Node};

/// The name that `flux bootstrap` gives the repository itself.
const OWN_SOURCE: &str = "flux-system";

pub fn release(run: &mut Run, object: &Object) -> Option<()> {
    let (spec, reference) = (object.root.at("spec"), object.root.at("spec.chartRef"));
    let referred =
        reference.get("kind").text().and_then(|kind| catalog::find(run, object, kind, reference.get("name")));
    let source = referred.as_ref().map_or(spec.at("chart.spec"), |referred| referred.at("spec"));
    let name = source.get("chart").node().or(source.get("url").node()).or(reference.get("name").node())?;
    let is_in_git = source.at("sourceRef.kind").text() == Some("GitRepository");
    let folder = name.text().filter(|_| is_in_git).and_then(|path| in_repository(run, object, path));
    let local = folder.and_then(|folder| LocalChart::at(run, &folder));
    local.as_ref().map_or(chart::is_read(name.outline()?), LocalChart::is_read).then_some(())?;

    let mut release = Release::new(name.outline()?, name.span);
    release.version = source.get("version").or(source.at("ref.tag")).node().filter(|_| !is_in_git).cloned();
    release.is_partial = (is_in_git && local.is_none())
        || object.has_branches
        || source.get("valuesFiles").is_present()
        || spec.get("postRenderers").is_present()
        || !spec.is_complete()
        || !spec.get("valuesFrom").is_complete();
    layer_values(run, object, &mut release);
    let assumption =
        spec.get("kubeConfig").is_present().then_some("the HelmRelease's kubeConfig is for this cluster");
    chart::install(run, release, local.as_ref(), name.span, assumption);
    Some(())
}

fn layer_values(run: &mut Run, object: &Object, release: &mut Release) {
    let references = object.root.at("spec.valuesFrom").items();
    let (layers, targeted): (Vec<Field>, Vec<Field>) =
        references.partition(|reference| reference.get("targetPath").is_absent());
    for reference in layers {
        match referred_value(run, object, reference) {
            Some(text) => release.layer_text(run, &text),
            None => release.is_partial = true,
        }
    }
    object.root.at("spec.values").node().into_iter().for_each(|values| release.layer(values));
    for reference in targeted {
        let Some(path) = reference.get("targetPath").node().and_then(|path| yaml::text_of(run.sources, path))
        else {
            release.is_partial = true;
            continue;
        };
        let value = referred_value(run, object, reference);
        let value = value.unwrap_or_else(|| Text::unknown(path.place(), Why::MissingFile));
        let bare = value.trim().trim_matches(['"', '\'']);
        let is_string = bare.len() < value.trim().len() || reference.get("literal").text() == Some("true");
        release.set_one(
            run,
            &path,
            &value.part(bare),
            if is_string { Typing::Strings } else { Typing::Guessed },
        );
    }
}

fn referred_value(run: &mut Run, object: &Object, reference: Field) -> Option<Text> {
    let key = reference.get("valuesKey").text().unwrap_or("values.yaml");
    referred_data(run, object, reference)?.into_iter().find(|(own, _)| own == key).map(|(_, value)| value)
}

/// The keys and values of the ConfigMap or Secret that a reference names. What is encoded or encrypted is unknown.
fn referred_data(run: &mut Run, object: &Object, reference: Field) -> Option<Vec<(String, Text)>> {
    let kind = reference.get("kind").text()?;
    let holder = catalog::find(run, object, kind, reference.get("name"))?;
    let plain = if kind == "Secret" { "stringData" } else { "data" };
    let mut data = Vec::new();
    for key in ["data", "stringData"] {
        holder.at(key).is_complete().then_some(())?;
        for entry in holder.at(key).entries() {
            let text = yaml::text_of(run.sources, &entry.node)
                .filter(|text| key == plain && !text.starts_with("ENC["));
            let hidden = || Text::unknown(run.sources.trace(entry.key_span).place, Why::Encoded);
            data.push((entry.key.clone(), text.unwrap_or_else(hidden)));
        }
    }
    Some(data)
}

/// `built` holds the name and the folder of each one so far, since the first usually builds itself.
pub fn kustomization(run: &mut Run, object: &Object, built: &mut HashSet<(String, PathBuf)>) -> Option<()> {
    let spec = object.root.at("spec");
    let path = spec.get("path").text()?;
    // Another repository's root is not ours, though ours has one too.
    let is_root = path.trim_matches(['.', '/']).is_empty();
    (!is_root || spec.at("sourceRef.name").text() == Some(OWN_SOURCE)).then_some(())?;
    let folder = in_repository(run, object, path)?;
    let name = object.root.at("metadata.name").outline().unwrap_or_default();
    built.insert((name.to_owned(), folder.clone())).then_some(())?;

    let mut additions = Node::empty_map(object.root.span);
    for (own, key) in [("components", "components"), ("patches", "patches"), ("targetNamespace", "namespace")]
    {
        spec.get(own).node().into_iter().for_each(|value| additions.put(key, value.clone()));
    }
    let mut objects = kustomize::build_with(run, &folder, &additions, object.file);
    if let Some(variables) = variables(run, object) {
        let is_exempt = |root: &Node| {
            let mark = |place| root.at(place).get("kustomize.toolkit.fluxcd.io/substitute").text();
            [mark("metadata.labels"), mark("metadata.annotations")].contains(&Some("disabled"))
        };
        let roots = objects.iter_mut().map(|object| &mut object.root);
        roots.filter(|root| !is_exempt(root)).for_each(|root| variables.fill(run.sources, root));
    }
    kustomize::give_objects(run, &objects, Usage::Written);
    Some(())
}

/// `None` where there is no variable at all, as Flux then substitutes nothing.
fn variables(run: &mut Run, object: &Object) -> Option<Variables> {
    let post_build = object.root.at("spec.postBuild");
    let mut variables = Variables::default();
    for reference in post_build.get("substituteFrom").items() {
        match referred_data(run, object, reference) {
            Some(data) => variables.values.extend(data),
            // A Secret that is kept elsewhere is taken to add variables, and to replace none.
            None => variables.is_partial = true,
        }
    }
    for entry in post_build.get("substitute").entries() {
        variables
            .values
            .extend(yaml::text_of(run.sources, &entry.node).map(|value| (entry.key.clone(), value)));
    }
    (!variables.values.is_empty()).then_some(variables)
}
