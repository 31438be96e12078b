//! Removing secrets from text before it is stored, injected or logged.
//!
//! This runs in short-lived hook processes, where compiling a regular expression would cost more
//! than the whole request. It is one pass over the words of the text, with nothing to set up.

mod named;
mod nearby;
mod shaped;
mod translated;

use std::borrow::Cow;
use std::ops::Range;

/// What stands where a secret was.
pub const MARK: &str = "[redacted]";

/// A candidate is judged by this many bytes, so text full of near misses still takes linear time.
const JUDGED_BYTES: usize = 256;

/// `text` with each secret replaced by [`MARK`]. Call it before shortening: half a key is no
/// longer recognisable, but is still half a key.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut clean = String::new();
    let (mut copied, mut at) = (0, 0);
    while at < text.len() {
        let start = run_end(text, at, |byte| !is_word(byte));
        let word = start..run_end(text, start, is_word);
        at = word.end;
        let known = shaped::find(text, &word).or_else(|| named::find(text, &word));
        let known = known.or_else(|| translated::find(text, &word));
        if let Some(secret) = known.or_else(|| nearby::find(text, &word)) {
            clean.push_str(&text[copied..secret.start]);
            clean.push_str(MARK);
            (copied, at) = (secret.end, secret.end);
        }
    }
    if copied == 0 { text.into() } else { (clean + &text[copied..]).into() }
}

type Span = Range<usize>;

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Where the run of accepted bytes that starts at `from` ends.
fn run_end(text: &str, from: usize, accept: impl Fn(u8) -> bool) -> usize {
    from + text.as_bytes()[from..].iter().take_while(|&&byte| accept(byte)).count()
}

/// The start of that run, as far as a candidate is judged.
fn peek(text: &str, from: usize, accept: impl Fn(u8) -> bool) -> &str {
    let text = &text[..text.floor_char_boundary(from + JUDGED_BYTES)];
    &text[from..run_end(text, from, accept)]
}

/// Whether `value` looks generated rather than spelled: it mixes letters with digits, or is
/// full of capitals among small letters.
fn looks_random(value: &str) -> bool {
    let count = |class: fn(&u8) -> bool| value.bytes().filter(class).count();
    let (upper, lower) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    (count(u8::is_ascii_digit) > 0 && upper + lower > 0) || (lower > 0 && upper * 3 > value.len())
}

/// Whether `body` is short words joined up, as in a path or a package or branch name.
fn is_phrase(body: &str) -> bool {
    let is_plain = |part: &str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        letters.len() < 14 && part.len() - letters.len() < 6 && !looks_random(letters)
    };
    body.split(['-', '_', '.', '/']).all(is_plain)
}

/// Whether `value` only refers to a secret, as `$TOKEN`, `<password>`, `***` and a path do.
fn is_placeholder(value: &str) -> bool {
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(is_word) || name.starts_with("env:")
    });
    let elsewhere = ["~/", "./", "process.env", "os.environ"].iter().any(|s| value.starts_with(s))
        || (value.starts_with('/') && is_phrase(value));
    variable || elsewhere || value.is_empty() || value.starts_with(['<', '{', '[', '%', '*', '…'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "commit 394f81fab87f71aa8938d91ff7a067c524ff344b in 88f04c6a-d128-40bf-96b3-6b2aa787f62c",
            "const STORAGE_KEY = 'todos'; SORT_KEY=name",
            "max_tokens=4096, MAX_TOKENS=100 and the token: expired",
            "struct Login { password: String, secret: Vec<u8>, token: Option<Sha256> }",
            "let token = next_token(input2); password = self.password; token == other1",
            "export API_KEY=$API_KEY TOKEN=${CI_TOKEN} USE_TOKEN=true PWD=/home/me2",
            "see https://example.com:8080/a@b and ssh://git@example.com/repo.git",
            "pip install sk-learn-extras-for-everyone; the password is wrong",
            "Basic authentication, Bearer tokens, the Authorization: header",
            "add a --password flag, then git push -u origin main:main; docker run -u 1000:1000",
            "test auth::token::refresh_v2 failed; mkdir -pv out; 計画 token=",
            "the token is base64 encoded, the password is argon2id hashed; token: uint32",
            "PRIMARY_KEY=user_id MAX_TOKEN=4096 SSH_KEY=~/.ssh/id API_KEY=process.env.KEY",
            "APP_CREDENTIALS=/etc/app/key.json; \"password\": \"Password is required\"",
            "find /var/lib/mysql -print; docker run --name mysql -p3306:3306 mysql",
            "fix the token refreshHandlerV2Factory; cache key 394f81fab87f71aa8938d91ff7a067c524ff344b",
            "the password for a new user is checked twice\npassword: required\npassword: string",
            "PYTHONPATH=$PWD:src docker run -v $PWD:/app; user_password VARCHAR(255)",
            "<password>${db.password}</password> <token>next</token> login <password> now",
            "the -----BEGIN PRIVATE KEY----- line is parsed wrongly",
        ] {
            assert!(matches!(redact(text), Cow::Borrowed(_)), "{}", redact(text));
        }
    }

    #[test]
    fn any_mix_of_fragments_is_either_kept_or_marked() {
        let pieces = [
            "token",
            "PASSWORD",
            "=",
            ":",
            " ",
            "\"",
            "'",
            "\\",
            "://",
            "@",
            "é",
            "🎉",
            "\n",
            "ab12cd34",
            "sk-",
            "eyJ",
            ".",
            "--secret",
            "Bearer",
            "-----BEGIN",
            " PRIVATE KEY-----",
            "-u",
            "curl ",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3_000 {
            let text: String =
                (0..random.usize(..90)).map(|_| random.choice(pieces).unwrap()).collect();
            let once = redact(&text);
            assert!(once == text || once.contains(MARK));
        }
    }
}
