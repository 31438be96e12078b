//! Reading records that a test has written out by hand.

use std::fs;

use planpin_agents::transcript::FollowedLedger;
use planpin_core::handoff::{Context, Recap, Reset, document, recap};
use planpin_core::ledger::Ledger;
use serde_json::Value;

/// Reads the records in the format that their header shows. Reading them a line at a time, through
/// the stored form, must give the same handoff.
pub fn read(records: &[Value]) -> Ledger {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("any-name.jsonl");
    let mut text = String::new();
    let mut stepwise = FollowedLedger::default();
    for record in records {
        text += &format!("{record}\n");
        fs::write(&path, &text).unwrap();
        stepwise.catch_up(
            planpin_agents::of_transcript(&path).0.transcript().unwrap(),
            &path,
            None,
        );
        stepwise = serde_json::from_value(serde_json::to_value(stepwise).unwrap()).unwrap();
    }
    fs::write(&path, format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).unwrap();
    let (adapter, session) = planpin_agents::of_transcript(&path);
    assert_ne!(session.as_str(), "any-name");
    let mut whole = FollowedLedger::default();
    whole.catch_up(adapter.transcript().unwrap(), &path, None);
    assert_eq!(handoff(&stepwise), handoff(&whole));
    whole.ledger
}

pub fn handoff(ledger: &Ledger) -> String {
    document(ledger, &Context::default()).text
}

pub fn words(ledger: &Ledger) -> Vec<&str> {
    ledger.words().map(|said| said.text.as_str()).collect()
}

/// The user's words as a brief gives them after a compaction.
pub fn given_back(ledger: &Ledger) -> String {
    recap(ledger, &Recap { reset: Reset::Summarised(None), ..Recap::default() }, 5_000).words
}
