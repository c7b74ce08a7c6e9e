//! Programs that turn text into other text.

use std::path::Path;

use super::Shell;
use crate::resolve::disk::{self, Stream};
use crate::resolve::{sed, yq};
use crate::source::{Span, Text, Why};
use crate::syntax::flags::Options;
use crate::syntax::name_length;
use crate::syntax::posix::regex;

const LONGEST_SEQUENCE: i64 = 1024;

impl Shell<'_, '_> {
    /// Tells whether this is such a program, in a form that is modelled.
    pub(super) fn filter(&mut self, name: &str, arguments: &[Text], at: Span) -> bool {
        let valued: &[&str] = match name {
            "sed" | "gsed" => &["e", "expression", "f"],
            "cut" => &["d", "f"],
            "head" | "tail" => &["n"],
            "awk" => &["F"],
            _ => &[],
        };
        let options = Options::parse(arguments, valued, false);
        let (operands, first) = (options.operands.as_slice(), options.operands.first());
        let line = match name {
            "cat" if options.are_among(&[]) => return self.rewrite(operands, false, at, |_, input| input),
            "sed" | "gsed" => return self.sed(&options, at),
            "yq" => return self.yq(&options, at),
            "envsubst" => return self.rewrite(&[], false, at, |shell, input| shell.envsubst(input, first)),
            "grep" | "cut" | "awk" | "head" | "tail" | "tr" | "xargs" => {
                let files = operands
                    .get(usize::from(["grep", "awk"].contains(&name))..)
                    .filter(|_| name != "tr")
                    .unwrap_or_default();
                return self.rewrite(files, false, at, |_, input| {
                    match by_lines(name, &options, &input.text) {
                        Some(text) => input.with_text(text),
                        None => input.lost(at, Why::Command),
                    }
                });
            }
            "dirname" => first.map(|path| match path.trim_end_matches('/').rfind('/') {
                _ if path.is_gap() => path.clone(),
                Some(end) => path.slice(0..end.max(1)),
                None => path.derive("."),
            }),
            "basename" if operands.len() == 1 => {
                first.map(|path| path.part(path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()))
            }
            "realpath" | "readlink" => first
                .map(|path| Text::computed(&disk::path_in(&self.state.folder, path).to_string_lossy(), at)),
            "git" if arguments.iter().any(|word| word.as_str() == "--show-toplevel") => Some(Text::computed(
                &Path::to_string_lossy(self.run.workspace.root_of(self.run.entry.folder())),
                at,
            )),
            "seq" if options.are_among(&[]) => sequence(operands, at),
            _ => None,
        };
        line.map(|line| self.print_line(&line)).is_some()
    }

    /// Changes files where they stand, or prints what becomes of them or of the input.
    fn rewrite(
        &mut self,
        paths: &[Text],
        is_in_place: bool,
        at: Span,
        change: impl Fn(&mut Self, Stream) -> Stream,
    ) -> bool {
        let folder = self.state.folder.clone();
        if is_in_place {
            for path in paths {
                let old = self.run.read(&folder, path);
                let new = change(self, old);
                self.run.edit(&folder, path, |_, _| new);
            }
        } else if self.state.output.is_some() {
            let mut input = if paths.is_empty() { self.input_or_gap(at) } else { Stream::default() };
            for path in paths {
                input.push(&if path.as_str() == "-" {
                    self.input_or_gap(at)
                } else {
                    self.run.read(&folder, path)
                });
                if input.text.weight() > crate::limits::VALUE_BYTES {
                    input.text = Text::unknown(at, Why::Limit("a value's length"));
                    break;
                }
            }
            let output = change(self, input);
            self.print(&output);
        }
        true
    }

    fn sed(&mut self, options: &Options, at: Span) -> bool {
        // On macOS, `-i` takes a suffix of its own, which people leave empty.
        let operands: Vec<Text> = options.operands.iter().filter(|word| !word.is_empty()).cloned().collect();
        let given: Vec<&Text> = options.all(&["e", "expression"]).collect();
        let own = usize::from(given.is_empty() && !options.has(&["f"])).min(operands.len());
        let script = Text::join(given.into_iter().chain(&operands[..own]), "\n");
        let is_followed = options.are_among(&[
            "e",
            "expression",
            "i",
            "in-place",
            "E",
            "r",
            "regexp-extended",
            "n",
            "quiet",
        ]);
        let edit = sed::Edit {
            script,
            is_extended: options.has(&["E", "r", "regexp-extended"]),
            is_quiet: options.has(&["n", "quiet"]),
            at,
        };
        let change = |shell: &mut Self, input: Stream| {
            if is_followed {
                edit.apply(shell.run, &shell.state.folder, input)
            } else {
                input.lost(at, Why::Edit)
            }
        };
        self.rewrite(&operands[own..], options.has(&["i", "in-place"]), at, change)
    }

    fn yq(&mut self, options: &Options, at: Span) -> bool {
        let is_verb = |word: &&Text| ["e", "eval"].contains(&word.as_str());
        let operands = &options.operands[options.operands.iter().take_while(is_verb).count()..];
        let Some((text, paths)) = operands.split_first() else { return false };
        let change = |shell: &mut Self, input: Stream| {
            let state = shell.state.clone();
            let variable = |name: &str| {
                state
                    .exported()
                    .find(|(own, _)| *own == name)
                    .map_or_else(|| Text::unknown(at, Why::Input), |(_, value)| value.clone())
            };
            yq::Expression { text, variable: &variable, at }.apply(shell.run, input)
        };
        self.rewrite(paths, options.has(&["i", "inplace", "in-place"]), at, change)
    }

    /// Only `$NAME` and `${NAME}` are replaced, and with a list only the names in it.
    fn envsubst(&mut self, input: Stream, list: Option<&Text>) -> Stream {
        let is_listed = |name: &str| list.is_none_or(|list| references(list).any(|(_, own)| own == name));
        let replacement = |(range, name): (std::ops::Range<usize>, &str)| {
            let at = input.text.slice(range.clone()).place();
            let value = self
                .state
                .exported()
                .find(|(own, _)| *own == name)
                .map(|(_, value)| value.clone().used_at(at));
            (range, value.unwrap_or_else(|| Text::unknown(at, Why::Input)))
        };
        let mut weight = 0;
        let replacements = references(&input.text).filter(|(_, name)| is_listed(name)).map(replacement);
        let text = input.text.spliced(replacements.take_while(|(_, value)| {
            weight += value.weight();
            weight <= 2 * crate::limits::VALUE_BYTES
        }));
        let place = input.text.place();
        input.with_text(self.run.bounded(text, || place))
    }
}

/// Each `$NAME` and `${NAME}`.
fn references(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
    text.match_indices('$').filter_map(|(start, _)| {
        let braces = usize::from(text[start + 1..].starts_with('{'));
        let rest = &text[start + 1 + braces..];
        let name = Some(&rest[..name_length(rest)]).filter(|name| crate::syntax::is_name(name))?;
        (braces == 0 || rest[name.len()..].starts_with('}'))
            .then(|| (start..start + 1 + name.len() + 2 * braces, name))
    })
}

fn sequence(operands: &[Text], at: Span) -> Option<Text> {
    let numbers: Vec<i64> =
        operands.iter().map(|operand| operand.parse::<i32>().ok().map(i64::from)).collect::<Option<_>>()?;
    let (first, last) = match numbers[..] {
        [last] => (1, last),
        [first, last] => (first, last),
        _ => return None,
    };
    (0..LONGEST_SEQUENCE)
        .contains(&(last - first))
        .then(|| Text::computed(&itertools::join(first..=last, "\n"), at))
}

/// The plainest forms of the tools that pick lines and fields.
fn by_lines(name: &str, options: &Options, text: &Text) -> Option<Text> {
    // Our copy of an upstream file lacks most of its lines, so only taking some away is followed.
    let is_removal = name == "grep" && options.has(&["v"]);
    text.known().filter(|_| !text.is_stock() || is_removal)?;
    let (lines, operands) = (text.lines(), options.operands.as_slice());
    let number = |names: &[&str]| options.get(names)?.parse::<usize>().ok().filter(|number| *number > 0);
    let picked: Vec<Text> = match name {
        "grep" if options.are_among(&["v", "E"]) => {
            let pattern = regex(operands.first()?, options.has(&["E"]), false)?;
            lines.filter(|line| pattern.is_match(line) != is_removal).map(|line| text.part(line)).collect()
        }
        "cut" if options.are_among(&["d", "f"]) => {
            let (separator, fields) = (options.get(&["d"])?.chars().next()?, options.get(&["f"])?);
            let (first, last) = fields.split_once('-').unwrap_or((fields, fields));
            let (first, last) = (
                first.parse::<usize>().ok()?.checked_sub(1)?,
                if last.is_empty() { usize::MAX } else { last.parse().ok()? },
            );
            let cut = |line: &str| {
                let fields: Vec<Text> =
                    line.split(separator).take(last).skip(first).map(|field| text.part(field)).collect();
                if line.contains(separator) {
                    Text::join(&fields, &separator.to_string())
                } else {
                    text.part(line)
                }
            };
            lines.map(cut).collect()
        }
        "awk" if options.are_among(&["F"]) => {
            let program = operands.first()?.replace(' ', "");
            let index =
                program.strip_prefix("{print$")?.strip_suffix('}')?.parse::<usize>().ok()?.checked_sub(1)?;
            let separator = options
                .get(&["F"])
                .map(|separator| Some(separator.as_str()).filter(|own| own.len() == 1 && *own != " "))
                .map_or(Some(None), |own| own.map(Some))?;
            let field = |line| {
                separator.map_or_else(
                    || str::split_whitespace(line).nth(index),
                    |separator| str::split(line, separator).nth(index),
                )
            };
            lines.map(|line| field(line).map(|field| text.part(field)).unwrap_or_default()).collect()
        }
        "head" | "tail" => {
            let count = if options.has(&["1"]) && options.are_among(&["1"]) {
                1
            } else {
                number(&["n"]).filter(|_| !options.get(&["n"]).is_some_and(|count| count.starts_with('+')))?
            };
            let skipped = if name == "tail" { lines.clone().count().saturating_sub(count) } else { 0 };
            lines.skip(skipped).take(count).map(|line| text.part(line)).collect()
        }
        "xargs" if operands.is_empty() && options.are_among(&[]) && !text.contains(['"', '\'', '\\']) => {
            vec![Text::join(&text.split_whitespace().map(|word| text.part(word)).collect::<Vec<_>>(), " ")]
        }
        "tr" => {
            let set = |set: &Text| {
                Some(set.replace("\\n", "\n").replace("\\r", "\r"))
                    .filter(|set| !set.contains(['-', '[', '\\']))
            };
            let (from, to) = match operands {
                [from] if options.has(&["d"]) && options.are_among(&["d"]) => (set(from)?, String::new()),
                [from, to] if options.are_among(&[]) => (set(from)?, set(to).filter(|to| to.len() == 1)?),
                _ => return None,
            };
            return Some(
                text.spliced(
                    text.match_indices(|c| from.contains(c))
                        .map(|(at, old)| (at..at + old.len(), Text::glue(&to))),
                ),
            );
        }
        _ => return None,
    };
    let mut output = Text::join(&picked, "\n");
    output.push_glue(if picked.is_empty() { "" } else { "\n" });
    Some(output)
}
