//! Keeps account of a fitted plan as it is written. The text never outgrows its room.

use super::excerpt::{self, Passage};
use super::list::{self, Entry, Order};
use crate::blocks::Kind;
use crate::{Plan, SectionCost};
use planpin_base::text;

/// How much of a node is on the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shown {
    Not,
    Part,
    Whole,
}

pub struct Page<'a> {
    pub plan: &'a Plan,
    text: String,
    room: usize,
    sections: Vec<SectionCost>,
    shown: Vec<Shown>,
}

impl<'a> Page<'a> {
    pub fn new(plan: &'a Plan, room: usize) -> Self {
        let shown = vec![Shown::Not; plan.document.nodes.len()];
        Self { plan, text: String::new(), room, sections: Vec::new(), shown }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    pub fn shown(&self, node: usize) -> Shown {
        self.shown[node]
    }

    pub fn holds(&self, passage: &str) -> bool {
        self.text.contains(passage)
    }

    /// Writes `entries` in the order given, within `share` units.
    pub fn lines(&mut self, name: &str, entries: &[Entry], share: usize) {
        self.write_list(name, Order::Given, entries, entries.len(), share);
    }

    /// Writes under `heading` as many of `entries` as fit in `share` units, in the plan's order.
    /// They come most important first, and only as many are made as could be shown.
    pub fn list<'e>(
        &mut self,
        name: &str,
        heading: &str,
        entries: impl ExactSizeIterator<Item = Entry<'e>>,
        share: usize,
    ) {
        let total = entries.len();
        let entries = list::candidates(entries, share);
        self.write_list(name, Order::Under(heading), &entries, total, share);
    }

    /// Quotes under `heading` as many of the `wanted` nodes as fit in `share` units.
    pub fn excerpt(&mut self, name: &str, heading: &str, mut wanted: Vec<usize>, share: usize) {
        wanted.retain(|&node| self.shown[node] != Shown::Whole);
        if wanted.is_empty() {
            return;
        }
        let heading = format!("\n{heading}:\n");
        let room = share.min(self.room).saturating_sub(heading.len());
        let mut passages = excerpt::choose(&self.plan.document, &wanted, room, &self.shown);
        self.drop_bare_headings(&mut passages);
        let quoted = excerpt::render(&self.plan.document, &passages);
        let section = if quoted.is_empty() { quoted } else { heading + &quoted };
        let kept = passages.iter().map(|passage| (passage.node..passage.node + 1, passage.shown));
        self.add(name, &section, kept.collect(), wanted.len() - passages.len());
    }

    pub fn finish(self) -> (String, Vec<SectionCost>) {
        (self.text, self.sections)
    }

    /// A heading with nothing quoted below it is noise, unless it is above the current step.
    fn drop_bare_headings(&self, passages: &mut Vec<Passage>) {
        let Plan { document, found, position, .. } = self.plan;
        let current = position.current.map(|step| found[step].node);
        let mut following = usize::MAX;
        for at in (0..passages.len()).rev() {
            let node = passages[at].node;
            let is_used = |it: usize| document.descendants(node).contains(&it);
            if document.nodes[node].is_heading()
                && !is_used(following)
                && !current.is_some_and(is_used)
            {
                passages.remove(at);
            } else {
                following = node;
            }
        }
    }

    fn write_list(
        &mut self,
        name: &str,
        order: Order,
        entries: &[Entry],
        total: usize,
        share: usize,
    ) {
        if total > 0 {
            let (section, kept) = list::fit(order, entries, total, share.min(self.room));
            let dropped = total - kept.len();
            self.add(name, &section, kept, dropped);
        }
    }

    fn add(&mut self, name: &str, section: &str, kept: list::Kept, dropped: usize) {
        let units = text::units(section);
        self.room -= units;
        self.text += section;
        let shortened = kept.iter().filter(|(_, shown)| *shown == Shown::Part).count();
        self.sections.push(SectionCost {
            name: name.into(),
            units,
            kept: kept.len(),
            shortened,
            dropped,
        });
        for (nodes, shown) in kept {
            // A quote of several nodes leaves out the code among them.
            let is_quoted = |&node: &usize| {
                nodes.len() == 1 || self.plan.document.nodes[node].kind != Kind::Verbatim
            };
            nodes
                .clone()
                .filter(is_quoted)
                .for_each(|node| self.shown[node] = shown.max(self.shown[node]));
        }
    }
}
