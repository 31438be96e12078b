//! Reading transcripts: one that is followed, a first read, and a huge one.

use std::process::Stdio;

use planpin_agents::claude::transcript::Format;
use planpin_agents::transcript::FollowedLedger;
use serde_json::json;

use super::repo;
use super::timing::{Baseline, Samples, beside_no_op, megabytes};
use super::transcript::Transcript;
use crate::sandbox::PLANPIN;

const TEN_MB: usize = 10_000_000;
const ONE_GB: usize = 1_000_000_000;

pub fn run(_: &Baseline) {
    let sandbox = repo::generate(200, 0);
    sandbox.start_daemon();
    let session = sandbox.session("ledger");
    let mut transcript = Transcript::create(&session.transcript());
    transcript.grow_to(TEN_MB);

    let mut first = Samples::default();
    for _ in 0..21 {
        assert!(first.measure(|| FollowedLedger::default().catch_up(
            &Format,
            &session.transcript(),
            None
        )));
    }
    println!("First read of 10 MB: {:.0} MB/s.", transcript.bytes as f64 / 1e3 / first.median());

    let mut whole = Samples::default();
    let mut command = sandbox.command(PLANPIN);
    command.args(["handoff", "--transcript"]).arg(session.transcript());
    for _ in 0..21 {
        assert!(whole.measure(|| command.output()).unwrap().status.success());
    }
    println!("`planpin handoff` on 10 MB that was never read: {:.1}.", whole.median());

    session.start("compact");
    let (handoff, mut write) = (sandbox.state().join("handoffs/ledger.md"), Samples::default());
    let [ours, no_op] = beside_no_op(&sandbox, 100, |_, ours| {
        transcript.grow_to(transcript.bytes + 1);
        ours.hook(&session, "PreCompact", json!({ "trigger": "auto" }));
        let content = std::fs::read(&handoff).unwrap();
        write.measure(|| {
            planpin_base::files::replace(&sandbox.root.join("durable"), &content).unwrap()
        });
    });
    let (ours, no_op, write) = (ours.median(), no_op.median(), write.median());
    let times = (ours - write) / no_op;
    println!(
        "PreCompact, followed: {ours:.2}, which is one durable write ({write:.2}) and {times:.1} × no-op."
    );

    // The result is in the record twice, which makes a line of 13 MB.
    transcript.call(6_200_000);
    transcript.grow_to(ONE_GB);
    let (mut read, mut peak) = (Samples::default(), 0.0);
    let mut command = sandbox.command(PLANPIN);
    command.args(["handoff", "--transcript"]).arg(session.transcript()).stdout(Stdio::null());
    read.measure(|| {
        let mut child = command.spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            peak = megabytes(child.id().into(), "VmHWM").max(peak);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    });
    let rate = transcript.bytes as f64 / 1e3 / read.median();
    println!(
        "`planpin handoff` on 1 GB with a 13 MB line: {rate:.0} MB/s, in {peak:.0} MB of memory."
    );
}
