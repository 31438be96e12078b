//! Each agent's start, prompt and ordinary tool hooks.

use planpin_agents::hooks::EventKind;
use serde_json::json;

use super::timing::{Baseline, table};
use super::{events, repo};
use crate::agent::Session;

pub fn run(_: &Baseline) {
    let sandbox = repo::generate(5_000, 0);
    sandbox.start_daemon();
    table(&["Agent", "Start", "Prompt", "Tool"]);
    for adapter in planpin_agents::all() {
        let name = adapter.agent().name();
        let args = vec!["--agent".to_owned(), name.to_owned()];
        let session = Session { args, ..sandbox.session(name) };
        sandbox.write(session.transcript(), "");
        let [start, prompt, tool] = [EventKind::Start, EventKind::Prompt, EventKind::ToolSucceeded]
            .map(|kind| adapter.hooks().iter().find(|hook| hook.kind == kind).unwrap().event);
        let cases = [
            (start, json!({ "source": "startup" })),
            (prompt, json!({ "prompt": "Go on with the next step." })),
            (tool, json!({ "tool_name": "Bash", "tool_input": { "command": "ls" } })),
        ];
        let said = cases.clone().map(|(event, fields)| session.send(event, fields).out).concat();
        assert!(said.contains("step 2"), "{name} was not briefed: {said}");
        let cells = cases.map(|(event, fields)| events::time(&session, event, fields));
        println!("| {name} | {} |", cells.join(" | "));
    }
}
