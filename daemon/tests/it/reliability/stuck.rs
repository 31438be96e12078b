//! A paused daemon is worked around and then replaced. A slow one is left alone.

use std::fs;
use std::time::Instant;

use planpin::app::engine::Engine;
use planpin_proto::{Answer, Call, Dirs, Fallback};
use rustix::process::Signal;
use serde_json::json;

use super::spy::Spy;
use super::{assert_brief, daemon, every_event, journal, log, project, start, startup, tree, wire};
use crate::agent::{PLAN, context};
use crate::sandbox::{PATIENCE, pause, signal, wait_until, which};

#[test]
fn a_daemon_that_stays_paused_is_replaced_and_the_brief_comes_meanwhile() {
    let sandbox = project().with_wait("STUCK", 1_000);
    let (spy, paused) = (Spy::new(&sandbox), start(&sandbox));
    pause(paused);
    let (ran, why) = spy.start(&sandbox.session("s"));
    assert_brief(&ran);
    assert_eq!(why, Some(Fallback::Stuck));
    assert_ne!(daemon(&sandbox), paused);
    assert!(log(&sandbox).contains("so it is being replaced"));
    assert_brief(&spy.warm(&sandbox.session("s")));
}

#[test]
fn a_call_that_a_paused_daemon_reads_late_changes_nothing_more() {
    let sandbox = project();
    let (pid, session) = (start(&sandbox), sandbox.session("s"));
    session.start("startup");
    sandbox.write("PLAN.md", format!("{PLAN}- [ ] 4. Sign the archive\n"));
    pause(pid);
    assert!(context(&session.prompt("Said once.")).contains("Sign the archive"));
    // The late call must not use up the notice of this change, which it could not deliver.
    sandbox.write("PLAN.md", format!("{PLAN}- [ ] 4. Sign the archive\n- [ ] 5. Email it\n"));
    signal(pid, Signal::CONT);
    daemon(&sandbox);
    assert!(context(&session.prompt("Go on.")).contains("Email it"));
    assert_eq!(session.prompt("And on."), json!(null));
    assert_eq!(fs::read_to_string(journal(&session)).unwrap().matches("prompted").count(), 3);
}

#[test]
fn a_call_past_its_deadline_is_refused_unrecorded() {
    let sandbox = project();
    start(&sandbox);
    let (session, late) = (sandbox.session("s"), Call { expires: Some(1), ..wire::call(&sandbox) });
    let reply = wire::hook(&sandbox, &late, &startup(&session)).unwrap();
    assert_eq!(reply.header(Answer::FALLBACK), Some("declined"));
    assert!(!journal(&session).exists());
}

#[test]
fn a_call_that_stalls_after_it_was_admitted_replaces_no_file() {
    let sandbox = project();
    let session = sandbox.session("s").with("PLANPIN_NO_DAEMON", "1");
    every_event(&session, |_| {});
    let late = Call { expires: Some(1), ..wire::call(&sandbox) };
    let engine = Engine::one_shot(Dirs::from_vars(&late.vars).unwrap());
    let changes_nothing = || {
        let before = tree(&sandbox.state());
        for (event, fields) in [
            ("PreCompact", json!({ "trigger": "manual" })),
            ("PostCompact", json!({ "compact_summary": "An outdated summary." })),
        ] {
            let (payload, deadline) = (session.payload(event, fields), Instant::now() + PATIENCE);
            assert!(
                planpin::app::hooks::answer(&engine, &late, payload.as_bytes(), deadline).is_err()
            );
            assert!(tree(&sandbox.state()) == before, "{event} wrote");
        }
    };
    session.prompt("Words that the saved handoff lacks.");
    changes_nothing();
    assert_eq!(sandbox.planpin(&["forget", "--session", "s"]).code, 0);
    changes_nothing();
}

#[test]
fn a_slow_repository_delays_no_other_and_is_not_taken_for_a_stuck_daemon() {
    let sandbox = project();
    sandbox.git(&["init", "-q", "../slow"]);
    let [slow, gate, waiting] = ["slow", "gate", "waiting"].map(|name| sandbox.root.join(name));
    fs::write(&gate, "").unwrap();
    let hold = ": > ../waiting; while [ -e ../gate ]; do sleep 0.05; done";
    let real = format!("exec '{}' \"$@\"", which("git").display());
    sandbox.stand_in("git", &format!("case $PWD in */slow) {hold};; esac\n{real}"));
    let (spy, pid) = (Spy::new(&sandbox), start(&sandbox));
    std::thread::scope(|scope| {
        let payload = json!({ "source": "startup", "cwd": slow }).to_string();
        let ask = || wire::hook(&sandbox, &Call::default(), &{ payload });
        let held = scope.spawn(ask);
        wait_until("git hangs in the slow repository", || waiting.exists());
        assert_brief(&spy.warm(&sandbox.session("quick")));
        assert!(!held.is_finished());
        assert!(sandbox.planpin(&["serve", "--rescue"]).err.contains("the daemon answers"));
        fs::remove_file(&gate).unwrap();
    });
    assert_eq!(daemon(&sandbox), pid);
}

#[test]
fn stop_ends_a_paused_daemon() {
    let sandbox = project().with_wait("STOP", 100);
    pause(start(&sandbox));
    assert!(sandbox.planpin(&["stop"]).out.contains("Stopped the daemon"));
    assert!(sandbox.planpin(&["stop"]).out.contains("No daemon is running"));
}
