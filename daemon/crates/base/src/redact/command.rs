//! Secrets known by their place in a command or a header, such as `curl -u user:password`.

use super::scan::{Span, is_among, peek};
use super::value::{self, Look, Value};

/// The words that [`find`] knows.
#[rustfmt::skip]
pub(super) const STARTS: &[&str] = &[
    "curl", "mysql", "mysqldump", "mysqladmin", "mariadb", "redis-cli", "sshpass", "login", "echo",
    "identified", "cookie", "set-cookie",
];

/// The secret in the command or header that starts with `word`.
pub(super) fn find(text: &str, word: &Span) -> Option<Span> {
    let name = &text[word.clone()];
    if !is_among(name, STARTS) {
        return None;
    }
    let line = peek(text, word.end, |byte| byte != b'\n');
    let command = line.split(['|', ';', '&']).next()?;
    let after = |flag: &str| command.find(flag).map(|at| at + flag.len());
    let offset = match name.to_ascii_lowercase().as_str() {
        "cookie" | "set-cookie" => return cookies(text, word.end),
        "curl" => {
            let login = after(" -u ").or_else(|| after(" --user "))?;
            login + command[login..].split(' ').next()?.find(':')? + 1
        }
        "redis-cli" => after(" -a ")?,
        "sshpass" => command.starts_with(" -p ").then_some(" -p ".len())?,
        "login" => command.starts_with(" -").then(|| after(" -p "))??,
        "echo" => (line.contains("--password-stdin") && line.starts_with(' ')).then_some(1)?,
        "identified" => after(" BY '").or_else(|| after(" by '"))? - 1,
        _ => mysql_password(command)?,
    };
    let value = Value::read(text, word.end + offset);
    let is_secret = !value::is_placeholder(value.text) && !value.text.starts_with('-');
    is_secret.then(|| value.span(text))
}

/// `find -print` and docker's `-p3306:3306` follow the word "mysql" too.
fn mysql_password(command: &str) -> Option<usize> {
    let start = command.find(" -p")? + " -p".len();
    let password = Value::read(command, start);
    let has_user = command.contains(" -u") || command.contains(" --user");
    let is_secret = command.starts_with(" -") && (has_user || password.look() >= Look::Guessable);
    is_secret.then_some(start)
}

/// From the first generated value of a `Cookie` header to the last.
fn cookies(text: &str, from: usize) -> Option<Span> {
    let sign = peek(text, from, |byte| b"\"': ".contains(&byte));
    if !sign.contains(':') {
        return None;
    }
    let start = from + sign.len();
    let list = peek(text, start, |byte| !b"\n\"'".contains(&byte));
    let values = list.match_indices('=').map(|(at, _)| Value::read(text, start + at + 1));
    let mut secrets = values.filter(|value| value.look() >= Look::Strong);
    let first = secrets.next()?;
    let last = secrets.next_back();
    Some(first.start..last.as_ref().unwrap_or(&first).span(text).end)
}
