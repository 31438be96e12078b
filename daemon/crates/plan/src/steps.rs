//! Finds a plan's steps, and the mark that each one bears.

use std::collections::HashSet;

use crate::blocks::Kind;
use crate::document::{Document, Node, cells};
use crate::types::State;
use crate::words::Topic;
use crate::{labels, marks};

pub struct Steps {
    /// In the plan's order.
    pub all: Vec<Found>,
    /// The states in any second account of the same work, such as a status table beside boxes.
    pub second_account: Vec<State>,
    /// The first step that stands outside the marked ones, if the plan has such steps too.
    pub first_unmarked: Option<usize>,
}

pub struct Found {
    pub node: usize,
    /// What its own mark says.
    pub mark: State,
    /// Its mark, or for an unmarked phase, what the marks inside it add up to.
    pub state: State,
    /// The index of the step that encloses it.
    pub parent: Option<usize>,
    pub depth: usize,
    /// Whether it counts towards progress. A phase gives way to the steps in it, and a list item
    /// stands for the items below it.
    pub is_counted: bool,
}

struct Mark {
    node: usize,
    state: State,
}

/// Progress is read from one account: the todos in the front matter, else the marked lines, else
/// the status tables.
pub fn find(document: &Document) -> Steps {
    let is_kiro = (0..document.nodes.len()).any(|at| cites_requirements(document, at));
    let mut todos = Vec::new();
    let mut lines = Vec::new();
    let mut rows = Vec::new();
    for node in (0..document.nodes.len()).filter(|&at| !is_set_aside(document, at)) {
        match document.nodes[node].kind {
            Kind::Todo(state) => todos.push(Mark { node, state }),
            Kind::TableHead => rows.extend(table_marks(document, node)),
            _ => lines.extend(line_mark(document, node, is_kiro).map(|state| Mark { node, state })),
        }
    }
    let mut accounts = [todos, lines, rows].into_iter().filter(|marked| !marked.is_empty());
    let marked = accounts.next().unwrap_or_default();
    let second_account = accounts.flatten().map(|mark| mark.state).collect();

    let mut marks = vec![None; document.nodes.len()];
    for mark in &marked {
        marks[mark.node] = Some(mark.state);
    }
    add_phases_and_siblings(document, &mut marks);
    let mut plain = plain_steps(document);
    if marked.is_empty() {
        for at in plain.drain(..) {
            marks[at] = Some(State::Unmarked);
        }
    }
    let first_unmarked = plain.into_iter().find(|&at| stands_apart(document, &marks, at));
    Steps { all: arrange(document, &marks), second_account, first_unmarked }
}

/// Whether `at` is under a heading for something other than this plan's work. Inside a phase, only
/// what is ruled out or put off is set aside.
fn is_set_aside(document: &Document, at: usize) -> bool {
    document.ancestors(at).any(|above| match document.nodes[above].topic {
        Some(Topic::Exclusions | Topic::NotWork) => true,
        Some(Topic::Aside | Topic::Decisions) => {
            !document.is_under(at, Topic::Phase) && !document.is_under(at, Topic::Steps)
        }
        _ => false,
    })
}

/// Whether `at` is the "_Requirements: 1.2_" that ends each of Kiro's tasks, in any language.
fn cites_requirements(document: &Document, at: usize) -> bool {
    let text = document.text(at);
    let is_italic = text.starts_with('_') && !text.starts_with("__") && text.ends_with('_');
    is_italic && document.nodes[at].is_item() && document.value(at).is_some()
}

fn line_mark(document: &Document, at: usize, is_kiro: bool) -> Option<State> {
    let node = &document.nodes[at];
    let text = document.text(at);
    if let Some(state) = document.box_state(at) {
        let is_struck = marks::checkbox(text).is_some_and(|(_, rest)| rest.starts_with("~~"));
        return Some(match state {
            State::Open if is_struck || marks::is_optional(text) => State::Skipped,
            // Kiro writes "[-]" for a task in progress.
            State::Skipped if is_kiro => State::Active,
            state => state,
        });
    }
    let parent = document.parent_topic(at);
    let is_in_work = matches!(parent, Some(Topic::Steps | Topic::Phase));
    if is_phase(document, at) {
        return marks::at_edges(text).or_else(|| status_line(document, at));
    }
    if !node.is_item() || node.topic == Some(Topic::Status) {
        return None;
    }
    match parent {
        // In a phase, "Done:" lists what must hold at its end.
        Some(Topic::Bucket(state)) if !document.is_under(at, Topic::Phase) => {
            (!marks::is_blank(text)).then(|| marks::at_edges(text).unwrap_or(state))
        }
        _ if is_in_work || node.topic == Some(Topic::Phase) => marks::at_edges(text),
        _ => None,
    }
}

/// Whether `at` heads one piece of work: "Phase 2", or a numbered heading that names no topic.
fn is_phase(document: &Document, at: usize) -> bool {
    let node = &document.nodes[at];
    let is_plain_heading = node.is_heading() && node.topic.is_none() && document.title != Some(at);
    is_named_phase(node) || is_plain_heading && labels::is_numbered(document.text(at))
}

fn status_line(document: &Document, phase: usize) -> Option<State> {
    let mut own = document.descendants(phase).take_while(|&at| !document.nodes[at].is_heading());
    let line = own
        .find(|&at| document.nodes[at].topic == Some(Topic::Status) && !document.is_in_item(at))?;
    marks::status(document.value(line)?)
}

/// The rows of a table of work that has a status column.
fn table_marks(document: &Document, head: usize) -> Vec<Mark> {
    let topics: Vec<Option<Topic>> = cells(document.text(head)).map(labels::topic).collect();
    let is_work = topics.contains(&Some(Topic::Steps))
        || matches!(document.parent_topic(head), Some(Topic::Steps | Topic::Phase | Topic::Status));
    let column = topics.iter().position(|topic| *topic == Some(Topic::Status));
    let Some(column) = column else { return Vec::new() };
    let mut rows = Vec::new();
    for row in document.children(head) {
        let state = cells(document.text(row)).nth(column).and_then(marks::status);
        rows.push(Mark { node: row, state: state.unwrap_or(State::Unmarked) });
    }
    if !is_work || rows.iter().all(|row| row.state == State::Unmarked) {
        rows.clear();
    }
    rows
}

/// Makes steps of the phases that hold marks, and of the unmarked peers of marked steps.
fn add_phases_and_siblings(document: &Document, marks: &mut [Option<State>]) {
    let mut peers = HashSet::new();
    for at in (0..marks.len()).rev() {
        let Some(state) = marks[at] else { continue };
        let node = &document.nodes[at];
        // A bullet among boxes is a note, and an unmarked numbered heading may be a chapter.
        let has_peers = match node.kind {
            Kind::Item { ordered } => ordered || document.box_state(at).is_none(),
            _ => node.topic == Some(Topic::Phase) || state != State::Unmarked,
        };
        if has_peers {
            peers.insert((node.parent, node.kind, is_named_phase(node)));
        }
        if let Some(phase) = document.ancestors(at).find(|&above| is_phase(document, above)) {
            marks[phase].get_or_insert(State::Unmarked);
        }
    }
    for (at, mark) in marks.iter_mut().enumerate() {
        let node = &document.nodes[at];
        let is_entry = node.is_item() && node.topic.is_none_or(|topic| topic == Topic::Phase);
        let is_work = is_entry || is_phase(document, at);
        if is_work && peers.contains(&(node.parent, node.kind, is_named_phase(node))) {
            mark.get_or_insert(State::Unmarked);
        }
    }
}

fn is_named_phase(node: &Node) -> bool {
    node.topic == Some(Topic::Phase) && !node.is_item()
}

/// The steps of a plan as it is laid out, whatever its marks: its phases, else the numbered entries
/// under a heading such as "Steps", else a numbered list at its top.
fn plain_steps(document: &Document) -> Vec<usize> {
    let work = (0..document.nodes.len()).filter(|&at| !is_set_aside(document, at));
    let kinds = [is_listed_phase, is_listed_step, is_numbered_at_top];
    let mut found = kinds
        .into_iter()
        .map(|is_step| Vec::from_iter(work.clone().filter(|&at| is_step(document, at))));
    found.find(|steps| !steps.is_empty()).unwrap_or_default()
}

/// Whether `at` is a phase, and not the detail of one.
fn is_listed_phase(document: &Document, at: usize) -> bool {
    let node = &document.nodes[at];
    node.topic == Some(Topic::Phase) && (node.is_heading() || !document.is_under(at, Topic::Phase))
}

fn is_listed_step(document: &Document, at: usize) -> bool {
    let node = &document.nodes[at];
    let is_entry = node.kind == Kind::Item { ordered: true }
        || node.is_heading() && labels::is_numbered(document.text(at));
    let is_detail = document.ancestors(at).any(|above| is_phase(document, above));
    is_entry && !is_detail && document.parent_topic(at) == Some(Topic::Steps)
}

fn is_numbered_at_top(document: &Document, at: usize) -> bool {
    document.nodes[at].kind == Kind::Item { ordered: true } && document.is_at_top(at)
}

/// Whether `at` is more than a bullet, and is neither in nor around a marked step.
fn stands_apart(document: &Document, marks: &[Option<State>], at: usize) -> bool {
    let mut family = document.ancestors(at).chain(at..document.nodes[at].end);
    document.nodes[at].kind != Kind::Item { ordered: false } && family.all(|it| marks[it].is_none())
}

fn arrange(document: &Document, marks: &[Option<State>]) -> Vec<Found> {
    let mut steps: Vec<Found> = Vec::new();
    let mut index_of: Vec<Option<usize>> = vec![None; marks.len()];
    for (node, &mark) in marks.iter().enumerate() {
        let Some(mark) = mark else { continue };
        let parent = document.ancestors(node).find_map(|above| index_of[above]);
        let is_in_item = parent.is_some_and(|it| document.nodes[steps[it].node].is_item());
        if let Some(parent) = parent
            && !is_in_item
        {
            steps[parent].is_counted = false;
        }
        let depth = parent.map_or(0, |parent| steps[parent].depth + 1);
        index_of[node] = Some(steps.len());
        steps.push(Found { node, mark, state: mark, parent, depth, is_counted: !is_in_item });
    }
    let mut inside: Vec<Option<State>> = vec![None; steps.len()];
    for at in (0..steps.len()).rev() {
        if steps[at].mark == State::Unmarked {
            steps[at].state = inside[at].unwrap_or(State::Unmarked);
        }
        if let Some(parent) = steps[at].parent {
            let state = steps[at].state;
            inside[parent] = Some(inside[parent].map_or(state, |sum| add(sum, state)));
        }
    }
    steps
}

/// The state of a phase whose parts have these two states.
fn add(one: State, other: State) -> State {
    match (one, other) {
        (State::Skipped, state) | (state, State::Skipped) => state,
        _ if one == other => one,
        (State::Done | State::Active, _) | (_, State::Done | State::Active) => State::Active,
        _ => State::Open,
    }
}
