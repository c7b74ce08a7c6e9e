//! yq's assignments, deletions and plain look-ups.

use super::disk::Stream;
use super::patch::{self, Step};
use super::run::Run;
use crate::source::{Span, Text, Why};
use crate::syntax::yaml::{self, Yaml};
use crate::tree::Node;

pub struct Expression<'a> {
    pub text: &'a Text,
    /// The value of an environment variable.
    pub variable: &'a dyn Fn(&str) -> Text,
    pub at: Span,
}

impl Expression<'_> {
    pub fn apply(&self, run: &mut Run, input: Stream) -> Stream {
        let yaml = Yaml::parse(run.sources, &input.text, false);
        let is_affordable = run.spend(input.text.len() / 128, || self.at);
        let is_followed = is_affordable && yaml.is_whole() && yaml.roots().next().is_some();
        let outputs: Option<Vec<Text>> = yaml.roots().map(|root| self.evaluate(run, root.clone())).collect();
        match outputs.filter(|_| is_followed) {
            Some(outputs) => {
                let separator =
                    if outputs.iter().any(|output| output.trim().contains('\n')) { "---\n" } else { "" };
                input.with_text(Text::join(outputs.iter().filter(|output| !output.is_empty()), separator))
            }
            None => input.lost(self.at, Why::Edit),
        }
    }

    fn evaluate(&self, run: &Run, mut root: Node) -> Option<Text> {
        for stage in split(self.text, '|') {
            if let Some(path) = stage.strip_prefix("del(").and_then(|rest| rest.strip_suffix(')')) {
                patch::remove(&mut root, &steps(path)?)?;
            } else if let Some(test) = stage
                .strip_prefix("select(")
                .and_then(|rest| rest.strip_suffix(')'))
                .filter(|_| split(stage, '.').len() == 1)
            {
                if !holds(&root, test)? {
                    return Some(Text::default());
                }
            } else if let [target, value] = split(stage, '=')[..] {
                self.assign(run, &mut root, target, value)?;
            } else {
                root = look_up(&root, stage)?.clone();
            }
        }
        Some(match yaml::text_of(run.sources, &root) {
            Some(scalar) => scalar.with_line_end(),
            None => yaml::write(run.sources, &root),
        })
    }

    fn assign(&self, run: &Run, root: &mut Node, target: &str, value: &str) -> Option<()> {
        let (target, appends) =
            target.strip_suffix('+').map_or((target, false), |target| (target.trim(), true));
        let mut path =
            target.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(target).trim();
        if let Some(rest) = path.strip_prefix("select(") {
            let (test, after) = rest.split_once(')')?;
            if !holds(root, test)? {
                return Some(());
            }
            path = after.trim_start_matches([' ', '|']);
        }
        let value = self.value(run, value).unwrap_or_else(|| {
            let gap = Text::unknown(self.text.part(value).place(), Why::Edit);
            Node::of_text(run.sources, &gap)
        });
        let place = patch::descend(root, &steps(path)?, run.sources.place(&self.text.part(path)))?;
        match (appends, value.is_list()) {
            (false, _) => *place = value,
            (true, true) => value.items().iter().for_each(|item| place.push(item.clone())),
            (true, false) if place.is_list() => place.push(value),
            (true, false) => return None,
        }
        Some(())
    }

    fn value(&self, run: &Run, written: &str) -> Option<Node> {
        let call = |function: &str| {
            written.strip_prefix(function)?.strip_suffix(')').filter(|name| crate::syntax::is_name(name))
        };
        let variable = |name| (self.variable)(name).used_at(self.text.part(written).place());
        if let Some(text) = call("strenv(").map(variable) {
            return Some(Node::of_text(run.sources, &text));
        }
        let is_literal =
            !written.starts_with('.') && !written.contains('(') && split(written, '+').len() == 1;
        let text = call("env(").map(variable).or_else(|| is_literal.then(|| self.text.part(written)))?;
        yaml::first_root(run.sources, &text)
    }
}

/// The trimmed parts between separators that stand outside quotes and brackets. `==` and `|=` are no separators.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, c) in text.char_indices() {
        is_quoted ^= c == '"';
        depth += i32::from(!is_quoted && "([{".contains(c)) - i32::from(!is_quoted && ")]}".contains(c));
        let is_operator = text[at + c.len_utf8()..].starts_with('=') || text[..at].ends_with('=');
        if c == separator && depth == 0 && !is_quoted && !is_operator {
            parts.push(text[start..at].trim().trim_end_matches('|').trim_end());
            start = at + 1;
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// `.a.b[0]."c.d"`
fn steps(path: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for part in split(path.trim().strip_prefix('.')?, '.').into_iter().filter(|part| !part.is_empty()) {
        for name in part.split('[').filter(|name| !name.is_empty()) {
            let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            let inner = name.strip_suffix(']');
            steps.push(match (inner.map(str::parse), inner.unwrap_or(name).strip_prefix('"')) {
                (Some(Ok(index)), _) => Step::Index(index),
                (_, Some(quoted)) => Step::Key(quoted.strip_suffix('"')?.to_owned()),
                (None, _) if is_plain(name) => Step::Key(name.to_owned()),
                _ => return None,
            });
        }
    }
    Some(steps).filter(|steps| steps.len() < crate::limits::NESTING)
}

fn look_up<'a>(root: &'a Node, path: &str) -> Option<&'a Node> {
    steps(path)?.iter().try_fold(root, |node, step| match step {
        Step::Key(key) => Some(&node.entry(key)?.node),
        Step::Index(index) => node.items().get(*index),
        _ => None,
    })
}

/// `.kind == "ConfigMap"`, perhaps with more after `and`.
fn holds(root: &Node, test: &str) -> Option<bool> {
    let is_equal = |comparison: &str| {
        let (path, wanted) = comparison.split_once("==")?;
        let wanted = wanted
            .trim()
            .strip_prefix('"')?
            .strip_suffix('"')
            .filter(|wanted| !wanted.contains(['"', '*']))?;
        steps(path)?;
        Some(look_up(root, path).and_then(Node::text) == Some(wanted))
    };
    test.split(" and ").try_fold(true, |all, comparison| Some(is_equal(comparison)? && all))
}
