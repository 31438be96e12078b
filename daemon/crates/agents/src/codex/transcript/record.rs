//! One line of a Codex transcript, borrowed from the read buffer.

use jiff::Timestamp;
use planpin_core::ledger::Reply;
use planpin_core::ledger::item::{Compacted, Size};

use crate::transcript::json::Members;
use crate::transcript::scanner::Scanner;

#[derive(Default)]
pub(super) struct Record<'a> {
    head: Members<'a>,
    pub payload: Members<'a>,
    /// The payload's completed item.
    pub item: Members<'a>,
}

impl<'a> Record<'a> {
    /// `None` if the line is not JSON. JSON of another shape gives a record of no kind.
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut record = Self::default();
        let mut scanner = Scanner::new(line);
        scanner.object(|key, scanner| match key {
            "payload" => scanner.object(|key, scanner| match key {
                "item" => scanner.object(|key, scanner| record.item.read(key, scanner)),
                _ => record.payload.read(key, scanner),
            }),
            _ => record.head.read(key, scanner),
        })?;
        scanner.peek().is_none().then_some(record)
    }

    pub fn kind(&self) -> &'a str {
        self.head.get("type").name()
    }

    pub fn at(&self) -> Option<Timestamp> {
        self.head.get("timestamp").time()
    }

    /// A reply's id is the session's running total of tokens, so a repeated count has the same id.
    pub fn size(&self) -> Option<Size> {
        if self.kind() == "compacted" {
            return Some(Size::Compacted(Compacted::default()));
        }
        if self.payload.get("type").name() != "token_count" {
            return None;
        }
        let info = Members::of(self.payload.get("info"));
        let usage = info.get("last_token_usage");
        Some(Size::Usage(Reply {
            at: self.at(),
            id: info.get("total_token_usage").get("total_tokens").source().to_owned(),
            context_tokens: usage.get("input_tokens").number().filter(|&tokens| tokens > 0)?,
            output_tokens: usage.get("output_tokens").number().unwrap_or(0),
            ..Reply::default()
        }))
    }
}
