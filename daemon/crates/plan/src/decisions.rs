//! Finds the decisions, constraints and non-goals that a plan lists under those names.

use planpin_base::text;

use crate::blocks::Kind;
use crate::document::{Document, MAX_QUOTE_UNITS, one_line};
use crate::types::{Decision, State};
use crate::words::Topic;
use crate::{labels, marks};

pub struct Ruling {
    /// The node that states it. Its descendants give the reasons.
    pub node: usize,
    pub topic: Topic,
    pub decision: Decision,
}

pub fn find(document: &Document) -> Vec<Ruling> {
    let mut rulings = Vec::new();
    let mut at = 0;
    while at < document.nodes.len() {
        let Some(list) = list_of(document, at) else {
            at += 1;
            continue;
        };
        let topic = document.nodes[list].topic.unwrap_or(Topic::Decisions);
        let mut text = with_reasons(document, at);
        if topic == Topic::Decisions && document.nodes[at].topic == Some(topic) {
            text = labels::split(&text).map_or(text.clone(), |label| label.value.into());
        }
        let is_undecided = topic == Topic::Decisions && document.box_state(at) == Some(State::Open);
        if !marks::is_blank(&text) && !is_undecided {
            if topic == Topic::Exclusions && list != at {
                text = format!("[{}] {text}", list_name(document.text(list)));
            }
            let decision = Decision { text, line: document.nodes[at].line };
            rulings.push(Ruling { node: at, topic, decision });
        }
        at = document.nodes[at].end;
    }
    rulings
}

/// The node that makes `at` a decision: its own label, its table's head, or the heading above it.
fn list_of(document: &Document, at: usize) -> Option<usize> {
    let node = &document.nodes[at];
    if node.topic.is_some_and(Topic::is_binding) && node.kind != Kind::TableHead {
        let value = document.value(at)?;
        // In "Appendix: decisions", the value is the list's name.
        return (!labels::topic(value).is_some_and(Topic::is_binding)).then_some(at);
    }
    let is_section = node.topic.is_some() && node.is_heading();
    let is_entry = !matches!(node.kind, Kind::Code | Kind::TableHead) && !document.is_lead_in(at);
    if is_section || !is_entry || node.is_heading() && is_titled_list(document, at) {
        return None;
    }
    let named = document.ancestors(at).find(|&above| {
        let node = &document.nodes[above];
        node.topic.is_some_and(|topic| node.is_heading() || topic.is_binding())
    });
    named.filter(|&list| document.nodes[list].topic.is_some_and(Topic::is_binding))
}

/// Whether `at` is a heading directly over a list or table, whose entries are the decisions.
fn is_titled_list(document: &Document, at: usize) -> bool {
    let first = document.children(at).next().map(|child| &document.nodes[child]);
    let is_list = first.is_some_and(|child| child.is_item() || child.kind == Kind::TableHead);
    document.nodes[at].is_heading() && is_list && !document.text(at).contains([':', '：'])
}

fn with_reasons(document: &Document, at: usize) -> String {
    let mut text = document.wording(at);
    for part in document.descendants(at).filter(|&part| document.nodes[part].kind != Kind::Code) {
        if text.len() > MAX_QUOTE_UNITS {
            break;
        }
        text += if text.ends_with(['.', ':', '。']) { " " } else { "; " };
        text += &document.wording(part);
    }
    one_line(&text)
}

fn list_name(heading: &str) -> String {
    let name = text::prefix(heading, 60).split(['(', '（']).next().unwrap_or_default();
    one_line(name.trim_matches(|c: char| !c.is_alphabetic()))
}
