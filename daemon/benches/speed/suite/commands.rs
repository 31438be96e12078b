//! The commands and the API, with one stored session and with a thousand.

use serde_json::json;

use super::repo;
use super::timing::{Api, Baseline, Samples, table};
use super::transcript::Transcript;
use crate::sandbox::{PLANPIN, Sandbox};

const ROUNDS: usize = 21;

/// A command's arguments and, if it has one, its route and query.
type Case =
    (&'static [&'static str], Option<(&'static str, &'static [(&'static str, &'static str)])>);

const CASES: [Case; 12] = [
    (&["brief"], Some(("/v1/brief", &[]))),
    (&["status"], Some(("/v1/status", &[]))),
    (&["status", "--all"], Some(("/v1/sessions", &[]))),
    (&["summary"], Some(("/v1/summary", &[]))),
    (&["log"], Some(("/v1/log", &[]))),
    (&["log", "--since", "1d"], Some(("/v1/log", &[("since", "2000-01-01T00:00:00Z")]))),
    (
        &["log", "--all", "--since", "12h"],
        Some(("/v1/log", &[("all", "true"), ("since", "2000-01-01T00:00:00Z")])),
    ),
    (&["recall", "public", "names"], Some(("/v1/recall", &[("words", "public names")]))),
    (&["recall", "nowhere"], Some(("/v1/recall", &[("words", "nowhere")]))),
    (&["handoff"], None),
    (&["check"], None),
    (&["doctor"], None),
];

pub fn run(_: &Baseline) {
    let sandbox = repo::generate(200, 0);
    assert_eq!(sandbox.planpin(&["install", "--no-service"]).code, 0);
    let mut columns = Vec::new();
    for sessions in [0..1, 1..1_000] {
        sandbox.start_daemon();
        sessions.for_each(|number| store_session(&sandbox, number));
        // Stopping makes the daemon finish storing, and shows that none of it is only in memory.
        while sandbox.planpin(&["stop"]).out.contains("Stopped") {}
        sandbox.start_daemon();
        columns.push(CASES.map(|case| time(&sandbox, case)));
    }
    println!("Each cell is the command, the command with no daemon, and the API.\n");
    table(&["Command", "1 session", "1,000 sessions"]);
    for (row, (arguments, _)) in CASES.into_iter().enumerate() {
        println!("| `{}` | {} | {} |", arguments.join(" "), columns[0][row], columns[1][row]);
    }
    let (api, session, mut hook) = (Api::new(&sandbox), sandbox.session("api"), Samples::default());
    let [mut health, mut schema] = [Samples::default(), Samples::default()];
    for _ in 0..300 {
        hook.measure(|| {
            api.post_hook(session.payload("SessionStart", json!({ "source": "compact" })))
        });
        health.measure(|| api.get("/v1/health", &[]));
        schema.measure(|| api.get("/openapi.json", &[]));
    }
    let (hook, health, schema) = (hook.median(), health.median(), schema.median());
    println!(
        "\n`POST /v1/hook`: {hook:.2}. `/v1/health`: {health:.2}. `/openapi.json`: {schema:.2}."
    );
}

/// A session of about sixty tool calls and five messages, with a summary of 11 kB.
fn store_session(sandbox: &Sandbox, number: usize) {
    let session = sandbox.session(&format!("{number:08}-0000-4000-8000-000000000000"));
    session.start("startup");
    let mut transcript = Transcript::create(&session.transcript());
    (0..60).for_each(|_| transcript.call(200));
    drop(transcript);
    for _ in 0..5 {
        session.hook("Stop", json!({ "last_assistant_message": "That part is done. ".repeat(40) }));
    }
    session.hook(
        "PostCompact",
        json!({ "compact_summary": "The work on one more part is done.\n".repeat(320) }),
    );
    session.hook("SessionEnd", json!({ "reason": "other" }));
}

fn time(sandbox: &Sandbox, (arguments, route): Case) -> String {
    let (api, cwd) = (Api::new(sandbox), sandbox.project.to_str().unwrap());
    let [mut warm, mut cold, mut direct] = [(); 3].map(|()| Samples::default());
    for _ in 0..ROUNDS {
        warm.time(sandbox.command(PLANPIN).args(arguments), "");
        cold.time(sandbox.command(PLANPIN).args(arguments).env("PLANPIN_NO_DAEMON", "1"), "");
        if let Some((route, query)) = route {
            direct.measure(|| api.get(route, &[query, &[("cwd", cwd)]].concat()));
        }
    }
    let direct = route.map_or("-".to_owned(), |_| format!("{:.1}", direct.median()));
    format!("{:.1} / {:.1} / {direct}", warm.median(), cold.median())
}
