//! What a session is told, and which plan it is kept on, through the built programs.

mod agents;
mod commands;
mod conventions;
mod finding;
mod git;
mod live;
mod notices;
mod own;
mod place;
mod plan_mode;
mod settings;
mod start;
mod staying;

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::agent::{PLAN, Session, context, message};
use crate::sandbox::{PLANPIN, Ran, Sandbox, run};

/// A repository with [`PLAN`] committed as `PLAN.md`.
/// A session whose hooks start no daemon.
fn session<'a>(sandbox: &'a Sandbox, id: &str) -> Session<'a> {
    sandbox.session(id).with("PLANPIN_NO_DAEMON", "1")
}

/// A session that has had its startup brief.
fn started<'a>(sandbox: &'a Sandbox, id: &str) -> Session<'a> {
    let session = session(sandbox, id);
    session.start("startup");
    session
}

fn startup_brief(sandbox: &Sandbox) -> String {
    session(sandbox, "new").start("startup")
}

/// The same session after a `cd`.
fn in_folder<'a>(session: &Session<'a>, folder: impl AsRef<Path>) -> Session<'a> {
    let cwd = session.sandbox.project.join(folder);
    std::fs::create_dir_all(&cwd).unwrap();
    Session { cwd, ..session.clone() }
}

/// The client's next session, after the user types /clear, and its brief.
fn clear<'a>(old: &Session<'a>, id: &str) -> (Session<'a>, String) {
    old.hook("SessionEnd", json!({ "reason": "clear", "prompt_id": "the typed /clear" }));
    let new = Session { id: id.to_owned(), ..old.clone() };
    let brief = new.start("clear");
    (new, brief)
}

/// A plan that [`assert_on`] knows by its name.
fn plan(name: &str) -> String {
    format!("# Plan\n\nGoal: ship {name}.\n\n- [ ] 1. Build it\n")
}

/// What the agent is told with a prompt.
#[track_caller]
fn prompt(session: &Session) -> String {
    context(&session.hook("UserPromptSubmit", json!({ "prompt": "Go on." })))
}

/// What the agent is told after a command.
#[track_caller]
fn bash(session: &Session, command: &str) -> String {
    let call =
        json!({ "tool_name": "Bash", "tool_input": { "command": command }, "duration_ms": 60_000 });
    context(&session.hook("PostToolUse", call))
}

/// Has the agent write a file, and returns what it is then told.
#[track_caller]
fn write(session: &Session, path: impl AsRef<Path>, content: &str) -> String {
    let input = json!({ "file_path": session.sandbox.write(path, content), "content": content });
    context(&session.hook("PostToolUse", json!({ "tool_name": "Write", "tool_input": input })))
}

/// Runs a command as the session's agent would.
fn planpin_in(session: &Session, args: &[&str]) -> Ran {
    let mut command = session.sandbox.command(PLANPIN);
    command.args(args).current_dir(&session.cwd).envs(session.env.clone());
    run(command.env("CLAUDE_CODE_SESSION_ID", &session.id), b"")
}

fn backdate(file: &Path, hours: i64) -> Timestamp {
    let then = Timestamp::now() - SignedDuration::from_hours(hours);
    std::fs::File::open(file).unwrap().set_modified(then.try_into().unwrap()).unwrap();
    then
}

/// Commits a file as if it had been written and committed `hours` ago.
fn commit_long_ago(sandbox: &Sandbox, path: &str, content: &str, hours: i64) {
    let date = format!("{} +0000", backdate(&sandbox.write(path, content), hours).as_second());
    sandbox.git(&["add", "-A"]);
    let mut git = sandbox.command("git");
    git.args(["commit", "-qm", "Write the plan"]).env("GIT_COMMITTER_DATE", date);
    assert_eq!(run(&mut git, b"").code, 0);
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

/// Requires that `text` holds the [`plan`] of this name, and no other.
#[track_caller]
fn assert_on(text: &str, name: &str) {
    assert_has(text, &[&format!("ship {name}.")]);
    assert_eq!(text.matches("Goal:").count(), 1, "{text}");
}
