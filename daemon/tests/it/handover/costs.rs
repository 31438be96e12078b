//! What the user is told about an expired cache or a model switch, and what `status` advises.

use serde_json::{Value, json};

use super::check::DESIGN;
use super::talk::{MODEL, RULE};
use super::world::{World, both, has, lacks};
use crate::agent::{Session, context, message};

const HOLD: &str = "[cost]\nhold_prompt = true\n";

/// A session whose only reply came from `model` this long ago.
fn idle<'a>(
    world: &'a World,
    model: &str,
    lifetime: &str,
    tokens: u64,
    minutes: i64,
) -> Session<'a> {
    let session = world.session(&format!("{model}-{lifetime}-{tokens}-{minutes}"));
    session.start("startup");
    session.write_user(RULE);
    session.write_reply_of(model, lifetime, tokens);
    session.idle(minutes);
    session
}

fn cold(world: &World) -> Session<'_> {
    world.out(&["use", "PLAN.md"]);
    idle(world, MODEL, "5m", 180_000, 90)
}

fn resume(session: &Session, expired: bool, tokens: u64, usd: Option<f64>) -> Value {
    let fields = json!({
        "source": "resume",
        "seconds_since_last_response": 5_400,
        "context_tokens": tokens,
        "prompt_cache_likely_expired": expired,
        "estimated_cache_write_usd": usd,
    });
    session.hook("SessionStart", fields)
}

/// A switch that the user confirms. Returns what they were told.
fn switch(session: &Session, to: &str, tokens: u64, usd: Option<f64>) -> String {
    let fields = json!({
        "from_model": MODEL,
        "to_model": to,
        "source": "command",
        "context_tokens": tokens,
        "cache_ttl": "5m",
        "estimated_cache_write_usd": usd,
    });
    let told = message(&session.hook("PreModelSwitch", fields.clone()));
    assert!(session.hook("PostModelSwitch", fields).is_null());
    told
}

fn stop_with_crons(session: &Session, crons: Value) {
    session.hook("Stop", json!({"session_crons": crons}));
}

#[test]
fn a_cold_resume_shows_the_three_ways_to_the_user_alone_and_once() {
    both(|world| {
        let session = cold(world);
        let output = resume(&session, true, 180_000, Some(0.9));
        let expected = "\
planpin: resuming after 90 min idle re-sends 180,000 tokens, about $0.90.
Estimates:
  resume   $0.90 now, then $0.036 a call
  compact  $1.00 now, then $0.008 a call; pays back after 4 calls
  fresh    $0.23 now, then $0.009 a call; cheaper at once
Cheapest: start fresh on PLAN.md (`planpin start`).";
        assert_eq!((message(&output).as_str(), context(&output).as_str()), (expected, ""));
        assert_eq!(message(&session.prompt("Go on.")), "");
    });
}

#[test]
fn the_clients_estimate_prices_an_unknown_model_from_then_on() {
    both(|world| {
        let session = idle(world, "unheard-of", "5m", 200_000, 0);
        resume(&session, false, 200_000, Some(2.0));
        session.idle(90);
        has(
            &message(&session.prompt("Go on.")),
            &["about $2.00", "compact  $2.15", "fresh    $0.45"],
        );
    });
}

#[test]
fn without_a_price_tokens_are_compared_from_100_000() {
    let world = World::new();
    assert_eq!(message(&idle(&world, "unheard-of", "5m", 99_999, 90).prompt("Go on.")), "");
    let told =
        message(&resume(&idle(&world, "unheard-of", "5m", 100_000, 90), true, 100_000, None));
    has(&told, &["100,000 tokens.", "resume    100,000", "compact   143,000", "fresh      45,000"]);
    lacks(&told, "$");
}

#[test]
fn the_config_prices_a_model_and_sets_the_threshold() {
    let world = World::new();
    world.config("warn_usd = 2\n[prices.House-Model]\ninput = 16\n");
    has(&message(&idle(&world, "house-model", "5m", 100_000, 90).prompt("Go on.")), &["$2.00"]);
    assert_eq!(message(&cold(&world).prompt("Go on.")), "");
}

#[test]
fn an_open_terminal_is_warned_once_for_each_idle_spell() {
    both(|world| {
        let session = cold(world);
        has(&message(&session.prompt("Go on.")), &["expired after 90 min idle", "$0.90", "fresh"]);
        assert_eq!(session.turn("And this.", 190_000), "");
        assert_eq!(session.turn("And that.", 200_000), "");
        session.idle(6);
        has(&message(&session.prompt("Back again.")), &["6 min idle", "$1.00"]);
    });
}

#[test]
fn a_one_hour_cache_lasts_longer_and_costs_more() {
    let world = World::new();
    assert_eq!(message(&idle(&world, MODEL, "1h", 180_000, 55).prompt("Go on.")), "");
    has(
        &message(&idle(&world, MODEL, "1h", 180_000, 65).prompt("Go on.")),
        &["$1.44", "$1.11", "$0.36"],
    );
}

#[test]
fn a_held_prompt_goes_through_the_second_time() {
    both(|world| {
        world.config(HOLD);
        let session = cold(world);
        stop_with_crons(&session, json!([]));
        assert!(session.prompt("<task-notification>\nDone.</task-notification>").is_null());
        let held = session.prompt("A prompt that was held.");
        assert_eq!(held["decision"], "block");
        has(held["reason"].as_str().unwrap(), &["would re-send", "$0.90", "Send the prompt again"]);
        assert!(session.prompt("Another one.").is_null());
        lacks(&world.out(&["handoff"]), "that was held");
        has(&world.out(&["log"]), &["a prompt was held", "1 block"]);
    });
}

#[test]
fn a_prompt_that_may_be_scheduled_is_warned_of_and_not_held() {
    for crons in [json!([{"id": "a", "prompt": "Check the build."}]), Value::Null] {
        let world = World::new();
        world.config(HOLD);
        let session = cold(&world);
        stop_with_crons(&session, json!([]));
        stop_with_crons(&session, crons);
        let output = session.prompt("Check the build.");
        assert!(output["decision"].is_null());
        has(&message(&output), &["this prompt re-sends"]);
    }
}

#[test]
fn a_declined_switch_leaves_no_trace() {
    let world = World::new();
    let session = cold(&world);
    let fields =
        json!({"from_model": MODEL, "to_model": "claude-fable-5", "context_tokens": 180_000});
    session.hook("PreModelSwitch", fields);
    has(&world.out(&["log"]), &["0 notices"]);
    has(&message(&session.prompt("Go on.")), &["$0.90", "Cheapest"]);
}

#[test]
fn a_switch_back_is_not_priced_and_changes_no_advice() {
    let world = World::new();
    let session = cold(&world);
    has(&switch(&session, "claude-fable-5", 180_000, None), &["$2.25"]);
    let back =
        json!({"from_model": "claude-fable-5", "to_model": MODEL, "context_tokens": 180_000});
    for event in ["PreModelSwitch", "PostModelSwitch"] {
        assert!(session.hook(event, back.clone()).is_null());
    }
    has(&message(&session.prompt("Go on.")), &["$0.90", "Cheapest"]);
}

#[test]
fn a_cache_read_has_its_models_own_price() {
    let world = World::new();
    for (model, read) in [("opus-5-6", "$0.100"), ("sonnet-5-6", "$0.050"), ("mythos-5", "$0.500")]
    {
        let session = idle(&world, &format!("claude-{model}"), "5m", 500_000, 90);
        has(&message(&session.prompt("Go on.")), &["resume", read, "compact"]);
    }
}

#[test]
fn a_costly_model_switch_gets_one_message() {
    both(|world| {
        let session = cold(world);
        let told = switch(&session, "claude-sonnet-5-5", 300_000, Some(0.75));
        has(
            &told,
            &["on claude-sonnet-5-5", "300,000 tokens, about $0.75", "at a session boundary"],
        );
        has(&world.out(&["log"]), &["on claude-sonnet-5-5", "1 notice"]);
        assert_eq!(message(&session.prompt("Go on.")), "");
    });
}

#[test]
fn a_switch_is_priced_by_the_table_the_client_or_not_at_all() {
    let world = World::new();
    let session = world.talked("s", RULE);
    has(&switch(&session, "claude-fable-5-1", 100_000, None), &["about $1.25"]);
    has(&switch(&session, "calibrated", 100_000, Some(3.0)), &["about $3.00", "session boundary"]);
    has(&switch(&session, "unheard-of", 100_000, None), &["100,000 tokens. "]);
    assert_eq!(switch(&session, "claude-sonnet-5-5", 1_020, Some(0.0026)), "");
    assert_eq!(switch(&session, MODEL, 500_000, Some(2.5)), "");
}

#[test]
fn a_resume_on_another_model_is_a_model_change() {
    let world = World::new();
    let session = cold(&world);
    let told = |model| {
        let fields =
            json!({"source": "resume", "prompt_cache_likely_expired": true, "model": model});
        message(&session.hook("SessionStart", fields))
    };
    has(&told("claude-sonnet-5-5"), &["at a session boundary"]);
    has(&told("claude-opus-5-5[1m]"), &["Cheapest"]);
}

#[test]
fn status_lists_the_sessions_and_gives_the_advice_that_applies() {
    both(|world| {
        world.talked("earlier", "Tidy the logging.").exit();
        let session = world.session("latest");
        session.turn(RULE, 180_000);
        let status = || world.out(&["status"]);
        has(&status(), &["latest", "180,000 tokens", "earlier", "ended", "cache warm"]);
        has(&status(), &["resume   $0.04", "compact  $0.22", "fresh", "go on"]);
        session.turn("Go on.", 360_000);
        has(&status(), &["near the end of its window"]);
        switch(&session, "claude-sonnet-5-5", 360_000, None);
        has(&status(), &["at a session boundary"]);
        session.turn("Design the export.", 100_000);
        session.approve(DESIGN);
        has(&status(), &["The design is approved", "planpin use --save"]);
    });
}

#[test]
fn a_routine_is_advised_to_compact_once_that_would_shrink_it() {
    let world = World::new();
    let routine = world.session("s").with("CLAUDE_CODE_SESSION_ATTENDED", "0");
    routine.turn(RULE, 25_000);
    has(&world.out(&["status"]), &["go on"]);
    routine.turn(RULE, 180_000);
    has(&world.out(&["status"]), &["unattended routine", "/compact"]);
}

#[test]
fn fresh_is_advised_only_with_a_plan_or_a_handoff_to_carry_the_work() {
    let world = World::new();
    world.write("PLAN.md", "# Done\n\n- [x] Everything\n");
    let session = cold(&world);
    let advice = || world.json(&["status"])["cost"]["outlook"].clone();
    assert_eq!(advice()["recommended"], "resume");
    session.exit();
    assert_eq!(advice()["recommended"], "fresh");
    has(advice()["advice"].as_str().unwrap(), &["planpin handoff --next", "a new session"]);
}

#[test]
fn estimates_come_from_the_sessions_own_history() {
    let world = World::new();
    let session = world.talked("s", RULE);
    session.write_compaction(170_000, 9_000);
    session.write_reply("Done.", 180_000);
    let sizes = &world.json(&["status"])["cost"]["outlook"]["sizes"];
    assert_eq!([&sizes["prefix"], &sizes["summary"], &sizes["restored"]], [30_000, 4_000, 5_000]);
}

#[test]
fn the_prefix_counts_once_where_the_client_gave_no_size_after_a_compaction() {
    let world = World::new();
    let session = world.talked("s", RULE);
    session.write_record(json!({"type": "system", "subtype": "compact_boundary"}));
    session.write_reply("Done.", 39_000);
    session.write_reply("Done.", 180_000);
    assert_eq!(world.json(&["status"])["cost"]["outlook"]["sizes"]["restored"], 5_000);
}

#[test]
fn starting_fresh_is_not_advised_on_a_plan_that_was_only_found() {
    let world = World::new();
    let told = message(&resume(&idle(&world, MODEL, "5m", 180_000, 90), true, 180_000, Some(0.9)));
    has(&told, &["$0.90", "resume or /compact"]);
    lacks(&told, "PLAN.md");
}
