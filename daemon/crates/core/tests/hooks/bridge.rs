//! When a compaction is instant, what follows one, and the line above the input box.

use planpin_core::bridge::{BridgeEvent, CompactRequest, Trigger, Wish};
use planpin_core::decision::Response;
use planpin_core::event::HookEvent;
use planpin_core::instant::Message;
use planpin_core::ledger::item::{Compacted, Item, Size, Speech};
use planpin_core::ledger::{Kind, MessageId, Reply};
use planpin_core::session::{Speaker, StartKind};

use crate::costs::{cold, reply};
use crate::world::{Agent, FIRST, World, assert_silent, has};

const INSTANT: &str = "[compact]\nmode = \"instant\"\n";
const RULE: &str = "Never touch the billing tables.";

fn with_one_prompt(config: &str) -> World {
    let mut world = World::new(config);
    world.talk(FIRST);
    let ledger = &mut world.memory.ledger;
    ledger.apply(None, Item::Message { id: MessageId::of("prompt"), is_new: true });
    ledger.apply(None, Item::Prompt(Speech::new(Kind::Typed, RULE.to_owned())));
    ledger.apply(None, Item::Message { id: MessageId::of("reply"), is_new: true });
    ledger.apply(None, Item::Reply("Understood.".to_owned()));
    world
}

fn compact(world: &mut World, trigger: Trigger, tokens: u64) -> Response {
    let message = |id, by| Message {
        id: MessageId::of(id),
        by,
        length: 30,
        calls: Vec::new(),
        results: Vec::new(),
    };
    let messages = vec![message("prompt", Speaker::User), message("reply", Speaker::Agent)];
    let request =
        CompactRequest { trigger, wish: Wish::Nothing, context_tokens: Some(tokens), messages };
    world.send(FIRST, HookEvent::Bridge(BridgeEvent::Compact(request)))
}

fn idle(world: &mut World, agent: Agent) -> Response {
    world.send(agent, HookEvent::Bridge(BridgeEvent::Idle))
}

#[test]
fn the_default_leaves_every_compaction_to_the_client() {
    for trigger in [Trigger::Manual, Trigger::Automatic, Trigger::Ahead] {
        assert_silent(compact(&mut with_one_prompt(""), trigger, 167_000));
    }
}

#[test]
fn the_brief_comes_once_whether_or_not_the_client_takes_the_text() {
    let mut world = with_one_prompt(INSTANT);
    let taken = compact(&mut world, Trigger::Manual, 167_000).bridge.conversation.unwrap();
    assert!(taken.text.contains(RULE) && taken.text.contains("Stream the archive"));
    assert!(!taken.text.contains("Understood.") && taken.keep_from == 1);
    world.send(FIRST, HookEvent::AfterCompact { is_manual: true, summary: None });
    assert_silent(world.start(FIRST, StartKind::Compact));

    assert!(compact(&mut world, Trigger::Manual, 167_000).bridge.conversation.is_some());
    has(&world.start(FIRST, StartKind::Compact).context, "Stream the archive");
}

#[test]
fn a_small_conversation_need_not_shrink_unless_the_context_is_full() {
    let mut world = with_one_prompt(INSTANT);
    assert!(compact(&mut world, Trigger::Manual, 20_300).bridge.conversation.is_some());
    let automatic = compact(&mut world, Trigger::Automatic, 20_300);
    assert_eq!(automatic.bridge.conversation, None);
    has(&automatic.messages, "would not shrink to a third");
}

#[test]
fn one_that_left_the_context_full_is_followed_by_a_summary() {
    let mut world = with_one_prompt(INSTANT);
    let compacted = Compacted { tokens_after: Some(30_000), ..Compacted::default() };
    world.memory.ledger.apply(Some(world.now), Item::Size(Size::Compacted(compacted)));
    world.memory.ledger.apply(None, Item::CompactedInstantly);
    world.pass_minutes(1);
    let first = Reply { at: Some(world.now), context_tokens: 160_000, ..Reply::default() };
    world.memory.ledger.apply(Some(world.now), Item::Size(Size::Usage(first)));
    has(&compact(&mut world, Trigger::Automatic, 167_000).messages, "freed too little");
    assert!(compact(&mut world, Trigger::Automatic, 367_000).bridge.conversation.is_some());
}

#[test]
fn the_line_is_only_for_a_costly_expired_cache_and_a_person() {
    let mut world = cold("", FIRST);
    let banner = idle(&mut world, FIRST).bridge.banner.unwrap();
    assert!(banner.contains("180,000 tokens, about $0.90") && !banner.contains('\n'), "{banner}");
    world.finish_compaction(FIRST);
    assert_silent(idle(&mut world, FIRST));

    reply(&mut world, FIRST, 180_000);
    let warm = idle(&mut world, FIRST).bridge;
    let wait = warm.ask_again_at.unwrap().duration_since(world.now).as_secs();
    assert_eq!((warm.banner, wait), (None, 301));

    assert_silent(idle(&mut cold("warn_usd = 5", FIRST), FIRST));
    let unattended = Agent { attended: Some(false), ..FIRST };
    assert_silent(idle(&mut cold("", unattended), unattended));
}

#[test]
fn an_instant_compaction_is_priced_only_while_the_client_runs_the_bridge() {
    let mut world = cold("", FIRST);
    let is_priced = |world: &mut World| {
        world.start(FIRST, StartKind::Resume).messages.concat().contains("\n  instant")
    };
    assert!(!is_priced(&mut world));
    world.send(FIRST, HookEvent::Bridge(BridgeEvent::Started(StartKind::Resume)));
    assert!(is_priced(&mut world));
    assert!(!is_priced(&mut world));
}
