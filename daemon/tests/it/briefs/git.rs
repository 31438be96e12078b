//! The git part of a brief, in the states that a repository can be in.

use super::*;
use crate::sandbox::Sandbox;

/// Runs a git command that is meant to stop at a conflict.
fn conflict(sandbox: &Sandbox, args: &[&str]) {
    assert_ne!(run(sandbox.command("git").args(args), b"").code, 0);
}

/// On `feat`, which has one commit that conflicts with the one more that `main` has.
fn diverged() -> Sandbox {
    let sandbox = Sandbox::planned();
    sandbox.git(&["branch", "--track", "feat", "main"]);
    for branch in ["main", "feat"] {
        sandbox.git(&["switch", "-q", branch]);
        sandbox.write("README.md", branch);
        sandbox.commit(branch);
    }
    sandbox
}

#[test]
fn paths_are_porcelain_lines_even_from_a_subfolder() {
    let sandbox = Sandbox::planned();
    sandbox.write("README.md", "changed");
    sandbox.write("src/new file.rs", "");
    sandbox.git(&["add", "src"]);
    let brief = in_folder(&session(&sandbox, "a"), "src").start("startup");
    let status = format!(":\n{}", sandbox.git(&["status", "--porcelain"]));
    assert_has(&brief, &[&status, "\n M README.md\n", "Stream the archive"]);
    assert_has(&brief, &[sandbox.project.join("PLAN.md").to_str().unwrap()]);
}

#[test]
fn twenty_paths_are_listed_and_the_rest_counted() {
    let sandbox = Sandbox::planned();
    let add = |number| sandbox.write(format!("file{number:02}"), "");
    (1..=20).for_each(|number| drop(add(number)));
    assert_has(&startup_brief(&sandbox), &["?? file20\nRecent commits"]);
    add(21);
    assert_has(&startup_brief(&sandbox), &["(21 paths)", "?? file20\n… and 1 more\n"]);
}

#[test]
fn the_last_five_commits_are_listed_and_a_long_subject_is_cut() {
    let sandbox = Sandbox::planned();
    for subject in ["Two", "Three", "Four", &"long ".repeat(4_000)] {
        sandbox.commit(subject);
    }
    let brief = startup_brief(&sandbox);
    assert_has(&brief, &["long…\n", " Add the plan\n"]);
    assert_lacks(&brief, &["Initial commit"]);
    assert!(brief.len() < 1_000);
}

#[test]
fn an_unborn_or_detached_head_is_called_that() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-qb", "trunk"]);
    assert_has(&startup_brief(&sandbox), &["Branch: trunk (no commits yet)"]);
    sandbox.commit("First");
    sandbox.git(&["switch", "-q", "--detach"]);
    let id = sandbox.git(&["rev-parse", "--short", "HEAD"]);
    assert_has(&startup_brief(&sandbox), &[&format!("detached at {}", id.trim())]);
}

#[test]
fn ahead_and_behind_are_counted() {
    let sandbox = diverged();
    sandbox.commit("One more");
    assert_has(&startup_brief(&sandbox), &["Branch: feat, 2 ahead and 1 behind main"]);
}

#[test]
fn an_operation_in_progress_is_named() {
    let sandbox = diverged();
    for operation in ["merge", "rebase", "cherry-pick"] {
        conflict(&sandbox, &[operation, "main"]);
        assert_has(
            &startup_brief(&sandbox),
            &[&format!("In progress: {operation}"), "UU README.md"],
        );
        sandbox.git(&[operation, "--abort"]);
    }
    assert_lacks(&startup_brief(&sandbox), &["In progress"]);
}

#[test]
fn the_users_display_settings_do_not_show() {
    let sandbox = Sandbox::planned();
    let plain = startup_brief(&sandbox);
    for (key, value) in
        [("color.ui", "always"), ("status.branch", "true"), ("log.decorate", "full")]
    {
        sandbox.git(&["config", key, value]);
    }
    assert_has(&plain, &["Uncommitted: none (clean)"]);
    assert_eq!(startup_brief(&sandbox), plain);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_listed() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::planned();
    sandbox.git(&["config", "core.quotepath", "false"]);
    sandbox.write(std::ffi::OsStr::from_bytes(b"caf\xe9"), "");
    assert_has(&startup_brief(&sandbox), &["Uncommitted (1 path)", "caf"]);
}

#[test]
fn a_status_that_cannot_be_read_is_unknown_and_the_plan_still_comes() {
    let sandbox = Sandbox::planned();
    sandbox.write(".git/index", "");
    let brief = startup_brief(&sandbox);
    assert_has(&brief, &["Uncommitted: unknown (", "Stream the archive"]);
    assert_lacks(&brief, &["clean"]);
}

#[test]
fn a_git_that_is_missing_or_hangs_is_named_and_nothing_is_called_clean() {
    let sandbox = Sandbox::planned();
    std::fs::remove_file(sandbox.bin.join("git")).unwrap();
    let missing = startup_brief(&sandbox);
    let sandbox = sandbox.with_wait("SLOW_EVENT", 1_000);
    sandbox.stand_in("git", "exec sleep 60");
    for (brief, why) in [(missing, "could not be started"), (startup_brief(&sandbox), "too long")] {
        assert_has(&brief, &["unknown (", why, "Stream the archive"]);
        assert_lacks(&brief, &["clean", "detached"]);
    }
}

#[test]
fn a_full_plan_and_a_flood_of_long_paths_stay_within_the_cap() {
    let sandbox = Sandbox::with_repo();
    let list: String = (0..30).map(|number| format!("- `src/part{number}.rs`\n")).collect();
    let plan = format!("{PLAN}\n## Read first\n\n{list}\n## Detail\n\n");
    let plan = format!("{plan:.<6000}");
    sandbox.write("PLAN.md", &plan);
    (0..300).for_each(|number| drop(sandbox.write(format!("{number:0>200}"), "")));
    let brief = startup_brief(&sandbox);
    assert_has(&brief, &[plan.trim(), "src/part0.rs (missing)", "301 paths", "Initial commit"]);
    assert!(planpin_base::text::units(&brief) <= 7_500);
}

#[test]
fn a_brief_leaves_the_index_alone() {
    let sandbox = Sandbox::planned();
    // Plain `git status` would now write the file's new time to the index, under its lock.
    backdate(&sandbox.project.join("README.md"), 1);
    let index = || std::fs::read(sandbox.project.join(".git/index")).unwrap();
    let before = index();
    assert_has(&startup_brief(&sandbox), &["none (clean)"]);
    assert_eq!(index(), before);
}
