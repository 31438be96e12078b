//! Who gets a handoff that is on offer, and for how long.

use serde_json::json;

use super::talk::RULE;
use super::world::{BLOCK, World, both, has, lacks};
use crate::agent::{Session, context, message};

fn blocked(world: &World) -> Session<'_> {
    world.config(BLOCK);
    let session = world.talked("old", RULE);
    assert!(session.is_blocked("manual"));
    session
}

fn starts_with_it(world: &World, id: &str) -> bool {
    world.other_client(id).start("startup").contains(RULE)
}

#[test]
fn a_clear_in_the_same_client_continues_and_tells_the_user() {
    both(|world| {
        let output = blocked(world).clear("new").1;
        has(
            &context(&output),
            &["Stream the archive", "The agent's answer", RULE, "handoffs/old.md"],
        );
        lacks(&context(&output), "Incomplete");
        has(&message(&output), &["continuing from the handoff of session old"]);
    });
}

#[test]
fn a_client_that_was_killed_counts_as_exited() {
    let world = World::new();
    world.config(BLOCK);
    let mut client = world.command("cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
    let session = world.session("old").with("CLAUDE_PID", &client.id().to_string());
    session.turn(RULE, 30_000);
    assert!(session.is_blocked("manual"));
    client.wait().unwrap();
    assert!(starts_with_it(&world, "new"));
}

#[test]
fn next_offers_it_only_to_an_attended_startup_in_that_worktree() {
    both(|world| {
        world.talked("old", RULE);
        world.git(&["worktree", "add", "-q", "../linked"]);
        world.out(&["handoff", "--next"]);
        let unattended = world.other_client("cron").with("CLAUDE_CODE_SESSION_ATTENDED", "0");
        let elsewhere = Session { cwd: world.root.join("linked"), ..world.other_client("far") };
        lacks(&(unattended.start("startup") + &elsewhere.start("startup")), RULE);
        lacks(&world.other_client("resumed").start("resume"), RULE);
        assert!(starts_with_it(world, "new"));
    });
}

#[test]
fn the_first_prompt_uses_it_up_and_a_start_alone_does_not() {
    both(|world| {
        blocked(world).exit();
        assert!(starts_with_it(world, "unused"));
        world.other_client("unused").exit();
        assert!(starts_with_it(world, "used"));
        world.other_client("used").prompt("Go on.");
        assert!(!starts_with_it(world, "third"));
    });
}

#[test]
fn it_lapses_after_an_hour() {
    both(|world| {
        blocked(world).exit();
        world.pass_time(59);
        let output = world.other_client("early").hook("SessionStart", json!({"source": "startup"}));
        has(&message(&output), &["last active 59 min ago"]);
        world.pass_time(2);
        assert!(!starts_with_it(world, "late"));
    });
}

#[test]
fn it_lapses_when_its_session_compacts() {
    let world = World::new();
    let session = world.talked("old", RULE);
    world.out(&["handoff", "--next"]);
    session.compact("A summary.");
    assert!(!starts_with_it(&world, "new"));
}

#[test]
fn a_chain_of_handoffs_loses_nothing_even_without_the_old_transcripts() {
    both(|world| {
        let first = blocked(world);
        let (second, _) = first.clear("second");
        second.turn("Tidy the logging.", 30_000);
        assert!(second.is_blocked("manual"));
        let (third, output) = second.clear("third");
        has(&context(&output), &[RULE, "Tidy the logging."]);
        third.turn("Rename the module.", 30_000);
        world.wait_for_ledger("third", "Rename");
        [&first, &second].iter().for_each(|it| std::fs::remove_file(it.transcript()).unwrap());
        let brief = third.finish_compaction("A summary.");
        has(&brief, &[RULE, "Tidy the logging.", "Rename the module."]);
        assert_eq!(brief.matches(RULE).count(), 1);
    });
}

#[test]
fn what_the_giver_says_later_is_not_inherited() {
    both(|world| {
        let giver = world.talked("old", RULE);
        world.out(&["handoff", "--next"]);
        assert!(starts_with_it(world, "new"));
        giver.turn("Tidy the logging.", 31_000);
        lacks(&world.other_client("new").start("compact"), "logging");
    });
}
