//! Reading a file that is growing, broken, moved or not a transcript at all.

use std::fs;
use std::time::Instant;

use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::{FollowedLedger, MAX_LINE_BYTES, conversation, last_reply};
use serde_json::json;

use super::script::{REFUSAL, Script, said};

fn read(content: impl AsRef<[u8]>) -> FollowedLedger {
    let script = Script::new();
    fs::write(&script.path, content).unwrap();
    let mut ledger = FollowedLedger::default();
    ledger.catch_up(&Format, &script.path, None);
    ledger
}

#[test]
fn reading_in_pieces_equals_reading_at_once() {
    for seed in 0..30 {
        let script = Script::random(seed, 60);
        let (whole, text) = (script.ledger(), script.text());
        let mut random = fastrand::Rng::with_seed(seed);
        let mut ends: Vec<_> = (0..8).map(|_| random.usize(..text.len())).collect();
        ends.extend([text.find('\n').unwrap(), text.len()]);
        ends.sort_unstable();
        let mut ledger = FollowedLedger::default();
        for end in ends {
            fs::write(&script.path, &text.as_bytes()[..end]).unwrap();
            ledger.catch_up(&Format, &script.path, None);
            ledger = serde_json::from_str(&serde_json::to_string(&ledger).unwrap()).unwrap();
        }
        assert_eq!(ledger, whole, "seed {seed}");
        assert!(!ledger.catch_up(&Format, &script.path, None));
    }
}

#[test]
fn line_ends_a_byte_order_mark_and_spacing_change_nothing() {
    let text = Script::new().user("one").user("two").text();
    let spaced = text.replace("\":", "\": ").replace('\n', "\r\n");
    for variant in
        [format!("\u{FEFF}{spaced}"), text.trim_end().to_owned(), text.replace('\n', "\n\n")]
    {
        let ledger = read(variant);
        assert_eq!((said(&ledger), ledger.gaps()), (vec!["one", "two"], vec![]));
    }
}

#[test]
fn half_a_character_does_not_cost_the_message() {
    let ledger = read(Script::new().user("cut § here").text().replace('§', "\\ud83d"));
    assert_eq!(said(&ledger)[0].replace('\u{FFFD}', ""), "cut  here");
}

#[test]
fn broken_and_oversized_lines_are_skipped_and_reported() {
    let [one, two] =
        ["one", "two"].map(|text| json!({"type": "user", "message": {"content": text}}));
    let huge = "x".repeat(MAX_LINE_BYTES + 1);
    let ledger =
        read(format!("{one}\n{{\"type\":\n{huge}\n{{\"message\":7}}\n{two}\n{{\"type\":\"us"));
    assert_eq!(said(&ledger), ["one", "two"]);
    assert_eq!(
        ledger.gaps(),
        [
            "The transcript ends in a half-written record, which was left out.",
            "The transcript has 1 line of broken JSON, skipped.",
            "The transcript has 1 line over 32 MB, skipped.",
        ]
    );
}

#[test]
fn another_format_is_called_unknown() {
    for content in [
        &b"{\"type\":\"response_item\",\"payload\":{\"role\":\"user\"}}\n"[..],
        b"{\"sessionId\":\"s\"}\n{\"type\":\"user\",\"content\":[{\"text\":\"hi\"}]}\n",
        b"\xff\xfe\x00binary\n",
    ] {
        let ledger = read(content);
        assert!(ledger.is_empty());
        assert_eq!(ledger.gaps(), ["The transcript is in an unknown format."]);
    }
}

#[test]
fn a_pipe_or_a_device_is_not_waited_on() {
    let script = Script::new();
    assert!(std::process::Command::new("mkfifo").arg(&script.path).status().unwrap().success());
    for path in [script.path.as_path(), "/dev/zero".as_ref()] {
        let mut ledger = FollowedLedger::default();
        ledger.catch_up(&Format, path, None);
        assert_eq!(ledger.gaps(), ["The transcript is not a readable file."]);
        assert_eq!(
            (last_reply(&Format, path), conversation(&Format, path, 100)),
            (None, String::new())
        );
    }
}

#[test]
fn a_transcript_that_vanishes_or_moves_loses_nothing() {
    let mut script = Script::new();
    let mut ledger = script.user("one").ledger();
    fs::remove_file(&script.path).unwrap();
    assert!(ledger.catch_up(&Format, &script.path, None));
    assert!(ledger.gaps()[0].contains("is gone"));

    script.path.set_file_name("moved.jsonl");
    ledger.catch_up(&Format, script.user("two").save(), None);
    let mut sequel = Script::new();
    ledger.catch_up(&Format, sequel.agent("Resumed.").agent("Ready.").user("three").save(), None);
    assert_eq!((said(&ledger), ledger.gaps()), (vec!["one", "two", "three"], vec![]));
}

#[test]
fn a_truncated_transcript_is_read_again() {
    let mut script = Script::new();
    let mut ledger = script.user("one").user("two").ledger();
    script.records.pop();
    ledger.catch_up(&Format, script.save(), None);
    assert_eq!(said(&ledger), ["one"]);
    assert!(ledger.gaps()[0].contains("rewritten"));
}

#[test]
fn a_missed_deadline_is_reported_and_made_up_later() {
    let script = Script::random(1, 20);
    let mut ledger = FollowedLedger::default();
    ledger.catch_up(&Format, script.save(), Some(Instant::now()));
    assert!(ledger.gaps()[0].contains("in time"));
    ledger.catch_up(&Format, &script.path, None);
    assert_eq!(ledger, script.ledger());
}

#[test]
fn a_ledger_from_another_release_is_readable() {
    let stored =
        r#"{"new":1,"ledger":{"talk":{"words":{"list":[{"text":"hi","kind":"dictated"}]}}}}"#;
    assert_eq!(said(&serde_json::from_str::<FollowedLedger>(stored).unwrap()), ["hi"]);
}

#[test]
fn no_part_of_a_secret_is_stored_wherever_it_appears() {
    let body = "Zq8".repeat(12);
    let key = format!("ghp_{body}");
    let mut script = Script::new();
    // Some of these copies straddle the point at which a long text is cut.
    let text = format!("{key} ").repeat(900);
    script
        .user(text.as_str())
        .agent(&format!("I use {key} because it is the only one. OK?"))
        .user("ok");
    script.bash(&format!("deploy {text}"), false, &format!("error: {text}\ntest {key} ... FAILED"));
    script.bash("git commit", true, &format!("[main 1234567] {key}")).edit(&key);
    script.bash("make", false, &format!("{REFUSAL}{key}"));
    script.tool("TodoWrite", json!({"todos": [{"content": key}]}), true, "");
    script.tool("ExitPlanMode", json!({}), true, "").with("toolUseResult", json!({"plan": key}));
    let mut ledger = script.ledger();
    ledger.note_prompt(&Format, &format!("https://example.com/pull/1?token={body}"), script.now());
    ledger.ledger.note_reply(&key, script.now());
    for stored in
        [serde_json::to_string(&ledger).unwrap(), conversation(&Format, &script.path, 100_000)]
    {
        assert!(stored.contains("[redacted]") && !stored.contains("Zq8"), "{stored}");
    }
}

#[test]
fn the_conversation_for_a_model_keeps_its_words_and_its_end_within_the_limit() {
    let mut script = Script::new();
    script.user("Add export.").bash("ls", true, "a.rs");
    for step in 0..200 {
        script.agent(&format!("Step {step} 計画"));
    }
    let cut = conversation(&Format, script.save(), 1_500);
    assert!(
        cut.contains("Add export.") && cut.contains("Left out") && cut.ends_with("Step 199 計画\n")
    );
    for limit in (0..700).step_by(37) {
        assert!(conversation(&Format, &script.path, limit).chars().count() <= limit);
    }
}

#[test]
fn a_gap_is_still_reported_after_a_handoff() {
    let ledger = FollowedLedger::continuing(&read("not a transcript\n"));
    assert_eq!(ledger.gaps(), ["An earlier session's transcript was not read in full."]);
}
