//! Secrets known by their company: a generated string soon after a word such as "key".

use super::{Span, is_word, run_end};

/// Parts of the words that announce a secret, in small letters.
const HINTS: &[&str] =
    &["key", "token", "secret", "passw", "credential", "cookie", "\"auth\"", "sig=", "signature="];
/// A few words, as in "the token for the staging server is".
const HINT_REACH: usize = 48;
/// Shorter strings are too easily names in code.
const SHORTEST: usize = 20;
/// The usual length of a key in hexadecimal. Commits and checksums are longer.
const HEX_KEY: usize = 32;

/// The secret that starts at `word`.
pub(super) fn find(text: &str, word: &Span) -> Option<Span> {
    if word.len() < SHORTEST || !is_generated(&text.as_bytes()[word.clone()]) {
        return None;
    }
    let from = text.floor_char_boundary(word.start.saturating_sub(HINT_REACH));
    let before = text[from..word.start].to_ascii_lowercase();
    let is_announced = !before.ends_with('/') && HINTS.iter().any(|hint| before.contains(hint));
    is_announced.then(|| word.start..run_end(text, word.end, |b| is_word(b) || b"+/=".contains(&b)))
}

/// Random text changes between capitals, small letters and digits at six places in ten. A name
/// such as `refreshHandlerV2` does so at three.
fn is_generated(word: &[u8]) -> bool {
    let classes = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    let class = |byte: &u8| classes.iter().position(|is| is(byte));
    let changes = word
        .array_windows()
        .filter(|[a, b]| class(a).zip(class(b)).is_some_and(|(first, second)| first != second));
    (word.len() == HEX_KEY && word.iter().all(u8::is_ascii_hexdigit))
        || (classes.iter().all(|is| word.iter().any(is)) && changes.count() * 5 >= word.len() * 2)
}

#[cfg(test)]
mod tests {
    use crate::redact::{MARK, redact};

    #[test]
    fn a_generated_string_goes_only_when_it_is_announced() {
        for secret in ["x9Tq".repeat(6), "0a1b".repeat(8)] {
            for form in [
                "use this token for staging: § please",
                "<password>§</password>",
                "Cookie: session=§",
                "GET /map?key=§&zoom=2",
                "SECRET_VALUE=§",
                "gh secret set DEPLOY --body §",
            ] {
                assert_eq!(redact(&form.replace('§', &secret)), form.replace('§', MARK));
            }
            let unannounced = format!("the order {secret} is stuck");
            assert_eq!(redact(&unannounced), unannounced);
        }
    }
}
