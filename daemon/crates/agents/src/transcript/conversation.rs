//! The main thread as plain text, for a model to summarise.

use std::collections::VecDeque;
use std::path::Path;

use planpin_core::ledger::item::{Actor, Ending, Item};
use planpin_core::ledger::{Ledger, Said, passage};

use super::cursor::Cursor;
use super::{TranscriptFormat, visit_items};

const MAX_TEXT_UNITS: usize = 6_000;
/// A summary needs what a tool was asked and how it ended, not the file that it read or wrote.
const MAX_TOOL_UNITS: usize = 500;
const OMISSION: &str = "[… the middle of the conversation is left out …]\n\n";

/// The redacted conversation within `max_bytes`. A longer one keeps its start and its newest part.
pub fn conversation(format: &dyn TranscriptFormat, transcript: &Path, max_bytes: usize) -> String {
    let mut cursor = Cursor::default();
    let Some(opened) = cursor.open(transcript) else { return String::new() };
    let mut reader = format.reader(&serde_json::Value::Null);
    let mut ledger = Ledger::default();
    let mut agent = Excerpt::new(max_bytes);
    let mut prompts = Vec::new();
    cursor.read(opened, None, |line| {
        visit_items(reader.as_mut(), line, |at, item| {
            let place = ledger.place() + 1;
            match &item {
                Item::Prompt(_) => prompts.push(place),
                Item::Rewind { prompts: count } => {
                    let abandoned = prompts.split_off(prompts.len().saturating_sub(*count));
                    agent.rewind(abandoned.first().copied().unwrap_or(place));
                }
                _ => {}
            }
            if let Some(text) = entry(&item) {
                agent.push(place, text);
            }
            ledger.apply(at, item);
        })
    });
    // The user's words are only settled at the end, so they are merged in afterwards.
    let words = ledger.words().map(|said| (said.place, user_entry(said)));
    let mut all: Vec<_> = agent.start.into_iter().chain(agent.newest).chain(words).collect();
    all.sort_by_key(|(place, _)| *place);
    let mut whole = Excerpt { cut: agent.cut, ..Excerpt::new(max_bytes) };
    all.into_iter().for_each(|(place, text)| whole.push(place, text));
    whole.into_text()
}

fn user_entry(said: &Said) -> String {
    match &said.question {
        Some(question) => format!("User (about: {question}): {}\n\n", said.text),
        None => format!("User: {}\n\n", said.text),
    }
}

fn entry(item: &Item) -> Option<String> {
    let (label, text) = match item {
        Item::Reply(text) => ("Agent", passage(text, MAX_TEXT_UNITS)),
        Item::Call(call) if call.by == Actor::Agent => {
            let arguments = call.arguments.iter().map(|(key, value)| format!("\n{key}: {value}"));
            let text = call.tool.clone() + &arguments.collect::<String>();
            ("Tool call", passage(&text, MAX_TOOL_UNITS))
        }
        Item::Result(result) if result.by == Actor::Agent => {
            let failed = matches!(result.ending, Ending::Failed | Ending::Refused);
            let output = result.output.split("<system-reminder>").next().unwrap_or_default();
            (if failed { "Tool error" } else { "Tool result" }, passage(output, MAX_TOOL_UNITS))
        }
        _ => return None,
    };
    Some(format!("{label}: {text}\n\n"))
}

/// Numbered entries within a size: a quarter for the first ones, the rest for the newest.
#[derive(Default)]
struct Excerpt {
    max_bytes: usize,
    bytes: usize,
    start: Vec<(u64, String)>,
    newest: VecDeque<(u64, String)>,
    cut: bool,
}

impl Excerpt {
    fn new(max_bytes: usize) -> Self {
        Self { max_bytes, ..Self::default() }
    }

    fn push(&mut self, place: u64, mut text: String) {
        let room = self.max_bytes.saturating_sub(OMISSION.len());
        let is_first = self.start.is_empty();
        text.truncate(text.floor_char_boundary(room / 2));
        self.bytes += text.len();
        if is_first || (self.newest.is_empty() && self.bytes <= room / 4) {
            return self.start.push((place, text));
        }
        self.newest.push_back((place, text));
        while self.bytes > room
            && let Some((_, oldest)) = self.newest.pop_front()
        {
            self.bytes -= oldest.len();
            self.cut = true;
        }
    }

    fn rewind(&mut self, to: u64) {
        let abandoned = |(place, _): &mut (u64, String)| *place >= to;
        while let Some((_, text)) =
            self.newest.pop_back_if(abandoned).or_else(|| self.start.pop_if(abandoned))
        {
            self.bytes -= text.len();
        }
    }

    fn into_text(self) -> String {
        let omission =
            (self.cut && self.max_bytes >= OMISSION.len()).then(|| (0, OMISSION.to_owned()));
        self.start.into_iter().chain(omission).chain(self.newest).map(|(_, text)| text).collect()
    }
}
