//! The ticket and test jobs, with stand-ins for `gh` and the test command.

use serde_json::{Value, json};

use super::world::{World, both, has, lacks};
use crate::agent::{Session, context};
use crate::sandbox::wait_until;

const ISSUE: &str = r###"printf '%s' '{"title":"Export as CSV","body":"Why.\n## Acceptance criteria\n- Quotes commas"}'"###;
const FAILURE: &str = "echo 'test zip::empty_year ... FAILED'; exit 101";

/// Each stand-in adds its arguments to a file of its name in the home folder.
fn stand_in(world: &World, name: &str, script: &str) {
    world.stand_in(name, &format!("echo \"$*\" >> \"$HOME/{name}\"\n{script}"));
}

fn runs(world: &World, name: &str) -> usize {
    world.at_home(name).lines().count()
}

fn with_ticket(world: &World, script: &str) {
    world.git(&["switch", "-qc", "feat/123-export"]);
    world.config("[ticket]\nenabled = true\n");
    stand_in(world, "gh", script);
}

fn with_tests(world: &World, timeout: u64, script: &str) {
    let project = &world.project;
    world.config(&format!(
        "[projects.{project:?}.test]\ncommand = 'suite'\ntimeout_secs = {timeout}\n"
    ));
    stand_in(world, "suite", script);
}

/// Starts a session, and waits for the jobs that this sets off. Returns the brief.
fn start(world: &World, id: &str) -> String {
    let brief = world.session(id).start("startup");
    world.wait_for_jobs();
    brief
}

fn stop(world: &World, session: &Session) {
    session.stop();
    world.wait_for_jobs();
}

#[track_caller]
fn doctors_line(world: &World) -> String {
    let report = world.planpin(&["doctor"]).out;
    let lines: Vec<_> = report.lines().filter(|line| line.contains(" job ")).collect();
    assert_eq!(lines.len(), 1, "{report}");
    lines[0].to_owned()
}

/// Makes the stored outcome of the only job that has run two hours old.
fn age_outcome(world: &World) {
    let path = world.stores("\"input\"").remove(0);
    let mut stored: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    stored["data"]["at"] = json!(jiff::Timestamp::now() - jiff::SignedDuration::from_hours(2));
    world.write(path, stored.to_string());
}

#[test]
fn nothing_runs_by_default() {
    let world = World::new();
    with_ticket(&world, ISSUE);
    world.config("");
    stand_in(&world, "claude", "");
    world.talked("s", "Go on.").compact("A summary.");
    world.wait_for_jobs();
    assert_eq!(runs(&world, "gh") + runs(&world, "claude"), 0);
}

#[test]
fn a_late_ticket_comes_as_one_notice_and_is_then_cached() {
    both(|world| {
        with_ticket(world, &format!("{}\n{ISSUE}", world.gate()));
        let session = world.session("s");
        lacks(&session.start("startup"), "Export as CSV");
        world.open_gate();
        world.wait_for_jobs();
        has(&context(&session.tool()), &["outside text", "#123 Export as CSV", "- Quotes commas"]);
        assert!(session.tool().is_null());

        has(&start(world, "next"), &["fetched", " ago", "#123 Export as CSV"]);
        assert!(world.session("next").tool().is_null());
        assert_eq!(world.at_home("gh"), "issue view 123 --json title,body,url\n");
    });
}

#[test]
fn an_old_ticket_is_fetched_again_and_stays_if_that_fails() {
    let world = World::new();
    with_ticket(&world, ISSUE);
    start(&world, "first");
    age_outcome(&world);
    stand_in(&world, "gh", "echo 'error connecting to the server' >&2; exit 1");
    start(&world, "second");
    has(&start(&world, "third"), &["fetched 2 h ago", "Export as CSV"]);
    has(&doctors_line(&world), &["note", "error connecting to the server"]);
    assert_eq!(runs(&world, "gh"), 2);
}

#[test]
fn a_ticket_follows_the_branch() {
    let world = World::new();
    with_ticket(&world, ISSUE);
    start(&world, "first");
    world.git(&["switch", "-q", "main"]);
    lacks(&start(&world, "second"), "Export as CSV");
    world.git(&["switch", "-qc", "45-import"]);
    let session = world.session("second");
    stop(&world, &session);
    has(&context(&session.tool()), &["#45 "]);
    assert_eq!(runs(&world, "gh"), 2);
}

#[test]
fn a_pull_request_is_no_ticket() {
    let world = World::new();
    with_ticket(&world, r#"echo '{"title":"Bump it","url":"https://example.com/a/b/pull/123"}'"#);
    start(&world, "first");
    lacks(&start(&world, "second"), "Bump it");
    has(&doctors_line(&world), &["#123 is a pull request"]);
}

#[test]
fn the_ticket_is_origins_unless_the_user_chose_a_repository() {
    for (has_chosen, expected) in [(false, "in https://example.com/origin/b"), (true, "in default")]
    {
        let world = World::new();
        with_ticket(&world, r#"printf '{"title":"in %s"}' "${GH_REPO:-default}""#);
        for remote in ["origin", "upstream"] {
            world.git(&["remote", "add", remote, &format!("https://example.com/{remote}/b")]);
        }
        if has_chosen {
            world.git(&["config", "remote.upstream.gh-resolved", "base"]);
        }
        start(&world, "first");
        has(&start(&world, "second"), &[expected]);
    }
}

#[test]
fn forced_colour_does_not_reach_gh() {
    let world = World::new();
    with_ticket(&world, &format!("printf %s \"$CLICOLOR_FORCE$GH_FORCE_TTY\"\n{ISSUE}"));
    world.session("first").with("CLICOLOR_FORCE", "1").with("GH_FORCE_TTY", "1").start("startup");
    world.wait_for_jobs();
    has(&start(&world, "second"), &["Export as CSV"]);
}

#[test]
fn a_missing_or_babbling_gh_costs_one_line_in_doctor() {
    for (script, cause) in
        [(None, "could not start gh"), (Some("echo hello"), "did not print an issue")]
    {
        let world = World::new();
        with_ticket(&world, script.unwrap_or_default());
        if script.is_none() {
            std::fs::remove_file(world.bin.join("gh")).unwrap();
        }
        start(&world, "s");
        assert!(world.session("s").tool().is_null());
        has(&doctors_line(&world), &[cause]);
    }
}

#[test]
fn tests_run_again_only_when_the_tree_has_changed() {
    both(|world| {
        with_tests(world, 60, FAILURE);
        start(world, "s");
        let session = world.session("s");
        has(&context(&session.tool()), &["had these failures", " ago", "zip::empty_year"]);
        stop(world, &session);
        has(&start(world, "next"), &["zip::empty_year"]);
        assert_eq!(runs(world, "suite"), 1);

        world.write("zip.rs", "a first try");
        stop(world, &session);
        assert!(session.tool().is_null(), "the same failures are no news");
        world.write("zip.rs", "the fix");
        stand_in(world, "suite", "");
        stop(world, &session);
        has(&context(&session.tool()), &["test command passed"]);
        assert_eq!(runs(world, "suite"), 3);
    });
}

#[test]
fn tests_that_pass_are_no_news() {
    let world = World::new();
    with_tests(&world, 60, "");
    start(&world, "s");
    assert!(world.session("s").tool().is_null());
    has(&doctors_line(&world), &["ok", "last ran"]);
}

#[test]
fn a_test_run_never_overlaps_itself_or_holds_up_a_hook() {
    both(|world| {
        with_tests(world, 60, &world.gate());
        let session = world.session("s");
        session.start("startup");
        wait_until("the tests have begun", || runs(world, "suite") == 1);
        world.write("zip.rs", "a change");
        session.stop();
        world.other_client("other").start("startup");
        world.open_gate();
        world.wait_for_jobs();
        assert_eq!(runs(world, "suite"), 1);
    });
}

#[test]
fn the_command_gets_the_hooks_environment_which_the_daemon_lacks() {
    both(|world| {
        with_tests(world, 60, "echo \"test from::$ONLY_THE_HOOK ... FAILED\"");
        let session = world.session("s").with("ONLY_THE_HOOK", "hook");
        world.out(&["brief"]);
        world.out(&["status"]);
        assert_eq!(runs(world, "suite"), 0);
        stop(world, &session);
        has(&context(&session.tool()), &["from::hook"]);
    });
}

#[test]
fn a_broken_test_command_costs_one_line_in_doctor_and_leaves_no_process() {
    let cases = [
        (60, "no-such-runner", "not found"),
        (60, "echo 'error: could not compile'; exit 101", "could not compile"),
        (1, "sleep 100 & trap '' TERM; sleep 100", "ended after 1 s"),
        (60, "sleep 100 & cat /dev/zero", "printed more than 32 MiB"),
    ];
    for (timeout, script, cause) in cases {
        let world = World::new();
        with_tests(&world, timeout, script);
        start(&world, "first");
        lacks(&start(&world, "second"), "test command");
        has(&doctors_line(&world), &["note", cause]);
    }
}

#[test]
fn a_longer_time_limit_is_tried_without_a_change_to_the_tree() {
    let world = World::new();
    for timeout in [60, 90] {
        with_tests(&world, timeout, FAILURE);
        lacks(&start(&world, &format!("s{timeout}")), "zip::empty_year");
    }
    assert_eq!(runs(&world, "suite"), 2);
}

#[test]
fn a_folder_within_the_worktree_can_have_its_own_command() {
    let world = World::new();
    let cwd = world.write("web/index.html", "").parent().unwrap().to_owned();
    world.config(&format!("[projects.{cwd:?}.test]\ncommand = 'suite'\n"));
    stand_in(&world, "suite", FAILURE);
    let session = Session { cwd, ..world.session("s") };
    stop(&world, &session);
    has(&context(&session.tool()), &["zip::empty_year"]);
}
