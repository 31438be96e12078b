//! State follows a worktree that is moved, and stays away from what is put in its place.

use std::fs;
use std::path::Path;

use super::{every_event, journal, project};
use crate::agent::Session;
use crate::sandbox::{PLANPIN, Sandbox, run, which};

/// A project with a chosen plan and one session, which is then renamed to `moved`.
fn renamed() -> Sandbox {
    let sandbox = project();
    sandbox.write("other.md", "Goal: the chosen one.\n");
    assert_eq!(sandbox.planpin(&["use", "other.md"]).code, 0);
    every_event(&sandbox.session("s").with("PLANPIN_NO_DAEMON", "1"), |_| {});
    fs::rename(&sandbox.project, sandbox.root.join("moved")).unwrap();
    sandbox
}

#[track_caller]
fn out(sandbox: &Sandbox, folder: &Path, args: &[&str]) -> String {
    let ran = run(sandbox.command(PLANPIN).current_dir(folder).args(args), b"");
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.out
}

#[test]
fn sessions_and_the_choice_of_plan_follow_a_renamed_repository() {
    let sandbox = renamed();
    let moved = sandbox.root.join("moved");
    assert!(out(&sandbox, &moved, &["recall", "streaming"]).contains("Keep it streaming."));
    assert!(out(&sandbox, &moved, &["brief"]).contains("the chosen one"));
    out(&sandbox, &moved, &["use", "--clear"]);
    let session = Session { cwd: moved.clone(), ..sandbox.session("s") };
    assert!(session.start("compact").contains("the chosen one"));
    assert!(out(&sandbox, &moved, &["forget", "--project"]).contains("1 session"));
    assert!(!journal(&session).exists());
}

#[test]
fn a_copy_at_the_old_path_gets_nothing_whichever_is_used_first() {
    for is_copy_first in [true, false] {
        let sandbox = renamed();
        let (moved, copy) = (sandbox.root.join("moved"), &sandbox.project);
        let copied =
            std::process::Command::new(which("cp")).arg("-R").args([&moved, copy]).status();
        assert!(copied.unwrap().success());
        if !is_copy_first {
            out(&sandbox, &moved, &["status"]);
        }
        assert!(!out(&sandbox, copy, &["recall", "streaming"]).contains("Keep it"));
        assert!(!out(&sandbox, copy, &["brief"]).contains("the chosen one"));
        assert!(out(&sandbox, copy, &["forget", "--project"]).contains("0 sessions"));
        assert!(out(&sandbox, &moved, &["recall", "streaming"]).contains("Keep it"));
        assert!(out(&sandbox, &moved, &["brief"]).contains("the chosen one"));
    }
}

#[test]
fn a_folder_that_becomes_a_repository_keeps_its_state() {
    let sandbox = Sandbox::new();
    every_event(&sandbox.session("s").with("PLANPIN_NO_DAEMON", "1"), |_| {});
    sandbox.git(&["init", "-q"]);
    assert!(sandbox.planpin(&["recall", "streaming"]).out.contains("Keep it"));
}
