//! Where a value ends, whatever its language quotes it with.

pub const QUOTES: [char; 2] = ['"', '\''];
pub const ESCAPED_QUOTE: &str = "&quot;";
pub const BLANKS: [char; 2] = [' ', '\t'];
/// How far to look for a value's end, so that one long line takes linear time.
const LONGEST_VALUE: usize = 1024;

pub fn line_of(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(LONGEST_VALUE)];
    &text[..text.find(['\r', '\n']).unwrap_or(text.len())]
}

/// A command's next argument, unless that is a flag.
pub fn argument(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(BLANKS);
    let continued = text.strip_prefix(['\\', '`']).filter(|rest| rest.starts_with(['\r', '\n']));
    value(Some(continued.map_or(text, str::trim_start)).filter(|text| !text.starts_with(['-', '|']))?)
}

/// The value with which the text starts, without its quotes.
pub fn value(text: &str) -> Option<&str> {
    let line = line_of(text);
    if let Some(inside) = line.strip_prefix("\\\"") {
        return inside.split("\\\"").next();
    }
    if let Some(inside) = line.strip_prefix(ESCAPED_QUOTE) {
        return inside.split(ESCAPED_QUOTE).next();
    }
    let quote = line.chars().next().filter(|c| QUOTES.contains(c));
    let inside = &line[usize::from(quote.is_some())..];
    let mut end = 0;
    while let Some(c) = inside[end..].chars().next() {
        let rest = &inside[end + c.len_utf8()..];
        // A quote with more of the word after it is doubled, or joins two parts.
        let closes = rest.is_empty() || rest.starts_with([' ', '\t', ',', ';', ')', ']', '}', '|', '&', '`']);
        let is_end = match quote {
            Some(quote) => c == quote && closes,
            None => {
                c.is_whitespace()
                    || (closes && "\"'`,;)]}".contains(c))
                    || (",;&".contains(c) && starts_with_setting(rest))
            }
        };
        if is_end {
            break;
        }
        let escaped = rest.chars().next().filter(|_| c == '\\' && quote != Some('\''));
        end += reference(&inside[end..]).map_or(c.len_utf8() + escaped.map_or(0, char::len_utf8), str::len);
    }
    Some(&inside[..end])
}

fn starts_with_setting(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "._-\"".contains(c));
    rest.len() < text.len() && rest.starts_with(['=', ':'])
}

/// The password in `user:password@host`. People do not escape it, so it may hold `@`, `/` or `#`.
pub fn url_password(text: &str) -> Option<&str> {
    let url = line_of(text).split(BLANKS).next()?;
    let (user, rest) = url.split("://").next()?.split_once(':')?;
    let after_port = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_port.len() < rest.len() && after_port.starts_with(['/', ',', ';', '"', '\'']);
    if is_port || user.contains(['/', '[', ',', '"', '\'']) {
        return None;
    }
    let starts_with_host = |text: &str| {
        let after = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ".-".contains(c));
        let has_port =
            after.strip_prefix(':').is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()));
        has_port
            || (text[..text.len() - after.len()].contains('.') && after.starts_with(['/', ',', '"', '\'']))
    };
    let signs = || rest.match_indices('@').map(|(at, _)| at);
    Some(&rest[..signs().find(|at| starts_with_host(&rest[at + 1..])).or(signs().next_back())?])
}

/// The `${…}`, `$(…)` or `{{…}}` with which the text starts.
pub fn reference(text: &str) -> Option<&str> {
    let (open, close) = match text.get(..2)? {
        "${" | "{{" | "#{" => ('{', '}'),
        "$(" => ('(', ')'),
        _ => return None,
    };
    let mut depth = 0;
    let (end, _) = text.char_indices().find(|&(_, c)| {
        depth += i32::from(c == open) - i32::from(c == close);
        c == close && depth == 0
    })?;
    Some(&text[..=end])
}
