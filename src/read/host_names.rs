//! The host names that a container's settings name.

use crate::claims::Claim;
use crate::document::Word;
use crate::source::Excerpt;

/// Endings of the names of variables, flags and keys whose value is a bare host name.
const HOST_KEYS: [&str; 11] = [
    "HOST", "HOSTS", "HOSTNAME", "SERVER", "SERVERS", "ADDR", "ADDRESS", "ENDPOINT", "BROKERS", "URL",
    "SOURCE",
];
/// Programs whose first operand is a host.
const CLIENTS: [&str; 9] =
    ["nslookup", "ping", "curl", "wget", "dig", "nc", "telnet", "resolve-dnsname", "test-netconnection"];

fn names_host(key: &str) -> bool {
    let key = key.to_uppercase();
    HOST_KEYS.iter().any(|ending| key.ends_with(ending))
}

/// Tokens name their issuer and audience by a URL that nothing need dial.
fn is_identifier(key: &str) -> bool {
    let key = key.to_uppercase();
    key.contains("ISSUER") || key.contains("AUDIENCE")
}

/// The hosts in a variable's value.
pub fn in_variable(name: &str, value: &Word) -> Vec<Claim<String>> {
    if is_identifier(name) { Vec::new() } else { find(value, names_host(name) && !value.text.contains(' ')) }
}

/// The full Service names that a configuration file dials.
pub fn in_file(file: &Excerpt) -> Vec<Claim<String>> {
    let lines = file
        .text
        .lines()
        .map(str::trim)
        .filter(|line| line.contains(".svc.") && !line.starts_with(['#', ';', '/']));
    let in_line = |line: &str| {
        let (key, value) = line.split_once([' ', '=']).unwrap_or(("", line));
        let key = key.trim_matches([':', '"']);
        let value = Word { text: value.to_owned(), span: file.span_of(value) };
        if is_identifier(line) { Vec::new() } else { find(&value, names_host(key) || key == "resolver") }
    };
    lines.flat_map(in_line).filter(|host| host.value.contains(".svc.")).collect()
}

pub fn in_arguments(words: &[Word]) -> Vec<Claim<String>> {
    let follows_key = |index: usize| {
        let before = index.checked_sub(1).map_or("", |before| words[before].text.as_str());
        (before.starts_with('-') && names_host(before)) || CLIENTS.contains(&before)
    };
    words.iter().enumerate().flat_map(|(index, word)| find(word, follows_key(index))).collect()
}

/// `is_host` is true if the word as a whole stands where a host belongs.
fn find(word: &Word, is_host: bool) -> Vec<Claim<String>> {
    let mut hosts = Vec::new();
    let mut follows_client = false;
    // A look-up that names its nameserver does not use the pod's.
    let is_address = |token: &str| {
        token
            .trim_start_matches('@')
            .split(':')
            .next()
            .is_some_and(|host| host.parse::<std::net::Ipv4Addr>().is_ok())
    };
    if ["nslookup ", "dig "].iter().any(|client| word.text.contains(client))
        && word.text.split(' ').any(is_address)
    {
        return hosts;
    }
    for token in word.text.split([' ', '\n', ',', '"', '\'', ';']).filter(|token| !token.is_empty()) {
        let (expects_host, value) = match token.split_once('=').filter(|(key, _)| !key.contains("://")) {
            Some((key, _)) if is_identifier(key) => continue,
            Some((key, value)) => (names_host(key), value),
            None => (is_host || follows_client, token),
        };
        follows_client =
            CLIENTS.contains(&token.to_lowercase().as_str()) || (follows_client && token.starts_with('-'));
        hosts.extend(host_of(value, expects_host).map(|host| Claim::new(host.to_owned(), word.span)));
    }
    hosts
}

fn host_of(value: &str, expects_host: bool) -> Option<&str> {
    let (is_url, rest) = value.split_once("://").map_or((false, value), |(_, rest)| (true, rest));
    let authority = rest.split(['/', '?']).next()?.rsplit('@').next()?;
    let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
    let is_dialled = is_url || (authority == rest && (expects_host || port.parse::<u16>().is_ok()));
    let is_name = host.starts_with(|c: char| c.is_ascii_lowercase())
        && host.bytes().all(|b| b.is_ascii_alphanumeric() || b"-.".contains(&b));
    (is_dialled && is_name).then_some(host)
}
