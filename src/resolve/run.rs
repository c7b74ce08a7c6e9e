//! Following one entry point: the files that it writes, the documents that it gives, and its budget.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::disk::{Disk, Stream};
use super::{Setup, Unparsed, file, objects, supersede, template};

use crate::document::{Arm, Condition, Content, Document, Doubt, Usage, Word};
use crate::limits;
use crate::source::{FileId, Sources, Span, Text, Why};
use crate::syntax::yaml;
use crate::tree::Node;
use crate::workspace::{File, Workspace};

pub struct Run<'a> {
    pub workspace: &'a Workspace,
    pub sources: &'a Sources,
    pub entry: File,
    pub disk: Disk,
    /// The machine's folders that are the repository's, each with the folder that it shows.
    pub mounts: Vec<(PathBuf, PathBuf)>,
    pub setup: Setup,
    /// The arms that the run is in.
    pub(super) conditions: Vec<Condition>,
    /// The arms that it is told to take.
    pub(super) forced: Vec<Condition>,
    /// The branches on which an address depends, with their arms.
    pub(super) deciding: HashMap<Span, Vec<Arm>>,
    /// Of these, the ones whose doubt has reached a document.
    to_follow: Vec<Span>,
    /// The paths whose text has gone into a document.
    pub(super) spent: HashSet<PathBuf>,
    /// The plain text of the Base64 that it has made.
    pub(super) encoded: HashMap<String, Text>,
    steps: usize,
    bytes: usize,
    pub depth: usize,
}

/// Follows an entry point. Where an address depends on an undecided branch, each arm is followed by itself.
pub fn follow(workspace: &Workspace, entry: FileId, evaluate: impl Fn(&mut Run)) -> Setup {
    let mut setup = Setup::default();
    let (mut queue, mut planned) = (VecDeque::from([Vec::new()]), 1);
    let mut steps = 0;
    while let Some(forced) = queue.pop_front() {
        let mut run = Run::new(workspace, entry, forced);
        evaluate(&mut run);
        super::transcript::follow_written_notes(&mut run);
        run.give_written_files();
        objects::follow(&mut run);
        steps += run.steps;
        let branch = run.to_follow.first().map(|test| (*test, &run.deciding[test]));
        match branch.filter(|(_, arms)| planned + arms.len() <= limits::ALTERNATIVES && steps < limits::STEPS)
        {
            Some((test, arms)) => {
                let condition = |arm: &Arm| Condition { test, arm: *arm, doubt: Doubt::DecidesValue };
                queue.extend(arms.iter().map(|arm| [run.forced.as_slice(), &[condition(arm)]].concat()));
                planned += arms.len() - 1;
            }
            None => setup.absorb(run.setup),
        }
    }
    setup
}

impl Setup {
    fn absorb(&mut self, other: Self) {
        self.name = other.name;
        self.documents.extend(other.documents);
        self.used.extend(other.used);
        self.unparsed.extend(other.unparsed);
        self.edited.extend(other.edited);
        self.applied_unedited.extend(other.applied_unedited);
        self.live_patches.extend(other.live_patches);
        self.cut_short = self.cut_short.or(other.cut_short);
    }
}

impl<'a> Run<'a> {
    fn new(workspace: &'a Workspace, entry: FileId, forced: Vec<Condition>) -> Self {
        Self {
            workspace,
            sources: &workspace.sources,
            entry: workspace.file(entry),
            disk: Disk::default(),
            mounts: Vec::new(),
            setup: Setup::default(),
            conditions: Vec::new(),
            forced,
            deciding: HashMap::new(),
            to_follow: Vec::new(),
            spent: HashSet::new(),
            encoded: HashMap::new(),
            steps: 0,
            bytes: 0,
            depth: 0,
        }
    }

    /// Counts work, and tells whether the run may go on. `at` is asked for only when it may not.
    pub fn spend(&mut self, steps: usize, at: impl FnOnce() -> Span) -> bool {
        self.steps += steps;
        let passed = match () {
            () if self.steps > limits::STEPS => "steps",
            () if self.bytes > limits::RUN_BYTES => "text",
            () if self.depth > limits::DEPTH => "nesting",
            () => return true,
        };
        self.setup.cut_short.get_or_insert_with(|| (at(), Why::Limit(passed)));
        false
    }

    /// A value that was worked out at `at`, unless it has grown too long.
    pub fn bounded(&mut self, text: Text, at: impl FnOnce() -> Span) -> Text {
        self.bytes += text.weight();
        if text.weight() > limits::VALUE_BYTES {
            Text::unknown(at(), Why::Limit("a value's length"))
        } else {
            text
        }
    }

    /// The whole text of a file of the repository.
    pub fn text_of(&self, id: FileId) -> Option<Text> {
        Some(self.workspace.load(id).ok()?.whole())
    }

    /// Notes that a tool was given this text as YAML, and that it did not parse.
    pub fn note_unparsed(&mut self, text: &Text) {
        self.setup
            .unparsed
            .extend(text.has_place().then(|| Unparsed::Yaml(text.place().file)).filter(|_| !text.is_gap()));
    }

    /// The first document of a text that a tool takes for YAML.
    pub fn first_root(&mut self, text: &Text) -> Option<Node> {
        let root = yaml::first_root(self.sources, text);
        if root.as_ref().is_none_or(|root| root.text().is_some()) {
            self.note_unparsed(text);
        }
        root
    }

    /// Remembers the branches whose doubt is in this text, which is going into a document.
    fn note_doubts(&mut self, text: &Text) {
        let tests = text.gaps().filter(|(_, why)| *why == Why::Branch).map(|(test, _)| test);
        self.to_follow.extend(tests.filter(|test| self.deciding.contains_key(test)));
    }

    /// Gives the arguments of a command their places. A template's expressions in them become gaps.
    pub fn words(&mut self, arguments: &[Text]) -> Vec<Word> {
        let arguments: Vec<Text> = arguments.iter().map(template::blanked).collect();
        let line = Text::join(&arguments, " ");
        self.note_doubts(&line);
        let Span { file, start, .. } = self.sources.place(&line);
        let mut start = start as usize;
        let word = |argument: &Text| {
            let span = Span::new(file, start..start + argument.len());
            start += argument.len() + 1;
            Word { text: argument.to_string(), span }
        };
        arguments.iter().map(word).collect()
    }

    /// Adds a document that is no file, written at `at`.
    pub fn give(&mut self, content: Content, at: Span) {
        self.add(Document::new(content, self.sources.trace(at).place.file, Usage::Applied));
    }

    pub fn add(&mut self, document: Document) {
        let conditions = [self.forced.as_slice(), &self.conditions].concat();
        let document = Document { conditions, ..document };
        supersede::earlier(&mut self.setup.documents, &document);
        self.setup.documents.push(document);
    }

    /// Marks the files from which a stream was made as accounted for.
    pub fn use_up(&mut self, stream: &Stream) {
        self.note_doubts(&stream.text);
        self.setup.used.extend(&stream.files);
        self.spent.extend(stream.paths.iter().cloned());
    }

    /// Adds the YAML that a command is given.
    pub fn apply(&mut self, stream: &Stream, usage: Usage) {
        self.use_up(stream);
        if !stream.is_changed {
            self.setup.applied_unedited.extend(&stream.files);
        }
        let content = match stream.text.is_gap() {
            true => Content::Missing(self.sources.place(&stream.text)),
            false => Content::Yaml(template::parse_yaml(self.sources, &stream.text)),
        };
        self.add(self.document_of(stream, content, usage));
    }

    fn document_of(&self, stream: &Stream, content: Content, usage: Usage) -> Document {
        let file = stream.files.first().copied().unwrap_or_else(|| stream.text.place().file);
        let path = stream.files.first().map(|id| self.workspace.file(*id).path);
        Document { path, idle_edits: stream.idle_edits.clone(), ..Document::new(content, file, usage) }
    }

    /// A file that was written and not seen in use is read all the same, unless it only led to another.
    fn give_written_files(&mut self) {
        for (path, stream) in self.disk.final_files() {
            if self.spent.contains(&path) {
                continue;
            }
            self.use_up(&stream);
            let inner = self.entry.path.join(path.strip_prefix(Path::new("/")).unwrap_or(&path));
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            let content = file::written(self.sources, &stream.text, name);
            let document = self.document_of(&stream, content, Usage::Written);
            let is_in_place = stream.files.iter().any(|id| self.workspace.file(*id).absolute == path);
            let path = document.path.clone().filter(|_| is_in_place).unwrap_or(inner);
            self.add(Document { path: Some(path), ..document });
        }
    }
}
