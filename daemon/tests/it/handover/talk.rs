//! A session's conversation: the hooks of each step, and the records that the client writes for it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::world::backdate;
use crate::agent::{Session, message};
use crate::sandbox::Ran;

pub const RULE: &str = "Never touch the billing tables, not even in a test.";
pub const MODEL: &str = "claude-opus-5-5";
const WINDOW: u64 = 1_000_000;

impl Session<'_> {
    /// Adds a record that follows the last one.
    pub(super) fn write_record(&self, mut record: Value) {
        let written = std::fs::read_to_string(self.transcript()).unwrap_or_default();
        let number = written.lines().count();
        record["uuid"] = json!(format!("u{}", number + 1));
        record["parentUuid"] = json!(format!("u{number}"));
        record["timestamp"] = json!(Timestamp::now());
        if record["type"] == "assistant" {
            record["message"]["id"] = json!(format!("m{number}"));
        }
        self.append(&record);
    }

    pub(super) fn write_user(&self, content: impl Into<Value>) {
        self.write_record(
            json!({"type": "user", "message": {"role": "user", "content": content.into()}}),
        );
    }

    pub(super) fn write_reply(&self, text: &str, tokens: u64) {
        self.write_record(reply(MODEL, "5m", json!({"type": "text", "text": text}), tokens));
    }

    /// A reply from `model`, cached for `lifetime`.
    pub(super) fn write_reply_of(&self, model: &str, lifetime: &str, tokens: u64) {
        self.write_record(reply(model, lifetime, json!({"type": "text", "text": "Done."}), tokens));
    }

    pub(super) fn write_command(&self, command: &str, failure: Option<&str>) {
        let id = format!("t{}", Timestamp::now().as_nanosecond());
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        self.write_record(reply(MODEL, "5m", call, 30_000));
        let (is_error, content) = (failure.is_some(), failure.unwrap_or("ok"));
        self.write_user(json!([
            {"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": content}
        ]));
    }

    pub(super) fn write_compaction(&self, before: u64, after: u64) {
        let sizes = json!({"trigger": "auto", "preTokens": before, "postTokens": after});
        self.write_record(
            json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": sizes}),
        );
    }

    /// Makes the conversation so far this much older.
    pub(super) fn idle(&self, minutes: i64) {
        backdate(&self.transcript(), "timestamp", minutes);
    }

    pub(super) fn stop_in(&self, window: u64) -> Value {
        let window = json!({"context_window_size": window});
        self.hook("Stop", json!({"last_assistant_message": "Done.", "context_window": window}))
    }

    pub(super) fn stop(&self) -> Value {
        self.stop_in(WINDOW)
    }

    /// A prompt and its reply. Returns what the user was told.
    pub(super) fn turn(&self, words: &str, tokens: u64) -> String {
        let told = message(&self.prompt(words));
        self.write_user(words);
        self.write_reply("Done.", tokens);
        told + &message(&self.stop())
    }

    pub(super) fn tool(&self) -> Value {
        self.hook("PostToolUse", json!({"tool_name": "Read"}))
    }

    pub(super) fn pre_compact(&self, trigger: &str) -> Ran {
        self.send("PreCompact", json!({"trigger": trigger}))
    }

    pub(super) fn is_blocked(&self, trigger: &str) -> bool {
        let ran = self.pre_compact(trigger);
        assert!(matches!(ran.code, 0 | 2), "{ran:?}");
        ran.code == 2
    }

    /// What follows a PreCompact that was let through. Returns the brief.
    pub(super) fn finish_compaction(&self, summary: &str) -> String {
        let brief = self.start("compact");
        let summary = format!("<analysis>Thinking.</analysis><summary>{summary}</summary>");
        self.hook("PostCompact", json!({"trigger": "auto", "compact_summary": summary}));
        self.write_compaction(180_000, 19_000);
        brief
    }

    pub(super) fn compact(&self, summary: &str) -> String {
        assert!(!self.is_blocked("auto"));
        self.finish_compaction(summary)
    }

    pub(super) fn exit(&self) {
        self.hook("SessionEnd", json!({"reason": "prompt_input_exit"}));
    }

    /// /clear. Returns the new session and the output of its start.
    pub(super) fn clear(&self, id: &str) -> (Session<'_>, Value) {
        self.hook("SessionEnd", json!({"reason": "clear"}));
        let next = Session { id: id.to_owned(), ..self.clone() };
        let output = next.hook("SessionStart", json!({"source": "clear"}));
        (next, output)
    }

    /// Approves `plan` in plan mode, and returns the client's file for it.
    pub(super) fn approve(&self, plan: &str) -> PathBuf {
        let sandbox = self.sandbox;
        let path = sandbox.write(sandbox.home.join(".claude/plans/quiet-otter.md"), plan);
        // The kernel's own time for a file can lag behind a command that has just run.
        std::fs::File::open(&path).unwrap().set_modified(std::time::SystemTime::now()).unwrap();
        let response = json!({"plan": plan, "filePath": path});
        self.hook("PostToolUse", json!({"tool_name": "ExitPlanMode", "tool_response": response}));
        path
    }
}

fn reply(model: &str, lifetime: &str, block: Value, tokens: u64) -> Value {
    let usage = json!({
        "cache_read_input_tokens": tokens - 100,
        "cache_creation_input_tokens": 100,
        "cache_creation": {format!("ephemeral_{lifetime}_input_tokens"): 100},
    });
    json!({"type": "assistant", "message": {"model": model, "content": [block], "usage": usage}})
}
