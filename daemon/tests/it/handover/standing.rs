//! The brief after a summary, and which session a command means.

use serde_json::json;

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::{PLAN, Session, message};

/// Adds a tool call and its result to the transcript.
fn call(session: &Session, id: &str, tool: &str, input: serde_json::Value, output: &str) {
    let used = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
    session.append(&json!({"type": "assistant", "message": {"id": id, "content": [used]}}));
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
    session.append(&json!({"type": "user", "message": {"content": [result]}}));
}

fn set_tasks(session: &Session, id: &str, statuses: [&str; 2]) {
    let todos = json!([
        {"content": "Add the job", "status": statuses[0]},
        {"content": "Retry on failure", "status": statuses[1]},
    ]);
    call(session, id, "TodoWrite", json!({ "todos": todos }), "ok");
}

#[test]
fn the_work_comes_between_a_long_plans_next_step_and_its_rest() {
    let world = World::new();
    world.write("PLAN.md", format!("{PLAN}\n{}", "A remark on the design.\n\n".repeat(400)));
    let session = world.talked("s", RULE);
    set_tasks(&session, "t1", ["completed", "pending"]);
    let brief = session.compact("A summary.");
    has(
        &brief,
        &["Goal: let users", "Next: step 2", "Retry on failure", "No temporary files", RULE],
    );
    lacks(&brief, "Goal (line");
}

#[test]
fn a_message_that_the_summary_quotes_whole_is_only_marked() {
    both(|world| {
        let long = format!("Keep {}the end.", "every invoice of the year, ".repeat(8));
        let session = world.talked("s", &long);
        session.turn(RULE, 30_000);
        session.hook("PreCompact", json!({"trigger": "manual"}));
        let reply = format!("<summary>\nThe user said: {long}\n</summary>");
        let made = json!({"agent_id": "a", "agent_type": "", "last_assistant_message": reply});
        assert!(session.hook("SubagentStop", made).is_null());
        let brief = session.start("compact");
        has(&brief, &["(whole in the summary) Keep", RULE]);
        lacks(&brief, "the end.");
        // The next summary is not known, so nothing is taken to be in it.
        has(&session.compact("Another."), &["the end."]);
    });
}

#[test]
fn on_an_approved_plan_the_task_list_carries_the_progress() {
    let world = World::new();
    let session = world.talked("s", RULE);
    let draft =
        world.write(world.home.join("plans/mailer.md"), "# Mailer\n\n1. Queue it\n2. Send it\n");
    session.hook(
        "PostToolUse",
        json!({"tool_name": "ExitPlanMode", "tool_response": {"filePath": draft}}),
    );
    set_tasks(&session, "t1", ["completed", "in_progress"]);
    let brief = session.compact("A summary.");
    has(
        &brief,
        &["The task list has 1 of 2 done", "Retry on failure (in progress)", "Add the job"],
    );
    lacks(&brief, "Queue it");

    set_tasks(&session, "t2", ["completed", "completed"]);
    session.turn("Thanks.", 30_000);
    let status = world.out(&["status", "--session", "s"]);
    has(&status, &["mailer.md", "2 of 2 steps done"]);
    lacks(&status, "First step");
    lacks(&status, "fresh session");
    let line =
        Session { args: vec!["--status-line".into()], ..session.clone() }.send("", json!({}));
    assert_eq!(line.out, "tasks 2/2\n");
}

#[test]
fn a_job_beside_an_open_session_is_not_what_a_command_means() {
    let world = World::new();
    let person = world.talked("person", RULE);
    let job = world.other_client("job").with("CLAUDE_CODE_SESSION_ATTENDED", "0");
    job.start("startup");
    job.turn("Lint the tree.", 30_000);
    has(&world.out(&["handoff"]), &[RULE]);
    assert_eq!(world.json(&["status"])["cost"]["session"], "person");
    person.hook("SessionEnd", json!({"reason": "other"}));
    job.turn("Lint it again.", 30_000);
    has(&world.out(&["handoff"]), &["Lint it again."]);
}

#[test]
fn a_lapsed_offer_is_told_at_the_clear() {
    let world = World::new();
    let session = world.talked("s", RULE);
    world.out(&["handoff", "--next"]);
    world.pass_time(61);
    has(&message(&session.clear("new").1), &["lapsed after an hour", "--next --session s"]);
}

#[test]
fn recall_ranks_partial_matches_and_searches_replies_and_commands() {
    let world = World::new();
    let session = world.talked("s", "Use Redis for the sessions.");
    session.turn("Why is the build slow?", 30_000);
    session.turn("And why is the lint slow?", 30_000);
    call(&session, "c1", "Bash", json!({"command": "redis-cli ping"}), "PONG");
    let found = world.json(&["recall", "why", "redis?"]);
    let excerpts: Vec<_> =
        found["matches"].as_array().unwrap().iter().map(|it| &it["excerpt"]).collect();
    assert_eq!(excerpts.len(), 4, "{found}");
    assert!(
        excerpts[..2].iter().all(|it| it.to_string().to_lowercase().contains("redis")),
        "{found}"
    );
    has(
        &world.out(&["recall", "redis", "sessions"]),
        &["Use Redis", "(without: sessions)", "redis-cli"],
    );
}

#[test]
fn a_shortened_call_is_printed_in_full_even_after_a_handoff() {
    let world = World::new();
    world.config("handoff.budget = 4000");
    let session = world.talked("s", RULE);
    let rows: String = (0..2_000).map(|row| format!("row number {row}\n")).collect();
    call(&session, "c1", "Bash", json!({"command": "./dump"}), &rows);
    let handoff = world.out(&["handoff", "--next"]);
    assert!(handoff.chars().count() <= 4_000);
    lacks(&handoff, "row number 1000\n");
    session.clear("new").0.turn("Go on.", 30_000);
    has(
        &world.out(&["recall", "--call", "1"]),
        &["./dump", "row number 1000\n", "row number 1999"],
    );
    has(&world.refusal(&["recall", "--call", "9"]), &["the calls 1 to 1"]);
}
