//! What stands in a secret's place and is none: a reference, an address, a path.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;

use super::extent::{QUOTES, reference};

/// A secret without the references in it. The default in `${NAME:-default}` is a secret too.
pub fn literal_parts(secret: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in secret.match_indices(['$', '{', '#']) {
        let Some(reference) = Some(&secret[at..]).filter(|_| at >= start).and_then(reference) else {
            continue;
        };
        parts.push(&secret[start..at]);
        let default =
            reference.strip_prefix("${").and_then(|inside| inside.strip_suffix('}')?.split_once(":-"));
        parts.extend(default.map(|(_, default)| default).filter(|default| !is_public(default)));
        start = at + reference.len();
    }
    parts.push(&secret[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// Whether a bare value is a collection, a comment, a Terraform expression or a call.
pub fn is_expression(value: &str) -> bool {
    let is_call = value.split_once('(').is_some_and(|(name, rest)| {
        name.chars().all(|c| c.is_ascii_lowercase()) && (rest.starts_with(QUOTES) || rest.starts_with("var."))
    });
    let starts = ["var.", "local.", "data.", "module.", "random_password.", "!vault", "# ", "ENV["];
    let is_collection =
        value.starts_with(['{', '[']) && (value.len() <= 2 || value.contains([':', ',', '"']));
    is_call
        || (is_collection && reference(value).is_none())
        || starts.iter().any(|start| value.starts_with(start))
}

/// Whether the value is a switch, a placeholder, an address, a range, a path or a variable.
pub fn is_public(value: &str) -> bool {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_path = |path: &str| {
        let has_root = ["/", "./", "../", "~/", ".\\"].iter().any(|root| path.starts_with(root));
        (has_root || path.get(1..3) == Some(":\\"))
            && path.chars().all(|c| is_name(c) || "./~-:\\${}".contains(c))
    };
    let after_variable = match reference(value) {
        Some(reference) if !reference.contains(":-") => Some(&value[reference.len()..]),
        _ => value
            .strip_prefix("$env:")
            .or(value.strip_prefix('$'))
            .map(|name| name.trim_start_matches(is_name)),
    };
    ["true", "false", "yes", "no", "null", "~"].contains(&value)
        || (value.starts_with('<') && value.ends_with('>'))
        || value.parse::<IpAddr>().is_ok()
        || value.parse::<IpNet>().is_ok()
        || value.parse::<SocketAddr>().is_ok()
        || is_path(value)
        || after_variable.is_some_and(|rest| rest.is_empty() || is_path(rest))
}
