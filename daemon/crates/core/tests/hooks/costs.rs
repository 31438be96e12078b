//! When the user is warned of a cost, and when a prompt is held.

use planpin_core::context::Capabilities;
use planpin_core::decision::Response;
use planpin_core::event::{CacheReport, HookEvent, ModelSwitch, Prompt, Start, TurnEnd};
use planpin_core::ledger::Reply;
use planpin_core::session::StartKind;

use crate::world::{Agent, FIRST, World, assert_silent, has};

const HOLD: &str = "[cost]\nhold_prompt = true\n";
const MODEL: &str = "claude-opus-5-5";

/// Ends a turn on a context of this size, cached for five minutes, with nothing scheduled.
pub fn reply(world: &mut World, agent: Agent, tokens: u64) {
    world.memory.last_reply = Some(Reply {
        at: Some(world.now),
        id: world.now.to_string(),
        model: MODEL.to_owned(),
        context_tokens: tokens,
        cache_ttl_secs: Some(300),
        ..Reply::default()
    });
    let end = TurnEnd { nothing_scheduled: true, ..TurnEnd::default() };
    world.send(agent, HookEvent::TurnEnd(end));
}

/// A world whose one session has been idle for 90 minutes, on 180,000 tokens.
pub fn cold(config: &str, agent: Agent) -> World {
    let mut world = World::new(config);
    world.talk(agent);
    reply(&mut world, agent, 180_000);
    world.pass_minutes(90);
    world
}

fn resume(world: &mut World, has_expired: bool, tokens: u64, usd: f64) -> Response {
    let cache = Some(CacheReport {
        has_expired,
        context_tokens: Some(tokens),
        write_usd: Some(usd),
        ..CacheReport::default()
    });
    world.send(FIRST, HookEvent::Start(Start { kind: StartKind::Resume, has_title: false, cache }))
}

fn switch(to: &str) -> ModelSwitch {
    ModelSwitch {
        from: MODEL.to_owned(),
        to: to.to_owned(),
        was_asked_for: true,
        context_tokens: 180_000,
        cache_lifetime_secs: 300,
        write_usd: None,
    }
}

#[test]
fn a_cold_resume_is_priced_by_the_client_for_the_user_alone_and_once() {
    let mut world = cold("", FIRST);
    let response = resume(&mut world, true, 182_340, 1.1396);
    has(&response.messages, "182,340 tokens, about $1.14");
    has(&response.messages, "resume   $1.14");
    assert!(response.context.is_empty());
    assert_silent(world.prompt(FIRST));
}

#[test]
fn a_warm_or_cheap_resume_is_silent() {
    let mut world = cold("", FIRST);
    assert_silent(resume(&mut world, false, 180_000, 0.9));
    assert_silent(resume(&mut world, true, 19_000, 0.1));
}

#[test]
fn an_open_terminal_is_warned_once_for_each_idle_spell() {
    let mut world = cold("", FIRST);
    has(&world.prompt(FIRST).messages, "after 90 min idle");
    assert_silent(world.prompt(FIRST));
    reply(&mut world, FIRST, 200_000);
    world.pass_minutes(4);
    assert_silent(world.prompt(FIRST));
    world.pass_minutes(2);
    has(&world.prompt(FIRST).messages, "$1.00");
}

#[test]
fn an_agent_whose_prices_are_unknown_gets_no_warning() {
    let capabilities = Capabilities { has_cache_prices: false, ..FIRST.capabilities };
    let agent = Agent { capabilities, ..FIRST };
    assert_silent(cold("", agent).prompt(agent));
}

#[test]
fn only_a_typed_prompt_is_held_and_only_once() {
    let mut world = cold(HOLD, FIRST);
    assert_silent(world.send(FIRST, HookEvent::Prompt(Prompt::Automatic)));
    assert!(world.prompt(FIRST).block.unwrap().contains("$0.90"));
    assert_silent(world.prompt(FIRST));
}

#[test]
fn no_prompt_is_held_unattended_or_after_a_resume_warning() {
    let unattended = Agent { attended: Some(false), ..FIRST };
    assert_eq!(cold(HOLD, unattended).prompt(unattended).block, None);
    let mut world = cold(HOLD, FIRST);
    resume(&mut world, true, 180_000, 0.9);
    assert_silent(world.prompt(FIRST));
}

#[test]
fn a_switch_is_priced_before_it_is_made_and_recorded_only_after() {
    let mut world = cold("", FIRST);
    let asked = world.decide(FIRST, &HookEvent::BeforeModelSwitch(switch("claude-fable-5")));
    has(&asked.response.messages, "$2.25");
    assert!(asked.events.is_empty());
    assert_silent(world.send(FIRST, HookEvent::AfterModelSwitch(switch("claude-fable-5"))));
    assert_silent(world.prompt(FIRST));
}
