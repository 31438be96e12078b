//! An opt-out stays with its session, and a fault in the config never lets more be stored.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::json;

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::{Session, message};

const NOWHERE: [PathBuf; 0] = [];

/// The session after it has moved to another folder, in a client that names no project.
fn elsewhere<'a>(session: &Session<'a>) -> Session<'a> {
    let moved = Session { cwd: session.sandbox.root.join("tmp"), ..session.clone() };
    moved.with("CLAUDE_PROJECT_DIR", "")
}

fn opt_out(world: &World, setting: &str) {
    world.config(&format!("[projects.{:?}]\n{setting}\n", world.project));
}

/// The daemon has had its turn at every earlier ledger once it has stored a later one.
#[track_caller]
fn assert_no_words(world: &World) {
    elsewhere(&world.other_client("z-later")).turn("Rename the module.", 30_000);
    world.wait_for_ledger("z-later", "Rename");
    assert_eq!(world.stores("billing"), NOWHERE);
}

#[test]
fn an_opt_out_follows_the_session_to_other_folders_and_outlives_the_config() {
    for setting in ["enabled = false", "store_words = false"] {
        both(|world| {
            opt_out(world, setting);
            let moved = elsewhere(&world.talked("s", RULE));
            moved.turn("More on billing.", 30_000);
            world.config("");
            world.out(&["forget", "--all"]);
            moved.start("resume");
            moved.compact("About billing.");
            moved.exit();
            world.planpin(&["handoff", "--session", "s", "--next"]);
            world.planpin(&["handoff", "--next", "--transcript", "../home/s.jsonl"]);
            assert_no_words(world);
            let has_journal = world.state().join("sessions/s.jsonl").exists();
            assert_eq!(has_journal, setting.starts_with("store_words"));
        });
    }
}

#[test]
fn the_folder_that_the_client_started_in_counts_and_so_does_a_subagents() {
    let world = World::new();
    opt_out(&world, "store_words = false");
    Session { cwd: world.root.join("tmp"), ..world.session("started") }.turn(RULE, 30_000);
    world.session("parent").hook("SubagentStart", json!({ "agent_id": "a1" }));
    elsewhere(&world.session("parent")).turn(RULE, 30_000);
    assert_no_words(&world);
}

#[test]
fn recall_does_not_read_the_transcript_of_a_session_that_has_opted_out() {
    let world = World::new();
    world.config(&format!("[projects.{:?}]\nstore_words = false\n", world.root.join("tmp")));
    let session = world.talked("s", "Tidy the logging.");
    elsewhere(&session).turn(RULE, 30_000);
    session.write_user("More on billing.");
    has(&world.out(&["recall", "billing"]), &["Nothing"]);
}

#[test]
fn a_fork_is_as_private_as_the_conversation_that_it_copies() {
    let world = World::new();
    for (parent, words) in [("private", RULE), ("open", "Tidy the logging.")] {
        let message = json!({ "role": "user", "content": words });
        let parent = world.session(parent);
        parent.start("startup");
        parent.append(&json!({ "type": "user", "uuid": parent.id, "message": message }));
    }
    world.out(&["forget", "--session", "private"]);
    for parent in ["private", "open"] {
        let fork = world.other_client(&format!("fork-of-{parent}"));
        fork.start("fork");
        fs::copy(world.session(parent).transcript(), fork.transcript()).unwrap();
        fork.stop();
    }
    world.wait_for_ledger("fork-of-open", "logging");
    assert_no_words(&world);
}

#[test]
fn a_mistyped_opt_out_stores_no_words_and_is_told_once() {
    for setting in ["store_words = 'false'", "store_words = no", "store_words = 0", "enabled = 0"] {
        both(|world| {
            world.config(&format!("\n{setting}\n"));
            let session = world.session("s");
            let first = message(&session.hook("SessionStart", json!({ "source": "startup" })));
            has(&first, &["config.toml, line 2"]);
            assert_eq!(session.turn(RULE, 30_000), "");
            session.exit();
            world.config("");
            assert_no_words(world);
        });
    }
}

#[test]
fn a_config_behind_a_dangling_link_turns_planpin_off() {
    for link in [".config", ".config/planpin", ".config/planpin/config.toml"] {
        let world = World::new();
        let link = world.home.join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(world.home.join("dotfiles"), link).unwrap();
        has(&world.session("s").turn(RULE, 30_000), &["config.toml", "leads nowhere", "is off"]);
        assert_eq!(world.session("s").start("compact"), "");
        assert_eq!(world.stores("billing"), NOWHERE);
    }
}

#[test]
fn where_a_session_ran_under_a_broken_config_is_judged_once_it_is_mended() {
    both(|world| {
        opt_out(world, "store_words = false\nwarn_usd =");
        let (private, open) = (world.talked("s", RULE), elsewhere(&world.session("open")));
        open.turn("Tidy the logging.", 30_000);
        opt_out(world, "store_words = false");
        elsewhere(&private).stop();
        open.stop();
        world.wait_for_ledger("open", "logging");
        assert_no_words(world);
    });
}

#[test]
fn an_off_switch_holds_for_a_folder_that_is_made_later_behind_a_link() {
    both(|world| {
        symlink(&world.project, world.home.join("code")).unwrap();
        world.config("[projects.'~/code/client']\nenabled = false\n");
        // The daemon keeps a config only once the file has stopped being new.
        let file = world.home.join(".config/planpin/config.toml");
        crate::sandbox::wait_until("the config has settled", || {
            planpin_base::files::Stamp::at(&file).unwrap().is_settled()
        });
        has(&world.session("before").start("startup"), &["Stream the archive"]);
        fs::create_dir(world.project.join("client")).unwrap();
        let session = Session { cwd: world.project.join("client"), ..world.session("s") };
        assert_eq!(session.start("startup"), "");
    });
}

#[test]
fn a_forgotten_session_that_goes_on_is_briefed_and_stores_no_words() {
    for what in [&["--session", "s"][..], &["--project"], &["--all"]] {
        both(|world| {
            let session = world.talked("s", RULE);
            world.out(&[&["forget"], what].concat());
            session.turn("More on billing.", 30_000);
            has(&session.compact("About billing."), &["Stream the archive"]);
            session.exit();
            lacks(&world.out(&["recall", "billing"]), "tables");
            assert_no_words(world);
        });
    }
}
