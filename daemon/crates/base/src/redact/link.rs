//! What stands between a name and its value.

use super::scan::{is_among, is_word, peek, run_end, skip_spaces};

/// Longer signs come before those that they start with.
const SIGNS: &[&str] = &["===", "==", "=>", ":=", "?=", "=", ":", "："];
/// Words that a sentence puts between a name and its value.
#[rustfmt::skip]
const JOINING_WORDS: &[&str] = &[
    "is", "s", "was", "to", "be", "as", "now", "still", "set", "has", "been", "changed", "should",
    "will", "here", "value", "-", "ist", "lautet", "es", "est",
];
/// The same, where no ASCII word marks their end.
const JOINING_SIGNS: &[&str] = &["->", "→", "—", "–", "(", "é ", "是", "为", "は", "는", ":", "："];
const MOST_JOINS: usize = 4;
/// How far a sentence may run between "password for" and "is".
const CLAUSE_REACH: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    /// `name=value` or `<name>value</name>`, where even a bare word is a literal.
    Tight,
    /// `name: value` or `name = value`, where a bare word may be prose, a type or a variable.
    Sign,
    /// `"name", "value"` or `| name | value |`, which may also be two items of a list.
    Pair,
    /// `name("value")`, which may also look a secret up.
    Call,
    /// `name is value`, or `name value`.
    Sentence,
}

/// How the name that ends at `end` is joined to what follows, and where that starts.
pub(super) fn read(text: &str, end: usize) -> (Link, usize) {
    let closed = end + peek(text, end, |byte| b"\"'`\\]*".contains(&byte)).len();
    let at = skip_spaces(text, closed);
    let rest = &text[at..];
    if let Some(start) = value_field(text, at) {
        return (Link::Sign, start);
    }
    if closed == end && (rest.starts_with("(\"") || rest.starts_with("('")) {
        return (Link::Call, at + 1);
    }
    if rest.starts_with("||") || rest.starts_with("??") {
        return (Link::Pair, skip_spaces(text, at + 2));
    }
    if rest.starts_with('|') || (rest.starts_with(',') && closed > end) {
        return (Link::Pair, skip_spaces(text, at + 1));
    }
    if at == end && rest.starts_with('>') && is_element(text, at + 1) {
        return (Link::Tight, at + 1);
    }
    let Some(sign) = SIGNS.iter().find(|sign| rest.starts_with(**sign)) else {
        return (Link::Sentence, after_joins(text, after_clause(text, after_type(text, at))));
    };
    let after = at + sign.len();
    let start = skip_spaces(text, after + if text[after..].starts_with("** ") { 2 } else { 0 });
    match *sign {
        "=" if at == end && start == after => (Link::Tight, start),
        "==" | "===" => (Link::Pair, start),
        ":" | "：" if text[start..].starts_with(['\r', '\n']) => {
            let line = run_end(text, start, |byte| byte.is_ascii_whitespace());
            let fence = peek(text, line, |byte| byte == b'`').len();
            let line = if fence < 3 { line } else { line + fence };
            (Link::Sentence, run_end(text, line, |byte| byte.is_ascii_whitespace()))
        }
        ":" => (Link::Sign, after_type(text, start)),
        _ => (Link::Sign, start),
    }
}

/// Whether the text at `from` is one word and a closing tag.
fn is_element(text: &str, from: usize) -> bool {
    let length = text[from..].find(['<', '>', ' ', '\n']).unwrap_or_default();
    text[from + length..].starts_with("</")
}

/// The value in `name: NAME, value: …`, as JSON, YAML and XML attributes write it.
fn value_field(text: &str, from: usize) -> Option<usize> {
    let field = from + peek(text, from, |byte| b", \t\r\n\"'\\".contains(&byte)).len();
    if !peek(text, field, is_word).eq_ignore_ascii_case("value") {
        return None;
    }
    let sign = run_end(text, field + "value".len(), |byte| b"\"'\\ ".contains(&byte));
    text[sign..].starts_with([':', '=']).then(|| skip_spaces(text, sign + 1))
}

/// Skips the type in `name: string = …`.
fn after_type(text: &str, from: usize) -> usize {
    let end = from + peek(text, from, |byte| is_word(byte) || b"&?[]<>".contains(&byte)).len();
    if text[end..].starts_with(" = ") { end + " = ".len() } else { from }
}

/// Skips the clause in "the password for the staging server is …".
fn after_clause(text: &str, from: usize) -> usize {
    let opens = is_among(peek(text, from, is_word), &["for", "of", "on", "I", "you", "we"]);
    let is_aside = text[..from].ends_with(' ') && text[from..].starts_with('(');
    if !opens && !is_aside {
        return from;
    }
    let line = peek(text, from, |byte| byte != b'\n');
    let clause = &line[..line.floor_char_boundary(CLAUSE_REACH)];
    let ends = [" is ", ": ", " to "].into_iter().filter_map(|end| clause.find(end));
    ends.min().filter(|&end| !clause[..end].contains(". ")).map_or(from, |end| from + end)
}

fn after_joins(text: &str, from: usize) -> usize {
    let mut at = skip_spaces(text, from);
    for _ in 0..MOST_JOINS {
        let word = peek(text, at, is_word);
        let length = match JOINING_SIGNS.iter().find(|sign| text[at..].starts_with(**sign)) {
            // Without a space before it, a bracket opens a call.
            Some(&"(" | &"->") if !text[..at].ends_with(' ') => break,
            Some(sign) => sign.len(),
            None if is_among(word, JOINING_WORDS) => word.len(),
            None => break,
        };
        at = skip_spaces(text, at + length);
    }
    at
}
