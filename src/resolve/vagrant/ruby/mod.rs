//! Evaluates Ruby without running anything. Calls on one library's objects are recorded for the caller to interpret.
//!
//! A file is taken as it runs with an empty environment, so its defaults hold.

mod addresses;
mod branches;
mod calls;
mod evaluate;
mod hashes;
mod iteration;
mod lists;
mod memory;
mod numbers;
mod patterns;
mod recorder;
mod standard;
mod strings;
mod value;

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub use recorder::{Library, Message};

use crate::resolve::run::Run;
use crate::source::{Span, Text, Why};
use crate::syntax::ruby::{self as syntax, Body, Jump};
use branches::Uncertainty;
use memory::{Cell, Memory, Stored};
use value::{Closure, Value};

/// Why an expression gives no value.
enum Stop {
    Jump(Jump, Value),
    /// A method needs what is unknown. The nearest call has this gap as its value.
    Unknown(Text),
}

type Outcome<T = Value> = Result<T, Stop>;

struct Script {
    text: Text,
    path: PathBuf,
}

/// The local variables of one run of a file, a method or a block.
struct Scope {
    script: Rc<Script>,
    locals: HashMap<String, Cell>,
    outer: Option<Rc<Scope>>,
    /// The block that the method was given.
    block: Option<Value>,
}

/// A call whose arguments have been evaluated.
#[derive(Clone, Copy)]
struct Invocation<'c> {
    name: &'c str,
    arguments: &'c [Value],
    block: Option<&'c Value>,
    at: Span,
}

impl Invocation<'_> {
    /// The reason why this call cannot be followed: an argument that is unknown, or else the call itself.
    fn unsupported(&self) -> Stop {
        let gap = self.arguments.iter().find_map(Value::gap);
        Stop::Unknown(gap.unwrap_or_else(|| Text::unknown(self.at, Why::Unsupported)))
    }

    fn need<T>(&self, value: Option<T>) -> Outcome<T> {
        value.ok_or_else(|| self.unsupported())
    }
}

pub struct Ruby<'r, 'a> {
    pub run: &'r mut Run<'a>,
    library: Library,
    messages: Vec<Message>,
    memory: Memory,
    scope: Rc<Scope>,
    methods: HashMap<String, Rc<Closure>>,
    environment: Cell,
    /// What makes it unsure that the present code is reached at all.
    uncertainties: Vec<Uncertainty>,
    regexes: HashMap<String, Option<Rc<regex::Regex>>>,
    required: Vec<PathBuf>,
    /// How many `rescue`s and undecided branches would see an exception.
    catchers: usize,
    nesting: usize,
}

impl<'r, 'a> Ruby<'r, 'a> {
    pub fn new(run: &'r mut Run<'a>, library: Library) -> Self {
        let mut memory = Memory::default();
        let script = Rc::new(Script { text: Text::default(), path: run.entry.absolute.clone() });
        Self {
            run,
            library,
            messages: Vec::new(),
            environment: memory.allocate(Stored::Entries(Rc::default())),
            memory,
            scope: Rc::new(Scope { script, locals: HashMap::new(), outer: None, block: None }),
            methods: HashMap::new(),
            uncertainties: Vec::new(),
            regexes: HashMap::new(),
            required: Vec::new(),
            catchers: 0,
            nesting: 0,
        }
    }

    /// Runs a file, and gives the calls that it made on the library. `None` if it does not parse.
    pub fn run_file(&mut self, text: Text, path: PathBuf) -> Option<Vec<Message>> {
        self.load(text, path)?;
        Some(std::mem::take(&mut self.messages))
    }

    /// What the program has put into `ENV`.
    pub fn environment_variable(&self, name: &str) -> Option<String> {
        let Stored::Entries(entries) = self.memory.get(self.environment) else { return None };
        let (_, value) = entries.iter().find(|(key, _)| key.known() == Some(name))?;
        value.known().map(str::to_owned)
    }

    fn load(&mut self, text: Text, path: PathBuf) -> Option<()> {
        self.run.spend(100 + text.len() / 64, || text.place()).then_some(())?;
        let body: Arc<Body> = Arc::new(syntax::parse(&text)?);
        let (at, script) = (text.place(), Rc::new(Script { text, path }));
        let scope = Rc::new(Scope { script, locals: HashMap::new(), outer: None, block: None });
        let file = Invocation { name: "load", arguments: &[], block: None, at };
        self.call_method(&Closure { body, scope }, file).ok().map(drop)
    }

    fn place(&self, range: &syntax::Range) -> Span {
        self.written(range).place()
    }

    fn written(&self, range: &syntax::Range) -> Text {
        let text = &self.scope.script.text;
        text.slice(
            text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end.max(range.start)),
        )
    }

    fn afford(&mut self, steps: usize, at: Span) -> Outcome<()> {
        match self.run.spend(steps, || at) {
            true => Ok(()),
            false => Err(Stop::Unknown(Text::unknown(at, Why::Limit("steps")))),
        }
    }

    fn past_limit(&mut self, limit: &'static str, at: Span) -> Stop {
        self.run.setup.cut_short.get_or_insert((at, Why::Limit(limit)));
        Stop::Unknown(Text::unknown(at, Why::Limit(limit)))
    }
}
