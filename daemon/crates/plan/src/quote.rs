//! Lifts passages out of a plan as single lines, in the plan's own words and markup.

use std::borrow::Cow;
use std::ops::Range;

use super::blocks::Kind;
use super::document::Document;
use super::words::Topic;
use super::{labels, marks};
use planpin_base::text;

/// No brief has room for more of one passage, and the plan itself holds the rest.
const MAX_UNITS: usize = 2_000;

/// A passage of the plan.
#[derive(Clone)]
pub struct Quote {
    pub text: String,
    pub node: usize,
    /// The index after the last node that it quotes.
    pub end: usize,
}

impl Quote {
    /// `opening` in place of the text of `node`, then the nodes up to `end`. None for a blank.
    pub fn new(document: &Document, node: usize, opening: &str, end: usize) -> Option<Self> {
        let text = join(document, opening, node + 1..end);
        (!labels::is_placeholder(&text)).then_some(Self { text, node, end })
    }

    /// A node and everything inside it.
    pub fn of_tree(document: &Document, node: usize) -> Option<Self> {
        Self::new(document, node, &own_text(document, node), document.nodes[node].end)
    }

    /// A step without the steps inside it.
    pub fn of_step(document: &Document, node: usize) -> Option<Self> {
        Self::new(document, node, &own_text(document, node), node + 1)
    }

    /// What a heading or label says: its first paragraph with any list under it, or its list.
    pub fn of_topic(document: &Document, topic: usize) -> Option<Self> {
        let (first, said) = document.said(topic)?;
        let nodes = &document.nodes;
        let end = match nodes[first].kind {
            // A subheading and the first thing below it.
            Kind::Heading(_) if first != topic => nodes[first].end.min(first + 2),
            Kind::Heading(_) => first + 1,
            _ if first == topic => nodes[first].end,
            // Fields on lines of their own, such as "Phase: 2" and "Plan: 1 of 3", go together.
            Kind::Text if document.value(first).is_some() && nodes[first].end == first + 1 => {
                let is_apart = |&at: &usize| nodes[at].line > nodes[at - 1].last_line + 1;
                (first + 1..nodes[topic].end).find(is_apart).unwrap_or(nodes[topic].end)
            }
            Kind::Text => nodes[first].end,
            _ => {
                let is_outside =
                    |&at: &usize| nodes[at].parent == Some(topic) && !nodes[at].is_item();
                (first + 1..nodes[topic].end).find(is_outside).unwrap_or(nodes[topic].end)
            }
        };
        let said = marks::checkbox(said).map_or(said, |(_, rest)| rest);
        Self::new(document, first, said, end)
    }

    /// The plan's goal: one that it states, else its overview, else its opening prose.
    pub fn of_goal(document: &Document) -> Option<Self> {
        let is_general = |&at: &usize| {
            let is_placed = match document.scope(at) {
                None => !is_in_step(document, at),
                Some(topic) => matches!(topic, Topic::Overview | Topic::Goal | Topic::Exclusions),
            };
            document.nodes[at].phase.is_none() && (is_placed || document.is_top(at))
        };
        let shared = [Topic::Decisions, Topic::Constraints, Topic::Exclusions]
            .into_iter()
            .flat_map(|topic| document.with_topic(topic))
            .filter(|&at| labels::opens_with_goal(document.text(at)));
        let goals = document.with_topic(Topic::Goal).chain(shared);
        let mut stated: Vec<usize> =
            goals.chain(document.with_topic(Topic::Overview)).filter(is_general).collect();
        // A label in the middle of some section, such as "Performance goals:", is about that section.
        stated.sort_by_cached_key(|&at| {
            let node = &document.nodes[at];
            let is_plain = |label: labels::Label| labels::is_plain(label.name);
            let is_placed =
                node.scope.is_some() && labels::split(document.text(at)).is_some_and(is_plain);
            !(node.is_heading() || document.is_top(at) || is_placed)
        });
        let mut stated = stated.into_iter();
        match stated.next() {
            // A goal left blank is not to be replaced by whatever prose is near it.
            Some(first) => {
                Self::of_topic(document, first).or_else(|| Self::of_topic(document, stated.next()?))
            }
            None => opening_prose(document),
        }
    }
}

/// A node's text on one line, without its box or the outer borders of a row.
pub fn own_text(document: &Document, node: usize) -> Cow<'_, str> {
    let written = document.text(node);
    let bare = match document.nodes[node].kind {
        Kind::Row | Kind::TableHead => written.trim_matches('|'),
        _ => marks::checkbox(written).map_or(written, |(_, rest)| rest),
    };
    one_line(bare)
}

fn one_line(passage: &str) -> Cow<'_, str> {
    // Most passages are one tidy line already, and a fold without an early exit finds that fast.
    let pairs = passage.bytes().zip(passage.bytes().skip(1));
    let is_suspect = |(byte, next): (u8, u8)| {
        (next < b' ')
            | (byte == b' ') & (next == b' ')
            | matches!(byte, b'<' | 0xC2 | 0xE3)
            | (next == 0x7F)
    };
    let is_tidy = passage.len() <= MAX_UNITS
        && passage.starts_with(|c: char| c.is_ascii_graphic())
        && !pairs.fold(false, |any, pair| any | is_suspect(pair));
    match is_tidy {
        true => passage.trim_end().into(),
        false => text::line(&passage.replace("\n>", "\n"), MAX_UNITS).into(),
    }
}

fn join(document: &Document, opening: &str, rest: Range<usize>) -> String {
    let mut joined = one_line(opening).into_owned();
    // Bold that spanned a label and its value has lost its opening half.
    if joined.matches("**").count() == 1 && !joined.contains('`') {
        joined = joined.replace("**", "");
    }
    for node in rest.filter(|&at| document.nodes[at].kind != Kind::Verbatim) {
        if joined.len() > 3 * MAX_UNITS {
            break;
        }
        let is_closed = joined.trim_end_matches('*').ends_with([':', '：', '.', '。', ';']);
        let is_wrapped =
            document.nodes[node].kind == Kind::Text && document.nodes[node - 1].is_item();
        joined.push_str(if is_closed || is_wrapped || joined.is_empty() { " " } else { "; " });
        joined.push_str(&own_text(document, node));
    }
    text::shorten(joined.trim_start(), MAX_UNITS).into_owned()
}

fn is_in_step(document: &Document, node: usize) -> bool {
    let section = document.nodes[node].section;
    section.is_some_and(|section| labels::numbering(document.text(section)).is_some())
}

fn opening_prose(document: &Document) -> Option<Quote> {
    let start = document.title.map_or(0, |title| title + 1);
    let mut opening =
        (start..document.nodes.len()).take_while(|&at| document.nodes[at].kind == Kind::Text);
    let is_prose = |&at: &usize| {
        let node = &document.nodes[at];
        let is_field = document.value(at).is_some_and(|value| !value.is_empty());
        node.topic.is_none()
            && node.scope.is_none()
            && !is_field
            && !document.text(at).ends_with(':')
    };
    Quote::of_step(document, opening.find(is_prose)?)
}
