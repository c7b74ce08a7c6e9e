//! Flags in which a web page or a word processor replaced a dash or a space.

use crate::claims::{Claim, LookalikeFlag};
use crate::document::Word;
use crate::read::{FileKind, Reader};
use crate::values::lookalike;

fn is_long_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}')
}

fn is_hard_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{202f}')
}

/// Records the first such flag, and tells whether there was one. The program stops at it.
pub fn record(reader: &mut Reader, program: &str, arguments: &[Word]) -> bool {
    let is_dash = |c: char| c == '-' || is_long_dash(c);
    let slip = |word: &Word| {
        let text = word.text.trim_start_matches(is_hard_space);
        let name = text.split('=').next()?;
        let is_flag =
            name.starts_with(is_dash) && name.trim_start_matches(is_dash).starts_with(char::is_alphabetic);
        lookalike(if word.text.contains(is_hard_space) { &word.text } else { name }).filter(|_| is_flag)
    };
    let Some((word, slip)) = arguments.iter().find_map(|word| Some((word, slip(word)?))) else {
        return false;
    };

    let plain = word.text.replace(is_long_dash, "-").replace(is_hard_space, " ");
    reader.claims.lookalike_flags.push(LookalikeFlag {
        program: program.to_owned(),
        character: slip.to_string(),
        plain: Claim::new(plain, word.span),
    });
    reader.saw(FileKind::Script);
    true
}
