//! Recognises kubeadm's secrets and other credentials, so that reports never show them.
//!
//! The text may be in any language, or a message, so this goes by the words around a value and parses nothing.

mod extent;
mod mask;
mod public;

use heck::ToSnakeCase;

pub use mask::mask;

/// The last words of the keys, variables and flags whose value is a credential.
const SECRET_ENDINGS: [&str; 19] = [
    "peerpass",
    "passwd",
    "pass",
    "passphrase",
    "pwd",
    "psk",
    "sshpass",
    "credentials",
    "authorization",
    "access_key",
    "secret_key",
    "api_key",
    "apikey",
    "auth_key",
    "authkey",
    "private_key",
    "certificate_key",
    "certificatekey",
    "key_data",
];
/// Endings that count even inside a word, as in `PGPASSWORD`.
const SECRET_SUFFIXES: [&str; 3] = ["password", "secret", "token"];

pub fn is_token(word: &str) -> bool {
    let is_part = |part: &str, length| {
        part.len() == length && part.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    word.split_once('.').is_some_and(|(id, secret)| is_part(id, 6) && is_part(secret, 16))
}

pub fn is_key(word: &str) -> bool {
    word.len() == 64 && word.bytes().all(|b| b.is_ascii_hexdigit())
}

/// Whether a setting's name or value marks it as a credential. A path or a switch is none.
pub fn is_credential(name: &str, value: &str) -> bool {
    let is_reference = names_a_reference(name) || value.starts_with('/');
    (is_secret_name(name) && !is_reference && !["", "true", "false"].contains(&value))
        || ["Bearer ", "PRIVATE KEY"].iter().any(|sign| value.contains(sign))
        || (!is_reference && mask(value) != value)
}

/// Charts use `existingSecret` and the like for the name of a Secret, and Ansible's `--ask-pass` takes no value.
fn names_a_reference(name: &str) -> bool {
    name.to_snake_case().split('_').any(|word| ["existing", "pull", "ask"].contains(&word))
}

fn is_secret_name(name: &str) -> bool {
    let words = format!("_{}", name.to_snake_case());
    let is_last_word = |ending: &&str| words.strip_suffix(ending).is_some_and(|rest| rest.ends_with('_'));
    (SECRET_ENDINGS.iter().any(is_last_word) || SECRET_SUFFIXES.iter().any(|suffix| words.ends_with(suffix)))
        && !names_a_reference(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_from_references_to_them() {
        for name in
            ["AWS_SECRET_ACCESS_KEY", "DB_PASS", "clientSecret", "oidc-client-secret", "PSK", "Authorization"]
        {
            assert!(is_credential(name, "hunter2"), "{name}");
        }
        for name in ["existingSecret", "secretName", "authorization-mode", "token-auth-file", "bypass", "key"]
        {
            assert!(!is_credential(name, "hunter2"), "{name}");
        }
        assert!(is_credential("header", "Bearer abc") && !is_credential("tls-private-key", "/etc/tls.key"));
    }
}
