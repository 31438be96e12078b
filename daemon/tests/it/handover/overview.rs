//! `planpin status --all`, and the morning report of `planpin log`.

use serde_json::{Value, json};

use super::talk::{MODEL, RULE};
use super::world::{World, both, has, lacks};
use crate::agent::Session;
use crate::sandbox::{PLANPIN, run};

fn listed(world: &World, id: &str) -> Value {
    let report = world.json(&["status", "--all"]);
    let mut sessions = report["sessions"].as_array().unwrap().iter();
    sessions.find(|session| session["id"] == id).unwrap().clone()
}

fn call(session: &Session, id: &str, tool: &str, input: Value) {
    let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
    session.write_record(json!({"type": "assistant", "message": {"content": [block]}}));
}

fn answer(session: &Session, id: &str, output: &str) {
    session.write_user(json!([{"type": "tool_result", "tool_use_id": id, "content": output}]));
}

fn commit(session: &Session, hash: &str, subject: &str) {
    call(session, hash, "Bash", json!({"command": format!("git commit -m '{subject}'")}));
    answer(session, hash, &format!("[main {hash}] {subject}"));
}

#[test]
fn every_worktrees_sessions_are_listed_from_outside_a_repository() {
    both(|world| {
        has(&world.out(&["status", "--all"]), &["No session is on record"]);
        world.talked("first", RULE).exit();
        let linked = world.home.join("linked");
        world.git(&["worktree", "add", "-qb", "topic", linked.to_str().unwrap()]);
        let second = Session { cwd: linked.clone(), ..world.session("second") }
            .with("CLAUDE_PROJECT_DIR", linked.to_str().unwrap());
        second.start("startup");
        second.turn("Export it.", 42_000);
        second.append(&json!({"type": "custom-title", "customTitle": "csv\u{1b}[2J export"}));
        second.append(&json!({"type": "ai-title", "aiTitle": "Exporting"}));

        let outside = |args: &[&str]| {
            run(world.command(PLANPIN).args(args).current_dir(&world.home), b"").out
        };
        let shown = outside(&["status", "--all"]);
        has(&shown, &["second", "waiting", "claude", "csv", "export", "~/linked on topic"]);
        has(&shown, &["1 of 3 steps done, 42,000 tokens, cache expires in", "ended", RULE]);
        lacks(&shown, "\u{1b}");
        has(&outside(&["log", "--all"]), &[RULE, "Export it.", "2 sessions"]);
        has(&outside(&["status", "--all", "--limit", "1"]), &["1 earlier session not shown"]);
    });
}

#[test]
fn the_state_follows_the_records() {
    both(|world| {
        let session = world.talked("s", RULE);
        let state = || listed(world, "s")["state"].clone();
        assert_eq!(state(), "waiting");
        session.prompt("Go on.");
        assert_eq!(state(), "working");
        call(&session, "q", "AskUserQuestion", json!({"questions": [{"question": "Which?"}]}));
        assert_eq!(state(), "waiting");
        answer(&session, "q", "Answered.");
        assert_eq!(state(), "working");
        session.write_user("[Request interrupted by user]");
        assert_eq!(state(), "waiting");
        session.exit();
        assert_eq!(state(), "ended");
    });
}

#[test]
fn a_session_that_went_quiet_or_was_killed_is_not_working() {
    let world = World::new();
    let quiet = world.session("quiet").with("CLAUDE_PID", &i32::MAX.to_string());
    quiet.prompt(RULE);
    assert_eq!(listed(&world, "quiet")["state"], "working", "its process was never seen");
    world.pass_time(20);
    assert_eq!(listed(&world, "quiet")["state"], "silent");

    let mut client = world.command("cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
    world.session("killed").with("CLAUDE_PID", &client.id().to_string()).prompt(RULE);
    assert_eq!(listed(&world, "killed")["state"], "working");
    client.kill().unwrap();
    client.wait().unwrap();
    assert_eq!(listed(&world, "killed")["state"], "ended");
}

#[test]
fn ids_that_start_alike_are_told_apart_and_accepted() {
    let world = World::new();
    let ids = ["019a1b2c-3d10-7000-8000-000000000001", "019a1b2c-3e77-7000-8000-000000000002"];
    for id in ids {
        world.talked(id, RULE).compact("A summary.");
    }
    for (id, short) in ids.into_iter().zip(["019a1b2c-3d", "019a1b2c-3e"]) {
        assert_eq!(listed(&world, id)["short_id"], short);
        assert_eq!(world.json(&["log", "--session", short])["sessions"][0]["id"], id);
        for command in [&["status"][..], &["recall", "billing"], &["summary", "--session", id]] {
            has(&world.out(command), &[short]);
        }
    }
}

#[test]
fn the_morning_report_has_only_the_nights_own_work() {
    both(|world| {
        let session = world.talked("s", "Yesterday's request.");
        commit(&session, "aaaaaaa", "Yesterday");
        session.idle(900);
        // The transcript was rewritten in place, so another session stands for the night.
        let night = world.session("night");
        std::fs::rename(session.transcript(), night.transcript()).unwrap();
        night.start("resume");
        night.prompt(RULE);
        night.write_user(RULE);
        commit(&night, "1a2b3c4", "Stream the archive");
        night.write_command("cargo test", Some("test result: FAILED. 3 passed; 1 failed"));
        night.write_reply("One test still fails.", 40_000);
        night.hook("Stop", json!({"last_assistant_message": "One test still fails."}));
        night.append(&json!({"type": "cost-state", "totalCostUSD": 3.5}));
        night.exit();
        let log = world.out(&["log", "--since", "12h", "--session", "night"]);
        has(&log, &["ended", "Asked", RULE, "Commits", "1a2b3c4 Stream the archive"]);
        has(&log, &["cargo test → FAILED", "1 failed", "One test still fails.", "$3.50"]);
        lacks(&log, "Yesterday");
        has(&world.out(&["log", "--session", "night"]), &["Yesterday's", "aaaaaaa Yesterday"]);

        world.out(&["handoff", "--next", "--session", "night"]);
        world.talked("heir", "Carry on.");
        has(&world.out(&["log", "--session", "heir"]), &["Carry on.", "received from"]);
        for inherited in [RULE, "1a2b3c4", "cargo test"] {
            lacks(&world.out(&["log", "--session", "heir"]), inherited);
        }
    });
}

#[test]
fn a_cost_is_counted_once_for_each_reply_or_is_unknown() {
    let world = World::new();
    world.config("[prices.priced]\ninput = 10\noutput = 100\n");
    let session = world.session("s");
    session.start("startup");
    let reply = |id: &str, model: &str, output: u64| {
        let usage = json!({
            "input_tokens": 1_000, "cache_read_input_tokens": 90_000, "output_tokens": output,
        });
        let message = json!({"id": id, "model": model, "usage": usage, "content": []});
        session.append(&json!({"type": "assistant", "sessionId": "s", "message": message}));
    };
    let cost = || world.json(&["log"])["sessions"][0]["cost"].clone();
    assert_eq!(cost(), Value::Null);
    reply("a", "priced", 1);
    reply("a", "priced", 4_000);
    session.append(&json!({"type": "cost-state", "totalCostUSD": 0.75}));
    assert_eq!(cost(), json!({"usd": 0.75, "source": "client"}));
    reply("b", "priced", 4_000);
    assert_eq!(cost(), json!({"usd": 1.0, "source": "replies"}));
    reply("c", "unheard-of", 10);
    reply("d", MODEL, 10);
    has(&world.out(&["log"]), &["Cost     unknown"]);
}

#[test]
fn no_words_are_shown_once_they_may_not_be_stored() {
    for setting in ["store_words = false", "enabled = false"] {
        let world = World::new();
        world.talked("ended", RULE).exit();
        world.talked("open", RULE);
        world.config(&format!("[projects.'{}']\n{setting}", world.project.display()));
        for args in [["status", "--all", "--json"], ["log", "--all", "--json"]] {
            let out = run(world.command(PLANPIN).args(args).current_dir(&world.home), b"").out;
            has(&out, &["\"open\""]);
            lacks(&out, "billing");
            lacks(&out, "Done.");
        }
    }
}

#[test]
fn an_unreadable_config_is_not_called_an_opt_out() {
    let world = World::new();
    world.config("[unclosed");
    for command in ["status", "brief", "doctor"] {
        let out = world.planpin(&[command]).out;
        has(&out, &["the config file cannot be read or parsed"]);
        lacks(&out, "enabled = false");
    }
}

#[test]
fn a_step_that_is_only_the_first_open_one_is_called_that() {
    let world = World::new();
    world.write("PLAN.md", "# Plan\n\n- [x] Read\n- [ ] Write\n");
    has(&world.out(&["status"]), &["First open step: Write"]);
}
