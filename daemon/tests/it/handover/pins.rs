//! Pins: where they appear, whom they pass to, and how they end.

use serde_json::json;

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::{context, message};

const PIN: &str = "Never touch the billing tables.";

#[test]
fn a_pin_is_told_once_and_then_leads_every_brief_handoff_and_subagents_text() {
    both(|world| {
        let session = world.talked("s", RULE);
        has(&world.out(&["pin"]), &["no pins"]);
        has(&world.out(&["pin", PIN]), &["planpin unpin 1"]);
        has(&context(&session.prompt("Go on.")), &["has pinned this rule", PIN]);
        assert_eq!(context(&session.prompt("And on.")), "");
        has(&world.out(&["pin"]), &["1. ", PIN]);
        has(&session.compact("A summary."), &[PIN, "Stream the archive", RULE]);
        has(&world.out(&["handoff"]), &[PIN]);
        has(&context(&session.hook("SubagentStart", json!({}))), &[PIN, "No temporary files"]);
        lacks(&world.other_client("other").start("startup"), PIN);
    });
}

#[test]
fn unpin_tells_the_agent_even_if_a_compaction_comes_first() {
    let world = World::new();
    let session = world.talked("s", RULE);
    world.out(&["pin", PIN]);
    session.prompt("Go on.");
    world.out(&["handoff", "--next"]);
    world.out(&["unpin", "1"]);
    assert_eq!(world.stores(PIN), [world.state().join("pins/s.json")]);
    lacks(&session.compact("A summary."), PIN);
    has(&context(&session.prompt("Go on.")), &["has revoked", PIN]);
    has(&world.refusal(&["unpin", "1"]), &["has no pin 1"]);
}

#[test]
fn pins_pass_along_handoffs_until_their_session_is_forgotten() {
    let world = World::new();
    let first = world.talked("s", RULE);
    world.out(&["pin", PIN]);
    world.out(&["handoff", "--next"]);
    let (second, output) = first.clear("second");
    has(&context(&output), &[PIN]);
    second.turn("Go on.", 30_000);
    world.out(&["handoff", "--next"]);
    let (session, output) = second.clear("third");
    has(&context(&output), &[PIN]);
    session.turn("Go on.", 30_000);
    has(&session.compact("A summary."), &[PIN]);
    world.out(&["forget", "--session", "s"]);
    assert_eq!(world.stores(PIN), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_plain_clear_ends_the_pins_and_says_so() {
    let world = World::new();
    let session = world.talked("s", RULE);
    world.out(&["pin", PIN]);
    let (_, output) = session.clear("new");
    lacks(&context(&output), PIN);
    has(&message(&output), &["the pins of session s end with it"]);
}

#[test]
fn start_carries_the_design_sessions_pins() {
    let world = World::new();
    world.talked("design", RULE);
    world.out(&["pin", PIN]);
    world.stand_in("claude", "echo \"$PLANPIN_PINS\"");
    let designer = world.out(&["start"]);
    let brief = world.other_client("build").with("PLANPIN_PINS", designer.trim()).start("startup");
    has(&brief, &[PIN]);
    lacks(&brief, RULE);
}

#[test]
fn the_largest_pins_stay_whole_beside_a_long_plan_and_more_is_refused() {
    let world = World::new();
    world.write("PLAN.md", format!("{}\n{}", crate::agent::PLAN, "A remark.\n\n".repeat(2_000)));
    let session = world.talked("s", &"Many words. ".repeat(2_000));
    let pin = "計".repeat(2_000);
    world.out(&["pin", &pin]);
    let brief = session.compact("A summary.");
    has(&brief, &[&pin, "the empty year"]);
    assert!(planpin_base::text::units(&brief) <= 10_000);
    has(&world.refusal(&["pin", "one more"]), &["2,000 characters", "planpin unpin"]);
    world.config("store_words = false");
    has(&world.refusal(&["pin", "x"]), &["no words are stored"]);
}
