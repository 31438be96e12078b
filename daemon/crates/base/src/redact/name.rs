//! What a name says about the value beside it.

use super::scan::{JUDGED_BYTES, Span, is_among};

#[rustfmt::skip]
pub(super) const PASSWORDS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "pwd", "dbpass", "secret", "secretkey",
    "passwort", "kennwort", "wachtwoord", "senha",
];
#[rustfmt::skip]
pub(super) const TOKENS: &[&str] = &[
    "token", "apikey", "accesskey", "privatekey", "credential", "credentials", "authorization",
    "bearer",
];
/// Code uses these for much else, so they count only as a whole part of a name.
pub(super) const KEYS: &[&str] = &["key", "pass", "auth", "pat", "sig", "signature", "clave"];
/// Names for a password that are not one ASCII word.
#[rustfmt::skip]
pub(super) const TRANSLATED: &[&str] = &[
    "contraseña", "mot de passe", "пароль", "Пароль", "密码", "密碼", "密钥", "パスワード", "비밀번호",
];

/// Before "key", these make it a token.
const PRIVATE: &[&str] =
    &["api", "access", "secret", "private", "signing", "encryption", "master", "account"];
/// Before "key" or "token", these make it something that finds a record or is meant to be shared.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "primary", "foreign", "partition", "sort", "cache", "public", "idempotency", "object", "row",
];
/// At the end of a name, these say which secret it is.
const STAGES: &[&str] = &["prod", "production", "staging", "dev", "test", "local", "old", "new"];
/// At the end of a name, these make it a fact about a secret.
#[rustfmt::skip]
const FACTS: &[&str] = &[
    "id", "name", "file", "path", "dir", "url", "uri", "arn", "ref", "type", "version", "commit",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// People choose it, so it need not look random.
    Password,
    Token,
    /// Often no secret at all.
    Key,
}

pub(super) struct Name {
    pub kind: Kind,
    /// Written in capitals, as an environment variable is.
    pub is_variable: bool,
    pub end: usize,
}

/// The name of a secret that is, or starts at, `word`.
pub(super) fn read(text: &str, word: &Span) -> Option<Name> {
    if let Some(end) = translated_end(text, word.start).or_else(|| translated_end(text, word.end)) {
        return Some(Name { kind: Kind::Password, is_variable: false, end });
    }
    let name = &text[word.clone()];
    if name.len() > JUDGED_BYTES {
        return None;
    }
    let (mut kind, mut previous, mut is_last) = (None, word_before(text, word.start), false);
    for part in parts(name) {
        if let Some(found) = kind_of(part, previous, part.len() < name.len()) {
            (kind, is_last) = (Some(found), true);
        } else if kind.is_some() && !is_among(part, STAGES) {
            is_last = false;
        }
        previous = part;
    }
    let kind = match kind? {
        kind if is_last => kind,
        _ if is_among(previous, FACTS) => return None,
        // `PASSWORD_EU` may be a password, and `PASSWORD_HASHER` is not: the value has to show it.
        Kind::Password => Kind::Token,
        Kind::Token | Kind::Key => Kind::Key,
    };
    let has_capitals_only = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_variable = has_capitals_only && (is_last || kind == Kind::Key);
    Some(Name { kind, is_variable, end: word.end })
}

/// Whether `value` is itself a name for a secret, as in `password=db_password`.
pub(super) fn is_mentioned_in(value: &str) -> bool {
    parts(value).any(|part| [PASSWORDS, TOKENS, KEYS].iter().any(|list| is_among(part, list)))
}

fn kind_of(part: &str, previous: &str, is_compound: bool) -> Option<Kind> {
    let ends_with =
        |known: &&str| part[part.len().saturating_sub(known.len())..].eq_ignore_ascii_case(known);
    if PASSWORDS.iter().any(ends_with) {
        Some(Kind::Password)
    } else if TOKENS.iter().any(ends_with) {
        Some(Kind::Token)
    } else if !is_among(part, KEYS) || is_among(previous, PUBLIC) {
        None
    } else if part == "PASS" && is_compound {
        Some(Kind::Password)
    } else if is_among(part, &["pass", "clave"]) || is_among(previous, PRIVATE) {
        Some(Kind::Token)
    } else {
        Some(Kind::Key)
    }
}

/// The runs of ASCII letters in `name`, split where a capital follows a small letter.
pub(super) fn parts(name: &str) -> impl Iterator<Item = &str> {
    let runs = name.as_bytes().chunk_by(|a, b| {
        let is_hump = a.is_ascii_lowercase() && b.is_ascii_uppercase();
        a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !is_hump
    });
    runs.filter(|run| run[0].is_ascii_alphabetic()).filter_map(|run| str::from_utf8(run).ok())
}

fn translated_end(text: &str, at: usize) -> Option<usize> {
    let rest = &text.as_bytes()[at..];
    let starts = |name: &&&str| {
        rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
    };
    TRANSLATED.iter().find(starts).map(|name| at + name.len())
}

/// In a sentence, a name such as "API key" is two words.
fn word_before(text: &str, at: usize) -> &str {
    let before = text[..at].strip_suffix(' ').unwrap_or_default();
    &before[before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..]
}
