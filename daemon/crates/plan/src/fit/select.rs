//! Chooses what to keep of a plan that is over its budget, the most needed first.

use std::cmp::Reverse;

use planpin_base::text::units;

use super::page::{self, MIN_BLOCK_UNITS, Page};
use crate::blocks::Kind;
use crate::document::Document;
use crate::plan::Plan;
use crate::standing;
use crate::types::State;
use crate::words::{self, Topic};

/// The most that one paragraph takes while others are waiting.
const MAX_BLOCK_UNITS: usize = 700;
/// A shorter paragraph, such as "Expected: no changes", means little away from its neighbours.
const MIN_REMARK_BYTES: usize = 32;

pub fn fill(page: &mut Page, plan: &Plan) {
    page.begin("current step", page.room() / 4);
    current_step(page, plan);
    page.begin("decisions", page.room() * 4 / 5);
    decisions(page, plan, page.room() * 4 / 5);
    page.begin("status", page.room() / 6);
    status(page, plan);
    page.begin("open steps", page.room() / 5);
    open_steps(page, plan);
    page.begin("remarks", page.room() * 2 / 3);
    remarks(page, plan);
    page.begin("other text", page.room());
    other_text(page, plan);
}

/// The step where the marks leave off, then its own detail, then the rest of its section.
fn current_step(page: &mut Page, plan: &Plan) {
    let document = &plan.document;
    let Some(step) = plan.standing.current else { return };
    page.add_within(step, (page.room() / 8).clamp(MIN_BLOCK_UNITS, MAX_BLOCK_UNITS));
    page.add_run(document.descendants(step));
    if document.nodes[step].is_heading() {
        return;
    }
    let section =
        current_section(plan).map_or(0..document.nodes.len(), |at| document.descendants(at));
    page.add_run(
        section.clone().take_while(|&at| at < step && document.nodes[at].kind == Kind::Text),
    );
    page.add_run((step..section.end).take_while(|&at| !document.nodes[at].is_heading()));
    page.add_run((section.start..step).rev().take_while(|&at| !document.nodes[at].is_heading()));
}

fn current_section(plan: &Plan) -> Option<usize> {
    plan.document.lineage(plan.standing.current?).find(|&at| plan.document.nodes[at].is_heading())
}

/// Every decision, the last first: cut to an equal length if they cannot all be whole.
fn decisions(page: &mut Page, plan: &Plan, share: usize) {
    let document = &plan.document;
    let mut rulings: Vec<_> = plan.rulings.iter().collect();
    rulings.sort_by_key(|ruling| (ruling.topic == Topic::Constraints, Reverse(ruling.node)));
    let mut statements = Vec::new();
    for ruling in &rulings {
        statements.push(ruling.node);
        if document.nodes[ruling.node].is_heading() {
            let below = document.descendants(ruling.node);
            let own = below.filter(|&at| !page::introduces(document, at));
            statements.extend(own.min_by_key(|&at| document.nodes[at].topic != Some(ruling.topic)));
        }
    }
    let sizes = statements
        .iter()
        .map(|&at| units(document.margin(at)) + units(document.text(at)))
        .collect();
    // A fifth is left for their headings, and the notes on what lies between them.
    let limit = equal_limit(sizes, share * 4 / 5).max(MIN_BLOCK_UNITS);
    for at in statements {
        page.add_within(at, limit);
    }
    if limit == usize::MAX {
        for ruling in rulings {
            page.add_run(
                document.descendants(ruling.node).take_while(|&at| !is_code(document, at)),
            );
        }
    }
}

/// The greatest length that `sizes` can be cut to, for their sum to be within `room`.
pub fn equal_limit(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (taken, &size) in sizes.iter().enumerate() {
        let even = room / (sizes.len() - taken);
        if size > even {
            return even;
        }
        room -= size;
    }
    usize::MAX
}

/// What the plan says of where it stands, so that a reader can settle what its marks leave unclear.
fn status(page: &mut Page, plan: &Plan) {
    let document = &plan.document;
    for topic in [Topic::Next, Topic::Status, Topic::NextList] {
        for at in document.with_topic(topic).filter(|&at| !is_in_step(plan, at)) {
            let section = at..document.nodes[at].end;
            page.add_run(section.take_while(|&at| state_at(plan, at) != Some(State::Done)));
        }
    }
}

/// The first step that is left, then those from the current one on, then any others passed over.
fn open_steps(page: &mut Page, plan: &Plan) {
    let current = plan.standing.current.unwrap_or(0);
    let mut left: Vec<_> = plan.found.all.iter().filter(|step| !step.state.is_settled()).collect();
    left.retain(|step| step.is_counted || standing::is_left(&plan.found.all, step));
    if let Some(first) = left.iter().find(|step| step.is_counted) {
        page.add_within(first.node, MAX_BLOCK_UNITS / 3);
    }
    left.sort_by_key(|step| (step.mark != State::Active, step.depth > 0, step.node < current));
    for step in left {
        if !page.add_within(step.node, MAX_BLOCK_UNITS / 3) {
            break;
        }
    }
}

/// Paragraphs and items that may rule something in or out in passing, those about the whole plan
/// before those about one step.
fn remarks(page: &mut Page, plan: &Plan) {
    let document = &plan.document;
    let mut found = Vec::new();
    for at in 0..document.nodes.len() {
        let text = document.text(at);
        let is_statement = !is_code(document, at)
            && !page::introduces(document, at)
            && document.nodes[at].kind != Kind::Key
            && (MIN_REMARK_BYTES..=2 * MAX_BLOCK_UNITS).contains(&text.len());
        if !is_statement || document.is_under(at, Topic::Checks) {
            continue;
        }
        let cues = words::count_cues(text);
        if cues > 0 {
            found.push((is_in_step(plan, at), Reverse(cues * 1_000 / (text.len() + 200)), at));
        }
    }
    found.sort_unstable();
    for (_, _, at) in found {
        page.add(at);
    }
}

/// Each section from its start: first without code and finished work, then in full. The current one
/// comes first, and other steps and finished ones last.
fn other_text(page: &mut Page, plan: &Plan) {
    let document = &plan.document;
    let nodes = &document.nodes;
    let body = nodes.iter().take_while(|it| matches!(it.kind, Kind::Key | Kind::Todo(_))).count();
    let mut starts: Vec<usize> =
        (body..nodes.len()).filter(|&at| at == body || nodes[at].is_heading()).collect();
    starts.sort_by_cached_key(|&at| {
        (Some(at) != current_section(plan), is_finished(plan, at), is_in_step(plan, at))
    });
    for is_full in [false, true] {
        for &start in &starts {
            let section =
                (start..nodes.len()).take_while(|&at| at == start || !nodes[at].is_heading());
            let wanted = section.filter(|&at| is_full || !is_finished(plan, at));
            page.add_run(wanted.take_while(|&at| is_full || !is_code(document, at)));
        }
    }
    // A plan that is one great block would otherwise show nothing.
    let limit = page.room().saturating_sub(MAX_BLOCK_UNITS / 4);
    let missing = (body..nodes.len()).find(|&at| !page.has(at) && !page::introduces(document, at));
    if let Some(at) = missing
        && limit > MAX_BLOCK_UNITS
    {
        page.add_within(at, limit);
    }
}

/// Whether `section` is in a finished step, or lists only finished ones.
fn is_finished(plan: &Plan, section: usize) -> bool {
    let document = &plan.document;
    let own: Vec<State> = document.children(section).filter_map(|at| state_at(plan, at)).collect();
    let is_all_done = !own.is_empty() && own.into_iter().all(State::is_settled);
    is_all_done && document.title != Some(section)
        || document.lineage(section).any(|at| state_at(plan, at).is_some_and(State::is_settled))
}

fn state_at(plan: &Plan, node: usize) -> Option<State> {
    let steps = &plan.found.all;
    steps.binary_search_by_key(&node, |step| step.node).ok().map(|at| steps[at].state)
}

fn is_in_step(plan: &Plan, node: usize) -> bool {
    plan.document.lineage(node).any(|at| state_at(plan, at).is_some())
}

fn is_code(document: &Document, at: usize) -> bool {
    document.nodes[at].kind == Kind::Code
}
