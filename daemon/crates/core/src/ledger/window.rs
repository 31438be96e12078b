//! What is in the agent's context now, as far as an instant compaction needs to know it.

use serde::{Deserialize, Serialize};

use super::clip::{self, push_capped, take};
use super::item::MessageId;
use super::work::Skill;

/// More messages than an instant compaction keeps.
const MAX_MESSAGES: usize = 256;
const MAX_INSTRUCTIONS: usize = 10;
const MAX_INSTRUCTION_UNITS: usize = 24_000;
const MAX_PATH_UNITS: usize = 400;
const MAX_TOOLS: usize = 40;

/// Every list has its newest entry last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    messages: Vec<Position>,
    /// The files of instructions that the client gave for a part of the project, by path.
    pub instructions: Vec<Skill>,
    /// The tools whose definitions the agent loaded on demand.
    pub tools: Vec<String>,
}

/// Where one of the client's messages is in the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    id: MessageId,
    /// The place of its first item or, if it has none, of the next one.
    pub place: u64,
    /// It is part of the work since the last compaction.
    pub is_new: bool,
}

impl Window {
    /// `None` for a message that the transcript does not have yet, or that is long past.
    pub fn position(&self, id: MessageId) -> Option<Position> {
        self.messages.iter().rfind(|position| position.id == id).copied()
    }

    pub(super) fn message(&mut self, id: MessageId, is_new: bool, place: u64) {
        push_capped(&mut self.messages, Position { id, place, is_new }, MAX_MESSAGES);
    }

    pub(super) fn compaction(&mut self) {
        for position in &mut self.messages {
            position.is_new = false;
        }
    }

    pub(super) fn instruct(&mut self, path: &str, text: &str, place: u64) {
        let name = clip::line(path, MAX_PATH_UNITS);
        take(&mut self.instructions, |known| known.name == name);
        let file = Skill { name, text: clip::passage(text, MAX_INSTRUCTION_UNITS), place };
        push_capped(&mut self.instructions, file, MAX_INSTRUCTIONS);
    }

    pub(super) fn load_tool(&mut self, name: &str) {
        let name = clip::label(name);
        take(&mut self.tools, |known| *known == name);
        push_capped(&mut self.tools, name, MAX_TOOLS);
    }
}
