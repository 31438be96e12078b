//! The plan that a new session starts on.

use super::*;
use crate::sandbox::Sandbox;

#[test]
fn names_are_tried_in_order_and_in_any_letter_case() {
    let sandbox = Sandbox::with_repo();
    for name in [".Planning/state.md", "TASK_PLAN.md", "Plan.MD", ".claude/plan.md"] {
        sandbox.write(name, plan(name));
        assert_on(&startup_brief(&sandbox), name);
    }
}

#[test]
fn the_nearest_folder_wins_and_the_search_ends_at_the_root() {
    let sandbox = Sandbox::with_repo();
    sandbox.write(sandbox.root.join("PLAN.md"), plan("above"));
    assert_has(&startup_brief(&sandbox), &["No plan file"]);
    sandbox.write("PLAN.md", plan("root"));
    sandbox.write("web/task_plan.md", plan("web"));
    assert_on(&in_folder(&session(&sandbox, "a"), "web/src").start("startup"), "web");
    assert_on(&in_folder(&session(&sandbox, "b"), "api").start("startup"), "root");
}

#[test]
fn outside_git_the_search_ends_at_the_clients_folder() {
    let sandbox = Sandbox::new();
    let deep = in_folder(&session(&sandbox, "a"), "src/deep");
    sandbox.write(sandbox.root.join("PLAN.md"), plan("above"));
    assert_eq!(deep.start("startup"), "");
    sandbox.write("PLAN.md", plan("project"));
    assert_on(&deep.start("startup"), "project");
}

#[test]
fn the_variable_beats_the_choice_which_beats_the_search() {
    let sandbox = Sandbox::planned();
    sandbox.write("chosen.md", plan("chosen"));
    sandbox.write("named.md", plan("named"));
    assert_eq!(sandbox.planpin(&["use", "chosen.md"]).code, 0);
    let brief = startup_brief(&sandbox);
    assert_on(&brief, "chosen");
    assert_has(&brief, &["chosen with `planpin use`; PLAN.md was set aside."]);
    let named = session(&sandbox, "a").with("PLANPIN_PLAN", "named.md");
    assert_on(&in_folder(&named, "src").start("startup"), "named");
    sandbox.planpin(&["use", "--clear"]);
    assert_has(&startup_brief(&sandbox), &["Stream the archive"]);
}

#[test]
fn no_other_plan_stands_in_for_a_missing_one_that_the_variable_names() {
    let sandbox = Sandbox::planned();
    let session = session(&sandbox, "a").with("PLANPIN_PLAN", "later.md");
    let brief = session.start("startup");
    assert_has(&brief, &["later.md", "PLANPIN_PLAN names it, but it does not exist"]);
    assert_lacks(&brief, &["Stream the archive", "No plan file"]);
    assert_eq!(prompt(&session), "");
    sandbox.write("later.md", plan("later"));
    assert_on(&prompt(&session), "later");
}

#[test]
fn a_choice_whose_file_is_gone_is_named_and_the_search_applies() {
    let sandbox = Sandbox::planned();
    let chosen = sandbox.write("chosen.md", plan("chosen"));
    sandbox.planpin(&["use", "chosen.md"]);
    std::fs::remove_file(chosen).unwrap();
    assert_has(&startup_brief(&sandbox), &["chosen.md, does not exist", "Stream the archive"]);
}

#[test]
fn a_linked_worktree_names_the_main_plan_unless_the_session_was_on_it() {
    let sandbox = Sandbox::with_repo();
    let main_plan = sandbox.write("PLAN.md", plan("main"));
    sandbox.git(&["worktree", "add", "-q", "../feat"]);
    let linked = sandbox.root.join("feat");
    let fresh = in_folder(&session(&sandbox, "fresh"), &linked).start("startup");
    assert_has(&fresh, &[main_plan.to_str().unwrap(), "Branch: feat"]);
    assert_lacks(&fresh, &["ship main"]);
    let moved = in_folder(&started(&sandbox, "moved"), &linked).start("compact");
    assert_on(&moved, "main");
    assert_has(&moved, &["Branch: feat"]);
}
