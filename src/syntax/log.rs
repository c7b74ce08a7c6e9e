//! When a log's line was written, and how old an event is.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{range_of, regex};

const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
const DAYS_BEFORE: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
/// Every logger puts the time near the start.
const PREFIX_BYTES: usize = 160;

/// Seconds from the start of the year, which klog and the journal leave out. The first time on the line counts.
pub fn time_of(line: &str) -> Option<i64> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let dates = r"(?:[IWEF]|[0-9]{4}[-/])([01][0-9])[-/]?([0-3][0-9])|([A-Z][a-z]{2}) +([0-9]{1,2})";
        regex(&format!(r"(?-u)(?:{dates})[T ]([0-9]{{2}}):([0-9]{{2}}):([0-9]{{2}})"))
    });
    let prefix = &line[..line.floor_char_boundary(PREFIX_BYTES)];
    let Some(found) = TIME.captures(prefix).or_else(|| TIME.captures(line.rsplit_once(",\"time\":")?.1))
    else {
        return epoch_time(prefix);
    };
    let number = |group| found.get(group)?.as_str().parse::<i64>().ok();
    let month = number(1).map(|month| month as usize).or_else(|| Some(MONTHS.find(&found[3])? / 3 + 1))?;
    let days = DAYS_BEFORE.get(month.checked_sub(1)?)? + number(2).or(number(4))?;
    Some(((days * 24 + number(5)?) * 60 + number(6)?) * 60 + number(7)?)
}

/// The time of zap and of klog's JSON form, which count from 1970 in seconds or in milliseconds.
fn epoch_time(line: &str) -> Option<i64> {
    const YEAR: i64 = 31_557_600;
    Some(line.split_once("\"ts\":")?.1.get(..10)?.parse::<i64>().ok()? % YEAR)
}

/// The line ends that may lie within one message: each follows a long line, and no new entry follows it.
pub fn seams(text: &str) -> Vec<Range<usize>> {
    const WIDTHS: Range<usize> = 48..400;
    /// What is wrapped was pasted by hand, and so is short.
    const LONGEST_TEXT: usize = 256 << 10;
    const LONGEST_MESSAGE: usize = 12;
    let mut joined = 0;
    let seam = |(line, next): (&str, &str)| {
        let (line, rest) = (line.trim_end(), next.trim());
        let is_entry =
            ["[", "{", "Error", "error", "Warning", "Normal", "- "].iter().any(|sign| rest.starts_with(sign));
        let is_wrapped = WIDTHS.contains(&line.len())
            && (1..line.len() + WIDTHS.start).contains(&rest.len())
            && joined < LONGEST_MESSAGE
            && !is_entry
            && time_of(rest).is_none()
            && event_age(rest).is_none();
        joined = if is_wrapped { joined + 1 } else { 0 };
        is_wrapped.then(|| range_of(text, line).end..range_of(text, rest).start)
    };
    text.lines().take_while(|_| text.len() <= LONGEST_TEXT).tuple_windows().filter_map(seam).collect()
}

/// An event of `kubectl describe` or `get events`, in seconds.
pub struct EventAge {
    pub since_last: i64,
    pub since_first: i64,
}

pub fn event_age(line: &str) -> Option<EventAge> {
    static AGE: LazyLock<Regex> = LazyLock::new(|| {
        let ages = r"((?:[0-9]+[dhms])+)(?: \(x[0-9]+ over ((?:[0-9]+[dhms])+)\))?";
        let either =
            format!(r"(?-u)(?:Warning|Normal) +[A-Za-z]+ +{ages} |(?:^| ){ages} +(?:Warning|Normal) ");
        regex(&either)
    });
    let found = AGE.captures(&line[..line.floor_char_boundary(PREFIX_BYTES)])?;
    let since_last = seconds(found.get(1).or(found.get(3))?.as_str())?;
    let since_first = found.get(2).or(found.get(4)).map_or(Some(since_last), |age| seconds(age.as_str()))?;
    Some(EventAge { since_last, since_first })
}

/// An age as kubectl prints it, such as `3m27s`.
pub fn seconds(age: &str) -> Option<i64> {
    let part = |part: &str| {
        let (count, unit) = part.split_at_checked(part.len().checked_sub(1)?)?;
        let unit = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400), ("y", 31_536_000)]
            .iter()
            .find(|(name, _)| *name == unit)?
            .1;
        Some(i64::from(count.parse::<u32>().ok()?) * unit)
    };
    age.split_inclusive(char::is_alphabetic).map(part).sum()
}
