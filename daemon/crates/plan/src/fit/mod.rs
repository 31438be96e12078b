//! Fits a plan into a budget.

mod page;
mod select;

use planpin_base::text::{self, units};

use self::page::{MIN_BLOCK_UNITS, Page};
use crate::document::Quote;
use crate::plan::Plan;
use crate::types::{Fitted, SectionCost};

/// The goal and the next step come within this many units, where a reader is sure to see them.
const ESSENTIALS_UNITS: usize = 1_500;
/// The most that quoting the goal and the next step in front of a plan may take.
const PREFIX_UNITS: usize = 600;
const CLOSING: &str = "(Shortened. [… N-M] stands for lines that are only in the file.)";

impl Plan {
    /// The plan within `budget` UTF-16 units, with its goal and next step in the first 1,500.
    ///
    /// A plan within the budget goes in whole. If its goal or next step would then come too late,
    /// they are repeated in front, and the text may pass the budget by that prefix alone, which is
    /// at most 600 units. A longer plan keeps whole blocks under their headings and in its own
    /// order, and gives the lines that are left out.
    pub fn fit(&self, budget: usize) -> Fitted {
        let whole = self.text().trim_end();
        if text::prefix(whole, budget).len() == whole.len() {
            return self.whole(whole);
        }
        let prefix = self.prefix(PREFIX_UNITS.min(budget / 3));
        let room = budget.saturating_sub(units(&prefix) + units(CLOSING));
        let mut page = Page::new(&self.document, room);
        select::fill(&mut page, self);
        let (body, mut sections) = page.finish();
        sections.insert(0, one_entry("goal and next step", &prefix));
        let text = format!("{prefix}{}{CLOSING}", body.trim_start_matches('\n'));
        Fitted { text: text::shorten(&text, budget).into_owned(), whole: false, sections }
    }

    /// The goal and the decisions within `budget` units. Empty if the plan has neither.
    pub fn for_subagent(&self, budget: usize) -> String {
        let mut lines = Vec::from_iter(self.goal.iter().map(|goal| self.captioned("Goal", goal)));
        lines.extend(self.decisions().iter().map(|it| format!("Decision: {}", it.text)));
        let sizes = lines.iter().map(|line| units(line) + 1).collect();
        let limit = select::equal_limit(sizes, budget).max(MIN_BLOCK_UNITS) - 1;
        let lines: Vec<String> = lines.iter().map(|line| page::cut(line, limit)).collect();
        page::cut(&lines.join("\n"), budget)
    }

    fn whole(&self, whole: &str) -> Fitted {
        let seen = text::prefix(whole, ESSENTIALS_UNITS).matches('\n').count();
        let mut essentials = self.goal.iter().chain(&self.standing.next);
        let is_late = essentials.any(|quote| self.document.nodes[quote.node].last_line > seen);
        let mut prefix = String::new();
        let mut sections = vec![one_entry("whole plan", whole)];
        if is_late && units(whole) > ESSENTIALS_UNITS {
            prefix = self.prefix(PREFIX_UNITS);
            sections.insert(0, one_entry("goal and next step", &prefix));
        }
        Fitted { text: prefix + whole, whole: true, sections }
    }

    /// The goal and the next step, to go in front of the plan's text, within `room` units.
    fn prefix(&self, room: usize) -> String {
        let caption = self.next_caption();
        let mut lines = Vec::from_iter(self.goal.iter().map(|goal| self.captioned("Goal", goal)));
        lines.extend(self.standing.next.iter().map(|next| self.captioned(caption, next)));
        if lines.is_empty() {
            return String::new();
        }
        let sizes = lines.iter().map(|line| units(line)).collect();
        let limit = select::equal_limit(sizes, room.saturating_sub("\n\n\n".len()));
        let lines: Vec<String> = lines.iter().map(|line| page::cut(line, limit)).collect();
        lines.join("\n") + "\n\n"
    }

    fn captioned(&self, caption: &str, quote: &Quote) -> String {
        format!("{caption} (line {}): {}", self.document.nodes[quote.node].line, quote.text)
    }
}

fn one_entry(name: &str, text: &str) -> SectionCost {
    let kept = usize::from(!text.is_empty());
    SectionCost { name: name.into(), units: units(text), kept, shortened: 0, dropped: 0 }
}
