//! Finds what a plan has settled: decisions, constraints, non-goals and rejected options.

use super::blocks::Kind;
use super::document::Document;
use super::quote::{self, Quote};
use super::words::{self, Cue, Topic};
use super::{State, labels, marks};

/// How much of a long passage may come before the words that make it a ruling.
const MAX_RUN_UP_BYTES: usize = 120;
/// Fewer entries than this under a subheading are the details of one decision.
const MIN_GROUP_ENTRIES: usize = 3;
/// A longer paragraph above a list of decisions does more than introduce it.
const MAX_PREAMBLE_BYTES: usize = 200;

pub struct Ruling {
    pub quote: Quote,
    pub weight: Weight,
}

/// How sure it is that a passage is a decision. The surest are dropped last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Decision,
    Constraint,
    InPassing,
}

/// The rulings in reading order. None of them overlap.
pub fn find(document: &Document) -> Vec<Ruling> {
    let mut rulings = Vec::new();
    let (mut at, mut in_decision_table) = (0, false);
    while at < document.nodes.len() {
        if document.nodes[at].kind == Kind::TableHead {
            in_decision_table = has_decision_column(document, at);
        }
        let found = declared(document, at, in_decision_table).or_else(|| in_passing(document, at));
        at = found.as_ref().map_or(at + 1, |ruling| ruling.quote.end.max(at + 1));
        rulings.extend(found);
    }
    rulings
}

fn declared(document: &Document, at: usize, in_decision_table: bool) -> Option<Ruling> {
    let node = &document.nodes[at];
    let has_value = document.value(at).is_some_and(|value| !value.is_empty());
    if let Some(weight) = weight_of(node.topic).filter(|_| has_value) {
        return Some(Ruling { quote: labelled(document, at)?, weight });
    }
    let weight = match node.kind {
        Kind::Verbatim | Kind::TableHead => return None,
        Kind::Row => {
            weight_of(document.scope(at)).or(in_decision_table.then_some(Weight::Decision))?
        }
        _ => weight_of(document.scope(at)).filter(|_| is_entry(document, at))?,
    };
    let mut quote = Quote::of_tree(document, at)?;
    if matches!(document.scope(at), Some(Topic::Exclusions | Topic::Bucket(_))) {
        name_list(document, at, &mut quote);
    }
    Some(Ruling { quote, weight })
}

/// A line such as "Decision: x" or "Out of scope: y". Only the first label adds nothing.
fn labelled(document: &Document, at: usize) -> Option<Quote> {
    let label = labels::split(document.text(at))?;
    if labels::is_placeholder(label.value) {
        return None;
    }
    let is_bare = document.nodes[at].topic == Some(Topic::Decisions)
        && words::terms(&words::fold(label.name)).count() == 1;
    let opening = if is_bare { label.value } else { document.text(at) };
    // A heading such as "Decisions: storage" may head a whole list, which is read entry by entry.
    let is_list = document.nodes[at].is_heading()
        && document
            .descendants(at)
            .next()
            .is_some_and(|first| document.nodes[first].kind != Kind::Text);
    Quote::new(document, at, opening, if is_list { at + 1 } else { document.nodes[at].end })
}

/// Prefixes the heading, without which a non-goal would read as something to do.
fn name_list(document: &Document, at: usize, quote: &mut Quote) {
    let Some(scope) = document.nodes[at].scope else { return };
    // A heading says it in fewer words than a sentence that leads into the list.
    let is_better = |&above: &usize| {
        !document.nodes[scope].is_heading()
            && document.nodes[above].topic == Some(Topic::Exclusions)
    };
    let written = document.text(document.nodes[scope].scope.filter(is_better).unwrap_or(scope));
    let name = labels::split(written).map_or(written, |label| label.name);
    let name = name.split(['(', '（']).next().unwrap_or(name);
    let name = name.trim_matches(|c: char| !c.is_alphabetic());
    quote.text = format!("[{}] {}", planpin_base::text::line(name, 32), quote.text);
}

/// Whether a node under a heading of decisions is one, and not a preamble or a group of them.
fn is_entry(document: &Document, at: usize) -> bool {
    let (node, text) = (&document.nodes[at], document.text(at));
    let is_group = weight_of(node.topic).is_some() && node.end > at + 1;
    match node.kind {
        _ if is_group || matches!(node.topic, Some(Topic::Next | Topic::ReadFirst)) => false,
        Kind::Heading(_) if node.topic == Some(Topic::Phase) => false,
        Kind::Text if matches!(node.topic, Some(Topic::Goal | Topic::Status | Topic::Steps)) => {
            false
        }
        Kind::Item { .. } => {
            !matches!(marks::checkbox(text), Some((State::Open, _)))
                || document.scope(at) != Some(Topic::Decisions)
        }
        Kind::Heading(_) => {
            let children =
                document.descendants(at).filter(|&it| document.nodes[it].parent == Some(at));
            let is_listed =
                |&it: &usize| document.nodes[it].kind != Kind::Text && document.value(it).is_none();
            let has_table = document.descendants(at).any(|it| document.nodes[it].kind == Kind::Row);
            // Several unlabelled entries under a subheading are decisions in their own right.
            !has_table && children.filter(is_listed).count() < MIN_GROUP_ENTRIES
                || labels::numbering(text).is_some()
        }
        _ if text.starts_with("**") => true,
        _ => {
            let precedes_list = document.nodes.get(at + 1).is_some_and(|next| {
                next.scope == node.scope && (next.is_item() || next.kind == Kind::TableHead)
            });
            !precedes_list || text.len() > MAX_PREAMBLE_BYTES && node.end == at + 1
        }
    }
}

/// A table with a column of decisions holds decisions wherever it stands.
fn has_decision_column(document: &Document, head: usize) -> bool {
    document.cells(head).any(|cell| labels::topic(cell) == Some(Topic::Decisions))
}

fn in_passing(document: &Document, at: usize) -> Option<Ruling> {
    let node = &document.nodes[at];
    let is_named =
        node.topic.is_some_and(|it| it.is_binding() || matches!(it, Topic::Goal | Topic::Next));
    if !matches!(node.kind, Kind::Item { .. } | Kind::Text) || is_named {
        return None;
    }
    let written = document.text(at);
    let (_, offset) = words::cues(written).find(|&(cue, _)| cue == Cue::Ruling)?;
    let is_undecided = matches!(marks::checkbox(written), Some((State::Open, _)))
        || document.scope(at) == Some(Topic::Questions)
        || written.ends_with(['?', '？']);
    if is_undecided {
        return None;
    }
    let passage = match offset > MAX_RUN_UP_BYTES {
        true => format!("…{}", &written[sentence_start(written, offset)..]).into(),
        false => quote::own_text(document, at),
    };
    Some(Ruling { quote: Quote::new(document, at, &passage, at + 1)?, weight: Weight::InPassing })
}

fn sentence_start(text: &str, offset: usize) -> usize {
    let before = &text[..text.floor_char_boundary(offset)];
    let ends =
        [". ", ".\n", "。"].into_iter().filter_map(|end| Some(before.rfind(end)? + end.len()));
    let earliest = text.floor_char_boundary(offset.saturating_sub(MAX_RUN_UP_BYTES));
    ends.max().unwrap_or(0).max(earliest)
}

fn weight_of(topic: Option<Topic>) -> Option<Weight> {
    match topic? {
        Topic::Decisions => Some(Weight::Decision),
        Topic::Constraints | Topic::Exclusions | Topic::Bucket(State::Skipped) => {
            Some(Weight::Constraint)
        }
        _ => None,
    }
}
