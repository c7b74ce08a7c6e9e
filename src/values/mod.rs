//! The typed values that cluster files are made of, and how each is read from text.

mod address;
mod host;
mod moment;
mod placeholder;
mod version;

pub use address::{Family, HasFamily, Net, Ranges, free_range, number};
pub use host::{DnsName, Endpoint, Host};
pub use moment::{DAY_SECONDS, Moment};
pub use placeholder::is_placeholder;
pub use version::{Release, Version};

/// A value that can be read from text. The error says what is wrong in the user's terms.
pub trait FromText: Sized {
    fn from_text(text: &str) -> Result<Self, String>;

    /// Like `from_text`, but ignores stray blanks and names characters pasted from a web page.
    fn read(text: &str) -> Result<Self, String> {
        Self::from_text(text.trim()).map_err(|reason| match lookalike(text) {
            Some(slip) => format!("`{text}` holds {slip}"),
            None => reason,
        })
    }
}

/// Names the first character that looks like ASCII punctuation and is not.
pub fn lookalike(text: &str) -> Option<String> {
    text.chars().find_map(|c| {
        let name = match c {
            '\u{2018}'..='\u{201f}' => "a curly quote",
            '\u{2010}'..='\u{2015}' | '\u{2212}' => "a long dash",
            '\u{a0}' | '\u{202f}' => "a no-break space",
            '\u{200b}'..='\u{200d}' | '\u{feff}' => "an invisible character",
            _ => return None,
        };
        Some(format!("{name} (U+{:04X}), as copied from a web page", u32::from(c)))
    })
}

impl FromText for String {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl FromText for bool {
    fn from_text(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" | "enabled" => Ok(true),
            "false" | "no" | "off" | "0" | "disabled" => Ok(false),
            _ => Err(format!("`{text}` is neither true nor false")),
        }
    }
}

macro_rules! whole_numbers {
    ($($number:ty),*) => {$(
        impl FromText for $number {
            fn from_text(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| format!("`{text}` is not a whole number from 0 to {}", <$number>::MAX))
            }
        }
    )*};
}
whole_numbers!(u8, u16, u32);

/// A list with commas or blanks between its items.
impl<T: FromText> FromText for Vec<T> {
    fn from_text(text: &str) -> Result<Self, String> {
        text.split([',', ' ']).filter(|item| !item.is_empty()).map(T::from_text).collect()
    }
}

/// How many letters are missing, extra, wrong or swapped, whatever their case.
pub fn slips(written: &str, meant: &str) -> usize {
    // The exact count takes quadratic time, and no caller cares for it past a few.
    match written.len().abs_diff(meant.len()) {
        apart @ 7.. => apart,
        0 if written.eq_ignore_ascii_case(meant) => 0,
        _ => strsim::damerau_levenshtein(&written.to_lowercase(), &meant.to_lowercase()),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = word.chars().count().div_ceil(4).min(3);
    candidates
        .into_iter()
        .filter(|candidate| word.chars().count().abs_diff(candidate.chars().count()) <= allowed)
        .map(|candidate| (slips(word, candidate), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// "1 node", "2 nodes".
pub fn count(number: impl std::fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    let ending = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{ending}")
}
