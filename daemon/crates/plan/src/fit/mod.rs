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
        // A goal near the top is kept in its place. The next step is always named in front.
        let seen = lines_within(whole, (ESSENTIALS_UNITS - PREFIX_UNITS).min(budget / 6));
        let early_goal = self.goal.as_ref().filter(|goal| !self.is_after(goal, seen));
        let goal = if early_goal.is_some() { None } else { self.goal.as_ref() };
        let prefix = self.prefix(goal, self.standing.next.as_ref(), PREFIX_UNITS.min(budget / 3));
        let mut page =
            Page::new(&self.document, budget.saturating_sub(units(&prefix) + units(CLOSING)));
        if let Some(goal) = early_goal {
            page.begin("goal", budget / 4);
            page.add_run(goal.node..self.document.nodes[goal.node].end);
        }
        select::fill(&mut page, self);
        let (body, mut sections) = page.finish();
        sections.insert(0, one_entry("goal and next step", &prefix));
        let text = format!("{prefix}{}{CLOSING}", body.trim_start_matches('\n'));
        Fitted { text: text::shorten(&text, budget).into_owned(), whole: false, sections }
    }

    /// The goal and the decisions within `budget` units. Empty if the plan has neither.
    pub fn for_subagent(&self, budget: usize) -> String {
        let mut lines = Vec::new();
        if let Some(goal) = &self.goal {
            let share = if self.rulings.is_empty() { budget } else { budget / 3 };
            lines.push(page::cut(&self.captioned("Goal", goal), share));
        }
        if !self.rulings.is_empty() {
            lines.push("Decisions:".into());
        }
        let entries: Vec<String> =
            self.decisions().iter().map(|it| format!("- {}", it.text)).collect();
        let last_line = format!("({} more in the file)", entries.len());
        let mut room = budget.saturating_sub(units(&lines.join("\n")) + last_line.len() + 1);
        let sizes = entries.iter().map(|entry| units(entry) + 1).collect();
        let limit = select::equal_limit(sizes, room).max(MIN_BLOCK_UNITS);
        for (shown, entry) in entries.iter().enumerate() {
            let entry = page::cut(entry, limit - 1);
            if units(&entry) >= room {
                lines.push(format!("({} more in the file)", entries.len() - shown));
                break;
            }
            room -= units(&entry) + 1;
            lines.push(entry);
        }
        text::shorten(&lines.join("\n"), budget).into_owned()
    }

    fn whole(&self, whole: &str) -> Fitted {
        let goal = self.goal.as_ref();
        let next = self.standing.next.as_ref();
        let seen = lines_within(whole, ESSENTIALS_UNITS);
        let is_any_late = goal.into_iter().chain(next).any(|quote| self.is_after(quote, seen));
        let mut prefix = String::new();
        let mut sections = Vec::new();
        if is_any_late && units(whole) > ESSENTIALS_UNITS {
            // The prefix pushes the plan back, which can make the other one late too.
            let seen = lines_within(whole, ESSENTIALS_UNITS - PREFIX_UNITS);
            let goal = goal.filter(|goal| self.is_after(goal, seen));
            prefix = self.prefix(goal, next.filter(|next| self.is_after(next, seen)), PREFIX_UNITS);
            sections.push(one_entry("goal and next step", &prefix));
        }
        sections.push(one_entry("whole plan", whole));
        Fitted { text: prefix + whole, whole: true, sections }
    }

    fn is_after(&self, quote: &Quote, line: usize) -> bool {
        self.document.nodes[quote.node].last_line > line
    }

    /// The lines that go in front of the plan's text, within `room` units.
    fn prefix(&self, goal: Option<&Quote>, next: Option<&Quote>, room: usize) -> String {
        let caption = if self.next_is_guess() { "First step" } else { "Next" };
        let mut lines = Vec::new();
        lines.extend(goal.map(|goal| self.captioned("Goal", goal)));
        lines.extend(next.map(|next| self.captioned(caption, next)));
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

fn lines_within(text: &str, limit: usize) -> usize {
    text::prefix(text, limit).matches('\n').count()
}

fn one_entry(name: &str, text: &str) -> SectionCost {
    let kept = usize::from(!text.is_empty());
    SectionCost { name: name.into(), units: units(text), kept, shortened: 0, dropped: 0 }
}
