//! Text copied from a terminal: its prompts, and what the command after each says about its output.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Commands after which a `#` is a prompt, not a comment.
const COMMANDS: [&str; 14] = [
    "ip ",
    "route",
    "netstat",
    "ifconfig",
    "traceroute",
    "tracepath",
    "kubectl ",
    "kubeadm ",
    "cat ",
    "sudo ",
    "openssl ",
    "helm ",
    "cilium ",
    "calicoctl ",
];
/// The host of a prompt that only the shells in container images have.
const CONTAINER: &str = "container";

pub struct Prompt<'a> {
    /// Empty where the prompt names none.
    pub host: &'a str,
    pub command: &'a str,
    pub is_powershell: bool,
}

impl<'a> Prompt<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        if line.starts_with("PS ") || (line.get(1..3) == Some(":\\") && line.contains('>')) {
            return Some(Self {
                host: "windows",
                command: line.split_once('>')?.1.trim_start(),
                is_powershell: true,
            });
        }
        let (mark, sign) = line.char_indices().take(120).find(|(_, c)| "$#%❯➜".contains(*c))?;
        let (before, after) = (&line[..mark], &line[mark + sign.len_utf8()..]);
        let is_closed = before.contains('@') && before.ends_with([']', '~']);
        let command = after.strip_prefix(' ').or(is_closed.then_some(after))?.trim_start();
        let is_known = COMMANDS.iter().any(|known| command.starts_with(known));
        let host = match before.split_once('@') {
            Some((user, rest)) if !user.contains([' ', '=', ':', '"']) => {
                rest.split([':', ' ', ']']).next().unwrap_or_default()
            }
            _ if before == "/ " => CONTAINER,
            _ if (before.is_empty() && sign == '$')
                || (is_known && !before.trim_end().contains(' ') && !before.ends_with(": ")) =>
            {
                ""
            }
            _ => return None,
        };
        Some(Self { host, command, is_powershell: false })
    }

    /// Whether the output comes from inside a container.
    pub fn is_in_pod(&self) -> bool {
        // Kubernetes ends a generated name with five of these.
        let is_generated =
            |end: &str| end.len() == 5 && end.chars().all(|c| "bcdfghjklmnpqrstvwxz2456789".contains(c));
        let has = |wanted: &[&str]| self.command.split_whitespace().any(|word| wanted.contains(&word));
        self.host == CONTAINER
            || self.host.rsplit_once('-').is_some_and(|(_, end)| is_generated(end))
            || (has(&["kubectl", "k", "docker", "crictl"]) && has(&["exec", "run"]))
    }

    /// The file that the command prints.
    pub fn shown_path(&self) -> Option<&'a str> {
        let mut words = self.command.split_whitespace().skip_while(|word| *word == "sudo");
        let path = match words.next()? {
            "cat" | "type" | "more" | "Get-Content" => words.next(),
            "openssl" => words.skip_while(|word| *word != "-in").nth(1),
            _ => None,
        };
        path.filter(|path| !path.contains(['*', '<', '>']))
    }
}

/// Whether any line is a prompt, and not just a comment that looks like one.
pub fn has_prompts(text: &str) -> bool {
    text.lines().any(is_sure_prompt)
}

pub fn starts_with_prompt(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(is_sure_prompt)
}

fn is_sure_prompt(line: &str) -> bool {
    !line.trim_start().starts_with('#') && Prompt::of(line).is_some()
}

/// Each prompt with the text up to the next. What stands before the first has none.
pub fn sections(text: &str) -> Vec<(Option<Prompt<'_>>, &str)> {
    let (mut sections, mut prompt, mut start, mut end) = (Vec::new(), None, 0, 0);
    for line in text.split_inclusive('\n') {
        if let Some(next) = Prompt::of(line) {
            sections.push((prompt.replace(next), &text[start..end]));
            start = end + line.len();
        }
        end += line.len();
    }
    sections.push((prompt, &text[start..]));
    sections
}

/// What a terminal or a web page added to the text, each with what it stands for: colours and no-break spaces.
pub fn decorations(text: &str) -> Vec<(Range<usize>, &'static str)> {
    static DECORATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("\x1b\\[[0-9;?]*[A-Za-z]|[\u{a0}\u{202f}]").expect("a valid pattern"));
    if !text.contains(['\x1b', '\u{a0}', '\u{202f}']) {
        return Vec::new();
    }
    let meaning =
        |found: regex::Match| (found.range(), if found.as_str().starts_with('\x1b') { "" } else { " " });
    DECORATION.find_iter(text).map(meaning).collect()
}
