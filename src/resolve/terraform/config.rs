//! The declarations of a module, gathered from its files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::{self, Structure};

use crate::source::{self, FileId, Source, Span, Text};
use crate::workspace::{File, Memo, Workspace};

pub struct Argument {
    pub expression: Expression,
    pub source: Arc<Source>,
}

pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    /// Its header.
    pub at: Span,
    pub arguments: BTreeMap<String, Argument>,
    pub blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Module {
    pub folder: PathBuf,
    pub files: Vec<FileId>,
    pub locals: BTreeMap<String, Argument>,
    /// In the order in which they are written.
    pub blocks: Vec<Block>,
    by_address: HashMap<String, usize>,
    /// Its files that do not parse.
    pub unparsed: Vec<FileId>,
}

/// Parses each module once.
pub struct Modules<'a> {
    pub workspace: &'a Workspace,
    pub parsed: Parsed,
}

pub type Parsed = Rc<Memo<PathBuf, Rc<Module>>>;

pub fn is_configuration(name: &str) -> bool {
    name.ends_with(".tf") || name.ends_with(".tofu")
}

pub fn span_of(source: &Source, node: &impl hcl_edit::Span) -> Span {
    node.span().map_or_else(|| source.first_line(), |range| Span::new(source.id, range))
}

impl Argument {
    pub fn at(&self) -> Span {
        span_of(&self.source, &self.expression)
    }

    /// A string or a keyword that stands there as it is.
    pub fn literal(&self) -> Option<&str> {
        self.expression.as_str().or_else(|| Some(self.expression.as_variable()?.as_str()))
    }
}

impl Block {
    /// A whole file, as a block with no name.
    pub fn parse(source: &Arc<Source>) -> Option<Self> {
        let body = hcl_edit::parser::parse_body(&source.text).ok()?;
        Some(Self::of_body(source, body, source.first_line()))
    }

    fn of_body(source: &Arc<Source>, body: structure::Body, at: Span) -> Self {
        let (mut arguments, mut blocks) = (BTreeMap::new(), Vec::new());
        for structure in body {
            match structure {
                Structure::Attribute(attribute) => {
                    let argument = Argument { expression: attribute.value, source: source.clone() };
                    arguments.insert(attribute.key.as_str().to_owned(), argument);
                }
                Structure::Block(block) => blocks.push(Self::of_block(source, block)),
            }
        }
        Self { kind: String::new(), labels: Vec::new(), at, arguments, blocks }
    }

    fn of_block(source: &Arc<Source>, block: structure::Block) -> Self {
        let whole = span_of(source, &block).range();
        let header = source.text[whole.clone()].split('{').next().unwrap_or_default().trim_end();
        let at = Span::new(source.id, whole.start..whole.start + header.len());
        Self {
            kind: block.ident.as_str().to_owned(),
            labels: block.labels.iter().map(|label| label.as_str().to_owned()).collect(),
            ..Self::of_body(source, block.body, at)
        }
    }

    pub fn address(&self) -> String {
        format!("{}.{}", self.kind, self.labels.join("."))
    }

    pub fn name(&self) -> &str {
        self.labels.last().map_or("", String::as_str)
    }

    pub fn literal(&self, argument: &str) -> Option<&str> {
        self.arguments.get(argument)?.literal()
    }

    /// The path of the module that it calls, if that is in the repository.
    pub fn local_source(&self) -> Option<&str> {
        let is_local = |path: &&str| path.starts_with("./") || path.starts_with("..") || *path == ".";
        self.literal("source").filter(is_local).filter(|_| self.kind == "module")
    }

    pub fn key(&self, name: &str) -> Text {
        Text::computed(name, self.at)
    }

    fn take_override(&mut self, other: Self) {
        self.arguments.extend(other.arguments);
        self.blocks.retain(|own| other.blocks.iter().all(|new| new.kind != own.kind));
        self.blocks.extend(other.blocks);
    }
}

impl Module {
    fn load(workspace: &Workspace, folder: &Path) -> Self {
        let mut files: Vec<File> = workspace.inside(folder, is_configuration);
        let mut module = Self { folder: folder.to_owned(), ..Self::default() };
        module.files = files.iter().map(|file| file.id).collect();
        // OpenTofu takes `x.tofu` in place of `x.tf`.
        let shadowed = files.iter().filter(|file| file.name().ends_with(".tofu"));
        let shadowed: Vec<PathBuf> = shadowed.map(|file| file.absolute.with_extension("tf")).collect();
        files.retain(|file| !shadowed.contains(&file.absolute));
        files.sort_by_key(|file| file.name().contains("_override.") || file.name().starts_with("override."));
        for source in files.iter().filter_map(|file| workspace.load(file.id).ok()) {
            match Block::parse(&source) {
                Some(file) => file.blocks.into_iter().for_each(|block| module.add(block)),
                None => module.unparsed.push(source.id),
            }
        }
        module
    }

    fn add(&mut self, block: Block) {
        if block.kind == "locals" {
            return self.locals.extend(block.arguments);
        }
        let position = *self.by_address.entry(block.address()).or_insert(self.blocks.len());
        match self.blocks.get_mut(position) {
            Some(earlier) => earlier.take_override(block),
            None => self.blocks.push(block),
        }
    }

    /// The block at an address such as `variable.pods` or `resource.aws_vpc.main`.
    pub fn get(&self, address: &str) -> Option<&Block> {
        self.by_address.get(address).map(|position| &self.blocks[*position])
    }

    pub fn all(&self, kind: &'static str) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    pub fn folder_of(&self, call: &Block) -> Option<PathBuf> {
        Some(source::normalised(&self.folder.join(call.local_source()?)))
    }
}

impl<'a> Modules<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, parsed: Parsed::default() }
    }

    pub fn get(&self, folder: &Path) -> Rc<Module> {
        self.parsed.get(self.workspace, folder.to_owned(), || Rc::new(Module::load(self.workspace, folder)))
    }
}
