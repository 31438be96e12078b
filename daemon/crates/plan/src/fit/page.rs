//! A selection of a plan's blocks. It shows each one under the headings, lead-ins and list items
//! that enclose it, in the plan's order, and never passes its budget.

use std::collections::BTreeMap;

use planpin_base::text::{self, units};

use crate::blocks::Kind;
use crate::document::{Document, Node};
use crate::types::SectionCost;

/// A block is cut no shorter than this, since less would say nothing.
pub const MIN_BLOCK_UNITS: usize = 120;
/// An enclosing block is there to place what it holds, so it is cut to this.
const MAX_CONTEXT_UNITS: usize = 240;

pub struct Page<'a> {
    document: &'a Document,
    /// The text shown for each chosen node.
    shown: BTreeMap<usize, String>,
    room: usize,
    /// The most that the note on one run of missing lines can take.
    gap_units: usize,
    sections: Vec<SectionCost>,
    /// What the present section may still spend.
    share: usize,
}

impl<'a> Page<'a> {
    pub fn new(document: &'a Document, budget: usize) -> Self {
        let last_line = document.nodes.last().map_or(1, |node| node.last_line);
        let gap_units = units(&format!("[… {last_line}-{last_line}]\n"));
        let room = budget.saturating_sub(gap_units);
        Self { document, shown: BTreeMap::new(), room, gap_units, sections: Vec::new(), share: 0 }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    pub fn has(&self, at: usize) -> bool {
        self.shown.contains_key(&at)
    }

    /// Starts a section of the report on costs, which may spend up to `share`.
    pub fn begin(&mut self, name: &str, share: usize) {
        self.share = share.min(self.room);
        self.sections.push(SectionCost { name: name.into(), ..SectionCost::default() });
    }

    /// Shows the whole of block `at`, if there is room. Returns whether it is shown.
    pub fn add(&mut self, at: usize) -> bool {
        self.add_within(at, usize::MAX)
    }

    /// Shows block `at`, cut to `limit`, if there is room. Returns whether it is shown.
    pub fn add_within(&mut self, at: usize, limit: usize) -> bool {
        if self.has(at) {
            return true;
        }
        let most = limit.min(self.share);
        let whole = self.render(at, most);
        let is_cut = units(&whole) > most;
        let mut added = vec![(at, cut(&whole, limit))];
        for above in self.document.ancestors(at).filter(|&above| !self.has(above)) {
            added.push((above, cut(&self.render(above, MAX_CONTEXT_UNITS), MAX_CONTEXT_UNITS)));
        }
        let mut cost = 0;
        let mut refund = 0;
        let nodes: Vec<usize> = added.iter().map(|(node, _)| *node).collect();
        for (node, text) in added {
            cost += units(&text) + 1;
            match self.neighbours(node) {
                0 => cost += self.gap_units,
                2 => refund += self.gap_units,
                _ => {}
            }
            self.shown.insert(node, text);
        }

        let Some(section) = self.sections.last_mut() else { return false };
        if cost > self.share + refund || is_cut && most < limit {
            section.dropped += 1;
            for node in nodes {
                self.shown.remove(&node);
            }
            return false;
        }
        section.kept += 1;
        section.shortened += usize::from(is_cut);
        section.units = (section.units + cost).saturating_sub(refund);
        self.share = self.share + refund - cost;
        self.room = self.room + refund - cost;
        true
    }

    /// Shows `nodes` in turn, up to the first that does not fit. A heading or a lead-in comes only
    /// with something that it introduces.
    pub fn add_run(&mut self, nodes: impl Iterator<Item = usize>) {
        for at in nodes {
            if !introduces(self.document, at) && !self.add(at) {
                break;
            }
        }
    }

    pub fn finish(self) -> (String, Vec<SectionCost>) {
        let nodes = &self.document.nodes;
        let mut text = String::new();
        let mut expected = 0;
        for (at, shown) in self.shown {
            text += &gap(&nodes[expected..at]);
            text += &shown;
            text.push('\n');
            expected = at + 1;
        }
        text += &gap(&nodes[expected..]);
        (text, self.sections)
    }

    /// How many sides of `at` need no note of missing lines.
    fn neighbours(&self, at: usize) -> usize {
        let before = at == 0 || self.has(at - 1);
        let after = at + 1 == self.document.nodes.len() || self.has(at + 1);
        usize::from(before) + usize::from(after)
    }

    /// Block `at` as it is shown. One that is longer than `limit` is given only a little past that.
    fn render(&self, at: usize, limit: usize) -> String {
        let document = self.document;
        let enough = limit + 2;
        // Spaces that only align a table or indent a wrapped line are dropped.
        let own = text::prefix(document.text(at), 16 * enough);
        match document.nodes[at].kind {
            Kind::Heading(level) => format!("\n{} {}", "#".repeat(level), text::line(own, enough)),
            Kind::Row | Kind::TableHead => text::line(own, enough),
            Kind::Todo(state) => format!("- [{state:?}] {}", text::line(own, enough)),
            Kind::Item { .. } => format!("{}{}", document.margin(at), text::line(own, enough)),
            _ => format!("{}{}", document.margin(at), text::prefix(own, enough)),
        }
    }
}

/// Whether `at` says nothing without what follows it.
pub fn introduces(document: &Document, at: usize) -> bool {
    let node = &document.nodes[at];
    let is_opening = node.is_heading()
        || node.kind == Kind::TableHead
        || document.is_lead_in(at)
        || document.text(at).ends_with([':', '：']);
    is_opening && !document.descendants(at).is_empty()
}

/// `text` within `limit` units, cut at the end of a sentence or else of a word, if one is near.
pub fn cut(text: &str, limit: usize) -> String {
    if text::prefix(text, limit).len() == text.len() {
        return text.into();
    }
    let head = text::prefix(text, limit.saturating_sub(2));
    let stops = [". ", ".\n", "。"].into_iter();
    let sentence = stops.filter_map(|stop| Some(head.rfind(stop)? + stop.trim_end().len())).max();
    let mut ends = [sentence, head.rfind(' ')].into_iter().flatten();
    match ends.find(|&end| end > head.len() * 2 / 3) {
        Some(end) => format!("{} …", &head[..end]),
        None => text::shorten(text, limit).into(),
    }
}

/// The note that stands for the lines of `nodes`.
fn gap(nodes: &[Node]) -> String {
    match nodes.first().zip(nodes.last()) {
        None => String::new(),
        Some((first, last)) if first.line == last.last_line => format!("[… {}]\n", first.line),
        Some((first, last)) => format!("[… {}-{}]\n", first.line, last.last_line),
    }
}
