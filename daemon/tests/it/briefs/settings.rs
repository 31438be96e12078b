//! What the config file and the environment change.

use super::*;
use crate::sandbox::Sandbox;

fn start(session: &Session) -> Value {
    session.hook("SessionStart", json!({ "source": "startup" }))
}

#[test]
fn a_branch_title_is_opt_in_and_never_replaces_a_title() {
    let sandbox = Sandbox::planned();
    let title = |fields| {
        session(&sandbox, "a").hook("SessionStart", fields)["hookSpecificOutput"]["sessionTitle"]
            .take()
    };
    assert_eq!(title(json!({ "source": "startup" })), Value::Null);
    sandbox.config("title = \"branch\"");
    assert_eq!(title(json!({ "source": "startup" })), "main");
    assert_eq!(title(json!({ "source": "resume", "session_title": "Mine" })), Value::Null);
    sandbox.git(&["switch", "-q", "--detach"]);
    assert_eq!(title(json!({ "source": "startup" })), Value::Null);
}

#[test]
fn a_running_daemon_follows_each_edit() {
    let sandbox = Sandbox::planned();
    sandbox.write("notes/todo.md", plan("todo"));
    sandbox.start_daemon();
    assert_has(&sandbox.session("a").start("startup"), &["Stream the archive"]);
    sandbox.config("[plan]\nnames = ['Notes/TODO.md']");
    assert_on(&sandbox.session("b").start("startup"), "todo");
    sandbox.config("enabled = false");
    assert_eq!(start(&sandbox.session("c")), Value::Null);
}

#[test]
fn a_project_that_is_off_gets_nothing_in_any_of_its_worktrees() {
    let sandbox = Sandbox::planned();
    sandbox.git(&["worktree", "add", "-q", "../feat"]);
    let (outer, project) = (sandbox.root.display(), sandbox.project.display());
    sandbox.config(&format!(
        "[projects.'{outer}']\nwarn_usd = 1\n[projects.'{project}/']\nenabled = false"
    ));
    for folder in [sandbox.project.join("src"), sandbox.root.join("feat")] {
        assert_eq!(start(&in_folder(&session(&sandbox, "a"), folder)), Value::Null);
    }
    assert!(!sandbox.state().join("sessions").exists());
    assert_has(&sandbox.planpin(&["brief"]).out, &["`enabled = false`"]);
    sandbox.write(sandbox.root.join("other/PLAN.md"), plan("other"));
    let other = sandbox.root.join("other");
    let apart = session(&sandbox, "b").with("CLAUDE_PROJECT_DIR", other.to_str().unwrap());
    assert_on(&in_folder(&apart, other).start("startup"), "other");
}

#[test]
fn the_variable_switches_one_session_off() {
    let sandbox = Sandbox::planned();
    assert_eq!(start(&sandbox.session("a").with("PLANPIN_DISABLE", "1")), Value::Null);
    assert!(!sandbox.state().exists());
    assert_has(&session(&sandbox, "b").with("PLANPIN_DISABLE", "0").start("startup"), &["Branch"]);
}

#[test]
fn a_bad_value_is_told_to_the_user_once_and_the_brief_still_comes() {
    let sandbox = Sandbox::planned();
    sandbox.config("title = 'branch'\nwarn_usd = 'lots'\n");
    let session = session(&sandbox, "a");
    let output = start(&session);
    assert_has(&message(&output), &["config.toml, line 2", "ignored"]);
    assert_has(&context(&output), &["Stream the archive"]);
    assert_eq!(session.hook("UserPromptSubmit", json!({ "prompt": "Go on." })), Value::Null);
}

#[test]
fn a_setting_also_writes_the_summary_into_the_project() {
    let sandbox = Sandbox::planned();
    sandbox.config("summary_in_project = true");
    let summary = json!({ "compact_summary": "<summary>So far.</summary>" });
    in_folder(&session(&sandbox, "a"), "src").hook("PostCompact", summary);
    let copy = std::fs::read_to_string(sandbox.project.join(".claude/last-compact-summary.md"));
    assert_eq!(copy.unwrap(), "So far.\n");
}
