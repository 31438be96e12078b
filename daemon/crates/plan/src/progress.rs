//! Works out how far the work has come, and whether it is finished.
//!
//! Calling an open plan finished would hide its next step, so doubt counts as unfinished.

use std::collections::{HashMap, HashSet};

use super::document::Document;
use super::steps::{self, Found, Source};
use super::words::Topic;
use super::{Progress, State, labels, marking, marks, position, references};

pub struct Standing {
    pub progress: Option<Progress>,
    pub is_finished: bool,
    /// The steps still to do, in order, as indices into the steps.
    pub remaining: Vec<usize>,
}

pub fn measure(document: &Document, steps: &[Found]) -> Standing {
    let is_summary = references::summaries(document, steps);
    let mut awaited = awaited(document, steps);
    // An unmarked line that only names a phase is no further work, and must not outlive the phase.
    awaited.iter_mut().zip(&is_summary).for_each(|(awaited, is_summary)| *awaited &= !is_summary);
    let is_remaining = |&at: &usize| steps[at].state.is_pending() || awaited[at];
    let mut remaining: Vec<usize> = (0..steps.len()).filter(is_remaining).collect();
    let is_outrun = outruns_its_ticks(document, steps, &awaited, &is_summary);
    let is_finished = is_finished(document, steps, &remaining, is_outrun);
    if is_finished {
        remaining.clear();
    }
    let progress = progress(document, steps, &awaited, &is_summary);
    Standing { progress: progress.filter(|_| is_finished || !is_outrun), is_finished, remaining }
}

/// What the plan says of itself as a whole under `topic`, with the node of each label.
pub fn statements<'a>(
    document: &'a Document,
    steps: &'a [Found],
    topic: Topic,
) -> impl Iterator<Item = (usize, &'a str)> {
    let labels =
        document.with_topic(topic).filter(|&at| marking::status_owner(document, at).is_none());
    labels.filter_map(|label| {
        let (node, said) = document.said(label)?;
        let is_own = steps::at_node(steps, node).is_none()
            && (node == label || !document.nodes[node].is_heading());
        is_own.then_some((label, said))
    })
}

/// For each step, whether it is unmarked and yet must be taken as still to do.
///
/// Where a plan tracks its progress in one list and describes the same work under unmarked
/// headings, those headings are not further steps.
fn awaited(document: &Document, steps: &[Found]) -> Vec<bool> {
    let is_done = |step: &&Found| step.state == State::Done;
    let Some(last_done) = steps.iter().rfind(is_done) else {
        return steps.iter().map(|step| step.state == State::Unmarked).collect();
    };
    let is_tracker = |step: &Found| {
        let is_listed = matches!(document.scope(step.node), Some(Topic::Status | Topic::Steps));
        step.source == Source::Mark
            && step.parent.is_none()
            && is_listed
            && !is_fact(document, step)
    };
    let has_tracker = steps.iter().any(is_tracker);
    // Ticked prerequisites or research come before the listed work, and say nothing about it.
    let is_groundwork = |step: &Found| {
        !matches!(document.scope(step.node), Some(Topic::Bucket(_) | Topic::Checks))
            && document.nodes[step.node].phase.is_none()
    };
    let has_only_groundwork = steps.iter().filter(is_done).all(is_groundwork);
    let has_only_facts = steps.iter().filter(is_done).all(|step| is_fact(document, step));
    let has_begun = |step: &&Found| {
        is_done(step) || (step.state, step.source) == (State::Active, Source::Children)
    };
    let last_begun: HashMap<_, _> =
        steps.iter().filter(has_begun).map(|step| (step.family(document), step)).collect();
    let phase_number = |step: &Found| {
        let node = &document.nodes[step.node];
        let is_phase = node.is_heading() && node.topic == Some(Topic::Phase);
        is_phase.then(|| labels::numbering(document.text(step.node))).flatten()
    };
    // A report further down that one phase is done leaves the other phases to do.
    let reported: HashSet<_> = steps.iter().filter(is_done).filter_map(phase_number).collect();
    let words: HashSet<_> = reported.iter().map(|it| &it.word).collect();
    let is_unreported = |step: &Found| {
        phase_number(step).is_some_and(|it| words.contains(&it.word) && !reported.contains(&it))
    };
    let is_awaited = |step: &Found| {
        let node = &document.nodes[step.node];
        let is_phase = node.topic == Some(Topic::Phase);
        // A tick further down does not say that these are done. Other headings may be chapters.
        let is_surely_work = is_phase
            || node.is_ordered_item()
            || document.scope(step.node) == Some(Topic::Steps)
            || step.parent.is_some();
        match last_begun.get(&step.family(document)) {
            Some(sibling) if sibling.source == Source::Mark && node.is_heading() => true,
            Some(sibling) => is_surely_work || sibling.node < step.node,
            None if has_tracker => false,
            None => {
                let is_ahead = has_only_groundwork && is_listed(document, step);
                (is_phase || has_only_facts || is_ahead) && last_done.node < step.node
                    || is_unreported(step)
            }
        }
    };
    steps.iter().map(|step| step.state == State::Unmarked && is_awaited(step)).collect()
}

/// Whether every mark is a tick, and yet the plan lists more steps than it has ticks. Which of
/// them the ticks stand for cannot be told.
fn outruns_its_ticks(
    document: &Document,
    steps: &[Found],
    awaited: &[bool],
    is_summary: &[bool],
) -> bool {
    let is_loose = |&at: &usize| {
        steps[at].state == State::Unmarked && !is_summary[at] && is_listed(document, &steps[at])
    };
    let ticks = || steps.iter().filter(|step| step.state == State::Done);
    !awaited.contains(&true)
        && !steps.iter().any(|step| step.state.is_pending())
        && !ticks().any(|step| document.scope(step.node) == Some(Topic::Checks))
        && (0..steps.len()).filter(is_loose).count() > ticks().count()
}

/// Whether a step stands directly in the plan's list of work.
fn is_listed(document: &Document, step: &Found) -> bool {
    step.parent.is_none() && document.scope(step.node) == Some(Topic::Steps)
}

/// Whether a step is a line such as "✅ login works" under "Status". That may be where the work
/// starts from, so it says nothing about the steps that follow.
fn is_fact(document: &Document, step: &Found) -> bool {
    let text = document.text(step.node);
    document.scope(step.node) == Some(Topic::Status)
        && document.nodes[step.node].is_item()
        && marks::checkbox(text).is_none()
        && labels::numbering(text).is_none()
}

fn progress(
    document: &Document,
    steps: &[Found],
    awaited: &[bool],
    is_summary: &[bool],
) -> Option<Progress> {
    let mut has_marks_inside = vec![false; steps.len()];
    for step in steps.iter().filter(|step| step.source != Source::Absent) {
        step.parent.into_iter().for_each(|parent| has_marks_inside[parent] = true);
    }
    let is_active_heading = |step: &Found| {
        (step.state, step.source) == (State::Active, Source::Mark)
            && document.nodes[step.node].is_heading()
    };
    let has_begun = steps.iter().any(|step| step.state == State::Done || is_active_heading(step));
    let is_uncounted = |parent: usize| steps[parent].source == Source::Children;
    let counts = |&at: &usize| match steps[at].source {
        _ if is_summary[at] => false,
        Source::Absent => has_begun && awaited[at] && steps[at].parent.is_none_or(is_uncounted),
        Source::Children => false,
        _ if steps[at].state == State::Skipped => false,
        _ => document.nodes[steps[at].node].is_item() || !has_marks_inside[at],
    };
    let total = (0..steps.len()).filter(counts).count();
    let done = (0..steps.len()).filter(counts).filter(|&at| steps[at].state == State::Done).count();
    // Checks that nobody has ticked say nothing about how far the unmarked steps have come.
    let has_only_checks = done == 0
        && (0..steps.len()).filter(counts).all(|at| steps[at].is_aside)
        && steps.iter().any(|step| !step.is_aside);
    (total > 0 && !has_only_checks).then_some(Progress { done, total })
}

fn is_finished(document: &Document, steps: &[Found], remaining: &[usize], is_outrun: bool) -> bool {
    let topics = [Topic::Status, Topic::Current].into_iter();
    let said: Vec<&str> =
        topics.flat_map(|it| statements(document, steps, it)).map(|(_, said)| said).collect();
    if said.iter().any(|text| marks::is_part_way(text)) {
        return false;
    }
    let is_claimed = document.title.is_some_and(|title| title_says_done(document.text(title)))
        || said.iter().any(|it| marks::says_all_done(it));
    let is_denied = said.iter().any(|text| marks::in_status(text).is_some_and(State::is_pending));
    let mut ticked = steps
        .iter()
        .filter(|step| step.state == State::Done && step.source == Source::Mark)
        .filter(|step| document.scope(step.node) != Some(Topic::Questions))
        .peekable();
    let has_tick = ticked.peek().is_some();
    if is_claimed && !is_denied {
        // A claim outweighs boxes that nobody kept up, but not one left open among ticked ones.
        let is_work = |&at: &usize| steps[at].source == Source::Mark && !steps[at].is_aside;
        return !has_tick || !remaining.iter().any(is_work);
    }
    // A status line is easily forgotten once every box is ticked.
    let is_box = |step: &Found| marks::checkbox(document.text(step.node)).is_some();
    has_tick
        && remaining.is_empty()
        && !is_outrun
        && (!is_denied || ticked.any(is_box))
        && position::loose_end(document, steps).is_none()
}

/// Whether a title is tagged as done, or ends in a remark such as "- implementation complete".
fn title_says_done(title: &str) -> bool {
    let remark = [" - ", "—", "–"].into_iter().find_map(|dash| title.rsplit_once(dash));
    marks::on_step(title) == Some(State::Done)
        || remark.is_some_and(|(_, remark)| marks::says_all_done(remark))
}
