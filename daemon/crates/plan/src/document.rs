//! Arranges a plan's blocks as a tree, in which headings, labels and items own what follows them.
//!
//! The tree is a list in reading order, so nothing that walks it needs recursion.

use std::ops::Range;

use super::blocks::{self, Block, Kind};
use super::words::Topic;
use super::{labels, marks};

pub struct Document {
    pub source: String,
    pub nodes: Vec<Node>,
    /// The heading that names the whole plan.
    pub title: Option<usize>,
}

pub struct Node {
    pub kind: Kind,
    text: Range<usize>,
    /// Where the text after its label starts, if it has a label.
    value: Option<usize>,
    /// Its own first and last line, counted from 1.
    pub line: usize,
    pub last_line: usize,
    pub parent: Option<usize>,
    /// The index after its last descendant.
    pub end: usize,
    /// What its own heading or label introduces.
    pub topic: Option<Topic>,
    /// The nearest ancestor that has a topic.
    pub scope: Option<usize>,
    /// The nearest ancestor that is a heading or a phase.
    pub section: Option<usize>,
    /// The nearest ancestor that is a phase.
    pub phase: Option<usize>,
}

/// The nesting rank of a line that introduces a list. Headings rank below it and the list above.
const LEAD_RANK: usize = 8;
/// Enough for "Prochaine étape" and a dash.
const MAX_DASHED_BYTES: usize = 32;

impl Document {
    pub fn new(source: String) -> Self {
        let blocks = blocks::read(&source);
        let mut nodes = Vec::with_capacity(blocks.len());
        let (mut line, mut counted) = (1, 0);
        let mut line_at = |offset: usize| {
            line += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..offset.max(counted)])
                .count();
            counted = offset.max(counted);
            line
        };
        for block in &blocks {
            nodes.push(Node::new(
                &source,
                block,
                line_at(block.text.start),
                line_at(block.text.end),
            ));
        }
        let mut document = Self { title: find_title(&nodes), source, nodes };
        if let Some(title) = document.title {
            document.nodes[title].topic = None;
        }
        document.nest(&blocks);
        document
    }

    /// A node's own text.
    pub fn text(&self, node: usize) -> &str {
        &self.source[self.nodes[node].text.clone()]
    }

    /// The text after a node's label, if it has a label.
    pub fn value(&self, node: usize) -> Option<&str> {
        let node = &self.nodes[node];
        node.value.map(|start| &self.source[start..node.text.end])
    }

    /// A node's own lines as written, with their indentation and bullet.
    pub fn written(&self, node: usize) -> &str {
        let text = &self.nodes[node].text;
        let start = self.source[..text.start].rfind('\n').map_or(0, |at| at + 1);
        &self.source[start..text.end]
    }

    /// What a heading or label says, and the node that says it: its value, or its first content.
    pub fn said(&self, node: usize) -> Option<(usize, &str)> {
        if let Some(value) = self.value(node).filter(|value| !value.is_empty()) {
            return Some((node, value));
        }
        let is_prose =
            |&at: &usize| !matches!(self.nodes[at].kind, Kind::Verbatim | Kind::TableHead);
        self.descendants(node).take(3).find(is_prose).map(|at| (at, self.text(at)))
    }

    pub fn descendants(&self, node: usize) -> Range<usize> {
        node + 1..self.nodes[node].end
    }

    /// The last line of a node's last descendant.
    pub fn end_line(&self, node: usize) -> usize {
        self.nodes[self.nodes[node].end - 1].last_line
    }

    /// The topic that a node falls under.
    pub fn scope(&self, node: usize) -> Option<Topic> {
        self.nodes[node].scope.and_then(|scope| self.nodes[scope].topic)
    }

    /// Whether a node falls under no heading but the title.
    pub fn is_top(&self, node: usize) -> bool {
        let section = self.nodes[node].section;
        section.is_none() || section == self.title
    }

    pub fn with_topic(&self, topic: Topic) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&at| self.nodes[at].topic == Some(topic))
    }

    /// The cells of a table row.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        let text = self.text(row);
        let text = text.strip_prefix('|').unwrap_or(text);
        let mut escaped = false;
        let is_border = move |c: char| !std::mem::replace(&mut escaped, c == '\\') && c == '|';
        text.split_terminator(is_border).map(str::trim)
    }

    fn nest(&mut self, blocks: &[Block]) {
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (at, block) in blocks.iter().enumerate() {
            let (rank, owns) = self.rank(at, block.depth);
            while let Some((closed, _)) = open.pop_if(|(_, above)| *above >= rank) {
                self.nodes[closed].end = at;
            }
            self.nodes[at].end = at + 1;
            if let Some(&(parent, _)) = open.last() {
                self.adopt(parent, at);
            }
            if owns {
                open.push((at, rank));
            }
        }
        open.into_iter().for_each(|(node, _)| self.nodes[node].end = blocks.len());
    }

    /// A node closes every open node of its rank or above. Also says whether it can have children.
    fn rank(&self, at: usize, depth: usize) -> (usize, bool) {
        let is_bare_label = |at: usize| {
            let node = &self.nodes[at];
            node.kind == Kind::Text && node.topic.is_some() && self.value(at) == Some("")
        };
        let (node, text) = (&self.nodes[at], self.text(at));
        let is_bold = text.starts_with("**") && text.ends_with("**");
        let leads = is_bold || text.trim_end_matches(['*', '_']).ends_with([':', '：']);
        let within = LEAD_RANK + 1 + 2 * depth;
        match node.kind {
            Kind::Heading(level) => (level, true),
            Kind::Text if depth > 0 => (within - 1, leads),
            Kind::Text if node.topic == Some(Topic::Phase) => (LEAD_RANK - 1, true),
            Kind::Text if !leads && node.topic.is_none() && at > 0 && is_bare_label(at - 1) => {
                (within, false)
            }
            Kind::Text => (LEAD_RANK, leads || is_bare_label(at)),
            Kind::Item { .. } | Kind::TableHead => (within, true),
            Kind::Row => (within + 1, false),
            Kind::Verbatim => (within, false),
        }
    }

    fn adopt(&mut self, parent: usize, child: usize) {
        let above = &self.nodes[parent];
        let is_phase = above.topic == Some(Topic::Phase);
        let scope = above.topic.map(|_| parent).or(above.scope);
        let section = (is_phase || above.is_heading()).then_some(parent).or(above.section);
        let phase = is_phase.then_some(parent).or(above.phase);
        let node = &mut self.nodes[child];
        (node.parent, node.scope, node.section, node.phase) = (Some(parent), scope, section, phase);
    }
}

impl Node {
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    pub fn is_ordered_item(&self) -> bool {
        self.kind == Kind::Item { ordered: true }
    }

    fn new(source: &str, block: &Block, line: usize, last_line: usize) -> Self {
        let (topic, value) = introduces(block.kind, &source[block.text.clone()]);
        Self {
            kind: block.kind,
            text: block.text.clone(),
            value: value.map(|value| block.text.end - value.len()),
            line,
            last_line,
            parent: None,
            end: 0,
            topic,
            scope: None,
            section: None,
            phase: None,
        }
    }
}

/// The topic of a block's heading or label, and the text after the label.
fn introduces(kind: Kind, text: &str) -> (Option<Topic>, Option<&str>) {
    if matches!(kind, Kind::TableHead | Kind::Row | Kind::Verbatim)
        || marks::checkbox(text).is_some()
    {
        return (None, None);
    }
    match (labels::split(text), kind) {
        (Some(label), Kind::Heading(_)) => match labels::topic(label.name) {
            // In "Appendix: design decisions" the name comes second.
            None if labels::topic(label.value) == Some(Topic::Decisions) => {
                (Some(Topic::Decisions), None)
            }
            topic => (topic, Some(label.value)),
        },
        (Some(label), _) => match labels::topic_of_field(label.name) {
            Some(Topic::Status) if marks::is_legend(label.value) => (Some(Topic::Legend), None),
            topic => (topic, Some(label.value)),
        },
        (None, Kind::Heading(_)) => (labels::topic(text), None),
        // A known word alone on its line is a heading in a plan that is not really Markdown.
        (None, Kind::Text)
            if text.split_whitespace().nth(1).is_none() && !text.ends_with(['.', '。']) =>
        {
            let topic =
                labels::topic(text).filter(|it| matches!(it, Topic::Goal | Topic::Decisions));
            (topic, topic.map(|_| ""))
        }
        (None, Kind::Text) => dashed(text).unzip(),
        _ => (None, None),
    }
}

/// Reads "Next step - x". Dashes are common in prose, so only a goal, next step or phase counts.
fn dashed(text: &str) -> Option<(Topic, &str)> {
    let head = &text[..text.floor_char_boundary(MAX_DASHED_BYTES)];
    let (at, dash) = head.match_indices(['-', '–', '—', '→']).next()?;
    let value = text[at + dash.len()..].trim_start_matches('>').strip_prefix(' ')?;
    let topic = labels::topic(&text[..at])
        .filter(|it| matches!(it, Topic::Goal | Topic::Next | Topic::Phase))?;
    Some((topic, value))
}

fn find_title(nodes: &[Node]) -> Option<usize> {
    let mut headings = nodes.iter().enumerate().filter_map(|(at, node)| match node.kind {
        Kind::Heading(level) => Some((at, level)),
        _ => None,
    });
    let (first, level) = headings.next()?;
    let highest_other = headings.map(|(_, level)| level).min();
    let is_above_all = highest_other.is_some_and(|other| other > level);
    let is_title = match nodes[first].topic {
        None => level == 1 || is_above_all,
        Some(Topic::Goal | Topic::Decisions | Topic::Next) => false,
        Some(Topic::Steps) => level == 1,
        Some(_) => level == 1 && (is_above_all || highest_other.is_none()),
    };
    is_title.then_some(first)
}
