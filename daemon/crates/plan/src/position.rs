//! Works out what comes next in a plan that is not finished.
//!
//! Plans often contradict themselves on this. One answer is chosen, and the others are kept, so
//! that a brief can show them beside it.

use super::blocks::Kind;
use super::document::Document;
use super::steps::{self, Found, Source};
use super::words::Topic;
use super::{Quote, State, labels, marks, progress, references};

/// A plan that says "next" more often than this is a log, and the rest add nothing.
const MAX_STATEMENTS: usize = 8;

#[derive(Default)]
pub struct Position {
    /// The next step in the plan's own words, or else the first one that is not done.
    pub next: Option<Quote>,
    /// Other answers that the plan gives to "what now?", each with a caption.
    pub also: Vec<(&'static str, Quote)>,
    /// The step being worked on, as an index into the steps.
    pub current: Option<usize>,
}

/// A statement of what is next or current, and the step that it names, if any.
struct Statement {
    quote: Quote,
    step: Option<usize>,
}

pub fn locate(document: &Document, steps: &[Found], remaining: &[usize]) -> Position {
    let first = first_to_do(document, steps, remaining);
    let stated = statements(document, steps, Topic::Next).next();
    let mut focus: Vec<Statement> = statements(document, steps, Topic::Current).take(2).collect();
    // A report that the phase is complete is newer than a line that still names it as the focus.
    focus.sort_by_key(|it| !reports_done(document, &it.quote));
    let is_spent = focus.first().is_some_and(|it| reports_done(document, &it.quote));
    let current = stated.iter().chain(&focus).find_map(|statement| statement.step).or(first);
    let described = current.and_then(|step| references::description(document, steps, step));
    let of_step =
        |caption, step: usize| Some((caption, Quote::of_step(document, steps[step].node)?));

    let first_step = first.map(|first| &steps[first]);
    let mut answers: Vec<_> = focus.into_iter().map(|it| ("Current", it.quote)).collect();
    let spent = if is_spent { std::mem::take(&mut answers) } else { Vec::new() };
    if let Some(open) = first.and_then(|first| of_step("First open step", first)) {
        // A row of a summary table, or an unmarked step, says less than a stated focus.
        let is_tracked = first_step.is_some_and(|step| {
            step.state != State::Unmarked && document.nodes[step.node].kind != Kind::Row
        });
        answers.insert(if is_tracked { 0 } else { answers.len() }, open);
    }
    if let Some(Statement { quote, .. }) = stated {
        // "Next steps" below a plan's own open steps lists what comes after them.
        let is_listed = steps::at_node(steps, quote.node).is_some();
        let follows = first_step.is_some_and(|step| step.node < quote.node && !step.is_aside);
        let is_weak = is_command(&quote) || is_listed && follows;
        answers.insert(if is_weak { answers.len() } else { 0 }, ("Stated next", quote));
    }
    let inside = described.and_then(|phase| due_inside(document, steps, phase));
    answers.extend(inside.and_then(|at| of_step("First open step in it", at)));
    if answers.is_empty() {
        answers.extend(loose_end(document, steps).map(|quote| ("Left to do", quote)));
    }
    answers.extend(frontier(steps).and_then(|at| of_step("Open after the last finished step", at)));
    let is_held = |&at: &usize| steps[at].state == State::Blocked && steps[at].is_due();
    let held = (0..first.unwrap_or(0)).find(is_held);
    answers.extend(held.and_then(|at| of_step("Blocked before it", at)));
    let has_next = !answers.is_empty();
    answers.extend(spent);
    let status = progress::statements(document, steps, Topic::Status).last();
    answers
        .extend(status.and_then(|(label, _)| Some(("Status", Quote::of_topic(document, label)?))));

    let mut also = distinct(answers);
    Position { next: has_next.then(|| also.remove(0).1), also, current: described.or(current) }
}

/// Work that the plan names outside its steps, after "Next:" or "To do:".
///
/// A slash command is how a planning tool offers to start something new, so it does not count.
pub fn loose_end(document: &Document, steps: &[Found]) -> Option<Quote> {
    let quotes = |topic| statements(document, steps, topic).map(|it| it.quote);
    // "Remaining: 0" and "Planned: 2024-05-01" are fields of a report.
    let is_work = |quote: &Quote| !quote.text.starts_with(|c: char| c.is_ascii_digit());
    let mut quotes = quotes(Topic::Next).chain(quotes(Topic::Bucket(State::Open)).filter(is_work));
    quotes.find(|quote| !is_command(quote) && steps::at_node(steps, quote.node).is_none())
}

/// Whether a statement of the current work says that this work is complete.
fn reports_done(document: &Document, quote: &Quote) -> bool {
    // A status with a number, such as "Phase 2 complete", may be about the phase before.
    let own = labels::numbering(&quote.text);
    let says_done = |status: &str| {
        let clause = marks::first_clause(status);
        marks::in_status(clause) == Some(State::Done)
            && (!clause.contains(|c: char| c.is_ascii_digit())
                || own.is_some() && labels::numbering(clause) == own)
    };
    let statuses =
        (quote.node..quote.end).filter(|&at| document.nodes[at].topic == Some(Topic::Status));
    marks::on_step(document.text(quote.node)) == Some(State::Done)
        || statuses.filter_map(|at| document.value(at)).any(says_done)
}

fn is_command(quote: &Quote) -> bool {
    quote.text.starts_with('/') || quote.text.starts_with("`/")
}

fn distinct(answers: Vec<(&str, Quote)>) -> Vec<(&str, Quote)> {
    let mut kept: Vec<(&str, Quote)> = Vec::new();
    for (caption, quote) in answers {
        if !kept.iter().any(|(_, seen)| (seen.node..seen.end).contains(&quote.node)) {
            kept.push((caption, quote));
        }
    }
    kept
}

fn first_to_do(document: &Document, steps: &[Found], remaining: &[usize]) -> Option<usize> {
    let last_done = steps.iter().rposition(|step| step.state == State::Done);
    let has_due = steps.iter().any(Found::is_due);
    let urgency = |&at: &usize| {
        let (step, node) = (&steps[at], &document.nodes[steps[at].node]);
        let is_listed = document.scope(step.node) == Some(Topic::Steps);
        match (step.state, step.source) {
            _ if step.is_aside => 5,
            (State::Blocked, _) => 4,
            // Where only finished work is marked, the earliest step without a mark is next.
            _ if last_done.is_some() && !has_due => 1,
            (State::Unmarked, _) if Some(at) < last_done => 3,
            (State::Active, Source::Mark | Source::Bucket) => 0,
            (State::Unmarked, _) if node.is_heading() && node.topic == Some(Topic::Phase) => 1,
            (State::Unmarked, _) if is_listed && step.parent.is_none() => 2,
            (State::Unmarked, _) => 3,
            // A box left open in a finished phase was passed over.
            _ if step.parent.is_some_and(|parent| steps[parent].state == State::Done) => 2,
            _ => 1,
        }
    };
    let first = remaining.iter().copied().min_by_key(urgency)?;
    std::iter::successors(Some(first), |&step| due_inside(document, steps, step)).last()
}

/// The work that a phase stands for. An open box is work in itself, whatever is under it.
fn due_inside(document: &Document, steps: &[Found], phase: usize) -> Option<usize> {
    let Found { node, state, depth, .. } = steps[phase];
    if state == State::Unmarked || state == State::Open && document.nodes[node].is_item() {
        return None;
    }
    let is_numbered_task = |node: usize| {
        document.nodes[node].is_ordered_item() && document.scope(node) == Some(Topic::Steps)
    };
    let urgency = |at: usize| match (steps[at].state, steps[at].is_aside) {
        (State::Active | State::Open, false) => Some(0),
        // Once a phase has begun, its open checks say more than steps of unknown state.
        (State::Active | State::Open, true) if state == State::Active => Some(1),
        // Until then, its list of tasks is as surely open as any box.
        (State::Unmarked, false) if state == State::Open && is_numbered_task(steps[at].node) => {
            Some(0)
        }
        (State::Unmarked, false) => Some(2),
        _ => None,
    };
    let inside = (phase + 1..steps.len()).take_while(|&at| steps[at].depth > depth);
    inside.filter_map(|at| Some((urgency(at)?, at))).min().map(|(_, at)| at)
}

/// The first open step after the last finished one. An earlier one may have been passed over.
fn frontier(steps: &[Found]) -> Option<usize> {
    let last_done = steps.iter().rposition(|step| step.state == State::Done && !step.is_aside)?;
    let is_open = |step: &Found| step.state == State::Open && step.source == Source::Mark;
    (last_done..steps.len()).find(|&at| is_open(&steps[at]) && !steps[at].is_aside)
}

/// What the plan says under `topic`, the plan-wide first, less what is in a finished phase.
fn statements(
    document: &Document,
    steps: &[Found],
    topic: Topic,
) -> impl Iterator<Item = Statement> {
    let is_live = |&at: &usize| {
        let phase = document.nodes[at].phase.and_then(|phase| steps::at_node(steps, phase));
        !phase.is_some_and(Found::is_settled)
    };
    let mut labels: Vec<usize> = document.with_topic(topic).filter(is_live).collect();
    labels.sort_by_key(|&at| document.nodes[at].phase.is_some());
    labels.into_iter().take(MAX_STATEMENTS).filter_map(|label| statement(document, steps, label))
}

/// What the heading or label at `label` says, unless it is spent: empty, or about finished work.
fn statement(document: &Document, steps: &[Found], label: usize) -> Option<Statement> {
    let (node, said) = document.said(label)?;
    if steps::at_node(steps, node).is_some() {
        let mut listed = document.descendants(label).filter_map(|at| steps::at_node(steps, at));
        let quote = Quote::of_step(document, listed.find(|step| !step.is_settled())?.node)?;
        return Some(Statement { quote, step: None });
    }
    let quote = Quote::of_topic(document, label)?;
    let step = references::step_named(document, steps, &quote.text);
    let is_stale = step.is_some_and(|at| steps[at].is_settled());
    (!is_stale && !marks::says_nothing_is_left(said)).then_some(Statement { quote, step })
}
