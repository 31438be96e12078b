//! Turning each record into the ledger's items.

use jiff::Timestamp;
use planpin_core::ledger::Kind;
use planpin_core::ledger::item::{Actor, Item, QueueChange, Speech};
use serde::{Deserialize, Serialize};

use super::history::{History, Step};
use super::record::{Record, is_human};
use super::tools::Tools;
use super::{size, speech};
use crate::transcript::json::Json;
use crate::transcript::{Line, Reader};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RecordReader {
    history: History,
    tools: Tools,
}

impl Reader for RecordReader {
    fn read(&mut self, line: &str, items: &mut Vec<Item>) -> Line {
        let Some(record) = Record::parse(line) else { return Line::Broken };
        let at = record.at();
        self.record(&record, at, items);
        if record.is_familiar() { Line::Record(at) } else { Line::Foreign(at) }
    }

    fn state(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl RecordReader {
    fn record(&mut self, record: &Record, at: Option<Timestamp>, items: &mut Vec<Item>) {
        match record.kind.name() {
            "user" | "assistant" if record.is_sidechain.is_true() => self.subagent(record, items),
            _ if record.is_sidechain.is_true() || self.history.is_known_copy(record, at) => {}
            "user" => self.user(record, at, items),
            "assistant" => self.assistant(record, at, items),
            "system" if record.is_compaction() => {
                self.history.compaction();
                items.extend(size::read(record).map(Item::Size));
            }
            "queue-operation" if !self.history.is_replayed(at) => {
                items.extend(queue_change(record).map(Item::Queue));
            }
            "attachment" => items.extend(attachment(record.attachment)),
            "progress" => {
                if let Some(relayed) = Record::parse(record.relayed.source()) {
                    self.subagent(&relayed, items);
                }
            }
            "pr-link" => items.push(Item::Linked(record.pr_url.text().into())),
            "file-history-snapshot" | "file-history-delta" => {
                items.extend(self.tools.backed_up(record).map(Item::Touched));
            }
            _ => {}
        }
    }

    fn assistant(&mut self, record: &Record, at: Option<Timestamp>, items: &mut Vec<Item>) {
        self.history.message(at);
        if self.history.is_replayed(at) || !record.is_reply() {
            return;
        }
        self.history.reply(record);
        items.extend(size::read(record).map(Item::Size));
        let texts = record.texts().filter(|text| text.trim() != "(no content)");
        items.extend(texts.map(|text| Item::Reply(text.into())));
        for call in record.blocks("tool_use") {
            self.tools.call(call, record, Actor::Agent, items);
        }
    }

    fn user(&mut self, record: &Record, at: Option<Timestamp>, items: &mut Vec<Item>) {
        self.history.message(at);
        if !self.history.is_replayed(at) {
            for result in record.blocks("tool_result") {
                self.tools.result(result, record.tool_use_result, Actor::Agent, items);
            }
        }
        let mut parts = Vec::new();
        for text in record.texts() {
            items.extend(speech::approved_plan(&text).map(|plan| Item::PlanApproved(plan.into())));
            parts.extend(speech::spoken(&text));
        }
        let Some(&(kind, _)) = parts.first() else { return };
        let text = parts.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n");
        if record.is_injected() {
            return items.push(Item::Queue(QueueChange::Disowned(text)));
        }
        // Parallel tool calls branch the tree too, so only a prompt can be a rewind.
        if record.blocks("tool_result").next().is_some() {
            return items.push(Item::Said(Speech::new(kind, text)));
        }
        match self.history.prompt(record, at, &text) {
            Step::Repeat => return,
            Step::Rewind(prompts) => items.push(Item::Rewind { prompts }),
            Step::Onward => {}
        }
        items.push(Item::Prompt(Speech::new(kind, text)));
    }

    /// A subagent's talk is its own, but what it does happens in the user's tree.
    fn subagent(&mut self, record: &Record, items: &mut Vec<Item>) {
        for call in record.blocks("tool_use") {
            self.tools.call(call, record, Actor::Subagent, items);
        }
        for result in record.blocks("tool_result") {
            self.tools.result(result, Json::default(), Actor::Subagent, items);
        }
    }
}

/// The user's words in a queued message. A queued slash command waits for the turn to end, and then
/// gets a record of its own.
fn queued(content: Json) -> Option<String> {
    let (kind, text) = speech::spoken(&content.prose())?;
    (kind == Kind::Typed).then_some(text)
}

fn queue_change(record: &Record) -> Option<QueueChange> {
    let message = if record.content.is_present() { Some(queued(record.content)?) } else { None };
    match record.operation.name() {
        "enqueue" => message.map(QueueChange::Added),
        "remove" => Some(QueueChange::Absorbed(message)),
        "popAll" => Some(QueueChange::Withdrawn(message)),
        "popOne" if message.is_some() => Some(QueueChange::Withdrawn(message)),
        _ => None,
    }
}

fn attachment(attachment: Json) -> Option<Item> {
    if !attachment.source().contains("\"queued_command\"") {
        return None;
    }
    let text = queued(attachment.get("prompt"))?;
    let by_user = matches!(attachment.get("commandMode").name(), "" | "prompt")
        && is_human(attachment.get("origin"))
        && !attachment.get("isMeta").is_true();
    Some(if by_user {
        Item::Said(Speech::new(Kind::Queued, text))
    } else {
        Item::Queue(QueueChange::Disowned(text))
    })
}
