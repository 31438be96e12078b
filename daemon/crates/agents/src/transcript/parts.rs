//! The parts of tool calls and messages that are read alike for every agent.

use planpin_base::redact::redact;
use planpin_base::text;
use planpin_core::ledger::item::{CallResult, Ending, Item, Speech};
use planpin_core::ledger::{Kind, Status, opening};

use super::json::Json;

/// Bounds what is stored of an open call.
const MAX_FIELD_UNITS: usize = 400;

pub fn label(name: &str) -> String {
    text::prefix(name, MAX_FIELD_UNITS / 2).to_owned()
}

/// `raw` made fit to store.
pub fn field(raw: &str) -> String {
    text::shorten(&redact(opening(raw.trim(), MAX_FIELD_UNITS)), MAX_FIELD_UNITS).into_owned()
}

pub fn status(task: Json) -> Status {
    match task.get("status").name() {
        "completed" => Status::Done,
        "in_progress" => Status::InProgress,
        _ => Status::Pending,
    }
}

/// Of the lines that both texts start or end with, the nearest is kept, with a space for its sign.
pub fn write_replacement(old: &str, new: &str, change: &mut String) {
    let old: Vec<_> = old.lines().collect();
    let new: Vec<_> = new.lines().collect();
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    for (sign, lines) in [
        (" ", &new[start.saturating_sub(1)..start]),
        ("-", &old[start..old.len() - end]),
        ("+", &new[start..new.len() - end]),
        (" ", &new[new.len() - end..][..end.min(1)]),
    ] {
        for line in lines {
            change.extend([sign, line, "\n"]);
        }
    }
}

/// Strings are decoded, because a secret is harder to recognise through JSON's escapes.
pub fn arguments(input: Json) -> String {
    let decoded = input.entries().into_iter().map(|(key, value)| {
        let text = if value.name().is_empty() { value.source().into() } else { value.text() };
        format!("{key}: {text}")
    });
    decoded.collect::<Vec<_>>().join("\n")
}

/// The content of the outermost element called `name`.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.rsplit_once(&format!("</{name}>"))?.0.trim())
}

pub fn answer((question, text): (String, String)) -> Item {
    Item::Said(Speech { kind: Kind::Answer, text, question: Some(question) })
}

pub fn result(id: &str, ending: Ending, output: &str) -> Item {
    Item::Result(CallResult {
        id: id.to_owned(),
        ending,
        output: output.to_owned(),
        subagent: None,
    })
}

/// `path` as seen from `folder`, by the rules of whichever system wrote them.
pub fn path_in(folder: &str, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    if is_absolute || folder.is_empty() {
        return path.to_owned();
    }
    let separator = if folder.starts_with('/') { '/' } else { '\\' };
    format!("{folder}{separator}{}", path.trim_start_matches("./"))
}
