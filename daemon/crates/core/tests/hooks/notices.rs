//! News between briefs is told once.

use planpin_core::context::Capabilities;
use planpin_core::event::EndReason;
use planpin_core::session::StartKind;

use crate::world::{Agent, FIRST, World, assert_silent, has};

#[test]
fn each_change_to_the_plan_is_told_once_to_each_session() {
    let mut world = World::new("");
    let sessions = [FIRST, Agent { id: "second", pid: 2, ..FIRST }];
    for session in sessions {
        world.talk(session);
    }
    for step in ["Sign it", "Email it"] {
        world.add_step(step);
        for session in sessions {
            has(&world.prompt(session).context, step);
            assert_silent(world.prompt(session));
        }
    }
}

#[test]
fn a_change_that_a_brief_has_shown_is_no_news() {
    let mut world = World::new("");
    world.talk(FIRST);
    world.add_step("Sign it");
    has(&world.start(FIRST, StartKind::Compact).context, "Sign it");
    assert_silent(world.prompt(FIRST));
}

#[test]
fn a_removed_plan_is_told_once() {
    let mut world = World::new("");
    world.talk(FIRST);
    world.memory.plan = None;
    has(&world.prompt(FIRST).context, "no longer exists");
    assert_silent(world.prompt(FIRST));
}

#[test]
fn a_change_while_closed_waits_for_a_prompt_unless_no_prompt_event_will_come() {
    let mut world = World::new("");
    let capabilities = Capabilities { has_turn_events: false, ..FIRST.capabilities };
    let starts_only = Agent { id: "second", pid: 2, capabilities, ..FIRST };
    world.talk(FIRST);
    world.end(FIRST, EndReason::Exit);
    world.start(starts_only, StartKind::Startup);
    world.add_step("Sign it");
    assert_silent(world.start(FIRST, StartKind::Resume));
    has(&world.prompt(FIRST).context, "Sign it");
    has(&world.start(starts_only, StartKind::Resume).context, "Sign it");
}

#[test]
fn each_fault_in_the_config_is_told_to_the_user_once() {
    let mut world = World::new("");
    world.talk(FIRST);
    for problem in ["line 1 is wrong", "line 2 is wrong"] {
        world.config_problem = Some(problem);
        let response = world.prompt(FIRST);
        has(&response.messages, problem);
        assert!(response.context.is_empty());
        assert_silent(world.prompt(FIRST));
    }
}
