//! Which compaction is blocked.

use planpin_core::event::HookEvent;

use crate::world::{Agent, BLOCK, FIRST, World, assert_silent};

#[test]
fn each_manual_compaction_is_blocked_once() {
    let mut world = World::new(BLOCK);
    world.talk(FIRST);
    for _ in 0..2 {
        let response = world.send(FIRST, HookEvent::BeforeCompact { is_manual: true });
        assert!(response.block.unwrap().contains("/handoffs/first.md"));
        assert_silent(world.send(FIRST, HookEvent::BeforeCompact { is_manual: true }));
        world.finish_compaction(FIRST);
    }
}

#[test]
fn an_automatic_compaction_saves_the_handoff_and_leaves_the_block_for_a_manual_one() {
    let mut world = World::new(BLOCK);
    world.talk(FIRST);
    assert_eq!(world.send(FIRST, HookEvent::BeforeCompact { is_manual: false }).block, None);
    assert_eq!(world.memory.handoffs.len(), 1);
    assert!(world.is_blocked(FIRST));
}

#[test]
fn only_a_session_known_to_be_attended_is_blocked() {
    for attended in [Some(false), None] {
        let mut world = World::new(BLOCK);
        let agent = Agent { attended, ..FIRST };
        world.talk(agent);
        assert!(!world.is_blocked(agent), "{attended:?}");
    }
}

#[test]
fn a_subagent_is_never_blocked_and_does_not_use_its_parents_turn() {
    let mut world = World::new(BLOCK);
    world.talk(FIRST);
    assert!(!world.is_blocked(Agent { is_subagent: true, ..FIRST }));
    assert!(world.is_blocked(FIRST));
}

#[test]
fn a_handoff_that_cannot_be_saved_is_neither_offered_nor_blocked_for() {
    let mut world = World::new(BLOCK);
    world.talk(FIRST);
    world.can_save_handoff = false;
    assert!(!world.is_blocked(FIRST));
    let state = &world.memory.sessions[&FIRST.id.into()].state;
    assert_eq!((state.open_offer(world.now), state.handoff.words), (None, None));
}

#[test]
fn with_no_words_stored_there_is_no_handoff_and_no_block() {
    let mut world = World::new(&format!("store_words = false\n{BLOCK}"));
    world.talk(FIRST);
    assert!(!world.is_blocked(FIRST));
    assert!(world.memory.handoffs.is_empty() && world.memory.seen_plans.is_empty());
}
