//! Spends the spare room of a shortened plan on its own text, likely decisions first.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::list::Entry;
use super::page::{Page, Shown};
use super::remarks::Remark;
use crate::blocks::Kind;
use crate::words::Topic;
use crate::{Plan, steps};
use planpin_base::text;

/// Few sentences are longer. One that is cut short can say the opposite of what it meant.
const REMARK_UNITS: usize = 320;
const REMARKS_HEADING: &str = "Sentences that may be decisions, by line";
/// What an entry costs beside its text.
const LINE_NUMBER_UNITS: usize = 8;

/// The likeliest of `remarks` that are not on the page yet, as many as fit whole in `share`.
///
/// There are none if the rest of the prose has room, since a sentence reads best in its place.
pub fn likely_decisions<'a>(page: &Page, remarks: &[Remark], share: usize) -> Vec<Entry<'a>> {
    let document = &page.plan.document;
    let is_left =
        |&at: &usize| page.shown(at) != Shown::Whole && document.nodes[at].kind != Kind::Verbatim;
    let prose = (0..document.nodes.len()).filter(is_left);
    let sizes = prose.map(|at| text::units(document.text(at)) + LINE_NUMBER_UNITS);
    let is_tight = sizes.sum::<usize>() > page.room();
    let mut seen = HashSet::new();
    let likely = remarks.iter().take_while(|it| is_tight && it.is_likely());
    let entries = likely.filter(|it| is_left(&it.node)).filter_map(|remark| {
        let Remark { node, sentence, is_inner, .. } = *remark;
        let text = text::line(sentence.trim_matches('|'), REMARK_UNITS);
        let line = document.nodes[node].line;
        let prefix = format!("{line}: {}", if is_inner { "…" } else { "" });
        let is_part = is_inner || !document.text(node).trim_end().ends_with(sentence);
        let is_new =
            seen.insert(sentence) && (page.shown(node) == Shown::Not || !page.holds(&text));
        is_new.then(|| Entry { prefix, text: text.into(), line, nodes: node..node + 1, is_part })
    });
    let mut used = REMARKS_HEADING.len() + LINE_NUMBER_UNITS;
    let fits = |entry: &Entry| {
        used += entry.size();
        used <= share
    };
    entries.take_while(fits).collect()
}

pub fn sentences(page: &mut Page, remarks: &[Remark], share: usize) {
    let entries = likely_decisions(page, remarks, share);
    page.list("likely decisions", REMARKS_HEADING, entries.into_iter(), share);
}

/// Spends the room that is left on the plan's own text, the most useful first.
pub fn other_text(page: &mut Page, remarks: &[Remark]) {
    let Plan { document, standing, .. } = page.plan;
    let mut scores = vec![0; document.nodes.len()];
    remarks.iter().rev().for_each(|remark| scores[remark.node] = remark.score);
    // A heading or a label is worth quoting only above text that is not on the page yet.
    let is_useful = |&at: &usize| {
        let mut inside = document.descendants(at);
        let node = &document.nodes[at];
        let introduces = node.is_heading() || !node.is_item() && !inside.is_empty();
        let is_spent = standing.is_finished && node.topic == Some(Topic::Next) && !introduces;
        !is_spent && (!introduces || inside.any(|node| page.shown(node) == Shown::Not))
    };
    let mut wanted: Vec<usize> = (0..document.nodes.len()).filter(is_useful).collect();
    wanted.sort_by_cached_key(|&at| match worth(page.plan, at, scores[at]) {
        Worth::Code => (true, page.shown(at), Worth::Code),
        worth => (false, page.shown(at), worth),
    });
    page.excerpt("other text", "More from the plan", wanted, page.room());
}

/// The kinds of text that may fill spare room, the most useful first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// The opening, the goal and the approach.
    Framing,
    /// What has a weak sign of a ruling, by its score.
    Remark(Reverse<i32>),
    /// What concerns the whole plan.
    General,
    Ahead,
    Behind,
    /// Checks, ideas for later, and lists of files.
    Aside,
    Done,
    Code,
}

fn worth(plan: &Plan, at: usize, score: i32) -> Worth {
    let Plan { document, found, position, .. } = plan;
    let (node, text) = (&document.nodes[at], document.text(at));
    let topic = node.topic.filter(|_| node.is_heading()).or(document.scope(at)).or(node.topic);
    let is_code = |it: usize| document.nodes[it].kind == Kind::Verbatim;
    let leads_to_code = node.kind == Kind::Text && node.end == at + 2 && is_code(at + 1);
    let in_spans: usize = text.split('`').skip(1).step_by(2).map(str::len).sum();
    let is_step = |it: usize| steps::at_node(found, it).is_some();
    let is_in_step = node.phase.is_some() || node.section.is_some_and(is_step) || is_step(at);
    match topic.filter(|_| node.phase.is_none()) {
        _ if is_code(at) => Worth::Code,
        _ if document.is_top(at) && node.kind == Kind::Text => Worth::Framing,
        Some(Topic::Goal | Topic::Approach | Topic::Next) if !is_in_step => Worth::Framing,
        _ if score > 0 => Worth::Remark(Reverse(score)),
        _ if plan.is_settled(Some(at)) || plan.is_settled(node.phase) => Worth::Done,
        _ if leads_to_code => Worth::Code,
        Some(Topic::Checks | Topic::Later) => Worth::Aside,
        _ if in_spans * 2 > text.len() && !node.is_heading() => Worth::Aside,
        _ if !is_in_step => Worth::General,
        _ if position.current.is_none_or(|step| found[step].node <= at) => Worth::Ahead,
        _ => Worth::Behind,
    }
}
