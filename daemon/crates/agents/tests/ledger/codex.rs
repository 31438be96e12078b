//! Codex's transcripts, in their old and new forms.

use planpin_core::ledger::Ledger;
use planpin_core::ledger::item::Ending;
use serde_json::{Value, json};

use crate::other_agents::{given_back, handoff, read, words};

fn record(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2027-01-04T10:00:00Z", "type": kind, "payload": payload})
}

fn header(mode: &str) -> Value {
    record("session_meta", json!({"id": "0005", "cwd": "/app", "history_mode": mode}))
}

fn item(item: Value) -> Value {
    record("event_msg", json!({"type": "item_completed", "item": item}))
}

fn prompt(text: &str) -> Value {
    item(json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]}))
}

fn message(text: &str) -> Value {
    json!({"type": "message", "role": "user", "content": [{"text": text}]})
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    let arguments = arguments.to_string();
    let call =
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
    record("response_item", call)
}

fn custom_call(id: &str, name: &str, input: &str) -> Value {
    let call = json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input});
    record("response_item", call)
}

fn output(id: &str, text: &str) -> Value {
    record("response_item", json!({"type": "function_call_output", "call_id": id, "output": text}))
}

fn endings(ledger: &Ledger) -> Vec<Ending> {
    ledger.calls().map(|call| call.ending.unwrap()).collect()
}

#[test]
fn only_what_was_typed_is_the_users() {
    let ledger = read(&[
        header("paginated"),
        record("response_item", message("<environment_context>bash</environment_context>")),
        record("response_item", message("Add the export.")),
        prompt("Add the export."),
        prompt("<subagent_notification>done</subagent_notification>"),
        prompt("# Context from my IDE setup:\n\n- a.rs\n\n## My request for Codex:\nUse tabs."),
        prompt("Drop it all."),
        record("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1})),
        call("q", "request_user_input", json!({"questions": [{"id": "f", "question": "Which?"}]})),
        output("q", r#"{"answers":{"f":{"answers":["CSV"]}}}"#),
    ]);
    assert_eq!(words(&ledger), ["Add the export.", "Use tabs.", "CSV"]);
}

#[test]
fn a_subagents_own_prompts_are_not_the_users() {
    let turn = |id| record("event_msg", json!({"type": "task_started", "turn_id": id}));
    let ledger = read(&[
        record("session_meta", json!({"id": "0005", "source": {"subagent": "review"}})),
        turn("0003"),
        prompt("Add the export."),
        turn("0006"),
        prompt("Review the commit."),
    ]);
    assert_eq!(words(&ledger), ["Add the export."]);
}

#[test]
fn each_call_is_entered_once_however_often_it_is_told() {
    let command = |id| {
        item(json!({"type": "CommandExecution", "id": id, "command": ["/bin/sh", "-lc", "make"],
            "aggregated_output": "no rule", "exit_code": 2}))
    };
    let ledger = read(&[
        header("paginated"),
        call("a", "exec_command", json!({"cmd": "make"})),
        command("a"),
        output("a", "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nno rule"),
        custom_call("b", "exec", "await tools.exec_command({cmd: 'make'})"),
        command("inner"),
        item(json!({"type": "FileChange", "id": "c", "status": "completed",
            "changes": {"/app/a.py": {"type": "add", "content": "print(1)\n"}}})),
        output("b", "Script completed\nOutput:\n"),
    ]);
    assert_eq!(endings(&ledger), [Ending::Failed, Ending::Failed, Ending::Ok]);
    assert_eq!(ledger.work().files, ["/app/a.py"]);
    assert!(handoff(&ledger).contains("#2 $ make (failed)"));
}

#[test]
fn an_old_transcript_is_read_from_its_calls_and_their_output() {
    let ledger = read(&[
        header("legacy"),
        record("event_msg", json!({"type": "user_message", "message": "Run the tests."})),
        call("a", "exec_command", json!({"cmd": "pytest"})),
        output("a", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"),
        call("b", "write_stdin", json!({"session_id": 7})),
        output("b", "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n1 failed in 2s"),
        custom_call("c", "apply_patch", "*** Add File: a.py\n+1\n*** Update File: b.py\n-1\n+2"),
        output("c", r#"{"output":"Success.","metadata":{"exit_code":0}}"#),
        custom_call("d", "apply_patch", "*** Update File: c.py\n-1\n+2"),
        output("d", "apply_patch verification failed"),
    ]);
    assert_eq!(words(&ledger), ["Run the tests."]);
    assert_eq!(endings(&ledger), [Ending::Failed, Ending::Ok, Ending::Ok, Ending::Failed]);
    assert_eq!(ledger.work().files, ["/app/a.py", "/app/b.py"]);
    assert!(handoff(&ledger).contains("pytest → FAILED"));
}

#[test]
fn a_compaction_is_followed_only_by_the_words_that_it_dropped() {
    let kept = [message("Use tabs."), message("The summary.")];
    let mut records = vec![header("paginated"), prompt("Keep the schema."), prompt("Use tabs.")];
    records.push(record("compacted", json!({"message": "", "replacement_history": kept})));
    let ledger = read(&records);
    assert_eq!(words(&ledger), ["Keep the schema.", "Use tabs."]);
    assert_eq!(ledger.compactions().len(), 1);
    let given = given_back(&ledger);
    assert!(given.contains("Keep the schema.") && !given.contains("Use tabs."), "{given}");
    // The next session never had them.
    assert!(given_back(&Ledger::continuing(&ledger)).contains("Use tabs."));
}

#[test]
fn an_unknown_record_is_skipped_and_counted() {
    let unknown = item(json!({"type": "Hologram", "content": [{"text": "Not typed."}]}));
    let ledger = read(&[header("paginated"), record("novel", json!({})), unknown, prompt("Go.")]);
    assert_eq!(words(&ledger), ["Go."]);
    assert_eq!(ledger.gaps(), ["The transcript has 2 lines of an unknown kind, skipped."]);
}
