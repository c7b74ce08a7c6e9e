//! What a post says in its sentences. Only what is said once, plainly and without rival counts.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::document::{Told, Word};
use crate::source::{Sources, Text, Why};
use crate::syntax::log::time_of;
use crate::syntax::prose::{self, Mention};
use crate::syntax::regex;
use crate::syntax::transcript::Prompt;

const ADDRESS: &str = r"(?:10|172|192)(?:\.[0-9]{1,3}){3}";
/// Whoever gives one of these flags is copying the command, and not abridging it.
const TELLING_FLAGS: [&str; 4] =
    ["--pod-network-cidr", "--config", "--apiserver-advertise-address", "--control-plane-endpoint"];

/// The sentences that state something, in the lines that no program printed.
fn statements(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_written = |line: &&str| {
        !line.trim_start().starts_with(['#', '[', '{'])
            && time_of(line).is_none()
            && Prompt::of(line).is_none()
    };
    let lines = text.lines().filter(is_written);
    lines.flat_map(prose::sentences).filter(|sentence| !prose::is_hedged(sentence)).collect_vec().into_iter()
}

/// The commands in running text, as a script. `has_init` says that the post shows its `kubeadm init` elsewhere.
pub fn commands(text: &Text, has_init: bool) -> Text {
    let is_within_words =
        |line: &&str| prose::is_sentence(line) || line.contains('`') || prose::runs_on(line);
    let mentions = statements(text).filter(is_within_words).flat_map(prose::commands);
    let (inits, others): (Vec<Mention>, Vec<Mention>) =
        mentions.partition(|mention| spells_init(mention.command));
    let ranges = inits.iter().filter_map(|init| init.command.split("--pod-network-cidr").nth(1));
    let agree = ranges.filter_map(|rest| rest.trim_start_matches(['=', ' ']).split(' ').next()).all_equal();
    let telling = inits.iter().filter(|init| TELLING_FLAGS.iter().any(|flag| init.command.contains(flag)));
    let init = telling.max_by_key(|init| init.command.len()).filter(|_| agree && !has_init);
    let mut script = Text::default();
    for mention in init.into_iter().chain(&others) {
        let command = text.part(mention.command);
        script.push(&command);
        if mention.is_cut {
            script.push_glue(" ");
            script.push(&Text::unknown(command.place(), Why::Unsupported));
        }
        script.push_glue("\n");
    }
    script
}

pub fn spells_init(command: &str) -> bool {
    command
        .split_whitespace()
        .tuple_windows()
        .any(|(program, verb)| program.ends_with("kubeadm") && verb == "init")
        && !command.contains(" phase ")
}

/// `has_settings` says that a command or a document gives the cluster's ranges, which words then cannot add to.
pub fn facts(sources: &Sources, text: &Text, has_settings: bool) -> Told {
    static PODS: LazyLock<Regex> = LazyLock::new(|| {
        range_after("pods?[ _-]?(?:network)?[ _-]?(?:cidr|subnet|network|range)|cluster[ _]cidr")
    });
    static SERVICES: LazyLock<Regex> =
        LazyLock::new(|| range_after("services?[ _-]?(?:network)?[ _-]?(?:cidr|subnet|network|range)"));
    static NETWORK: LazyLock<Regex> = LazyLock::new(|| {
        let owners = "(?:hosts?|nodes?|vms?|machines?|servers?)";
        range_after(&format!(
            "(?:{owners}'?|home|local|office|physical) (?:network|subnet|lan)(?: cidr| range)?|lan|vpc cidr|{owners} (?:are|sit|live) (?:all )?(?:on|in)(?: the)?(?: network| subnet)?"
        ))
    });
    static NODE: LazyLock<Regex> = LazyLock::new(|| {
        let role = "(?:master|worker|control[ -]?plane)(?:[ -]?node)?[ -]?[0-9]*(?:'s)?(?: ip)?(?: address)?";
        regex(&format!(r"(?i)(?-u:\b){role}(?: is| has| at| ?[:=(-])? ?`?({ADDRESS})(?:[ `),;]|\.?\r?$)"))
    });
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)^[- ]*(?:kubernetes|k8s)(?: version)?(?: \([^)]*\))?:? +`?(v?1\.[0-9]{1,2}\.[0-9]+)(?-u:\b)",
        )
    });
    let statements = statements(text);
    let all = |pattern: &Regex| {
        let found = statements.clone().flat_map(|sentence| pattern.captures_iter(sentence));
        let values = found.filter_map(|found| Some(found.get(1)?.as_str())).unique();
        values
            .map(|value| Word { text: value.to_owned(), span: sources.place(&text.part(value)) })
            .collect_vec()
    };
    let only = |pattern: &Regex| all(pattern).into_iter().exactly_one().ok();
    Told {
        complaint: prose::complaint(text)
            .or_else(|| prose::question(text))
            .map(|line| sources.place(&text.part(line))),
        // A node's own block is called its pod CIDR too.
        pods: only(&PODS).filter(|range| !has_settings && !is_block(text, range)),
        services: only(&SERVICES).filter(|_| !has_settings),
        networks: all(&NETWORK),
        nodes: all(&NODE),
        version: only(&VERSION).filter(|_| !text.to_lowercase().contains("upgrad")),
    }
}

fn is_block(text: &str, range: &Word) -> bool {
    let prefix = range.text.rsplit('/').next().and_then(|prefix| prefix.parse::<u8>().ok());
    prefix.is_some_and(|prefix| prefix >= 24)
        && !text.lines().any(|line| line.contains("pod-network-cidr") && line.contains(&range.text))
}

fn range_after(name: &str) -> Regex {
    let link = r#"[`"]?(?: is set to| set to| is| of| as| ?[:=(])? ?[`"]?"#;
    regex(&format!(r"(?i)(?-u:\b)(?:{name}){link}({ADDRESS}/[0-9]{{1,2}})(?-u:\b)"))
}
