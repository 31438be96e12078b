//! Says where a plan stands: its progress, its next step, and whether it is finished.
//!
//! Each claim rests on a mark. Where two marks disagree, the claim is left out.

use crate::blocks::Kind;
use crate::document::{Document, Quote, one_line};
use crate::steps::{Found, Steps};
use crate::types::{Progress, State};
use crate::words::{self, Topic};
use crate::{labels, marks, statements};

#[derive(Default)]
pub struct Standing {
    pub progress: Option<Progress>,
    pub is_finished: bool,
    pub next: Option<Quote>,
    pub basis: Basis,
    /// The node where the marks leave off. It is set even when they disagree, and claims nothing.
    pub current: Option<usize>,
}

/// What shows that a step is next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Basis {
    #[default]
    Stated,
    InProgress,
    FirstOpen,
    /// It is only the first of some unmarked steps.
    FirstUnmarked,
}

pub fn judge(document: &Document, steps: &Steps) -> Standing {
    let statuses = statements::statuses(document);
    let says_finished = statuses.iter().any(|status| marks::says_all_done(status));
    let has_open_box =
        (0..document.nodes.len()).any(|at| document.box_state(at).is_some_and(State::is_pending));
    if let Some(mut standing) = from_position(document, says_finished) {
        standing.is_finished &= !has_open_box;
        return standing;
    }
    let mut standing = from_steps(document, steps, &statuses, says_finished);
    if let Some(stated) = stated(document, steps, Topic::Next) {
        standing.is_finished = false;
        standing.basis = Basis::Stated;
        standing.current =
            named_step(document, &steps.all, &stated.text).map(|it| it.node).or(standing.current);
        // A plan that calls itself finished and names a next step disagrees with itself.
        standing.next = (!says_finished).then_some(stated);
    }
    // "Next steps" may be work that is left, or may mean "after this plan".
    standing.is_finished &= !has_open_box && stated(document, steps, Topic::NextList).is_none();
    standing.next.take_if(|next| marks::is_blank(&next.text));
    standing
}

/// GSD's state file marks its place under "Current Position". The rest of it is history.
fn from_position(document: &Document, says_finished: bool) -> Option<Standing> {
    let mut headings = (0..document.nodes.len()).filter(|&at| document.nodes[at].is_heading());
    let section = headings.find(|&at| words::fold(document.text(at)) == "current position")?;
    let (node, phase) = field(document, section, "Phase")?;
    let [plan, status, progress] = ["Plan", "Status", "Progress"]
        .map(|name| field(document, section, name).map_or("", |(_, value)| value));
    let mut standing = Standing { current: Some(node), ..Standing::default() };
    let says_done = marks::mentions_done(phase) || marks::mentions_done(status);
    if says_done || says_finished {
        let is_last = marks::count(phase).is_some_and(|(phase, total)| phase == total);
        let is_part_way = [phase, plan, progress].into_iter().any(marks::is_part_way)
            || marks::status(status).is_some_and(State::is_pending);
        standing.is_finished = says_done && (is_last || says_finished) && !is_part_way;
    } else {
        let fields = [("Phase", phase), ("Plan", plan), ("Status", status)];
        let filled = fields.iter().filter(|(_, value)| value.contains(char::is_alphanumeric));
        let text = Vec::from_iter(filled.map(|(name, it)| format!("{name}: {it}"))).join("; ");
        standing.next = (!text.is_empty()).then(|| Quote { node, text: one_line(&text) });
    }
    Some(standing)
}

/// The node and the value of the line labelled `name` in `section`.
fn field<'a>(document: &'a Document, section: usize, name: &str) -> Option<(usize, &'a str)> {
    document.descendants(section).find_map(|at| {
        let label = labels::split(document.text(at))?;
        label.name.eq_ignore_ascii_case(name).then_some((at, label.value))
    })
}

fn from_steps(
    document: &Document,
    steps: &Steps,
    statuses: &[String],
    says_finished: bool,
) -> Standing {
    let all = &steps.all;
    let counted: Vec<&Found> =
        all.iter().filter(|step| step.is_counted && step.state != State::Skipped).collect();
    let left: Vec<&Found> = counted.iter().copied().filter(|step| is_left(all, step)).collect();
    let mut standing = Standing { current: left.first().map(|it| it.node), ..Standing::default() };

    let others_pending = steps.second_account.iter().any(|state| state.is_pending())
        || statuses.iter().any(|status| marks::status(status).is_some_and(State::is_pending));
    if says_finished {
        standing.is_finished = !others_pending && !left.iter().any(|step| step.state.is_pending());
        return standing;
    }

    let has_begun = all.iter().any(|step| matches!(step.mark, State::Done | State::Active));
    if !has_begun {
        let others_begun = steps.second_account.contains(&State::Done)
            || statuses.iter().any(|status| marks::mentions_done(status));
        // Checks that belong to no phase follow work which the plan gives in prose.
        let has_only_checks = steps.first_unmarked.is_none()
            && left.first().is_some_and(|step| step.depth == 0 && is_check(document, step));
        if others_begun || has_only_checks {
            return standing;
        }
        // Boxes that only follow a plain list of steps are its checks.
        let unmarked = all.first().filter(|it| it.state == State::Unmarked).map(|it| it.node);
        let before_marks = steps.first_unmarked.filter(|&node| Some(node) < standing.current);
        if let Some(node) = before_marks.or(unmarked) {
            standing.current = Some(node);
            standing.next = Some(Quote { node, text: document.wording(node) });
            standing.basis = Basis::FirstUnmarked;
            return standing;
        }
    }

    if left.is_empty() {
        if covers_the_plan(document, steps, &counted) && !others_pending {
            standing.progress = progress(document, all, &counted);
            standing.is_finished = true;
        }
        return standing;
    }
    standing.progress = progress(document, all, &counted);
    name_next(document, all, &left, &mut standing);
    standing
}

/// Names the step in progress, else the first one left, unless the ticks have moved on past it.
fn name_next(document: &Document, all: &[Found], left: &[&Found], standing: &mut Standing) {
    let ready: Vec<&Found> = left.iter().copied().filter(|it| it.state != State::Blocked).collect();
    let active = ready.iter().copied().find(|step| step.mark == State::Active);
    let Some(step) = active.or(ready.first().copied()) else { return };
    if let Some(ticked) = ticked_after(document, all, step) {
        // Where the ticks stop at another open step, either of the two may be next.
        let rival = ready.iter().find(|later| later.node > ticked.node);
        if rival.is_some() || step.state == State::Unmarked {
            standing.current = Some(rival.unwrap_or(&step).node);
            return;
        }
    }
    standing.basis = if active.is_some() { Basis::InProgress } else { Basis::FirstOpen };
    let node = node_to_name(document, all, step);
    standing.current = Some(node);
    standing.next = Some(Quote { node, text: document.wording(node) });
}

/// Whether `step` is still to do. What was left open inside a finished step is not.
pub fn is_left(all: &[Found], step: &Found) -> bool {
    !step.state.is_settled() && !enclosing(all, step).any(|above| above.mark.is_settled())
}

fn enclosing<'a>(all: &'a [Found], step: &Found) -> impl Iterator<Item = &'a Found> + use<'a> {
    std::iter::successors(step.parent.map(|at| &all[at]), |step| step.parent.map(|at| &all[at]))
}

/// None if a finished phase holds steps that are not done, or if an unmarked step stands among
/// boxes or before a done one.
fn progress(document: &Document, all: &[Found], counted: &[&Found]) -> Option<Progress> {
    let has_boxes = counted.iter().any(|step| document.box_state(step.node).is_some());
    let last = counted.iter().rposition(|step| has_boxes || step.state == State::Done).unwrap_or(0);
    let is_unclear = counted.iter().take(last + 1).any(|step| step.state == State::Unmarked)
        || counted.iter().any(|step| step.state != State::Done && !is_left(all, step));
    let done = counted.iter().filter(|step| step.state == State::Done).count();
    (!is_unclear && !counted.is_empty()).then_some(Progress { done, total: counted.len() })
}

/// Whether steps that are all done are the whole of the work.
fn covers_the_plan(document: &Document, steps: &Steps, counted: &[&Found]) -> bool {
    // A list of ticks with no boxes tells what was done, and not what is left.
    let is_report = counted
        .iter()
        .all(|step| document.nodes[step.node].is_item() && document.box_state(step.node).is_none());
    // Cursor ticks its work in the front matter and an ExecPlan under "Progress". Both describe it
    // again elsewhere, with no marks.
    let is_tracked = counted.iter().all(|step| {
        matches!(document.nodes[step.node].kind, Kind::Todo(_))
            || document.is_under(step.node, Topic::Status)
    });
    !counted.is_empty() && !is_report && (steps.first_unmarked.is_none() || is_tracked)
}

/// The last ticked step, if it comes after `step`. A list of finished work shows no order.
fn ticked_after<'a>(document: &Document, all: &'a [Found], step: &Found) -> Option<&'a Found> {
    all.iter().rfind(|later| {
        later.node > step.node
            && later.is_counted
            && later.state == State::Done
            && !document.is_under(later.node, Topic::Bucket(State::Done))
    })
}

/// The node to name for `step`: its phase, if it is only a check on work that has not begun.
fn node_to_name(document: &Document, all: &[Found], step: &Found) -> usize {
    match enclosing(all, step).next() {
        Some(phase) if is_check(document, step) && phase.state == State::Open => phase.node,
        _ => step.node,
    }
}

fn is_check(document: &Document, step: &Found) -> bool {
    document.parent_topic(step.node) == Some(Topic::Checks)
}

/// What the plan gives as next under `topic`, unless that step has since been ticked.
fn stated(document: &Document, steps: &Steps, topic: Topic) -> Option<Quote> {
    statements::only(document, topic).filter(|quote| {
        let is_spent =
            named_step(document, &steps.all, &quote.text).is_some_and(|it| it.state.is_settled());
        !is_spent && !marks::says_all_done(&quote.text)
    })
}

/// The step that `text` names: by its number, else in its own words, else by its place in a list.
fn named_step<'a>(document: &Document, all: &'a [Found], text: &str) -> Option<&'a Found> {
    let said = words::fold(text);
    let number = labels::step_number(text);
    let is_plain =
        all.iter().all(|it| it.depth == 0 && !labels::is_numbered(&document.wording(it.node)));
    let mut places = (1_usize..).zip(all);
    let (_, step) = places.find(|(place, step)| {
        let wording = document.wording(step.node);
        let own_number = labels::step_number(&wording).or(is_plain.then(|| place.to_string()));
        let bare = wording.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        number.is_some() && number == own_number
            || [&wording, bare].map(words::fold).contains(&said)
    })?;
    // "Step 1 is done, so ship" names that step only to go past it.
    (!marks::mentions_done(text)).then_some(step)
}
