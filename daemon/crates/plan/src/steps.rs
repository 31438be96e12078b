//! Finds the steps of a plan and the state of each.
//!
//! Whatever is marked is a step. A bare number makes one only where the plan lists its work,
//! because chapters and examples are numbered too.

use std::collections::{HashMap, HashSet};

use super::blocks::Kind;
use super::document::Document;
use super::marking::{self, is_numbered, is_remark};
use super::words::Topic;
use super::{State, labels, marks};

/// A step, tied to its node.
pub struct Found {
    pub node: usize,
    pub state: State,
    pub source: Source,
    /// The enclosing step, as an index into the same list.
    pub parent: Option<usize>,
    pub depth: usize,
    /// Whether it is a check, a question or an idea for later, and so not the work at hand.
    pub is_aside: bool,
}

/// Where a step's state comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Its own box, emoji or status.
    Mark,
    /// The heading that it is listed under, such as "Done".
    Bucket,
    /// The steps inside it.
    Children,
    /// Nothing: the step is unmarked.
    Absent,
}

impl Found {
    /// Whether nothing more is to be done about it.
    pub fn is_settled(&self) -> bool {
        matches!(self.state, State::Done | State::Skipped)
    }

    /// Whether the plan says in so many words that it is work at hand and not finished.
    pub fn is_due(&self) -> bool {
        self.state.is_pending() && self.source != Source::Children && !self.is_aside
    }

    /// What it shares with the other steps of its list, or with the headings beside it.
    pub fn family(&self, document: &Document) -> (Option<usize>, bool) {
        let node = &document.nodes[self.node];
        (node.parent, node.is_heading())
    }
}

pub fn find(document: &Document) -> Vec<Found> {
    let has_chapters = has_numbered_chapters(document);
    let mut steps = collect(document, &marking::read(document), has_chapters);
    if steps.is_empty() {
        steps = first_numbered_list(document, has_chapters);
    }
    undecorate(document, &mut steps);
    inherit(document, &mut steps);
    derive(document, &mut steps);
    steps
}

/// The step at `node`, if there is one.
pub fn at_node(steps: &[Found], node: usize) -> Option<&Found> {
    steps.binary_search_by_key(&node, |step| step.node).ok().map(|at| &steps[at])
}

fn collect(document: &Document, marked: &[Option<State>], has_chapters: bool) -> Vec<Found> {
    let mut steps: Vec<Found> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut aside_until = 0;
    let is_beside_tick = beside_ticks(document, marked);
    let has_done = marked.contains(&Some(State::Done))
        || (0..marked.len()).any(|at| bucket(document, at) == Some(State::Done));
    for (at, node) in document.nodes.iter().enumerate() {
        while open.pop_if(|step| document.nodes[steps[*step].node].end <= at).is_some() {}
        let parent = open.last().copied();
        let continues = steps.last().is_some_and(|last| continues_list(document, last.node, at))
            || is_beside_tick[at] && parent.is_some_and(|it| steps[it].source == Source::Absent);
        let (state, source) = match (marked[at], bucket(document, at)) {
            (Some(State::Unmarked), _) => (State::Unmarked, Source::Absent),
            (Some(state), _) => (state, Source::Mark),
            (None, Some(state)) if has_done => (state, Source::Bucket),
            (None, listed)
                if listed.is_some_and(|state| state != State::Skipped)
                    || continues
                    || is_unmarked_step(document, at, has_chapters) =>
            {
                (State::Unmarked, Source::Absent)
            }
            _ => {
                if matches!(node.topic, Some(Topic::Checks | Topic::Later | Topic::Questions)) {
                    aside_until = aside_until.max(node.end);
                }
                continue;
            }
        };
        // A phase is work at hand even if the heading above it is "Testing".
        let is_aside = at < aside_until && node.topic != Some(Topic::Phase)
            || marks::is_optional(document.text(at));
        steps.push(Found { node: at, state, source, parent, depth: open.len(), is_aside });
        open.push(steps.len() - 1);
    }
    steps
}

/// The state of an item that is listed directly under "Done", "To do" or "Next steps".
fn bucket(document: &Document, at: usize) -> Option<State> {
    let node = &document.nodes[at];
    let parent = &document.nodes[node.parent.filter(|_| node.is_item())?];
    let state = match parent.topic? {
        // Inside a phase, a line such as "Fixed:" starts a report and not a list of steps.
        Topic::Bucket(state) if parent.is_heading() || parent.phase.is_none() => state,
        Topic::Next if parent.is_heading() && parent.phase.is_none() => State::Open,
        _ => return None,
    };
    let text = document.text(at);
    Some(state).filter(|_| !labels::is_placeholder(text) && !marks::says_nothing_is_left(text))
}

/// Whether `at` is a plain item right below a step, in a plan that is one list. Under a heading
/// such an item is more often a note.
fn continues_list(document: &Document, step: usize, at: usize) -> bool {
    let (above, node) = (&document.nodes[step], &document.nodes[at]);
    (node.kind, node.parent, node.line) == (above.kind, above.parent, above.last_line + 1)
        && node.is_item()
        && (node.parent.is_none() || node.parent == document.title)
        && document.value(at).is_none()
}

/// How the items of one list are marked.
#[derive(Default)]
struct Tally {
    /// Counts only the ticked ones.
    boxes: usize,
    plain: usize,
    has_tick: bool,
    has_open: bool,
}

/// For each node, whether it is a plain item in a list where only what is done gets a mark.
///
/// A few bullets among many ticked boxes are notes, and so are bullets among empty boxes.
fn beside_ticks(document: &Document, marked: &[Option<State>]) -> Vec<bool> {
    let list = |at: usize| match document.nodes[at].kind {
        Kind::Item { ordered } => Some((document.nodes[at].parent, ordered)),
        _ => None,
    };
    let is_plain = |at: usize| {
        let is_placed = matches!(document.scope(at), None | Some(Topic::Phase | Topic::Steps));
        is_placed && marked[at].is_none() && document.nodes[at].topic.is_none()
    };
    let mut tallies: HashMap<_, Tally> = HashMap::new();
    for (at, own) in (0..marked.len()).filter_map(|at| Some((at, list(at)?))) {
        let is_ticked = marked[at] == Some(State::Done);
        let tally = tallies.entry(own).or_default();
        tally.boxes += usize::from(is_ticked && marks::checkbox(document.text(at)).is_some());
        tally.plain += usize::from(is_plain(at));
        // A mark on a part of a numbered item also tells how that item's list is kept.
        let outer = document.nodes[at].parent.and_then(list).filter(|&(_, ordered)| ordered);
        for list in std::iter::once(own).chain(outer) {
            let tally = tallies.entry(list).or_default();
            tally.has_tick |= is_ticked;
            tally.has_open |= marked[at] == Some(State::Open);
        }
    }
    let is_partly_ticked = |list @ (_, ordered): (Option<usize>, bool)| {
        let Tally { boxes, plain, has_tick, has_open } = tallies[&list];
        has_tick && !has_open && (ordered || plain >= boxes)
    };
    (0..marked.len()).map(|at| is_plain(at) && list(at).is_some_and(is_partly_ticked)).collect()
}

/// Whether headings such as "1. Goal" and "4. Risks" show that the numbers are those of chapters.
fn has_numbered_chapters(document: &Document) -> bool {
    let is_candidate = |&at: &usize| {
        document.nodes[at].is_heading() && document.is_top(at) && is_numbered(document, at)
    };
    // "1. Overview" is never a step. "2. Design" or "3. Log errors" may be, so it takes two.
    let weight = |at: usize| match document.nodes[at].topic {
        Some(Topic::Steps | Topic::Approach | Topic::Status | Topic::Baseline) => 1,
        Some(Topic::Goal | Topic::Overview | Topic::Questions)
        | Some(Topic::Decisions | Topic::Constraints | Topic::Exclusions) => {
            let name = document.text(at).trim_start_matches(|c: char| !c.is_alphabetic());
            1 + usize::from(labels::is_plain(name))
        }
        _ => 0,
    };
    (0..document.nodes.len()).filter(is_candidate).map(weight).sum::<usize>() >= 2
}

fn is_unmarked_step(document: &Document, at: usize, has_chapters: bool) -> bool {
    let node = &document.nodes[at];
    let parent_topic = node.parent.and_then(|parent| document.nodes[parent].topic);
    let is_listed = parent_topic == Some(Topic::Steps);
    match node.kind {
        Kind::Heading(_) if node.topic == Some(Topic::Phase) => true,
        Kind::Heading(_) => {
            let is_chapter =
                has_chapters && node.phase.is_none() && document.scope(at) != Some(Topic::Steps);
            let is_placed =
                is_listed || node.topic.is_none() && !is_chapter && !is_remark(document, at);
            is_placed && Some(at) != document.title && is_numbered(document, at)
        }
        Kind::Text => {
            node.topic == Some(Topic::Phase)
                && node.end > at + 1
                && !labels::is_sentence(document.text(at))
        }
        Kind::Item { ordered } => {
            let is_top = node.parent.is_none() || node.parent == document.title;
            let is_phase = node.topic == Some(Topic::Phase);
            let is_field = node.topic.is_some() && !is_phase && !ordered;
            is_listed && !is_field || is_top && (ordered || is_phase)
        }
        _ => false,
    }
}

/// The last resort for a plan whose list of work has an unknown heading or a preamble.
fn first_numbered_list(document: &Document, has_chapters: bool) -> Vec<Found> {
    let is_ordered = |&at: &usize| document.nodes[at].is_ordered_item();
    let is_chapter = |section: usize| has_chapters && is_numbered(document, section);
    let may_be_work = |&at: &usize| match document.scope(at) {
        Some(Topic::Steps) => true,
        _ if document.nodes[at].section.is_some_and(is_chapter) => false,
        Some(topic) => topic == Topic::Approach,
        // Under an unknown heading, a list that needs introducing is part of a description.
        None => {
            let node = &document.nodes[at];
            document.is_top(at) || node.parent == node.section
        }
    };
    let mut items = (0..document.nodes.len()).filter(is_ordered).filter(may_be_work).peekable();
    let first = items.peek().map(|&first| &document.nodes[first]);
    let step = |node| {
        let (state, source) = (State::Unmarked, Source::Absent);
        Found { node, state, source, parent: None, depth: 0, is_aside: false }
    };
    // Under "Steps", subheadings may part one list into several.
    let is_listed = |&at: &usize| {
        let node = &document.nodes[at];
        let is_part = node.parent == node.section && document.scope(at) == Some(Topic::Steps);
        first.is_some_and(|it| it.parent == node.parent || is_part && it.scope == node.scope)
    };
    items.filter(is_listed).map(step).collect()
}

/// Takes the ticks off headings such as "Phase 1 ✅" under "Success criteria", where each stands
/// over an empty box and the plan has no other tick. They then show what success will look like.
fn undecorate(document: &Document, steps: &mut [Found]) {
    let is_ticked = |&at: &usize| steps[at].state == State::Done;
    let is_decorated = |&at: &usize| {
        let is_empty_box = |step: &Found| step.parent == Some(at) && step.state == State::Open;
        document.scope(steps[at].node) == Some(Topic::Checks)
            && !document.nodes[steps[at].node].is_item()
            && steps.get(at + 1).is_some_and(is_empty_box)
    };
    let ticked: Vec<usize> = (0..steps.len()).filter(is_ticked).collect();
    if ticked.iter().all(is_decorated) {
        for at in ticked {
            (steps[at].state, steps[at].source) = (State::Unmarked, Source::Absent);
        }
    }
}

/// Settles the steps inside a settled one. An open box under a finished phase stays open if
/// others beside it were ticked, since the boxes were then being kept up.
fn inherit(document: &Document, steps: &mut [Found]) {
    let mut has_tick = vec![false; steps.len()];
    for step in steps.iter().filter(|step| step.state == State::Done) {
        step.parent.into_iter().for_each(|parent| has_tick[parent] = true);
    }
    for at in 0..steps.len() {
        let Some(parent) = steps[at].parent else { continue };
        let above = steps[parent].state;
        let phase = &document.nodes[steps[parent].node];
        let is_abandoned =
            !has_tick[parent] && phase.topic == Some(Topic::Phase) && !phase.is_item();
        if above == State::Done && marks::is_optional(document.text(steps[at].node)) {
            steps[at].state = State::Skipped;
        }
        let follows = match (above, steps[at].state) {
            (State::Skipped, state) => state != State::Done,
            (State::Done, State::Open) => is_abandoned,
            (State::Done, State::Unmarked) => true,
            _ => false,
        };
        if follows {
            steps[at].state = above;
        }
    }
}

/// Gives each unmarked step the state that the marked steps inside it add up to. An
/// unmarked step beside a finished one is still to do, so one tick does not finish a phase.
fn derive(document: &Document, steps: &mut [Found]) {
    let (mut with_done, mut with_unmarked) = (HashSet::new(), HashSet::new());
    let mut inside = vec![(false, false); steps.len()];
    // Ticked prerequisites and answered questions begin a phase, but do not finish it.
    let mut has_work = vec![false; steps.len()];
    for (at, step) in steps.iter_mut().enumerate().rev() {
        let (begun, pending) = inside[at];
        if step.state == State::Unmarked && (begun || pending) {
            step.source = Source::Children;
            step.state = match (begun, pending || !has_work[at]) {
                (true, true) => State::Active,
                (true, false) => State::Done,
                (false, _) => State::Open,
            };
        }
        if let Some(parent) = step.parent {
            inside[parent].0 |= matches!(step.state, State::Done | State::Active);
            has_work[parent] |=
                step.state == State::Done && document.scope(step.node) != Some(Topic::Questions);
            let family = step.family(document);
            match step.state {
                State::Done => with_done.insert(family),
                State::Unmarked if !step.is_aside => with_unmarked.insert(family),
                _ => false,
            };
            let is_uneven = with_done.contains(&family) && with_unmarked.contains(&family);
            inside[parent].1 |= step.state.is_pending() || pending || is_uneven;
        }
    }
}
