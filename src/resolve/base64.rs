//! Base64 that a run makes itself. The run remembers the plain text, so that decoding gives back its origins.

use super::run::Run;
use crate::source::{Span, Text};

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

impl Run<'_> {
    pub fn encode(&mut self, plain: &Text, at: Span) -> Text {
        let plain = self.bounded(plain.clone(), || at);
        let encoded: String = plain.as_bytes().chunks(3).flat_map(digits).collect();
        self.encoded.insert(encoded.clone(), plain);
        Text::computed(&encoded, at)
    }

    pub fn decoded(&self, encoded: &str) -> Option<Text> {
        self.encoded.get(encoded.trim()).cloned()
    }
}

fn digits(bytes: &[u8]) -> [char; 4] {
    let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(bytes.get(at).copied().unwrap_or(0)));
    std::array::from_fn(
        |at| if at > bytes.len() { '=' } else { char::from(DIGITS[bits >> (18 - 6 * at) & 63]) },
    )
}
