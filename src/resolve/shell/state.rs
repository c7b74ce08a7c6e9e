//! What a shell remembers, and what is left of that after a branch.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;

use crate::resolve::branch::Branch;
use crate::resolve::disk::Stream;
use crate::resolve::run::Run;
use crate::source::{GAP, Text, Why};

#[derive(Clone, PartialEq)]
pub enum Value {
    Scalar(Text),
    /// An item that is a gap may stand for any number of items.
    Array(Vec<Text>),
    Map(Vec<(Text, Text)>),
}

#[derive(Clone)]
pub struct Variable {
    pub value: Value,
    pub is_exported: bool,
}

/// Shared until written to, as every branch and subshell takes a copy.
pub type Variables = Rc<BTreeMap<String, Rc<Variable>>>;

#[derive(Clone)]
pub struct State {
    pub variables: Variables,
    /// `None` where the caller's are not known.
    pub arguments: Option<Rc<[Text]>>,
    pub folder: PathBuf,
    pub input: Option<Rc<Stream>>,
    /// `None` while nothing reads it.
    pub output: Option<Rc<Stream>>,
    /// `set -a`
    pub exports_all: bool,
}

impl Value {
    pub fn items(&self) -> Vec<Text> {
        match self {
            Self::Scalar(text) => vec![text.clone()],
            Self::Array(items) => items.clone(),
            Self::Map(entries) => entries.iter().map(|(_, value)| value.clone()).collect(),
        }
    }

    fn overridable(&self) -> Self {
        match self {
            Self::Scalar(text) => Self::Scalar(text.clone().overridable()),
            other => other.clone(),
        }
    }
}

impl State {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            variables: Rc::default(),
            arguments: None,
            folder: folder.to_owned(),
            input: None,
            output: None,
            exports_all: false,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.variables.get(name).map(|variable| &variable.value)
    }

    pub fn scalar(&self, name: &str) -> Option<Text> {
        self.get(name)?.items().into_iter().next()
    }

    pub fn scalars(&self) -> impl Iterator<Item = (&str, &Text)> {
        self.variables.iter().filter_map(|(name, variable)| match &variable.value {
            Value::Scalar(text) => Some((name.as_str(), text)),
            _ => None,
        })
    }

    pub fn exported(&self) -> impl Iterator<Item = (&str, &Text)> {
        self.scalars().filter(|(name, _)| self.variables[*name].is_exported)
    }

    pub fn set(&mut self, name: &str, text: Text) {
        self.put(name, Value::Scalar(text));
    }

    pub fn put(&mut self, name: &str, value: Value) {
        let is_exported = self.exports_all || self.variables.get(name).is_some_and(|old| old.is_exported);
        self.restore(name.to_owned(), Some(Rc::new(Variable { value, is_exported })));
    }

    pub fn export(&mut self, name: &str) {
        Rc::make_mut(&mut self.variables)
            .get_mut(name)
            .into_iter()
            .for_each(|variable| Rc::make_mut(variable).is_exported = true);
    }

    pub fn restore(&mut self, name: String, variable: Option<Rc<Variable>>) {
        let variables = Rc::make_mut(&mut self.variables);
        drop(match variable {
            Some(variable) => variables.insert(name, variable),
            None => variables.remove(&name),
        });
    }

    /// The names whose values differ from those among `others`.
    fn changes(&self, others: &Variables) -> Vec<String> {
        if Rc::ptr_eq(&self.variables, others) {
            return Vec::new();
        }
        let differs = |name: &&String| match (self.variables.get(*name), others.get(*name)) {
            (Some(own), Some(other)) => !Rc::ptr_eq(own, other) && own.value != other.value,
            _ => true,
        };
        self.variables.keys().merge(others.keys()).dedup().filter(differs).cloned().collect()
    }

    pub fn forget_changes(&mut self, earlier: &Variables, gap: &Text) {
        self.changes(earlier).into_iter().for_each(|name| self.set(&name, gap.clone()));
    }

    /// Marks what another arm, which the caller could choose, would have made different.
    /// An empty value that the caller can fill is one that the caller is meant to fill.
    pub fn mark_overridable(&mut self, other: &Self) {
        for name in self.changes(&other.variables) {
            let from_caller = other
                .scalar(&name)
                .filter(|text| text.gaps().any(|(_, why)| matches!(why, Why::Input | Why::Branch)));
            let own = match (self.get(&name), from_caller) {
                (Some(Value::Scalar(own)), Some(given)) if own.is_empty() && given.is_gap() => {
                    Some(Value::Scalar(given))
                }
                (own, _) => own.map(Value::overridable),
            };
            own.into_iter().for_each(|value| self.put(&name, value));
        }
    }

    /// The state after either of two arms.
    pub fn merge(mut self, other: &Self, branch: &Branch, run: &mut Run) -> Self {
        let gap = Text::unknown(branch.test, Why::Branch);
        let merge_items = |run: &mut Run, own: &[Text], others: &[Text]| {
            let same = own.iter().zip(others).take_while(|(one, other)| one == other).count();
            run.merge(branch, &Text::join(&own[same..], "_"), &Text::join(&others[same..], "_"));
            own[..same].iter().cloned().chain((own != others).then(|| gap.clone())).collect_vec()
        };
        for name in self.changes(&other.variables) {
            let [own, others] = [&self, other]
                .map(|state| state.get(&name).cloned().unwrap_or(Value::Scalar(Text::default())));
            let value = match (own, others) {
                (Value::Scalar(own), Value::Scalar(others)) if own != others => {
                    Value::Scalar(run.merge(branch, &own, &others))
                }
                (Value::Scalar(_), Value::Scalar(_)) => Value::Scalar(gap.clone()),
                (own, others) => Value::Array(merge_items(run, &own.items(), &others.items())),
            };
            self.put(&name, value);
            if other.variables.get(&name).is_some_and(|variable| variable.is_exported) {
                self.export(&name);
            }
        }
        if self.arguments != other.arguments {
            self.arguments = Some(Rc::from([gap.clone()]));
        }
        if self.folder != other.folder {
            self.folder = Path::new("/").join(GAP.to_string());
        }
        if let (Some(own), Some(others)) = (&mut self.output, &other.output)
            && !Rc::ptr_eq(own, others)
        {
            let text = run.merge(branch, &own.text, &others.text);
            let own = Rc::make_mut(own);
            own.push(others);
            own.text = text;
        }
        self
    }
}
