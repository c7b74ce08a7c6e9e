//! Takes one file, or what one entry point leads to, through the readers.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::setup::{Setup, Unread};
use super::{Reading, pages};
use crate::claims::{Claims, SyntaxFault};
use crate::document::{Content, Usage};
use crate::finding::Severity;
use crate::limits::Limit;
use crate::read::{self, FileKind};
use crate::render;
use crate::resolve::{self, Fault, LivePatch, Unparsed};
use crate::source::Source;
use crate::spec::{self, Unloadable};
use crate::workspace::{File, Unreadable, Workspace};

/// No pasted output or script is this long, so a longer file must show that it is ours.
const PLAIN_TEXT_BYTES: usize = 4 << 20;
/// A file with one of these may be ours, even if it cannot be opened.
const OWN_EXTENSIONS: [&str; 8] = ["yaml", "yml", "json", "conf", "conflist", "sh", "ps1", "env"];

pub fn past(source: &Source, limit: Limit) -> anyhow::Error {
    anyhow!("{} {limit}", source.name())
}

/// What reading any one setup needs.
pub struct Stage<'a> {
    pub workspace: &'a Workspace,
    /// Changes that scripts make to objects which other files define.
    pub patches: &'a [LivePatch],
    pub keeps_documents: bool,
}

impl Stage<'_> {
    /// What a file leads to, if it is an entry point.
    pub fn entry(workspace: &Workspace, file: &File) -> Option<Vec<Arc<resolve::Setup>>> {
        let source = workspace.load(file.id).ok()?;
        let is_long = source.text.len() > PLAIN_TEXT_BYTES;
        if is_long && source.omissions.is_none() && !source.is_stream() {
            workspace.release(&source);
        }
        if is_long
            || source.omissions.is_some()
            || spec::is_spec(&source.text)
            || render::prepares_host(&source)
        {
            return None;
        }
        Some(resolve::entry(workspace, &source)?.into_iter().map(Arc::new).collect())
    }

    /// A file that no entry point leads to. One that is none of ours gives nothing.
    pub fn loose(&self, file: &File) -> Result<Option<Setup>> {
        if file.is_stray_page {
            return Ok(self.stray_page(file));
        }
        let source = match self.workspace.load(file.id) {
            Ok(source) => source,
            Err(why) => return self.unreadable(file, why),
        };
        let own = |kind, claims| Ok(Some(Setup::of_own_file(source.clone(), kind, claims)));
        if spec::is_spec(&source.text) {
            let mut bases = Vec::new();
            let claims = match spec::load_with_bases(self.workspace, &source, &mut bases) {
                Ok(loaded) => crate::plan::plan(&loaded).1,
                Err(Unloadable::Invalid(defects)) => Claims { defects, ..Claims::default() },
                Err(Unloadable::PastLimit(limit)) => return Err(past(&source, limit)),
            };
            return Ok(Some(Setup::of_spec(source, &bases, claims)));
        }
        if render::prepares_host(&source) {
            return own(FileKind::Script, Claims::default());
        }
        if file.is_named && source.text.trim().is_empty() {
            let syntax_faults = vec![SyntaxFault::EmptyFile(source.first_line())];
            return own(FileKind::Malformed, Claims { syntax_faults, ..Claims::default() });
        }
        let is_worth_reading = file.is_named
            || source.omissions.is_some()
            || source.text.len() <= PLAIN_TEXT_BYTES
            || read::looks_ours(&source.text);
        let setup = is_worth_reading
            .then(|| self.read(&source, resolve::loose_documents(self.workspace, &source)))
            .transpose()?;
        let setup = setup.filter(|setup| !setup.readings.is_empty() || !setup.unread.is_empty());
        if setup.is_none() && !file.is_named {
            self.workspace.release(&source);
        }
        Ok(setup)
    }

    /// A Markdown file that nobody named counts only if it is someone's report.
    fn stray_page(&self, file: &File) -> Option<Setup> {
        let source = self.workspace.load(file.id).ok()?;
        let is_candidate =
            source.text.len() <= PLAIN_TEXT_BYTES && pages::may_be_report(self.workspace, &source);
        let read = || self.read(&source, resolve::loose_documents(self.workspace, &source)).ok();
        let setup = is_candidate.then(read).flatten().filter(|setup| pages::is_report(self.workspace, setup));
        if setup.is_none() {
            self.workspace.release(&source);
        }
        setup
    }

    fn unreadable(&self, file: &File, why: Unreadable) -> Result<Option<Setup>> {
        let is_ours = match &why {
            Unreadable::Binary => file.is_named,
            Unreadable::TooLarge(head) if spec::is_spec(head) => return Err(why.of(&file.path)),
            _ if file.is_named => return Err(why.of(&file.path)),
            Unreadable::TooLarge(head) => read::looks_ours(head),
            Unreadable::Failed(_) => {
                file.path.extension().is_some_and(|own| OWN_EXTENSIONS.iter().any(|known| own == *known))
            }
        };
        Ok(is_ours
            .then(|| self.workspace.load_or_empty(file.id))
            .map(|source| Setup { unread: vec![Unread::of(&source, why.to_string())], ..Setup::new(source) }))
    }

    pub fn read(&self, entry: &Arc<Source>, resolved: resolve::Setup) -> Result<Setup> {
        let sources = &self.workspace.sources;
        let mut setup = Setup {
            name: resolved.name,
            used: resolved.used,
            is_evidence: resolved.is_evidence || entry.omissions.is_some(),
            ..Setup::new(entry.clone())
        };
        let mut unparsed = resolved.unparsed;
        for mut document in resolved.documents {
            self.patches.iter().for_each(|patch| _ = patch.apply(&mut document));
            if let Content::Missing(gap) = document.content {
                setup.missing_config =
                    setup.missing_config.or((document.usage == Usage::InitConfig).then_some(gap));
            }
            let source = self.workspace.load_or_empty(document.file);
            let statements = read::read(sources, &document, &source).map_err(|limit| past(&source, limit))?;
            unparsed.extend(Unparsed::suspect(&document, &source));
            if let Some(part) = statements.incomplete.filter(|part| !sources.trace(*part).is_stock) {
                let why = "is a template that does not parse until it is filled in".to_owned();
                setup.unread.push(Unread { at: sources.trace(part).place, why, severity: Severity::Note });
            }
            // A complaint bears out the rest of its post, and is nothing to check by itself.
            let is_aside = matches!(document.content, Content::Told(_)) && !setup.readings.is_empty();
            if !statements.kinds.is_empty() || is_aside {
                let reading = Reading::new(sources, source, document, statements);
                setup
                    .readings
                    .push(Reading { content: reading.content.filter(|_| self.keeps_documents), ..reading });
            }
        }
        if !setup.is_evidence {
            setup.unread.extend(self.refused(&setup, unparsed));
        }
        if entry.omissions.as_ref().is_some_and(|omissions| omissions.is_partial) {
            let why = "holds more objects and logs than lint keeps, so some were passed over".to_owned();
            setup.unread.push(Unread { severity: Severity::Note, ..Unread::of(entry, why) });
        }
        if let Some((at, why)) =
            resolved.cut_short.filter(|_| resolve::has_keyword(&entry.text) || !setup.readings.is_empty())
        {
            setup.unread.push(Unread {
                at,
                why: format!("was not followed to its end: {why}"),
                severity: Severity::Warning,
            });
        }
        Ok(setup)
    }

    /// The files that their tool would refuse, unless a reader has said so or they are none of our concern.
    fn refused(&self, setup: &Setup, unparsed: BTreeSet<Unparsed>) -> Vec<Unread> {
        let is_reported = |file: &Unparsed| {
            let mut own = setup.readings.iter().filter(|reading| reading.source.id == file.file());
            own.any(|reading| reading.kinds.contains(&FileKind::Malformed))
        };
        let unread = |file: Unparsed| {
            let Fault { at, why } = file.fault(self.workspace)?;
            let matters = !setup.readings.is_empty() || file.bears_on_cluster(self.workspace);
            matters.then_some(Unread { at, why, severity: Severity::Warning })
        };
        unparsed.into_iter().filter(|file| !is_reported(file)).filter_map(unread).collect()
    }
}
