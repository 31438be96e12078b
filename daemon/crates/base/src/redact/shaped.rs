//! Secrets known by their own shape: provider keys, web tokens, private keys, URL passwords.

use super::scan::{Span, is_word, peek, run_end};
use super::value::{is_generated, is_phrase, is_placeholder};

/// What [`find`] looks for besides the providers' keys.
pub(super) const SIGNS: &[&str] = &["://", ":AA", "BEGIN"];

/// How a provider's keys start, the fewest characters that follow, and the punctuation that may
/// be among them besides `_` and `-`. The tests build a sample from each row.
pub(super) const PROVIDERS: &[(&str, usize, &str)] = &[
    ("sk-", 20, ""), // Anthropic, OpenAI and the many that copy them
    ("sk_live_", 16, ""),
    ("sk_test_", 16, ""),
    ("rk_live_", 16, ""),
    ("whsec_", 24, "+/="),
    ("ghp_", 20, ""),
    ("gho_", 20, ""),
    ("ghu_", 20, ""),
    ("ghs_", 20, ""),
    ("ghr_", 20, ""),
    ("github_pat_", 22, ""),
    ("glpat-", 20, "."),
    ("AKIA", 16, ""),
    ("ASIA", 16, ""),
    ("AIza", 30, ""),
    ("GOCSPX-", 20, ""),
    ("ya29.", 20, "."),
    ("xoxa-", 10, ""),
    ("xoxb-", 10, ""),
    ("xoxc-", 10, ""),
    ("xoxp-", 10, ""),
    ("xoxr-", 10, ""),
    ("xoxs-", 10, ""),
    ("xapp-", 20, ""),
    ("hooks.slack.com/services/", 20, "/"),
    ("discord.com/api/webhooks/", 20, "/"),
    ("npm_", 30, ""),
    ("pypi-", 50, ""),
    ("hf_", 30, ""),
    ("gsk_", 30, ""),
    ("xai-", 40, ""),
    ("pplx-", 30, ""),
    ("r8_", 30, ""),
    ("SG.", 40, "."),
    ("dop_v1_", 40, ""),
    ("dckr_pat_", 20, ""),
    ("shpat_", 30, ""),
    ("lin_api_", 30, ""),
    ("ntn_", 40, ""),
    ("sbp_", 30, ""),
    ("sb_secret_", 20, ""),
    ("sntrys_", 30, "+/="),
    ("hvs.", 24, ""),
    ("tskey-", 20, ""),
    ("AGE-SECRET-KEY-", 40, ""),
    ("eyJ", 30, "."), // A JSON web token: base64 for `{"`
];

/// No package or branch name starts like these, so even a key made of plain words is a key.
const UNMISTAKABLE: &[&str] = &["sk-ant-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "xox"];

/// The shortest row of [`PROVIDERS`] that has no dot in its start. Shorter words skip the table.
const SHORTEST_KEY: usize = 15;
/// A line of a key's body is longer than this, and a word of prose is not.
const SHORTEST_KEY_LINE: usize = 16;

/// The secret that starts at `word`, or that the word introduces as a URL's scheme.
pub(super) fn find(text: &str, word: &Span) -> Option<Span> {
    match &text.as_bytes()[word.end..] {
        [b':', b'/', b'/', ..] => url_password(text, word.end + "://".len()),
        [b':', b'A', b'A', ..] => bot_token(text, word),
        [b'.', next, ..] if is_word(*next) => provider_key(text, word.start),
        _ if text[word.clone()].ends_with("-----BEGIN") => private_key(text, word.end),
        _ if word.len() >= SHORTEST_KEY => provider_key(text, word.start),
        _ => None,
    }
}

fn provider_key(text: &str, start: usize) -> Option<Span> {
    // In JSON and in shell strings, the letter of an escaped line break joins the next word.
    let escaped = text[..start].ends_with('\\') && text[start..].starts_with(['n', 't']);
    // So does the end of a colour code.
    let code = peek(text, start, |byte| byte.is_ascii_digit()).len();
    let coloured = text[..start].ends_with(['[', ';']) && text[start + code..].starts_with('m');
    let start = start + if coloured { code + 1 } else { usize::from(escaped) };
    PROVIDERS.iter().find_map(|&(prefix, fewest, punctuation)| {
        text[start..].strip_prefix(prefix)?;
        let accept = |byte| is_word(byte) || punctuation.as_bytes().contains(&byte);
        let body = peek(text, start + prefix.len(), accept);
        let is_sure = UNMISTAKABLE.iter().any(|sure| text[start..].starts_with(sure));
        let is_key = body.len() >= fewest && (is_sure || !is_phrase(body));
        is_key.then(|| {
            let key = &text[start..run_end(text, start + prefix.len(), accept)];
            start..start + key.trim_end_matches('.').len()
        })
    })
}

/// Telegram's tokens are a bot's number, a colon and the secret.
fn bot_token(text: &str, word: &Span) -> Option<Span> {
    let secret = word.end + 1..run_end(text, word.end + 1, is_word);
    (text[word.clone()].ends_with(|c: char| c.is_ascii_digit()) && secret.len() >= 34)
        .then_some(secret)
}

fn url_password(text: &str, from: usize) -> Option<Span> {
    let url = peek(text, from, |byte| !b" \t\r\n\"'`<>".contains(&byte));
    let authority = url.split('/').next()?;
    // What follows a colon and is no port is a password, which people leave unescaped.
    let has_no_port = |(_, port): (&str, &str)| !port.bytes().all(|b| b.is_ascii_digit());
    let with_slash =
        || authority.rsplit_once(':').filter(|it| has_no_port(*it)).and(url.split_once('@'));
    let (credentials, _host) = authority.rsplit_once('@').or_else(with_slash)?;
    // A manual writes `[user[:password]@]host`.
    if credentials.starts_with('[') {
        return None;
    }
    let secret = match credentials.split_once(':') {
        Some((_user, password)) => password,
        // A token can stand alone, in the place of a user name.
        None if credentials.len() >= 20 && is_generated(credentials) => credentials,
        None => return None,
    };
    let end = from + credentials.len();
    // In `localhost:$PORT/@vite`, the `@` is part of the path.
    (!is_placeholder(secret) && !secret.ends_with('/')).then(|| end - secret.len()..end)
}

/// The body of a PEM or PGP private key. A key that was cut short ends with its last full line.
fn private_key(text: &str, from: usize) -> Option<Span> {
    let label = peek(text, from, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let start = run_end(text, from + label.len(), |byte| byte == b'-');
    let armour = text[start..].find("-----").map(|at| start + at);
    // Prose can name both ends of a key.
    let is_whole = |&at: &usize| {
        let mut words = text[start..at].split(|c: char| c.is_whitespace() || c == '\\');
        text[at..].starts_with("-----END") && words.any(is_generated)
    };
    let end = armour.filter(is_whole).unwrap_or_else(|| {
        let mut end = start;
        loop {
            let line = run_end(text, end, |byte| byte.is_ascii_whitespace());
            let next = run_end(text, line, |b| b.is_ascii_alphanumeric() || b"+/=\\".contains(&b));
            if next - line < SHORTEST_KEY_LINE {
                return end;
            }
            end = next;
        }
    });
    (end > start).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::PROVIDERS;
    use crate::redact::redact;

    /// Samples are put together here, so that no scanner takes this file for a leak.
    fn body(length: usize) -> String {
        "q7Zk3Vx9".chars().cycle().take(length).collect()
    }

    #[test]
    fn every_provider_matches_its_sample() {
        for (prefix, fewest, _) in PROVIDERS {
            let sample = format!("use {prefix}{}. Thanks", body(*fewest));
            assert_eq!(redact(&sample), "use [redacted]. Thanks");
        }
        assert_eq!(redact(&["sk", "ant-made-up-of-plain-words"].join("-")), "[redacted]");
        let token = format!("a\\neyJ{0}.eyJ{0}.{0} b", body(17));
        assert_eq!(redact(&token), "a\\n[redacted] b");
        assert_eq!(redact(&format!("\u{1b}[1;32mghp_{}", body(36))), "\u{1b}[1;32m[redacted]");
        assert_eq!(redact(&format!("bot123456789:AA{}/x", body(33))), "bot123456789:[redacted]/x");
    }

    #[test]
    fn a_url_keeps_all_but_its_password() {
        let url = ["postgres://app", "p@ss#1@db:5432/shop"].join(":");
        assert_eq!(redact(&url), "postgres://app:[redacted]@db:5432/shop");
        assert_eq!(redact(&["redis://app", "a/b+c@db/0"].join(":")), "redis://app:[redacted]@db/0");
        assert_eq!(redact(&format!("https://{}@host/x", body(32))), "https://[redacted]@host/x");
    }

    #[test]
    fn a_private_key_goes_whole_or_cut_short() {
        let [begin, end] = ["BEGIN", "END"].map(|side| format!("-----{side} RSA PRIVATE KEY-----"));
        let lines = format!("\r\n{0}\r\n{0}", body(64));
        assert_eq!(
            redact(&format!("{begin}{lines}\nab==\n{end}")),
            format!("{begin}[redacted]{end}")
        );
        assert_eq!(redact(&format!("{begin}{lines}\nwhy?")), format!("{begin}[redacted]\nwhy?"));
    }
}
