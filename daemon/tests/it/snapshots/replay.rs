//! Payloads and transcripts that Claude Code 2.1.358 wrote against a mock API. The transcripts
//! leave out the API requests and the bodies of the client's own listings.

use super::*;

/// The records of a fixture, moved into the sandbox.
fn fixture(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/snapshots/fixtures");
    let text = std::fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap();
    let text = text.replace("/home/user/project", sandbox.project.to_str().unwrap());
    let text = text.replace("/home/user", sandbox.home.to_str().unwrap());
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A session whose transcript is the fixture `name`, as if it had ended two hours ago.
pub fn recorded<'a>(sandbox: &'a Sandbox, name: &str) -> Session<'a> {
    let records = fixture(sandbox, name);
    let time = |record: &Value| record["timestamp"].as_str()?.parse::<Timestamp>().ok();
    let shift = hours_ago(2).duration_since(records.iter().filter_map(time).max().unwrap());
    let id = records.iter().find_map(|record| record["sessionId"].as_str()).unwrap();
    let session = session(sandbox, id);
    for mut record in records {
        if let Some(at) = time(&record) {
            record["timestamp"] = json!(at + shift);
        }
        session.append(&record);
    }
    session
}

#[test]
fn each_transcript_gives_its_brief_and_handoff() {
    for name in ["compaction", "rewind-and-blocked-compact", "subagent", "tools-and-failure"] {
        let sandbox = planned(PLAN);
        let (mut page, session) = (Page::new(&sandbox), recorded(&sandbox, name));
        session.start("startup");
        page.hook(&session, "PreCompact", json!({ "trigger": "auto" }));
        page.hook(&session, "SessionStart", json!({ "source": "compact" }));
        page.command("handoff");
        page.check(&format!("transcript-{name}"));
    }
}

#[test]
fn each_payload_gets_its_answer() {
    let sandbox = planned("# Plan\n\nGoal: export CSV.\n\n- [ ] Add exportCsv\n");
    let mut page = Page::new(&sandbox);
    for record in fixture(&sandbox, "claude-payloads") {
        let name = record["name"].as_str().unwrap();
        let mut shim = session(&sandbox, name).shim();
        if name == "statusLine" {
            shim.arg("--status-line");
        }
        // The captured times have passed, and the payloads come from many sessions.
        let mut payload = record["payload"].clone();
        if let Some(expiry) = payload.pointer_mut("/prompt_cache/expires_at") {
            *expiry = json!(hours_ago(2).as_second());
        }
        page.add(name, &run(&mut shim, payload.to_string().as_bytes()));
        if sandbox.state().exists() {
            std::fs::remove_dir_all(sandbox.state()).unwrap();
        }
    }
    page.check("payloads");
}
