//! When a brief is given, and to whom.

use planpin_core::context::Capabilities;
use planpin_core::event::{EndReason, HookEvent, TurnEnd};
use planpin_core::session::StartKind;

use crate::memory::PLAN_PATH;
use crate::world::{Agent, FIRST, World, assert_silent, has, prompt, start};

const STEP: &str = "Stream the archive";
const BRIEFED_AT_PROMPT: Agent = Agent {
    capabilities: Capabilities {
        briefs_at_prompt: true,
        has_ledger: false,
        has_cache_prices: false,
        ..FIRST.capabilities
    },
    ..FIRST
};

#[test]
fn a_start_with_an_empty_context_is_briefed_and_has_its_plan_watched() {
    for kind in [StartKind::Startup, StartKind::Clear, StartKind::Compact] {
        let mut world = World::new("");
        let response = world.start(FIRST, kind);
        has(&response.context, STEP);
        assert_eq!(response.watch, Some(PLAN_PATH.into()));
        assert_silent(world.prompt(FIRST));
    }
}

#[test]
fn a_conversation_that_still_holds_its_brief_gets_no_other() {
    for kind in [StartKind::Resume, StartKind::Fork] {
        let mut world = World::new("");
        world.talk(FIRST);
        assert_silent(world.start(FIRST, kind));
        assert_silent(world.prompt(FIRST));
    }
}

#[test]
fn a_subagent_is_told_of_the_plan_and_changes_nothing_in_its_parent() {
    let mut world = World::new("");
    world.talk(FIRST);
    world.add_step("Sign it");
    let subagent = Agent { is_subagent: true, ..FIRST };
    for event in [HookEvent::SubagentStart, start(StartKind::Compact)] {
        let decision = world.decide(subagent, &event);
        has(&decision.response.context, "No temporary files");
        assert!(decision.events.is_empty() && decision.effects.is_empty(), "{decision:?}");
    }
    for event in [
        prompt("Look at the tests."),
        HookEvent::TurnEnd(TurnEnd::default()),
        HookEvent::BeforeCompact { is_manual: false },
        HookEvent::End { reason: EndReason::Exit, prompt_id: None },
    ] {
        let decision = world.decide(subagent, &event);
        assert!(decision.events.is_empty() && decision.effects.is_empty(), "{decision:?}");
        assert_silent(decision.response);
    }
}

#[test]
fn a_brief_that_waits_for_a_prompt_comes_with_the_first_one_only() {
    let mut world = World::new("");
    assert_silent(world.start(BRIEFED_AT_PROMPT, StartKind::Startup));
    has(&world.prompt(BRIEFED_AT_PROMPT).context, STEP);
    assert_silent(world.prompt(BRIEFED_AT_PROMPT));
    world.start(BRIEFED_AT_PROMPT, StartKind::Resume);
    assert_silent(world.prompt(BRIEFED_AT_PROMPT));
}

#[test]
fn a_session_that_is_resumed_before_its_first_prompt_is_still_briefed_at_it() {
    let mut world = World::new("");
    world.start(BRIEFED_AT_PROMPT, StartKind::Startup);
    world.start(BRIEFED_AT_PROMPT, StartKind::Resume);
    has(&world.prompt(BRIEFED_AT_PROMPT).context, STEP);
}

#[test]
fn each_compaction_that_only_the_transcript_shows_brings_one_brief() {
    let mut world = World::new("");
    world.talk(BRIEFED_AT_PROMPT);
    for offset in [100, 200] {
        world.memory.compactions.push(offset);
        has(&world.prompt(BRIEFED_AT_PROMPT).context, STEP);
        assert_silent(world.prompt(BRIEFED_AT_PROMPT));
    }
}
