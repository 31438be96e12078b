//! A plan that the user or the session took up always comes back.

use super::*;
use crate::sandbox::Sandbox;

const IMPORT: &str =
    "# Import\n\nGoal: ship the importer.\n\n- [ ] 1. Parse rows\n- [ ] 2. Save them\n";
const SEARCH: &str = "# Search\n\nGoal: ship the search.\n\n- [ ] 1. Index titles\n";

fn said(session: &Session, prompt: &str) -> String {
    context(&session.hook("UserPromptSubmit", json!({ "prompt": prompt })))
}

#[test]
fn an_old_plan_is_the_sessions_own_once_a_prompt_names_it() {
    for (path, prompt) in [
        ("PLAN.md", "Carry on with @PLAN.md, please"),
        ("docs/plans/export.md", "/execute-plan docs/plans/export.md"),
        ("notes/export-plan.md", "See @notes/export-plan.md#L1-3"),
    ] {
        let sandbox = Sandbox::with_repo();
        commit_long_ago(&sandbox, path, &plan("the old one"), 100 * 24);
        let session = started(&sandbox, "a");
        assert_eq!(said(&session, prompt), "");
        assert_on(&session.start("compact"), "the old one");
        assert_lacks(&startup_brief(&sandbox), &["Goal:"]);
    }
}

#[test]
fn other_files_and_several_plans_in_a_prompt_are_not_taken_up() {
    let sandbox = Sandbox::with_repo();
    for path in ["README.md", "examples/plan.md", "docs/plans/a.md", "docs/plans/b.md"] {
        commit_long_ago(&sandbox, path, &plan(path), 100 * 24);
    }
    let session = started(&sandbox, "a");
    said(&session, "Read @README.md and @examples/plan.md, and not docs/plans/a.md");
    said(&session, "Compare @docs/plans/a.md with @docs/plans/b.md");
    assert_lacks(&session.start("compact"), &["Goal:"]);
}

#[test]
fn a_found_plan_that_the_session_edits_outlives_the_limits() {
    let sandbox = Sandbox::planned();
    let editor = started(&sandbox, "a");
    let reader = started(&sandbox, "b");
    write(&editor, "PLAN.md", &format!("{PLAN}\nEdited.\n"));
    (0..12).for_each(|_| sandbox.commit("Work"));
    assert_has(&editor.start("compact"), &["Stream the archive"]);
    assert_lacks(&reader.start("compact"), &["Stream the archive"]);
}

#[test]
fn a_session_gets_its_own_plan_back_when_another_replaces_the_file() {
    for is_told_at_a_prompt in [true, false] {
        let sandbox = Sandbox::with_repo();
        let first = started(&sandbox, "a");
        let second = started(&sandbox, "b").with("CLAUDE_PID", "1");
        write(&first, "PLAN.md", IMPORT);
        write(&second, "PLAN.md", SEARCH);
        let output = if is_told_at_a_prompt {
            first.hook("UserPromptSubmit", json!({ "prompt": "Go on." }))
        } else {
            first.hook("SessionStart", json!({ "source": "compact" }))
        };
        assert_on(&context(&output), "the importer");
        assert_has(&context(&output), &["with a different plan", "own last version"]);
        assert_has(&message(&output), &["another session has replaced PLAN.md"]);

        write(&second, "PLAN.md", &SEARCH.replace("[ ]", "[x]"));
        assert_eq!(first.hook("UserPromptSubmit", json!({ "prompt": "Go on." })), Value::Null);
        assert_on(&first.start("compact"), "the importer");
        assert_on(&second.start("compact"), "the search");
        planpin_in(&first, &["use", "PLAN.md"]);
        assert_on(&first.start("compact"), "the search");
    }
}

#[test]
fn with_no_stored_words_the_other_sessions_plan_is_still_not_given() {
    let sandbox = Sandbox::with_repo();
    sandbox.config("store_words = false");
    let first = started(&sandbox, "a");
    write(&first, "PLAN.md", IMPORT);
    write(&started(&sandbox, "b"), "PLAN.md", SEARCH);
    let brief = first.start("compact");
    assert_has(&brief, &["another session has replaced it", "no copy"]);
    assert_lacks(&brief, &["Goal:"]);
}

#[test]
fn another_sessions_tick_and_the_users_rewrite_are_changes_to_follow() {
    let sandbox = Sandbox::with_repo();
    let first = started(&sandbox, "a");
    write(&first, "PLAN.md", IMPORT);
    write(&started(&sandbox, "b"), "PLAN.md", &IMPORT.replacen("[ ]", "[x]", 1));
    assert_has(&prompt(&first), &["has changed on disk", "[x] 1. Parse rows"]);
    sandbox.write("PLAN.md", SEARCH);
    assert_has(&prompt(&first), &["has changed on disk"]);
    assert_on(&first.start("compact"), "the search");
}
