//! Finds the top-level keys of YAML front matter, and the todos that Cursor keeps there.

use std::ops::Range;

use crate::marks;
use crate::types::State;

const TODO_KEYS: [&str; 2] = ["- id:", "- content:"];

#[derive(Default)]
pub struct FrontMatter {
    pub entries: Vec<Entry>,
    /// Where the Markdown starts.
    pub end: usize,
}

/// A top-level key with its value, or one todo.
pub struct Entry {
    pub range: Range<usize>,
    pub is_todo: bool,
}

pub fn read(source: &str) -> Option<FrontMatter> {
    let mut lines = source.split_inclusive('\n');
    let mut end = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut entries: Vec<Entry> = Vec::new();
    let mut in_todos = false;
    for line in lines {
        let range = end..end + line.len();
        end = range.end;
        if line.trim_end() == "---" {
            return Some(FrontMatter { entries, end });
        }
        if line.split_once(':').is_some_and(|(key, _)| !key.contains([' ', '\t', '*'])) {
            in_todos = line.trim_end() == "todos:";
            entries.push(Entry { range, is_todo: false });
        } else if in_todos && TODO_KEYS.iter().any(|key| line.trim_start().starts_with(key)) {
            entries.push(Entry { range, is_todo: true });
        } else if !line.trim().is_empty() {
            entries.last_mut()?.range.end = end;
        }
    }
    None
}

/// Where a todo's wording is within `todo`.
pub fn content(todo: &str) -> Range<usize> {
    let Some((before, rest)) = todo.split_once("content:") else { return 0..todo.len() };
    let status = rest.rfind("status:").unwrap_or(rest.len());
    let value = rest[..status].split("  dependencies:").next().unwrap_or(rest);
    let wording = unquote(value);
    let start = before.len() + "content:".len() + value.find(wording).unwrap_or(0);
    start..start + wording.len()
}

pub fn state(todo: &str) -> State {
    let status = todo.lines().rev().find_map(|line| line.trim_start().strip_prefix("status:"));
    status.and_then(marks::status).unwrap_or(State::Unmarked)
}

/// A YAML value without its quotes, or the sign that opens a folded one.
pub fn unquote(value: &str) -> &str {
    let value = value.trim();
    let value =
        value.strip_prefix(['>', '|']).map_or(value, |it| it.trim_start_matches('-').trim());
    let quoted = value.strip_prefix(['"', '\'']).and_then(|it| it.strip_suffix(['"', '\'']));
    quoted.unwrap_or(value)
}
