//! Context size, from the whole transcript and from its tail.

use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::last_reply;
use serde_json::json;

use super::script::Script;

#[test]
fn the_last_reply_is_the_models_own_on_the_main_thread() {
    let mut script = Script::new();
    script.agent("First.").call("t", "Read", json!({})).result(
        "t",
        true,
        &"output ".repeat(50_000),
    );
    script.agent("A subagent.").with("isSidechain", json!(true));
    let ledger = script.agent("Overloaded.").with("isApiErrorMessage", json!(true)).ledger();
    let reply = last_reply(&Format, &script.path).unwrap();
    assert_eq!((&*reply.id, &*reply.model), ("m1", "opus"));
    assert_eq!((reply.context_tokens, reply.cache_ttl_secs), (20_200, Some(3_600)));
    assert_eq!(ledger.first_context_tokens(), Some(20_100));
}

#[test]
fn after_a_compaction_the_size_is_the_new_one_or_unknown() {
    for after in [Some(3_000), None] {
        let mut script = Script::new();
        script.agent("Done.").compact(after).save();
        assert_eq!(last_reply(&Format, &script.path).map(|reply| reply.context_tokens), after);

        let ledger = script.agent("Again.").ledger();
        let [compaction] = ledger.compactions() else { panic!("expected one compaction") };
        assert_eq!(
            (&*compaction.trigger, &*compaction.model, compaction.idle_secs),
            ("auto", "opus", Some(1))
        );
        assert_eq!(
            (compaction.tokens_before, compaction.tokens_after),
            (20_100, after.or(Some(20_100)))
        );
    }
}

#[test]
fn thinned_history_keeps_every_peak_and_drop() {
    let mut script = Script::new();
    for replies in [400, 30, 700] {
        (0..replies).for_each(|_| _ = script.agent("."));
        script.compact(Some(3_000));
    }
    let tokens: Vec<_> = script.ledger().context_history().iter().map(|point| point.1).collect();
    let drops: Vec<_> = tokens.array_windows().filter(|[from, to]| to < from).collect();
    assert!(tokens.len() <= 300);
    assert_eq!(drops, [&[60_000, 3_000], &[23_000, 3_000], &[90_000, 3_000]]);
}

#[test]
fn a_reply_of_several_requests_has_the_size_of_the_last() {
    let request = |kind: &str, read: u64| json!({"type": kind, "input_tokens": 5, "cache_read_input_tokens": read, "output_tokens": 40});
    let (first, last) = (request("message", 90_000), request("message", 91_000));
    let advisor = request("advisor_message", 7);
    for (iterations, expected) in [
        (json!([first, advisor, last]), (91_005, 40)),
        (json!([first, last, advisor]), (91_005, 40)),
        (json!([]), (181_010, 80)),
    ] {
        let mut script = Script::new();
        script.agent("Done.").records[0]["message"]["usage"] = json!({
            "input_tokens": 10, "cache_read_input_tokens": 181_000, "output_tokens": 80, "iterations": iterations,
        });
        let ledger = script.ledger();
        let reply = last_reply(&Format, &script.path).unwrap();
        assert_eq!((reply.context_tokens, reply.output_tokens), expected);
        assert_eq!(ledger.first_context_tokens(), Some(expected.0));
    }
}
