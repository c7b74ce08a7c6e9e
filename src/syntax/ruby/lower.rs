//! Turns Prism's tree into ours.

use std::sync::Arc;

use ruby_prism::{ArgumentsNode, ConstantId, ConstantList, Location, Node, NodeList, StatementsNode};

use super::{Body, Call, Expression, Jump, Kind, Parameters, Range};
use crate::limits;

/// Holds the subject of a `case`. No variable can have this name.
const SUBJECT: &str = "$case subject";

/// Returns the value of the first arm whose cast the node allows.
macro_rules! first_form {
    ($node:expr, $own:ident: $($($cast:ident)|+ => $value:expr,)+) => {
        $($(if let Some($own) = $node.$cast() {
            let _ = &$own;
            return Some($value);
        })+)+
    };
}
pub(super) use first_form;

/// Lowers the children of one node.
pub struct Lowering {
    range: Range,
    depth: usize,
}

pub fn program(node: &Node) -> Option<Body> {
    let program = node.as_program_node()?;
    let lowering = Lowering { range: 0..0, depth: 0 };
    Some(lowering.body(&program.locals(), None, Some(program.statements().as_node())))
}

pub fn name(id: &ConstantId) -> String {
    String::from_utf8_lossy(id.as_slice()).into_owned()
}

fn range(location: &Location) -> Range {
    location.start() as usize..location.end() as usize
}

fn string(bytes: &[u8], content: &Location) -> Expression {
    let kind = Kind::String(String::from_utf8_lossy(bytes).into_owned());
    Expression { kind: Arc::new(kind), range: range(content) }
}

fn regex_flags(ignores_case: bool, is_extended: bool, dot_matches_all: bool) -> String {
    let flags = [(true, 'm'), (ignores_case, 'i'), (is_extended, 'x'), (dot_matches_all, 's')];
    flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect()
}

pub fn call(receiver: Option<Expression>, name: &str, arguments: Vec<Expression>) -> Call {
    Call { receiver, name: name.to_owned(), arguments, block: None, skips_nil: false }
}

impl Lowering {
    pub fn here(&self, kind: Kind) -> Expression {
        Expression { kind: Arc::new(kind), range: self.range.clone() }
    }

    pub fn child(&self, node: &Node) -> Expression {
        if let Some(own) = node.as_string_node() {
            return string(own.unescaped(), &own.content_loc());
        }
        let inner = Self { range: range(&node.location()), depth: self.depth + 1 };
        if inner.depth > limits::NESTING {
            return inner.here(Kind::TooDeep);
        }
        let forms = [Self::literal, Self::variable, Self::assignment, Self::control, Self::invocation];
        inner.here(forms.iter().find_map(|form| form(&inner, node)).unwrap_or(Kind::Unsupported))
    }

    pub fn children(&self, nodes: &NodeList) -> Vec<Expression> {
        nodes.iter().map(|node| self.child(&node)).collect()
    }

    pub fn optional(&self, node: Option<Node>) -> Expression {
        node.map_or_else(|| self.here(Kind::Nil), |node| self.child(&node))
    }

    fn statements(&self, node: Option<StatementsNode>) -> Expression {
        self.optional(node.map(|node| node.as_node()))
    }

    pub fn arguments(&self, node: Option<ArgumentsNode>) -> Vec<Expression> {
        node.map(|node| self.children(&node.arguments())).unwrap_or_default()
    }

    fn literal(&self, node: &Node) -> Option<Kind> {
        let interpolation = |parts: &NodeList| Kind::Interpolation(self.children(parts));
        first_form! { node, own:
            as_nil_node => Kind::Nil,
            as_true_node => Kind::Bool(true),
            as_false_node => Kind::Bool(false),
            as_integer_node => Kind::Integer(TryInto::<i32>::try_into(own.value()).ok()?.into()),
            as_float_node => Kind::Float(own.value()),
            as_interpolated_string_node => interpolation(&own.parts()),
            as_symbol_node => Kind::Symbol(string(own.unescaped(), &node.location())),
            as_interpolated_symbol_node => Kind::Symbol(self.here(interpolation(&own.parts()))),
            as_regular_expression_node => Kind::Regex(
                string(own.unescaped(), &own.content_loc()),
                regex_flags(own.is_ignore_case(), own.is_extended(), own.is_multi_line()),
            ),
            as_interpolated_regular_expression_node => Kind::Regex(
                self.here(interpolation(&own.parts())),
                regex_flags(own.is_ignore_case(), own.is_extended(), own.is_multi_line()),
            ),
            as_x_string_node | as_interpolated_x_string_node => Kind::Backticks,
            as_source_file_node => Kind::OwnPath,
            as_array_node => Kind::List(self.children(&own.elements())),
            as_hash_node | as_keyword_hash_node =>
                Kind::Hash(own.elements().iter().map(|entry| self.entry(&entry)).collect()),
            as_splat_node => Kind::Splat(self.optional(own.expression())),
            as_range_node => Kind::Range {
                first: self.optional(own.left()),
                last: self.optional(own.right()),
                excludes_last: own.is_exclude_end(),
            },
        }
        None
    }

    fn entry(&self, node: &Node) -> (Option<Expression>, Expression) {
        match node.as_assoc_node() {
            Some(pair) => (Some(self.child(&pair.key())), self.child(&pair.value())),
            None => (None, self.optional(node.as_assoc_splat_node().and_then(|splat| splat.value()))),
        }
    }

    fn control(&self, node: &Node) -> Option<Kind> {
        let only = |inner: Expression| Kind::Sequence(vec![inner]);
        first_form! { node, own:
            as_statements_node => Kind::Sequence(self.children(&own.body())),
            as_parentheses_node => only(self.optional(own.body())),
            as_embedded_statements_node | as_else_node => only(self.statements(own.statements())),
            as_embedded_variable_node => only(self.child(&own.variable())),
            as_implicit_node => only(self.child(&own.value())),
            as_if_node => Kind::If {
                test: self.child(&own.predicate()),
                then: self.statements(own.statements()),
                otherwise: self.optional(own.subsequent()),
            },
            as_unless_node => Kind::If {
                test: self.negated(self.child(&own.predicate())),
                then: self.statements(own.statements()),
                otherwise: self.optional(own.else_clause().map(|clause| clause.as_node())),
            },
            as_case_node => self.case(&own)?,
            as_and_node => Kind::And(self.child(&own.left()), self.child(&own.right())),
            as_or_node => Kind::Or(self.child(&own.left()), self.child(&own.right())),
            as_while_node => (!own.is_begin_modifier()).then(|| Kind::While {
                test: self.child(&own.predicate()),
                body: self.statements(own.statements()),
            })?,
            as_until_node => (!own.is_begin_modifier()).then(|| Kind::While {
                test: self.negated(self.child(&own.predicate())),
                body: self.statements(own.statements()),
            })?,
            as_for_node => self.for_loop(&own),
            as_begin_node => (own.else_clause().is_none() && own.ensure_clause().is_none()).then(|| {
                let body = self.statements(own.statements());
                match own.rescue_clause() {
                    Some(clause) => Kind::Rescue { body, handler: self.statements(clause.statements()) },
                    None => only(body),
                }
            })?,
            as_rescue_modifier_node =>
                Kind::Rescue { body: self.child(&own.expression()), handler: self.child(&own.rescue_expression()) },
            as_next_node => self.jump(Jump::Next, own.arguments()),
            as_break_node => self.jump(Jump::Break, own.arguments()),
            as_return_node => self.jump(Jump::Return, own.arguments()),
            as_defined_node => Kind::Defined(self.child(&own.value())),
        }
        None
    }

    fn negated(&self, test: Expression) -> Expression {
        Expression {
            range: test.range.clone(),
            kind: Arc::new(Kind::Call(call(Some(test), "!", Vec::new()))),
        }
    }

    fn jump(&self, jump: Jump, arguments: Option<ArgumentsNode>) -> Kind {
        let mut values = self.arguments(arguments);
        let value = if values.len() > 1 { Some(self.here(Kind::List(values))) } else { values.pop() };
        Kind::Jump(jump, value.unwrap_or_else(|| self.here(Kind::Nil)))
    }

    /// A chain of `if`s, with one for each pattern.
    fn case(&self, node: &ruby_prism::CaseNode) -> Option<Kind> {
        let subject = self.here(Kind::Variable(SUBJECT.to_owned()));
        let mut arms = Vec::new();
        for clause in node.conditions().iter() {
            let clause = clause.as_when_node()?;
            let then = self.statements(clause.statements());
            arms.extend(
                self.children(&clause.conditions()).into_iter().map(|pattern| (pattern, then.clone())),
            );
        }
        (arms.len() <= limits::NESTING).then_some(())?;
        let last = self.optional(node.else_clause().map(|clause| clause.as_node()));
        let chain = arms.into_iter().rfold(last, |otherwise, (pattern, then)| {
            let matches = Kind::Call(call(Some(pattern.clone()), "===", vec![subject.clone()]));
            let kind = if node.predicate().is_some() { Arc::new(matches) } else { pattern.kind };
            self.here(Kind::If { test: Expression { kind, range: pattern.range }, then, otherwise })
        });
        Some(Kind::Sequence(vec![self.here(Kind::Assign(subject, self.optional(node.predicate()))), chain]))
    }

    /// `each`, with a block that has no variables of its own.
    fn for_loop(&self, node: &ruby_prism::ForNode) -> Kind {
        let parameters =
            Parameters { positional: vec![(self.child(&node.index()), None)], ..Default::default() };
        let body = Body { locals: Vec::new(), parameters, code: self.statements(node.statements()) };
        let block = Some(self.here(Kind::Block(Arc::new(body))));
        Kind::Call(Call { block, ..call(Some(self.child(&node.collection())), "each", Vec::new()) })
    }

    fn invocation(&self, node: &Node) -> Option<Kind> {
        first_form! { node, own:
            as_call_node => Kind::Call(Call {
                receiver: own.receiver().map(|receiver| self.child(&receiver)),
                name: name(&own.name()),
                arguments: self.arguments(own.arguments()),
                block: own.block().map(|block| self.child(&block)),
                skips_nil: own.is_safe_navigation(),
            }),
            as_block_argument_node => Kind::Sequence(vec![self.optional(own.expression())]),
            as_block_node | as_lambda_node =>
                Kind::Block(Arc::new(self.body(&own.locals(), own.parameters(), own.body()))),
            as_yield_node => Kind::Yield(self.arguments(own.arguments())),
            as_def_node => own.receiver().is_none().then(|| {
                let parameters = own.parameters().map(|parameters| parameters.as_node());
                Kind::Define(name(&own.name()), Arc::new(self.body(&own.locals(), parameters, own.body())))
            })?,
        }
        None
    }

    fn body(&self, locals: &ConstantList, parameters: Option<Node>, code: Option<Node>) -> Body {
        let mut locals: Vec<String> = locals.iter().map(|id| name(&id)).collect();
        locals.extend(parameters.as_ref().and_then(Node::as_it_parameters_node).map(|_| "it".to_owned()));
        let parameters = parameters.and_then(|node| self.parameters(&node)).unwrap_or_default();
        Body { locals, parameters, code: self.optional(code) }
    }

    fn parameters(&self, node: &Node) -> Option<Parameters> {
        let implicit = |names: Vec<String>| Parameters {
            positional: names.into_iter().map(|name| (self.here(Kind::Variable(name)), None)).collect(),
            ..Default::default()
        };
        let positional = |node: Node| match node.as_optional_parameter_node() {
            Some(own) => (self.here(Kind::Variable(name(&own.name()))), Some(self.child(&own.value()))),
            None => (self.child(&node), None),
        };
        let keyword = |node: Node| match node.as_optional_keyword_parameter_node() {
            Some(own) => Some((name(&own.name()), Some(self.child(&own.value())))),
            None => Some((name(&node.as_required_keyword_parameter_node()?.name()), None)),
        };
        first_form! { node, own:
            as_it_parameters_node => implicit(vec!["it".to_owned()]),
            as_numbered_parameters_node => implicit((1..=own.maximum()).map(|n| format!("_{n}")).collect()),
            as_block_parameters_node => self.parameters(&own.parameters()?.as_node())?,
            as_parameters_node => Parameters {
                positional: own.requireds().iter().chain(own.optionals().iter()).map(positional).collect(),
                keywords: own.keywords().iter().filter_map(keyword).collect(),
                block: own.block().and_then(|block| Some(name(&block.as_block_parameter_node()?.name()?))),
                has_others: own.rest().is_some() || own.keyword_rest().is_some() || !own.posts().is_empty(),
            },
        }
        None
    }
}
