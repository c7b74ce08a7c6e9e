//! Claims from the words of a plain text, each placed where it stands.

use std::net::IpAddr;
use std::str::FromStr;

use crate::claims::Claim;
use crate::source::Excerpt;

/// Each `word` must be a slice of the excerpt.
impl Excerpt<'_> {
    pub(super) fn claim(&self, word: &str) -> Claim<String> {
        Claim::new(word.to_owned(), self.span_of(word))
    }

    pub(super) fn parsed<T: FromStr>(&self, word: &str) -> Option<Claim<T>> {
        Some(Claim::new(word.parse().ok()?, self.span_of(word)))
    }

    pub(super) fn addresses<'w>(&self, words: impl Iterator<Item = &'w str>) -> Vec<Claim<IpAddr>> {
        words.filter_map(|word| self.parsed(word)).collect()
    }
}
