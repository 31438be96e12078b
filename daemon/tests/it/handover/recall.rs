//! `planpin recall`.

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::Session;

#[test]
fn it_finds_words_replies_and_summaries_with_date_and_session() {
    both(|world| {
        let session = world.talked("design", RULE);
        session.write_reply("I left billing alone because the auditors read those tables.", 30_000);
        session.compact("Billing tables are out of bounds.");
        let found = world.out(&["recall", "TABLES", "billing"]);
        has(&found, &["design  you said", RULE]);
        has(&found, &["design  the agent said", "auditors"]);
        has(&found, &["design  a summary says", "out of bounds"]);
        assert!(found[..16].parse::<jiff::civil::DateTime>().is_ok(), "{found}");
        has(&world.out(&["recall", "billing", "giraffe"]), &["(without: giraffe)", RULE]);
        has(&world.out(&["recall", "giraffe"]), &["Nothing"]);
    });
}

#[test]
fn a_short_reply_is_found_by_its_question() {
    let world = World::new();
    let session = world.talked("s", RULE);
    session.write_reply("Which database do you want, A or B?", 30_000);
    session.write_user("B");
    has(&world.out(&["recall", "database"]), &["B (to: Which database"]);
}

#[test]
fn it_covers_the_repositorys_worktrees_and_no_other_project() {
    let world = World::new();
    world.git(&["worktree", "add", "-q", "../linked"]);
    for folder in ["linked", "tmp"] {
        let session = Session { cwd: world.root.join(folder), ..world.session(folder) };
        session.turn(&format!("Ask about \"billing\" (again) in {folder}."), 30_000);
    }
    let found = world.out(&["recall", "\"billing\"", "(again"]);
    has(&found, &["in linked."]);
    lacks(&found, "in tmp.");
}

#[test]
fn words_that_a_fork_or_a_handoff_copied_are_listed_once() {
    let world = World::new();
    let session = world.talked("parent", RULE);
    let fork = world.other_client("fork");
    std::fs::copy(session.transcript(), fork.transcript()).unwrap();
    fork.start("fork");
    world.out(&["handoff", "--session", "parent", "--next"]);
    session.clear("heir").0.turn("Go on.", 30_000);
    assert_eq!(world.out(&["recall", "billing"]).matches(RULE).count(), 1);
}

#[test]
fn the_latest_matches_come_first_up_to_a_limit() {
    let world = World::new();
    let session = world.talked("s", "Billing, the first time.");
    session.write_user("Billing, the second time.");
    let found = world.out(&["recall", "billing", "--limit", "1"]);
    has(&found, &["second time", "There are more"]);
    lacks(&found, "first time");
    has(&world.refusal(&["recall", " "]), &["give some words"]);
}

#[test]
fn an_earlier_summary_is_searched_too_and_a_repeated_line_is_listed_once() {
    let world = World::new();
    let session = world.talked("s", RULE);
    session.compact("We chose zip.\nTar was rejected.");
    session.compact("We chose zip.");
    has(&world.out(&["recall", "rejected"]), &["a summary says", "Tar was rejected."]);
    assert_eq!(world.out(&["recall", "chose"]).matches("We chose zip.").count(), 1);
    lacks(&world.out(&["summary"]), "Tar");
}
