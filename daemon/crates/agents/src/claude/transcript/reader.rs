//! Turning each record into the ledger's items.

use jiff::Timestamp;
use planpin_core::instant;
use planpin_core::ledger::item::{Actor, Item, QueueChange, Speech};
use planpin_core::ledger::{Kind, MessageId};
use serde::{Deserialize, Serialize};

use super::history::{History, Step};
use super::record::{Record, is_human};
use super::tools::Tools;
use super::{injected, size, speech};
use crate::transcript::json::Json;
use crate::transcript::{Line, Reader};

const MAX_NAME_UNITS: usize = 100;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RecordReader {
    history: History,
    tools: Tools,
    /// The skill or command that was just called for, whose text the client writes next.
    invoked: Option<String>,
    /// A prompt or a reply has come since the transcript's start and its last compaction.
    is_at_work: bool,
}

impl Reader for RecordReader {
    fn read(&mut self, line: &str, items: &mut Vec<Item>) -> Line {
        let Some(record) = Record::parse(line) else { return Line::Broken };
        let at = record.at();
        let first = items.len();
        self.record(&record, at, items);
        if let Some(message) = self.message(&record, &items[first..]) {
            items.insert(first, message);
        }
        if record.is_familiar() { Line::Record(at) } else { Line::Foreign(at) }
    }

    fn state(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl RecordReader {
    /// The item that marks where a message starts. `items` are what it says.
    fn message(&mut self, record: &Record, items: &[Item]) -> Option<Item> {
        if record.is_compaction() {
            self.is_at_work = false;
        }
        let is_message = matches!(record.kind.name(), "user" | "assistant");
        if !is_message || record.is_sidechain.is_true() || !record.uuid.is_present() {
            return None;
        }
        // The command that asked for a compaction is recorded after it.
        let is_prompt =
            items.iter().any(|item| matches!(item, Item::Prompt(it) if it.kind != Kind::Command));
        self.is_at_work |= !record.is_copy() && (is_prompt || record.is_reply());
        Some(Item::Message { id: MessageId::of(record.uuid.name()), is_new: self.is_at_work })
    }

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
                items.extend(self.job_notice(record.content, record));
            }
            "system" if record.subtype.name() == "turn_duration" => items.push(Item::TurnEnded),
            "attachment" => match record.attachment.get("type").name() {
                "queued_command" => {
                    items.extend(delivered(record.attachment));
                    items.extend(self.job_notice(record.attachment.get("prompt"), record));
                }
                "nested_memory" => items.push(injected::instructions(record.attachment)),
                "invoked_skills" => items.extend(injected::restored_skills(record.attachment)),
                _ => {}
            },
            "progress" => {
                if let Some(relayed) = Record::parse(record.relayed.source()) {
                    self.subagent(&relayed, items);
                }
            }
            kind @ ("custom-title" | "ai-title") => items.push(Item::Title {
                text: record.title.text().into(),
                is_chosen: kind == "custom-title",
            }),
            "cost-state" if !record.has_unknown_model_cost.is_true() => {
                let usd = record.total_cost_usd.source().parse::<f64>().ok();
                items.extend(usd.filter(|usd| usd.is_finite() && *usd >= 0.0).map(Item::Cost));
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
        self.invoked = None;
        for call in record.blocks("tool_use") {
            if call.name.name() == "Skill" {
                self.invoked = Some(skill_name(call.input.get("skill").name()));
            }
            self.tools.call(call, record, Actor::Agent, items);
        }
    }

    fn user(&mut self, record: &Record, at: Option<Timestamp>, items: &mut Vec<Item>) {
        self.history.message(at);
        if !self.history.is_replayed(at) {
            for result in record.blocks("tool_result") {
                self.tools.result(result, record.tool_use_result, items);
                items.extend(injected::loaded_tools(result.content));
            }
            self.client_texts(record, items);
        }
        let mut parts = Vec::new();
        for text in record.texts() {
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
        if kind == Kind::Command && record.texts().any(|it| it.starts_with("<command-message>")) {
            self.invoked = text[1..].split(' ').next().map(skill_name);
        }
        items.push(Item::Prompt(Speech::new(kind, text)));
    }

    /// What the client wrote in the user's role.
    fn client_texts(&mut self, record: &Record, items: &mut Vec<Item>) {
        // A plugin's text may be planpin's own handoff.
        if record.is_from_plugin() {
            if record.texts().any(|text| text.starts_with(instant::LEAD)) {
                items.push(Item::CompactedInstantly);
            }
            return;
        }
        for text in record.texts() {
            if record.is_compact_summary.is_true() {
                items.push(Item::Summary(injected::summary(&text).to_owned()));
            } else if text.starts_with("[Request interrupted") {
                items.push(Item::Interrupted);
            } else if let Some(plan) = speech::approved_plan(&text) {
                items.push(Item::PlanApproved(plan.to_owned()));
            } else if let Some(item) = self.tools.notice(&text, record) {
                items.push(item);
            } else if record.is_meta.is_true() && !text.starts_with('<') {
                items.extend(injected::skill(&text, self.invoked.take()));
            }
        }
    }

    /// The end of a background job, if that is what a queued message tells.
    fn job_notice(&mut self, content: Json, record: &Record) -> Option<Item> {
        let text = content.prose();
        if text.starts_with("<task-notification>") {
            self.tools.notice(&text, record)
        } else {
            None
        }
    }

    /// A subagent's talk is its own, but what it does happens in the user's tree.
    fn subagent(&mut self, record: &Record, items: &mut Vec<Item>) {
        for call in record.blocks("tool_use") {
            self.tools.call(call, record, Actor::Subagent, items);
        }
        for result in record.blocks("tool_result") {
            self.tools.result(result, Json::default(), items);
        }
    }
}

fn skill_name(name: &str) -> String {
    planpin_base::text::prefix(name, MAX_NAME_UNITS).to_owned()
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

/// A queued message as it is given to the agent.
fn delivered(attachment: Json) -> Option<Item> {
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
