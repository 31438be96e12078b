//! Arranges a plan's blocks as a tree: under their headings, their lead-ins and their list items.

use std::ops::Range;

use planpin_base::text;

use crate::blocks::{self, Block, Kind};
use crate::types::State;
use crate::words::Topic;
use crate::{labels, marks};

/// The most that is quoted of one goal, step or decision.
pub const MAX_QUOTE_UNITS: usize = 2_000;
/// Deeper items count as this deep, which bounds every walk up the tree.
const MAX_DEPTH: usize = 12;

pub struct Document {
    pub source: String,
    /// In the plan's order, so a node's descendants follow it directly.
    pub nodes: Vec<Node>,
    pub title: Option<usize>,
}

pub struct Node {
    pub kind: Kind,
    pub parent: Option<usize>,
    /// The index after its last descendant.
    pub end: usize,
    pub topic: Option<Topic>,
    /// Counted from 1.
    pub line: usize,
    pub last_line: usize,
    text: Range<usize>,
    depth: usize,
    is_lead_in: bool,
}

/// The plan's own words on one line, and the node that they start at.
pub struct Quote {
    pub node: usize,
    pub text: String,
}

impl Node {
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }
}

impl Document {
    pub fn new(source: String) -> Self {
        let blocks = blocks::read(&source);
        let mut document = Self { source, nodes: Vec::with_capacity(blocks.len()), title: None };
        for block in blocks {
            document.add(block);
        }
        for at in (0..document.nodes.len()).rev() {
            if let Some(parent) = document.nodes[at].parent {
                document.nodes[parent].end = document.nodes[parent].end.max(document.nodes[at].end);
            }
        }
        document.title = document.find_title();
        if let Some(title) = document.title {
            document.nodes[title].topic = None;
        }
        document
    }

    /// A node's own text as written, without its bullet or hashes.
    pub fn text(&self, at: usize) -> &str {
        &self.source[self.nodes[at].text.clone()]
    }

    /// The indentation and the bullet or hashes that lead to a node's own text.
    pub fn margin(&self, at: usize) -> &str {
        let before = &self.source[..self.nodes[at].text.start];
        &before[before.rfind('\n').map_or(0, |end| end + 1)..]
    }

    /// A node's own text on one line, without its box.
    pub fn wording(&self, at: usize) -> String {
        let text = self.text(at);
        if self.nodes[at].kind == Kind::Row {
            let cells: Vec<&str> = cells(text).filter(|cell| !cell.is_empty()).collect();
            return one_line(&cells.join(" | "));
        }
        one_line(marks::checkbox(text).map_or(text, |(_, rest)| rest))
    }

    /// What follows the colon of a label, if anything does.
    pub fn value(&self, at: usize) -> Option<&str> {
        labels::split(self.text(at)).map(|label| label.value).filter(|value| !value.is_empty())
    }

    pub fn box_state(&self, at: usize) -> Option<State> {
        let (state, _) = marks::checkbox(self.text(at))?;
        (self.nodes[at].is_item() || self.nodes[at].is_heading()).then_some(state)
    }

    /// The nodes that enclose `at`, the nearest first.
    pub fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(self.nodes[at].parent, |&at| self.nodes[at].parent)
    }

    /// `at` itself, and then its ancestors.
    pub fn lineage(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::once(at).chain(self.ancestors(at))
    }

    pub fn descendants(&self, at: usize) -> Range<usize> {
        at + 1..self.nodes[at].end
    }

    pub fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let siblings = std::iter::successors(Some(at + 1), |&it| Some(self.nodes.get(it)?.end));
        siblings.take_while(move |&child| child < self.nodes[at].end)
    }

    pub fn with_topic(&self, topic: Topic) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&at| self.nodes[at].topic == Some(topic))
    }

    pub fn parent_topic(&self, at: usize) -> Option<Topic> {
        self.nodes[self.nodes[at].parent?].topic
    }

    pub fn is_under(&self, at: usize, topic: Topic) -> bool {
        self.ancestors(at).any(|above| self.nodes[above].topic == Some(topic))
    }

    pub fn is_in_item(&self, at: usize) -> bool {
        self.nodes[at].parent.is_some_and(|parent| self.nodes[parent].is_item())
    }

    /// Whether nothing but the title encloses `at`.
    pub fn is_at_top(&self, at: usize) -> bool {
        self.nodes[at].parent.is_none_or(|parent| Some(parent) == self.title)
    }

    /// Whether `at` is a paragraph that only introduces what follows it.
    pub fn is_lead_in(&self, at: usize) -> bool {
        self.nodes[at].is_lead_in
    }

    fn add(&mut self, Block { kind, depth, text }: Block) {
        let at = self.nodes.len();
        let (line, counted) = self.nodes.last().map_or((1, 0), |it| (it.line, it.text.start));
        let line = line + self.source[counted.min(text.start)..text.start].matches('\n').count();
        let own = &self.source[text.clone()];
        self.nodes.push(Node {
            kind,
            parent: None,
            end: at + 1,
            topic: topic_of(kind, own),
            line,
            last_line: line + own.matches('\n').count(),
            text,
            depth: depth.min(MAX_DEPTH),
            is_lead_in: kind == Kind::Text && is_lead_in(own),
        });
        if let Some(previous) = at.checked_sub(1) {
            let parent = self.lineage(previous).find(|&above| self.encloses(above, at));
            self.nodes[at].parent = parent;
        }
    }

    fn encloses(&self, above: usize, at: usize) -> bool {
        let outer = &self.nodes[above];
        let inner = &self.nodes[at];
        match (outer.kind, inner.kind) {
            (Kind::Heading(outer), Kind::Heading(inner)) => outer < inner,
            (_, Kind::Heading(_)) => false,
            (Kind::Heading(_), _) | (Kind::TableHead, Kind::Row) | (Kind::Key, Kind::Todo(_)) => {
                true
            }
            (Kind::Item { .. }, _) => outer.depth < inner.depth,
            (Kind::Text, _) if outer.depth > inner.depth || !self.is_lead_in(above) => false,
            // A named lead-in, such as "Goal:", also takes the paragraph directly below it.
            (Kind::Text, Kind::Text) => {
                above + 1 == at && outer.topic.is_some() && inner.topic.is_none()
            }
            (Kind::Text, _) => above + 1 == at || self.nodes[above + 1].kind != Kind::Text,
            _ => false,
        }
    }

    /// The first top heading, unless it is one of several that name the plan's parts.
    fn find_title(&self) -> Option<usize> {
        let mut tops = (0..self.nodes.len()).filter(|&at| self.nodes[at].kind == Kind::Heading(1));
        let first = tops.next()?;
        let is_part = match self.nodes[first].topic {
            Some(Topic::Goal) => self.value(first).is_none(),
            Some(Topic::Phase) => tops.any(|at| self.nodes[at].topic == Some(Topic::Phase)),
            _ => false,
        };
        (!is_part).then_some(first)
    }
}

/// `text` on one line, without the signs that continue a quotation.
pub fn one_line(text: &str) -> String {
    text::line(&text.replace("\n>", "\n"), MAX_QUOTE_UNITS)
}

pub fn cells(row: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    let cells = row.strip_prefix('|').unwrap_or(row).split(move |character| {
        let is_border = character == '|' && !is_escaped;
        is_escaped = character == '\\';
        is_border
    });
    cells.map(str::trim)
}

fn is_lead_in(text: &str) -> bool {
    let is_bold = text.starts_with("**") && text.matches("**").count() == 2 && text.ends_with("**");
    is_bold || text.trim_end_matches(['*', '_']).ends_with([':', '：'])
}

fn topic_of(kind: Kind, text: &str) -> Option<Topic> {
    let label = labels::split(text);
    match kind {
        Kind::Heading(_) => {
            let name = marks::checkbox(text).map_or(text, |(_, rest)| rest);
            let Some(label) = labels::split(name) else { return labels::topic(name) };
            let after_colon = labels::topic(label.value).filter(|topic| topic.is_binding());
            labels::topic(label.name).or(after_colon)
        }
        Kind::Text if is_lead_in(text) => labels::topic(label.map_or(text, |label| label.name))
            .filter(|topic| *topic != Topic::Phase || text.starts_with("**")),
        Kind::TableHead => {
            cells(text).take(4).filter_map(labels::topic).find(|topic| *topic == Topic::Decisions)
        }
        Kind::Text | Kind::Key => match labels::topic(label?.name)? {
            // A sentence that opens with "Phase 2:" may only speak of that phase.
            Topic::Phase => None,
            Topic::NextList => Some(Topic::Next),
            topic => Some(topic),
        },
        // An item such as "Done: the parser" is one entry, and heads no list of steps.
        Kind::Item { .. } if marks::checkbox(text).is_none() => {
            labels::topic(label?.name).filter(|topic| !matches!(topic, Topic::Bucket(_)))
        }
        _ => None,
    }
}
