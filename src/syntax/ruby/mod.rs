//! Ruby, parsed by Prism and reduced to the few forms that an evaluator needs.

mod assignments;
mod lower;

use std::sync::Arc;

pub type Range = std::ops::Range<usize>;

/// Prism recurses once for each level of nesting, and stops only at ten thousand.
const PARSER_STACK_BYTES: usize = 512 << 20;
/// It does not count a chain of operators as nesting, so the length of a file must bound that.
const FILE_BYTES: usize = 512 << 10;

#[derive(Clone)]
pub struct Expression {
    pub kind: Arc<Kind>,
    pub range: Range,
}

pub enum Kind {
    Nil,
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// Its range is what stands between the quotes.
    String(String),
    Interpolation(Vec<Expression>),
    Symbol(Expression),
    /// The flags are spelt as the `regex` crate spells them.
    Regex(Expression, String),
    Backticks,
    OwnPath,
    List(Vec<Expression>),
    /// An entry with no key is `**other`.
    Hash(Vec<(Option<Expression>, Expression)>),
    Splat(Expression),
    Range {
        first: Expression,
        last: Expression,
        excludes_last: bool,
    },
    /// A local, a constant, `$global` or `@instance`.
    Variable(String),
    /// The target is a variable, a list of targets, or the call that would read it.
    Assign(Expression, Expression),
    Call(Call),
    Yield(Vec<Expression>),
    Defined(Expression),
    Sequence(Vec<Expression>),
    If {
        test: Expression,
        then: Expression,
        otherwise: Expression,
    },
    And(Expression, Expression),
    Or(Expression, Expression),
    While {
        test: Expression,
        body: Expression,
    },
    Rescue {
        body: Expression,
        handler: Expression,
    },
    Jump(Jump, Expression),
    Define(String, Arc<Body>),
    Block(Arc<Body>),
    Unsupported,
    TooDeep,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    Next,
    Break,
    Return,
    Raise,
}

pub struct Call {
    pub receiver: Option<Expression>,
    pub name: String,
    pub arguments: Vec<Expression>,
    pub block: Option<Expression>,
    /// `&.`
    pub skips_nil: bool,
}

/// A file, a method or a block.
pub struct Body {
    pub locals: Vec<String>,
    pub parameters: Parameters,
    pub code: Expression,
}

#[derive(Default)]
pub struct Parameters {
    /// Each target with its default.
    pub positional: Vec<(Expression, Option<Expression>)>,
    pub keywords: Vec<(String, Option<Expression>)>,
    pub block: Option<String>,
    /// Whether it has parameters of a kind that is not listed here.
    pub has_others: bool,
}

/// `None` for a file that Ruby would refuse, or that is too long.
pub fn parse(text: &str) -> Option<Body> {
    let read = || {
        let parsed = ruby_prism::parse(text.as_bytes());
        parsed.errors().next().is_none().then(|| lower::program(&parsed.node()))?
    };
    (text.len() <= FILE_BYTES).then_some(())?;
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
        parser.spawn_scoped(scope, read).ok()?.join().ok()?
    })
}
