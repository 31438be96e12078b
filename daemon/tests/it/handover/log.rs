//! `planpin log`.

use super::talk::{MODEL, RULE};
use super::world::{BLOCK, World, both, has, lacks};

#[test]
fn it_tells_a_sessions_story_in_order() {
    both(|world| {
        has(&world.out(&["log"]), &["Nothing is on record"]);
        world.config(BLOCK);
        let session = world.talked("s", RULE);
        session.turn("Go on.", 180_000);
        assert!(session.is_blocked("manual") && !session.is_blocked("manual"));
        session.finish_compaction("A summary.");
        session.exit();
        let log = world.out(&["log"]);
        has(
            &log,
            &["startup", "characters: plan", "compaction was blocked", "characters: plan, words"],
        );
        has(&log, &["180,000 to 19,000 tokens, about $0.22", "exited", "▂█▂  peak 180,000"]);
        has(&log, &["1 session: 1 compaction (about $0.22), 0 notices, 1 block."]);
    });
}

#[test]
fn a_compaction_is_priced_by_its_cache_lifetime_and_idle_time() {
    let world = World::new();
    let cases = [
        (MODEL, "5m", 1, "tokens, about $0.22\n"),
        (MODEL, "5m", 30, "tokens, about $1.00\n"),
        (MODEL, "1h", 30, "tokens, about $0.27\n"),
        (MODEL, "1h", 90, "tokens, about $1.11\n"),
        ("unheard-of", "5m", 1, "19,000 tokens\n"),
    ];
    for (number, (model, lifetime, minutes, price)) in cases.into_iter().enumerate() {
        let session = world.session(&format!("s{number}"));
        session.write_reply_of(model, lifetime, 180_000);
        session.idle(minutes);
        session.compact("A summary.");
        has(&world.out(&["log", "--session", &session.id]), &[price]);
    }
}

#[test]
fn since_keeps_only_the_nights_work() {
    both(|world| {
        world.talked("daytime", RULE).idle(600);
        let nightly = world.talked("nightly", RULE);
        nightly.compact("Yesterday's.");
        nightly.idle(600);
        world.pass_time(600);
        nightly.start("resume");
        nightly.turn("Run the routine.", 180_000);
        nightly.compact("Tonight's.");
        let log = world.out(&["log", "--since", "8h"]);
        has(&log, &["nightly", "resume", "1 session: 1 compaction"]);
        lacks(&log, "startup");
        has(&world.out(&["log", "--since", "2d"]), &["2 sessions: 2 compactions"]);
    });
}

#[test]
fn a_limit_or_a_bad_time_is_explained() {
    let world = World::new();
    ["a", "b", "c"].iter().for_each(|id| drop(world.session(id).start("startup")));
    has(&world.out(&["log", "--limit", "1"]), &["2 earlier sessions not shown"]);
    has(&world.planpin(&["log", "--since", "teatime"]).err, &["such as 8h"]);
}

#[test]
fn events_that_are_no_longer_known_cost_their_line_nothing() {
    let world = World::new();
    world.session("s").start("startup");
    let events = serde_json::json!([
        {"is": "held", "tokens": 370_000, "reply": "m1", "lagging": false},
        {"is": "noticed", "kind": "no_room", "key": "", "summary": "no room"},
        {"is": "handoff_saved", "words": 7},
    ]);
    let line = serde_json::json!({"v": 1, "at": jiff::Timestamp::now(), "events": events});
    let journal = world.state().join("sessions/s.jsonl");
    world.write(&journal, format!("{}{line}\n", std::fs::read_to_string(&journal).unwrap()));
    has(&world.out(&["log"]), &["no room", "saved, with 7 messages"]);
}

#[test]
fn it_outlives_the_transcript() {
    let world = World::new();
    let session = world.talked("s", RULE);
    session.compact("A summary.");
    session.exit();
    std::fs::remove_file(session.transcript()).unwrap();
    has(&world.out(&["log"]), &["180,000 to 19,000 tokens"]);
}
