//! Works out which nodes the plan marks with a state.
//!
//! A box is a mark wherever it stands. Weaker signs, such as a tick emoji, count only where the
//! plan lists its work, because they also decorate feature lists and comparisons.

use super::blocks::Kind;
use super::document::Document;
use super::words::{self, Topic};
use super::{State, labels, marks};

/// For each node, the state that its own text, status line or status cell gives it.
pub fn read(document: &Document) -> Vec<Option<State>> {
    let mut marked = own_marks(document);
    status_lines(document, &mut marked);
    for head in (0..marked.len()).filter(|&at| document.nodes[at].kind == Kind::TableHead) {
        table(document, head, &mut marked);
    }
    marked
}

/// The step that a status line belongs to. None means that it speaks for the whole plan.
pub fn status_owner(document: &Document, status: usize) -> Option<usize> {
    let node = &document.nodes[status];
    let item = node.parent.filter(|&parent| document.nodes[parent].is_item());
    let section = node.section.filter(|&section| {
        let topic = document.nodes[section].topic;
        let is_general = matches!(
            topic,
            Some(Topic::Status | Topic::Current | Topic::Overview | Topic::Goal | Topic::Baseline)
        );
        Some(section) != document.title && !is_general
    });
    item.or(section).or(node.phase)
}

/// Whether `at` falls under a topic that describes the work and does not list it.
pub fn is_remark(document: &Document, at: usize) -> bool {
    let is_listing =
        matches!(document.scope(at), Some(Topic::Questions | Topic::Baseline | Topic::Legend));
    (is_listing || is_ruling(document, at)) && document.nodes[at].topic != Some(Topic::Phase)
}

pub fn is_numbered(document: &Document, at: usize) -> bool {
    labels::numbering(document.text(at)).is_some()
}

fn own_marks(document: &Document) -> Vec<Option<State>> {
    let mark = |at: usize| {
        let (node, text) = (&document.nodes[at], document.text(at));
        match (node.kind, marks::checkbox(text)) {
            (Kind::Verbatim | Kind::TableHead | Kind::Row, _) => None,
            _ if document.scope(at) == Some(Topic::Legend) || Some(at) == document.title => None,
            (_, Some(_)) if document.scope(at) == Some(Topic::Exclusions) => None,
            (_, Some((State::Open, rest))) => {
                marks::on_step(rest).filter(|&state| state != State::Done).or(Some(State::Open))
            }
            (_, Some((state, _))) => Some(state).filter(|_| !is_ruling(document, at)),
            _ if node.topic == Some(Topic::Phase) => {
                let is_rejected = node.is_heading() && text.contains(marks::is_cross);
                let state = marks::on_step(text).or_else(|| marks::after_name(text));
                state.or(is_rejected.then_some(State::Skipped))
            }
            (Kind::Heading(_), _) => marks::on_step(text).filter(|_| {
                (node.topic.is_none() || is_numbered(document, at)) && !is_remark(document, at)
            }),
            (Kind::Item { .. }, _) if node.topic != Some(Topic::Status) => item_mark(document, at),
            _ => None,
        }
    };
    (0..document.nodes.len()).map(mark).collect()
}

fn item_mark(document: &Document, item: usize) -> Option<State> {
    let (node, text) = (&document.nodes[item], document.text(item));
    // In a phase, a bold "Done:" field says when it will be done as often as that it is.
    if node.topic == Some(Topic::Bucket(State::Done))
        && node.phase.is_some()
        && text.starts_with("**")
    {
        return None;
    }
    if lists_work(document, item) {
        return marks::on_step(text).or(text.starts_with(marks::is_cross).then_some(State::Open));
    }
    // Nobody decorates with an empty square, so one is a step under any heading. The same goes for
    // a numbered item that opens with its status.
    let square = text.chars().next().and_then(marks::emoji).filter(|state| state.is_pending());
    let stamp = || marks::stamp(text).filter(|_| node.is_ordered_item());
    square.or_else(stamp).filter(|_| !is_remark(document, item))
}

fn status_lines(document: &Document, marked: &mut [Option<State>]) {
    for status in document.with_topic(Topic::Status) {
        let Some(owner) = status_owner(document, status) else { continue };
        let Some((at, said)) = document.said(status) else { continue };
        let is_list = at != status && document.nodes[at].kind != Kind::Text;
        if marked[owner].is_none() && !is_list && !is_remark(document, owner) {
            marked[owner] = marks::in_status(said);
        }
    }
}

/// Marks the rows of a table of steps.
fn table(document: &Document, head: usize, marked: &mut [Option<State>]) {
    let columns: Vec<_> = document.cells(head).map(labels::topic).collect();
    let names_steps = columns.contains(&Some(Topic::Steps));
    let is_status =
        |topic: &Option<Topic>| matches!(topic, Some(Topic::Status | Topic::Bucket(State::Done)));
    // Elsewhere, or in the first column, "State" heads the states of the thing being built.
    let tracks_work =
        names_steps || matches!(document.scope(head), Some(Topic::Steps | Topic::Status));
    let by_state = || document.cells(head).position(words::is_state_column);
    let status = columns.iter().position(is_status);
    let status = status.or_else(|| by_state().filter(|&column| column > 0 && tracks_work));
    let lists_work = lists_work(document, head);
    if is_remark(document, head)
        || columns.contains(&Some(Topic::Decisions))
        || !(names_steps || lists_work)
    {
        return;
    }
    for row in document.descendants(head) {
        let state = match status {
            Some(column) => {
                let cell = document.cells(row).nth(column);
                cell.and_then(|cell| marks::in_status(cell).or_else(|| marks::pointer(cell)))
            }
            None => document.cells(row).find_map(marks::checkbox).map(|(state, _)| state),
        };
        marked[row] = state.or((names_steps && lists_work).then_some(State::Unmarked));
    }
}

/// Whether the list or table at `at` stands where a plan lists its work.
fn lists_work(document: &Document, at: usize) -> bool {
    let node = &document.nodes[at];
    let Some(parent) = node.parent.filter(|&parent| Some(parent) != document.title) else {
        return true;
    };
    let is_work = |topic| {
        matches!(
            topic,
            Some(Topic::Steps | Topic::Phase | Topic::Status | Topic::Next | Topic::Bucket(_))
        )
    };
    let above = &document.nodes[parent];
    // Outside any phase, the status of one section says what the code has and lacks.
    if above.topic == Some(Topic::Status) && above.phase.is_none() && !above.is_heading() {
        return status_owner(document, parent).is_none();
    }
    // A line such as "Advantages:" starts a list of its own, even inside a phase.
    let passes_on = above.topic.is_none() && above.kind != Kind::Text;
    is_work(above.topic) || passes_on && is_work(document.scope(parent))
}

fn is_ruling(document: &Document, at: usize) -> bool {
    document.scope(at).is_some_and(Topic::is_binding)
}
