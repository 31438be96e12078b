//! Plans where planning tools keep them, and the pointers that say which is active.

use super::*;
use crate::sandbox::Sandbox;
use crate::sandbox::wait_until;

const FINISHED: &str = "# Done\n\n- [x] Build it\n";

#[test]
fn the_only_live_plan_in_a_usual_place_is_found() {
    for path in [
        "specs/001-export/tasks.md",
        ".planning/export/task_plan.md",
        ".planning/phases/01-export/01-01-PLAN.md",
        "conductor/tracks/export/plan.md",
        "IMPLEMENTATION_PLAN.md",
        "fix_plan.md",
        ".ralph/fix_plan.md",
        "openspec/changes/export/tasks.md",
        ".kiro/specs/export/tasks.md",
        "docs/superpowers/plans/export.md",
        "docs/plans/export.md",
        ".agent/plans/export.md",
        ".cursor/plans/export.plan.md",
    ] {
        let sandbox = Sandbox::with_repo();
        sandbox.write("openspec/changes/archive/old/tasks.md", plan("archived"));
        sandbox.write("docs/plans/README.md", plan("readme"));
        sandbox.write("specs/000-done/tasks.md", FINISHED);
        sandbox.write(path, plan("it"));
        assert_has(&startup_brief(&sandbox), &[&format!("content of {path} "), "ship it."]);
    }
}

#[test]
fn a_pointer_wins_over_a_name_and_over_other_live_plans() {
    let tracks = "- [ ] Other\n*Link: [x](./tracks/other/)*\n- [~] It\n*Link: [./tracks/it/](./tracks/it/)*\n";
    for (pointer, text, pattern) in [
        (".planning/.active_plan", "\u{FEFF}it\r\n", ".planning/*/task_plan.md"),
        (".specify/feature.json", r#"{"feature_directory": "specs/it"}"#, "specs/*/tasks.md"),
        ("conductor/tracks.md", tracks, "conductor/tracks/*/plan.md"),
    ] {
        let sandbox = Sandbox::with_repo();
        sandbox.write("task_plan.md", plan("the root's"));
        for name in ["it", "other"] {
            sandbox.write(pattern.replace('*', name), plan(name));
        }
        sandbox.write(pointer, text);
        assert_on(&startup_brief(&sandbox), "it");
    }
}

#[test]
fn a_variable_or_the_branch_may_be_the_pointer() {
    let sandbox = Sandbox::planned();
    for name in ["001-a", "002-b"] {
        sandbox.write(format!("specs/{name}/tasks.md"), plan(name));
    }
    sandbox.write(".planning/c/task_plan.md", plan("c"));
    sandbox.git(&["switch", "-qc", "feature/002-b"]);
    assert_on(&startup_brief(&sandbox), "002-b");
    assert_on(&session(&sandbox, "a").with("SPECIFY_FEATURE", "001-a").start("startup"), "001-a");
    assert_on(&session(&sandbox, "b").with("PLAN_ID", "c").start("startup"), "c");
}

#[test]
fn a_pointer_cannot_lead_out_of_the_project() {
    let sandbox = Sandbox::with_repo();
    sandbox.write(sandbox.home.join("tasks.md"), plan("private"));
    for folder in ["../home", sandbox.home.to_str().unwrap()] {
        sandbox.write(".specify/feature.json", json!({ "feature_directory": folder }).to_string());
        assert_lacks(&startup_brief(&sandbox), &["private", "tasks.md"]);
    }
}

#[test]
fn a_state_file_names_the_plan_of_its_current_position() {
    let sandbox = Sandbox::with_repo();
    sandbox.write(
        ".planning/STATE.md",
        "# State\n\n## Current Position\n\nPhase: 3 of 8\nPlan: 2 of 5\n",
    );
    for name in ["02-setup/02-02", "03-export/03-01", "03-export/03-02"] {
        sandbox.write(format!(".planning/phases/{name}-PLAN.md"), plan(name));
    }
    let brief = startup_brief(&sandbox);
    assert_has(&brief, &["Phase: 3 of 8", "position is .planning/phases/03-export/03-02-PLAN.md."]);
}

#[test]
fn several_live_plans_are_named_and_none_is_injected() {
    let sandbox = Sandbox::with_repo();
    sandbox.write("specs/a/tasks.md", plan("a"));
    sandbox.write("docs/plans/b.md", plan("b"));
    let brief = startup_brief(&sandbox);
    assert_has(&brief, &["Several plans", "specs/a/tasks.md", "docs/plans/b.md"]);
    assert_lacks(&brief, &["Goal:"]);
    sandbox.write("PLAN.md", plan("the named one"));
    assert_on(&startup_brief(&sandbox), "the named one");
}

#[test]
fn many_old_specs_take_one_line_and_the_daemon_sees_each_change_among_them() {
    let sandbox = Sandbox::with_repo();
    for number in 0..200 {
        sandbox.write(format!("specs/{number:03}/tasks.md"), plan("long ago"));
    }
    sandbox.write("specs/own/notes.txt", "");
    sandbox.write(".gitignore", "specs/own/\n");
    (0..12).for_each(|_| sandbox.commit("Work"));
    sandbox.start_daemon();
    // Until then a folder's stamp is too new for a survey to be kept.
    let made = std::fs::metadata(sandbox.project.join("specs")).unwrap().modified().unwrap();
    wait_until("the folder has settled", || made.elapsed().unwrap().as_millis() > 2_100);
    let brief = || sandbox.planpin(&["brief"]).out;
    assert_eq!(brief().matches("specs/").count(), 1, "{}", brief());

    sandbox.write("specs/100/tasks.md", plan("revived"));
    assert_on(&brief(), "revived");
    sandbox.write("specs/100/tasks.md", FINISHED);
    assert_lacks(&brief(), &["Goal:"]);
    sandbox.write("specs/own/tasks.md", plan("an ignored one"));
    assert_on(&brief(), "an ignored one");
}
