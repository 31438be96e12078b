//! What the agent said: its account of the work, its reasons and its questions.

use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::clip::{self, abridge, push_capped};
use super::words::Said;
use planpin_base::redact::redact;
use planpin_base::text;

/// Holds an end-of-turn report in full.
const MAX_ACCOUNT_UNITS: usize = 3_000;
/// Shorter text is narration, such as "Now the tests.", rather than a report.
const MIN_REPORT_BYTES: usize = 280;
/// A page or two of the handoff.
const MAX_REASONS: usize = 80;
const MAX_SENTENCE_UNITS: usize = 300;
/// A sentence this short cannot hold both a choice and its ground.
const MIN_REASON_BYTES: usize = 30;
/// A question that is put to the user stands this close to the end, above its options.
const QUESTION_REACH_LINES: usize = 15;
const MAX_QUESTION_UNITS: usize = 160;
/// Up to this length a reply, such as "yes, but keep the old name", leans on its question.
const LEANING_REPLY_UNITS: usize = 60;

/// Unlike people, models do announce their reasons with a few set phrases.
const REASON_PHRASES: &[&str] = &[
    "because",
    "instead of",
    "rather than",
    "so that",
    "to avoid",
    "root cause",
    "decided",
    "decision",
    "chose",
    "opted",
    "going with",
    "went with",
    "trade-off",
    "tradeoff",
    "recommend",
    "the reason",
    "the issue is",
    "the issue was",
    "the problem is",
    "the problem was",
    "the fix is",
    "ruled out",
    "won't work",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remark {
    pub at: Option<Timestamp>,
    pub text: String,
    pub(super) place: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Agent {
    pub reasons: Vec<Remark>,
    pub latest: Option<Remark>,
    /// The newest text of some substance before `latest`, unless that is one itself.
    pub report: Option<Remark>,
    /// A tool call followed `latest`, so it did not end a turn.
    pub working: bool,
}

impl Remark {
    pub(super) fn new(raw: &str, at: Option<Timestamp>, place: u64) -> Self {
        Self { at, text: clip::passage(raw, MAX_ACCOUNT_UNITS), place }
    }

    pub(super) fn is_report(&self) -> bool {
        self.text.len() >= MIN_REPORT_BYTES
    }
}

impl Agent {
    pub fn newest_reasons(mut reasons: Vec<Remark>) -> Vec<Remark> {
        reasons.split_off(reasons.len().saturating_sub(MAX_REASONS))
    }

    pub fn say(&mut self, raw: &str, at: Option<Timestamp>, place: u64) {
        let text = redact(raw.trim());
        if text.is_empty() {
            return;
        }
        for sentence in reasons(&text) {
            let text = text::line(sentence, MAX_SENTENCE_UNITS);
            if self.reasons.iter().all(|known| known.text != text) {
                push_capped(&mut self.reasons, Remark { at, text, place }, MAX_REASONS);
            }
        }
        let latest = Remark { at, text: abridge(&text, MAX_ACCOUNT_UNITS).into_owned(), place };
        let report = self.latest.take().filter(Remark::is_report).or(self.report.take());
        self.report = report.filter(|_| !latest.is_report());
        self.latest = Some(latest);
        self.working = false;
    }

    /// Forgets what was said from record `place` on.
    pub fn rewind(&mut self, place: u64) {
        self.reasons.retain(|reason| reason.place < place);
        self.report.take_if(|report| report.place >= place);
        self.latest.take_if(|latest| latest.place >= place);
    }

    pub fn account(&self) -> Option<&Remark> {
        self.report
            .as_ref()
            .filter(|_| self.working)
            .or(self.latest.as_ref())
            .or(self.report.as_ref())
    }
}

/// What `reply` answers in the agent's text before it, if it cannot be understood alone.
pub(super) fn question(asked: &str, reply: &Said) -> Option<String> {
    let prose: Vec<_> = outside_code(asked).filter(|line| !line.is_empty()).collect();
    let lines = || prose.iter().rev().copied();
    let option =
        chosen_label(&reply.text).and_then(|label| lines().find(|line| offers(line, label)));
    let stands_alone = text::units(&reply.text) > LEANING_REPLY_UNITS || reply.text.ends_with('?');
    if option.is_none() && stands_alone {
        return None;
    }
    let mut closing = lines()
        .take(QUESTION_REACH_LINES)
        .filter(|line| line.contains(['?', '？']) && Some(*line) != option);
    // A bare "go" can also accept a proposal that was not put as a question.
    let is_sentence = |line: &&str| line.trim_end_matches('*').ends_with(['.', '!', '。', '！']);
    let proposal = || lines().next().filter(is_sentence).filter(|_| reply.is_short());
    let question = closing.next().or_else(proposal);
    let parts = [question.filter(|_| question != option).map(last_sentences), option];
    let parts = parts.into_iter().flatten().map(|part| {
        text::line(part.replace("**", "").trim_start_matches("- "), MAX_QUESTION_UNITS)
    });
    Some(parts.collect::<Vec<_>>().join(" ")).filter(|question| !question.is_empty())
}

/// `line` from the first sentence that lets its end, where the question is, be shown.
fn last_sentences(mut line: &str) -> &str {
    while line.len() > MAX_QUESTION_UNITS
        && let Some((_, rest)) = line.split_once(". ")
    {
        line = rest;
    }
    line
}

/// The letter or digit in "B", "option 2" or "I think A) is fine".
fn chosen_label(reply: &str) -> Option<char> {
    let mut previous = "";
    reply.split_whitespace().take(5).find_map(|word| {
        let is_named = std::mem::replace(&mut previous, word).eq_ignore_ascii_case("option");
        let bare = word.trim_matches(['(', ')', '#', '.', ',', ':']);
        let is_label = is_named || bare != word || word == reply;
        bare.parse().ok().filter(|label: &char| is_label && label.is_ascii_alphanumeric())
    })
}

fn offers(line: &str, label: char) -> bool {
    let line = line.trim_start_matches(['*', '#', '-', '(', ' ']);
    let mut characters = line.strip_prefix("Option ").unwrap_or(line).chars();
    characters.next().is_some_and(|first| first.eq_ignore_ascii_case(&label))
        && characters.next().is_some_and(|second| ").:*".contains(second))
}

/// The sentences of prose that give a reason.
fn reasons(text: &str) -> impl Iterator<Item = &str> {
    outside_code(text)
        .filter(|line| !line.starts_with(['#', '|']))
        .flat_map(|line| line.split_inclusive(". "))
        .map(|sentence| sentence.trim_start_matches("- ").trim())
        .filter(|sentence| sentence.len() >= MIN_REASON_BYTES && !sentence.ends_with(['?', ':']))
        .filter(|sentence| gives_reason(sentence))
}

/// The trimmed lines of `text`, but for fenced blocks.
fn outside_code(text: &str) -> impl Iterator<Item = &str> {
    let mut in_code = false;
    text.lines().map(str::trim).filter(move |line| {
        let is_fence = line.starts_with("```");
        in_code ^= is_fence;
        !in_code && !is_fence
    })
}

fn gives_reason(sentence: &str) -> bool {
    static FINDERS: LazyLock<Vec<Finder>> =
        LazyLock::new(|| REASON_PHRASES.iter().map(Finder::new).collect());
    let lower = sentence.to_ascii_lowercase();
    FINDERS.iter().any(|phrase| phrase.find(lower.as_bytes()).is_some())
}
