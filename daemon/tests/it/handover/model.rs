//! The model-written handoff, with a stand-in for `claude`.

use std::process::Stdio;

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::context;
use crate::sandbox::{PLANPIN, SHIM, wait_until};

const ON: &str = "[handoff]\nmodel = true\nblock = true\n";
const ACCOUNT: &str = "The archive is half done.";

/// The stand-in notes its call and its input, runs `script`, and then gives its account.
fn with_claude(world: &World, script: &str) {
    let noted = r#"printf '[%s]' "$@" "$CLAUDE_CODE_DISABLE_ATTACHMENTS" >> "$HOME/calls""#;
    let script = format!(
        "cat > \"$HOME/input\"\n{noted}\necho >> \"$HOME/calls\"\n{script}\necho '{ACCOUNT}'"
    );
    world.stand_in("claude", &script);
}

fn calls(world: &World) -> usize {
    world.at_home("calls").lines().count()
}

#[test]
fn claude_gets_the_redacted_conversation_and_no_way_to_act() {
    let world = World::new();
    with_claude(&world, "echo 'It used DB_PASSWORD=tr0ub4dor-and-3'");
    world.talked("s", "/Users/me has it: DB_PASSWORD=tr0ub4dor-and-3").turn(RULE, 30_000);
    has(&world.out(&["handoff", "--model"]), &[RULE, "A model's account", ACCOUNT]);
    let flags = "[-p][--no-session-persistence][--safe-mode][--tools][][--strict-mcp-config]";
    has(&world.at_home("calls"), &[flags, "[--system-prompt]", "[1]\n"]);
    let input = world.at_home("input");
    assert!(input.starts_with("Write a handoff"));
    has(&input, &["[redacted]", RULE]);
    lacks(&input, "tr0ub4dor");
    assert!(world.stores("tr0ub4dor").is_empty());
}

#[test]
fn a_command_from_the_config_replaces_claude() {
    let world = World::new();
    world.config("[handoff]\ncommand = \"sed -n 's/.*Never touch/Avoid/p'\"\n");
    world.talked("s", RULE);
    has(&world.out(&["handoff", "--model"]), &["A model's account", "Avoid the billing tables"]);
}

#[test]
fn any_failure_falls_back_on_the_extracted_handoff() {
    let world = World::new();
    world.talked("s", RULE);
    let extracted = world.out(&["handoff"]);
    let cases = [
        (None, "could not start claude"),
        (Some("echo 'API Error: 529'; exit 1"), "API Error: 529"),
        (Some("exit 0"), "printed nothing"),
        (Some("cat /dev/zero"), "printed more than"),
    ];
    for (script, cause) in cases {
        script.inspect(|script| with_claude(&world, script));
        let ran = world.planpin(&["handoff", "--model"]);
        assert_eq!(ran.code, 0);
        has(&ran.err, &["the model added nothing", cause]);
        assert_eq!(ran.out.lines().count(), extracted.lines().count());
        has(&ran.out, &[RULE]);
    }
}

#[test]
fn the_daily_limit_counts_every_call() {
    let world = World::new();
    world.config("[handoff]\ndaily_limit = 2\n");
    with_claude(&world, "exit 1");
    world.talked("s", RULE);
    let errors = [(); 3].map(|()| world.planpin(&["handoff", "--model"]).err);
    has(&errors[2], &["limit of 2 model calls", "handoff.daily_limit"]);
    assert_eq!(calls(&world), 2);
}

#[test]
fn the_models_own_hooks_and_commands_start_no_other_model() {
    let world = World::new();
    world.config(ON);
    let payload = world.talked("s", RULE).payload("SessionStart", serde_json::json!({}));
    let nested = format!("echo '{payload}' | '{SHIM}'; '{PLANPIN}' handoff --model > /dev/null");
    with_claude(&world, &nested);
    let document = world.out(&["handoff", "--model"]);
    has(&document, &[ACCOUNT]);
    lacks(&document, "planpin brief");
    assert_eq!(calls(&world), 1);
}

#[test]
fn a_compaction_never_waits_for_it_and_only_one_runs() {
    both(|world| {
        world.config(ON);
        with_claude(world, &world.gate());
        let session = world.talked("s", RULE);
        assert!(session.is_blocked("manual"));
        wait_until("the model has begun", || calls(world) == 1);
        world.talked("other", "Tidy the logging.").pre_compact("manual");
        world.open_gate();
        world.wait_for_jobs();
        assert!(!session.is_blocked("manual"));
        world.wait_for_jobs();
        assert_eq!(calls(world), 1);
        assert!(world.stores(ACCOUNT).contains(&world.state().join("handoffs/s.md")));
    });
}

#[test]
fn an_account_that_lands_after_the_clear_reaches_the_new_session_once() {
    both(|world| {
        world.config(ON);
        with_claude(world, &world.gate());
        let session = world.talked("old", RULE);
        assert!(session.is_blocked("manual"));
        let (next, _) = session.clear("new");
        assert!(next.prompt("Go on.").is_null());
        world.open_gate();
        world.wait_for_jobs();
        has(&context(&next.tool()), &["a model's account", ACCOUNT]);
        assert!(next.tool().is_null());
    });
}

#[test]
fn an_account_that_was_asked_for_comes_with_the_first_prompt() {
    let world = World::new();
    with_claude(&world, "");
    let session = world.talked("old", RULE);
    world.out(&["handoff", "--model", "--next"]);
    has(&context(&session.clear("new").0.prompt("Go on.")), &[ACCOUNT]);
}

#[test]
fn the_command_waits_for_a_job_that_is_already_writing() {
    let world = World::new();
    world.config(ON);
    with_claude(&world, &world.gate());
    world.talked("s", RULE).pre_compact("manual");
    wait_until("the model has begun", || calls(&world) == 1);
    let mut command = world.command(PLANPIN);
    let waiter = command.args(["handoff", "--model"]).stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the command has opened the lock", || {
        let open = std::fs::read_dir(format!("/proc/{}/fd", waiter.id())).unwrap().flatten();
        open.filter_map(|it| it.path().read_link().ok()).any(|it| it.ends_with("all.model.lock"))
    });
    world.open_gate();
    has(&String::from_utf8_lossy(&waiter.wait_with_output().unwrap().stdout), &[ACCOUNT]);
    assert_eq!(calls(&world), 1);
}

#[test]
fn ending_the_command_ends_the_model() {
    let world = World::new();
    with_claude(&world, "sleep 100");
    world.talked("s", RULE);
    let mut waiter = world.command(PLANPIN).args(["handoff", "--model"]).spawn().unwrap();
    wait_until("the model has begun", || calls(&world) == 1);
    waiter.kill().unwrap();
    waiter.wait().unwrap();
    world.wait_for_jobs();
    assert!(world.stores(ACCOUNT).is_empty());
}

#[test]
fn a_session_that_is_forgotten_meanwhile_stays_forgotten() {
    let world = World::new();
    world.config(ON);
    with_claude(&world, &world.gate());
    world.talked("s", RULE).pre_compact("manual");
    wait_until("the model has begun", || calls(&world) == 1);
    world.out(&["forget", "--session", "s"]);
    world.open_gate();
    world.wait_for_jobs();
    assert!(world.stores(ACCOUNT).is_empty() && world.stores(RULE).is_empty());
}
