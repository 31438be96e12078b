//! Codex's transcripts. New ones tell what happened in completed items, and old ones in events of
//! other names. Both also hold the model's own calls.

mod output;
mod reader;
mod record;
mod tools;

use planpin_core::ledger::Kind;
use planpin_core::ledger::item::{Size, Speech};
use serde::Deserialize;

use self::reader::RecordReader;
use self::record::Record;
use crate::transcript::{Reader, TranscriptFormat};

/// How the texts start that the client or its host sends as prompts.
const CLIENT_OPENINGS: &[&str] = &[
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<user_action>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<recommended_plugins>",
    "<skill>",
    "<hook_prompt",
    "<heartbeat>",
];
/// An editor puts its open files in front of this heading.
const REQUEST_HEADING: &str = "\n## My request for Codex:";

pub struct Format;

impl TranscriptFormat for Format {
    fn reader(&self, state: &serde_json::Value) -> Box<dyn Reader> {
        Box::new(RecordReader::deserialize(state).unwrap_or_default())
    }

    fn speech(&self, prompt: &str) -> Option<Speech> {
        spoken(prompt).map(|text| Speech::new(Kind::Typed, text.to_owned()))
    }

    fn session_in(&self, first_line: &str) -> Option<String> {
        let record = Record::parse(first_line)?;
        let id = record.payload.get("id").name();
        (record.kind() == "session_meta" && !id.is_empty()).then(|| id.to_owned())
    }

    fn size(&self, line: &str) -> Option<Size> {
        Record::parse(line)?.size()
    }
}

/// The user's part of a prompt, if there is any.
fn spoken(prompt: &str) -> Option<&str> {
    let mut text = prompt.trim();
    if text.starts_with("# ")
        && let Some((_, request)) = text.split_once(REQUEST_HEADING)
    {
        text = request.trim();
    }
    let is_clients = CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening));
    (!text.is_empty() && !is_clients).then_some(text)
}
