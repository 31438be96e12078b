//! `planpin forget`.

use super::talk::RULE;
use super::world::{BLOCK, World, both, has, lacks};
use crate::agent::{Session, context};
use crate::sandbox::{PLANPIN, run, wait_until};

#[test]
fn forgetting_a_session_leaves_the_others() {
    both(|world| {
        world.config("summary_in_project = true\n");
        world.talked("kept", "Tidy the logging.");
        let session = world.talked("gone-123", RULE);
        session.compact("About billing.");
        session.exit();
        assert_eq!(
            world.out(&["forget", "--session", "gone"]),
            "Deleted what was stored for 1 session.\n"
        );
        lacks(&world.out(&["log"]), "gone-123");
        has(&world.out(&["recall", "billing"]), &["Nothing"]);
        has(&world.out(&["recall", "logging"]), &["Tidy the logging."]);
        // The daemon has had its turn at every earlier ledger once it has stored this one.
        world.talked("later", "Rename the module.");
        world.wait_for_ledger("later", "Rename");
        assert!(world.stores("billing").is_empty() && world.stores("gone-123").is_empty());
        assert!(!world.project.join(".claude/last-compact-summary.md").exists());
    });
}

#[test]
fn a_daemon_does_not_bring_back_words_from_its_memory() {
    both(|world| {
        let session = world.session("s");
        session.prompt(RULE);
        has(&session.start("compact"), &[RULE]);
        world.out(&["forget", "--all"]);
        session.prompt("Tidy the logging.");
        lacks(&session.start("compact"), RULE);
        wait_until("no file has the words", || world.stores("billing").is_empty());
    });
}

#[test]
fn forgotten_words_leave_every_session_that_inherited_them() {
    both(|world| {
        world.config(BLOCK);
        let first = world.talked("first", RULE);
        assert!(first.is_blocked("manual"));
        let (second, _) = first.clear("second");
        second.turn("Tidy the logging.", 30_000);
        assert!(second.is_blocked("manual"));
        let (third, output) = second.clear("third");
        has(&context(&output), &[RULE]);
        third.turn("Rename the module.", 30_000);

        world.out(&["forget", "--session", "first"]);
        let brief = third.start("compact");
        lacks(&brief, RULE);
        has(&brief, &["Tidy the logging.", "Rename the module."]);
        third.stop();
        world.wait_for_ledger("third", "Rename");
        wait_until("no file has the words", || world.stores("billing").is_empty());
    });
}

#[test]
fn forgetting_a_project_takes_its_worktrees_and_spares_other_projects() {
    let world = World::new();
    world.git(&["worktree", "add", "-q", "../linked"]);
    world.out(&["use", "PLAN.md"]);
    for (id, folder, words) in [("linked", "linked", RULE), ("apart", "tmp", "Tidy the logging.")] {
        Session { cwd: world.root.join(folder), ..world.session(id) }.turn(words, 30_000);
    }
    world.out(&["forget", "--project"]);
    assert!(world.stores("billing").is_empty() && !world.stores("logging").is_empty());
    assert_eq!(world.json(&["brief"])["origin"], "found");
}

#[test]
fn the_user_hears_what_becomes_of_a_running_session() {
    let world = World::new();
    world.talked("s", RULE);
    has(&world.out(&["forget", "--all"]), &["1 session", "stores no more words"]);
}

#[test]
fn a_named_session_is_never_taken_for_another() {
    let world = World::new();
    world.talked("b", RULE);
    world.talked("b2", "Tidy the logging.");
    std::fs::write(world.state().join("sessions/b.jsonl"), "").unwrap();
    for command in ["handoff", "log", "summary"] {
        lacks(&world.out(&[command, "--session", "b"]), "logging");
    }
    world.out(&["forget", "--session", "b"]);
    has(&world.refusal(&["forget", "--session", "b"]), &["no session b"]);
    let mut from_inside = world.command(PLANPIN);
    lacks(&run(from_inside.env("CLAUDE_CODE_SESSION_ID", "b").arg("handoff"), b"").out, "logging");
    assert!(world.stores("billing").is_empty() && !world.stores("logging").is_empty());
}

#[test]
fn an_unclear_request_deletes_nothing() {
    let world = World::new();
    for id in ["abc1", "abc2"] {
        world.session(id).prompt(RULE);
    }
    assert_eq!(world.planpin(&["forget"]).code, 2);
    has(&world.refusal(&["forget", "--session", "abc"]), &["several sessions"]);
    has(&world.refusal(&["forget", "--session", ""]), &["no session"]);
    assert_eq!(world.json(&["status"])["session_count"], 2);
}
