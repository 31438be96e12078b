//! Finds the prompts that a compaction kept, for a client that writes copies of those.

use planpin_core::ledger::item::{Item, Speech};
use planpin_core::ledger::{Kind, MAX_REWIND_PROMPTS, push_capped};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Hashes of the newest prompts and of the copies, oldest first.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prompts {
    said: Vec<u64>,
    copies: Vec<u64>,
}

impl Prompts {
    pub fn say(&mut self, text: String) -> Item {
        push_capped(&mut self.said, xxh3_64(text.as_bytes()), MAX_REWIND_PROMPTS);
        Item::Prompt(Speech::new(Kind::Typed, text))
    }

    pub fn was_said(&self, text: &str) -> bool {
        self.said.contains(&xxh3_64(text.as_bytes()))
    }

    pub fn rewind(&mut self, prompts: usize) -> Item {
        self.said.truncate(self.said.len().saturating_sub(prompts));
        Item::Rewind { prompts }
    }

    pub fn copy(&mut self, text: &str) {
        if self.was_said(text) {
            push_capped(&mut self.copies, xxh3_64(text.as_bytes()), MAX_REWIND_PROMPTS);
        }
    }

    /// Ends the copies, and tells how many of the newest prompts they hold.
    pub fn kept(&mut self) -> Item {
        let copies = std::mem::take(&mut self.copies);
        let pairs = self.said.iter().rev().zip(copies.iter().rev());
        Item::Kept { prompts: pairs.take_while(|(said, copy)| said == copy).count() }
    }
}
