//! Where the session is: its branch, a folder of repositories, a checkout inside another.

use super::*;
use crate::sandbox::Sandbox;

#[test]
fn a_resumed_session_is_told_once_that_the_branch_has_changed() {
    let sandbox = Sandbox::planned();
    let session = started(&sandbox, "a");
    assert_eq!(session.start("resume"), "");
    sandbox.git(&["switch", "-qc", "hotfix"]);
    let notice = "now on branch hotfix; it was on branch main when this session last ran.";
    assert_has(&session.start("resume"), &[notice]);
    assert_eq!(session.start("resume"), "");

    // The agent moves to a branch itself, and the user moves back.
    sandbox.git(&["switch", "-qc", "feature"]);
    session.hook("Stop", json!({}));
    sandbox.git(&["switch", "-q", "hotfix"]);
    assert_has(&session.start("resume"), &["now on branch hotfix; it was on branch feature"]);
}

fn add_repository(sandbox: &Sandbox, name: &str) {
    sandbox.git(&["init", "-qb", &format!("{name}-main"), name]);
    sandbox.git(&["-C", name, "commit", "-q", "--allow-empty", "-m", "Start"]);
}

#[test]
fn a_folder_of_repositories_gets_a_line_for_each_and_their_work_makes_its_plan_stale() {
    let sandbox = Sandbox::new();
    for name in ["api", "web", "secret"] {
        add_repository(&sandbox, name);
    }
    sandbox.config(&format!("[projects.'{}/secret']\nenabled = false", sandbox.project.display()));
    sandbox.write("web/new.txt", "");
    backdate(&sandbox.write("PLAN.md", PLAN), 2);
    let session = session(&sandbox, "a");
    let brief = session.start("startup");
    assert_has(&brief, &["\napi: api-main; clean\nweb: web-main; 1 uncommitted path\n"]);
    assert_lacks(&brief, &["secret", "stale"]);
    sandbox.git(&["-C", "api", "commit", "-q", "--allow-empty", "-m", "More"]);
    assert_has(&prompt(&session), &["may be stale", "3 commits since"]);
}

#[test]
fn a_folder_of_many_projects_gets_no_brief() {
    let sandbox = Sandbox::new();
    for number in 0..9 {
        sandbox.git(&["init", "-q", &format!("project-{number}")]);
    }
    assert_eq!(startup_brief(&sandbox), "");
}

#[test]
fn a_workspace_of_another_system_is_not_given_the_outer_checkouts_state() {
    let sandbox = Sandbox::planned();
    sandbox.write("README.md", "Changed outside.\n");
    sandbox.write("second/.jj/repo", "../../.jj/repo");
    sandbox.write("second/PLAN.md", plan("the workspace's"));
    let brief = in_folder(&session(&sandbox, "a"), "second/src").start("startup");
    assert_on(&brief, "the workspace's");
    assert_lacks(&brief, &["README.md", "Branch"]);
}
