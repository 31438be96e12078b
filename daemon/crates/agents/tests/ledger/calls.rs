//! What is quoted of a tool call, and what never is.

use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::{FollowedLedger, call_in_full};
use serde_json::json;

use super::script::{Script, assert_has, assert_lacks, handoff};

fn in_full(script: &Script, ledger: &FollowedLedger, number: u64) -> Option<String> {
    call_in_full(&Format, &script.path, ledger.call(number).unwrap())
}

#[test]
fn an_old_call_keeps_its_telling_lines_and_can_be_fetched_in_full() {
    let mut script = Script::new();
    let filler = "     2\t    plain words here\n".repeat(3_000);
    let file = format!("     1\tpub fn export() {{\n{filler}  3002\tthe last line");
    script.tool("Read", json!({"file_path": "/app/a.rs"}), true, &file);
    let log = "compiling\n".repeat(20);
    script.bash("./run", false, &format!("{log}error: no such table\n{log}"));
    for number in 0..30 {
        script.bash(&format!("echo {number}"), true, "");
    }
    let ledger = script.ledger();
    let text = handoff(&ledger);
    assert_has(
        &text,
        &["#1 Read a.rs (excerpt)\n| pub fn export() {\n#2", "| error: no such table"],
    );
    let whole = in_full(&script, &ledger, 1).unwrap();
    assert!(whole.ends_with("the last line") && whole.lines().count() > 3_000);
}

#[test]
fn numbers_go_on_through_a_handoff() {
    let mut first = Script::new();
    let mut ledger = FollowedLedger::continuing(&first.bash("ls", true, "a.rs").ledger());
    let mut second = Script::new();
    ledger.catch_up(&Format, second.user("Go on.").bash("pwd", true, "/app").save(), None);
    assert_has(
        &handoff(&ledger),
        &["#1 $ ls\n| a.rs\n[A new session continued from here]", "#2 $ pwd"],
    );
    assert_eq!(in_full(&second, &ledger, 1), None);
    assert_eq!(in_full(&first, &ledger, 1).unwrap(), "$ ls\n\na.rs");
}

#[test]
fn a_file_of_secrets_is_never_stored_or_quoted() {
    let line = "PLAIN_SETTING=swordfish";
    let mut script = Script::new();
    for path in ["/app/.env", "/app/.ENV.local", "/app/prod.env", "C:\\keys\\id_rsa"] {
        script.tool("Read", json!({"file_path": path}), true, line);
        script.tool("Write", json!({"file_path": path, "content": line}), true, "");
    }
    script.tool("Edit", json!({"file_path": ".env", "old_string": line}), false, line);
    script.tool("Grep", json!({"pattern": "P", "glob": ".env*"}), true, line);
    script.tool("mcp__files__read_file", json!({"path": ".env"}), true, line);
    for command in [
        "cat .env|head",
        "env | sort",
        &format!("echo {line} >>.env"),
        &format!("cat >.env <<E\n{line}\nE"),
    ] {
        script.bash(command, true, line);
    }
    script.bash(
        "grep -rn -A1 P .",
        true,
        &format!("./.env:1:{line}\nweb-app/.env-2-{line}\na.rs:1:kept match"),
    );
    script.bash(
        "git diff",
        true,
        &format!("diff --git a/.env b/.env\n+{line}\ndiff --git a/a b/a\n+kept change"),
    );
    script.tool("Read", json!({"file_path": ".env.example"}), true, "KEPT_SAMPLE=");
    let ledger = script.ledger();
    let fetched: String =
        ledger.calls().map(|it| in_full(&script, &ledger, it.number).unwrap()).collect();
    for text in [serde_json::to_string(&ledger).unwrap(), handoff(&ledger), fetched] {
        assert_lacks(&text, &["swordfish"]);
        assert_has(&text, &["kept match", "kept change", "KEPT_SAMPLE", "not quoted"]);
    }
}

#[test]
fn a_handoff_never_quotes_an_earlier_one() {
    let earlier = handoff(&Script::new().user("Words of another session.").ledger());
    let mut script = Script::new();
    script.bash("planpin handoff", true, &earlier);
    let partial = json!({"file_path": "/state/planpin/handoffs/a.md", "offset": 9});
    script.tool("Read", partial, true, "Words of another session.");
    script.user(earlier).with("rowSource", json!("hook"));
    assert_lacks(&handoff(&script.ledger()), &["another session"]);
}
