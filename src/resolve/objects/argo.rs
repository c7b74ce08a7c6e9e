//! Argo CD: the Helm releases of an Application.

use std::path::{Path, PathBuf};

use super::{Object, in_repository};
use crate::document::Release;
use crate::resolve::chart::{self, LocalChart};
use crate::resolve::disk::path_in;
use crate::resolve::helm::Typing;
use crate::resolve::run::Run;

use crate::syntax::posix::regex;
use crate::syntax::yaml;
use crate::tree::Field;

const IN_CLUSTER: [&str; 2] = ["https://kubernetes.default.svc", "in-cluster"];

/// `spec` is an Application's, or that of an ApplicationSet's template.
pub fn application(run: &mut Run, object: &Object, spec: Field) {
    let several = spec.get("sources").items();
    // Argo CD ignores `source` beside `sources`.
    let single = Some(spec.get("source")).filter(|_| several.clone().next().is_none());
    for source in several.chain(single) {
        release(run, object, spec, source);
    }
}

fn release(run: &mut Run, object: &Object, spec: Field, source: Field) -> Option<()> {
    let (helm, path) = (source.get("helm"), source.get("path"));
    let is_oci = source.get("repoURL").text().is_some_and(|url| url.starts_with("oci://"));
    let packaged = source.get("chart").node().or(source.get("repoURL").node().filter(|_| is_oci));
    let name = packaged.or(path.node())?;
    let folder = path.text().filter(|_| packaged.is_none()).and_then(|path| in_repository(run, object, path));
    let local = folder.as_deref().and_then(|folder| LocalChart::at(run, folder));
    let is_elsewhere = packaged.is_none() && local.is_none();
    let is_wanted = local
        .as_ref()
        .map_or_else(|| chart::is_read(name.outline().unwrap_or_default()), LocalChart::is_read);
    if !is_wanted || (is_elsewhere && !helm.is_present()) {
        return None;
    }
    let mut release = Release::new(name.outline()?, name.span);
    release.version = packaged.and(source.get("targetRevision").node()).cloned();
    release.is_partial = is_elsewhere
        || object.has_branches
        || object.root.at("spec.templatePatch").is_present()
        || !source.get("plugin").is_absent()
        || !helm.get("fileParameters").is_absent()
        || [helm, helm.get("valueFiles"), helm.get("parameters")].iter().any(|part| !part.is_complete());
    layer_files(run, object, helm, folder.as_deref(), &mut release);
    layer_inline(run, helm, &mut release);
    let destination = spec.at("destination.server").or(spec.at("destination.name"));
    let is_local = destination.is_absent()
        || destination.text().is_some_and(|own| IN_CLUSTER.iter().any(|local| own.starts_with(local)));
    let assumption = (!is_local).then_some("the Application's destination is this cluster");
    chart::install(run, release, local.as_ref(), name.span, assumption);
    Some(())
}

fn layer_files(run: &mut Run, object: &Object, helm: Field, chart: Option<&Path>, release: &mut Release) {
    for entry in helm.get("valueFiles").items().filter_map(Field::node) {
        // `$values` looks like a variable, so the path is taken as it is written.
        let written = run.sources.text(run.sources.trace(entry.span).place);
        let path = entry.text().unwrap_or(written.trim_matches(['"', '\'']));
        let files = value_files(run, object, path, chart);
        let may_lack = helm.get("ignoreMissingValueFiles").text() == Some("true")
            && chart.is_some()
            && entry.text().is_some_and(|path| !path.contains("://"));
        release.is_partial |= files.is_empty() && !may_lack;
        for path in files {
            let file = run.read_path(Path::new("/"), &path);
            release.layer_file(run, &file);
        }
    }
}

/// The files that an entry of `valueFiles` names. Its last part may be a pattern.
fn value_files(run: &Run, object: &Object, path: &str, chart: Option<&Path>) -> Vec<PathBuf> {
    let locate = |path: &str| match path.strip_prefix('$') {
        Some(referring) => in_repository(run, object, referring.split_once('/').map_or("", |(_, path)| path)),
        None if path.starts_with('/') => chart.and(in_repository(run, object, path)),
        None => chart.map(|chart| path_in(chart, path)).filter(|path| run.exists(path)),
    };
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    if !name.contains('*') {
        return locate(path).into_iter().collect();
    }
    let pattern = regex(&format!("^{}$", name.replace('.', "\\.").replace('*', ".*")), true, false);
    let matches = |file: &PathBuf| {
        file.file_name()
            .zip(pattern.as_ref())
            .is_some_and(|(name, pattern)| pattern.is_match(&name.to_string_lossy()))
    };
    locate(folder).map(|folder| run.list(&folder, false)).into_iter().flatten().filter(matches).collect()
}

fn layer_inline(run: &mut Run, helm: Field, release: &mut Release) {
    match (helm.get("valuesObject").node(), helm.get("values").node()) {
        (Some(values), _) => release.layer(values),
        (None, Some(values)) => match yaml::text_of(run.sources, values) {
            Some(text) => release.layer_text(run, &text),
            None => release.is_partial = true,
        },
        (None, None) => {}
    }
    let is_forced = |parameter: &Field| parameter.get("forceString").text() == Some("true");
    let (strings, typed): (Vec<Field>, Vec<Field>) = helm.get("parameters").items().partition(is_forced);
    for (parameters, typing) in [(typed, Typing::Guessed), (strings, Typing::Strings)] {
        for parameter in parameters {
            let text = |key| yaml::text_of(run.sources, parameter.get(key).node()?);
            match text("name").zip(text("value")) {
                Some((name, value)) => release.set_one(run, &name, &value, typing),
                None => release.is_partial = true,
            }
        }
    }
}
