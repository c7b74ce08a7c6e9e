//! The tree of a shell script. Its ranges are bytes of the script's text.

use std::cell::OnceCell;
use std::rc::Rc;

pub type Range = std::ops::Range<usize>;
pub type List = Vec<Chain>;

/// Built-in commands whose arguments may be assignments.
pub const DECLARERS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

/// Pipelines joined by `&&` and `||`.
pub struct Chain {
    pub first: Pipeline,
    pub rest: Vec<(Link, Pipeline)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    And,
    Or,
}

pub struct Pipeline {
    pub range: Range,
    pub is_negated: bool,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub range: Range,
    pub kind: Kind,
    pub redirections: Vec<Redirection>,
}

pub enum Kind {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// Each test with its commands.
    If {
        arms: Vec<(List, List)>,
        otherwise: List,
    },
    For {
        name: Range,
        items: Option<Vec<Word>>,
        body: List,
    },
    /// `for (( …; …; … ))`
    Counted {
        header: Word,
        body: List,
    },
    While {
        is_until: bool,
        test: List,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Group(List),
    Subshell(List),
    Function {
        name: Range,
        body: Rc<Command>,
    },
    /// `[[ … ]]`
    Test(Vec<Word>),
    /// `(( … ))`
    Arithmetic(Word),
}

pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: List,
    pub ending: CaseEnding,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CaseEnding {
    /// `;;`
    Leaves,
    /// `;&`
    FallsThrough,
    /// `;;&`
    TestsNext,
}

pub struct Assignment {
    pub name: Range,
    pub index: Option<Word>,
    pub appends: bool,
    pub value: Assigned,
}

pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

pub enum Redirection {
    Input(Word),
    /// Its body is filled in when the parser reaches the next line.
    HereDocument(Rc<OnceCell<Word>>),
    HereString(Word),
    Output {
        path: Word,
        appends: bool,
    },
    /// Standard output goes to another descriptor.
    OutputElsewhere,
    Other,
}

#[derive(Default)]
pub struct Word {
    pub range: Range,
    pub parts: Vec<Part>,
}

impl Word {
    pub fn literal(range: Range) -> Self {
        Self { range: range.clone(), parts: vec![Part { range, is_quoted: false, kind: PartKind::Literal }] }
    }
}

pub struct Part {
    pub range: Range,
    pub is_quoted: bool,
    pub kind: PartKind,
}

pub enum PartKind {
    Literal,
    /// A character that `$'…'` spells with a backslash.
    Escape(char),
    Parameter(Box<Parameter>),
    /// `$( … )` or backticks.
    Commands(List),
    /// `<( … )`
    Process(List),
    Arithmetic(Word),
    /// A `<placeholder>`, or an expansion of a form that is not parsed.
    Opaque,
}

pub struct Parameter {
    pub name: Range,
    pub index: Option<Word>,
    pub operation: Operation,
}

pub enum Operation {
    Value,
    /// `${#name}`
    Length,
    /// `${!name}`, or with an index the keys of an array.
    Indirect,
    /// `-`, `=`, `+` and `?`. With a colon, an empty value counts as unset.
    IfUnset {
        sign: char,
        has_colon: bool,
        word: Word,
    },
    /// `#`, `##`, `%` and `%%`.
    Trim {
        is_suffix: bool,
        is_longest: bool,
        pattern: Word,
    },
    /// `/` and `//`.
    Replace {
        is_global: bool,
        pattern: Word,
        replacement: Word,
    },
    Substring {
        offset: Word,
        length: Option<Word>,
    },
    /// `^^` and `,,`.
    Case {
        is_upper: bool,
    },
}
