//! Plans that are approved or rejected in plan mode, with the events that the client sends.

use std::path::PathBuf;

use super::*;
use crate::sandbox::Sandbox;

fn draft_path(session: &Session) -> PathBuf {
    session.sandbox.home.join(".claude/plans/brisk-otter.md")
}

/// Writes the draft and asks for approval, during the prompt with this id.
fn propose(session: &Session, name: &str, prompt_id: Option<&str>) {
    let path = session.sandbox.write(draft_path(session), plan(name));
    let call = |tool, input| json!({ "tool_name": tool, "tool_input": input, "permission_mode": "plan", "prompt_id": prompt_id });
    assert_eq!(
        session.hook("PostToolUse", call("Write", json!({ "file_path": path }))),
        Value::Null
    );
    assert_eq!(
        session.hook("PreToolUse", call("ExitPlanMode", json!({ "planFilePath": path }))),
        Value::Null
    );
}

fn approve(session: &Session) {
    let response = json!({ "filePath": draft_path(session) });
    let call = json!({ "tool_name": "ExitPlanMode", "tool_input": {}, "tool_response": response });
    assert_eq!(session.hook("PostToolUse", call), Value::Null);
}

fn on_an_approved_plan(sandbox: &Sandbox) -> Session<'_> {
    let session = started(sandbox, "a");
    propose(&session, "approved", Some("p1"));
    approve(&session);
    session
}

#[test]
fn an_approved_plan_takes_over_and_the_other_is_named() {
    let sandbox = Sandbox::planned();
    let brief = on_an_approved_plan(&sandbox).start("compact");
    // The client restores an approved plan itself.
    assert_has(&brief, &["brisk-otter.md, approved in plan mode"]);
    assert_lacks(&brief, &["Goal:"]);
    assert_has(&brief, &["approved in plan mode; PLAN.md was set aside."]);
}

#[test]
fn approval_with_clear_context_carries_the_plan_over() {
    let sandbox = Sandbox::planned();
    let first = started(&sandbox, "a");
    propose(&first, "approved", Some("p1"));
    first.hook("SessionEnd", json!({ "reason": "clear", "prompt_id": "p1" }));
    let second = session(&sandbox, "b");
    assert_on(&second.start("clear"), "approved");
    assert_on(&second.start("compact"), "approved");
}

#[test]
fn a_rejected_plan_is_never_taken_up() {
    // The first turn after "clear context" has no prompt id.
    for prompt_id in [Some("p1"), None] {
        let sandbox = Sandbox::planned();
        let session = started(&sandbox, "a");
        propose(&session, "rejected", prompt_id);
        let (_, brief) = clear(&session, "b");
        assert_has(&brief, &["Stream the archive"]);
        assert_lacks(&brief, &["ship rejected", "brisk-otter"]);
    }
}

#[test]
fn a_draft_in_the_projects_own_plans_folder_waits_for_approval() {
    let sandbox = Sandbox::planned();
    let session = started(&sandbox, "a");
    let input = json!({ "file_path": sandbox.write("docs/plans/draft.md", plan("draft")) });
    session.hook(
        "PostToolUse",
        json!({ "tool_name": "Write", "tool_input": input, "permission_mode": "plan" }),
    );
    assert_has(&session.start("compact"), &["Stream the archive"]);
}

#[test]
fn a_rejected_rewrite_of_an_approved_plan_is_not_shown() {
    let sandbox = Sandbox::planned();
    let session = on_an_approved_plan(&sandbox);
    propose(&session, "second thoughts", Some("p2"));
    assert_eq!(prompt(&session), "");
    let brief = session.start("compact");
    assert_has(&brief, &["brisk-otter.md", "the new text is not approved", "Its earlier text was"]);
    assert_lacks(&brief, &["second thoughts"]);
    propose(&session, "third thoughts", Some("p3"));
    approve(&session);
    assert_has(&context(&session.hook("SubagentStart", json!({}))), &["ship third thoughts."]);
}

#[test]
fn an_ordinary_clear_names_a_plan_that_only_plan_mode_holds() {
    let sandbox = Sandbox::planned();
    let session = on_an_approved_plan(&sandbox);
    write(&session, draft_path(&session), &plan("approved").replace("[ ]", "[>]"));
    let (_, brief) = clear(&session, "b");
    assert_has(&brief, &["Stream the archive", draft_path(&session).to_str().unwrap()]);
    assert_lacks(&brief, &["ship approved"]);
}

#[test]
fn saving_an_approved_plan_replaces_a_blank_template_and_gives_way_to_the_next_plan() {
    let sandbox = Sandbox::with_repo();
    sandbox.planpin(&["init"]);
    on_an_approved_plan(&sandbox);
    assert_has(&sandbox.planpin(&["use", "--save"]).out, &["saved as PLAN.md"]);
    assert_on(&startup_brief(&sandbox), "approved");

    assert_eq!(sandbox.planpin(&["use", "--save", "docs/design.md"]).code, 0);
    write(&started(&sandbox, "later"), "PLAN.md", &plan("the next task"));
    assert_on(&session(&sandbox, "newest").start("startup"), "the next task");
}
