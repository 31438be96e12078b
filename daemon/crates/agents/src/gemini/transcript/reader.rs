//! Turning each record into the ledger's items.
//!
//! When the client rebuilds its history, it writes the summary and the messages that it keeps under
//! new ids, with no line between them. So a message in the user's role that may be one of those
//! waits for the next line, which shows what it was.

use jiff::Timestamp;
use planpin_base::redact::redact;
use planpin_core::ledger::item::{Compacted, Item, Size};
use planpin_core::ledger::{MAX_REWIND_PROMPTS, push_capped};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::reply::{ACKNOWLEDGEMENT, is_copied_reply, usage};
use super::speech;
use super::tools::Tools;
use crate::transcript::json::Members;
use crate::transcript::prompts::Prompts;
use crate::transcript::{Line, Reader};

/// More replies than are made before one is last written again.
const MAX_KNOWN_REPLIES: usize = 64;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RecordReader {
    tools: Tools,
    prompts: Prompts,
    /// Hashes of the ids of the newest prompts, and of the replies whose text or usage was given.
    prompt_ids: Vec<u64>,
    quoted: Vec<u64>,
    counted: Vec<u64>,
    stage: Stage,
    held: Option<Held>,
    /// The newest reply has text and calls no tool.
    is_answered: bool,
    is_subagent: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    #[default]
    Live,
    /// The chat was started anew, by a resume or a compression.
    Restarted,
    Copying,
    /// The copies are of what a compression kept.
    Compressed,
}

#[derive(Serialize, Deserialize)]
struct Held {
    id: u64,
    at: Option<Timestamp>,
    text: String,
}

impl Reader for RecordReader {
    fn read(&mut self, line: &str, items: &mut Vec<Item>) -> Line {
        let Some(record) = Members::parse(line) else { return Line::Broken };
        let at = record.get("timestamp").time();
        if is_copied_reply(&record) {
            self.copied_reply(&record, items);
            return Line::Record(at);
        }
        let kind = if record.get("id").is_present() { record.get("type").name() } else { "" };
        let marks = ["$set", "$patch", "$rewindTo", "projectHash"];
        let is_known = matches!(kind, "user" | "gemini" | "info" | "warning" | "error")
            || marks.iter().any(|mark| record.get(mark).is_present());
        if !is_known {
            return Line::Unknown;
        }
        let mut held_at = None;
        if let Some(held) = self.held.take() {
            held_at = held.at;
            self.prompt(held.id, &held.text, items);
        }
        if kind == "user" {
            self.user(&record, at, items);
            return Line::Record(at);
        }
        if std::mem::take(&mut self.stage) == Stage::Compressed {
            items.push(self.prompts.kept());
        }
        match kind {
            "gemini" => self.reply(&record, items),
            _ => self.change(&record, items),
        }
        Line::Record(at.or(held_at))
    }

    fn state(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl RecordReader {
    fn user(&mut self, record: &Members, at: Option<Timestamp>, items: &mut Vec<Item>) {
        let id = hash(record.get("id").name());
        let text = speech::text_of(record.get("content"));
        let words = speech::words(record, &text).map(|words| redact(&words).into_owned());
        match self.stage {
            Stage::Copying => return,
            Stage::Compressed => return self.prompts.copy(&words.unwrap_or_default()),
            Stage::Live | Stage::Restarted => {}
        }
        self.tools.client_text(record.get("id").name(), &text, items);
        let is_shown = record.get("displayContent").is_present();
        match words {
            _ if self.prompt_ids.contains(&id) => {}
            None if self.stage == Stage::Restarted && text.contains("<state_snapshot>") => {
                self.held = Some(Held { id, at, text: redact(&text).into_owned() });
            }
            None => {}
            Some(text)
                if !is_shown
                    && (self.stage == Stage::Restarted || self.prompts.was_said(&text)) =>
            {
                self.held = Some(Held { id, at, text });
            }
            Some(text) => self.prompt(id, &text, items),
        }
    }

    fn prompt(&mut self, id: u64, text: &str, items: &mut Vec<Item>) {
        if !self.is_subagent
            && let Some(text) = speech::spoken(text)
        {
            push_capped(&mut self.prompt_ids, id, MAX_REWIND_PROMPTS);
            self.is_answered = false;
            items.push(self.prompts.say(text.to_owned()));
        }
    }

    fn copied_reply(&mut self, record: &Members, items: &mut Vec<Item>) {
        let held = self.held.take();
        if self.stage == Stage::Restarted && record.get("content").prose() == ACKNOWLEDGEMENT {
            self.stage = Stage::Compressed;
            items.push(Item::Size(Size::Compacted(Compacted::default())));
            items.extend(held.map(|held| Item::Summary(held.text)));
        } else if self.stage != Stage::Compressed {
            self.stage = Stage::Copying;
        }
    }

    fn reply(&mut self, record: &Members, items: &mut Vec<Item>) {
        let id = hash(record.get("id").name());
        if !self.counted.contains(&id)
            && let Some(size) = usage(record)
        {
            push_capped(&mut self.counted, id, MAX_KNOWN_REPLIES);
            items.push(Item::Size(size));
        }
        let text = record.get("content").prose();
        let calls = Members::of_each(record.get("toolCalls"));
        self.is_answered = !text.is_empty() && calls.is_empty();
        if !text.is_empty() && !self.quoted.contains(&id) {
            push_capped(&mut self.quoted, id, MAX_KNOWN_REPLIES);
            items.push(Item::Reply(text.into()));
        }
        for call in calls {
            self.tools.call(&call, items);
        }
    }

    /// A line that is not part of the conversation.
    fn change(&mut self, record: &Members, items: &mut Vec<Item>) {
        self.is_subagent |= record.get("kind").name() == "subagent";
        if record.get("$set").get("sessionId").is_present() {
            self.stage = Stage::Restarted;
        }
        let target = record.get("$rewindTo");
        if target.is_present()
            && let Some(index) = self.prompt_ids.iter().position(|&id| id == hash(target.name()))
        {
            let prompts = self.prompt_ids.len() - index;
            // The client also takes back a turn that failed, as at a usage limit. That request stands.
            if prompts > 1 || self.is_answered {
                self.prompt_ids.truncate(index);
                items.push(self.prompts.rewind(prompts));
            }
        }
    }
}

fn hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}
