//! Small steps through text, which the rules share.

use std::ops::Range;

/// A candidate is judged by this many bytes, so text full of near misses still takes linear time.
pub const JUDGED_BYTES: usize = 256;

pub type Span = Range<usize>;

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Where the run of accepted bytes that starts at `from` ends.
pub fn run_end(text: &str, from: usize, accept: impl Fn(u8) -> bool) -> usize {
    from + text.as_bytes()[from..].iter().take_while(|&&byte| accept(byte)).count()
}

/// The start of that run, as far as a candidate is judged.
pub fn peek(text: &str, from: usize, accept: impl Fn(u8) -> bool) -> &str {
    let text = &text[..text.floor_char_boundary(from + JUDGED_BYTES)];
    &text[from..run_end(text, from, accept)]
}

pub fn skip_spaces(text: &str, from: usize) -> usize {
    run_end(text, from, |byte| byte == b' ' || byte == b'\t')
}

/// Whether `word` is in `list`, in any letter case.
pub fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known))
}
