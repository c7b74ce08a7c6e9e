//! Makefiles, as their lines. Variables are expanded later, so each part is a slice of the text.

pub enum Line<'a> {
    Assignment(Assignment<'a>),
    /// An assignment that holds for these targets and their prerequisites.
    TargetAssignment {
        targets: &'a str,
        assignment: Assignment<'a>,
    },
    /// `export` with these names, or with none for all.
    Export(&'a str),
    Include(&'a str),
    Rule {
        targets: &'a str,
        prerequisites: &'a str,
    },
    /// One command of the last rule, with its continuations.
    Recipe(&'a str),
    /// `ifeq`, `ifdef` and their opposites, with what follows.
    If {
        keyword: &'a str,
        test: &'a str,
    },
    /// With the keyword and the test of an `else ifeq`.
    Else(Option<(&'a str, &'a str)>),
    EndIf,
}

pub struct Assignment<'a> {
    pub name: &'a str,
    pub operator: Operator,
    pub value: &'a str,
    pub is_exported: bool,
    /// `override`, after which plain assignments are ignored.
    pub overrides: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    /// `=`, expanded on use.
    Recursive,
    /// `:=`, expanded at once.
    Simple,
    /// `?=`
    Default,
    /// `+=`
    Append,
    /// `!=`, which runs a command.
    Shell,
}

pub fn parse(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let is_continued = |line: &&str| line.trim_end_matches(['\r', '\n']).ends_with('\\');
        let length: usize =
            itertools::Itertools::take_while_inclusive(rest.split_inclusive('\n'), is_continued)
                .map(str::len)
                .sum();
        let line = rest[..length].trim_end_matches(['\r', '\n']);
        rest = &rest[length..];
        if let Some(recipe) =
            line.strip_prefix('\t').filter(|_| lines.iter().any(|line| matches!(line, Line::Rule { .. })))
        {
            lines.push(Line::Recipe(recipe));
        } else if let Some(header) = line.trim_start_matches("export ").strip_prefix("define ") {
            let length: usize =
                rest.split_inclusive('\n').take_while(|line| line.trim() != "endef").map(str::len).sum();
            let (name, value) =
                (header.trim_matches([' ', '=', ':']), rest[..length].trim_end_matches(['\r', '\n']));
            lines.push(Line::Assignment(Assignment {
                name,
                operator: Operator::Recursive,
                value,
                is_exported: line.starts_with("export"),
                overrides: false,
            }));
            rest = &rest[length..];
        } else {
            statement(line.split('#').next().unwrap_or(line).trim_start(), &mut lines);
        }
    }
    lines
}

fn statement<'a>(line: &'a str, lines: &mut Vec<Line<'a>>) {
    let (keyword, after) =
        line.split_once([' ', '\t']).map_or((line, ""), |(first, after)| (first, after.trim()));
    match keyword {
        "ifeq" | "ifneq" | "ifdef" | "ifndef" => lines.push(Line::If { keyword, test: after }),
        "else" => lines.push(Line::Else(after.split_once([' ', '\t']))),
        "endif" => lines.push(Line::EndIf),
        "include" | "-include" | "sinclude" => lines.push(Line::Include(after)),
        "export" if !after.contains('=') => lines.push(Line::Export(after)),
        _ => lines.extend(assignment(line).map(Line::Assignment).or_else(|| rule(line))),
    }
    if let (Some(Line::Rule { .. }), Some((_, recipe))) = (lines.last(), line.split_once(';')) {
        lines.push(Line::Recipe(recipe));
    }
}

fn assignment(line: &str) -> Option<Assignment<'_>> {
    let (before, value) = line.split_once('=')?;
    let operator = match before.chars().last()? {
        ':' => Operator::Simple,
        '?' => Operator::Default,
        '+' => Operator::Append,
        '!' => Operator::Shell,
        _ => Operator::Recursive,
    };
    let name = before.trim_end_matches([':', '?', '+', '!']).trim_start_matches("override ").trim();
    let (is_exported, name) = name.strip_prefix("export ").map_or((false, name), |name| (true, name.trim()));
    (!name.contains([':', ' '])).then(|| Assignment {
        overrides: line.starts_with("override "),
        name,
        operator,
        value: value.trim_start(),
        is_exported,
    })
}

fn rule(line: &str) -> Option<Line<'_>> {
    let (targets, after) = line.split_once(':')?;
    if let Some(assignment) = assignment(after.trim_start()).filter(|own| !own.name.contains(';')) {
        return Some(Line::TargetAssignment { targets, assignment });
    }
    Some(Line::Rule { targets, prerequisites: after.trim_start_matches(':').split(';').next()? })
}
