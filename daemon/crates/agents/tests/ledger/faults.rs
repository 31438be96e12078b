//! Small transcripts, each of which once gave a misleading handoff or brief.

use std::path::Path;

use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::FollowedLedger;

use super::script::{assert_has, assert_lacks, fresh_brief, handoff, part, said};

fn read(name: &str) -> FollowedLedger {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ledger/transcripts");
    let mut ledger = FollowedLedger::default();
    ledger.catch_up(&Format, &folder.join(name).with_extension("jsonl"), None);
    assert_eq!(ledger.gaps(), [""; 0]);
    ledger
}

#[test]
fn an_answer_from_before_the_newest_request_is_marked_as_older() {
    assert_has(
        &fresh_brief(&read("stale-account")),
        &[
            "not answered yet. Recorded since it: 2 calls, files edited, no check run.",
            "older than the newest message: All done and committed.",
            "not yet answered in full:\n[2] now add vouchers",
        ],
    );
}

#[test]
fn a_fresh_brief_has_the_approved_plan() {
    let brief = fresh_brief(&read("approved-plan-missing"));
    assert_has(&brief, &["# Plan: Gift wrapping", "3. Print it on the packing slip"]);
}

#[test]
fn the_clients_note_of_a_background_task_is_not_the_users() {
    let ledger = read("task-json-as-user");
    assert_eq!(said(&ledger), ["get the checkout tests passing"]);
    assert_has(&part(&ledger, "Pending"), &["npm run dev (started in the background)"]);
}

#[test]
fn a_piped_check_is_judged_by_its_own_result_line() {
    let playwright = part(&read("playwright-failure-as-success"), "Checks");
    assert_has(&playwright, &["FAILED \"1 failed\"", "declines an expired card"]);
    assert_lacks(&playwright, &["after it had failed", "exit 0"]);
    assert_has(&part(&read("bun-failure-as-success"), "Checks"), &["FAILED \"29 fail\""]);

    let passing = part(&read("passing-run-as-failure"), "Checks");
    assert_has(&passing, &["120 pass / 0 fail"]);
    assert_lacks(&passing, &["FAILED"]);
}

#[test]
fn a_run_that_filters_its_error_away_fixes_nothing() {
    let text = handoff(&read("false-fixes"));
    assert_has(
        &text,
        &[
            "FAILED \"tests/a.test.ts(5,1)",
            "a later run showed no result",
            "gh release list (cancelled)",
        ],
    );
    assert_lacks(&text, &["after it had failed", "passed"]);
}

#[test]
fn the_agents_words_are_quoted_and_none_is_called_a_decision() {
    let ledger = read("reasons-are-keyword-hits");
    assert_has(&handoff(&ledger), &["Agent: I kept the price cache in memory because"]);
    assert_eq!(part(&ledger, "Decisions"), "");
}

#[test]
fn a_pasted_log_shrinks_even_when_there_is_room() {
    let brief = fresh_brief(&read("paste-fills-brief"));
    assert_has(&brief, &["works, but the console is full of this:", "147 more lines"]);
    assert!(brief.len() < 1_000, "{brief}");
}

#[test]
fn repeats_are_counted_and_a_command_run_once_is_not_listed() {
    let ledger = read("repeats-and-one-offs");
    for text in [handoff(&ledger), fresh_brief(&ledger)] {
        assert_eq!(text.matches("do we need tests for that?").count(), 1, "{text}");
        assert_has(&text, &["(said 5 times)"]);
        assert_lacks(&text, &["- git add"]);
    }
}

#[test]
fn commits_are_listed_if_the_user_made_them_or_git_was_quiet() {
    for name in ["commands-run-by-the-user", "quiet-commit"] {
        assert_eq!(read(name).work().commits, ["1a2b3c4 Add vouchers"]);
    }
}

#[test]
fn type_names_and_host_names_are_not_redacted() {
    let text = handoff(&read("false-redactions"));
    assert_has(&text, &["signingPrivateKey: Uint8Array", "abcdef.git.example.com"]);
}

#[test]
fn a_question_to_the_user_is_pending() {
    assert_has(
        &part(&read("next-steps-is-filler"), "Pending"),
        &["Shall I start on the admin page?"],
    );
}
