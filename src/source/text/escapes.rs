//! From the spelling of a string to its value, with each character in the place where it is spelt.

use super::Text;

impl Text {
    /// The text with each backslash and the character after it replaced, where `meaning` gives one for the pair.
    pub fn with_escapes(&self, meaning: impl Fn(&str) -> Option<Self>) -> Self {
        let (mut replacements, mut at) = (Vec::new(), 0);
        while let Some(start) = self[at..].find('\\').map(|found| at + found) {
            at = start + 1 + self[start + 1..].chars().next().map_or(0, char::len_utf8);
            replacements.extend(meaning(&self[start..at]).map(|meant| (start..at, meant)));
        }
        self.spliced(replacements)
    }

    /// The value of a string that this text spells with indentation, quotes and escapes.
    pub fn unquoted(&self, value: &str) -> Self {
        let is_escaped = self.starts_with('"');
        let mut position = usize::from(self.starts_with(['"', '\'']) && self.as_str() != value.trim());
        if let Some(start) = self[position..].starts_with(value).then_some(position) {
            return self.slice(start..start + value.len());
        }
        let (mut result, mut rest) = (Self::default(), value);
        while let Some(wanted) = rest.chars().next() {
            let raw = &self[position..];
            let mut same = raw.bytes().zip(rest.bytes()).take_while(|(a, b)| a == b && *a != b'\\').count();
            same = rest.floor_char_boundary(same);
            let (taken, spelt) = match next_character(raw, is_escaped) {
                _ if same > 0 => {
                    result.push(&self.slice(position..position + same));
                    (same, same)
                }
                Some((found, length)) if found.is_none_or(|found| found == wanted) => {
                    let spelling = self.slice(position..position + length);
                    result.push(&spelling.derive(&rest[..wanted.len_utf8()]));
                    (wanted.len_utf8(), length)
                }
                Some((_, length)) if !wanted.is_whitespace() => (0, length),
                _ => {
                    result.push_glue(&rest[..wanted.len_utf8()]);
                    (wanted.len_utf8(), 0)
                }
            };
            (rest, position) = (&rest[taken..], position + spelt);
        }
        result
    }
}

/// The next character and its spelling's length. A numeric escape gives `None`, which matches anything.
fn next_character(raw: &str, is_escaped: bool) -> Option<(Option<char>, usize)> {
    let mut characters = raw.chars();
    let first = characters.next()?;
    let Some(escape) = characters.next().filter(|_| is_escaped && first == '\\') else {
        return Some((Some(first), first.len_utf8()));
    };
    Some(match escape {
        'n' => (Some('\n'), 2),
        'r' => (Some('\r'), 2),
        't' => (Some('\t'), 2),
        'x' => (None, raw.floor_char_boundary(4)),
        'u' => (None, raw.floor_char_boundary(6)),
        'U' => (None, raw.floor_char_boundary(10)),
        other => (Some(other), 1 + other.len_utf8()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    #[test]
    fn places_hold_through_indentation_and_escapes() {
        let value = "{\n  \"net\": \"10.1.0.0/16\"\n}\n";
        let block = "{\r\n      \"net\": \"10.1.0.0/16\"\r\n    }\r\n";
        for raw in [block, r#""{\n  \"net\": \"10.1.0.0/16\"\n}\n""#] {
            let text = Text::verbatim(raw, FileId(0), 0).unquoted(value);
            let start = value.find("10.").unwrap();
            assert_eq!(text.as_str(), value);
            assert_eq!(&raw[text.slice(start..start + 11).place().range()], "10.1.0.0/16");
        }
    }
}
