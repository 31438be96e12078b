//! Every registered event, with a short plan and transcript and with long ones.

use serde_json::{Value, json};

use super::repo;
use super::timing::{Baseline, beside_no_op, table};
use super::transcript::Transcript;
use crate::agent::Session;
use crate::sandbox::wait_until;

const ROUNDS: usize = 300;
const SPECS: usize = 200;
const HANG_SECS: u64 = 20;

pub fn run(_: &Baseline) {
    let sandbox = repo::generate(5_000, 0);
    sandbox.start_daemon();
    let mut columns = Vec::new();
    for (name, plan_bytes, transcript_bytes) in
        [("short", 1_000, 50_000), ("long", 90_000, 10_000_000)]
    {
        sandbox.write(".claude/PLAN.md", repo::long_plan(plan_bytes));
        let session = sandbox.session(name);
        Transcript::create(&session.transcript()).grow_to(transcript_bytes);
        session.start("compact");
        columns.push(cases().map(|(_, event, fields)| time(&session, event, fields)));
    }
    columns.push(among_specs());
    table(&["Event", "1 kB plan, 50 kB transcript", "90 kB plan, 10 MB transcript", "200 specs"]);
    for (row, (label, ..)) in cases().into_iter().enumerate() {
        println!("| {label} | {} | {} | {} |", columns[0][row], columns[1][row], columns[2][row]);
    }
    with_hanging_extras();
}

/// Each event in a project whose plan must be found among Spec Kit's folders.
fn among_specs() -> [String; 13] {
    let sandbox = repo::generate(5_000, 0);
    sandbox.git(&["rm", "-q", ".claude/PLAN.md"]);
    for number in 0..SPECS {
        sandbox.write(format!("specs/{number:03}-feature/tasks.md"), repo::long_plan(1_000));
    }
    sandbox.commit("Specify the features");
    sandbox.git(&["switch", "-qc", "117-feature"]);
    sandbox.start_daemon();
    let session = sandbox.session("specs");
    Transcript::create(&session.transcript()).grow_to(50_000);
    assert!(session.start("compact").contains("117-feature/tasks.md"));
    cases().map(|(_, event, fields)| time(&session, event, fields))
}

fn cases() -> [(&'static str, &'static str, Value); 13] {
    let tool = |output: String| json!({ "tool_name": "Bash", "tool_input": { "command": "ls" }, "tool_response": { "stdout": output } });
    let estimate = json!({ "to_model": "claude-sonnet-5-5", "context_tokens": 1000, "estimated_cache_write_usd": 0.001 });
    [
        ("SessionStart, startup", "SessionStart", json!({ "source": "startup" })),
        ("SessionStart, compact", "SessionStart", json!({ "source": "compact" })),
        ("UserPromptSubmit", "UserPromptSubmit", json!({ "prompt": "Go on with the next step." })),
        ("PostToolUse", "PostToolUse", tool("a.c\n".to_owned())),
        ("PostToolUse, 500 kB result", "PostToolUse", tool("one line of output\n".repeat(26_000))),
        (
            "PreToolUse",
            "PreToolUse",
            json!({ "tool_name": "ExitPlanMode", "tool_input": { "planFilePath": "/p.md" } }),
        ),
        ("SubagentStart", "SubagentStart", json!({ "agent_id": "a" })),
        ("Stop", "Stop", json!({ "last_assistant_message": "Done." })),
        ("PreModelSwitch", "PreModelSwitch", estimate),
        ("Status line", "", json!({ "context_window": { "used_percentage": 8 } })),
        ("PreCompact (one durable write)", "PreCompact", json!({ "trigger": "auto" })),
        (
            "PostCompact (one durable write)",
            "PostCompact",
            json!({ "compact_summary": "A line.\n".repeat(1_400) }),
        ),
        ("SessionEnd (one durable write)", "SessionEnd", json!({ "reason": "other" })),
    ]
}

pub fn time(session: &Session, event: &str, fields: Value) -> String {
    let mut session = session.clone();
    if event.is_empty() {
        session.args.push("--status-line".to_owned());
    }
    let [ours, no_op] = beside_no_op(session.sandbox, ROUNDS, |_, ours| {
        drop(ours.hook(&session, event, fields.clone()))
    });
    format!("{:.2} ({:.1} × no-op)", ours.median(), ours.median() / no_op.median())
}

fn with_hanging_extras() {
    let sandbox = repo::generate(200, 0);
    sandbox.git(&["switch", "-qc", "12-archive"]);
    sandbox.start_daemon();
    let (session, start) = (sandbox.session("extras"), json!({ "source": "startup" }));
    let without = time(&session, "SessionStart", start.clone());
    let record = sandbox.root.join("started");
    for program in ["gh", "hang"] {
        sandbox.stand_in(program, &format!("echo $$ >> '{}'; sleep 600", record.display()));
    }
    let project = sandbox.project.display();
    sandbox.config(&format!("[ticket]\nenabled = true\n[projects.'{project}'.test]\ncommand = 'hang'\ntimeout_secs = {HANG_SECS}"));
    let with = time(&session, "SessionStart", start);
    let is_alive = |pid: &str| {
        let group = rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap();
        rustix::process::test_kill_process(group).is_ok()
    };
    let started = || std::fs::read_to_string(&record).unwrap_or_default();
    wait_until("the commands are ended", || {
        started().lines().count() >= 2 && !started().lines().any(is_alive)
    });
    let count = started().lines().count();
    println!(
        "\nSessionStart with no extras: {without}. With the ticket and test commands hanging: {with}."
    );
    println!("{count} commands were started, and none was left after its timeout.");
}
