//! Finds what a plan says about itself as a whole: its goal, its status and what comes next.

use crate::blocks::Kind;
use crate::document::{Document, Quote, one_line};
use crate::types::State;
use crate::words::Topic;
use crate::{front_matter, labels, marks};

/// The goal of the whole plan. Where its parts have goals of their own, those are not it.
pub fn goal(document: &Document) -> Option<Quote> {
    let mut goals = document.with_topic(Topic::Goal);
    let stated = goals.find(|&at| document.is_at_top(at) || is_in_opening(document, at));
    let quote =
        stated.and_then(|at| goal_at(document, at)).or_else(|| cursor_overview(document))?;
    (!marks::is_blank(&quote.text)).then_some(quote)
}

/// The plan's own status lines.
pub fn statuses(document: &Document) -> Vec<String> {
    let lines = document
        .with_topic(Topic::Status)
        .filter(|&at| document.is_at_top(at) || document.parent_topic(at) == Some(Topic::Status));
    let said = lines.filter_map(|at| first_entry(document, at));
    // An entry in a list under "Status" is about one piece of the work.
    let whole = said.filter(|quote| {
        let node = &document.nodes[quote.node];
        node.kind == Kind::Text || node.topic == Some(Topic::Status)
    });
    whole.map(|quote| quote.text).collect()
}

/// What the plan gives under `topic`, if it does so in just one place.
pub fn only(document: &Document, topic: Topic) -> Option<Quote> {
    let mut places = document.with_topic(topic).filter(|&at| is_about_plan(document, at));
    let place = places.next()?;
    if places.any(|other| other >= document.nodes[place].end) {
        return None;
    }
    first_entry(document, place).filter(|quote| !marks::is_blank(&quote.text))
}

/// Whether `at` is the only goal, and stands in the first section.
fn is_in_opening(document: &Document, at: usize) -> bool {
    let mut headings = document.nodes[..at].iter().filter(|node| node.is_heading());
    let is_alone = document.with_topic(Topic::Goal).all(|other| other == at);
    is_alone && is_about_plan(document, at) && headings.all(|heading| heading.end > at)
}

/// Whether `at` is outside every phase, list item and subsection.
fn is_about_plan(document: &Document, at: usize) -> bool {
    let mut above = document.ancestors(at).filter(|&above| Some(above) != document.title);
    let Some(parent) = above.next() else { return true };
    let node = &document.nodes[parent];
    let is_part = match node.topic {
        Some(topic) => matches!(topic, Topic::Phase | Topic::Steps | Topic::NotWork),
        None => labels::is_numbered(document.text(parent)),
    };
    node.is_heading() && !is_part && above.next().is_none()
}

/// The value of a label, else the first entry below it that is not ticked.
fn first_entry(document: &Document, label: usize) -> Option<Quote> {
    if let Some(value) = document.value(label) {
        let is_key = document.nodes[label].kind == Kind::Key;
        let value = if is_key { front_matter::unquote(value) } else { value };
        return Some(Quote { node: label, text: one_line(value) });
    }
    let node = document.descendants(label).find(|&at| {
        let mark = document.box_state(at).or_else(|| marks::at_edges(document.text(at)));
        let is_ticked = document.nodes[at].is_item() && mark.is_some_and(State::is_settled);
        let is_words = !matches!(document.nodes[at].kind, Kind::Code | Kind::TableHead);
        is_words && !is_ticked && !document.is_in_item(at) && !document.is_lead_in(at)
    })?;
    Some(Quote { node, text: document.wording(node) })
}

/// A goal's first paragraph, with the list that it introduces.
fn goal_at(document: &Document, label: usize) -> Option<Quote> {
    let mut quote = first_entry(document, label)?;
    let first = &document.nodes[quote.node];
    let list = if first.is_item() && quote.node != label { first.parent? } else { quote.node };
    let mut parts = Vec::new();
    if list == quote.node {
        parts.push(quote.text);
    } else if list != label {
        parts.push(document.wording(list));
    }
    let items = document.children(list).take_while(|&at| document.nodes[at].is_item());
    parts.extend(items.map(|at| document.wording(at)));
    quote.text = one_line(&parts.join("; ").replace(":; ", ": "));
    Some(quote)
}

/// Cursor states what a plan is for under `overview` in its front matter.
fn cursor_overview(document: &Document) -> Option<Quote> {
    let mut keys = (0..document.nodes.len()).take_while(|&at| document.nodes[at].kind == Kind::Key);
    first_entry(document, keys.find(|&at| document.text(at).starts_with("overview:"))?)
}
