//! Quotes parts of a plan as written, each run of lines under its line numbers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::page::Shown;

use crate::document::Document;
use planpin_base::text;

/// One passage may not crowd out all the others, unless there are few.
const PASSAGE_UNITS: usize = 700;
/// A passage is not begun with less room than this.
const MIN_PASSAGE_UNITS: usize = 80;

pub struct Passage<'a> {
    pub node: usize,
    pub shown: Shown,
    text: Cow<'a, str>,
}

/// As many of the `wanted` nodes as [`render`] can show in `room`, in the plan's order.
pub fn choose<'a>(
    document: &'a Document,
    wanted: &[usize],
    mut room: usize,
    shown: &[Shown],
) -> Vec<Passage<'a>> {
    let last_line = document.nodes.last().map_or(1, |node| node.last_line);
    let marker_units = marker(last_line, last_line + 1).len();
    let cap = passage_cap(document, wanted, room);
    let mut chosen = BTreeMap::new();
    for &node in wanted {
        let joins = node.checked_sub(1).is_some_and(|before| chosen.contains_key(&before));
        let overhead = if joins { 1 } else { marker_units + 1 };
        let Some(available) = room.checked_sub(overhead) else { break };
        let written = document.written(node);
        let is_whole = text::prefix(written, available.min(cap)).len() == written.len();
        if !is_whole && available < MIN_PASSAGE_UNITS {
            break;
        }
        // The start of a passage is worth repeating only to show much more of it.
        if is_whole || shown[node] == Shown::Not || cap > PASSAGE_UNITS {
            let text = if is_whole { written.into() } else { cut(written, available.min(cap)) };
            room -= overhead + text::units(&text);
            let shown = if is_whole { Shown::Whole } else { Shown::Part };
            chosen.insert(node, Passage { node, shown, text });
        }
    }
    chosen.into_values().collect()
}

pub fn render(document: &Document, passages: &[Passage]) -> String {
    let mut quoted = String::new();
    for run in passages.chunk_by(|before, after| before.node + 1 == after.node) {
        let (first, last) = (run[0].node, run[run.len() - 1].node);
        quoted += &marker(document.nodes[first].line, document.nodes[last].last_line);
        run.iter().for_each(|passage| quoted.extend([&passage.text, "\n"]));
    }
    quoted
}

/// The long passages share equally what the short ones leave.
fn passage_cap(document: &Document, wanted: &[usize], room: usize) -> usize {
    let sizes = || wanted.iter().map(|&node| document.text(node).len());
    let short: usize = sizes().filter(|&size| size <= PASSAGE_UNITS).sum();
    let long = sizes().filter(|&size| size > PASSAGE_UNITS).count();
    PASSAGE_UNITS.max(room.saturating_sub(short) / long.max(1))
}

/// The start of `passage` within `max` units, with any code fence that it opens closed again.
fn cut(passage: &str, max: usize) -> Cow<'_, str> {
    let start = passage.trim_start();
    let fence = &start[..start.len() - start.trim_start_matches(['`', '~']).len()];
    match max.checked_sub(fence.len() + 1).filter(|_| fence.len() >= "```".len()) {
        Some(max) => format!("{}\n{fence}", text::shorten(passage, max)).into(),
        None => text::shorten(passage, max),
    }
}

fn marker(first: usize, last: usize) -> String {
    if first == last { format!("[line {first}]\n") } else { format!("[lines {first}-{last}]\n") }
}
