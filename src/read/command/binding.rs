//! Binds arguments to a script's parameters, as PowerShell does.

use crate::claims::{Binding, Claim, UnboundArgument};
use crate::document::{Argument, Word};
use crate::read::Reader;
use crate::source::Span;
use crate::tree::Node;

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
pub fn bind(
    reader: &mut Reader,
    arguments: &[Argument],
    at: Span,
    parameters: &'static [&'static str],
) -> Node {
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
        let outcome = match (candidates.as_slice(), value) {
            ([], _) if !matches(name, &COMMON_PARAMETERS).is_empty() => continue,
            ([], _) => Binding::NoParameter(parameters),
            ([parameter], _) if bound.entry(parameter).is_some() => Binding::Repeated,
            ([parameter], Some(value)) => {
                *bound.child_mut(parameter, word.span) = value.node();
                continue;
            }
            ([_], None) => Binding::NoValue,
            (several, _) => Binding::Ambiguous(several.to_vec()),
        };
        record(reader, word, outcome);
        bound.mark.open = true;
    }
    let unbound: Vec<&str> =
        parameters.iter().copied().filter(|parameter| bound.entry(parameter).is_none()).collect();
    for (parameter, word) in unbound.into_iter().zip(positional) {
        bound.mark.open |= word.text.starts_with(crate::source::GAP);
        if word.text.starts_with("--") || word.text == "\\" || word.text == " " {
            record(reader, word, Binding::TakenAsValue(parameter));
            bound.mark.open = true;
            break;
        }
        *bound.child_mut(parameter, word.span) = word.node();
    }
    bound
}

fn record(reader: &mut Reader, word: &Word, outcome: Binding) {
    reader
        .claims
        .unbound_arguments
        .push(UnboundArgument { word: Claim::new(word.text.clone(), word.span), outcome });
}
