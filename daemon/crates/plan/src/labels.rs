//! Tells what a heading or a label, such as "**Goal:**", introduces.

use crate::types::State;
use crate::words::{self, Meaning, Term, Topic};

/// A colon further on than this is part of a sentence.
const MAX_NAME_BYTES: usize = 64;
/// A name with more words that the vocabulary lacks is about something else.
const MAX_OTHER_WORDS: usize = 2;

pub struct Label<'a> {
    pub name: &'a str,
    /// The rest of the text, which may be empty.
    pub value: &'a str,
}

/// Splits "Name: value" or "**Name:** value".
pub fn split(text: &str) -> Option<Label<'_>> {
    let head = text[..text.floor_char_boundary(MAX_NAME_BYTES)].lines().next()?;
    let (name, _) = head.split_once([':', '：'])?;
    let mut value = text[name.len()..].trim_start_matches([':', '：']);
    if value.starts_with("//") || name.contains('`') {
        return None;
    }
    for bold in ["**", "__"] {
        if name.matches(bold).count() == 1 {
            value = value.strip_prefix(bold).unwrap_or(value);
        }
    }
    Some(Label { name: name.trim_matches(['*', '_', ' ']), value: value.trim_start() })
}

/// The topic that `name` announces. A remark in brackets or after a dash is ignored.
pub fn topic(name: &str) -> Option<Topic> {
    let name = name.split(['(', '（', '—', '–']).find(|part| part.contains(char::is_alphabetic))?;
    let folded = words::fold(name.split(" - ").next()?);
    let all = words::terms(&folded);
    let terms: Vec<Term> = all.iter().copied().filter(|term| !is_filler(term)).collect();
    let first = terms.first()?;
    let last = terms.last()?;
    if is_phase(&all) && !last.topic().is_some_and(Topic::is_binding) {
        return Some(Topic::Phase);
    }
    // Characters without spaces between them count as half a word each.
    let unknown = terms.iter().filter(|term| term.meaning.is_none());
    let halves: usize =
        unknown.map(|it| if it.text.starts_with(words::is_wide) { 1 } else { 2 }).sum();
    if halves > 2 * MAX_OTHER_WORDS {
        return None;
    }
    let is_exact = halves == 0;
    let topics: Vec<Topic> = terms.iter().filter_map(Term::topic).collect();
    if let Some(state) = first.state()
        && is_exact
        && topics.iter().all(|it| matches!(it, Topic::Steps | Topic::Phase))
    {
        return Some(if state == State::Skipped {
            Topic::Exclusions
        } else {
            Topic::Bucket(state)
        });
    }
    if is_exact && topics.contains(&Topic::Goal) && !topics.contains(&Topic::Steps) {
        return Some(Topic::Goal);
    }
    let is_undecided = terms.iter().any(|term| term.state() == Some(State::Open));
    // The chief word is last in "Key design decisions", and first in "Decisiones tomadas".
    let ends = [last.topic(), first.topic()].into_iter().flatten();
    match ends.min_by_key(|topic| !topic.is_binding() && *topic != Topic::NotWork)? {
        Topic::Decisions if is_undecided => Some(Topic::Aside),
        Topic::Decisions if first.text == "decision" && !is_exact => None,
        // "Update the firewall rules" is a step.
        Topic::Constraints if halves > 2 => None,
        // "Implementation notes" lists no steps.
        Topic::Steps if last.meaning.is_none() => None,
        Topic::Phase if is_exact => Some(Topic::Steps),
        Topic::Goal | Topic::Phase => None,
        Topic::Next | Topic::Status | Topic::Aside if !is_exact => None,
        topic => Some(topic),
    }
}

/// Whether `name` opens with a number, as "2. Storage" and "1.3 Logging" do.
pub fn is_numbered(name: &str) -> bool {
    let head = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    let name = head.trim_start_matches(|c: char| !c.is_alphanumeric());
    let digits = name.bytes().take_while(u8::is_ascii_digit).count();
    (1..=2).contains(&digits) && name[digits..].starts_with(['.', ')', '、', ':'])
}

/// The number that `text` opens with: in "2. Parse", "finish step 2", "T001 Parse" or a lone "2".
pub fn step_number(text: &str) -> Option<String> {
    let folded = words::fold(text);
    let terms = words::terms(&folded);
    let first = terms.first()?;
    let is_id = !first.is_number() && first.text.ends_with(|c: char| c.is_ascii_digit());
    if is_id || first.is_number() && (terms.len() == 1 || is_numbered(text)) {
        return Some(first.text.into());
    }
    let mut pairs = terms.windows(2).take(3);
    let named = pairs.find(|pair| pair[0].topic() == Some(Topic::Phase) && pair[1].is_number())?;
    Some(named[1].text.into())
}

fn is_filler(term: &Term) -> bool {
    term.is_number() || term.meaning == Some(Meaning::Filler)
}

/// Whether `terms` open with "Phase 2", "Step B", "M1", "1단계" or "第一阶段".
fn is_phase(terms: &[Term]) -> bool {
    let Some(at) = terms.iter().take(4).position(|it| it.topic() == Some(Topic::Phase)) else {
        let number = terms.first().and_then(|it| it.text.strip_prefix('m'));
        return number.is_some_and(|number| number.parse::<u8>().is_ok());
    };
    let is_numbered_before = at > 0 && terms[at].text.starts_with(words::is_wide);
    terms[..at].iter().all(|term| is_ordinal(term) || term.text == "第")
        && (is_numbered_before || terms.get(at + 1).is_some_and(is_ordinal))
}

fn is_ordinal(term: &Term) -> bool {
    term.text.len() == 1
        || term.text.contains(|c: char| c.is_ascii_digit())
        || term.text.chars().all(|c| "ivx一二三四五六七八九十".contains(c))
}
