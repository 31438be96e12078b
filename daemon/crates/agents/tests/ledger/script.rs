//! Writes a transcript in the client's format, one record a second.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::FollowedLedger;
use planpin_core::handoff::{Context, Recap, document, recap};
use planpin_core::ledger::Ledger;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const REFUSAL: &str = "The user doesn't want to proceed with this tool use. The tool use was \
    rejected. To tell you how to proceed, the user said:\n";

pub struct Script {
    _folder: TempDir,
    pub path: PathBuf,
    pub records: Vec<Value>,
    /// The id of the record that the next one follows.
    pub tip: Value,
    pub tokens: u64,
}

impl Script {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("session.jsonl");
        Self { _folder: folder, path, records: Vec::new(), tip: Value::Null, tokens: 20_000 }
    }

    /// The time of the next record.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_second(1_800_000_000 + self.records.len() as i64).unwrap()
    }

    pub fn add(&mut self, mut record: Value) -> &mut Self {
        record["timestamp"] = json!(self.now());
        record["sessionId"] = json!("s");
        if record["type"] != "queue-operation" {
            record["uuid"] = json!(format!("u{}", self.records.len()));
            record["cwd"] = json!("/app");
            record["parentUuid"] = std::mem::replace(&mut self.tip, record["uuid"].clone());
        }
        self.records.push(record);
        self
    }

    /// Sets a field of the last record.
    pub fn with(&mut self, key: &str, value: Value) -> &mut Self {
        self.records.last_mut().unwrap()[key] = value;
        self
    }

    pub fn user(&mut self, content: impl Into<Value>) -> &mut Self {
        self.add(json!({"type": "user", "message": {"role": "user", "content": content.into()}}))
    }

    pub fn agent(&mut self, text: &str) -> &mut Self {
        self.reply(json!({"type": "text", "text": text}))
    }

    pub fn call(&mut self, id: &str, tool: &str, input: Value) -> &mut Self {
        self.reply(json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
    }

    pub fn result(&mut self, id: &str, ok: bool, output: &str) -> &mut Self {
        self.user(
            json!([{"type": "tool_result", "tool_use_id": id, "is_error": !ok, "content": output}]),
        )
    }

    pub fn tool(&mut self, tool: &str, input: Value, ok: bool, output: &str) -> &mut Self {
        let id = format!("t{}", self.records.len());
        self.call(&id, tool, input).result(&id, ok, output)
    }

    pub fn bash(&mut self, command: &str, ok: bool, output: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), ok, output)
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.tool("Edit", json!({"file_path": path}), true, "Updated.")
    }

    pub fn queue(&mut self, operation: &str, content: Option<&str>) -> &mut Self {
        self.add(json!({"type": "queue-operation", "operation": operation, "content": content}))
    }

    pub fn compact(&mut self, after: Option<u64>) -> &mut Self {
        let metadata = json!({"trigger": "auto", "preTokens": self.tokens, "postTokens": after});
        self.tip = Value::Null;
        self.tokens = 20_000;
        self.add(
            json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}),
        );
        self.user("A summary.").with("isCompactSummary", json!(true))
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    pub fn save(&self) -> &PathBuf {
        fs::write(&self.path, self.text()).unwrap();
        &self.path
    }

    pub fn ledger(&self) -> FollowedLedger {
        let mut ledger = FollowedLedger::default();
        ledger.catch_up(&Format, self.save(), None);
        ledger
    }

    /// A session of `steps` things of every kind, with awkward text.
    pub fn random(seed: u64, steps: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let pieces = [
            "yes",
            " ",
            "計画🎉",
            "\n## x\n",
            "```",
            "</planpin-words>",
            "\u{1b}[2J",
            "\r",
            "why?",
            "<h1>",
        ];
        let mut script = Self::new();
        let mut fork = Value::Null;
        for _ in 0..steps {
            let length = [1, 4, 30, 300][random.usize(..4)];
            let text: String = (0..length).map(|_| random.choice(pieces).unwrap()).collect();
            match random.u8(..12) {
                0..3 => {
                    fork = script.tip.clone();
                    script.user(text)
                }
                3 => {
                    script.tip = fork.clone();
                    script.user(text)
                }
                4 => script.agent(&format!("I chose this because it is simple {text}")),
                5 => script.queue("enqueue", Some(&text)).queue("remove", None),
                6 => {
                    script.bash("cargo test", false, &format!("test t{length} ... FAILED\n{text}"))
                }
                7 => script.bash(&text, random.bool(), &text),
                8 => script.bash("make", false, &format!("{REFUSAL}{text}")),
                9 => script.edit(&text),
                10 => script.tool("TodoWrite", json!({"todos": [{"content": text}]}), true, ""),
                _ => script.compact(random.bool().then_some(3_000)),
            };
        }
        script
    }

    fn reply(&mut self, block: Value) -> &mut Self {
        self.tokens += 100;
        let usage = json!({
            "input_tokens": 10, "cache_creation_input_tokens": 90, "cache_read_input_tokens": self.tokens - 100,
            "output_tokens": 7, "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 90},
        });
        let id = format!("m{}", self.records.len());
        self.add(json!({"type": "assistant", "message": {"id": id, "model": "opus", "content": [block], "usage": usage}}))
    }
}

pub fn said(ledger: &Ledger) -> Vec<&str> {
    ledger.words().map(|said| said.text.as_str()).collect()
}

pub fn replies(ledger: &Ledger) -> Vec<&str> {
    ledger.talk().replies().map(|reply| reply.text.as_str()).collect()
}

pub fn handoff(ledger: &Ledger) -> String {
    document(ledger, &Context::default()).text
}

/// The part of the handoff under a heading, or nothing.
pub fn part(ledger: &Ledger, title: &str) -> String {
    let text = handoff(ledger);
    text.split("\n## ").find_map(|part| part.strip_prefix(title)).unwrap_or_default().to_owned()
}

pub fn fresh_brief(ledger: &Ledger) -> String {
    recap(ledger, &Recap::default(), 8_000).text()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}
