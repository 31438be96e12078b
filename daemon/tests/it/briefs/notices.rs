//! A plan that is stale, finished, or changed by someone else.

use super::*;
use crate::sandbox::Sandbox;

const NEW_STEP: &str = "- [ ] 4. Mail the archive";

fn add_a_step(sandbox: &Sandbox) -> String {
    let changed = PLAN.replace("\nDecisions", &format!("{NEW_STEP}\n\nDecisions"));
    sandbox.write("PLAN.md", &changed);
    changed
}

fn aged(plan: &str, hours: i64) -> Sandbox {
    let sandbox = Sandbox::with_repo();
    commit_long_ago(&sandbox, "PLAN.md", plan, hours);
    sandbox
}

fn commit_times(sandbox: &Sandbox, times: usize) {
    (0..times).for_each(|_| sandbox.commit("Do some work"));
}

#[test]
fn someone_elses_change_is_told_once_at_a_prompt_or_a_tool() {
    for tell in [prompt, |session: &Session| bash(session, "wc -l PLAN.md")] {
        let sandbox = Sandbox::planned();
        let session = started(&sandbox, "a");
        assert_eq!(tell(&session), "");
        add_a_step(&sandbox);
        let notice = tell(&session);
        assert_has(&notice, &["PLAN.md, has changed", NEW_STEP]);
        assert_lacks(&notice, &["Stream the archive"]);
        assert_eq!((prompt(&session), bash(&session, "ls")), Default::default());
    }
}

#[test]
fn a_step_that_is_moved_or_deleted_is_quoted() {
    let sandbox = Sandbox::planned();
    let session = started(&sandbox, "a");
    let step = "- [ ] 3. Add the download button\n";
    let without = PLAN.replace(step, "").replace("[ ] 2", "[x] 2");
    sandbox.write("PLAN.md", format!("{without}\n## Out of scope\n{step}"));
    let moved = format!("+ ## Out of scope\n+ {step}");
    assert_has(&prompt(&session), &["+ - [x] 2", &format!("\n- {step}"), &moved]);
    sandbox.write("PLAN.md", without);
    assert_has(&prompt(&session), &[&format!("\n- {step}")]);
}

#[test]
fn with_no_stored_text_the_plan_is_quoted_as_it_is() {
    let sandbox = Sandbox::planned();
    sandbox.config("store_words = false");
    let session = started(&sandbox, "a");
    add_a_step(&sandbox);
    assert_has(&prompt(&session), &["It now reads:", "Stream the archive", NEW_STEP]);
    assert!(!sandbox.state().join("seen").exists());
}

#[test]
fn an_own_edit_by_a_command_that_then_fails_is_no_news() {
    let sandbox = Sandbox::planned();
    let session = started(&sandbox, "a");
    add_a_step(&sandbox);
    let input = json!({ "command": "sed -i 's|a|b|' PLAN.md && cargo test" });
    let call = json!({ "tool_name": "Bash", "tool_input": input, "duration_ms": 60_000 });
    assert_eq!(session.hook("PostToolUseFailure", call), Value::Null);
    assert_eq!(prompt(&session), "");
}

#[test]
fn hooks_that_run_at_once_tell_it_once() {
    let sandbox = Sandbox::planned();
    let session = started(&sandbox, "a");
    add_a_step(&sandbox);
    let told = std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| bash(&session, "ls"))).map(|hook| hook.join().unwrap())
    });
    assert_eq!(told.concat().matches(NEW_STEP).count(), 1);
}

#[test]
fn the_agents_own_edits_are_news_only_to_other_sessions() {
    let sandbox = Sandbox::planned();
    let [writer, other] = ["a", "b"].map(|id| started(&sandbox, id));
    assert_eq!(write(&writer, "PLAN.md", &PLAN.replace("[ ] 2", "[x] 2")), "");
    add_a_step(&sandbox);
    assert_eq!(bash(&writer, "sed -i '7a - [ ] 4. Mail the archive' PLAN.md"), "");
    assert_eq!(prompt(&writer), "");
    assert_has(&prompt(&other), &[NEW_STEP]);
}

#[test]
fn an_own_edit_on_top_of_someone_elses_tells_only_theirs() {
    for line_end in ["\n", "\r\n"] {
        let sandbox = Sandbox::planned();
        let session = started(&sandbox, "a");
        let theirs = add_a_step(&sandbox);
        let path =
            sandbox.write("PLAN.md", theirs.replace("[ ] 2", "[x] 2").replace('\n', line_end));
        let response =
            json!({ "originalFile": theirs, "oldString": "[ ] 2", "newString": "[x] 2" });
        let call = json!({ "tool_name": "Edit", "tool_input": { "file_path": path }, "tool_response": response });
        let notice = context(&session.hook("PostToolUse", call));
        assert_has(&notice, &[NEW_STEP]);
        assert_lacks(&notice, &["[x] 2"]);
        assert_eq!(prompt(&session), "");
    }
}

#[test]
fn a_removed_plan_is_told_once_and_shown_again_when_it_is_back() {
    let sandbox = Sandbox::planned();
    let [remover, other] = ["a", "b"].map(|id| started(&sandbox, id));
    sandbox.git(&["rm", "-q", "PLAN.md"]);
    assert_eq!(bash(&remover, "git rm -q PLAN.md"), "");
    assert_has(&prompt(&other), &["PLAN.md, no longer exists"]);
    assert_eq!((prompt(&remover), prompt(&other)), Default::default());
    assert_eq!(write(&remover, "PLAN.md", PLAN), "");
    assert_has(&prompt(&other), &["Stream the archive"]);
}

#[test]
fn saving_with_other_line_ends_is_no_news() {
    let sandbox = Sandbox::planned();
    let session = started(&sandbox, "a");
    sandbox.write("PLAN.md", PLAN.replace('\n', " \r\n"));
    assert_eq!(prompt(&session), "");
}

#[test]
fn a_subagents_tools_leave_the_notice_for_the_parent() {
    let sandbox = Sandbox::planned();
    let session = started(&sandbox, "a");
    add_a_step(&sandbox);
    assert_eq!(
        session.hook("PostToolUse", json!({ "tool_name": "Read", "agent_id": "sub" })),
        Value::Null
    );
    assert_has(&prompt(&session), &[NEW_STEP]);
}

#[test]
fn a_change_after_a_resume_is_told_even_to_a_session_with_no_record() {
    let sandbox = Sandbox::planned();
    let session = session(&sandbox, "a");
    session.start("fork");
    add_a_step(&sandbox);
    let notice = prompt(&session);
    assert_has(&notice, &[NEW_STEP]);
    assert_lacks(&notice, &["Stream the archive"]);
}

#[test]
fn a_stale_brief_gives_its_evidence_and_no_notice_repeats_it() {
    let sandbox = aged(PLAN, 3);
    commit_times(&sandbox, 6);
    let session = session(&sandbox, "a");
    assert_has(&session.start("startup"), &["last changed 3 h ago; 6 commits since"]);
    assert_eq!(prompt(&session), "");
}

#[test]
fn a_long_turn_gets_one_stale_notice() {
    let sandbox = aged(PLAN, 1);
    let session = started(&sandbox, "a");
    let is_told = [(); 5].map(|()| {
        commit_times(&sandbox, 1);
        bash(&session, "git commit").contains("may be stale")
    });
    assert_eq!(is_told, [false, false, true, false, false]);
}

#[test]
fn git_is_not_asked_while_the_plan_is_too_young_to_be_stale() {
    let sandbox = Sandbox::planned();
    commit_times(&sandbox, 3);
    let session = started(&sandbox, "a");
    let (git, asked) = (crate::sandbox::which("git"), sandbox.root.join("asked"));
    sandbox.stand_in("git", &format!(": > '{}'; exec '{}' \"$@\"", asked.display(), git.display()));
    assert_eq!((bash(&session, "ls"), prompt(&session), asked.exists()), Default::default());
    backdate(&sandbox.project.join("PLAN.md"), 1);
    assert_has(&bash(&session, "ls"), &["may be stale"]);
    assert!(asked.exists());
}

#[test]
fn ten_changed_files_make_an_old_plan_stale_and_not_a_new_one() {
    let sandbox = aged(PLAN, 1);
    (0..10).for_each(|number| drop(sandbox.write(format!("src/{number}.rs"), "")));
    // Until they are tracked, a tool may have left them behind.
    assert_lacks(&startup_brief(&sandbox), &["stale"]);
    sandbox.git(&["add", "src"]);
    assert_has(&startup_brief(&sandbox), &["10 changed files since"]);
    add_a_step(&sandbox);
    assert_lacks(&startup_brief(&sandbox), &["stale"]);
}

#[test]
fn a_fresh_clone_does_not_make_a_plan_look_new() {
    let sandbox = aged(PLAN, 72);
    commit_times(&sandbox, 3);
    sandbox.git(&["clone", "-q", ".", "../clone"]);
    let brief = in_folder(&session(&sandbox, "a"), sandbox.root.join("clone")).start("startup");
    assert_has(&brief, &["last changed 3 days ago; 3 commits since"]);
}

#[test]
fn a_linked_plan_is_as_old_as_its_text() {
    let sandbox = Sandbox::with_repo();
    std::os::unix::fs::symlink("current.md", sandbox.project.join("PLAN.md")).unwrap();
    commit_long_ago(&sandbox, "current.md", PLAN, 3);
    commit_times(&sandbox, 3);
    assert_has(&startup_brief(&sandbox), &["stale"]);
    sandbox.write("current.md", plan("just now"));
    assert_lacks(&startup_brief(&sandbox), &["stale"]);
}

#[test]
fn a_finished_plan_of_its_own_is_called_finished_and_never_stale() {
    let sandbox = aged("# Plan\n\nGoal: ship it.\n\n- [x] Build it\n- [x] Test it\n", 30 * 24);
    commit_times(&sandbox, 3);
    sandbox.planpin(&["use", "PLAN.md"]);
    let brief = startup_brief(&sandbox);
    assert_has(&brief, &["finished, with no next step", "Test it"]);
    assert_lacks(&brief, &["stale", "Next"]);
}
