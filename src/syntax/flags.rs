//! Command-line flags as a tree, so that they are read like any other setting.

use crate::document::Word;
use crate::source::{GAP, Span, Text};
use crate::tree::{Field, Node, Value};

/// A command line in the GNU style.
pub struct Flags {
    pub operands: Vec<Word>,
    /// Each flag's name and value, in order and with repeats.
    pub given: Vec<(String, Word)>,
    /// The last value of each flag. It is open if an argument could expand to more flags.
    pub map: Node,
}

impl Flags {
    /// `switches` are the flags that take no value unless it follows an `=`.
    pub fn parse(words: &[Word], at: Span, switches: &[&str]) -> Self {
        let mut flags = Self { operands: Vec::new(), given: Vec::new(), map: Node::empty_map(at) };
        // An absent flag is reported at the map's first key.
        flags.map.child_mut("", at);
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let dashes = word.text.len() - word.text.trim_start_matches('-').len();
            if dashes == 0 || dashes == word.text.len() {
                flags.map.mark.open |= !word.is_known();
                flags.operands.push(word.clone());
                continue;
            }
            let (name, value) =
                word.after(dashes).split_once('=').map_or((word.after(dashes), None), |(n, v)| (n, Some(v)));
            flags.map.mark.open |= name.text.contains(GAP);
            let takes_next = |next: &&Word| {
                !switches.contains(&name.text.as_str()) && (next.text == "-" || !next.text.starts_with('-'))
            };
            let value = value
                .or_else(|| words.next_if(takes_next).cloned())
                .unwrap_or_else(|| Word { text: "true".to_owned(), span: word.span });
            *flags.map.child_mut(&name.text, word.span) = value.node();
            flags.given.push((name.text, value));
        }
        flags
    }

    pub fn get(&self, name: &str) -> Field<'_> {
        self.map.field().get(name)
    }

    pub fn all<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Word> {
        self.given.iter().filter(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value)
    }

    /// A flag that takes commas and may be repeated, as one list.
    pub fn list(&self, name: &str) -> Node {
        let mut list = Node::new(Value::List(Vec::new()), self.map.span);
        list.mark.open = self.map.mark.open;
        for word in self.all(&[name]).filter(|word| !word.text.is_empty()) {
            list.span = word.span;
            word.comma_separated().for_each(|item| list.push(item.node()));
        }
        list
    }
}

/// A command line in the POSIX style, in which short options may share a dash.
pub struct Options {
    pub operands: Vec<Text>,
    /// Each option's letter or long name, with its value or with empty text.
    given: Vec<(String, Text)>,
}

impl Options {
    /// `valued` are the options that take a value. With `stops`, all after the first operand are operands.
    pub fn parse(words: &[Text], valued: &[&str], stops: bool) -> Self {
        let mut options = Self { operands: Vec::new(), given: Vec::new() };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let mut add = |name: &str, attached: &str| {
                let takes_next = attached.is_empty() && valued.contains(&name);
                let value = if takes_next { words.next().cloned() } else { Some(word.part(attached)) };
                options.given.push((name.to_owned(), value.unwrap_or_default()));
            };
            match (word.strip_prefix("--"), word.strip_prefix('-')) {
                (Some(""), _) => options.operands.extend(words.by_ref().cloned()),
                (Some(long), _) => {
                    let (name, value) = long.split_once('=').unwrap_or((long, ""));
                    add(name, value);
                }
                (_, Some(letters)) if !letters.is_empty() => {
                    for (at, letter) in letters.char_indices() {
                        let (name, rest) = letters[at..].split_at(letter.len_utf8());
                        // sed's `-i` takes a suffix, but only one that is attached.
                        let takes_rest = valued.contains(&name) || rest.starts_with('.');
                        add(name, if takes_rest { rest } else { "" });
                        if takes_rest {
                            break;
                        }
                    }
                }
                _ => options.operands.extend(
                    [word]
                        .into_iter()
                        .chain(words.by_ref().take(if stops { usize::MAX } else { 0 }))
                        .cloned(),
                ),
            }
        }
        options
    }

    pub fn all<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Text> {
        self.given.iter().filter(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value)
    }

    pub fn get(&self, names: &[&str]) -> Option<&Text> {
        self.given.iter().rfind(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value)
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.get(names).is_some()
    }

    /// Whether no other option is given.
    pub fn are_among(&self, names: &[&str]) -> bool {
        self.given.iter().all(|(name, _)| names.contains(&name.as_str()))
    }
}
