//! A ledger on disk: one in format 1, and the size of any.

use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::FollowedLedger;
use serde_json::json;

use super::script::{Script, assert_has, handoff, part, said};

#[test]
fn format_1_opens_whole_without_its_transcript() {
    let text = |text: &str, minute: u8, place: u8| json!({"at": format!("2026-03-02T10:{minute:02}:00Z"), "text": text, "place": place});
    let stored = json!({
        "cursor": {"offset": 810, "familiar": true},
        "earlier": {
            "words": {"list": [text("Inherited words.", 1, 9)]},
            "reasons": [text("An inherited reason.", 2, 10)],
            "accounts": [text("An inherited account.", 3, 11)],
        },
        "session": {
            "words": {"list": [text("Own words.", 4, 1), text("B", 7, 5), text("Tabs", 7, 5)]},
            "agent": {"reasons": [text("An own reason.", 5, 2)], "report": text("A report.", 6, 3), "latest": text("The latest.", 8, 6)},
            "noted_reply": text("A noted reply.", 9, 6),
            "noted_prompts": {"list": [text("A noted prompt.", 10, 6)]},
            "work": {
                "files": [{"path": "edited.rs", "edits": 1}, {"path": "refused.rs", "edits": 0}],
                "commands": [{"text": "make deploy", "purpose": "other", "outcome": "ok"}],
                "mistakes": [{"subject": "make old", "error": "no rule", "fixed_by": "make new"}],
                "tasks": [{"text": "An open task", "status": "pending"}],
                "ids": ["ENG-12"], "commits": ["1a2b3c4 Draft"], "approved_plan": "An approved plan",
                "failing": [{"command": "cargo test", "folder": "/app", "tests": [{"name": "empty_year", "runner": "rust"}]}],
            },
            "usage": {"first_tokens": 20_000},
            "place": 6, "turns": [[1, 2, 1]],
        },
    });
    let mut script = Script::new();
    let mut ledger: FollowedLedger = serde_json::from_value(stored).unwrap();
    ledger.catch_up(&Format, &script.path, None);
    let whole = handoff(&ledger);
    assert_has(
        &whole,
        &["is gone", "edited.rs", "refused.rs", "make deploy (exit 0)", "no rule", "make new"],
    );
    assert_has(
        &whole,
        &["An open task", "ENG-12", "1a2b3c4 Draft", "An approved plan", "empty_year"],
    );
    let mut conversation = whole.split_once("<planpin-conversation>").unwrap().1;
    for text in [
        "Inherited words.",
        "An inherited reason.",
        "An inherited account.",
        "Own words.",
        "An own reason.",
        "A report.",
        ": B\n",
        "Tabs",
        "The latest.",
        "A noted reply.",
        "A noted prompt.",
    ] {
        conversation = conversation.split_once(text).expect(text).1;
    }
    assert_eq!(ledger.first_context_tokens(), Some(20_000));
    assert_eq!(serde_json::from_value::<FollowedLedger>(json!(ledger)).unwrap(), ledger);

    // The session goes on in another file.
    script.path.set_file_name("sequel.jsonl");
    script.bash("cargo test", true, "test result: ok. 1 passed; 0 failed");
    ledger.catch_up(&Format, script.save(), None);
    assert_has(&part(&ledger, "Checks"), &["after it had failed with \"empty_year\""]);
    assert_eq!(said(&ledger).len(), 5);
}

#[test]
fn a_ledger_stops_growing() {
    let mut script = Script::new();
    let mut ledger = FollowedLedger::default();
    let mut sizes = Vec::new();
    for round in 1..=2 {
        for step in 0..1_600 {
            script.agent(&format!("Step {round}{step:04}."));
            script.bash(&format!("make part_{round}{step:04}"), true, "fn a_name() {}");
        }
        ledger.catch_up(&Format, script.save(), None);
        sizes.push(serde_json::to_string(&ledger).unwrap().len());
    }
    assert!(sizes[1] < sizes[0] + sizes[0] / 20, "{sizes:?}");
}
