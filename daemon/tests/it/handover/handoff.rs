//! `planpin handoff` and its flags.

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::context;
use crate::sandbox::{PLANPIN, run};

#[test]
fn it_has_where_the_work_stands_and_then_the_conversation() {
    let world = World::new();
    world.talked("s", RULE).write_command("make dist", Some("error: no rule for dist"));
    let document = world.out(&["handoff"]);
    has(
        &document,
        &["Task and goal", RULE, "Decisions", "No temporary files", "Done so far", "main"],
    );
    has(&document, &["Checks", "make dist", "no rule for dist", "Pending", "step 2"]);
    has(&document, &["The conversation", RULE, "$ make dist (failed)"]);
}

#[test]
fn it_is_for_the_latest_session_in_which_something_was_said() {
    let world = World::new();
    world.talked("older", "Tidy the logging.");
    let session = world.talked("old", RULE);
    session.clear("new").0.write_user("<command-name>/clear</command-name>");
    has(&world.out(&["handoff"]), &[RULE]);
    has(&world.out(&["handoff", "--session", "older"]), &["Tidy the logging."]);
}

#[test]
fn using_up_an_offer_does_not_make_its_giver_the_latest_session() {
    let world = World::new();
    let session = world.talked("old", RULE);
    world.out(&["handoff", "--next"]);
    session.clear("new").0.prompt("Tidy the logging.");
    has(&world.out(&["handoff"]), &[RULE, "Tidy the logging."]);
}

#[test]
fn an_agent_that_asks_gets_its_own_session() {
    let world = World::new();
    world.talked("asker", RULE);
    world.talked("later", "Tidy the logging.");
    let ran =
        run(world.command(PLANPIN).arg("handoff").env("CLAUDE_CODE_SESSION_ID", "asker"), b"");
    has(&ran.out, &[RULE]);
}

#[test]
fn a_named_transcript_is_read_and_nothing_of_it_is_stored() {
    let world = World::new();
    world.session("unseen").write_user(RULE);
    has(&world.out(&["handoff", "--transcript", "../home/unseen.jsonl"]), &[RULE]);
    assert!(world.stores("unseen").is_empty());
}

#[test]
fn a_named_transcript_can_be_offered() {
    both(|world| {
        world.session("unseen").write_user(RULE);
        let said =
            world.out(&["handoff", "--transcript", "../home/unseen.jsonl", "--next", "--quiet"]);
        has(&said, &["handoffs/unseen.md", "start a new session"]);
        lacks(&said, "/clear");
        has(&world.session("next").start("startup"), &[RULE]);
    });
}

#[test]
fn a_missing_transcript_is_named_and_cannot_be_offered() {
    let world = World::new();
    let ran = world.planpin(&["handoff", "--transcript", "typo.jsonl"]);
    assert_eq!(ran.code, 0);
    has(&ran.out, &["The transcript was not found."]);
    has(&ran.err, &["typo.jsonl does not exist"]);
    has(
        &world.refusal(&["handoff", "--transcript", "typo.jsonl", "--next"]),
        &["nothing to hand over"],
    );
}

#[test]
fn with_no_session_it_points_to_doctor() {
    has(&World::new().refusal(&["handoff"]), &["no session has run", "planpin doctor"]);
}

#[test]
fn next_keeps_its_advice_out_of_the_document() {
    let world = World::new();
    world.talked("s", RULE);
    let ran = world.planpin(&["handoff", "--next"]);
    has(&ran.err, &["handoffs/s.md", "/clear or start a new session", "session s withdraws"]);
    lacks(&ran.out, "/clear");
}

#[test]
fn next_undoes_a_clear_that_the_user_regrets() {
    both(|world| {
        let session = world.talked("old", RULE);
        let (cleared, _) = session.clear("cleared");
        world.out(&["handoff", "--next"]);
        has(&context(&cleared.clear("new").1), &[RULE]);
    });
}

#[test]
fn the_first_step_of_a_plan_without_marks_is_not_called_the_next_one() {
    let world = World::new();
    world.write("PLAN.md", "# Export\n\n## Steps\n\n1. Add the model\n2. Add the view\n");
    world.talked("s", RULE);
    has(&world.out(&["status"]), &["First step: Add the model"]);
    has(&world.out(&["handoff"]), &["First step in the plan"]);
}
