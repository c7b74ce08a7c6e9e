//! A chart in the repository. It usually wraps the charts that it depends on, and holds their values under their names.

use std::path::Path;

use super::disk::Stream;
use super::run::Run;
use crate::document::{Content, Document, Release, Usage};
use crate::source::{Span, Text};
use crate::syntax::yaml;
use crate::tree::{Field, Node};

/// The charts whose values some reader takes.
const READ: [&str; 4] = ["cilium", "flannel", "tigera-operator", "metallb"];

pub fn is_read(name: &str) -> bool {
    READ.iter().any(|known| name.contains(known))
}

pub struct LocalChart {
    /// Its `Chart.yaml`.
    root: Node,
    defaults: Option<Stream>,
}

impl LocalChart {
    pub fn at(run: &Run, folder: &Path) -> Option<Self> {
        let read = |name| run.exists(&folder.join(name)).then(|| run.read(folder, &Text::glue(name)));
        Some(Self {
            root: yaml::first_root(run.sources, &read("Chart.yaml")?.text)?,
            defaults: read("values.yaml"),
        })
    }

    fn dependencies(&self) -> impl Iterator<Item = Field<'_>> {
        self.root.at("dependencies").items().filter(|chart| chart.get("name").text().is_some_and(is_read))
    }

    pub fn is_read(&self) -> bool {
        self.dependencies().next().is_some() || self.is_copy()
    }

    /// Whether it is a copy of upstream's chart, and not one of the same name that holds a few objects.
    fn is_copy(&self) -> bool {
        self.root.at("name").text().is_some_and(|name| READ.contains(&name))
            && ["home", "sources"].iter().any(|key| self.root.at(key).is_present())
    }

    /// The user's layers are merged first, so `--set list[0]` replaces a list of the chart's whole.
    fn over_defaults(&self, run: &mut Run, given: Release) -> Release {
        let mut whole = Release::new(&given.chart, given.values.span);
        self.defaults.iter().for_each(|file| whole.layer_file(run, file));
        if given.is_partial {
            whole.lose();
        }
        whole.layer(&given.values);
        whole
    }

    fn releases(&self, run: &mut Run, given: Release) -> Vec<Release> {
        let whole = self.over_defaults(run, given);
        if self.dependencies().next().is_some() {
            return self.dependencies().filter_map(|chart| dependency(chart, &whole)).collect();
        }
        let Some(name) = self.root.at("name").text().filter(|_| self.is_copy()) else { return Vec::new() };
        vec![Release { chart: name.to_owned(), version: self.root.at("version").node().cloned(), ..whole }]
    }
}

fn dependency(chart: Field, whole: &Release) -> Option<Release> {
    let name = chart.get("name").node()?;
    let conditions = chart.get("condition").text().unwrap_or_default().split(',');
    let switch = conditions.filter_map(|path| whole.values.at(path.trim()).text()).next();
    (switch != Some("false")).then_some(())?;
    let mut release = Release::new(name.text()?, name.span);
    release.version = chart.get("version").node().cloned();
    let own = whole.values.field().get(chart.get("alias").text().or(name.text())?);
    release.is_partial = whole.is_partial || !own.is_complete();
    own.node().into_iter().for_each(|values| release.layer(values));
    Some(release)
}

/// Gives a release, or those that it stands for if its chart is `local`.
pub fn install(
    run: &mut Run,
    release: Release,
    local: Option<&LocalChart>,
    at: Span,
    assumption: Option<&'static str>,
) {
    let releases = match local {
        Some(chart) => chart.releases(run, release),
        None => vec![release],
    };
    let file = run.sources.trace(at).place.file;
    for release in releases {
        run.add(Document {
            assumption,
            ..Document::new(Content::Release(Box::new(release)), file, Usage::Applied)
        });
    }
}
