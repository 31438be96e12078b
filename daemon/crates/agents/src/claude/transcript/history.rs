//! Telling new records from history that is written again, and noticing a rewind.

use jiff::Timestamp;
use planpin_core::ledger::{MAX_REWIND_PROMPTS, push_capped};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::record::Record;
use crate::transcript::json::Json;

/// How many prompts are recognised when they are written again. The ledger holds no more.
const MAX_KNOWN_PROMPTS: usize = 3_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct History {
    /// The prompts since the last compaction.
    turns: Vec<Turn>,
    /// A hash of each prompt's time and words.
    prompts: Vec<u32>,
    /// The latest time on any message.
    newest: Option<Timestamp>,
    /// What `newest` was at the last compaction.
    compacted_through: Option<Timestamp>,
    /// The client is writing its history out again, and has not yet passed `newest`.
    replaying: bool,
}

/// Where a prompt hangs in the tree of records.
#[derive(Serialize, Deserialize)]
struct Turn {
    /// A hash of its parent's id, if that can show a rewind.
    parent: Option<u64>,
    /// A hash of its own id and its words.
    id: u64,
}

/// How a prompt relates to those before it.
pub(super) enum Step {
    Onward,
    Repeat,
    /// It replaces this many of the newest prompts.
    Rewind(usize),
}

impl History {
    /// Whether a record of this time is part of a replay.
    pub fn is_replayed(&self, at: Option<Timestamp>) -> bool {
        self.replaying && at <= self.newest
    }

    /// Whether the record is a message that was kept across a compaction, and was read before it.
    /// A forked transcript starts at the compaction, so there the copy is the only record.
    pub fn is_known_copy(&self, record: &Record, at: Option<Timestamp>) -> bool {
        record.is_copy() && at <= self.compacted_through
    }

    pub fn message(&mut self, at: Option<Timestamp>) {
        self.replaying = self.is_replayed(at);
        self.newest = self.newest.max(at);
    }

    pub fn compaction(&mut self) {
        self.turns.clear();
        self.compacted_through = self.newest;
    }

    /// A reply beside its prompt, not under it, shows that the ids do not form a tree.
    pub fn reply(&mut self, record: &Record) {
        if let Some(turn) = self.turns.last_mut()
            && turn.parent == hash(record.parent_uuid)
        {
            turn.parent = None;
        }
    }

    /// A second prompt under one parent replaces the first, with all that followed it.
    pub fn prompt(&mut self, record: &Record, at: Option<Timestamp>, text: &str) -> Step {
        let own = hash(record.uuid);
        let id = xxh3_64_with_seed(text.as_bytes(), own.unwrap_or_default());
        let has_known_id = own.is_some() && self.turns.iter().any(|turn| turn.id == id);
        // History that is written out again keeps its times, whatever its ids.
        let millisecond = at.unwrap_or_default().as_millisecond().cast_unsigned();
        let fingerprint = xxh3_64_with_seed(text.as_bytes(), millisecond) as u32;
        let is_old = at.is_some() && (at < self.newest || self.replaying);
        if has_known_id || (is_old && self.prompts.contains(&fingerprint)) {
            self.replaying = at.is_some();
            return Step::Repeat;
        }
        self.replaying = false;
        push_capped(&mut self.prompts, fingerprint, MAX_KNOWN_PROMPTS);

        // A record with no parent starts a new chain, which says nothing against the old one.
        let parent = own.and(hash(record.parent_uuid));
        let sibling = self.turns.iter().position(|turn| parent.is_some() && turn.parent == parent);
        let abandoned = sibling.map(|index| self.turns.split_off(index).len());
        push_capped(&mut self.turns, Turn { parent, id }, MAX_REWIND_PROMPTS);
        abandoned.map_or(Step::Onward, Step::Rewind)
    }
}

fn hash(id: Json) -> Option<u64> {
    (!id.name().is_empty()).then(|| xxh3_64(id.name().as_bytes()))
}
