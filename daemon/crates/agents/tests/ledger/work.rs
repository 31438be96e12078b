//! Files, checks, commits, tasks, skills and jobs.

use std::fs;

use planpin_agents::claude::transcript::Format;
use planpin_core::ledger::{Ledger, Status, Verdict};
use serde_json::json;

use super::script::{REFUSAL, Script, assert_has, assert_lacks, handoff, part};

const FAILED: &str = "test a ... FAILED\ntest result: FAILED. 0 passed; 1 failed";
const PASSED: &str = "test result: ok. 1 passed; 0 failed";

fn verdicts(ledger: &Ledger) -> Vec<Verdict> {
    ledger.work().checks().iter().map(|check| check.verdict).collect()
}

#[test]
fn edits_count_whoever_made_them_unless_they_failed() {
    let mut script = Script::new();
    script.edit("/app/a.rs").tool("Write", json!({"file_path": "/app/no.rs"}), false, REFUSAL);
    script
        .call("s", "Write", json!({"file_path": "/app/side.rs"}))
        .with("isSidechain", json!(true));
    script.result("s", true, "").with("isSidechain", json!(true));
    for (role, block) in [
        (
            "assistant",
            json!({"type": "tool_use", "id": "p", "name": "NotebookEdit", "input": {"notebook_path": "/app/n.ipynb"}}),
        ),
        ("user", json!({"type": "tool_result", "tool_use_id": "p"})),
    ] {
        script.add(json!({"type": "progress", "data": {"message": {"type": role, "message": {"content": [block]}}}}));
    }
    script.tool("mcp__acp__Edit", json!({"file_path": "/app/acp.rs"}), true, "");
    script.tool("mcp__files__write_file", json!({"path": "/app/mcp.rs"}), true, "");
    script.tool("mcp__files__read_file", json!({"path": "/app/read.rs"}), true, "");
    for path in ["a.rs", "backed-up.rs"] {
        script.add(json!({"type": "file-history-delta", "trackingPath": path}));
    }
    let names: Vec<_> = script.ledger().work().files.iter().map(|it| it[5..].to_owned()).collect();
    assert_eq!(names, ["a.rs", "side.rs", "n.ipynb", "acp.rs", "mcp.rs", "backed-up.rs"]);
}

#[test]
fn a_check_is_judged_by_its_result_line_or_else_its_own_exit_status() {
    for (command, ok, output, expected) in [
        ("cargo test | tail", true, FAILED, Some(Verdict::Failed)),
        ("cargo test | grep FAIL", false, "Exit code 1", Some(Verdict::Unknown)),
        ("cargo build | tail", true, "error[E0425]: no `x`", Some(Verdict::Failed)),
        ("go vet ./... | head", true, "a.go:3:1: unused", Some(Verdict::Failed)),
        ("make; echo done", true, "done", Some(Verdict::Unknown)),
        ("make && echo done", true, "done", Some(Verdict::Passed)),
        ("pytest --cov", false, "4 passed in 1s\nERROR coverage too low", Some(Verdict::Failed)),
        ("./ci.sh | tail", true, "12 examples, 1 failure", Some(Verdict::Failed)),
        ("./deploy.sh", false, "Exit code 1", None),
        ("cat old.log", true, FAILED, None),
        ("gh run view --log", true, FAILED, None),
        ("cargo test", false, REFUSAL, None),
        ("cargo test", true, "Command running in background with ID: b1", None),
    ] {
        let ledger = Script::new().bash(command, ok, output).ledger();
        assert_eq!(verdicts(&ledger), expected.as_slice(), "{command}");
    }
}

#[test]
fn only_the_same_check_in_the_same_folder_replaces_a_failure() {
    let mut script = Script::new();
    script.bash("cd api && cargo test", false, FAILED).edit("a.rs");
    script.bash("cd web && cargo test", true, PASSED).bash("cd api && cargo test b", true, PASSED);
    assert_has(
        &part(&script.ledger(), "Checks"),
        &["1 failed\", in a (#1, files edited since, 2 other checks passed later)"],
    );
    let checks =
        part(&script.bash("cd /app/api && cargo test -q | tail", true, PASSED).ledger(), "Checks");
    assert_has(&checks, &["after it had failed with \"a\" (#5, no edit recorded since)"]);
    assert_lacks(&checks, &["FAILED"]);
}

#[test]
fn the_users_own_run_replaces_a_failure() {
    let mut script = Script::new();
    script.bash("cargo test", false, FAILED).user("<bash-input>cargo test</bash-input>");
    script.user(format!("<bash-stdout>{PASSED}</bash-stdout><bash-stderr></bash-stderr>"));
    assert_eq!(verdicts(&script.ledger()), [Verdict::Passed]);
}

#[test]
fn a_subagents_own_transcript_is_read_once_it_ends() {
    let mut script = Script::new();
    script.bash("cargo test", false, FAILED).call("t", "Agent", json!({"description": "Fix it"}));
    script.result("t", true, "Async agent launched successfully.\nagentId: a1 (internal)");
    let mut ledger = script.ledger();
    assert_has(&part(&ledger, "Pending"), &["#2 Agent(Fix it) (started in the background)"]);

    let mut own = Script::new();
    own.user("Not the user's words.").edit("/app/fixed.rs").bash("cargo test", true, PASSED);
    let folder = script.path.with_extension("").join("subagents");
    fs::create_dir_all(&folder).unwrap();
    fs::copy(own.save(), folder.join("agent-a1.jsonl")).unwrap();
    script.user("<task-notification>\n<task-id>a1</task-id>\n<status>completed</status>\n<result>It was a typo.</result>\n</task-notification>");
    ledger.catch_up(&Format, script.save(), None);
    let text = handoff(&ledger);
    assert_has(&text, &["run by a subagent", "- fixed.rs", "| It was a typo."]);
    assert_lacks(&text, &["→ FAILED", "background", "Not the user's"]);
}

#[test]
fn a_check_in_the_background_counts_when_its_output_is_fetched() {
    let mut script = Script::new();
    script.bash("cargo test | tail", true, "Command running in background with ID: b1");
    script.user(
        "<task-notification><task-id>b1</task-id><status>completed</status></task-notification>",
    );
    assert_eq!(verdicts(&script.ledger()), [Verdict::Unknown]);
    let fetched =
        format!("<status>completed</status><exit_code>0</exit_code><output>{FAILED}</output>");
    let ledger = script.tool("TaskOutput", json!({"task_id": "b1"}), true, &fetched).ledger();
    assert_eq!((verdicts(&ledger), ledger.work().unfinished().count()), (vec![Verdict::Failed], 0));
}

#[test]
fn a_quiet_commit_counts_only_if_the_exit_status_is_its_own() {
    let mut script = Script::new();
    script.bash("git commit -qm \"$(cat <<'E'\nMade\n\nBody\nE\n)\"", true, "");
    script.bash("git commit -qm Hidden | tail", true, "").bash("git commit -qm Failed", false, "");
    script.bash("git commit -m Pushed && git push", false, "[main 1a2b3c4] Pushed\nrejected");
    assert_eq!(script.ledger().work().commits, ["Made", "1a2b3c4 Pushed"]);
}

#[test]
fn tasks_follow_either_tool() {
    let mut script = Script::new();
    let todos = json!([{"content": "Read", "status": "completed"}, {"content": "Write", "status": "pending"}]);
    script.tool("TodoWrite", json!({"todos": todos}), true, "");
    for (id, subject, status) in [("1", "Test", "in_progress"), ("2", "Drop", "deleted")] {
        script.tool(
            "TaskCreate",
            json!({"subject": subject}),
            true,
            &format!("Task #{id} created successfully"),
        );
        script.tool("TaskUpdate", json!({"taskId": id, "status": status}), true, "");
    }
    let ledger = script.ledger();
    let with = |status| ledger.work().tasks.with(status).collect::<Vec<_>>();
    assert_eq!(
        [Status::Done, Status::InProgress, Status::Pending].map(with),
        [["Read"], ["Test"], ["Write"]]
    );
}

#[test]
fn skills_are_known_however_they_were_invoked() {
    let mut script = Script::new();
    script.tool("Skill", json!({"skill": "kit:review"}), true, "Launching skill");
    script
        .user("Base directory for this skill: /s/review\n\nReview it.")
        .with("isMeta", json!(true));
    script.agent("Done.").user("A note of the client's.").with("isMeta", json!(true));
    script.user("<command-message>ship</command-message>\n<command-name>/ship</command-name>");
    script.user("Ship it.").with("isMeta", json!(true));
    let skills = json!([{"name": "restored", "content": "Again."}]);
    script.add(
        json!({"type": "attachment", "attachment": {"type": "invoked_skills", "skills": skills}}),
    );
    let ledger = script.ledger();
    let names: Vec<_> = ledger.work().skills.iter().map(|skill| &skill.name).collect();
    assert_eq!(names, ["kit:review", "ship", "restored"]);
    assert_eq!(ledger.work().skills[1].text, "Ship it.");
}
