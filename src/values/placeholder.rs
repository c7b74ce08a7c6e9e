//! Words that people write where a value has yet to be typed in.

use crate::source::GAP;

/// Whether text that failed to parse is such a word, as `<your ip>`, `POD_CIDR` and `x.x.x.x` are.
pub fn is_placeholder(text: &str) -> bool {
    let is_shouted = |word: &str| {
        let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
        let is_hex = word.bytes().all(|b| b.is_ascii_hexdigit());
        capitals >= 2 && !is_hex && !word.bytes().any(|b| b.is_ascii_lowercase())
    };
    let is_fenced = |word: &str| word.len() > 2 && word.starts_with('_') && word.ends_with('_');
    let is_crossed_out =
        |word: &str| text.contains('.') && !word.is_empty() && word.bytes().all(|b| b"xX".contains(&b));
    // Such as `your-master-ip` and `pod_cidr`.
    let is_description = !text.contains('.')
        && text
            .rsplit_once(['-', '_'])
            .is_some_and(|(_, last)| ["ip", "cidr", "subnet", "address"].contains(&last));
    text.contains(GAP)
        || is_description
        || (text.contains('<') && text.contains('>'))
        || text
            .split(['.', ':', '/', ','])
            .any(|word| is_shouted(word) || is_fenced(word) || is_crossed_out(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_mistakes() {
        for text in ["K8S_CIDR", "api._Domain_", "<your ip>:6443", "http://HOST:2379", "x.x.x.x"] {
            assert!(is_placeholder(text), "{text}");
        }
        for text in ["node1,", "10.0.0.256", "my_host", "my__host", "FD00::1/200", "Master.example.com"] {
            assert!(!is_placeholder(text), "{text}");
        }
    }
}
