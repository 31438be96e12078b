//! The guarantees of `docs/reliability.md`, through the built programs.
//!
//! On a busy machine any hook may miss the daemon's deadline and be answered one-shot. So the
//! answer is asserted every time, and the route that it took is only ever waited for.

mod spy;
mod wire;

mod config;
mod durability;
mod fallback;
mod format_1;
mod fuzz;
mod http;
mod input;
#[cfg(target_os = "linux")]
mod life_cycle;
mod moved;
mod mutate;
mod one_shot;
mod privacy;
mod replay;
mod repository;
mod stored;
mod stuck;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::agent::{Session, context};
use crate::sandbox::{Ran, Sandbox, wait_until, which};

/// A repository with a committed plan and one untracked file.
fn project() -> Sandbox {
    let sandbox = Sandbox::planned();
    sandbox.write("draft.txt", "draft");
    sandbox
}

/// Requires a clean exit and the brief of a [`project`], which it returns.
#[track_caller]
fn assert_brief(ran: &Ran) -> String {
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    let brief = context(&serde_json::from_str(&ran.out).unwrap_or_default());
    for part in ["starting with the empty year", "Add the plan", "?? draft.txt"] {
        assert!(brief.contains(part), "no {part:?} in {:?}", ran.out);
    }
    brief
}

fn startup(session: &Session) -> String {
    session.payload("SessionStart", json!({ "source": "startup" }))
}

/// Sends one of each event that planpin is registered for, calling `after` with its name.
fn every_event(session: &Session, mut after: impl FnMut(&str)) {
    let said = json!({ "role": "user", "content": "Keep it streaming." });
    session.append(&json!({ "type": "user", "uuid": "u0", "message": said }));
    let edit = json!({ "file_path": session.cwd.join("README.md") });
    for (event, fields) in [
        ("SessionStart", json!({ "source": "startup" })),
        ("UserPromptSubmit", json!({ "prompt": "Keep it streaming." })),
        ("PreToolUse", json!({ "tool_name": "ExitPlanMode", "tool_input": {} })),
        ("PostToolUse", json!({ "tool_name": "Edit", "tool_input": edit })),
        ("SubagentStart", json!({ "agent_id": "a1" })),
        ("Stop", json!({ "last_assistant_message": "It streams." })),
        ("PreModelSwitch", json!({})),
        ("PreCompact", json!({ "trigger": "manual" })),
        ("PostCompact", json!({ "compact_summary": "The archive streams." })),
        ("SessionStart", json!({ "source": "compact" })),
        ("SessionStart", json!({ "source": "resume" })),
        ("SessionEnd", json!({ "reason": "other" })),
    ] {
        let ran = session.send(event, fields);
        assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{event}");
        after(event);
    }
}

/// Has the shim start a daemon, without naming a worktree, and returns its process id.
fn start(sandbox: &Sandbox) -> u32 {
    sandbox.start_daemon();
    daemon(sandbox)
}

/// The process id of the daemon, once one answers.
#[track_caller]
fn daemon(sandbox: &Sandbox) -> u32 {
    let mut pid = None;
    wait_until("a daemon answers", || {
        pid = wire::health(sandbox)["pid"].as_u64();
        pid.is_some()
    });
    pid.unwrap() as u32
}

fn log(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.state().join("planpin.log")).unwrap_or_default()
}

/// How many daemons have run in the sandbox.
fn starts(sandbox: &Sandbox) -> usize {
    log(sandbox).matches("started, as process").count()
}

fn journal(session: &Session) -> PathBuf {
    session.sandbox.state().join(format!("sessions/{}.jsonl", session.id))
}

/// Everything under `folder`, with the content of each regular file.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        found.extend(tree(&path));
        found.insert(path.clone(), fs::read(&path).unwrap_or_default());
    }
    found
}

/// Copies a program into `folder`. A child writes it, for the reason in [`Sandbox::stand_in`].
fn copy_program(program: &str, folder: &Path) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    let copied = std::process::Command::new(which("cp")).arg(program).arg(folder).status();
    assert!(copied.unwrap().success());
    folder.join(Path::new(program).file_name().unwrap())
}
