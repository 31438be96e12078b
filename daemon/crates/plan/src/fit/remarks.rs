//! Ranks the sentences of a plan by how much each reads like a ruling.
//!
//! Many decisions are made in passing: in a step, a note or a table. Words cannot tell these from
//! description for certain, so they are quoted as likely, and never reported as decisions.

use std::cmp::Reverse;

use crate::blocks::Kind;
use crate::document::Document;
use crate::marks;
use crate::words::{self, Cue, Topic};

/// The score of a prohibition within a step, or of a weaker cue that concerns the whole plan.
const LIKELY_SCORE: i32 = 4;
/// More cues than about two make a sentence no surer.
const MAX_CUE_SCORE: i32 = 8;
/// Text up to this long is kept together. A sentence loses a point for each such length, since it
/// takes the room of others.
const SHORT_BYTES: usize = 160;
/// A shorter sentence, such as "Not yet.", says nothing without its neighbour.
const MIN_SENTENCE_BYTES: usize = 40;

pub struct Remark<'a> {
    pub node: usize,
    pub sentence: &'a str,
    /// Whether some of the node's text comes before it.
    pub is_inner: bool,
    pub score: i32,
}

impl Remark<'_> {
    /// Whether it is worth quoting on its own.
    pub fn is_likely(&self) -> bool {
        self.score >= LIKELY_SCORE
    }
}

/// The sentences that have any sign of a ruling, the likeliest first.
pub fn rank(document: &Document) -> Vec<Remark<'_>> {
    let mut remarks = Vec::new();
    for (node, kind) in document.nodes.iter().map(|node| node.kind).enumerate() {
        if !matches!(kind, Kind::Item { .. } | Kind::Text | Kind::Row) {
            continue;
        }
        let text = document.text(node);
        let text = marks::checkbox(text).map_or(text, |(_, rest)| rest);
        for (at, sentence) in sentences(text).enumerate() {
            let wording = wording(sentence);
            if wording > 0 {
                let length = (sentence.len() / SHORT_BYTES) as i32;
                let score = wording + place(document, node) - length;
                remarks.push(Remark { node, sentence, is_inner: at > 0, score });
            }
        }
    }
    remarks.sort_by_key(|remark| Reverse(remark.score));
    remarks
}

fn wording(sentence: &str) -> i32 {
    let opening = sentence.len() - sentence.trim_start_matches('*').len();
    let points = words::cues(sentence).map(|(cue, at)| match cue {
        Cue::Hint if at > opening => 2,
        // A weak word that opens a sentence gives an order, as "use" and "keep" do.
        Cue::Hint => 3,
        Cue::Ruling | Cue::Caution => 4,
    });
    let is_crossed = sentence.starts_with(marks::is_cross);
    let score = points.sum::<i32>().min(MAX_CUE_SCORE)
        + 2 * i32::from(is_stressed(sentence))
        + 4 * i32::from(is_crossed);
    let says_little =
        sentence.ends_with(['?', '？']) || sentence.ends_with([':', '：']) && score < LIKELY_SCORE;
    if says_little { 0 } else { score }
}

/// Whether bold marks some words within `sentence`, or a whole statement. This works in any
/// language. Other bold at the start is mostly a label.
fn is_stressed(sentence: &str) -> bool {
    memchr::memchr_iter(b'*', sentence.as_bytes()).any(|at| {
        let Some(after) = sentence[at..].strip_prefix("**") else { return false };
        let before = &sentence[..at];
        before.ends_with(' ') && after.starts_with(char::is_alphabetic)
            || before.ends_with(['.', '。'])
    })
}

/// What a sentence gains or loses by where it stands.
fn place(document: &Document, at: usize) -> i32 {
    let node = &document.nodes[at];
    let by_topic = match node.topic.or(document.scope(at)) {
        Some(topic) if topic.is_binding() => 2,
        Some(Topic::Goal | Topic::Approach) => 2,
        // A table there is usually a log of errors.
        Some(Topic::Questions) if node.kind == Kind::Row => -2,
        Some(Topic::Overview | Topic::Questions) => 1,
        // These say what is or will be so, and "not" in them rules nothing out.
        Some(Topic::Checks | Topic::Baseline | Topic::Legend) => -2,
        Some(Topic::Later) => -1,
        _ => i32::from(document.is_top(at)),
    };
    by_topic + i32::from(node.phase.is_none())
}

/// Splits `text` after full stops. Short sentences stay with a neighbour.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        // The wide full stop is found by its first byte.
        let stops = memchr::memchr2_iter(b'.', 0xE3, rest.as_bytes());
        let mut ends = stops.filter_map(|at| {
            let Some(after) = rest[at..].strip_prefix('.') else {
                return rest[at..].starts_with('。').then_some(at + '。'.len_utf8());
            };
            let spaced = after.strip_prefix("**").unwrap_or(after);
            let next = spaced.strip_prefix([' ', '\n'])?;
            let is_abbreviation = at >= 2 && rest.as_bytes()[at - 2] == b'.';
            (!is_abbreviation && !next.starts_with(char::is_lowercase))
                .then_some(rest.len() - spaced.len())
        });
        let can_part =
            |&end: &usize| end >= SHORT_BYTES || end.min(rest.len() - end) >= MIN_SENTENCE_BYTES;
        let end = ends.find(can_part).filter(|_| rest.len() > SHORT_BYTES);
        let (sentence, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.trim_start();
        Some(sentence).filter(|sentence| !sentence.is_empty())
    })
}
