//! Turning each record into the ledger's items.

use planpin_core::ledger::item::{Item, Size};
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::speech::spoken;
use super::tools::Tools;
use crate::transcript::json::Members;
use crate::transcript::parts::label;
use crate::transcript::prompts::Prompts;
use crate::transcript::{Line, Reader};

/// The client's own paragraph, which stands in front of a summary.
const SUMMARY_LEAD: &str = "Another language model started to solve this problem";

/// Kinds of record, event and item that repeat another, or hold nothing for the ledger.
const PASSED_OVER: &[&str] = &[
    "world_state",
    "token_usage_record",
    "message",
    "reasoning",
    "additional_tools",
    "compaction",
    "ghost_snapshot",
    "web_search_call",
    "tool_search_call",
    "tool_search_output",
    "agent_reasoning",
    "agent_reasoning_raw_content",
    "context_compacted",
    "thread_settings_applied",
    "thread_name_updated",
    "view_image_tool_call",
    "error",
    "collab_agent_spawn_end",
    "collab_agent_interaction_end",
    "collab_waiting_end",
    "collab_close_end",
    "Reasoning",
    "ContextCompaction",
    "HookPrompt",
    "ImageView",
    "CollabAgentToolCall",
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RecordReader {
    tools: Tools,
    prompts: Prompts,
    model: String,
    last_reply: String,
    /// In a subagent's transcript, its id. Its prompts come from another agent.
    subagent: Option<String>,
    turn: String,
}

impl Reader for RecordReader {
    fn read(&mut self, line: &str, items: &mut Vec<Item>) -> Line {
        let Some(record) = Record::parse(line) else { return Line::Broken };
        let payload = &record.payload;
        let is_known = match record.kind() {
            "event_msg" => self.event(&record, items),
            "response_item" => self.response(payload, items),
            _ => self.frame(&record, items),
        };
        if !is_known {
            return Line::Unknown;
        }
        Line::Record(if items.is_empty() { None } else { record.at() })
    }

    fn state(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// Each method that takes a record returns whether its kind is known.
impl RecordReader {
    fn frame(&mut self, record: &Record, items: &mut Vec<Item>) -> bool {
        let payload = &record.payload;
        match record.kind() {
            "session_meta" => {
                self.tools.start(payload);
                if payload.get("source").get("subagent").is_present() {
                    self.subagent = Some(label(payload.get("id").name()));
                }
            }
            "turn_context" => {
                self.tools.move_to(payload.get("cwd"));
                self.model = label(payload.get("model").name());
            }
            "compacted" => self.compaction(record, items),
            kind => return PASSED_OVER.contains(&kind),
        }
        true
    }

    fn event(&mut self, record: &Record, items: &mut Vec<Item>) -> bool {
        let event = &record.payload;
        let id = event.get("call_id").name();
        match event.get("type").name() {
            "item_completed" => return self.item(&record.item, items),
            "user_message" => self.prompt(&event.get("message").text(), items),
            "agent_message" => items.push(Item::Reply(event.get("message").text().into())),
            "exec_command_end" => self.tools.command_ended(id, event, items),
            "patch_apply_end" => self.tools.patch_ended(id, event, items),
            "mcp_tool_call_end" => {
                let call = Members::of(event.get("invocation"));
                self.tools.server_call_ended(id, &call, event.get("result"), items);
            }
            "web_search_end" => self.tools.searched(id, event, items),
            "task_started" => self.turn = label(event.get("turn_id").name()),
            "task_complete" => items.push(Item::TurnEnded),
            "turn_aborted" => items.push(Item::Interrupted),
            "thread_rolled_back" => {
                let turns = event.get("num_turns").number().unwrap_or(0);
                items.push(self.prompts.rewind(turns as usize));
            }
            "token_count" => self.usage(record, items),
            kind => return PASSED_OVER.contains(&kind),
        }
        true
    }

    fn item(&mut self, item: &Members, items: &mut Vec<Item>) -> bool {
        let id = item.get("id").name();
        match item.get("type").name() {
            "UserMessage" => self.prompt(&item.get("content").prose(), items),
            "AgentMessage" => items.push(Item::Reply(item.get("content").prose().into())),
            "Plan" => items.push(Item::Reply(item.get("text").text().into())),
            "CommandExecution" => self.tools.command_ended(id, item, items),
            "FileChange" => self.tools.patch_ended(id, item, items),
            "McpToolCall" => self.tools.server_call_ended(id, item, item.get("result"), items),
            "WebSearch" => self.tools.searched(id, item, items),
            kind => return PASSED_OVER.contains(&kind),
        }
        true
    }

    fn response(&mut self, response: &Members, items: &mut Vec<Item>) -> bool {
        match response.get("type").name() {
            "function_call" | "custom_tool_call" => self.tools.call(response, items),
            "function_call_output" | "custom_tool_call_output" => {
                self.tools.output(response, items);
            }
            kind => return PASSED_OVER.contains(&kind),
        }
        true
    }

    fn prompt(&mut self, prompt: &str, items: &mut Vec<Item>) {
        // A subagent may start with a copy of its parent's turns. Ids sort by time, so those are
        // the turns that come before its own id.
        let is_users =
            self.subagent.as_ref().is_none_or(|id| !self.turn.is_empty() && self.turn < *id);
        if is_users && let Some(text) = spoken(prompt) {
            items.push(self.prompts.say(text.to_owned()));
        }
    }

    fn usage(&mut self, record: &Record, items: &mut Vec<Item>) {
        if let Some(Size::Usage(mut reply)) = record.size()
            && (reply.id.is_empty() || reply.id != self.last_reply)
        {
            self.last_reply = label(&reply.id);
            reply.model.clone_from(&self.model);
            items.push(Item::Size(Size::Usage(reply)));
        }
    }

    fn compaction(&mut self, record: &Record, items: &mut Vec<Item>) {
        items.extend(record.size().map(Item::Size));
        // A summary that the server made is encrypted, and its message is empty.
        let message = record.payload.get("message").text();
        let mut summary = message.trim();
        if summary.starts_with(SUMMARY_LEAD) {
            summary = summary.split_once('\n').map_or("", |(_, rest)| rest);
        }
        if !summary.is_empty() {
            items.push(Item::Summary(summary.to_owned()));
        }
        for message in record.payload.get("replacement_history").items() {
            if message.get("role").name() == "user"
                && let Some(text) = spoken(&message.get("content").prose())
            {
                self.prompts.copy(text);
            }
        }
        items.push(self.prompts.kept());
    }
}
