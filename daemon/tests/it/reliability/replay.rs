//! A call that the daemon handles, but whose reply is cut off, is handled again one-shot.

use std::fs;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Receiver, channel};

use planpin_proto::Call;
use serde_json::json;

use super::wire::{self, Message, StandIn};
use super::{every_event, journal, project, start};
use crate::agent::{PLAN, Session, context};
use crate::sandbox::{PATIENCE, Sandbox};

/// Passes each hook to the daemon, and hangs up after the head of its reply.
struct Relay<'a> {
    sandbox: &'a Sandbox,
    withheld: Receiver<String>,
    _listener: StandIn,
}

impl<'a> Relay<'a> {
    const SOCKET: &'static str = "relay.sock";

    fn new(sandbox: &'a Sandbox) -> Self {
        start(sandbox);
        let (real, (withhold, withheld)) = (sandbox.socket.clone(), channel());
        let relay = move |request: Message, back: &mut dyn Write| {
            // With no deadline, the daemon handles the call however busy the machine is.
            let call = Call { expires: None, ..request.call() };
            let lines = ["POST /v1/hook", "host: planpin", &wire::call_header(&call)];
            let stream = UnixStream::connect(&real).unwrap();
            let reply = wire::exchange(stream, &lines, &request.body).unwrap();
            let _ = back.write_all(reply.head.trim_end().as_bytes());
            let _ = withhold.send(reply.body);
        };
        Self { sandbox, withheld, _listener: StandIn::at(&sandbox.root.join(Self::SOCKET), relay) }
    }

    fn session(&self, id: &str) -> Session<'a> {
        let socket = self.sandbox.root.join(Self::SOCKET);
        self.sandbox.session(id).with("PLANPIN_SOCKET", socket.to_str().unwrap())
    }

    /// What the daemon said to the oldest call that has not been asked about.
    fn withheld(&self) -> String {
        self.withheld.recv_timeout(PATIENCE).unwrap()
    }
}

#[test]
fn its_notice_is_delivered_once() {
    let sandbox = project();
    let relay = Relay::new(&sandbox);
    sandbox.session("s").start("startup");
    sandbox.write("PLAN.md", format!("{PLAN}- [ ] 4. Sign the archive\n"));
    assert!(context(&relay.session("s").prompt("Go on.")).contains("Sign the archive"));
    assert!(relay.withheld().contains("Sign the archive"));
    assert_eq!(sandbox.session("s").prompt("And on."), json!(null));
}

#[test]
fn every_event_is_recorded_once() {
    let sandbox = project();
    let relay = Relay::new(&sandbox);
    every_event(&relay.session("s"), |_| drop(relay.withheld()));
    let journal = fs::read_to_string(journal(&relay.session("s"))).unwrap();
    let count = |event| journal.matches(&format!(r#""is":"{event}""#)).count();
    assert_eq!(["started", "prompted", "replied", "ended"].map(count), [3, 1, 1, 1]);
    let index = fs::read_to_string(sandbox.state().join("index.jsonl")).unwrap();
    assert_eq!(
        ["ran", "summarised"].map(|did| index.matches(&format!(r#":"{did}""#)).count()),
        [2, 1]
    );
}

#[test]
fn a_block_still_blocks_and_its_handoff_reaches_the_next_session() {
    let sandbox = project();
    let relay = Relay::new(&sandbox);
    let first = relay.session("first").with("PLANPIN_HANDOFF", "block");
    first.start("startup");
    first.prompt("Never buffer the archive.");
    let blocked = first.send("PreCompact", json!({ "trigger": "manual" }));
    assert!(blocked.code == 2 && blocked.err.contains("The handoff is saved"), "{blocked:?}");
    first.hook("SessionEnd", json!({ "reason": "clear" }));
    assert!(relay.session("second").start("clear").contains("Never buffer the archive."));
}
