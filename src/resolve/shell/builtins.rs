//! The shell's own commands.

use std::rc::Rc;

use super::Shell;
use super::control::Flow;
use super::expand::{self, Segment};
use super::state::Value;
use super::test::Truth;
use crate::resolve::disk::{self, Stream};
use crate::source::{Span, Text, Why};
use crate::syntax::flags::Options;
use crate::syntax::is_name;
use crate::syntax::shell::Assignment;

impl Shell<'_, '_> {
    /// `None` if there is no such built-in command.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Text], at: Span) -> Option<Flow> {
        let status = || {
            arguments
                .first()
                .map_or(Truth::Maybe, |code| code.known().map_or(Truth::Maybe, |code| (code == "0").into()))
        };
        let loops = || arguments.first().and_then(|count| count.parse().ok()).unwrap_or(1).max(1);
        match name {
            "true" | ":" => {}
            "false" => return Some(Flow::Next(Truth::No)),
            "[" => return Some(Flow::Next(self.test(arguments.split_last().map_or(&[], |(_, test)| test)))),
            "test" => return Some(Flow::Next(self.test(arguments))),
            "exit" => return Some(Flow::Exit),
            "return" => return Some(Flow::Return(status())),
            "break" => return Some(Flow::Break(loops())),
            "continue" => return Some(Flow::Continue(loops())),
            "source" | "." => return Some(self.source(arguments, at)),
            "eval" => return Some(self.eval(&Text::join(arguments, " "))),
            "read" => return Some(Flow::Next(self.read(arguments, at))),
            "getopts" => return Some(Flow::Next(self.getopts(arguments, at))),
            "echo" => self.echo(arguments),
            "printf" => self.printf(arguments, at),
            "cd" | "pushd" => self.change_folder(arguments),
            "popd" => self.state.folder = self.run.entry.folder().to_owned(),
            "pwd" => self.print_line(&Text::computed(&self.state.folder.to_string_lossy(), at)),
            "set" => self.set(arguments),
            "shift" => return Some(Flow::Next(self.shift(arguments.first(), at))),
            "unset" => self.unset(arguments, at),
            "let" => arguments.iter().for_each(|expression| _ = self.calculate(expression)),
            "mapfile" | "readarray" => {
                let lines =
                    self.take_input().map_or_else(|| Text::unknown(at, Why::Input), |input| input.text);
                self.state.put(
                    arguments.last()?,
                    Value::Array(lines.lines().map(|line| lines.part(line)).collect()),
                );
            }
            "trap" | "shopt" | "umask" | "wait" | "alias" => {}
            _ => return None,
        }
        Some(Flow::Next(Truth::Yes))
    }

    /// `export`, `local` and the like.
    pub(super) fn declare(&mut self, arguments: &[Text], assignments: &[Assignment]) -> Flow {
        let (program, options) = (arguments[0].as_str(), Options::parse(&arguments[1..], &[], false));
        let is_local = program == "local"
            || (["declare", "typeset"].contains(&program) && !options.has(&["g"]) && self.frames.len() > 1);
        let written =
            assignments.iter().map(|assignment| self.script.text[assignment.name.clone()].to_owned());
        let computed =
            options.operands.iter().map(|operand| operand.split('=').next().unwrap_or_default().to_owned());
        let names: Vec<String> = written.chain(computed).filter(|name| is_name(name)).collect();
        for name in &names {
            let old = self.state.variables.get(name).cloned();
            self.frames
                .last_mut()
                .filter(|_| is_local)
                .into_iter()
                .for_each(|frame| frame.hidden.push((name.clone(), old.clone())));
            if options.has(&["A"]) {
                self.state.put(name, Value::Map(Vec::new()));
            }
        }
        // All the values are worked out before any is assigned.
        let values: Vec<_> = assignments.iter().map(|assignment| self.assigned(assignment)).collect();
        values.into_iter().for_each(|(name, value)| self.state.put(&name, value));
        for operand in &options.operands {
            match operand.split_once('=') {
                Some((name, value)) if is_name(name) => self.state.set(name, operand.part(value)),
                None if is_local && !options.has(&["A"]) => self.state.restore(operand.to_string(), None),
                _ => {}
            }
        }
        if program == "export" || options.has(&["x"]) {
            names.iter().for_each(|name| self.state.export(name));
        }
        // A reference's value is another variable's, and a number's is worked out.
        if program != "export" && options.has(&["n", "i", "l", "u"]) {
            names
                .iter()
                .for_each(|name| self.state.set(name, Text::unknown(arguments[0].place(), Why::Unsupported)));
        }
        Flow::Next(Truth::Yes)
    }

    fn source(&mut self, arguments: &[Text], at: Span) -> Flow {
        let Some((path, own)) = arguments.split_first() else { return Flow::Next(Truth::No) };
        let Some(found) = self.run.locate(&self.state.folder, path) else { return Flow::Next(Truth::Likely) };
        let file = self.run.read(&self.state.folder, path);
        self.run.use_up(&file);
        let arguments = (!own.is_empty()).then_some(Some(own));
        self.in_frame(&found.display().to_string(), arguments, at, |shell| {
            shell.evaluate(&file.text, Some(found.clone()))
        })
    }

    fn eval(&mut self, text: &Text) -> Flow {
        self.note_dispatch(text);
        self.evaluate(text, None)
    }

    fn shift(&mut self, count: Option<&Text>, at: Span) -> Truth {
        let Some(all) = self.state.arguments.clone() else { return Truth::Likely };
        let rest = match count.map_or(Ok(1), |count| count.parse::<usize>()) {
            Ok(count) if all.iter().take(count).all(|item| !item.is_gap()) && count > all.len() => {
                return Truth::No;
            }
            Ok(count) if count <= all.len() => Rc::from(&all[count..]),
            _ => Rc::from([Text::unknown(at, Why::Unsupported)]),
        };
        self.state.arguments = Some(rest);
        Truth::Yes
    }

    fn unset(&mut self, arguments: &[Text], at: Span) {
        let options = Options::parse(arguments, &[], false);
        for name in &options.operands {
            match name.split_once('[') {
                _ if options.has(&["f"]) => drop(self.functions.remove(name.as_str())),
                // Arrays with holes are not modelled.
                Some((array, _)) => {
                    self.state.put(array, Value::Array(vec![Text::unknown(at, Why::Unsupported)]))
                }
                None => self.state.restore(name.to_string(), None),
            }
        }
    }

    fn set(&mut self, arguments: &[Text]) {
        if arguments.first().is_some_and(|first| !first.starts_with(['-', '+'])) {
            return self.state.arguments = Some(Rc::from(arguments));
        }
        for (index, argument) in arguments.iter().enumerate() {
            let is_option = argument.starts_with(['-', '+']) && !argument.starts_with("--");
            if argument.as_str() == "--" {
                return self.state.arguments = Some(Rc::from(&arguments[index + 1..]));
            } else if is_option
                && (argument.contains('a')
                    || arguments.get(index + 1).is_some_and(|next| next.as_str() == "allexport"))
            {
                self.state.exports_all = argument.starts_with('-');
            }
        }
    }

    fn change_folder(&mut self, arguments: &[Text]) {
        let target = Options::parse(arguments, &[], false)
            .operands
            .pop()
            .map_or_else(|| "~".to_owned(), |path| path.to_string());
        self.state.folder = match target.as_str() {
            "-" => self.run.entry.folder().to_owned(),
            _ => self
                .run
                .locate(&self.state.folder, &target)
                .unwrap_or_else(|| disk::path_in(&self.state.folder, &target)),
        };
    }

    fn read(&mut self, arguments: &[Text], at: Span) -> Truth {
        let options = Options::parse(arguments, &["a", "p", "n", "N", "t", "d", "u", "i"], false);
        let input = self.take_input();
        let is_followed = |input: &Stream| options.are_among(&["r", "a"]) && !input.text.is_gap();
        let Some(input) = input.clone().filter(is_followed) else {
            let gap =
                input.map_or_else(|| Text::unknown(at, Why::Input), |input| input.text.derive("")).derive("");
            let gap = if gap.is_gap() { gap } else { Text::unknown(at, Why::Unsupported) };
            options
                .operands
                .iter()
                .chain(options.get(&["a"]))
                .for_each(|name| self.state.set(name, gap.clone()));
            return Truth::Maybe;
        };
        let line = input.text.split_inclusive('\n').next().unwrap_or_default();
        let (separators, text) = (self.separators(), input.text.part(line.trim_end_matches(['\n', '\r'])));
        let fields = expand::split(&[Segment::Loose(text.clone())], &separators);
        options.get(&["a"]).into_iter().for_each(|name| self.state.put(name, Value::Array(fields.clone())));
        let mut rest = text.trim_matches(|c: char| c.is_whitespace() && separators.contains(c));
        for (index, name) in options.operands.iter().enumerate() {
            let is_last = index + 1 == options.operands.len();
            let (field, after) = rest
                .split_once(|c| separators.contains(c))
                .filter(|_| !is_last)
                .unwrap_or((rest, &rest[rest.len()..]));
            self.state.set(
                name,
                if text.known().is_some() || is_last && index == 0 {
                    text.part(field)
                } else {
                    text.derive("")
                },
            );
            rest = after.trim_start_matches(|c: char| c.is_whitespace() && separators.contains(c));
        }
        let has_line = line.ends_with('\n');
        self.state.input = Some(Rc::new(Stream::from(input.text.slice(line.len()..input.text.len()))));
        has_line.into()
    }

    fn getopts(&mut self, arguments: &[Text], at: Span) -> Truth {
        let has_arguments = self
            .state
            .arguments
            .as_ref()
            .is_some_and(|all| all.iter().any(|argument| argument.starts_with('-')));
        let gap = Text::unknown(at, if has_arguments { Why::Unsupported } else { Why::Input });
        arguments
            .iter()
            .skip(1)
            .map(Text::as_str)
            .chain(["OPTARG"])
            .for_each(|name| self.state.set(name, gap.clone()));
        self.state.set("OPTIND", if has_arguments { gap } else { Text::computed("1", at) });
        if has_arguments { Truth::Maybe } else { Truth::ByDefault(false) }
    }

    fn echo(&mut self, arguments: &[Text]) {
        let is_option = |word: &&Text| {
            word.strip_prefix('-')
                .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|c| "neE".contains(c)))
        };
        let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
        let has = |letter| options.iter().any(|option| option.contains(letter));
        let mut text = if has('e') { unescaped(&Text::join(words, " ")) } else { Text::join(words, " ") };
        text.push_glue(if has('n') { "" } else { "\n" });
        self.print(&text.into());
    }

    fn printf(&mut self, arguments: &[Text], at: Span) {
        let (name, arguments) = match arguments {
            [option, name, rest @ ..] if option.as_str() == "-v" => (Some(name), rest),
            [option, rest @ ..] if option.as_str() == "--" => (None, rest),
            _ => (None, arguments),
        };
        let text = arguments.split_first().and_then(|(format, values)| formatted(&unescaped(format), values));
        let text = text.unwrap_or_else(|| Text::unknown(at, Why::Unsupported));
        match name {
            Some(name) => self.state.set(name, text),
            None => self.print(&text.into()),
        }
    }
}

fn unescaped(text: &Text) -> Text {
    text.with_escapes(|escape| {
        Some(match &escape[1..] {
            "n" => Text::glue("\n"),
            "t" => Text::glue("\t"),
            "\\" => Text::glue("\\"),
            _ => Text::unknown(text.part(escape).place(), Why::Unsupported),
        })
    })
}

/// The format is used again for as long as values are left.
fn formatted(format: &Text, values: &[Text]) -> Option<Text> {
    let (mut text, mut values) = (Text::default(), values.iter());
    loop {
        let (left, mut rest) = (values.len(), format.as_str());
        while let Some((before, after)) = rest.split_once('%') {
            text.push(&format.part(before));
            match after.chars().next()? {
                '%' => text.push_glue("%"),
                's' => values.next().into_iter().for_each(|value| text.push(value)),
                'd' => text.push(values.next().filter(|value| {
                    value.parse::<u32>().is_ok_and(|number| number.to_string() == value.as_str())
                })?),
                _ => return None,
            }
            rest = &after[1..];
        }
        text.push(&format.part(rest));
        if values.len() == 0 || values.len() == left || text.weight() > crate::limits::VALUE_BYTES {
            return Some(text);
        }
    }
}
