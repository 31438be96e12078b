//! Who gets a handoff that is on offer, and for how long.

use planpin_core::event::EndReason;
use planpin_core::session::StartKind;
use planpin_core::sources::ModelAccount;

use crate::world::{Agent, BLOCK, FIRST, World, assert_silent, has};

/// A world in which the first session's handoff is on offer.
fn blocked() -> World {
    let mut world = World::new(BLOCK);
    world.talk(FIRST);
    assert!(world.is_blocked(FIRST));
    world
}

fn same_client(id: &'static str) -> Agent {
    Agent { id, ..FIRST }
}

fn other_client(id: &'static str) -> Agent {
    Agent { id, pid: 2, ..FIRST }
}

/// Starts a session, and says whether it is given the first one's handoff.
fn receives(world: &mut World, agent: Agent, kind: StartKind) -> bool {
    let told = world.start(agent, kind).messages.concat();
    let has_received = world.memory.sessions[&agent.id.into()].state.received.is_some();
    assert_eq!(told.contains("the handoff of session first"), has_received, "{told}");
    has_received
}

#[test]
fn a_clear_in_the_same_client_gets_it_and_one_in_another_does_not() {
    let mut world = blocked();
    assert!(!receives(&mut world, other_client("far"), StartKind::Clear));
    world.end(FIRST, EndReason::Clear);
    assert!(receives(&mut world, same_client("heir"), StartKind::Clear));
}

#[test]
fn another_terminal_gets_it_only_once_the_blocked_session_has_exited() {
    let mut world = blocked();
    assert!(!receives(&mut world, other_client("early"), StartKind::Startup));
    world.end(other_client("early"), EndReason::Clear);
    assert!(!receives(&mut world, other_client("cleared"), StartKind::Clear));
    world.end(FIRST, EndReason::Exit);
    assert!(receives(&mut world, other_client("late"), StartKind::Startup));
}

#[test]
fn a_client_that_was_killed_counts_as_exited() {
    let mut world = blocked();
    world.memory.dead_pids.push(FIRST.pid);
    assert!(receives(&mut world, other_client("heir"), StartKind::Startup));
}

#[test]
fn neither_an_unattended_start_nor_a_resume_gets_it() {
    let mut world = blocked();
    world.end(FIRST, EndReason::Exit);
    let unattended = Agent { attended: Some(false), ..other_client("routine") };
    assert!(!receives(&mut world, unattended, StartKind::Startup));
    assert!(!receives(&mut world, other_client("resumed"), StartKind::Resume));
}

#[test]
fn an_exit_without_a_block_offers_nothing() {
    let mut world = World::new(BLOCK);
    world.talk(FIRST);
    world.memory.handoffs.insert(FIRST.id.into(), world.now);
    world.end(FIRST, EndReason::Exit);
    assert!(!receives(&mut world, other_client("next"), StartKind::Startup));
}

#[test]
fn the_first_prompt_uses_it_up_and_a_start_alone_does_not() {
    let mut world = blocked();
    world.end(FIRST, EndReason::Exit);
    assert!(receives(&mut world, other_client("unused"), StartKind::Startup));
    world.end(other_client("unused"), EndReason::Exit);
    assert!(receives(&mut world, other_client("used"), StartKind::Startup));
    world.prompt(other_client("used"));
    assert!(!receives(&mut world, other_client("third"), StartKind::Startup));
}

#[test]
fn it_outlasts_a_second_clear_and_an_exit_without_a_prompt() {
    let mut world = blocked();
    world.end(FIRST, EndReason::Clear);
    assert!(receives(&mut world, same_client("unused"), StartKind::Clear));
    world.end(same_client("unused"), EndReason::Clear);
    assert!(receives(&mut world, same_client("again"), StartKind::Clear));
    world.end(same_client("again"), EndReason::Exit);
    assert!(receives(&mut world, other_client("next"), StartKind::Startup));
}

#[test]
fn it_lapses_after_an_hour() {
    let mut world = blocked();
    world.end(FIRST, EndReason::Exit);
    world.pass_minutes(59);
    has(&world.start(other_client("early"), StartKind::Startup).messages, "last active 59 min ago");
    world.pass_minutes(2);
    assert!(!receives(&mut world, other_client("late"), StartKind::Startup));
}

#[test]
fn it_lapses_when_its_session_goes_on_or_compacts() {
    let mut prompted = blocked();
    prompted.prompt(FIRST);
    let mut compacted = blocked();
    compacted.finish_compaction(FIRST);
    for mut world in [prompted, compacted] {
        world.end(FIRST, EndReason::Clear);
        assert!(!receives(&mut world, same_client("next"), StartKind::Clear));
    }
}

#[test]
fn a_handoff_that_is_no_longer_on_disk_is_not_given() {
    let mut world = blocked();
    world.end(FIRST, EndReason::Clear);
    world.memory.handoffs.clear();
    assert!(!receives(&mut world, same_client("next"), StartKind::Clear));
}

#[test]
fn a_models_account_reaches_the_heir_once_unless_it_was_written_long_after() {
    for (minutes, is_given) in [(1, true), (10, false)] {
        let mut world = blocked();
        let heir = same_client("heir");
        world.end(FIRST, EndReason::Clear);
        world.start(heir, StartKind::Clear);
        world.pass_minutes(minutes);
        world.memory.account = Some(ModelAccount { at: world.now, text: "Half done.".into() });
        assert_eq!(world.prompt(heir).context.concat().contains("Half done."), is_given);
        assert_silent(world.prompt(heir));
    }
}

#[test]
fn a_fork_knows_what_its_parent_knew() {
    let mut world = World::new("");
    world.talk(FIRST);
    world.add_step("Sign it");
    assert_silent(world.start(same_client("fork"), StartKind::Fork));
    has(&world.prompt(same_client("fork")).context, "Sign it");
}
