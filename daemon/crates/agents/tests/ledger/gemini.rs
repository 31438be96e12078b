//! Gemini CLI's transcripts.

use serde_json::{Value, json};

use crate::other_agents::{given_back, handoff, read, words};

fn header() -> Value {
    json!({"sessionId": "s", "projectHash": "h", "kind": "main"})
}

fn user(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "user", "content": [{"text": text}]})
}

fn reply(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "gemini", "content": text, "model": "m", "tokens": {"input": 900}})
}

fn copied_reply(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "gemini", "content": [{"text": text}]})
}

fn calling(name: &str, args: Value, status: &str, output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let mut record = reply(name, "Working:");
    record["toolCalls"] =
        json!([{"id": name, "name": name, "args": args, "status": status, "result": result}]);
    record
}

fn restart() -> Value {
    json!({"$set": {"sessionId": "s"}})
}

fn saved() -> Value {
    json!({"$set": {"lastUpdated": "2027-01-04T10:00:00Z"}})
}

#[test]
fn only_what_was_typed_is_the_users() {
    let ledger = read(&[
        header(),
        user("a", "<session_context>\nLinux\n</session_context>"),
        user("b", "<hook_context>The brief.</hook_context>\n\nAdd the export."),
        user("c", "Explain @a.md\n--- Content from referenced files ---\nIts text."),
        user("d", "Please continue."),
        restart(),
        user("e", "Go on.\n<hook_context>A notice.</hook_context>"),
        saved(),
        user("f", "Go on."),
        saved(),
        json!({"id": "g", "type": "hologram"}),
    ]);
    assert_eq!(words(&ledger), ["Add the export.", "Explain @a.md", "Go on.", "Go on."]);
    assert_eq!(ledger.gaps(), ["The transcript has 1 line of an unknown kind, skipped."]);
}

#[test]
fn a_compressions_summary_and_copies_are_not_said_again() {
    let ledger = read(&[
        header(),
        user("a", "Keep the schema."),
        reply("b", "Noted."),
        user("c", "Use tabs."),
        reply("d", "Done."),
        restart(),
        user("e", "The summary."),
        copied_reply("f", "Got it. Thanks for the additional context!"),
        user("g", "Use tabs."),
        copied_reply("h", "Done."),
        json!({"$patch": {"removeIds": ["a", "b", "c", "d"]}}),
    ]);
    assert_eq!(words(&ledger), ["Keep the schema.", "Use tabs."]);
    assert_eq!(ledger.talk().replies().count(), 2);
    assert_eq!(ledger.talk().summary().unwrap().text, "The summary.");
    assert_eq!(ledger.compactions()[0].tokens_before, 900);
    let given = given_back(&ledger);
    assert!(given.contains("Keep the schema.") && !given.contains("Use tabs."), "{given}");
}

#[test]
fn a_call_is_entered_once_and_a_command_fails_by_its_exit_code() {
    let printed = "<untrusted_context>\nOutput: no rule\nExit Code: 2\nProcess Group PGID: 9\n\
        </untrusted_context>\n\n<hook_context>A notice.</hook_context>";
    let ledger = read(&[
        header(),
        user("a", "<session_context>\n- **Workspace Directories:**\n  - /app\n</session_context>"),
        calling("run_shell_command", json!({"command": "make"}), "scheduled", ""),
        calling("run_shell_command", json!({"command": "make"}), "success", printed),
        calling("write_file", json!({"file_path": "a.py", "content": "1"}), "success", ""),
        calling("replace", json!({"file_path": "b.py"}), "error", ""),
    ]);
    assert_eq!(ledger.calls().count(), 3);
    assert_eq!(ledger.work().files, ["/app/a.py"]);
    let text = handoff(&ledger);
    assert!(text.contains("#1 $ make (failed)\n| no rule\nAgent"), "{text}");
}

#[test]
fn a_rewind_takes_a_request_back_unless_it_was_never_answered() {
    let ledger = read(&[
        header(),
        user("a", "Drop it all."),
        reply("b", "Done."),
        json!({"$rewindTo": "a"}),
        user("c", "Add the export."),
        json!({"$rewindTo": "c"}),
    ]);
    assert_eq!(words(&ledger), ["Add the export."]);
}
