//! Chooses what goes in each section of a shortened plan.
//!
//! A section takes at most its `share` of units.

use super::list::Entry;
use super::page::{Page, Shown};
use crate::blocks::Kind;
use crate::{Plan, State, steps};
use planpin_base::text;

pub const ESSENTIALS: &str = "goal and next step";

const TITLE_UNITS: usize = 120;
/// A heading in the outline only has to be recognised.
const HEADING_UNITS: usize = 70;
/// Enough to recognise a second opinion on where the work stands.
const ASIDE_UNITS: usize = 240;

pub fn essentials(page: &mut Page, share: usize) {
    let plan @ Plan { document, goal, position, .. } = page.plan;
    let title = document.title.zip(plan.title()).map(|(node, title)| Entry {
        prefix: "# ".into(),
        text: text::shorten(title, TITLE_UNITS),
        line: document.nodes[node].line,
        nodes: node..node + 1,
        is_part: false,
    });
    let mut entries = Vec::from_iter(title);
    entries.extend(goal.iter().map(|goal| Entry::captioned(plan, "Goal", goal)));
    let caption = plan.next_caption();
    entries.extend(position.next.iter().map(|next| Entry::captioned(plan, caption, next)));
    for (caption, quote) in &position.also {
        entries.push(capped(Entry::captioned(plan, caption, quote), ASIDE_UNITS));
    }
    page.lines(ESSENTIALS, &entries, share);
}

pub fn decisions(page: &mut Page, share: usize) {
    let plan = page.plan;
    let mut rulings: Vec<_> = plan.rulings.iter().enumerate().collect();
    let last = rulings.len().saturating_sub(1);
    // The first decisions are usually the broadest, and the last are the newest.
    rulings.sort_by_key(|&(at, ruling)| (ruling.weight, at.min(last - at)));
    let entries = rulings.iter().map(|(_, ruling)| Entry::numbered(plan, &ruling.quote));
    page.list("decisions", "Decisions and constraints, by line", entries, share);
}

/// The current step as written, with what its phase says before it. Code comes last.
pub fn current_step(page: &mut Page, share: usize) {
    let Plan { document, found, position, .. } = page.plan;
    let Some(step) = position.current.map(|step| &found[step]) else { return };
    let phase = step.parent.map(|parent| found[parent].node);
    let own = step.node..document.nodes[step.node].end;
    let before = phase.map_or(step.node, |phase| phase + 1)..step.node;
    let is_context = |&node: &usize| {
        let parent = document.nodes[node].parent.filter(|&parent| Some(parent) != phase);
        [Some(node), parent].into_iter().flatten().all(|it| steps::at_node(found, it).is_none())
    };
    let mut wanted: Vec<usize> =
        phase.into_iter().chain(own).chain(before.filter(is_context)).collect();
    wanted.sort_by_key(|&node| document.nodes[node].kind == Kind::Verbatim);
    page.excerpt("current step", "Around the current step", wanted, share);
}

pub fn open_steps(page: &mut Page, share: usize) {
    let Plan { document, found, steps, standing, position, .. } = page.plan;
    let is_new = |&at: &usize| page.shown(found[at].node) == Shown::Not;
    let mut open: Vec<usize> = standing.remaining.iter().copied().filter(is_new).collect();
    // The unmarked parts of a later step are its detail, and say little when cut to one line.
    let phase = position.current.and_then(|step| found[step].parent);
    open.retain(|&at| {
        let step = &found[at];
        step.state != State::Unmarked
            || step.parent.is_none()
            || step.parent == phase
            || !document.nodes[step.node].is_item()
    });
    // Without marks no step is known to be nearer than another, so the broad ones go first.
    let breadth = |at: usize| if standing.progress.is_some() { 0 } else { found[at].depth };
    open.sort_by_key(|&at| (found[at].is_aside, Some(at) < position.current, breadth(at)));
    let entries = open.iter().map(|&at| {
        let (step, node) = (&steps[at], found[at].node);
        let mark = match step.state {
            State::Active => "[in progress] ",
            State::Blocked => "[blocked] ",
            State::Open => "[ ] ",
            _ => "",
        };
        let place = match document.nodes[node].is_heading() {
            true => format!("{}-{}", step.line, document.end_line(node)),
            false => step.line.to_string(),
        };
        let prefix = format!("{place}: {}{mark}", "  ".repeat(step.depth.min(2)));
        Entry {
            prefix,
            text: step.text.as_str().into(),
            line: step.line,
            nodes: node..node + 1,
            is_part: false,
        }
    });
    let heading = match standing.progress {
        Some(_) => "Other open steps, by line",
        None => "Other steps, by line (the plan does not mark progress)",
    };
    page.list("open steps", heading, entries, share);
}

/// The headings that still hide something, with their line ranges, the highest first.
pub fn outline(page: &mut Page, share: usize) {
    let Plan { document, found, position, .. } = page.plan;
    let is_unseen = |node: usize| page.shown(node) == Shown::Not;
    // A later step that is on the page is in the list of steps, with its range.
    let current = position.current.map_or(0, |step| found[step].node);
    let is_listed =
        |at: usize| at > current && !is_unseen(at) && steps::at_node(found, at).is_some();
    let heading = |at: usize| match document.nodes[at].kind {
        // The range of a finished phase is enough, without the headings inside it.
        Kind::Heading(_) if page.plan.is_settled(document.nodes[at].phase) => None,
        Kind::Heading(level) if Some(at) != document.title && !is_listed(at) => {
            document.descendants(at).any(is_unseen).then_some((level, at))
        }
        _ => None,
    };
    let mut headings: Vec<_> = (0..document.nodes.len()).filter_map(heading).collect();
    headings.sort_unstable();
    let entries = headings.iter().map(|&(level, at)| {
        let line = document.nodes[at].line;
        let prefix = format!("{line}-{}: {} ", document.end_line(at), "#".repeat(level));
        Entry {
            prefix,
            text: text::line(document.text(at), HEADING_UNITS).into(),
            line,
            nodes: 0..0,
            is_part: false,
        }
    });
    page.list("outline", "Outline of the rest, by line", entries, share);
}

fn capped(entry: Entry, cap: usize) -> Entry {
    let text = text::shorten(&entry.text, cap).into_owned();
    Entry { is_part: text != entry.text, text: text.into(), ..entry }
}
