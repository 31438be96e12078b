//! Removing secrets from text before it is stored, injected or logged.
//!
//! This runs in short-lived hook processes, where compiling a regular expression would cost more
//! than the whole request. It is one pass that stops only at a cue, with nothing to set up.

mod command;
mod cue;
mod link;
mod name;
mod named;
mod scan;
mod shaped;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;

use self::scan::{is_word, run_end};

/// What stands where a secret was.
pub const MARK: &str = "[redacted]";

/// `text` with each secret replaced by [`MARK`]. Call it before shortening: half a key is no
/// longer recognisable, but is still half a key.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut clean = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(cue) = cue::next(text, at) {
        let before = text.as_bytes()[copied..cue].iter().rev().take_while(|&&byte| is_word(byte));
        let word = cue - before.count()..run_end(text, cue, is_word);
        at = word.end.max(cue + 1);
        let found = shaped::find(text, &word)
            .or_else(|| command::find(text, &word))
            .or_else(|| named::find(text, &word));
        if let Some(secret) = found {
            // The few words between a name and its value may hold another secret.
            let between = word.end.min(secret.start);
            clean.push_str(&text[copied..between]);
            clean.push_str(&redact(&text[between..secret.start]));
            clean.push_str(MARK);
            (copied, at) = (secret.end, secret.end);
        }
    }
    if copied == 0 { text.into() } else { (clean + &text[copied..]).into() }
}
