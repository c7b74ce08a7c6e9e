//! Binds arguments to a script's parameters, as PowerShell does.

use crate::claims::Defect;
use crate::document::Argument;
use crate::finding::{Finding, listed};
use crate::read::Reader;
use crate::source::Span;
use crate::tree::Node;
use crate::values::closest;

const COMMON_SWITCHES: [&str; 4] = ["Verbose", "vb", "Debug", "db"];
const COMMON_PARAMETERS: [&str; 8] = [
    "ErrorAction",
    "ea",
    "WarningAction",
    "wa",
    "InformationAction",
    "ErrorVariable",
    "OutVariable",
    "OutBuffer",
];

/// The parameters that a name binds to: an exact match, or else all that it is a prefix of.
pub fn matches<'a>(name: &str, parameters: &[&'a str]) -> Vec<&'a str> {
    let name = name.split(':').next().unwrap_or(name).to_lowercase();
    let exact = parameters.iter().find(|parameter| parameter.to_lowercase() == name);
    exact.map_or_else(
        || parameters.iter().copied().filter(|p| p.to_lowercase().starts_with(&name)).collect(),
        |exact| vec![*exact],
    )
}

/// A map from each parameter to its value. After a binding error, what is unbound is unknown.
pub fn bind(reader: &mut Reader, arguments: &[Argument], at: Span, parameters: &[&str]) -> Node {
    let mut bound = Node::empty_map(at);
    bound.child_mut("", at);
    let mut positional = Vec::new();
    let mut arguments = arguments
        .iter()
        .take_while(|argument| !argument.word.text.trim_start_matches(['*', '2']).starts_with('>'))
        .peekable();
    while let Some(Argument { word, is_name }) = arguments.next() {
        if !is_name {
            positional.push(word);
            continue;
        }
        let name = &word.text[1..];
        let candidates = matches(name, parameters);
        if candidates.is_empty() && !matches(name, &COMMON_SWITCHES).is_empty() {
            continue;
        }
        let attached = word.split_once(':').map(|(_, value)| value).filter(|value| !value.text.is_empty());
        let value =
            attached.or_else(|| arguments.next_if(|next| !next.is_name).map(|next| next.word.clone()));
        let (problem, help) = match (candidates.as_slice(), value) {
            ([], _) if !matches(name, &COMMON_PARAMETERS).is_empty() => continue,
            ([], _) if name.contains('=') => (
                "uses `=`, which PowerShell does not".to_owned(),
                "put a space between the name and its value".to_owned(),
            ),
            ([], _) => {
                let help =
                    closest(name, parameters.iter().copied()).map(|meant| format!("did you mean -{meant}?"));
                (
                    "is not a parameter of this script".to_owned(),
                    help.unwrap_or_else(|| format!("it takes {}", parameters.join(", "))),
                )
            }
            ([parameter], _) if bound.entry(parameter).is_some() => {
                ("is given twice".to_owned(), "remove one".to_owned())
            }
            ([parameter], Some(value)) => {
                *bound.child_mut(parameter, word.span) = value.node();
                continue;
            }
            ([_], None) => ("has no value".to_owned(), "give it one, or remove it".to_owned()),
            (several, _) => (format!("could mean {}", listed(several)), "write the name in full".to_owned()),
        };
        reader.defect(
            Defect::ScriptBinding,
            Finding::error(format!("-{name} {problem}")).label(word.span, "PowerShell stops here").help(help),
        );
        bound.mark.open = true;
    }
    let unbound: Vec<&str> =
        parameters.iter().copied().filter(|parameter| bound.entry(parameter).is_none()).collect();
    for (parameter, word) in unbound.into_iter().zip(positional) {
        bound.mark.open |= word.text.starts_with(crate::source::GAP);
        if word.text.starts_with("--") || word.text == "\\" || word.text == " " {
            let finding =
                Finding::error(format!("PowerShell passes `{}` as the value of -{parameter}", word.text))
                    .label(word.span, "taken as a value");
            reader.defect(Defect::ScriptBinding, finding.help("a parameter takes one dash, and a line continues with a backtick as its very last character"));
            bound.mark.open = true;
            break;
        }
        *bound.child_mut(parameter, word.span) = word.node();
    }
    bound
}
