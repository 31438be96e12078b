//! What the agent gets back after a compaction, and what a plain /clear leaves out.

use serde_json::json;

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::{context, message};

#[test]
fn words_failing_tests_and_commands_follow_the_plan() {
    both(|world| {
        let session = world.talked("s", RULE);
        session.write_command("cargo test -p zip", Some("test zip::empty_year ... FAILED"));
        session.turn("Commit that.", 40_000);
        let brief = session.compact("A summary.");
        has(&brief, &["Stream the archive", "history, not a new request", RULE, "Commit that."]);
        has(&brief, &["cargo test -p zip → FAILED", "zip::empty_year"]);
        assert_eq!(brief.matches(RULE).count(), 1);
    });
}

#[test]
fn the_summariser_is_asked_to_keep_decisions_once_the_handoff_is_saved() {
    let world = World::new();
    let ran = world.talked("s", RULE).pre_compact("auto");
    has(&ran.out, &["decision with its reason", "rejected", "exact commands"]);
    assert!(world.stores(RULE).contains(&world.state().join("handoffs/s.md")));
}

#[test]
fn a_rule_outlives_five_compactions() {
    both(|world| {
        let session = world.talked("s", RULE);
        for round in 0..5 {
            let newest = format!("This is the request of round {round}.");
            session.turn(&newest, 180_000);
            has(&session.compact("A summary."), &[RULE, &newest]);
        }
    });
}

#[test]
fn without_precompact_the_words_come_and_the_handoff_is_current() {
    both(|world| {
        let session = world.talked("s", RULE);
        has(&session.finish_compaction("One."), &[RULE]);
        session.write_command("make release-notes", None);
        has(&session.finish_compaction("Two."), &["make release-notes", RULE]);
        assert!(world.stores("make release-notes").contains(&world.state().join("handoffs/s.md")));
    });
}

#[test]
fn a_prompt_that_the_transcript_lacks_is_shown_once_before_and_after_it_arrives() {
    both(|world| {
        let (session, late) = (world.talked("s", RULE), "Use the streaming writer instead.");
        session.prompt(late);
        has(&session.compact("One."), &[RULE, late]);
        session.write_user(late);
        assert_eq!(session.compact("Two.").matches(late).count(), 1);
    });
}

#[test]
fn with_no_transcript_the_prompts_remain_and_the_brief_says_what_is_missing() {
    both(|world| {
        let session = world.session("s");
        let prompts: Vec<_> =
            (0..12).map(|number| format!("Rule number {number} stands.")).collect();
        prompts.iter().for_each(|prompt| drop(session.prompt(prompt)));
        let brief = session.compact("A summary.");
        has(&brief, &prompts.iter().map(String::as_str).collect::<Vec<_>>());
        has(&brief, &["The transcript was not found."]);
    });
}

#[test]
fn a_background_tasks_report_is_not_the_users_words() {
    let world = World::new();
    let session = world.talked("s", RULE);
    session.prompt("<task-notification>\nThe linter has finished.</task-notification>");
    lacks(&session.compact("A summary."), "linter");
}

#[test]
fn too_many_words_keep_the_newest_and_the_handoffs_path() {
    let world = World::new();
    let session = world.talked("s", RULE);
    for number in 0..150 {
        session
            .write_user(format!("Request {number}: {}", "keep the columns aligned, ".repeat(20)));
    }
    let brief = session.compact("A summary.");
    assert!(brief.encode_utf16().count() <= 10_000);
    has(&brief, &["Stream the archive", "Request 149:", "are left out", "handoffs/s.md"]);
}

#[test]
fn one_session_never_gets_anothers_words() {
    both(|world| {
        world.talked("first", RULE);
        lacks(&world.talked("second", "Tidy the logging.").compact("A summary."), RULE);
    });
}

#[test]
fn a_subagents_compaction_gets_no_words_and_stores_nothing() {
    let world = World::new();
    let session = world.talked("s", RULE);
    let fields =
        json!({"agent_id": "a1", "source": "compact", "compact_summary": "The subagent's."});
    lacks(&context(&session.hook("SessionStart", fields.clone())), RULE);
    session.hook("PostCompact", fields);
    assert!(world.json(&["summary"])["summary"].is_null());
}

#[test]
fn a_plain_clear_gives_the_plan_and_only_the_handoffs_path() {
    both(|world| {
        let session = world.talked("old", RULE);
        let (next, output) = session.clear("new");
        has(&context(&output), &["Stream the archive", "handoffs/old.md"]);
        lacks(&context(&output), RULE);
        lacks(&message(&output), "handoff");
        next.turn("Something else entirely.", 30_000);
        lacks(&next.compact("A summary."), RULE);
    });
}

#[test]
fn summary_shows_its_nearest_line_to_each_decision_and_no_verdict() {
    both(|world| {
        has(&world.out(&["summary"]), &["No compaction summary"]);
        let session = world.talked("s", RULE);
        session.compact("We went on with the archive.");
        has(&world.out(&["summary"]), &["went on with", "No temporary files", "no line shares"]);
        let reversed = "We will use temporary files, as the disk is not read-only.";
        session.compact(&format!("We went on.\n{reversed}"));
        let shown = world.out(&["summary"]);
        has(&shown, &["plan     No temporary files", &format!("summary  {reversed}")]);
        lacks(&shown, "kept");
        assert_eq!(world.json(&["summary"])["decisions"][0]["nearest"], reversed);
    });
}
