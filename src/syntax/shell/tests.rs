//! brush-parser, a parser of bash, must find the same simple commands and here-documents.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};

use super::{Command, Kind, List, Redirection};

const SCRIPTS: [&str; 14] = [
    "a b 'c d' \"e $f\" g\\ h # comment\ni#j \\\n  k",
    "A=1 B=\"x y\" run; export C=2 D; E=(1\n 2) && F+=3 || ! g | h |& i &\nj",
    "if a; then b; elif c\nthen d; else e; fi > out",
    "for x in a b; do c $x; done; for ((i = 0; i < 2; i++)); do d; done; for y\ndo e; done",
    "while a; do b; done < in; until c; do d; done",
    "case $a in\n b|c) d ;;\n (e) f ;&\n g) ;;&\n *) h\nesac; i",
    "f() { a; }\nfunction g { b; }\nfunction h() (c)\nsome-name ()\n{\n d\n}",
    "echo if then fi done } { esac; [[ a < b && (c == d) ]] && e; ((f > 1)) || g",
    "a \"$(b \"c)\" | d)\" `e f` ${g:-h i} $((1 + (2))) $'j\\'k' \"${l//\\\"/}\"",
    "a 2>&1 >b <c >>d &>e 3<f <<<g h",
    "a <(b c) d; exec > >(tee log) 2>&1; e",
    "cat <<EOF | a\n$b\n  EOF2\nEOF\ncat <<'A' <<-B\n$(c\nA\n\td\n\tB\ne",
    "if a; then\n  cat > b << \"E\" && c\nfi\nE\nfi",
    "cat <<EOF\ncat <<EOF\n  EOF\nEOF\na",
];

/// A simple command's words, or the lines of a here-document.
#[derive(Debug, PartialEq)]
enum Found {
    Words(Vec<String>),
    Document(Vec<String>),
}

impl Found {
    fn document(body: &str) -> Self {
        Self::Document(body.lines().map(|line| line.trim_start_matches('\t').to_owned()).collect())
    }

    /// The parsers differ in which arguments they call assignments or words.
    fn words<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let is_plain = |word: &&str| !word.contains('=') && !word.starts_with(['<', '>']);
        Self::Words(words.filter(is_plain).map(|word| word.replace("\\\n", "")).collect())
    }
}

fn ours(text: &str, list: &List, found: &mut Vec<Found>) {
    for chain in list {
        let pipelines = std::iter::once(&chain.first).chain(chain.rest.iter().map(|(_, next)| next));
        pipelines
            .flat_map(|pipeline| &pipeline.commands)
            .for_each(|command| our_command(text, command, found));
    }
}

fn our_command(text: &str, command: &Command, found: &mut Vec<Found>) {
    let mut lists = Vec::new();
    match &command.kind {
        Kind::Simple { words, .. } => {
            found.push(Found::words(words.iter().map(|word| &text[word.range.clone()])))
        }
        Kind::If { arms, otherwise } => {
            lists.extend(arms.iter().flat_map(|(test, then)| [test, then]).chain([otherwise]))
        }
        Kind::For { body, .. } | Kind::Counted { body, .. } | Kind::Group(body) | Kind::Subshell(body) => {
            lists.push(body)
        }
        Kind::While { test, body, .. } => lists.extend([test, body]),
        Kind::Case { arms, .. } => lists.extend(arms.iter().map(|arm| &arm.body)),
        Kind::Function { body, .. } => our_command(text, body, found),
        Kind::Test(_) | Kind::Arithmetic(_) => {}
    }
    lists.into_iter().for_each(|list| ours(text, list, found));
    for redirection in &command.redirections {
        if let Redirection::HereDocument(body) = redirection {
            found.extend(body.get().map(|body| Found::document(&text[body.range.clone()])));
        }
    }
}

fn theirs(list: &ast::CompoundList, found: &mut Vec<Found>) {
    for ast::CompoundListItem(chain, _) in &list.0 {
        let later = chain.additional.iter().map(|(ast::AndOr::And(next) | ast::AndOr::Or(next))| next);
        for command in std::iter::once(&chain.first).chain(later).flat_map(|pipeline| &pipeline.seq) {
            match command {
                ast::Command::Simple(simple) => their_simple(simple, found),
                ast::Command::Compound(compound, redirections) => {
                    their_compound(compound, redirections, found)
                }
                ast::Command::Function(function) => their_compound(&function.body.0, &function.body.1, found),
                ast::Command::ExtendedTest(..) => {}
            }
        }
    }
}

fn their_simple(simple: &ast::SimpleCommand, found: &mut Vec<Found>) {
    let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
    let items = prefix.chain(simple.suffix.iter().flat_map(|suffix| &suffix.0));
    let arguments =
        items.clone().filter_map(|item| if let Item::Word(word) = item { Some(word) } else { None });
    found.push(Found::words(simple.word_or_name.iter().chain(arguments).map(|word| word.value.as_str())));
    found.extend(
        items.filter_map(|item| if let Item::IoRedirect(own) = item { their_document(own) } else { None }),
    );
}

fn their_compound(compound: &Compound, redirections: &Option<ast::RedirectList>, found: &mut Vec<Found>) {
    let lists: Vec<&ast::CompoundList> = match compound {
        Compound::BraceGroup(group) => vec![&group.list],
        Compound::Subshell(group) => vec![&group.list],
        Compound::ForClause(clause) => vec![&clause.body.list],
        Compound::ArithmeticForClause(clause) => vec![&clause.body.list],
        Compound::WhileClause(clause) | Compound::UntilClause(clause) => vec![&clause.0, &clause.1.list],
        Compound::CaseClause(clause) => clause.cases.iter().flat_map(|arm| &arm.cmd).collect(),
        Compound::IfClause(clause) => {
            let later = clause.elses.iter().flatten().flat_map(|arm| arm.condition.iter().chain([&arm.body]));
            [&clause.condition, &clause.then].into_iter().chain(later).collect()
        }
        Compound::Arithmetic(_) | Compound::Coprocess(_) => Vec::new(),
    };
    lists.into_iter().for_each(|list| theirs(list, found));
    found.extend(redirections.iter().flat_map(|list| &list.0).filter_map(their_document));
}

fn their_document(redirection: &ast::IoRedirect) -> Option<Found> {
    let ast::IoRedirect::HereDocument(_, document) = redirection else { return None };
    Some(Found::document(&document.doc.value))
}

/// What we find and what brush-parser finds, unless it refuses the script.
fn both(script: &str) -> Option<[Vec<Found>; 2]> {
    let program = brush_parser::Parser::new(script.as_bytes(), &Default::default()).parse_program().ok()?;
    let (mut own, mut other) = (Vec::new(), Vec::new());
    ours(script, &super::parse(script).commands, &mut own);
    program.complete_commands.iter().for_each(|list| theirs(list, &mut other));
    Some([own, other])
}

#[test]
fn brush_parser_finds_the_same_commands_and_here_documents() {
    for script in SCRIPTS {
        let [own, other] = both(&format!("{script}\n")).expect(script);
        assert_eq!(own, other, "{script}");
    }
}
