//! Ruby's global functions, and `File`, `YAML` and `JSON`. They reach only the files that are linted.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use super::value::Value;
use super::{Invocation, Outcome, Ruby, Stop, addresses, strings};
use crate::resolve::disk;
use crate::resolve::value::Value as Data;
use crate::source::{Span, Text, Why};

/// How the keys of a data file become Ruby's.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Strings,
    Symbols,
    /// YAML's: `:name` is a symbol, and digits are a number.
    AsWritten,
}

impl Ruby<'_, '_> {
    pub(super) fn kernel_function(&mut self, call: Invocation) -> Outcome {
        let path = |path: &Path| Value::String(Text::computed(&path.to_string_lossy(), call.at));
        let own_folder = self.scope.script.path.parent().map(Path::to_owned).unwrap_or_default();
        match (call.name, call.arguments) {
            ("raise" | "fail" | "abort" | "exit", _) => self.raise(call.at),
            ("puts" | "print" | "warn", _) => Ok(Value::Nil),
            ("lambda" | "proc", []) => call.need(call.block.cloned()),
            ("block_given?", []) => Ok(Value::Bool(self.scope.block.is_some())),
            ("__dir__", []) => Ok(path(&own_folder)),
            ("Integer", [number @ Value::Integer(_)]) => Ok(number.clone()),
            // With a leading zero it would be octal.
            ("Integer", [Value::String(text)]) => {
                let number =
                    text.trim().parse::<i64>().ok().filter(|number| number.to_string() == text.trim());
                call.need(number.map(Value::Integer))
            }
            ("Array", [list @ Value::List(_)]) => Ok(list.clone()),
            ("Array", [one @ (Value::Nil | Value::String(_))]) => {
                Ok(self.list(one.known().map(|_| one.clone())))
            }
            ("format" | "sprintf", [Value::String(template), values @ ..]) => {
                strings::formatted(template, values, &[], call).map(|text| self.string(text, call.at))
            }
            ("require_relative", [Value::String(name)]) => self.require(&own_folder, name, call),
            ("require" | "load", [Value::String(name)]) => self.require(&self.working_folder(), name, call),
            _ => Err(call.unsupported()),
        }
    }

    pub(super) fn module_function(&mut self, module: &str, call: Invocation) -> Outcome {
        match (module, call.name, call.arguments) {
            ("File" | "IO", ..) => self.file_function(call),
            ("Dir", "pwd", []) => {
                Ok(Value::String(Text::computed(&self.working_folder().to_string_lossy(), call.at)))
            }
            ("YAML" | "JSON", "load_file" | "safe_load_file" | "unsafe_load_file", [path, ..]) => {
                let text = self.read(&path.text(call.at), call.at)?;
                self.parse_data(module, &text, call)
            }
            ("YAML", "load" | "safe_load" | "unsafe_load", [Value::String(text), ..])
            | ("JSON", "parse" | "load", [Value::String(text), ..]) => self.parse_data(module, text, call),
            ("IPAddr", "new", [Value::String(text)]) => call.need(addresses::parse(text)),
            ("IPAddr", "new", [Value::Integer(bits), _]) => {
                let address = u32::try_from(*bits).ok().filter(|bits| *bits >= 1 << 24).map(Ipv4Addr::from);
                call.need(
                    address.and_then(|own| addresses::parse(&Text::computed(&own.to_string(), call.at))),
                )
            }
            ("Hash", "new", []) if call.block.is_none() => Ok(self.hash(Vec::new())),
            ("Hash", "[]", [pairs]) => {
                self.items(pairs, call.at).and_then(|pairs| self.hash_of_pairs(&pairs, call))
            }
            ("Array", "new", []) => Ok(self.list([])),
            ("Array", "new", [Value::Integer(last)]) if call.block.is_some() => {
                let indices = Value::Range { first: 0, last: *last, excludes_last: true };
                self.list_method(&indices, Invocation { name: "map", arguments: &[], ..call })
            }
            ("Proc", "new", []) => call.need(call.block.cloned()),
            _ => Err(call.unsupported()),
        }
    }

    fn file_function(&mut self, call: Invocation) -> Outcome {
        let texts: Vec<Text> = call.arguments.iter().map(|argument| argument.text(call.at)).collect();
        let derived = |from: &Text, path: &Path| Value::String(from.derive(&path.to_string_lossy()));
        Ok(match (call.name, texts.as_slice()) {
            ("join", parts) => self.string(Text::join(parts, "/"), call.at),
            ("dirname", [path]) => {
                let parent =
                    Path::new(path.as_str()).parent().filter(|parent| !parent.as_os_str().is_empty());
                derived(path, parent.unwrap_or(Path::new(".")))
            }
            ("basename", [path]) => Value::String(path.part(path.rsplit('/').next().unwrap_or_default())),
            ("expand_path" | "absolute_path" | "realpath", [path, base @ ..]) if !path.starts_with('~') => {
                let folder = disk::path_in(&self.working_folder(), base.first().map_or("", Text::as_str));
                derived(&Text::join(&texts, ""), &disk::path_in(&folder, path))
            }
            ("exist?" | "exists?" | "file?" | "directory?", [path]) => {
                let path = disk::path_in(&self.working_folder(), call.need(path.known())?);
                call.need(
                    path.starts_with(self.run.workspace.root_of(self.run.entry.folder())).then_some(()),
                )?;
                let is_file = self.run.workspace.find(&path).is_some();
                Value::Bool(match call.name {
                    "file?" => is_file,
                    "directory?" => !is_file && self.run.exists(&path),
                    _ => self.run.exists(&path),
                })
            }
            ("read" | "open", [path]) if call.block.is_none() => Value::String(self.read(path, call.at)?),
            ("readlines" | "foreach", [path]) => {
                let text = self.read(path, call.at)?;
                self.string_method(&text, Invocation { name: "lines", arguments: &[], ..call })?
            }
            _ => return Err(call.unsupported()),
        })
    }

    fn working_folder(&self) -> PathBuf {
        self.run.entry.folder().to_owned()
    }

    fn read(&mut self, path: &Text, at: Span) -> Outcome<Text> {
        let file = self.run.workspace.find(&disk::path_in(&self.working_folder(), path));
        let missing = || Stop::Unknown(Text::unknown(at, Why::MissingFile));
        let text = file.and_then(|file| self.run.text_of(file)).ok_or_else(missing)?;
        self.afford(text.len() / 64, at)?;
        Ok(text)
    }

    fn require(&mut self, folder: &Path, name: &Text, call: Invocation) -> Outcome {
        let paths =
            [format!("{}.rb", name.as_str()), name.to_string()].map(|name| disk::path_in(folder, &name));
        let (file, path) =
            call.need(paths.into_iter().find_map(|path| Some((self.run.workspace.find(&path)?, path))))?;
        if call.name == "load" || !self.required.contains(&path) {
            self.required.push(path.clone());
            call.need(self.run.text_of(file).and_then(|text| self.load(text, path)))?;
            self.run.setup.used.insert(file);
        }
        Ok(Value::Bool(true))
    }

    fn parse_data(&mut self, format: &str, text: &Text, call: Invocation) -> Outcome {
        self.afford(text.len() / 16, call.at)?;
        let options = call.arguments.get(1).map(|options| self.export(options, call.at, 0));
        let keys = match options.as_ref().and_then(|options| options.get("symbolize_names")) {
            Some(Data::Bool(true)) => Keys::Symbols,
            _ if format == "YAML" => Keys::AsWritten,
            _ => Keys::Strings,
        };
        let root = call.need(self.run.first_root(text))?;
        self.import(&Data::of_node(self.run.sources, &root), keys, call.at)
    }

    fn import(&mut self, data: &Data, keys: Keys, at: Span) -> Outcome {
        self.afford(1, at)?;
        Ok(match data {
            Data::Null => Value::Nil,
            Data::Bool(flag) => Value::Bool(*flag),
            Data::Number(text) => {
                number(text).unwrap_or_else(|| Value::unknown(text.place(), Why::Unsupported))
            }
            // Ruby's YAML takes these for truths unless they are quoted, which is no longer known here.
            Data::String(text) if ["yes", "no", "on", "off"].contains(&text.to_lowercase().as_str()) => {
                Value::unknown(text.place(), Why::Unsupported)
            }
            Data::String(text) => Value::String(text.clone()),
            Data::Unknown(gap) => Value::Unknown(gap.clone()),
            Data::List(items) => {
                let items: Outcome<Vec<_>> = items.iter().map(|item| self.import(item, keys, at)).collect();
                self.list(items?)
            }
            Data::Map(entries) => {
                let entry =
                    |(name, value): &(Text, Data)| Ok((key(name, keys), self.import(value, keys, at)?));
                let entries: Outcome<Vec<_>> = entries.iter().map(entry).collect();
                self.hash(entries?)
            }
        })
    }
}

fn number(text: &Text) -> Option<Value> {
    match text.parse::<i64>() {
        Ok(number) => (number.to_string() == text.as_str()).then_some(Value::Integer(number)),
        Err(_) => text.parse().ok().filter(|_| text.contains('.')).map(Value::Float),
    }
}

fn key(name: &Text, keys: Keys) -> Value {
    match (keys, name.strip_prefix(':'), number(name)) {
        (Keys::Symbols, ..) => Value::Symbol(name.clone()),
        (Keys::AsWritten, Some(symbol), _) => Value::Symbol(name.part(symbol)),
        (Keys::AsWritten, _, Some(number @ Value::Integer(_))) => number,
        _ => Value::String(name.clone()),
    }
}
