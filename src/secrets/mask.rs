//! Finds the secrets in a text, and overwrites them.

use std::borrow::Cow;

use super::extent::{BLANKS, ESCAPED_QUOTE, QUOTES, argument, line_of, url_password, value};
use super::public::{is_expression, is_public, literal_parts};
use super::{is_secret_name, is_token};

/// Words that a credential follows after a mere blank.
const SECRET_KEYWORDS: [&str; 4] = ["Bearer", "auth_pass", "requirepass", "ConvertTo-SecureString"];
/// Commands whose `-p` takes a password.
const PASSWORD_COMMANDS: [&str; 4] = ["sshpass", "login", "mysql", "mysqldump"];
/// Commands that `sshpass` runs, whose own `-p` takes none.
const SSH_COMMANDS: [&str; 5] = ["ssh", "scp", "sftp", "rsync", "ssh-copy-id"];
/// Signs of a command that reads a password from a pipe.
const PASSWORD_READERS: [&str; 3] = ["passwd", "sudo -S", "--password-stdin"];
const TOKEN_LENGTH: usize = 23;

/// Overwrites each secret with as many asterisks as it has bytes, so that offsets hold.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let is_part = |c: char| c.is_ascii_alphanumeric() || "._+/-".contains(c);
    let (mut previous, mut takes_password) = (&text[..0], false);
    for word in text.split(|c| !is_part(c)).filter(|word| !word.is_empty()) {
        let (start, end) = (offset(word), offset(word) + word.len());
        let gap = &text[offset(previous) + previous.len()..start];
        let is_next_command = gap.contains([';', '|', '&']) || (gap.contains('\n') && !gap.contains('\\'));
        takes_password &= !is_next_command && !SSH_COMMANDS.contains(&file_name(word));

        let place = Place { before: &text[..start], previous, word, after: &text[end..] };
        let is_password_flag = takes_password && word.starts_with("-p");
        let secret = match () {
            _ if masked.as_bytes()[start] == b'*' => None,
            _ if is_password_flag => argument(&text[start + 2..]),
            _ if word.starts_with("//") && gap.ends_with(':') => url_password(&text[start + 2..]),
            _ => place.secret(),
        };
        let tokens = word.split(['_', '/', '-']).filter_map(|part| ending_token(part.trim_end_matches('.')));
        let literals = secret.filter(|secret| !is_public(secret)).into_iter().flat_map(literal_parts);
        for part in literals.chain(tokens).chain(place.is_encoded().then_some(word)) {
            masked.to_mut().replace_range(offset(part)..offset(part) + part.len(), &"*".repeat(part.len()));
        }
        takes_password =
            (takes_password && !is_password_flag) || PASSWORD_COMMANDS.contains(&file_name(word));
        previous = word;
    }
    masked
}

/// A colour's code or an escaped line end may run into a token.
fn ending_token(word: &str) -> Option<&str> {
    word.get(word.len().checked_sub(TOKEN_LENGTH)?..).filter(|end| is_token(end))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A word and the text around it.
struct Place<'a> {
    before: &'a str,
    previous: &'a str,
    word: &'a str,
    after: &'a str,
}

impl<'a> Place<'a> {
    /// Whether the word is a key in hex or base64, the short last line of one, or a JSON Web Token.
    fn is_encoded(&self) -> bool {
        let is_long = |word: &str| {
            let is_path = word.starts_with('/') && !word.contains(char::is_uppercase);
            word.len() >= 64 && !word.contains(['.', '-', '_']) && !is_path
        };
        let ends_block = || {
            let rest = self.after.trim_start_matches('=').trim_start();
            rest.strip_prefix("\\n").unwrap_or(rest).starts_with("-----END")
        };
        (is_long(self.word) && self.previous != "sha256")
            || (is_long(self.previous) && !self.word.starts_with('-') && ends_block())
            || (self.word.starts_with("eyJ") && self.word.matches('.').count() == 2)
            || self.word.contains("eyJhbGci")
    }

    /// The value that the word announces as a credential.
    fn secret(&self) -> Option<&'a str> {
        let Self { word, after, .. } = *self;
        let is_separate = after.starts_with(BLANKS);
        match word {
            "echo" | "printf" => piped_password(after),
            "auth" if self.previous == "stats" => Some(argument(after)?.split_once(':')?.1),
            "-u" | "-U" | "--user" | "--proxy-user" | "--creds" => {
                let (user, password) = argument(after.trim_start_matches('='))?.split_once(':')?;
                // `date -u +%H:%M` and `docker run -u 1000:1000` name no account.
                (!user.starts_with(|c: char| c == '+' || c.is_ascii_digit())).then_some(password)
            }
            _ if is_separate && SECRET_KEYWORDS.contains(&word) => argument(after),
            _ if is_separate && word.starts_with('-') && is_secret_name(word) => argument(after),
            _ => self.assigned_secret(),
        }
    }

    fn assigned_secret(&self) -> Option<&'a str> {
        let rest = self.after.trim_start_matches(ESCAPED_QUOTE);
        let rest = rest.trim_start_matches(['\\', '"', '\'', ']', '*', '`']).trim_start_matches(BLANKS);
        if ["==", "::", ":?", ":+"].iter().any(|other| rest.starts_with(other)) {
            return None;
        }
        let rest =
            [":-", ":=", "?=", "=>", "=", ":"].iter().find_map(|operator| rest.strip_prefix(operator))?;
        // A container's `env` and Terraform's `variable` give the name first, and the value under a fixed key.
        let name = if ["value", "default"].contains(&self.word) { self.previous } else { self.word };
        if !is_secret_name(name) {
            let is_proxy = name.ends_with("_proxy") || name.ends_with("_PROXY");
            return is_proxy.then(|| url_password(value(rest.trim_start_matches(BLANKS))?))?;
        }
        // In a shell, `PASSWORD= command` sets it to nothing.
        if self.after.starts_with("= ") && !rest.trim_start().starts_with(QUOTES) {
            return None;
        }
        let rest = rest.strip_prefix("** ").unwrap_or(rest).trim_start_matches(BLANKS);
        let line = line_of(rest);
        let is_first_on_line = || {
            let before = self.before.trim_end_matches([' ', '\t', '-', '+']);
            before.is_empty() || before.ends_with('\n')
        };
        let enclosing =
            self.before.chars().next_back().filter(|c| QUOTES.contains(c) && self.after.starts_with('='));
        let whole = match enclosing.and_then(|quote| line.split_once(quote)) {
            Some((inside, _)) if !inside.contains('=') => inside,
            _ if ["|", "|-", ">", ">-"].contains(&line.trim_end()) => {
                line_of(rest[line.len()..].trim_start())
            }
            // YAML and INI let a bare value hold blanks.
            _ if !line.starts_with(QUOTES) && !self.after.starts_with('=') && is_first_on_line() => {
                line.split(" #").next()?.trim_end()
            }
            _ => value(rest)?,
        };
        let schemes = ["Bearer", "Basic", "Token", "token"];
        match schemes.iter().find_map(|scheme| whole.strip_prefix(scheme)) {
            Some("") => argument(&rest[rest.find(whole)? + whole.len()..]).or(Some(whole)),
            Some(credential) if credential.starts_with(' ') => Some(credential.trim_start()),
            _ => Some(whole).filter(|_| line.starts_with(QUOTES) || !is_expression(whole)),
        }
    }
}

/// What `echo` hands to a command that reads a password.
fn piped_password(arguments: &str) -> Option<&str> {
    let (echoed, reader) = line_of(arguments).split_once("| ").or(line_of(arguments).split_once('|'))?;
    let reader = reader.split(['|', ';', '&', '/']).next()?;
    let echoed = ["-e ", "-n "].iter().fold(echoed.trim(), |rest, flag| rest.trim_start_matches(flag));
    let is_password = PASSWORD_READERS.iter().any(|sign| reader.contains(sign));
    let password = value(echoed).filter(|_| is_password)?;
    Some(password.split_once(':').filter(|_| reader.contains("chpasswd")).map_or(password, |(_, own)| own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_addresses_are_not() {
        assert_eq!(
            mask("join 10.0.0.1:6443 x 9a08jv.c0izixklcxtmnze7"),
            format!("join 10.0.0.1:6443 x {}", "*".repeat(23))
        );
        assert_eq!(mask("http://me:hunter2@proxy:3128"), "http://me:*******@proxy:3128");
        assert_eq!(
            mask("client-key-data: LS0tLS1C\nserver: a.example"),
            "client-key-data: ********\nserver: a.example"
        );
        let hex = "9f".repeat(32);
        assert_eq!(mask(&format!("{hex} sha256:{hex}")), format!("{} sha256:{hex}", "*".repeat(64)));
    }

    /// Exactly what stands between `«` and `»` must be masked.
    #[track_caller]
    fn masks(examples: &[&str]) {
        for example in examples {
            let hide =
                |(n, piece): (usize, &str)| if n % 2 == 1 { "*".repeat(piece.len()) } else { piece.into() };
            let wanted: String = example.split(['«', '»']).enumerate().map(hide).collect();
            assert_eq!(mask(&example.replace(['«', '»'], "")), wanted, "{example}");
        }
    }

    #[test]
    fn a_password_in_a_url_may_hold_any_character() {
        for password in ["a%40b", "a!b", "a*b", "p@ss.word", "a/b#c?d", "a:b", "pa$$", "a'b", "sésame", "123"]
        {
            masks(&[
                &format!("\"HTTPS_PROXY=http://me:«{password}»@192.168.56.2:3128\" \"NO_PROXY=10.0.0.0/8\""),
                &format!("git clone https://me@example.com:«{password}»@git/a.git"),
                &format!("https_proxy=me:«{password}»@proxy:3128"),
            ]);
        }
        masks(&[
            r#"{"a":"http://me:«x»@10.0.0.1:3128","b":"http://you:«y»@proxy.lan","c":"me@example.com"}"#,
        ]);
    }

    #[test]
    fn assigned_values_are_masked_whole() {
        masks(&[
            r#"{"Type": "ipsec", "PSK": "«a-b c»", "Network": "10.244.0.0/16"}"#,
            r#"{"password":"«a\"b»","Network":"10.244.0.0/16"}"#,
            r#""{\"password\": \"«a b»\"}""#,
            "PASSWORD='«a b!»' PGPASSWORD=«a&b» SSHPASS=«x»; kubeadm init",
            r#"Environment="DB_PASS=«a b»" "NO_PROXY=10.0.0.0/8""#,
            "cp1 ansible_password=«a!» ansible_become_pass='«b c»' ansible_ssh_pass=«d» ansible_host=10.0.0.1",
            "ansible_become_pass: «two words» # why\r\nname: x",
            "password: '«it''s»'",
            "password: |\n  «a b»\nname: x",
            "  password = \"«a b»\"\n  cidr = \"10.0.0.0/8\"",
            "variable \"db_password\" {\n  default = \"«abc»\"\n}",
            "- name: API_TOKEN\n  value: «abc»",
            "{token: «abc», podSubnet: 10.0.0.0/8}",
            "--set ipsec.psk=«a,b»,pods=10.0.0.0/8",
            "$Password = '«abc»'",
            "PASSWORD=${1:-«abc»} TOKEN=«abc»${SUFFIX}",
        ]);
    }

    #[test]
    fn passwords_on_command_lines_are_masked() {
        masks(&[
            "sshpass -p '«a b»' ssh -p 22 10.0.0.1",
            "/usr/bin/sshpass -v -p«abc!» scp -p a b",
            "sshpass -e ssh -p 22 a; mkdir -p b",
            "docker login -u me -p «abc» registry.lan",
            "curl -u me:«a:b!» --proxy-user 'me:«a b»' https://10.0.0.1",
            "helm repo add --password «x» --token \\\n  «y» --password-stdin a",
            "echo 'root:«abc»' | sudo chpasswd; echo «abc» | sudo -S true",
            "auth_pass «1111»",
        ]);
    }

    #[test]
    fn headers_and_encoded_keys_are_masked() {
        masks(&[
            "curl -H 'Authorization: Bearer «a.b~c=»' -H \"Authorization: Basic «YTpi»\" https://10.0.0.1",
            "Authorization: Bearer «abc»",
            "x «eyJhbGc.eyJzdWI.c2ln»",
            "s/OLD/«9a08jv.c0izixklcxtmnze7»/",
            &format!(
                "-----BEGIN PRIVATE KEY-----\n«{}»\n«QUJD»==\n-----END PRIVATE KEY-----",
                "Ab/+".repeat(16)
            ),
        ]);
    }

    #[test]
    fn addresses_paths_and_references_stay() {
        masks(&[
            "--token $TOKEN --password \"${A}\" --certificate-key $(cat key) -Token $env:TOKEN --token <token>",
            "http://$USER:$PASS@10.0.0.1:3128 http://me:${PASS}@proxy curl -u $USER:$PASS",
            "password: \"{{ vault_password }}\"\ntoken: {{ token }}\nsecret: {name: a}\nautomountToken: false",
            "password = var.password\nprivate_key = file(\"~/.ssh/id\")",
            "private_key=~/.ssh/id_rsa TOKEN=$HOME/token secret=/etc/a.key PWD=C:\\k",
            "token: 10.0.0.1\npass: 10.244.0.0/16\nsecret: fd00::/64",
            "https://10.0.0.1:6443/a@b docker://registry:5000/a@sha256:9f http://[fd00::1]:80/a@b",
            "docker run -u 1000:1000 a; date -u +%H:%M; ansible-playbook --ask-pass site.yml",
            "PASSWORD= kubeadm init\npassword:\n  10.0.0.1\nexistingSecret: a\nbypass=b",
            "Authorization: Bearer $TOKEN",
            &"/var/lib/kubelet".repeat(5),
        ]);
    }

    proptest::proptest! {
        #[test]
        fn masking_only_puts_asterisks_in_place_of_bytes(
            text in r#"(password|value|Bearer|Basic|sshpass -p|echo |sudo -S|-u|a_proxy|http://|\$\{|:-|[ :=@'"\\$(){}|,é\n\ra]){0,16}"#
        ) {
            let masked = mask(&text);
            proptest::prop_assert_eq!(masked.len(), text.len());
            let is_kept = |(old, new): (u8, u8)| old == new || (new == b'*' && old != b'\n');
            proptest::prop_assert!(text.bytes().zip(masked.bytes()).all(is_kept));
        }
    }
}
