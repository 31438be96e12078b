//! A plan that was only found is injected while it is live, and otherwise takes one line.

use super::*;
use crate::sandbox::Sandbox;

const ANNOUNCEMENT: &str =
    "planpin: the plan is PLAN.md, 1 of 3 steps done. `planpin use --none` sets it aside.";

fn days_old(days: i64) -> Sandbox {
    let sandbox = Sandbox::with_repo();
    commit_long_ago(&sandbox, "PLAN.md", PLAN, days * 24);
    sandbox
}

#[test]
fn an_old_plan_takes_one_line_and_reaches_no_subagent_or_handoff() {
    let sandbox = days_old(330);
    // A clone gives the file today's time.
    sandbox.write("PLAN.md", PLAN);
    let session = session(&sandbox, "a");
    let output = session.hook("SessionStart", json!({ "source": "startup" }));
    let line = "Not taken as this session's plan: PLAN.md (\"Plan: invoice archive\"), last changed 330 days ago.";
    assert_has(&context(&output), &[line]);
    assert_lacks(&context(&output), &["Stream the archive", "No plan file"]);
    assert_eq!((message(&output), prompt(&session), bash(&session, "ls")), Default::default());
    assert_eq!(session.hook("SubagentStart", json!({ "agent_id": "x" })), Value::Null);
    assert_lacks(&sandbox.planpin(&["handoff"]).out, &["PLAN.md", "temporary files"]);
    assert_lacks(&session.start("compact"), &["Stream the archive"]);
    assert_has(&sandbox.planpin(&["status"]).out, &["`planpin use FILE`", "330 days ago"]);
    assert_eq!(sandbox.planpin(&["check"]).code, 1);

    sandbox.planpin(&["use", "PLAN.md"]);
    assert_has(&startup_brief(&sandbox), &["Stream the archive"]);
}

#[test]
fn the_limits_are_fourteen_days_and_ten_commits_unless_they_are_set() {
    assert_has(&startup_brief(&days_old(13)), &["Stream the archive"]);
    let sandbox = days_old(15);
    assert_lacks(&startup_brief(&sandbox), &["Stream the archive"]);
    sandbox.config("plan.live_days = 20");
    (0..10).for_each(|_| sandbox.commit("Other work"));
    assert_has(&startup_brief(&sandbox), &["Stream the archive"]);
    sandbox.commit("One more");
    assert_has(&startup_brief(&sandbox), &["15 days ago, with more than 10 commits since."]);
    sandbox.config("plan.live_days = 20\nplan.live_commits = 11");
    assert_has(&startup_brief(&sandbox), &["Stream the archive"]);
}

#[test]
fn a_finished_plan_gives_way_to_the_next_name() {
    let sandbox = Sandbox::with_repo();
    sandbox.write(".claude/PLAN.md", "# Old work\n\n- [x] Build it\n");
    assert_has(&startup_brief(&sandbox), &[".claude/PLAN.md (\"Old work\"), finished, last"]);
    sandbox.write("PLAN.md", plan("the live one"));
    let brief = startup_brief(&sandbox);
    assert_on(&brief, "the live one");
    assert_lacks(&brief, &["Old work"]);
}

#[test]
fn a_dormant_plan_that_the_user_revives_is_introduced_once() {
    let sandbox = days_old(100);
    let session = started(&sandbox, "a");
    sandbox.write("PLAN.md", format!("{PLAN}\nRevived.\n"));
    let output = session.hook("UserPromptSubmit", json!({ "prompt": "Go on." }));
    assert_has(&context(&output), &["plan is now PLAN.md", "Revived."]);
    assert_eq!((message(&output).as_str(), prompt(&session).as_str()), (ANNOUNCEMENT, ""));
}

#[test]
fn the_user_sees_one_line_at_a_start_unless_that_is_turned_off() {
    let sandbox = Sandbox::planned();
    let shown =
        |id| message(&session(&sandbox, id).hook("SessionStart", json!({ "source": "startup" })));
    assert_eq!(shown("a"), ANNOUNCEMENT);
    sandbox.config("[plan]\nannounce = false\n");
    assert_eq!(shown("b"), "");
}

#[test]
fn use_none_sets_the_plan_aside_until_a_session_writes_one() {
    let sandbox = Sandbox::planned();
    let running = started(&sandbox, "a").with("PLANPIN_PLAN", "PLAN.md");
    prompt(&running);
    assert_eq!(sandbox.planpin(&["use", "--none"]).code, 0);
    assert_has(&prompt(&running), &["PLAN.md is no longer this session's plan", "--none"]);
    assert_eq!(prompt(&running), "");
    assert_lacks(&running.start("compact"), &["Stream the archive"]);
    assert_lacks(&startup_brief(&sandbox), &["Stream the archive"]);

    write(&started(&sandbox, "b"), "PLAN.md", &plan("new work"));
    assert_on(&session(&sandbox, "c").start("startup"), "new work");
}

#[test]
fn a_choice_belongs_to_its_branch() {
    let sandbox = Sandbox::planned();
    sandbox.write("main.md", plan("main"));
    sandbox.write("side.md", plan("side"));
    sandbox.planpin(&["use", "main.md"]);
    let running = started(&sandbox, "a");
    sandbox.git(&["switch", "-qc", "side"]);
    assert_on(&running.start("compact"), "main");
    assert_has(&clear(&running, "b").1, &["Stream the archive"]);
    sandbox.planpin(&["use", "side.md"]);
    assert_on(&session(&sandbox, "c").start("startup"), "side");
    sandbox.git(&["switch", "-q", "main"]);
    assert_on(&session(&sandbox, "d").start("startup"), "main");
}
