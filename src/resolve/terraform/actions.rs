//! What the resources do: the files that they write, the scripts that they run, and what they install.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::resource::{Provisioner, Resource, one_or_many};
use super::{functions, providers, release, values};
use crate::document::{Doubt, Usage};
use crate::resolve::branch::Branch;
use crate::resolve::disk::{self, Stream};
use crate::resolve::run::Run;
use crate::resolve::shell::{self, Shell};
use crate::resolve::value::Value;
use crate::resolve::{cloud_init, has_keyword};
use crate::source::{Span, Text};

/// Text with the templates and scripts that it was made from.
pub fn stream(run: &Run, text: &Text) -> Stream {
    let mut stream = Stream::from(text.clone());
    stream.files =
        text.files().unique().filter(|file| !super::is_own(run.workspace.file(*file).name())).collect();
    stream
}

#[derive(Clone, Copy)]
pub enum Stage {
    LocalFiles,
    /// Another resource may run what one uploads.
    Uploads,
    Boot,
    Provision,
    Install,
    /// Scripts and manifests that are handed on in ways that we do not know, as through a bucket.
    Leftovers,
}

pub const STAGES: [Stage; 6] =
    [Stage::LocalFiles, Stage::Uploads, Stage::Boot, Stage::Provision, Stage::Install, Stage::Leftovers];

pub struct Actions<'r, 'a> {
    pub run: &'r mut Run<'a>,
    /// The root module's, against which paths are taken.
    folder: PathBuf,
    /// The texts that were followed. Many machines boot with the same.
    seen: HashSet<String>,
}

impl<'r, 'a> Actions<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>) -> Self {
        Self { folder: run.entry.folder().to_owned(), run, seen: HashSet::new() }
    }

    pub fn take(&mut self, resource: &Resource, stage: Stage) {
        if let Some(test) = resource.doubt {
            self.run.enter(&Branch::either(test), 0, Doubt::Open);
        }
        match stage {
            Stage::LocalFiles => _ = self.write_local_file(resource),
            Stage::Uploads => resource.provisioners.iter().for_each(|own| _ = self.upload(own)),
            Stage::Boot => self.user_data(resource).iter().for_each(|text| self.boot(text)),
            Stage::Provision => resource.provisioners.iter().for_each(|own| self.provision(own)),
            Stage::Install => _ = self.install(resource),
            Stage::Leftovers => self.leftovers(resource),
        }
        if resource.doubt.is_some() {
            self.run.leave();
        }
    }

    fn plain(&self, text: &Text) -> Text {
        self.run.decoded(text).unwrap_or_else(|| text.clone())
    }

    fn write(&mut self, path: PathBuf, content: &Text) {
        if !content.is_gap() {
            self.seen.insert(content.to_string());
            self.run.write(path, stream(self.run, content));
        }
    }

    fn write_local_file(&mut self, resource: &Resource) -> Option<()> {
        ["local_file", "local_sensitive_file"].contains(&resource.kind()).then_some(())?;
        let content =
            ["content", "sensitive_content", "content_base64"].iter().find_map(|key| resource.text(key))?;
        let content = self.plain(content);
        let path = disk::path_in(&self.folder, resource.text("filename")?);
        // A machine may yet boot with it, so it does not count as seen.
        (!content.is_gap()).then(|| self.run.write(path, stream(self.run, &content)))
    }

    fn user_data(&self, resource: &Resource) -> Vec<Text> {
        let paths: &[&str] = match resource.kind() {
            "cloudinit_config" | "template_cloudinit_config" => &["part.content"],
            "proxmox_virtual_environment_file" => &["source_raw.data"],
            kind if kind.starts_with("azurerm_") && kind.ends_with("_extension") => &[
                "settings.script",
                "settings.commandToExecute",
                "protected_settings.script",
                "protected_settings.commandToExecute",
            ],
            _ => &[],
        };
        let strings = values::strings(&resource.attributes, "").into_iter();
        let named = strings.filter(|(key, _)| providers::is_user_data(key)).map(|(_, text)| text.clone());
        let placed = paths.iter().flat_map(|path| resource.texts_at(self.run.sources, path));
        named.chain(placed).map(|text| self.plain(&text)).collect()
    }

    fn boot(&mut self, user_data: &Text) {
        if !user_data.is_gap() && self.seen.insert(user_data.to_string()) {
            self.run.use_up(&stream(self.run, user_data));
            cloud_init::boot(self.run, user_data);
        }
    }

    fn upload(&mut self, provisioner: &Provisioner) -> Option<()> {
        let text = |key| provisioner.arguments.get(key)?.text();
        let destination = text("destination").filter(|_| provisioner.kind == "file")?;
        let target = disk::path_in(&self.folder, destination);
        if let Some(content) = text("content") {
            self.write(target, content);
            return Some(());
        }
        let written = text("source")?;
        let source = disk::path_in(&self.folder, written.known()?);
        let inner = self.run.list(&source, true);
        // A folder goes into the destination, unless its path ends in a slash.
        let is_put_inside =
            if inner.is_empty() { destination.ends_with('/') } else { !written.ends_with('/') };
        let base = if is_put_inside { source.parent()? } else { &source };
        for path in inner.iter().chain([&source]) {
            self.copy(path, target.join(path.strip_prefix(base).ok()?).components().collect());
        }
        Some(())
    }

    fn copy(&mut self, source: &Path, target: PathBuf) {
        let at = self.run.entry.id;
        if self.run.spend(1, || Span::new(at, 0..0)) && self.run.exists(source) {
            let file = self.run.read_path(&self.folder, source);
            if !file.text.is_gap() {
                self.run.write(target, file);
            }
        }
    }

    fn provision(&mut self, provisioner: &Provisioner) {
        let texts =
            |key| provisioner.arguments.get(key).map_or(&[][..], one_or_many).iter().filter_map(Value::text);
        match provisioner.kind.as_str() {
            "remote-exec" => {
                let scripts = texts("script").chain(texts("scripts"));
                let calls = scripts
                    .map(|path| Text::join([&Text::glue("bash"), &shell::quoted(path)], " "))
                    .collect_vec();
                self.execute(&Text::join(texts("inline").chain(&calls), "\n"), &Value::Null);
            }
            "local-exec" if texts("interpreter").next().is_none_or(|program| is_shell(program)) => {
                let change = texts("working_dir")
                    .map(|path| Text::join([&Text::glue("cd"), &shell::quoted(path)], " "));
                let script = Text::join(change.collect_vec().iter().chain(texts("command")), "\n");
                self.execute(&script, provisioner.arguments.get("environment").unwrap_or(&Value::Null));
            }
            _ => _ = self.upload(provisioner),
        }
    }

    fn execute(&mut self, script: &Text, environment: &Value) {
        self.seen.insert(script.to_string());
        self.run.use_up(&stream(self.run, script));
        let variable =
            |(name, value): &(Text, Value)| (name.to_string(), values::as_text(value, name.place()));
        Shell::new(self.run).exporting(environment.entries().iter().map(variable)).run_inline(script);
    }

    fn install(&mut self, resource: &Resource) -> Option<()> {
        let manifest = match resource.kind() {
            "helm_release" => return release::install(self.run, resource),
            "kubectl_manifest" => resource.text("yaml_body")?.clone(),
            "kubernetes_manifest" => functions::to_yaml(
                self.run.sources,
                resource.attributes.get("manifest")?,
                resource.block().at,
            ),
            _ => return None,
        };
        let is_new = !manifest.is_gap() && self.seen.insert(manifest.to_string());
        is_new.then(|| self.run.apply(&stream(self.run, &manifest), Usage::Applied))
    }

    fn leftovers(&mut self, resource: &Resource) {
        let strings = values::strings(&resource.attributes, "").into_iter();
        for (key, text) in strings.filter(|(key, _)| !["template", "response_body"].contains(key)) {
            let text = self.plain(text);
            let is_followed =
                stream(self.run, &text).files.iter().any(|file| self.run.setup.used.contains(file));
            if is_followed
                || resource.kind().starts_with("local_")
                || !has_keyword(&text)
                || self.seen.contains(text.as_str())
            {
                continue;
            }
            if text.starts_with("#!") || text.starts_with("#cloud-config") {
                self.boot(&text);
            } else if text.lines().any(|line| line.starts_with("apiVersion:")) {
                let name = format!("{}-{key}-{}.yaml", resource.block().name(), self.seen.len());
                self.write(Path::new("/").join(name), &text);
            }
        }
    }
}

fn is_shell(program: &str) -> bool {
    ["sh", "bash", "zsh", "env"].contains(&crate::document::program_name(program))
}
