//! What users tell lint itself: `.kubeplumb.yaml`, and `# kubeplumb:` comments.

mod comments;
mod file;
mod paths;

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

pub use comments::read_comments;
pub use file::{FILE_NAMES, Settings, is_settings};
pub use paths::{PathIndex, Paths};

use crate::finding::Severity;
use crate::rules;
use crate::source::{Source, Span};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Level {
    Ignore,
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Ignore => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

/// Turns one rule off, or changes its level, in some places.
#[derive(Clone)]
pub struct Override {
    pub rule: &'static str,
    pub level: Level,
    /// Where the rule is named.
    pub at: Span,
    pub scope: Scope,
}

#[derive(Clone)]
pub enum Scope {
    /// These bytes of the file that holds the comment.
    Text(Range<usize>),
    Paths(Paths),
}

impl Override {
    pub fn covers(&self, source: &Source, span: Span) -> bool {
        match &self.scope {
            Scope::Text(range) => span.file == self.at.file && range.contains(&span.range().start),
            Scope::Paths(paths) => paths.hold(&source.path),
        }
    }
}

fn changeable_rule(name: &str) -> Result<&'static str, String> {
    let rule = rules::find(name)?;
    let guards_own_file = rule.name.starts_with("spec/") || rule.name == rules::INVALID_SETTINGS.name;
    if guards_own_file && rule.severity == Severity::Error {
        return Err(format!("the level of `{}` cannot be changed", rule.name));
    }
    Ok(rule.name)
}
