//! What a range or a variable under the cursor stands for.

use std::ops::Range;

use ipnet::IpNet;
use itertools::Itertools;

use crate::finding::listed;
use crate::lint::Outcome;
use crate::model::FactName;
use crate::overview::numbers::figure;
use crate::report::one_line;
use crate::secrets;
use crate::source::{Source, Span, Use};
use crate::values::{FromText, Net, Ranges};

/// A variable may have a value for each host.
const MOST_VALUES: usize = 5;

/// The span that is explained, and the explanation as plain text.
pub fn at(outcome: &Outcome, source: &Source, offset: usize, uses: &[Use]) -> Option<(Span, String)> {
    let cursor = Cursor { outcome, source, offset };
    // A range may be a default inside a variable's expression, and then it is the narrower.
    let (span, paragraphs) = cursor.range().or_else(|| cursor.used(uses)).or_else(|| cursor.defined(uses))?;
    let shown = paragraphs.iter().map(|lines| lines.iter().map(|line| one_line(line)).join("\n"));
    Some((span, shown.unique().take(MOST_VALUES).join("\n\n")))
}

type Explained = Option<(Span, Vec<Vec<String>>)>;

struct Cursor<'a> {
    outcome: &'a Outcome,
    source: &'a Source,
    offset: usize,
}

impl Cursor<'_> {
    /// The run of such characters around the cursor.
    fn word(&self, is_part: impl Fn(char) -> bool) -> Range<usize> {
        let (before, after) = self.source.text.split_at(self.offset);
        before.trim_end_matches(&is_part).len()
            ..self.source.text.len() - after.trim_start_matches(&is_part).len()
    }

    fn range(&self) -> Explained {
        let word = self.word(|c| c.is_ascii_hexdigit() || ".:/".contains(c));
        let written = self.source.text[word.clone()].trim_end_matches(['.', ':', '/']);
        written.contains('/').then(|| IpNet::read(written).ok())??;
        let span = Span::new(self.source.id, word.start..word.start + written.len());
        let lines = std::iter::once(written.to_owned()).chain(self.about_ranges(written, &[span]));
        Some((span, vec![lines.chain([format!("Defined here, at {}", self.place(span))]).collect()]))
    }

    fn used(&self, uses: &[Use]) -> Explained {
        let here =
            uses.iter().filter(|own| own.at.file == self.source.id && own.at.range().contains(&self.offset));
        let innermost = here.min_set_by_key(|own| own.at.range().len());
        Some((innermost.first()?.at, innermost.into_iter().map(|own| self.about_use(own)).collect()))
    }

    /// A name whose value follows it on the line, and which some use of that value spells.
    fn defined(&self, uses: &[Use]) -> Explained {
        let is_part = |c: char| c.is_alphanumeric() || c == '_';
        let word = self.word(is_part);
        let name = Some(&self.source.text[word.clone()]).filter(|name| !name.is_empty())?;
        let is_of_name = |own: &&Use| {
            let (defined, spelt) = (own.value.place(), self.outcome.project.workspace.sources.text(own.at));
            defined.file == self.source.id
                && self
                    .source
                    .text
                    .get(word.end..defined.range().start)
                    .is_some_and(|gap| !gap.contains('\n'))
                && spelt.split(|c| !is_part(c)).contains(name)
        };
        let values = uses.iter().filter(is_of_name).map(|own| self.about_use(own)).collect_vec();
        (!values.is_empty()).then(|| (Span::new(self.source.id, word), values))
    }

    fn about_use(&self, Use { at, value }: &Use) -> Vec<String> {
        let name = self.outcome.project.workspace.sources.text(*at);
        let name = name.trim();
        if let Some((lost, why)) = value.gaps().next() {
            return vec![format!("{name} is unknown: {why}"), format!("Lost at {}", self.place(lost))];
        }
        let bare_name = name.trim_matches(|c: char| !c.is_alphanumeric());
        let shown = if secrets::is_credential(bare_name, value) {
            format!("{name} is a secret")
        } else {
            format!("{name} = {}", value.as_str())
        };
        let places = value.definitions().chain([value.place()]).collect_vec();
        let defined = value.has_place().then(|| format!("Defined at {}", self.place(value.place())));
        std::iter::once(shown).chain(self.about_ranges(value, &places)).chain(defined).collect()
    }

    /// The size of each range in a value, and what the clusters use it for.
    fn about_ranges(&self, value: &str, places: &[Span]) -> Vec<String> {
        let ranges = value.contains('/').then(|| Ranges::read(value.trim()).ok()).flatten();
        let about = |range: IpNet| {
            let size = match range.blocks(range.max_prefix_len()) {
                1 => "1 address".to_owned(),
                many => format!("{} addresses", figure(many)),
            };
            let roles = [(FactName::Pods, "pod"), (FactName::Services, "service")].map(|(fact, role)| {
                let users = self.users(fact, range, places).collect_vec();
                (!users.is_empty()).then(|| format!("The {role} range of {}", listed(users)))
            });
            std::iter::once(format!("{size}, from {} to {}", range.network(), range.broadcast()))
                .chain(roles.into_iter().flatten())
        };
        ranges.iter().flat_map(Ranges::iter).flat_map(about).collect()
    }

    /// The clusters that take this range from one of these places.
    fn users(&self, name: FactName, range: IpNet, places: &[Span]) -> impl Iterator<Item = &str> {
        let meets = |one: &Span| {
            places.iter().any(|own| own.file == one.file && own.start <= one.end && one.start <= own.end)
        };
        let users = self.outcome.clusters.iter().filter(move |cluster| {
            let mut facts =
                cluster.facts.iter().filter(|fact| fact.name == name && fact.places.iter().any(meets));
            facts.any(|fact| fact.values.contains(&range.to_string()))
        });
        users.map(|cluster| cluster.name.as_str())
    }

    fn place(&self, span: Span) -> String {
        self.outcome.source(span.file).cite(span.start)
    }
}
