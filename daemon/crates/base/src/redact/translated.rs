//! Passwords and keys that are named in a language other than English.

use super::{Span, is_placeholder, looks_random, peek, run_end};

/// The ASCII letters of these match in either case.
const NAMES: &[&str] = &[
    "passwort",
    "kennwort",
    "wachtwoord",
    "senha",
    "contraseña",
    "clave",
    "mot de passe",
    "пароль",
    "Пароль",
    "密码",
    "密碼",
    "密钥",
    "パスワード",
    "비밀번호",
];
/// What joins a name to its value: a sign, or the word for "is".
const LINKS: &[&str] =
    &[":", "：", "=", "是", "为", "は", "는", " ist", " is", " es", " est", " é"];
const SHORTEST: usize = 6;

/// The secret that starts at `word`.
pub(super) fn find(text: &str, word: &Span) -> Option<Span> {
    let before = unpadded(&text[..word.start]);
    let name = unpadded(LINKS.iter().find_map(|link| before.strip_suffix(link))?).as_bytes();
    let is_named = NAMES.iter().any(|known| {
        name[name.len().saturating_sub(known.len())..].eq_ignore_ascii_case(known.as_bytes())
    });
    // Chinese and Japanese go on without a space, so the value ends with its last ASCII character.
    let accept = |byte: u8| byte.is_ascii_graphic() && !b"\"'`,;\\".contains(&byte);
    let is_secret = |it: &str| it.len() >= SHORTEST && looks_random(it) && !is_placeholder(it);
    (is_named && is_secret(peek(text, word.start, accept)))
        .then(|| word.start..run_end(text, word.start, accept))
}

fn unpadded(text: &str) -> &str {
    text.trim_end_matches([' ', '\t', '"', '\'', '`', '*'])
}

#[cfg(test)]
mod tests {
    use crate::redact::{MARK, redact};

    #[test]
    fn a_value_goes_and_the_sentence_stays() {
        for form in [
            "Passwort: § bitte",
            "das Passwort ist §",
            "la contraseña es §, gracias",
            "mot de passe : §",
            "\"senha\": \"§\"",
            "Пароль: §",
            "数据库密码是§，请保密",
            "パスワード：§です",
        ] {
            assert_eq!(redact(&form.replace('§', "Sesame.42")), form.replace('§', MARK));
        }
        for text in ["das Passwort ist falsch", "senha: $DB_PASS2", "Version: release42"] {
            assert_eq!(redact(text), text);
        }
    }
}
