//! Secrets known by a name beside them. The surer the name and its link to the value, the less
//! the value has to look like a secret.

use super::link::{self, Link};
use super::name::{self, Kind, Name};
use super::scan::{Span, is_among, is_word, peek, run_end, skip_spaces};
use super::value::{self, Look, Value};

/// What an `Authorization` header puts before its secret.
const SCHEMES: &[&str] = &["bearer", "basic", "token"];
/// A few words, as in "use this token when you deploy".
const NEARBY: usize = 48;
/// Shorter strings are too easily names in code.
const SHORTEST_NEARBY: usize = 20;
/// The usual length of a key in hexadecimal. Commits and checksums are longer.
const HEX_KEY: usize = 32;

/// The secret that `word` names.
pub(super) fn find(text: &str, word: &Span) -> Option<Span> {
    let mut name = name::read(text, word)?;
    let (mut link, mut start) = link::read(text, name.end);
    if let Some(after) = after_scheme(text, word, start) {
        (name.kind, link, start) = (Kind::Password, Link::Sentence, after);
    }
    // What touches the name, as in `token(&self)`, is more code.
    let gap = &text[name.end..start];
    if link == Link::Sentence
        && name.end == word.end
        && gap.is_ascii()
        && !gap.contains(char::is_whitespace)
    {
        return nearby(text, name.end);
    }
    let value = Value::read(text, start);
    let least = if is_literal(text, word, &name, link, &value) {
        least_for_literal(&name, &value)
    } else {
        least_for_other(&name, link)
    };
    if value.look() >= least { Some(value.span(text)) } else { nearby(text, name.end) }
}

fn least_for_literal(name: &Name, value: &Value) -> Look {
    let is_number = value.text.bytes().all(|byte| byte.is_ascii_digit());
    match name.kind {
        Kind::Password => Look::Words,
        Kind::Token if name.is_variable && !is_number => Look::Words,
        Kind::Token | Kind::Key => least_for_other(name, Link::Sign),
    }
}

fn least_for_other(name: &Name, link: Link) -> Look {
    match (name.kind, link) {
        (Kind::Password | Kind::Token, Link::Call) => Look::Strong,
        (Kind::Password, Link::Pair) if !name.is_variable => Look::Mixed,
        (Kind::Password, _) => Look::Guessable,
        (Kind::Token, Link::Tight | Link::Sign) => Look::Mixed,
        (Kind::Token, Link::Pair | Link::Sentence) => Look::Strong,
        (Kind::Key, Link::Tight | Link::Sign) if name.is_variable => Look::Strong,
        (Kind::Key, _) => Look::Generated,
    }
}

/// Whether the syntax shows that `value` is data, and not prose, a type or a variable.
fn is_literal(text: &str, word: &Span, name: &Name, link: Link, value: &Value) -> bool {
    let rest = &text[value.start + value.text.len()..];
    let ends_line = rest.is_empty() || rest.starts_with(['\r', '\n']);
    let spelled = &text[word.clone()];
    if value.text.contains(' ') {
        // Code keeps its messages and labels under such names too.
        return (link == Link::Tight && name.is_variable) || is_among(spelled, &["passphrase"]);
    }
    match link {
        // In a call, `password=given` passes a variable.
        Link::Tight => value.is_quoted() || name.is_variable || !rest.starts_with([',', ')']),
        // Backticks quote a name as often as a value.
        Link::Sign if value.is_quoted() => !rest.starts_with(['`', '*']),
        Link::Sign => {
            let is_indented = text[..word.start].ends_with("  ");
            name.is_variable && is_indented && text[name.end..].starts_with(':') && ends_line
        }
        Link::Pair | Link::Call => false,
        Link::Sentence => {
            let is_argument = value.start <= word.end + 2 && !value.text.starts_with('-');
            spelled.starts_with("--") && is_argument && (ends_line || rest.starts_with(" -"))
        }
    }
}

/// Where the secret starts in `Authorization: Basic …`.
fn after_scheme(text: &str, word: &Span, from: usize) -> Option<usize> {
    if !is_among(name::parts(&text[word.clone()]).last()?, &["authorization"]) {
        return None;
    }
    let start = run_end(text, from, |byte| b"\"'\\".contains(&byte));
    let scheme = peek(text, start, is_word);
    is_among(scheme, SCHEMES).then(|| skip_spaces(text, start + scheme.len()))
}

/// A string within a few words of `from` that can be nothing but a key.
fn nearby(text: &str, from: usize) -> Option<Span> {
    let is_in_key = |byte: u8| is_word(byte) || b"+/".contains(&byte);
    let near = &text[from..text.floor_char_boundary(from + NEARBY)];
    // The next sentence or field is about something else.
    let reach = from
        + [". ", "\",", "\"}"].iter().filter_map(|end| near.find(end)).min().unwrap_or(near.len());
    let mut starts = (from + 1..reach).filter(|&at| {
        b" \n\"'`=".contains(&text.as_bytes()[at - 1])
            && text.as_bytes()[at].is_ascii_alphanumeric()
    });
    let start = starts.find(|&at| is_unmistakable(peek(text, at, is_in_key)))?;
    Some(start..run_end(text, start, |byte| is_in_key(byte) || byte == b'='))
}

fn is_unmistakable(word: &str) -> bool {
    let classes = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    let has_every_class = classes.iter().all(|class| word.as_bytes().iter().any(class));
    let is_hex_key = word.len() == HEX_KEY && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_one_piece = word.split(['/', '_', '-']).any(|piece| piece.len() >= SHORTEST_NEARBY);
    is_hex_key || (has_every_class && is_one_piece && value::is_generated(word))
}
