//! Files, commands, mistakes, tasks and the agent's account.

use planpin_core::ledger::{Outcome, Status};
use serde_json::json;

use super::script::{REFUSAL, Script};

#[test]
fn edits_count_whoever_made_them_unless_they_failed() {
    let mut script = Script::new();
    script.edit("/app/a.rs").tool("Write", json!({"file_path": "/app/no.rs"}), false, REFUSAL);
    script
        .call("s", "Write", json!({"file_path": "/app/side.rs"}))
        .with("isSidechain", json!(true));
    let call = json!({"type": "tool_use", "id": "p", "name": "NotebookEdit", "input": {"notebook_path": "/app/n.ipynb"}});
    script.add(json!({"type": "progress", "data": {"message": {"type": "assistant", "message": {"content": [call]}}}}));
    for path in ["a.rs", "backed-up.rs"] {
        script.add(json!({"type": "file-history-delta", "trackingPath": path}));
    }
    let ledger = script.ledger();
    let edited = ledger.work().files.iter().filter(|file| file.edits > 0).map(|file| &file.path);
    assert_eq!(
        edited.collect::<Vec<_>>(),
        ["/app/a.rs", "/app/side.rs", "/app/n.ipynb", "/app/backed-up.rs"]
    );
}

#[test]
fn commands_keep_their_latest_outcome_and_mistakes_their_fix() {
    let mut script = Script::new();
    script.bash("grep x a.rs", false, "Exit code 1");
    script.bash("cargo build | tail", true, "Compiling\nerror[E0425]: no `x`");
    script.edit("a.rs").bash("cargo build", true, "").bash("rm -r b", false, REFUSAL);
    let ledger = script.call("t", "Bash", json!({"command": "make run"})).ledger();
    let outcomes: Vec<_> = ledger.work().commands.iter().map(|command| command.outcome).collect();
    assert_eq!(
        outcomes,
        [Outcome::Failed, Outcome::Failed, Outcome::Ok, Outcome::Refused, Outcome::Unknown]
    );
    let [mistake] = ledger.work().mistakes.all() else { panic!("expected one mistake") };
    assert_eq!(
        (&*mistake.error, mistake.fixed_by.as_deref()),
        ("error[E0425]: no `x`", Some("cargo build"))
    );
    assert_eq!(mistake.edited, ["a.rs"]);
}

#[test]
fn a_failing_test_stands_until_a_run_that_covers_it() {
    let passed = "test result: ok. 1 passed; 0 failed";
    let mut script = Script::new();
    script.bash("cargo test 2>&1 | tail", true, "test csv::a ... FAILED\ntest tsv::b ... FAILED");
    script.bash("cargo test", false, "error: could not compile");
    script.bash("pytest", true, "=== 4 passed in 0.1s ===");
    script.bash("cat old.log", true, "test stale ... FAILED");
    assert_eq!(
        script.bash("cargo test json", true, passed).ledger().failing_tests(),
        ["csv::a", "tsv::b"]
    );
    assert_eq!(script.bash("cargo test csv", true, passed).ledger().failing_tests(), ["tsv::b"]);
    assert!(script.bash("make test", true, passed).ledger().failing_tests().is_empty());
}

#[test]
fn a_run_of_one_package_target_or_marker_clears_only_what_it_ran() {
    let cargo = ["test csv::a ... FAILED", "test result: ok. 1 passed; 0 failed"];
    let pytest = ["FAILED a.py::t - no", "=== 4 passed in 0.1s ==="];
    let jest = ["  ✕ a (1 ms)", "Tests:       3 passed, 3 total"];
    let go = ["--- FAIL: TestA (0s)", "ok  \tapp/a\t1s"];
    for ([failed, passed], first, second, cleared) in [
        (cargo, "cargo test", "cargo test --lib", false),
        (cargo, "cargo test", "cargo test -p csv", false),
        (cargo, "cargo test", "cargo test -- --skip csv", false),
        (cargo, "cargo test -p a", "cargo test --package=b", false),
        (cargo, "cargo test -p a", "cargo test -p a json", false),
        (cargo, "cargo test -p a --lib", "cargo test -p a", true),
        (cargo, "cargo test --lib", "cargo test --workspace", true),
        (cargo, "cargo test", "cargo test --lib csv::a", true),
        (pytest, "pytest", "pytest --ignore=a.py", false),
        (pytest, "pytest", "python -m pytest", true),
        (jest, "pnpm test", "pnpm --filter web test", false),
        (go, "go test ./...", "go test -short ./...", false),
        (go, "go test ./...", "go test -p 1 ./...", true),
    ] {
        let ledger = Script::new().bash(first, false, failed).bash(second, true, passed).ledger();
        assert_eq!(ledger.failing_tests().is_empty(), cleared, "{first}, then {second}");
    }
    let mut script = Script::new();
    script.bash("cargo test", false, cargo[0]).bash("cargo test --lib", true, "test csv::a ... ok");
    assert!(script.ledger().failing_tests().is_empty());
    assert_eq!(script.ledger().work().mistakes.all()[0].fixed_by, None);
}

#[test]
fn a_command_that_went_to_the_background_has_not_passed() {
    for notice in [
        "Command running in background with ID: b1",
        "running 1 test\nCommand was manually backgrounded by user with ID: b1",
        "Command did not complete within its 120s timeout and was moved to the background (ID: b1)",
    ] {
        let mut script = Script::new();
        script.bash("cargo test", false, "test a ... FAILED").bash("cargo test", true, notice);
        let ledger = script.ledger();
        let outcome = ledger.work().commands[0].outcome;
        assert_eq!((ledger.failing_tests(), outcome), (vec!["a"], Outcome::Unknown), "{notice}");
    }
}

#[test]
fn an_editors_or_a_servers_file_tools_count() {
    let mut script = Script::new();
    script.tool("mcp__acp__Edit", json!({"file_path": "a.rs"}), true, "");
    script.tool("mcp__files__write_file", json!({"path": "b.rs"}), true, "");
    script.tool("mcp__files__read_file", json!({"path": "c.rs"}), true, "");
    let ledger = script.tool("mcp__acp__Bash", json!({"command": "make"}), true, "").ledger();
    let paths: Vec<_> = ledger.work().files.iter().map(|file| &file.path).collect();
    assert_eq!(paths, ["a.rs", "b.rs"]);
    assert_eq!(ledger.work().commands[0].outcome, Outcome::Ok);
}

#[test]
fn a_run_whose_failures_were_cut_off_clears_nothing_and_counts_as_failed() {
    for (command, named, end) in [
        ("cargo test", "test a ... FAILED", "test result: FAILED. 3 passed; 1 failed; 0 ignored"),
        ("pytest", "FAILED a.py::t - no", "=== 1 failed, 3 passed in 0.1s ==="),
        ("npx jest", "  ✕ a (1 ms)", "Tests:       1 failed, 3 passed, 4 total"),
        ("npx vitest run", " FAIL  a.ts > t", "      Tests  1 failed | 3 passed (4)"),
        ("go test ./...", "--- FAIL: TestA (0s)", "FAIL\tapp/a\t1s\nok  \tapp/b\t1s"),
    ] {
        let mut script = Script::new();
        let ledger = script
            .bash(command, false, named)
            .bash(&format!("{command} | tail"), true, end)
            .ledger();
        let outcome = ledger.work().commands[1].outcome;
        assert_eq!((ledger.failing_tests().len(), outcome), (1, Outcome::Failed), "{command}");
    }
}

#[test]
fn a_run_in_another_package_clears_nothing() {
    let passed = "=== 9 passed in 0.1s ===";
    for (elsewhere, same) in [
        ("cd /app/worker && pytest", "cd /app/api && pytest"),
        ("(cd api/../worker; pytest)", "cd './api/' && pytest -q"),
        ("cd ../other && pytest", "pytest"),
        ("cd worker && pytest", "cd $API && pytest"),
    ] {
        let mut script = Script::new();
        script.bash("cd api && pytest", false, "FAILED a.py::t - no");
        assert_eq!(script.bash(elsewhere, true, passed).ledger().failing_tests(), ["a.py::t"]);
        assert!(script.bash(same, true, passed).ledger().failing_tests().is_empty(), "{same}");
    }
}

#[test]
fn cargo_has_passed_once_it_ends_on_a_target_with_no_tests() {
    let end = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out";
    let mut script = Script::new();
    script.bash("cargo test", false, "test a ... FAILED");
    script.bash(
        "cargo test --no-fail-fast | tail",
        true,
        &format!("{end}\nerror: 1 target failed:"),
    );
    assert_eq!(script.ledger().failing_tests(), ["a"]);
    assert!(script.bash("cargo test | tail", true, end).ledger().failing_tests().is_empty());
}

#[test]
fn a_go_failure_is_cleared_by_a_run_of_its_package() {
    let mut script = Script::new();
    script.bash(
        "go test ./...",
        false,
        "--- FAIL: TestA (0s)\nFAIL\tapp/csv\t1s\n--- FAIL: TestB (0s)\nFAIL\tapp/tsv\t1s",
    );
    assert_eq!(
        script.bash("go test ./csv/...", true, "ok  \tapp/csv\t1s").ledger().failing_tests(),
        ["TestB"]
    );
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
fn narration_does_not_replace_the_last_report() {
    let report = "The export works. ".repeat(20);
    let mut script = Script::new();
    script.agent(&report).user("Go on.").agent("Now the tests.").bash("ls", true, "");
    assert_eq!(script.ledger().account(), Some(report.trim()));
    assert_eq!(script.agent("All pass.").ledger().account(), Some("All pass."));
}
