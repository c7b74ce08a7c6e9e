//! Log lines and events that the catalogue knows, and the values that they carry.

use std::net::IpAddr;
use std::ptr;

use itertools::Itertools;

use super::{FileKind, Reader};
use crate::catalogue::{self, Match, Meaning, Signature, Slot};
use crate::claims::{
    Claim, ComponentSetting, Course, Mention, NodeClaim, Role, Setting, SettingName, Sighting, Standing,
};
use crate::secrets;
use crate::source::{Excerpt, Text};
use crate::syntax::log::{self, event_age, time_of};
use crate::syntax::range_of;

/// A start takes less than this.
const PERSISTS_SECONDS: i64 = 180;
/// A crash loop comes round within five minutes.
const OVER_SECONDS: i64 = 360;
/// With this many lines after it, a log is whole, and not a few pieces put together.
const WHOLE_LOG_LINES: usize = 50;
/// With this `collect` ends each log, so that a quiet one shows how long it has been quiet.
const END_OF_LOG: &str = "kubeplumb: end of log";
const MOST_OF_A_KIND: usize = 8;

/// The lines of one signature.
struct Series<'a> {
    /// The first with each set of values.
    distinct: Vec<Match<'a>>,
    last: &'a str,
    has_recovered: bool,
}

impl Series<'_> {
    fn signature(&self) -> &'static Signature {
        self.distinct[0].signature
    }
}

pub fn read(reader: &mut Reader, log: &Excerpt) {
    let whole = gather(log.text);
    let mut seen = whole.iter().map(Series::signature).collect_vec();
    record(reader, log, whole, |series| course(series, log));
    // A terminal wraps a line anywhere, and a mail program at a blank.
    let seams = if reader.claims.standing == Standing::Observed { log::seams(log.text) } else { Vec::new() };
    for glue in ["", " "].into_iter().filter(|_| !seams.is_empty()) {
        let joined = reader.sources.text(log.span(0..log.text.len()));
        let joined = joined.spliced(seams.iter().map(|seam| (seam.clone(), Text::glue(glue))));
        let mut found = gather(&joined);
        found.retain(|series| seen.iter().all(|known| !ptr::eq(*known, series.signature())));
        if !found.is_empty() {
            seen.extend(found.iter().map(Series::signature));
            let at = reader.sources.place(&joined);
            let log = Excerpt::verbatim(&joined, at.file, at.start as usize);
            record(reader, &log, found, |series| course(series, &log));
        }
    }
}

/// An event's message, which went on for `lasted` seconds and ended `quiet` seconds ago.
pub fn read_event(reader: &mut Reader, message: &Excerpt, lasted: i64, quiet: i64) {
    record(reader, message, gather(message.text), |_| match () {
        _ if quiet >= OVER_SECONDS => Course::Fades,
        _ if lasted >= PERSISTS_SECONDS => Course::Persists,
        _ => Course::Unclear,
    });
}

fn record(reader: &mut Reader, log: &Excerpt, all: Vec<Series>, course: impl Fn(&Series) -> Course) {
    for series in all {
        reader.saw(FileKind::Log);
        let course = course(&series);
        for Match { signature, line, text, values } in series.distinct {
            // A pager cuts a line and a writer blanks out an address, and what is left of a value is another value.
            let is_cut = |value: &str| {
                let rest = &log.text[log.offset_of(value) + value.len()..];
                ["...", "…", ".*"].iter().any(|mark| rest.starts_with(mark))
                    || rest.lines().next() == Some(">")
            };
            let is_named =
                |(slot, _): &&(Slot, &str)| !matches!(slot, Slot::Text | Slot::Name | Slot::OtherName);
            if values.iter().filter(is_named).any(|(_, value)| is_cut(value)) {
                continue;
            }
            // A message quotes a value without the words around it, which are what shows a secret.
            let masked = secrets::mask(line);
            let claim = |(slot, value): (Slot, &str)| {
                let shown = masked.get(range_of(line, value)).unwrap_or_default();
                (slot, Claim::new(shown.to_owned(), log.span_of(value)))
            };
            let sighting = Sighting {
                signature,
                at: log.span_of(text),
                values: values.into_iter().map(claim).collect(),
                course,
            };
            if course != Course::Over {
                sighting.values.iter().for_each(|(slot, value)| join_model(reader, *slot, value));
            }
            reader.claims.sightings.push(sighting);
        }
    }
}

fn gather(text: &str) -> Vec<Series<'_>> {
    let mut all: Vec<Series> = Vec::new();
    for found in catalogue::search(text)
        .merge_by(catalogue::search_cut(text), |one, other| one.line.as_ptr() <= other.line.as_ptr())
    {
        if let Meaning::Recovery(rules) = found.signature.meaning {
            let is_ended =
                |series: &&mut Series| series.signature().rule().is_some_and(|rule| rules.contains(&rule));
            all.iter_mut().filter(is_ended).for_each(|series| series.has_recovered = true);
        }
        match all.iter_mut().find(|series| ptr::eq(series.signature(), found.signature)) {
            Some(series) => {
                (series.last, series.has_recovered) = (found.line, false);
                let is_new = series.distinct.iter().all(|known| known.values != found.values);
                if is_new && series.distinct.len() < MOST_OF_A_KIND {
                    series.distinct.push(found);
                }
            }
            None => all.push(Series { last: found.line, distinct: vec![found], has_recovered: false }),
        }
    }
    all
}

fn course(series: &Series, log: &Excerpt) -> Course {
    let later = log.text[log.offset_of(series.last) + series.last.len()..].lines().rev();
    let later = later.filter(|line| !line.is_empty());
    let (lasted, quiet) = match (event_age(series.last), time_of(series.last)) {
        (Some(age), _) => (age.since_first - age.since_last, age.since_last),
        (None, Some(last)) => {
            let end = later.clone().take(WHOLE_LOG_LINES).find_map(time_of);
            (last - time_of(series.distinct[0].line).unwrap_or(last), end.map_or(0, |end| end - last))
        }
        (None, None) => (0, 0),
    };
    let is_whole = || {
        let mut end = later.clone().take(WHOLE_LOG_LINES);
        end.clone().filter_map(time_of).count() == WHOLE_LOG_LINES
            || end.any(|line| line.contains(END_OF_LOG))
    };
    match () {
        _ if series.has_recovered => Course::Over,
        _ if quiet >= OVER_SECONDS && is_whole() => Course::Over,
        _ if quiet >= OVER_SECONDS => Course::Fades,
        _ if lasted >= PERSISTS_SECONDS => Course::Persists,
        _ => Course::Unclear,
    }
}

/// So that a range in a log is checked against a range in a file.
fn join_model(reader: &mut Reader, slot: Slot, value: &Claim<String>) {
    let claims = &mut reader.claims;
    let setting = |name| ComponentSetting::of(value.parsed(), name);
    match slot {
        Slot::PodRange => claims.pod_range_settings.extend(setting(SettingName::ControllerRange)),
        Slot::ServiceRange => claims.service_range_settings.extend(setting(SettingName::ApiServerRange)),
        Slot::NodeBlock => claims.node_blocks.extend(value.value.parse().ok().map(|block| value.with(block))),
        Slot::KubernetesVersion => claims.versions.extend(value.parsed()),
        Slot::NodeAddress | Slot::AdvertiseAddress => claims.nodes.extend(node_at(slot, value)),
        _ => super::cni::logged::read(reader, slot, value),
    }
}

fn node_at(slot: Slot, value: &Claim<String>) -> Option<NodeClaim> {
    let address =
        value.value.parse::<IpAddr>().ok().filter(|own| !own.is_loopback() && !own.is_unspecified())?;
    let mut node = NodeClaim::new(value.origin.span, Mention::Description);
    if slot == Slot::AdvertiseAddress {
        node.advertise = Setting::Set(value.with(address));
        node.role = Some(value.with(Role::ControlPlane));
    } else {
        node.addresses.push(value.with(address));
    }
    Some(node)
}
