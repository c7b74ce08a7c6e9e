//! The modules that write files and run commands.

use std::path::{Path, PathBuf};

use super::control::Step;
use super::edit;
use super::play::Player;
use super::task::{self, Call, FREE_FORM, Module};
use super::variables::Context;
use crate::document::{Document, TELLING_KEYS};
use crate::resolve::branch::Branch;
use crate::resolve::disk::{self, Stream};
use crate::resolve::shell::{self, Shell};
use crate::resolve::value::Value;
use crate::resolve::{has_extension, jinja, stock};
use crate::source::{GAP, Text, Why};
use crate::syntax::yaml;
use crate::workspace::File;

/// Whether text is worth following in search of `kubeadm init`.
pub(super) fn may_init(text: &str) -> bool {
    text.contains("kubeadm") && text.contains(" init")
}

/// A command without these, or one of the shell's keywords, changes nothing that we read.
const COMMAND_MARKS: [&str; 9] = ["{{", ".yaml", ".yml", ".json", ".sh", ".conf", "sed ", "helm", "./"];
/// Other files may read files of these kinds, whatever is in them.
const READ_EXTENSIONS: [&str; 6] = ["yaml", "yml", "json", "sh", "env", "conflist"];

impl Call {
    pub(super) fn may_matter(&self) -> bool {
        let has_mark =
            |text: &Text| shell::has_keyword(text) || COMMAND_MARKS.iter().any(|mark| text.contains(mark));
        !matches!(self.module, Module::Shell | Module::Command) || self.arguments.any_text(&has_mark)
    }
}

fn is_ours(text: &str) -> bool {
    shell::has_keyword(text) || TELLING_KEYS.iter().any(|key| text.contains(key))
}

impl Player<'_, '_, '_> {
    pub(super) fn act(&mut self, step: &Step) {
        let folder = self.run.entry.folder().to_owned();
        self.calls.insert(step.call.at);
        match step.call.module {
            Module::AddHost => self.add_host(step),
            Module::GroupBy => self.group_by(step),
            Module::Template | Module::Copy => self.copy(step),
            Module::Shell | Module::Command | Module::Script => self.command(step),
            _ if self.is_trial => None,
            Module::GetUrl => self.download(step),
            Module::Replace | Module::Lineinfile | Module::Blockinfile => {
                edit::apply(self.run, &folder, step.call.module, &step.arguments, step.call.at)
            }
            Module::K8s | Module::K8sJsonPatch => self.objects(step),
            Module::Helm => self.release(step),
            _ => None,
        };
    }

    /// A template is accounted for also where its task does not run.
    pub(super) fn use_named_file(&mut self, call: &Call, context: &Context) {
        let kind = match call.module {
            Module::Template => "templates",
            Module::Copy => "files",
            _ => return,
        };
        let path =
            call.written("src").and_then(Value::known).and_then(|path| context.locate(self.run, kind, path));
        self.run.setup.used.extend(path.and_then(|path| self.run.workspace.find(&path)));
    }

    /// A file of the machine that runs Ansible.
    pub(super) fn local_file(&self, step: &Step, kind: &str, path: &Text) -> Stream {
        let found =
            step.context.locate(self.run, kind, path).map(|found| path.derive(&found.to_string_lossy()));
        self.run.read(&self.site.playbook_folder, found.as_ref().unwrap_or(path))
    }

    pub(super) fn rendered(&mut self, step: &Step, file: Stream) -> Stream {
        let text =
            jinja::render(self.run, &mut self.site.variables(step.context, step.turn.host), &file.text);
        file.with_text(text)
    }

    /// A value as the text of a file.
    pub(super) fn written_out(&self, step: &Step, value: &Value) -> Text {
        let sources = self.run.sources;
        value.text().cloned().unwrap_or_else(|| yaml::write(sources, &value.to_node(sources, step.call.at)))
    }

    fn copy(&mut self, step: &Step) -> Option<()> {
        let target = task::text(&step.arguments, &["dest"])?;
        if let Some(content) = task::argument(&step.arguments, &["content"]) {
            let text = self.written_out(step, content);
            let path = self.target(target, "");
            return (is_ours(&text) || has_extension(target, &READ_EXTENSIONS))
                .then(|| self.put(step, path, text.into()));
        }
        let source = task::text(&step.arguments, &["src"])?;
        let source = &self.newest_template(step, source).unwrap_or_else(|| source.clone());
        let is_template = step.call.module == Module::Template;
        if !is_template && self.copy_folder(step, source, target).is_some() {
            return Some(());
        }
        let mut file = match task::is_on(&step.arguments, "remote_src") {
            true => self.run.read(self.run.entry.folder(), source),
            false => self.local_file(step, if is_template { "templates" } else { "files" }, source),
        };
        self.run.setup.used.extend(&file.files);
        let path = self.target(target, source);
        let name = path.file_name()?.to_string_lossy();
        let is_read =
            is_ours(&file.text) || ["resolv", "kube", "haproxy"].iter().any(|part| name.contains(part));
        let trial_skips_it = self.is_trial && !may_init(&file.text);
        if trial_skips_it || !(is_read || has_extension(&name, &READ_EXTENSIONS)) {
            return None;
        }
        if is_template {
            file = self.rendered(step, file);
        }
        // Its source counts as used, so the copy is read in its stead.
        file.is_changed = is_read && !file.text.is_gap();
        self.put(step, path, file);
        Some(())
    }

    /// Where a fact chooses between templates, as between those for each API version, the last by name is taken.
    fn newest_template(&mut self, step: &Step, source: &Text) -> Option<Text> {
        let is_by_fact = source.gaps().all(|(_, why)| matches!(why, Why::Fact | Why::Branch));
        let (folder, name) = source.rsplit_once('/').unwrap_or((".", source));
        let (start, end) = name.split_once(GAP).filter(|(start, _)| is_by_fact && !start.is_empty())?;
        let folder = step.context.locate(self.run, "templates", folder)?;
        let fits = |file: &&File| file.name().starts_with(start) && file.name().ends_with(end);
        let file = self.run.workspace.below(&folder).filter(fits).last()?;
        self.guessed.insert(file.id);
        Some(Text::computed(&file.absolute.to_string_lossy(), source.place()))
    }

    fn copy_folder(&mut self, step: &Step, source: &Text, target: &Text) -> Option<()> {
        let folder = step.context.locate(self.run, "files", source)?;
        let base = if source.ends_with('/') { folder.as_path() } else { folder.parent()? };
        let inside = Some(self.run.list(&folder, true)).filter(|inside| !inside.is_empty())?;
        for path in inside {
            let mut file = self.run.read(base, &source.derive(&path.to_string_lossy()));
            file.is_changed = is_ours(&file.text);
            let path = disk::path_in(self.run.entry.folder(), target).join(path.strip_prefix(base).ok()?);
            self.run.write(path, file);
        }
        Some(())
    }

    fn download(&mut self, step: &Step) -> Option<()> {
        let (url, target) = (task::text(&step.arguments, &["url"])?, task::text(&step.arguments, &["dest"])?);
        self.put(step, self.target(target, url), stock::download(url));
        Some(())
    }

    /// Where a file lands, as `dest` may name a folder.
    fn target(&self, target: &Text, source: &str) -> PathBuf {
        let path = disk::path_in(self.run.entry.folder(), target);
        let name = source.rsplit('/').next().unwrap_or_default();
        let is_folder = target.ends_with('/')
            || (path.extension().is_none()
                && has_extension(name, &READ_EXTENSIONS)
                && !name.ends_with(".j2")
                && !name.ends_with(".sh")
                && !target.is_gap());
        if is_folder { path.join(name) } else { path }
    }

    /// Where an undecided task writes over another's file, the host has either.
    fn put(&mut self, step: &Step, path: PathBuf, file: Stream) {
        let is_rewritten = !file.text.is_gap() && !self.written.insert((step.turn.host, path.clone()));
        let before = step.turn.guard.filter(|_| is_rewritten).map(|test| (test, self.run.disk.clone()));
        self.run.write(path, file);
        if let Some((test, before)) = before {
            let after = std::mem::take(&mut self.run.disk);
            self.run.disk = self.run.merge_disks(&Branch::either(test), after, before);
        }
    }

    fn command(&mut self, step: &Step) -> Option<()> {
        let mut script = self.command_line(step)?;
        let changes_cluster = ["kubectl ", "helm "].iter().any(|program| script.starts_with(program));
        let trial_skips_it = self.is_trial
            && step.call.module != Module::Script
            && !["init", ".sh"].iter().any(|mark| script.contains(mark));
        if trial_skips_it
            || changes_cluster && !self.cluster_commands.insert((step.call.at, script.to_string()))
        {
            return None;
        }
        if let Some(input) = task::argument(&step.arguments, &["stdin"]) {
            let input = shell::quoted(&self.written_out(step, input));
            script = Text::join([&Text::glue("{"), &script, &Text::glue("\n} <<<"), &input], " ");
        }
        if let Some(folder) = task::text(&step.arguments, &["chdir"]) {
            script = Text::join([&Text::glue("cd "), &shell::quoted(folder), &Text::glue("\n"), &script], "");
        }
        let maps =
            self.fill(step.context, step.turn.host, &step.context.environment.iter().cloned().collect());
        let maps = maps.items().iter().flat_map(task::one_or_many).flat_map(Value::entries);
        let environment = maps.filter_map(|(name, value)| Some((name.to_string(), value.text()?.clone())));

        let before = self.run.setup.documents.len();
        Shell::new(self.run).exporting(environment).run_inline(&script);
        if self.run.setup.documents[before..].iter().any(Document::is_init) {
            // A cluster has one first node. A later `kubeadm init` is a retry, or is guarded by what we cannot see.
            match self.init {
                Some(_) => self.run.setup.documents.truncate(before),
                None => self.init = Some(step.call.at),
            }
        }
        Some(())
    }

    fn command_line(&self, step: &Step) -> Option<Text> {
        if let Some(arguments) = task::argument(&step.arguments, &["argv"]) {
            let word = |word: &Value| {
                shell::quoted(
                    &word.text().cloned().unwrap_or_else(|| Text::unknown(step.call.at, Why::Unsupported)),
                )
            };
            return Some(Text::join(&task::one_or_many(arguments).iter().map(word).collect::<Vec<_>>(), " "));
        }
        let line = task::text(&step.arguments, &[FREE_FORM, "cmd"])?;
        let line = line.part(line.trim_start());
        Some(match step.call.module {
            Module::Script => {
                let name = line.split_whitespace().next()?;
                let found = step.context.locate(self.run, "files", name);
                let path =
                    line.part(name).derive(&found.as_deref().unwrap_or(Path::new(name)).to_string_lossy());
                Text::join(
                    [&Text::glue("bash "), &shell::quoted(&path), &line.slice(name.len()..line.len())],
                    "",
                )
            }
            // No shell reads it, so the end of a line only ends a word.
            Module::Command if !line.contains("-c ") => {
                let ends = line.match_indices('\n').filter(|(at, _)| !line[..*at].ends_with('\\'));
                line.spliced(ends.map(|(at, _)| (at..at + 1, Text::glue(" "))))
            }
            _ => line,
        })
    }
}
