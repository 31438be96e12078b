//! The tool calls in order, each with a number, a line that names it, and what it showed.

use std::collections::VecDeque;

use jiff::Timestamp;
use planpin_base::redact::redact;
use planpin_base::text;
use serde::{Deserialize, Serialize};

use super::clip::{self, abridge};
use super::item::{Action, Actor, Call, CallResult, Ending};
use super::lines::{self, Content};
use super::output;

/// More lines than a handoff has room for.
const MAX_CALLS: usize = 1_000;
/// This many of the newest calls keep the telling lines of what they showed.
const EXCERPTED_CALLS: usize = 200;
const MAX_EXCERPT_BYTES: usize = 3_000;
/// This many of the newest calls keep all that they showed, up to a length.
const WHOLE_CALLS: usize = 20;
const MAX_WHOLE_UNITS: usize = 6_000;
/// Telling lines are looked for in this much of an output's start and end.
const MAX_OUTPUT_UNITS: usize = 64_000;
/// In a file they are looked for in this much of its start, which fills an excerpt.
const MAX_FILE_BYTES: usize = 14_000;
const MAX_TITLE_UNITS: usize = 240;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Calls {
    list: VecDeque<LoggedCall>,
    /// The number of the newest call. Numbers go on through handoffs, and none is used twice.
    count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoggedCall {
    pub number: u64,
    pub place: u64,
    pub at: Option<Timestamp>,
    /// The id that the transcript has it by.
    pub id: String,
    pub by: Actor,
    /// The tool and what it was called on, as one line.
    pub title: String,
    pub content: Content,
    /// `None` until the transcript has a result.
    pub ending: Option<Ending>,
    /// The telling lines of what it showed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub excerpt: String,
    /// All that it showed, if it is among the newest.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub whole: String,
    /// What it was given that its title lacks, such as an edit's lines, until it has its result.
    #[serde(skip_serializing_if = "String::is_empty")]
    input: String,
    /// Its output is never quoted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_withheld: bool,
    /// Its input and output, not yet redacted. Most calls of a long transcript are old by the end
    /// of the reading, so this waits until then. It is never stored or shown.
    #[serde(skip)]
    raw: Option<String>,
}

impl Calls {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &LoggedCall> {
        self.list.iter()
    }

    /// Returns the new entry, unless the call is only bookkeeping.
    pub fn begin(&mut self, call: &Call, at: Option<Timestamp>, place: u64) -> Option<&LoggedCall> {
        if call.action == Action::Bookkeeping {
            return None;
        }
        self.count += 1;
        let title = title(call);
        let withheld = output::withheld(&call.action);
        let input = match (&call.action, withheld) {
            (_, Some(note)) => note,
            (Action::Edit { change, .. }, _) => change,
            (Action::Shell { command: rest } | Action::Other { arguments: rest }, _)
                if title.ends_with('…') =>
            {
                rest
            }
            _ => "",
        };
        if content(&call.action) == Content::File {
            self.forget_reading(&title);
        }
        self.list.push_back(LoggedCall {
            number: self.count,
            place,
            at,
            id: clip::label(&call.id),
            by: call.by,
            title,
            content: content(&call.action),
            input: abridge(&output::quotable(input), 2 * MAX_WHOLE_UNITS).into_owned(),
            is_withheld: withheld.is_some(),
            ..LoggedCall::default()
        });
        self.age();
        self.list.back()
    }

    pub fn end(&mut self, result: CallResult) {
        let Some(age) = self.list.iter().rev().position(|call| call.id == result.id) else {
            return;
        };
        let Some(call) = self.list.iter_mut().nth_back(age) else { return };
        let is_first = matches!(call.ending, None | Some(Ending::Background));
        call.ending = Some(result.ending);
        let input = std::mem::take(&mut call.input);
        let has_news = if call.is_withheld {
            !input.is_empty()
        } else {
            is_first || !result.output.is_empty()
        };
        if age >= EXCERPTED_CALLS || !has_news {
            return;
        }
        let mut output = result.output;
        if call.content == Content::File {
            let end = clip::up_to_word(&output, MAX_FILE_BYTES).len();
            if end < output.len() {
                output.truncate(end);
                output.push_str("\n[… the rest is left out …]");
            }
        }
        if output.len() > MAX_OUTPUT_UNITS {
            output = abridge(&redact(&output), MAX_OUTPUT_UNITS).into_owned();
        }
        call.raw = Some(match (result.ending, call.content) {
            _ if call.is_withheld => input,
            (Ending::Refused | Ending::Cancelled, _) => String::new(),
            (Ending::Failed, content) if content != Content::Log => {
                call.content = Content::Log;
                output
            }
            (_, Content::Change) => input,
            _ if input.is_empty() => output,
            _ => format!("{input}\n[its output:]\n{output}"),
        });
    }

    /// Redacts and condenses what the calls since the last time have shown.
    pub fn condense(&mut self) {
        for (age, call) in self.list.iter_mut().rev().enumerate().take(EXCERPTED_CALLS) {
            let Some(raw) = call.raw.take() else { continue };
            // An edit's lines were redacted when it was called.
            let shown = if call.content == Content::Change { raw } else { output::quotable(&raw) };
            call.excerpt = lines::excerpt(call.content, &shown, MAX_EXCERPT_BYTES);
            if age < WHOLE_CALLS {
                call.whole = abridge(&shown, MAX_WHOLE_UNITS).into_owned();
            }
        }
    }

    pub fn forget_from(&mut self, place: u64) {
        // Condensing first makes the result the same however the transcript was read.
        self.condense();
        self.list.retain(|call| call.place < place);
    }

    /// Drops what a file held when it was last read, since it is being read again.
    fn forget_reading(&mut self, title: &str) {
        let mut recent = self.list.iter_mut().rev().take(EXCERPTED_CALLS);
        if let Some(call) = recent.find(|call| call.content == Content::File && call.title == title)
        {
            call.excerpt = String::new();
            call.whole = String::new();
            call.raw = None;
        }
    }

    /// Takes from the calls that a new one has pushed past a limit.
    fn age(&mut self) {
        if let Some(call) = self.list.iter_mut().nth_back(WHOLE_CALLS) {
            call.whole = String::new();
        }
        if let Some(call) = self.list.iter_mut().nth_back(EXCERPTED_CALLS) {
            call.excerpt = String::new();
            call.input = String::new();
            call.raw = None;
        }
        if self.list.len() > MAX_CALLS {
            self.list.pop_front();
        }
    }
}

/// A call with all its input and output, redacted.
pub fn in_full(call: &Call, results: &[CallResult]) -> String {
    let mut parts = vec![redact(&heading(call)).into_owned()];
    if let Some(note) = output::withheld(&call.action) {
        parts.push(note.to_owned());
    } else {
        if let Action::Edit { change, .. } = &call.action {
            parts.push(output::quotable(change));
        }
        parts.extend(results.iter().map(|result| output::quotable(&result.output)));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn title(call: &Call) -> String {
    let heading = heading(call);
    // Without its line breaks, a comment in a script would seem to run on.
    text::line(
        &redact(clip::opening(heading.trim(), MAX_TITLE_UNITS)).replace('\n', " ⏎ "),
        MAX_TITLE_UNITS,
    )
}

fn heading(call: &Call) -> String {
    let tool = &call.tool;
    match &call.action {
        Action::Shell { command } => format!("$ {}", output::quotable_command(command)),
        Action::Read { path, part } => format!("{tool} {path} {part}"),
        Action::Edit { path, .. } => format!("{tool} {path}"),
        Action::Search { pattern, place } if place.is_empty() => format!("{tool} {pattern}"),
        Action::Search { pattern, place } => format!("{tool} {pattern} in {place}"),
        Action::Other { .. } if output::withheld(&call.action).is_some() => tool.clone(),
        Action::Delegate { description } => format!("{tool}({description})"),
        Action::Ask { question: rest } | Action::Other { arguments: rest } => {
            format!("{tool}: {rest}")
        }
        Action::Bookkeeping => tool.clone(),
    }
}

fn content(action: &Action) -> Content {
    match action {
        Action::Read { .. } => Content::File,
        Action::Edit { .. } => Content::Change,
        Action::Search { .. } => Content::Matches,
        Action::Delegate { .. } => Content::Report,
        _ => Content::Log,
    }
}
