//! Two plans, and all that differs between them.

use anyhow::Result;

use super::earlier::Knowledge;
use super::files::Files;
use super::fleet::Fleet;
use super::keys::Keys;
use super::settings::{Difference, Document, FlatSettings};
use crate::model::Model;
use crate::plan::Plan;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub plan: &'a Plan<'a>,
    pub model: &'a Model<'a>,
}

pub struct Comparison<'a> {
    pub old: &'a Plan<'a>,
    pub new: &'a Plan<'a>,
    pub fleet: Fleet<'a>,
    pub keys: Keys<'a>,
    pub files: Files,
    pub old_settings: FlatSettings,
    pub new_settings: FlatSettings,
    /// Whether the old spec is the user's own, so that a key which differs is one that they changed.
    pub has_both_specs: bool,
    differences: Vec<Difference>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: Side<'a>, new: Side<'a>, knowledge: &Knowledge) -> Result<Self> {
        let fleet = Fleet::new(old.plan, new.plan);
        let keys = Keys::new(old.plan, new.plan, &fleet);
        let files = Files::new(old, new, &fleet, &keys.nodes())?;
        let (mut old_settings, new_settings) =
            (FlatSettings::of_plan(old.plan), FlatSettings::of_plan(new.plan));
        if let Knowledge::Observed(seen) = knowledge {
            seen.correct(&mut old_settings, new.plan);
        }
        Ok(Self {
            old: old.plan,
            new: new.plan,
            differences: old_settings.differences(&new_settings),
            has_both_specs: matches!(knowledge, Knowledge::Spec),
            fleet,
            keys,
            files,
            old_settings,
            new_settings,
        })
    }

    /// The settings at or below a path that differ.
    pub fn differences(&self, document: Document, path: &str) -> Vec<&Difference> {
        let is_below = |own: &&Difference| own.document == document && own.below(path).is_some();
        self.differences.iter().filter(is_below).collect()
    }

    /// The first of these keys that differs, or else the last.
    pub fn blame(&self, keys: &[&'static str]) -> &'static str {
        keys.iter().find(|key| self.keys.has(key)).or(keys.last()).copied().unwrap_or_default()
    }
}
