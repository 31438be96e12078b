//! Works out which step a line such as "Next: step 2" refers to.

use std::collections::HashSet;

use super::blocks::Kind;
use super::document::Document;
use super::labels::{self, Numbering};
use super::steps::{Found, Source};
use super::words::{self, Meaning, Term};
use super::{State, marks};
use planpin_base::text;

/// A row names its step in its first cell, or after a cell with its number.
const NAME_COLUMNS: usize = 2;
/// A step's name is within this many words of its number. What follows is notes.
const NAME_WORDS: usize = 8;
/// Enough of a header for the names of those columns.
const HEADER_UNITS: usize = 32;

/// The step that `text` opens by naming, by its number or in its own words.
pub fn step_named(document: &Document, steps: &[Found], text: &str) -> Option<usize> {
    let folded = words::fold(marks::first_clause(text));
    let is_lead_in = |term: &Term| term.meaning == Some(Meaning::LeadIn);
    let terms: Vec<Term> = words::terms(&folded).collect();
    let named = &terms[terms.iter().take_while(|term| is_lead_in(term)).count()..];
    // "Step 1 is done, so…" goes on from that step and does not ask for it.
    let is_report = named.iter().any(|term| term.state() == Some(State::Done));
    // A bare number with more after it may be a count, as in "2 more tests".
    let is_id = |it: &Numbering| !it.word.is_empty() || named.len() == 1 || !named[0].is_number();
    match labels::numbering_of(named).filter(is_id) {
        Some(_) if is_report => None,
        Some(wanted) => by_number(document, steps, &wanted),
        None => by_wording(document, steps, named),
    }
}

/// The heading that describes a step which is listed elsewhere as "Phase 2" or the like.
pub fn description(document: &Document, steps: &[Found], listed: usize) -> Option<usize> {
    let is_heading = |step: &Found| document.nodes[step.node].is_heading();
    let step = Some(&steps[listed]).filter(|step| !is_heading(step))?;
    // A table of phases often leaves the word to its header.
    let is_row = document.nodes[step.node].kind == Kind::Row;
    let wanted = numbering(document, step).filter(|it| is_row || !it.word.is_empty())?;
    let fits = |it: Numbering| {
        it == wanted || wanted.word.is_empty() && !it.word.is_empty() && it.id == wanted.id
    };
    let is_same = |step: &Found| numbering(document, step).is_some_and(fits);
    only((0..steps.len()).filter(|&at| is_heading(&steps[at]) && is_same(&steps[at])))
}

/// For each step, whether it only sums up a section that marks its own progress, as a row in a
/// table of phases does. An unmarked one adds nothing even to an unmarked section.
pub fn summaries(document: &Document, steps: &[Found]) -> Vec<bool> {
    let is_listed = |step: &Found| {
        let node = &document.nodes[step.node];
        let names_phase = || {
            labels::numbering(without_box(document.text(step.node)))
                .is_some_and(|it| !it.word.is_empty())
        };
        node.phase.is_none() && (node.kind == Kind::Row || node.is_item() && names_phase())
    };
    let listed: Vec<bool> = steps.iter().map(is_listed).collect();
    if !listed.contains(&true) {
        return listed;
    }
    let names = |is_wanted: fn(&Found) -> bool| {
        let others = steps.iter().zip(&listed).filter(|&(step, listed)| !listed && is_wanted(step));
        names_of_sections(document, &Vec::from_iter(others.map(|(step, _)| step.node)))
    };
    let (marked, all) = (names(|step| step.source != Source::Absent), names(|_| true));
    let is_summary = |step: &Found| {
        let names = if step.source == Source::Absent { &all } else { &marked };
        let is_known = |text: &str| name(text).is_some_and(|name| names.contains(&name));
        let node = &document.nodes[step.node];
        let Some(head) = node.parent.filter(|_| node.kind == Kind::Row) else {
            return is_known(without_box(document.text(step.node)));
        };
        // A table of phases often leaves the word to its header.
        let number = document.cells(step.node).next().unwrap_or_default();
        let header = text::prefix(document.text(head), HEADER_UNITS);
        let mut words = header.split('|').filter(|word| word.contains(char::is_alphabetic));
        document.cells(step.node).take(NAME_COLUMNS).any(is_known)
            || words.any(|word| is_known(&format!("{word} {number}")))
    };
    let is_repeat = repeats(document, steps);
    (0..steps.len()).map(|at| is_repeat[at] || listed[at] && is_summary(&steps[at])).collect()
}

/// For each step, whether it repeats another as a marked row and a heading do that share a number
/// and a word. The heading is the repeat, unless it marks its own progress.
fn repeats(document: &Document, steps: &[Found]) -> Vec<bool> {
    let keys = |step: &Found| {
        let text = document.text(step.node);
        let id = labels::numbering(text).filter(|it| it.word.is_empty()).map(|it| it.id);
        let folded = id.as_ref().map(|_| words::fold(text)).unwrap_or_default();
        let words = folded.split(' ').skip(1).take(NAME_WORDS).filter(|word| word.len() > 3);
        Vec::from_iter(words.map(|word| (id.clone(), word.to_owned())))
    };
    let is_marked = |step: &Found| step.source != Source::Absent;
    let is_row = |step: &Found| document.nodes[step.node].kind == Kind::Row && is_marked(step);
    let is_heading = |step: &Found| document.nodes[step.node].is_heading();
    let rows: HashSet<_> = steps.iter().filter(|it| is_row(it)).flat_map(keys).collect();
    if rows.is_empty() {
        return vec![false; steps.len()];
    }
    let headings = steps.iter().filter(|it| is_heading(it) && is_marked(it));
    let headings: HashSet<_> = headings.flat_map(keys).collect();
    let is_repeat = |step: &Found| {
        let is_in = |others: &HashSet<_>| keys(step).iter().any(|key| others.contains(key));
        is_row(step) && is_in(&headings) || is_heading(step) && !is_marked(step) && is_in(&rows)
    };
    steps.iter().map(is_repeat).collect()
}

/// The names of the headings that hold any of `nodes`, which are in order.
fn names_of_sections(document: &Document, nodes: &[usize]) -> HashSet<String> {
    let holds_one = |&at: &usize| {
        let first = || nodes.get(nodes.partition_point(|&node| node < at));
        document.nodes[at].is_heading() && first().is_some_and(|&it| it < document.nodes[at].end)
    };
    (0..document.nodes.len()).filter(holds_one).filter_map(|at| name(document.text(at))).collect()
}

/// What a section goes by: "phase 2", "m2", or else its words without any number before them.
fn name(text: &str) -> Option<String> {
    let name = match labels::numbering(text).filter(|it| !it.word.is_empty()) {
        // Under the header "Phase", "P2" is phase 2.
        Some(Numbering { word, id }) => {
            format!("{word} {}", id.strip_prefix(|c| word.starts_with(c)).unwrap_or(&id))
        }
        None => {
            let folded = words::fold(text);
            let words = folded.trim_start_matches(|c: char| !c.is_alphabetic());
            labels::numbering(words)
                .filter(|it| it.word.is_empty())
                .map_or(words.into(), |it| it.id)
        }
    };
    Some(name).filter(|name| !name.is_empty())
}

fn by_number(document: &Document, steps: &[Found], wanted: &Numbering) -> Option<usize> {
    let numbers: Vec<_> = steps.iter().map(|step| numbering(document, step)).collect();
    let with_word = |word: &str| {
        let fits = |it: &Numbering| it.id == wanted.id && it.word == word;
        (0..steps.len()).filter(|&at| numbers[at].as_ref().is_some_and(fits)).collect::<Vec<_>>()
    };
    if numbers.iter().all(Option::is_none) {
        // In one list without numbers, "step 2" can only be the second.
        let list = document.nodes[steps.first()?.node].parent;
        let top = || (0..steps.len()).filter(|&at| steps[at].depth == 0);
        let is_one_list = top().all(|at| document.nodes[steps[at].node].parent == list);
        return top().nth(wanted.id.parse::<usize>().ok()?.checked_sub(1)?).filter(|_| is_one_list);
    }
    let same = with_word(&wanted.word);
    only(if same.is_empty() { with_word("") } else { same }.into_iter())
}

/// A step that holds every word of `named` and few others, or opens with them. Open ones win.
fn by_wording(document: &Document, steps: &[Found], named: &[Term]) -> Option<usize> {
    let fits = |&at: &usize| {
        let folded = words::fold(without_box(document.text(steps[at].node)));
        if !named.iter().all(|term| folded.contains(term.text)) {
            return false;
        }
        let is_wording = |term: &Term| !term.is_number() && term.meaning != Some(Meaning::LeadIn);
        let own = words::terms(&folded).skip_while(|term| !is_wording(term));
        let own: Vec<&str> = own.map(|term| term.text).collect();
        let opens = named.len() > 1 && named.iter().zip(&own).all(|(term, own)| term.text == *own);
        named.iter().all(|term| own.contains(&term.text)) && (opens || own.len() <= 2 * named.len())
    };
    let candidates = (0..steps.len()).filter(|_| !named.is_empty()).filter(fits);
    candidates.min_by_key(|&at| steps[at].is_settled())
}

fn numbering(document: &Document, step: &Found) -> Option<Numbering> {
    let own = labels::numbering(without_box(document.text(step.node)));
    let is_ordered = document.nodes[step.node].is_ordered_item();
    own.or_else(|| labels::numbering(document.written(step.node)).filter(|_| is_ordered))
}

fn without_box(text: &str) -> &str {
    marks::checkbox(text).map_or(text, |(_, rest)| rest)
}

fn only(mut candidates: impl Iterator<Item = usize>) -> Option<usize> {
    candidates.next().filter(|_| candidates.next().is_none())
}
