//! `init`, `status`, `brief --explain` and `doctor`.

use std::io::Read;
use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr::null_mut;

use super::*;
use crate::sandbox::Sandbox;

fn read(sandbox: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(sandbox.project.join(path)).unwrap()
}

/// The start of what `planpin status` prints on a terminal.
fn status_on_a_terminal(sandbox: &Sandbox, no_color: &str) -> String {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: the two pointers that are written to are valid, and null is allowed for the others.
    let result =
        unsafe { libc::openpty(&mut screen, &mut terminal, null_mut(), null_mut(), null_mut()) };
    assert_eq!(result, 0);
    // SAFETY: both were just opened, and nothing else owns them.
    let [screen, terminal] = [screen, terminal].map(|it| unsafe { OwnedFd::from_raw_fd(it) });
    let mut command = sandbox.command(PLANPIN);
    command.arg("status").env("TERM", "xterm").env("NO_COLOR", no_color).stdout(terminal);
    assert!(command.status().unwrap().success());
    let mut shown = [0; 32];
    std::fs::File::from(screen).read_exact(&mut shown).unwrap();
    String::from_utf8_lossy(&shown).into_owned()
}

#[test]
fn init_writes_at_the_root_and_twice_is_the_same_as_once() {
    let sandbox = Sandbox::with_repo();
    sandbox.write("CLAUDE.md", "# Rules\r\nBe brief.");
    let init = || planpin_in(&in_folder(&session(&sandbox, "a"), "src"), &["init"]).out;
    assert_has(&init(), &["Wrote", "CLAUDE.md"]);
    let rules = read(&sandbox, "CLAUDE.md");
    assert!(rules.starts_with("# Rules\r\nBe brief.\r\n\r\n## Working state\r\n"), "{rules}");
    assert_has(
        &startup_brief(&sandbox),
        &["PLAN.md (\"Plan\"), a template that has not been filled in"],
    );
    sandbox.write("PLAN.md", PLAN);
    assert_has(&init(), &["left as it is", "already has"]);
    assert_eq!([read(&sandbox, "PLAN.md"), read(&sandbox, "CLAUDE.md")], [PLAN, &rules]);
}

#[test]
fn init_makes_a_named_file_the_plan_and_refuses_a_folder() {
    let sandbox = Sandbox::planned();
    assert_has(&sandbox.planpin(&["init", "docs/next.md"]).out, &["now this worktree's plan"]);
    assert_has(&startup_brief(&sandbox), &["content of docs/next.md"]);
    for folder in ["docs", "new/"] {
        let ran = sandbox.planpin(&["init", folder]);
        assert!(ran.code == 1 && ran.err.contains("is a folder"), "{ran:?}");
    }
}

#[test]
fn init_and_doctor_explain_the_protected_folder() {
    let sandbox = Sandbox::with_repo();
    assert_has(&sandbox.planpin(&["init", ".claude/PLAN.md"]).out, &["protects .claude/"]);
    assert_has(
        &sandbox.planpin(&["doctor"]).out,
        &[".claude/PLAN.md (\"Plan\"), a template", "protects .claude/"],
    );
}

#[test]
fn doctor_fails_with_a_fix_until_the_setup_is_whole() {
    let sandbox = Sandbox::planned();
    let doctor = || sandbox.planpin(&["doctor"]);
    let before = doctor();
    assert_eq!(before.code, 1);
    assert_has(&before.out, &["FAIL", "Fix:", "planpin install", "No hook has fired yet"]);
    sandbox.planpin(&["install", "--no-service"]);
    startup_brief(&sandbox);
    let after = doctor();
    assert_eq!(after.code, 0, "{}", after.out);
    assert_has(&after.out, &["The shim runs", "The plan is PLAN.md", "A hook last fired"]);
    sandbox.config("\ntitle = 3");
    assert_has(&doctor().out, &["FAIL", "config.toml, line 2"]);
}

#[test]
fn doctor_points_out_a_project_table_that_matches_no_folder() {
    let sandbox = Sandbox::new();
    sandbox.config("[projects.'~/mistyped']\nenabled = false");
    assert_has(&sandbox.planpin(&["doctor"]).out, &["/mistyped, which is not a folder"]);
}

#[test]
fn doctor_says_where_a_config_would_be_read_from() {
    let shown = Sandbox::new().planpin(&["doctor"]).out;
    assert_has(&shown, &["The defaults apply", "planpin/config.toml"]);
}

#[test]
fn an_empty_answer_names_the_folder_that_it_is_about() {
    let sandbox = Sandbox::new();
    for command in [&["status"][..], &["log"], &["summary"], &["recall", "zip"], &["handoff"]] {
        let ran = sandbox.planpin(command);
        assert_has(&(ran.out + &ran.err), &[sandbox.project.to_str().unwrap()]);
    }
}

#[test]
fn status_says_when_a_plan_has_no_steps() {
    let sandbox = Sandbox::new();
    sandbox.write("PLAN.md", "Some thoughts.\n");
    assert_has(&sandbox.planpin(&["status"]).out, &["No steps were found"]);
}

#[test]
fn status_draws_progress_and_lists_sessions() {
    let sandbox = Sandbox::planned();
    started(&sandbox, "1a2b3c4d-5e6f");
    let status = sandbox.planpin(&["status"]).out;
    assert_has(
        &status,
        &["██████░░░░░░░░░░░░░░ 1 of 3 steps done", "[ ] 2. Stream", "main; clean", "1a2b3c4d "],
    );
    assert_eq!(sandbox.json(&["status"])["plan"]["progress"], json!({ "done": 1, "total": 3 }));
}

#[test]
fn status_shows_the_open_step_deep_in_a_phase() {
    let sandbox = Sandbox::new();
    let done = "  - [x] An early part\n".repeat(20);
    sandbox.write("PLAN.md", format!("- [ ] Phase one\n{done}  - [ ] The last part\n"));
    let status = sandbox.planpin(&["status"]).out;
    assert_has(&status, &["Phase one", "[ ] The last part"]);
    assert_eq!(status.matches("An early part").count(), 2);
}

#[test]
fn status_does_not_call_an_unread_plan_none() {
    let sandbox = Sandbox::with_repo();
    std::os::unix::fs::symlink("gone", sandbox.project.join("PLAN.md")).unwrap();
    let status = sandbox.planpin(&["status"]).out;
    assert_has(&status, &["PLAN.md was not read"]);
    assert_lacks(&status, &["planpin init"]);
}

#[test]
fn explain_says_why_the_plan_was_chosen_and_what_was_left_out() {
    let sandbox = Sandbox::planned();
    let steps: String = (4..900).map(|step| format!("- [ ] {step}. One more part\n")).collect();
    sandbox.write("long.md", PLAN.replace("\nDecisions", &format!("{steps}\nDecisions")));
    sandbox.start_daemon();
    let mut command = sandbox.command(PLANPIN);
    let explained =
        run(command.args(["brief", "--explain"]).env("PLANPIN_PLAN", "long.md"), b"").out;
    let (_, explanation) = explained.split_once("</planpin-git>").unwrap();
    assert_has(explanation, &["long.md, named by PLANPIN_PLAN", "decisions", "left out", "6,000"]);
}

#[test]
fn colour_is_only_for_a_terminal_without_no_color() {
    let sandbox = Sandbox::planned();
    assert_has(&status_on_a_terminal(&sandbox, ""), &["\x1b["]);
    assert_lacks(&status_on_a_terminal(&sandbox, "1"), &["\x1b["]);
    assert_lacks(&sandbox.planpin(&["status"]).out, &["\x1b["]);
}
