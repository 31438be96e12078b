//! Whose words are kept, and that each is kept once.

use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::FollowedLedger;
use planpin_core::ledger::{Kind, Ledger};
use serde_json::json;

use super::script::{REFUSAL, Script, replies, said};

fn questions(ledger: &Ledger) -> Vec<Option<&str>> {
    ledger.words().map(|said| said.question.as_deref()).collect()
}

#[test]
fn only_the_users_words_survive_compactions() {
    let mut script = Script::new();
    script.user(json!([
        {"type": "text", "text": "<ide_opened_file>a.rs</ide_opened_file>"},
        {"type": "image", "source": {}},
        {"type": "text", "text": "Add export."},
    ]));
    script.user("A skill's body").with("isMeta", json!(true)).compact(None);
    script.user("Find the parser").with("isSidechain", json!(true));
    script.user("Build done").with("origin", json!({"kind": "task-notification"}));
    script.bash("cat log", true, &format!("{REFUSAL}only a quotation"));
    script.compact(None).user("No new dependencies.");
    assert_eq!(said(&script.ledger()), ["Add export.", "No new dependencies."]);
}

#[test]
fn a_short_reply_keeps_its_question_each_time_it_is_said() {
    let mut script = Script::new();
    script.agent("Done. Shall I push?").user("yes").agent("Tag it too?").user("yes");
    script.agent("Which store?\n- **A)** SQLite\n- **B)** Files").user("B");
    let ledger = script.ledger();
    assert_eq!(said(&ledger), ["yes", "yes", "B"]);
    assert_eq!(
        questions(&ledger),
        ["Done. Shall I push?", "Tag it too?", "Which store? B) Files"].map(Some)
    );
}

#[test]
fn code_and_fragments_are_not_what_a_reply_answers() {
    let mut script = Script::new();
    script.agent("It reads:\n```\nlet a = b()?;\n```").user("fix it");
    script.agent("Filed.\nPriority: low").user("go on");
    script.agent("I would split the file.").user("do it");
    script.agent("What next?\nA) Tests\nB) Something else?").user("B) docs");
    assert_eq!(
        questions(&script.ledger()),
        [None, None, Some("I would split the file."), Some("What next? B) Something else?")]
    );
}

#[test]
fn answers_given_before_leaving_the_question_tool_are_kept() {
    let result = format!(
        "{REFUSAL}The user wants to clarify these questions.\n\n    Questions asked:\n\
         - \"Tabs?\"\n  Answer: Yes\n  User notes: not in YAML\n\
         - \"Width?\"\n  (No answer provided)\n\
         - \"Quotes?\"\n  (No answer provided)\n  User notes: ask Kim\n\n\
         Note: The user's next message may contain a correction."
    );
    let ledger = Script::new().tool("AskUserQuestion", json!({}), false, &result).ledger();
    assert_eq!(said(&ledger), ["Yes; not in YAML", "ask Kim"]);
    assert_eq!(questions(&ledger), ["Tabs?", "Quotes?"].map(Some));
}

#[test]
fn reasons_for_refusing_are_kept_with_what_was_refused() {
    let mut script = Script::new();
    let note = "\n\nNote: The user's next message may contain a correction.";
    script.bash("git push", false, &format!("{REFUSAL}not to main{note}"));
    script.tool("ExitPlanMode", json!({}), false, &format!("{REFUSAL}use a queue"));
    script.tool(
        "ExitPlanMode",
        json!({}),
        false,
        "User chose to stay in plan mode and continue planning",
    );
    let ledger = script.ledger();
    assert_eq!(said(&ledger), ["not to main", "use a queue"]);
    assert_eq!(questions(&ledger), ["Bash git push", "the proposed plan"].map(Some));
}

#[test]
fn answers_come_from_the_details_or_else_the_sentence() {
    let mut script = Script::new();
    let details = json!({"answers": {"Call it \"x\"?": "No"}, "annotations": {"Call it \"x\"?": {"notes": "too short"}}});
    script.tool("AskUserQuestion", json!({}), true, "").with("toolUseResult", details);
    let sentence = r#"User has answered your questions: "Tabs?"="Yes", "Width?"="4, "wide"". You can now continue."#;
    let ledger = script.tool("AskUserQuestion", json!({}), true, sentence).ledger();
    assert_eq!(said(&ledger), ["No; too short", "Yes", "4, \"wide\""]);
    assert_eq!(questions(&ledger), ["Call it \"x\"?", "Tabs?", "Width?"].map(Some));
}

#[test]
fn a_queued_message_appears_once_however_it_is_delivered() {
    let mut script = Script::new();
    let attachment = |text| json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}});
    script.queue("enqueue", Some("absorbed")).queue("remove", None);
    script
        .queue("enqueue", Some("attached"))
        .queue("remove", Some("attached"))
        .add(attachment("attached"));
    script.queue("enqueue", Some("taken back")).queue("popAll", Some("taken back"));
    script.queue("enqueue", Some("taken back too")).queue("popAll", None);
    script.queue("enqueue", Some("from a peer")).user("from a peer").with("isMeta", json!(true));
    script
        .queue("enqueue", Some("one"))
        .queue("enqueue", Some("two"))
        .queue("dequeue", None)
        .user("one\ntwo");
    let ledger = script.agent("Done.").user("absorbed").ledger();
    assert_eq!(said(&ledger), ["absorbed", "attached", "one\ntwo", "absorbed"]);
    assert_eq!(ledger.words().next().unwrap().kind, Kind::Queued);
}

#[test]
fn a_rewind_drops_its_branch_and_parallel_calls_drop_nothing() {
    let mut script = Script::new();
    script.user("Add export.").call("a", "Edit", json!({"file_path": "a.rs"}));
    let first_call = script.tip.clone();
    script.call("b", "Bash", json!({"command": "rm x"})).result(
        "b",
        false,
        &format!("{REFUSAL}keep x"),
    );
    script.tip = first_call;
    let fork = script.result("a", true, "").agent("Added.").tip.clone();
    script.user("Use a library.").agent("I chose csv-writer because it is small.").user("Go on.");
    script.tip = fork;
    let ledger = script.user("Do it by hand.").ledger();
    assert_eq!(said(&ledger), ["Add export.", "keep x", "Do it by hand."]);
    assert_eq!(replies(&ledger), ["Added."]);
}

#[test]
fn history_written_again_under_new_ids_counts_once() {
    let mut script = Script::new();
    script.user("Add export.").agent("Commit?").user("yes").agent("Done.");
    let once = script.ledger();
    let again =
        script.text().replace("\"u0", "\"v0").replace("\"u1", "\"v1").replace("\"u2", "\"v2");
    script.records.extend(again.lines().map(|line| line.parse::<serde_json::Value>().unwrap()));
    assert_eq!(script.ledger().context_history(), once.context_history());
    assert_eq!(said(&script.user("yes").ledger()), ["Add export.", "yes", "yes"]);
}

#[test]
fn reports_that_are_read_after_the_transcript_has_moved_on_add_nothing() {
    let mut script = Script::new();
    let mut reports = Vec::new();
    for text in ["Look.", "Go on."] {
        reports.push((text, script.now() + jiff::SignedDuration::from_millis(30)));
        script.user(text).agent("Anything else?");
    }
    let mut ledger = script.ledger();
    reports.into_iter().for_each(|(text, at)| ledger.note_prompt(&Format, text, at));
    assert_eq!(said(&ledger), ["Look.", "Go on."]);
}

#[test]
fn what_a_hook_reports_stands_in_until_the_transcript_has_it() {
    let mut script = Script::new();
    let mut ledger = script.agent("Push?").user("yes").agent("Pushed.").ledger();
    ledger.ledger.note_reply("Tag it?", script.now());
    for text in ["yes", "yes", "<task-notification>done</task-notification>"] {
        ledger.note_prompt(&Format, text, script.now());
    }
    assert_eq!(replies(&ledger).last(), Some(&"Tag it?"));
    assert_eq!(questions(&ledger), ["Push?", "Tag it?"].map(Some));

    ledger.catch_up(&Format, script.agent("Tag it?").user("yes").save(), None);
    ledger.note_prompt(&Format, "yes", script.now());
    assert_eq!(ledger, script.ledger());
}

#[test]
fn a_prompt_that_was_never_sent_goes_at_the_next_one() {
    let mut script = Script::new();
    let mut ledger = FollowedLedger::default();
    ledger.note_prompt(&Format, "Blocked by another hook.", script.now());
    ledger.catch_up(&Format, script.agent("Ready.").user("Sent.").save(), None);
    assert_eq!(said(&ledger), ["Sent."]);
}

#[test]
fn a_report_that_is_read_after_the_transcript_has_moved_on_adds_nothing() {
    let mut script = Script::new();
    let rewound = script.user("First.").now();
    let latest = script.agent("Ready.").user("Sent.").now();
    let mut ledger = script.ledger();
    ledger.note_prompt(&Format, "Rewound.", rewound);
    ledger.note_prompt(&Format, "Sent.", latest);
    assert_eq!(said(&ledger), ["First.", "Sent."]);
}

#[test]
fn a_chain_of_handoffs_loses_nothing_even_to_a_rewrite() {
    let first = Script::new().user("one").edit("a.rs").ledger();
    let mut second = FollowedLedger::continuing(&first);
    second.catch_up(&Format, Script::new().user("two").edit("b.rs").save(), None);
    let mut script = Script::new();
    let mut third = FollowedLedger::continuing(&second);
    third.catch_up(&Format, script.user("scrubbed").edit("c.rs").save(), None);
    script.records.clear();
    script.user("three").agent("A reply.").bash("make deploy", true, "");
    third.catch_up(&Format, script.save(), None);

    assert_eq!(said(&third), ["one", "two", "three"]);
    assert_eq!(third.work().files, ["a.rs", "b.rs"]);
    let own: Vec<_> =
        third.searchable().into_iter().map(|it| format!("{}: {}", it.kind, it.text)).collect();
    assert_eq!(own, ["said: three", "reply: A reply.", "command: make deploy"]);
}

#[test]
fn an_endless_session_keeps_its_opening_and_says_what_it_gave_up() {
    let mut script = Script::new();
    (0..3_010).for_each(|number| _ = script.user(format!("message {number}")));
    let ledger = script.ledger();
    let words = said(&ledger);
    assert_eq!((words.len(), words[0], words[2_999]), (3_000, "message 0", "message 3009"));
    assert_eq!(ledger.gaps(), ["The ledger is full, and gave up its oldest 10 messages."]);
}

#[test]
fn ids_and_times_that_tell_records_apart_badly_lose_no_words() {
    let texts = ["Use tabs in every file that is new.", "Use tabs in every file that is old."];
    let time = "2026-01-01T00:00:00Z";
    for fields in [
        json!({"uuid": null, "parentUuid": null, "timestamp": null}),
        json!({"uuid": "same", "parentUuid": null, "timestamp": time}),
        json!({"uuid": "", "parentUuid": ""}),
        json!({"parentUuid": "root"}),
    ] {
        let mut script = Script::new();
        script.user(texts[0]).agent("Done.").user(texts[1]).edit("a.rs");
        for record in &mut script.records {
            record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        }
        let ledger = script.ledger();
        assert_eq!((said(&ledger), ledger.work().files.len()), (texts.to_vec(), 1), "{fields}");
    }
    let mut script = Script::new();
    texts
        .iter()
        .for_each(|text| _ = script.user(*text).with("timestamp", json!(time)).agent("Done."));
    assert_eq!(said(&script.ledger()), texts);
}

#[test]
fn a_compaction_that_a_plugin_supplies_adds_no_words_and_no_work() {
    let mut script = Script::new();
    script.user("Add the header row.").edit("/app/a.rs").bash("cargo test", true, "ok");
    let before = script.agent("Added.").ledger();
    let originals = script.records.clone();
    script.compact(Some(200)).records.pop();
    script.user("A plugin's text.").with("rowSource", json!("hook"));
    script.agent("A plugin's reply.").with("rowSource", json!("hook"));
    // What is kept may start in the middle of a turn.
    for kept in [&originals[1..], &originals[..]] {
        for original in kept {
            script.add(original.clone()).with("copyOf", original["uuid"].clone());
            script.with("timestamp", original["timestamp"].clone());
        }
        let ledger = script.ledger();
        assert_eq!((said(&ledger), replies(&ledger)), (said(&before), vec!["Added."]));
        assert_eq!(ledger.work(), before.work());
        assert_eq!(ledger.compactions()[0].tokens_after, Some(200));
    }

    // A fork holds only what follows the compaction.
    script.records.drain(..originals.len());
    assert_eq!(said(&script.ledger()), ["Add the header row."]);
}
