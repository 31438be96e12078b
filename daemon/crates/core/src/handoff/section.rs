//! Captioned lists and passages, and sharing a budget among them.

use std::cmp::Reverse;

use planpin_base::text::{self, units};

use super::quote;
use crate::ledger::abridge;

/// Room to say how many items of a list are not shown.
const MORE_UNITS: usize = 20;
/// Less of a passage than this says nothing.
const MIN_PASSAGE_UNITS: usize = 80;

pub(super) struct Section {
    caption: String,
    body: Body,
    /// Its share when room is short.
    weight: usize,
}

enum Body {
    /// The most important item is first. `total` also counts those that are never shown.
    List { items: Vec<String>, total: usize },
    /// Quoted text, which can lose its middle.
    Passage(String),
}

impl Section {
    /// A list of up to `max` items, each on one line.
    pub fn list(
        caption: &str,
        max: usize,
        mut items: impl Iterator<Item = impl AsRef<str>>,
    ) -> Self {
        let shown = items.by_ref().take(max);
        let shown: Vec<_> =
            shown.map(|it| format!("- {}\n", text::line(it.as_ref(), usize::MAX))).collect();
        let total = shown.len() + items.count();
        Self { caption: caption.to_owned(), body: Body::List { items: shown, total }, weight: 1 }
    }

    pub fn passage(caption: &str, passage: &str) -> Self {
        Self {
            caption: caption.to_owned(),
            body: Body::Passage(passage.trim().to_owned()),
            weight: 1,
        }
    }

    pub fn weighing(self, weight: usize) -> Self {
        Self { weight, ..self }
    }

    fn whole(&self) -> String {
        self.render(usize::MAX)
    }

    fn render(&self, budget: usize) -> String {
        match &self.body {
            Body::List { items, total } => self.render_list(items, *total, budget),
            Body::Passage(passage) if passage.is_empty() => String::new(),
            Body::Passage(passage) => self.render_passage(passage, budget),
        }
    }

    fn render_list(&self, items: &[String], total: usize, budget: usize) -> String {
        let mut list = format!("{}:\n", self.caption);
        let mut used = units(&list);
        let mut shown = 0;
        for item in items {
            used += units(item);
            let reserved = if shown + 1 < total { MORE_UNITS } else { 0 };
            if used + reserved > budget {
                break;
            }
            list.push_str(item);
            shown += 1;
        }
        match total - shown {
            _ if shown == 0 => String::new(),
            0 => list,
            more => format!("{list}- and {more} more\n"),
        }
    }

    fn render_passage(&self, passage: &str, budget: usize) -> String {
        let mut max = units(passage);
        loop {
            let quoted = quote::labelled(&self.caption, &abridge(passage, max));
            let size = units(&quoted);
            if size <= budget {
                return quoted;
            }
            max = (max * budget / size).min(max.saturating_sub(1));
            if max < MIN_PASSAGE_UNITS {
                return String::new();
            }
        }
    }
}

/// The text of each section, within `budget` together. The sections with the least to say are
/// served first, and each leaves the rest of its share to the others.
pub(super) fn fit(sections: &[&Section], budget: usize) -> Vec<String> {
    let mut texts: Vec<_> = sections.iter().map(|section| section.whole()).collect();
    let mut waiting: Vec<_> = (0..texts.len()).filter(|&index| !texts[index].is_empty()).collect();
    waiting.sort_by_key(|&index| Reverse(texts[index].len() / sections[index].weight));
    let mut room = budget;
    while let Some(index) = waiting.pop() {
        let weight = sections[index].weight;
        let others: usize = waiting.iter().map(|&other| sections[other].weight).sum();
        let share = room * weight / (weight + others);
        if units(&texts[index]) > share {
            texts[index] = sections[index].render(share);
        }
        room -= units(&texts[index]);
    }
    texts
}
