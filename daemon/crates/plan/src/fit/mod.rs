//! Fits a plan into a budget.
//!
//! Sections are laid out in order of importance. Each may take a share of what the ones before it
//! left, and passes on what it does not use.

mod excerpt;
mod filler;
mod list;
mod page;
mod remarks;
mod sections;

use self::list::Entry;
use self::page::Page;
use super::steps::{self, Found};
use super::words::Topic;
use super::{Fitted, Plan, Quote, SectionCost, State};
use planpin_base::text;

/// The goal and the next step come within this many units, where a reader is sure to see them.
const ESSENTIALS_UNITS: usize = 1_500;
/// The most that repeating the goal and the next step may add to a whole plan.
const PREFIX_UNITS: usize = 600;

impl Plan {
    /// The plan within `budget` UTF-16 units, with its goal and next step in the first 1,500.
    ///
    /// A plan within the budget goes in whole. If its goal or next step would then come too late,
    /// they are repeated in front, and the text may pass the budget by that prefix alone, which is
    /// at most 600 units. A longer plan is cut to the budget, and says what is left out and where.
    pub fn fit(&self, budget: usize) -> Fitted {
        let whole = self.text().trim_end();
        if text::prefix(whole, budget).len() == whole.len() {
            return self.whole(whole);
        }
        let lines = text::count(memchr::memchr_iter(b'\n', whole.as_bytes()).count() + 1, "line");
        let closing = format!("\n(Shortened from {lines}. What is left out is in the file.)");
        let mut page = Page::new(self, budget.saturating_sub(closing.len()));
        sections::essentials(&mut page, (budget / 2).min(ESSENTIALS_UNITS));
        // Decisions come before everything below, but never quite crowd it out.
        let for_decisions = page.room().saturating_sub(budget / 10);
        sections::decisions(&mut page, for_decisions);
        let for_current = page.room() / 3;
        sections::current_step(&mut page, for_current);
        self.spend_the_rest(&mut page, budget);
        let (text, sections) = page.finish();
        let text = text::shorten((text + &closing).trim_start(), budget).into_owned();
        Fitted { text, whole: false, sections }
    }

    /// The goal and the decisions within `budget` units. Empty if the plan has neither.
    pub fn for_subagent(&self, budget: usize) -> String {
        let mut page = Page::new(self, budget);
        let goal = self.goal.as_ref().map(|goal| Entry::captioned(self, "Goal", goal));
        let share = if self.decisions.is_empty() { budget } else { budget / 3 };
        page.lines("goal", goal.as_slice(), share);
        sections::decisions(&mut page, budget);
        page.finish().0.trim().into()
    }

    /// Open steps, an outline and the plan's own text. Distant steps and minor headings give way
    /// to what may have been decided in passing, whose room is therefore set aside first.
    fn spend_the_rest(&self, page: &mut Page, budget: usize) {
        let remarks = remarks::rank(&self.document);
        let likely = filler::likely_decisions(page, &remarks, page.room() * 2 / 5);
        let reserved: usize = likely.iter().map(Entry::size).sum();
        let half_of_free = |page: &Page| page.room().saturating_sub(reserved) / 2;
        sections::open_steps(page, half_of_free(page).min(budget / 4));
        sections::outline(page, half_of_free(page).min(budget / 10));
        filler::sentences(page, &remarks, reserved + half_of_free(page));
        filler::other_text(page, &remarks);
    }

    /// Whether `node` is a step that needs no more work.
    fn is_settled(&self, node: Option<usize>) -> bool {
        node.and_then(|node| steps::at_node(&self.found, node)).is_some_and(Found::is_settled)
    }

    /// Whether the next step is merely the first one. Without marks, that may be long done.
    pub fn next_is_guess(&self) -> bool {
        let next = self.position.next.as_ref();
        next.and_then(|it| steps::at_node(&self.found, it.node)).is_some_and(|it| {
            it.state == State::Unmarked
                && self.standing.progress.is_none()
                && !matches!(self.document.scope(it.node), Some(Topic::Next | Topic::Bucket(_)))
        })
    }

    fn next_caption(&self) -> &'static str {
        if self.next_is_guess() { "First step" } else { "Next" }
    }

    fn whole(&self, whole: &str) -> Fitted {
        let units = text::units(whole);
        let is_within = |quote: &Quote, limit: usize| {
            let lines = text::prefix(whole, limit).matches('\n').count();
            units <= limit || self.document.nodes[quote.node].last_line <= lines
        };
        let essentials = [("Goal", &self.goal), (self.next_caption(), &self.position.next)];
        let late = |limit: usize| {
            let quotes = essentials.iter().filter_map(|(name, it)| Some((name, it.as_ref()?)));
            let late = quotes.filter(|(_, quote)| !is_within(quote, limit));
            late.map(|(name, quote)| Entry::captioned(self, name, quote)).collect::<Vec<_>>()
        };
        let mut page = Page::new(self, PREFIX_UNITS - 1);
        if !late(ESSENTIALS_UNITS).is_empty() {
            // The prefix pushes the plan back, which can make the other one late too.
            page.lines(sections::ESSENTIALS, &late(ESSENTIALS_UNITS - PREFIX_UNITS), PREFIX_UNITS);
        }
        let (prefix, mut sections) = page.finish();
        let name = "whole plan".into();
        sections.push(SectionCost { name, units, kept: 1, shortened: 0, dropped: 0 });
        let text = if prefix.is_empty() { whole.into() } else { format!("{prefix}\n{whole}") };
        Fitted { text, whole: true, sections }
    }
}
