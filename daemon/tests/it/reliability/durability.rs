//! A full disk or `kill -9` loses nothing that was stored.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc::channel;
use std::time::Duration;

use planpin_proto::Call;
use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde_json::json;

use super::{assert_brief, daemon, every_event, journal, project, startup, tree, wire};
use crate::agent::{PLAN, context};
use crate::sandbox::{PLANPIN, run, signal};

/// No file that the command or its children write can grow past `bytes`.
fn with_room(mut command: Command, bytes: u64) -> Command {
    let limit = Rlimit { current: Some(bytes), maximum: Some(bytes) };
    // SAFETY: the closure makes one system call and allocates nothing.
    unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Fsize, limit)?)) };
    command
}

#[test]
fn on_a_full_disk_the_brief_still_comes_and_the_store_is_unchanged() {
    let sandbox = project();
    let session = sandbox.session("s");
    every_event(&session.clone().with("PLANPIN_NO_DAEMON", "1"), |_| {});
    // An empty file holds nothing, and may be made even on a full disk.
    let stored = || tree(&sandbox.state()).into_iter().filter(|(_, bytes)| !bytes.is_empty());
    let before: Vec<_> = stored().collect();
    let payloads = [
        session.payload("PreCompact", json!({ "trigger": "manual" })),
        session.payload("PostCompact", json!({ "compact_summary": "A later summary." })),
        session.payload("UserPromptSubmit", json!({ "prompt": "Go on." })),
    ];
    // The daemon that this starts inherits the limit.
    assert_brief(&run(&mut with_room(session.shim(), 0), startup(&session).as_bytes()));
    let pid = daemon(&sandbox);
    for payload in payloads {
        assert_eq!(wire::hook(&sandbox, &Call::default(), &payload).unwrap().status(), "200");
    }
    let reply = wire::hook(&sandbox, &Call::default(), &startup(&session)).unwrap();
    assert!(reply.body.contains("the empty year"));
    assert_eq!(daemon(&sandbox), pid);
    sandbox.planpin(&["stop"]);
    assert!(stored().eq(before));
}

#[test]
fn a_notice_whose_record_was_cut_short_comes_once_there_is_room() {
    let sandbox = project();
    let session = sandbox.session("s").with("PLANPIN_NO_DAEMON", "1");
    session.start("startup");
    sandbox.write("PLAN.md", format!("{PLAN}- [ ] 4. Sign the archive\n"));
    let size = || fs::metadata(journal(&session)).unwrap().len();
    let (room, payload) = (size() + 20, session.payload("UserPromptSubmit", json!({})));
    let ran = run(&mut with_room(session.shim(), room), payload.as_bytes());
    assert_eq!((ran.code, ran.out.as_str(), ran.err.as_str(), size()), (0, "", "", room));
    assert!(context(&session.prompt("Go on.")).contains("Sign the archive"));
    assert_eq!(session.prompt("And on."), json!(null));
}

#[test]
fn a_daemon_killed_while_it_writes_keeps_all_that_it_acknowledged() {
    const LINES: usize = 500;
    let sandbox = project();
    let (session, mut acknowledged) = (sandbox.session("s"), 0);
    for delay in [0, 1, 2, 4, 8, 16] {
        let mut serving = sandbox.command(PLANPIN).arg("serve").spawn().unwrap();
        let (pid, (wrote, written)) = (daemon(&sandbox), channel());
        let killer = std::thread::spawn(move || {
            written.recv().unwrap();
            // This is no wait for anything: it moves the kill to another point in the writes.
            std::thread::sleep(Duration::from_millis(delay));
            signal(pid, Signal::KILL);
        });
        let compact = |number: usize| {
            let fields = json!({ "compact_summary": format!("{number}\n").repeat(LINES) });
            wire::hook(&sandbox, &Call::default(), &session.payload("PostCompact", fields))
        };
        while compact(acknowledged + 1).is_some() {
            acknowledged += 1;
            let _ = wrote.send(());
        }
        drop(wrote);
        killer.join().unwrap();
        serving.wait().unwrap();

        let summary = sandbox.json(&["summary"])["summary"].as_str().unwrap().to_owned();
        let is_whole = |number: usize| summary == format!("{number}\n").repeat(LINES);
        assert!(is_whole(acknowledged) || is_whole(acknowledged + 1), "{summary}");
        let journal = fs::read_to_string(journal(&session)).unwrap();
        assert!(journal.matches("compacted").count() >= acknowledged);
    }
}
