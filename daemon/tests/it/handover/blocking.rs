//! Blocking a manual /compact.

use serde_json::json;

use super::talk::RULE;
use super::world::{BLOCK, World, both, has, lacks};

#[test]
fn a_compact_is_blocked_once_with_a_short_message() {
    both(|world| {
        world.config(BLOCK);
        let session = world.talked("s", RULE);
        let ran = session.pre_compact("manual");
        let path = world.state().join("handoffs/s.md");
        let message = format!(
            "planpin: 30,000 of 1,000,000 tokens of context are used. The handoff is saved at {}. \
             /clear to continue from it, or /compact again.\n",
            path.display()
        );
        assert_eq!((ran.code, ran.out, ran.err), (2, String::new(), message));
        assert!(world.stores(RULE).contains(&path));

        assert!(session.hook("PreCompact", json!({"trigger": "manual"})).is_null());
        session.finish_compaction("A summary.");
        assert!(session.is_blocked("manual"), "the next compaction has its own turn");
    });
}

#[test]
fn an_automatic_compaction_is_never_blocked_and_leaves_the_turn_for_a_manual_one() {
    both(|world| {
        world.config(BLOCK);
        let session = world.session("s");
        for tokens in [320_000, 950_000] {
            assert_eq!(session.turn(RULE, tokens), "");
            assert!(!session.is_blocked("auto"));
        }
        assert!(session.is_blocked("manual"));
    });
}

#[test]
fn work_after_a_precomputed_summary_reaches_the_handoff() {
    let world = World::new();
    let session = world.talked("s", RULE);
    session.pre_compact("auto");
    session.write_command("make release-notes", None);
    session.tool();
    session.finish_compaction("A summary.");
    assert!(world.stores("make release-notes").contains(&world.state().join("handoffs/s.md")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_summary_that_is_never_used_costs_no_model_call() {
    let world = World::new();
    world.config("[handoff]\nmodel = true\ncommand = 'echo call >> ~/calls; cat'");
    let session = world.talked("s", RULE);
    session.pre_compact("auto");
    world.wait_for_jobs();
    assert_eq!(world.at_home("calls"), "");
    session.finish_compaction("A summary.");
    crate::sandbox::wait_until("the model is called", || world.at_home("calls") == "call\n");
}

#[test]
fn it_is_off_until_a_variable_or_the_config_turns_it_on() {
    let world = World::new();
    let blocks = |id, name, value| world.talked(id, RULE).with(name, value).is_blocked("manual");
    assert!(!blocks("a", "PLANPIN_HANDOFF", ""));
    assert!(blocks("b", "PLANPIN_HANDOFF", "Block"));
    assert!(blocks("c", "LESSONS_PRECOMPACT_HANDOFF", "1"));
    assert!(!blocks("d", "LESSONS_PRECOMPACT_HANDOFF", "0"));
    world.config(BLOCK);
    assert!(!blocks("e", "PLANPIN_HANDOFF", "off"));
}

#[test]
fn only_a_session_known_to_be_attended_is_blocked() {
    both(|world| {
        world.config(BLOCK);
        for (id, attended) in [("unattended", "0"), ("unknown", "")] {
            let session = world.session(id).with("CLAUDE_CODE_SESSION_ATTENDED", attended);
            session.turn(RULE, 370_000);
            assert!(!session.is_blocked("auto") && !session.is_blocked("manual"), "{id}");
        }
    });
}

#[test]
fn a_subagent_is_never_blocked_and_does_not_use_its_parents_turn() {
    both(|world| {
        world.config(BLOCK);
        let session = world.talked("s", RULE);
        for trigger in ["auto", "manual"] {
            assert!(
                session.hook("PreCompact", json!({"trigger": trigger, "agent_id": "a1"})).is_null()
            );
        }
        assert!(session.is_blocked("manual"));
    });
}

#[test]
fn nothing_is_blocked_unless_the_handoff_is_on_disk() {
    both(|world| {
        world.config(BLOCK);
        let session = world.talked("s", RULE);
        world.write(world.state().join("handoffs"), "a file where the folder belongs");
        assert!(!session.is_blocked("manual"));
    });
}

#[test]
fn a_block_admits_a_handoff_without_words() {
    let world = World::new();
    world.config(BLOCK);
    let said = world.session("s").pre_compact("manual").err;
    has(&said, &["size is unknown", "holds none of your messages"]);
    lacks(&world.talked("t", RULE).pre_compact("manual").err, "holds none");
}
