//! What may be quoted of a tool call: no secret, no file of secrets, and no text of planpin's own.

use std::borrow::Cow;

use planpin_base::redact::redact;
use planpin_base::shell::{self, file_name};

use super::item::Action;

const SECRET_NAMES: &[&str] = &[
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    ".dev.vars",
    "credentials",
    "credentials.json",
    ".credentials.json",
    "kubeconfig",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
    "secrets.json",
    "secrets.yaml",
    "secrets.yml",
    "secrets.toml",
];
const SECRET_ENDINGS: &[&str] = &[".env", ".pem", ".key", ".p12", ".tfvars", ".tfstate"];
/// Files with these endings show the shape of a file of secrets, and hold none.
const SAMPLE_ENDINGS: &[&str] = &[".example", ".sample", ".template"];
/// Where a word ends, within a command or an argument.
const WORD_ENDS: &[char] =
    &[' ', '\t', '\n', '\r', '"', '\'', ';', '|', '&', '<', '>', '(', ')', '=', ','];
/// Every handoff has this tag, and every brief that quotes the user has the second.
const OWN_TAGS: [&str; 2] = ["<planpin-conversation>", "<planpin-words>"];

const SECRET_NOTE: &str = "[not quoted: it may hold secrets]";
const OWN_NOTE: &str = "[not quoted: planpin's own text]";

/// The note that stands in for all that the call wrote and showed, if that is never to be quoted.
pub(super) fn withheld(action: &Action) -> Option<&'static str> {
    let named = match action {
        Action::Shell { command } if prints_environment(command) => return Some(SECRET_NOTE),
        Action::Shell { command: named }
        | Action::Read { path: named, .. }
        | Action::Edit { path: named, .. }
        | Action::Search { place: named, .. }
        | Action::Other { arguments: named } => named,
        _ => return None,
    };
    if secret_file_in(named).is_some() {
        Some(SECRET_NOTE)
    } else if named.contains("planpin/handoffs/") || named.contains("planpin\\handoffs\\") {
        Some(OWN_NOTE)
    } else {
        None
    }
}

/// A command as it may be quoted. One that writes a file of secrets has them in its words.
pub fn quotable_command(command: &str) -> Cow<'_, str> {
    match secret_file_in(command) {
        Some(file) if command.contains("<<") || shell::writes(command, file_name(file)) => {
            format!("[a command that may write {file}]").into()
        }
        _ => command.into(),
    }
}

/// `output` without colours, secrets, or the lines that a search or a diff took from a file of them.
pub(super) fn quotable(output: &str) -> String {
    if OWN_TAGS.iter().any(|tag| output.contains(tag)) {
        return OWN_NOTE.to_owned();
    }
    let plain = without_colours(output);
    let redacted = redact(plain.trim_matches(['\n', '\r']).trim_end());
    let mut kept = String::with_capacity(redacted.len());
    let mut in_secret_diff = false;
    for line in redacted.split_inclusive('\n') {
        if line.starts_with("diff --git ") {
            in_secret_diff = secret_file_in(line).is_some();
        } else if in_secret_diff || is_match_in_secret_file(line) {
            continue;
        }
        kept.push_str(line);
    }
    kept
}

/// `output` without the escape sequences that colour it.
pub(super) fn without_colours(output: &str) -> Cow<'_, str> {
    if output.contains('\u{1b}') {
        anstream::adapter::strip_str(output).to_string().into()
    } else {
        output.into()
    }
}

/// A search prints a match as `path:text`, and a line near one as `path-12-text`.
fn is_match_in_secret_file(line: &str) -> bool {
    let bytes = line.as_bytes();
    let start = &line[..memchr::memchr3(b' ', b'\t', b'=', bytes).unwrap_or(bytes.len())];
    memchr::memchr2_iter(b':', b'-', start.as_bytes()).take(16).any(|end| {
        let is_separator = bytes[end] == b':' || bytes.get(end + 1).is_some_and(u8::is_ascii_digit);
        is_separator && is_secret_file(&line[..end])
    })
}

fn secret_file_in(text: &str) -> Option<&str> {
    let mut words = text.split(WORD_ENDS);
    // "credentials" is also a plain word, so it counts only in a path.
    words.find(|word| is_secret_file(word.trim_end_matches('*')) && *word != "credentials")
}

fn is_secret_file(path: &str) -> bool {
    let name = file_name(path).as_bytes();
    let ends_with = |ending: &&str| {
        name.len() >= ending.len()
            && name[name.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
    };
    let is_variant = name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b".env."));
    SECRET_NAMES.iter().any(|secret| secret.as_bytes().eq_ignore_ascii_case(name))
        || SECRET_ENDINGS.iter().any(ends_with)
        || (is_variant && !SAMPLE_ENDINGS.iter().any(ends_with))
}

fn prints_environment(command: &str) -> bool {
    let mut parts = command.split(['|', ';', '&', '\n']).map(str::trim);
    parts.any(|part| ["env", "set", "export -p"].contains(&part) || part.starts_with("printenv"))
}
