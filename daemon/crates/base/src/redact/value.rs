//! Reading a value, and judging how much it looks like a secret.

use super::name;
use super::scan::{JUDGED_BYTES, Span, is_among, is_word, peek, run_end};

/// Values that switch a secret on or off, or say what it is like.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "true", "false", "none", "null", "undefined", "enabled", "disabled", "required", "optional",
    "string", "text", "hidden", "unset", "empty", "missing", "invalid", "redacted", "include",
    "inherit", "write", "read", "flag", "option", "options", "argument", "parameter", "todo",
];
/// With digits after them, these name an algorithm, an encoding or a type.
#[rustfmt::skip]
const TERMS: &[&str] = &[
    "sha", "md", "aes", "rsa", "hs", "rs", "es", "ed", "argon", "pbkdf", "blake", "chacha", "oauth",
    "base", "utf", "iso", "rfc", "int", "uint", "float", "bytes", "secp", "v", "x", "fido", "pkcs",
];
/// What people add to make a password strong.
const SIGNS: [char; 8] = ['!', '@', '#', '$', '%', '^', '&', '*'];
const SHORTEST_WORD: usize = 4;
const SHORTEST_MIXED: usize = 6;
const SHORTEST_GENERATED: usize = 16;

/// From the least like a secret to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Look {
    /// Code, a placeholder, a description or another name.
    Harmless,
    /// `opensesame`, `read-only`, `todos_v2`
    Words,
    /// `hunter2`, `12345678`, `CorrectHorseBattery`
    Guessable,
    /// `winter2366`
    Mixed,
    /// `Winter2366!`, `x9Tq4bZ1`
    Strong,
    /// A key in hexadecimal or base64, or a UUID.
    Generated,
}

pub(super) struct Value<'a> {
    /// As far as it is judged.
    pub text: &'a str,
    pub start: usize,
    quote: Option<u8>,
}

impl<'a> Value<'a> {
    /// The quoted or bare value at `from`.
    pub fn read(text: &'a str, from: usize) -> Self {
        let (start, quote) = match text.as_bytes()[from..] {
            [b'\\', b'"', ..] => (from + 2, Some(b'\\')),
            [b'*', b'*', next, ..] if is_word(next) => (from + 2, Some(b'*')),
            [quote @ (b'"' | b'\'' | b'`'), ..] => (from + 1, Some(quote)),
            _ => (from, None),
        };
        let judged = &text[..text.floor_char_boundary(start + JUDGED_BYTES)];
        Self { text: &text[start..end(judged, start, quote)], start, quote }
    }

    pub fn is_quoted(&self) -> bool {
        self.quote.is_some()
    }

    /// All of it, however long.
    pub fn span(&self, text: &str) -> Span {
        self.start..end(text, self.start, self.quote)
    }

    pub fn look(&self) -> Look {
        // In `print("password=", given)`, the quote closes a string.
        let is_after_string =
            self.text.starts_with([',', ')', '+', ';']) && !is_generated(self.text);
        let is_code = if self.is_quoted() { is_after_string } else { is_code(self.text) };
        if is_code || is_placeholder(self.text) { Look::Harmless } else { look(self.text) }
    }
}

fn end(text: &str, start: usize, quote: Option<u8>) -> usize {
    if let Some(quote) = quote {
        return run_end(text, start, |byte| byte != quote && byte != b'\n' && byte != b'\r');
    }
    // Chinese and Japanese go on without a space, so a bare value is ASCII.
    let accept = |byte: u8| byte.is_ascii_graphic() && !b"\"'`,;&\\<|".contains(&byte);
    let mut end = run_end(text, start, accept);
    // `&` and `;` end a value only before another setting or command.
    while end > start && text[end..].starts_with(['&', ';']) {
        let rest = peek(text, end + 1, accept);
        if rest.is_empty() || rest.contains('=') {
            break;
        }
        end = run_end(text, end + 1, accept);
    }
    start + text[start..end].trim_end_matches(['.', ')', ']', '}', '?', ':', '*']).len()
}

pub(super) fn look(value: &str) -> Look {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let (has_digit, has_letter) = (has(u8::is_ascii_digit), has(u8::is_ascii_alphabetic));
    let is_one_piece = value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let last_digits = value.bytes().rev().take_while(u8::is_ascii_digit).count();
    let stem = value.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    // A first sign may be an operator, and a last `!` may end the sentence.
    let signed = if has_digit { value } else { value.trim_end_matches('!') };
    let has_sign = signed.trim_start_matches(SIGNS).contains(SIGNS) && !is_address(value);
    let is_mixed = value.len() >= SHORTEST_MIXED && has_letter && !value.contains([' ', '/']);

    if is_generated(value) {
        Look::Generated
    } else if value.len() < SHORTEST_WORD || is_among(value, DESCRIPTIONS) {
        Look::Harmless
    } else if is_mixed && (has_sign || (is_one_piece && value.len() >= 8 && is_jumbled(value))) {
        Look::Strong
    } else if has_digit && is_among(stem, TERMS) {
        Look::Harmless
    } else if is_ticket(value) || is_quantity(value) {
        Look::Words
    } else if is_mixed && last_digits >= 2 {
        Look::Mixed
    } else if name::is_mentioned_in(value)
        || (!value.is_ascii() && !value.contains(' ') && !has_digit)
    {
        Look::Harmless
    } else if is_one_piece && value.len() >= SHORTEST_MIXED && (has_digit || is_run_on(value)) {
        Look::Guessable
    } else {
        Look::Words
    }
}

pub(super) fn is_generated(value: &str) -> bool {
    let is_made_of = |signs: &[u8], class: fn(&u8) -> bool| {
        value.bytes().all(|byte| class(&byte) || signs.contains(&byte))
    };
    if value.len() < SHORTEST_GENERATED || !value.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        return false;
    }
    let is_long_and_mixed =
        value.split(['_', '.', ':']).any(|piece| piece.len() >= 24 && is_full_of_capitals(piece));
    is_made_of(b"-", u8::is_ascii_hexdigit)
        || (is_made_of(b"-_+/=.~:", u8::is_ascii_alphanumeric)
            && !is_phrase(value)
            && (is_jumbled(value) || is_long_and_mixed))
}

/// Random text starts a new word or number at four places in ten. A name such as
/// `refreshHandlerV2` does so at two.
fn is_jumbled(value: &str) -> bool {
    let starts = value.as_bytes().array_windows().filter(|[a, b]| {
        let is_hump = a.is_ascii_lowercase() && b.is_ascii_uppercase();
        let is_joined = a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric();
        is_hump || (is_joined && a.is_ascii_digit() != b.is_ascii_digit())
    });
    starts.count() * 4 > value.len()
}

fn is_full_of_capitals(value: &str) -> bool {
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    capitals * 10 > value.len() * 3 && value.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Three or more capitalised words with nothing between them, or short base64.
fn is_run_on(value: &str) -> bool {
    let is_long_title = value.len() >= 16 && value.starts_with(|c: char| c.is_ascii_uppercase());
    name::parts(value).count() >= 3 && (is_long_title || is_full_of_capitals(value))
}

/// `PROJ-1234`
fn is_ticket(value: &str) -> bool {
    value.split_once('-').is_some_and(|(project, number)| {
        project.bytes().all(|b| b.is_ascii_uppercase())
            && number.bytes().all(|b| b.is_ascii_digit())
    })
}

/// `32bytes`
fn is_quantity(value: &str) -> bool {
    let unit = value.trim_start_matches(|c: char| c.is_ascii_digit());
    matches!(value.len() - unit.len(), 1..=3) && unit.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn is_address(value: &str) -> bool {
    let domain = value.split_once('@').and_then(|(_, host)| host.rsplit_once('.'));
    domain.is_some_and(|(_, last)| last.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// Whether `body` is short words joined up, as in a path or a package or branch name.
pub(super) fn is_phrase(body: &str) -> bool {
    body.split(['-', '_', '.', '/']).all(|part| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_spelled = !letters.contains(|c: char| c.is_ascii_digit())
            && (letters.len() < 4 || !is_full_of_capitals(letters));
        letters.len() < 14 && part.len() - letters.len() < 6 && is_spelled
    })
}

/// Whether `value` only refers to a secret, as `$TOKEN`, `<password>`, `***` and a path do.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|b| is_word(b) || b":/.>".contains(&b))
    });
    let is_elsewhere = ["~/", "./", "../", "#{"].iter().any(|start| value.starts_with(start))
        || value.contains("://")
        || value.get(1..3) == Some(":\\")
        || (value.starts_with('/') && is_phrase(value));
    let is_blanked = value.bytes().all(|byte| b"*xX.-_".contains(&byte))
        || ["...", "***", "xxxxxx"].iter().any(|blank| value.ends_with(blank));
    let is_template = value.starts_with(['<', '{', '[', '…'])
        || value.contains("${")
        || (value.starts_with('%') && (value.ends_with(['%', 's']) || value.contains('(')));
    is_variable || is_elsewhere || is_blanked || is_template
}

/// Whether a bare value is an expression or another setting rather than a literal.
fn is_code(value: &str) -> bool {
    let value = value.trim_start_matches(['*', '!', '@', ':', '(']);
    let (first, rest) = value.split_at(run_end(value, 0, is_word));
    let is_field =
        rest.strip_prefix('.').is_some_and(|field| field.starts_with(char::is_alphabetic));
    let is_setting = rest.starts_with('=') && !rest.trim_start_matches('=').is_empty();
    let goes_on =
        ["(", "[", "{", "::", "!(", "![", "?.", "!.", ">"].iter().any(|it| rest.starts_with(it));
    let is_field = is_field && !(value.ends_with('!') && first.starts_with(char::is_uppercase));
    (is_field || is_setting || goes_on) && look(first) < Look::Strong && !is_generated(value)
}
