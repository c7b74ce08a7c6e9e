//! Roles: where they stand, what they depend on, and the variables that they bring.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::files::layer_of;
use super::play::{Player, Turn};
use super::task;
use super::variables::Context;
use crate::resolve::value::Value;
use crate::source;

/// Any other key of a role's entry is a parameter.
const KEYWORDS: [&str; 10] = [
    "role",
    "name",
    "vars",
    "when",
    "tags",
    "become",
    "become_user",
    "environment",
    "delegate_to",
    "run_once",
];
const PARTS: [&str; 7] = ["tasks", "templates", "files", "defaults", "vars", "handlers", "meta"];

impl Player<'_, '_, '_> {
    pub(super) fn find_role(&self, name: &str, context: &Context) -> Option<PathBuf> {
        let (workspace, own) = (self.run.workspace, &self.site.playbook_folder);
        let is_role =
            |path: &PathBuf| PARTS.iter().any(|part| workspace.below(&path.join(part)).next().is_some());
        let usual =
            [own.join("roles")].into_iter().chain(self.site.files.configured_paths(own, "roles_path"));
        let beside =
            context.role.iter().filter_map(|role| role.parent()).chain([own.as_path()]).map(Path::to_owned);
        // The caller may set the path, and a collection's role may stand in this repository.
        let above = own
            .ancestors()
            .take_while(|above| above.starts_with(workspace.root_of(own)))
            .map(|above| above.join("roles"));
        let folders = usual.chain(beside).chain(above).collect_vec();
        let names = [name, name.rsplit('.').next()?];
        itertools::iproduct!(names, &folders)
            .map(|(name, folder)| source::normalised(&folder.join(name)))
            .find(is_role)
    }

    fn role_of(&mut self, entry: &Value, context: &Context) -> Option<PathBuf> {
        let host = self.play.hosts.first().copied().unwrap_or_else(|| self.localhost());
        let name = self.fill(context, host, task::argument(entry, &["role", "name"]).unwrap_or(entry));
        self.find_role(name.known()?, context)
    }

    fn dependencies(&self, role: &Path) -> Value {
        self.site.files.variables(&role.join("meta/main")).get("dependencies").cloned().unwrap_or(Value::Null)
    }

    /// The role after all that it depends on.
    fn with_dependencies(&mut self, role: &Path, context: &Context) -> Vec<PathBuf> {
        let (mut roles, mut done) = (vec![role.to_owned()], 0);
        while let Some(role) = roles.get(done).cloned() {
            let entries = self.dependencies(&role);
            let inner = Context { role: Some(role), ..context.clone() };
            for entry in entries.items().iter().rev() {
                roles.extend(self.role_of(entry, &inner).filter(|other| !roles.contains(other)));
            }
            done += 1;
        }
        roles.reverse();
        roles
    }

    /// Lets the whole play see the variables of an entry under `roles`.
    pub(super) fn lend(&mut self, entry: &Value, context: &Context) {
        self.role_of(entry, context).into_iter().for_each(|role| self.lend_role(&role, context));
    }

    pub(super) fn lend_role(&mut self, role: &Path, context: &Context) {
        for role in self.with_dependencies(role, context) {
            self.play.lent_defaults.push(self.site.files.variables(&role.join("defaults/main")));
            self.play.lent_variables.push(self.site.files.variables(&role.join("vars/main")));
        }
    }

    /// A play's own context, with what its roles have lent so far.
    pub(super) fn with_lent(&self, context: &Context) -> Context {
        let mut context = context.clone();
        context.defaults.extend(self.play.lent_defaults.iter().cloned());
        context.variables.extend(self.play.lent_variables.iter().cloned());
        context
    }

    /// The context of a role's tasks. Its files count as used, whichever of its tasks run.
    pub(super) fn enter_role(&mut self, role: &Path, options: &Value, outer: &Context) -> Context {
        let mut context = Context { role: Some(role.to_owned()), ..outer.clone() };
        for own in self.with_dependencies(role, outer) {
            for part in PARTS {
                self.run.setup.used.extend(self.site.files.below(&own.join(part)).iter());
            }
            let mut layer = |part: &str| {
                let chosen =
                    options.get(&format!("{part}_from")).and_then(Value::known).filter(|_| own == role);
                self.site.files.load_variables(self.run, &own.join(part).join(chosen.unwrap_or("main")))
            };
            context.defaults.push(layer("defaults"));
            context.variables.push(layer("vars"));
            // No handler is followed, but Ansible stops if they do not parse.
            layer("handlers");
        }
        context
    }

    /// Follows an entry under `roles` or `dependencies`.
    pub(super) fn role_entry(&mut self, entry: &Value, outer: &Context, turns: &[Turn]) {
        let Some(role) = self.role_of(entry, outer) else { return };
        let parameters = entry.entries().iter().filter(|(key, _)| !KEYWORDS.contains(&key.as_str()));
        let parameters = layer_of(&Value::map(parameters.cloned()));
        let is_plain = parameters.is_empty() && task::argument(entry, &["vars", "when"]).is_none();
        if is_plain && !self.play.plain_roles.insert(role.clone()) {
            return;
        }
        let mut context = self.enter_role(&role, &Value::Null, outer);
        context.variables.extend(entry.get("vars").map(layer_of));
        context.environment.extend(entry.get("environment").cloned());
        context.parameters.push(parameters);
        let turns = turns.iter().filter_map(|turn| self.admit(entry, &context, turn)).collect_vec();
        self.role_tasks(&role, "main", &context, &turns);
    }

    pub(super) fn role_tasks(&mut self, role: &Path, file: &str, context: &Context, turns: &[Turn]) {
        let path = role.join("tasks").join(file);
        if turns.is_empty() || self.finished_roles.contains(&path) {
            return;
        }
        self.roles.insert(path.clone());
        if let Some(meta) = self.site.files.find(&role.join("meta/main")) {
            let entries = self.dependencies(role);
            self.inside(meta, |player, _| {
                entries.items().iter().for_each(|entry| player.role_entry(entry, context, turns))
            });
        }
        self.site.files.find(&path).into_iter().for_each(|id| self.task_file(id, context, turns));
    }
}
