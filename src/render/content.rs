//! The text of rendered files. Thousands of nodes get the same long scripts, with a few lines of their own.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

/// A shorter file is kept whole.
const SHARED_FROM: usize = 2048;

pub struct Content {
    base: Rc<str>,
    /// The lines that differ from the base's, each after its number.
    own_lines: Vec<(usize, Box<str>)>,
}

impl Content {
    pub fn text(&self) -> Cow<'_, str> {
        if self.own_lines.is_empty() {
            return Cow::Borrowed(&self.base);
        }
        let mut own = self.own_lines.iter().peekable();
        let line = |(number, line)| own.next_if(|(at, _)| *at == number).map_or(line, |(_, own)| &**own);
        self.base.split_inclusive('\n').enumerate().map(line).collect()
    }
}

/// The first text of each file name and count of lines.
#[derive(Default)]
pub struct Bases(HashMap<(String, usize), Rc<str>>);

impl Bases {
    pub fn share(&mut self, path: &str, text: &str) -> Content {
        if text.len() < SHARED_FROM {
            return Content { base: text.into(), own_lines: Vec::new() };
        }
        let (name, lines) = (path.rsplit('/').next().unwrap_or(path), text.split_inclusive('\n'));
        let base = self.0.entry((name.to_owned(), lines.clone().count())).or_insert_with(|| text.into());
        let differing =
            lines.zip(base.split_inclusive('\n')).enumerate().filter(|(_, (own, other))| own != other);
        Content {
            own_lines: differing.map(|(number, (own, _))| (number, own.into())).collect(),
            base: base.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_text_comes_back_as_it_was() {
        let (filler, mut bases) = ("same\n".repeat(SHARED_FROM), Bases::default());
        let ends = [("a\n", "z\n"), ("a\n", "z\n"), ("b\r\n", "z"), ("\n", "é\n"), ("a\nb\n", "")];
        let differing = ends.map(|(first, last)| {
            let text = [first, &filler, last].concat();
            let content = bases.share("nodes/a/prepare.sh", &text);
            assert_eq!(content.text(), text);
            content.own_lines.len()
        });
        assert_eq!(differing, [0, 0, 2, 2, 2]);
    }
}
