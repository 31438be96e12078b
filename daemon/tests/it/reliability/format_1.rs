//! All that format 1 stored for two sessions is still shown, although both transcripts are gone.
//!
//! `giver` got each kind of notice, was compacted twice, was blocked and was cleared. `heir` took
//! its handoff, had a last turn that only its journal holds, and offered its own handoff.
//! Users have such files, so a change that needs these to be edited is a change of format.

use std::fs::{self, File};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{log, tree};
use crate::agent::{Session, context, message};
use crate::sandbox::Sandbox;

const FIXTURE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/reliability/format-1-handover");
const LAST_WRITTEN: &str = "2026-03-02T19:30:34Z";
const ACCOUNT_WRITTEN: &str = "2026-03-02T19:30:30.358944378Z";
const PLAN: &str = "\
# Export

Goal: export invoices.

- [x] List invoices
- [ ] Stream the archive
- [ ] Sign it
";
const WORDS: [&str; 5] = [
    "Never touch the billing tables.",
    "Keep the column order.",
    "Go on with the stream.",
    "Use a semicolon as the separator.",
    "Round every total half up.",
];

/// The project and the home as that release left them, with every time moved up to now.
fn upgraded() -> Sandbox {
    let sandbox = Sandbox::with_repo();
    sandbox.git(&["switch", "-qc", "feat/123-export"]);
    sandbox.git(&["remote", "add", "origin", "https://example.com/app.git"]);
    sandbox.write("docs/export.md", PLAN);
    let shift = Timestamp::now().duration_since(LAST_WRITTEN.parse().unwrap());
    let settings = sandbox.home.join(".claude/settings.json");
    let project_key = format!("{:032x}", xxh3_128(sandbox.project.as_os_str().as_encoded_bytes()));
    let settings_key = format!("{:016x}", xxh3_64(settings.as_os_str().as_encoded_bytes()));
    let times = Regex::new("2026-03-02T[0-9:.]+Z").unwrap();
    for (path, bytes) in tree(Path::new(FIXTURE)).into_iter().filter(|(path, _)| path.is_file()) {
        let text = String::from_utf8(bytes).unwrap();
        let text = times.replace_all(&text, |time: &Captures| moved(&time[0], shift).to_string());
        let name = path.strip_prefix(FIXTURE).unwrap().to_str().unwrap();
        let name = name.replace("KEY", &project_key).replace("SETTINGS", &settings_key);
        let target = match name.strip_prefix("state/") {
            Some(stored) => sandbox.state().join(stored),
            None if name == "settings.json" => settings.clone(),
            None => sandbox.home.join(".config/planpin").join(name),
        };
        sandbox.write(target, text.replace("/sandbox", sandbox.root.to_str().unwrap()));
    }
    let account = File::open(sandbox.state().join("handoffs/giver.model.md")).unwrap();
    let since_epoch = moved(ACCOUNT_WRITTEN, shift).as_duration().unsigned_abs();
    account.set_modified(std::time::UNIX_EPOCH + since_epoch).unwrap();
    sandbox
}

fn moved(time: &str, by: SignedDuration) -> Timestamp {
    time.parse::<Timestamp>().unwrap() + by
}

fn session<'a>(sandbox: &'a Sandbox, id: &str) -> Session<'a> {
    sandbox.session(id).with("PLANPIN_NO_DAEMON", "1")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn the_commands_show_what_was_stored() {
    let sandbox = upgraded();
    let told = [
        "docs/export.md, chosen with `planpin use`",
        "the config file has a fault",
        "the cache has expired after 90 min idle",
        "a result of the test job",
        "a result of the ticket job",
        "on claude-fable-5",
        "may be stale",
        "changed on disk",
        "a manual compaction was blocked",
        "received from session giver",
        "a model's account of the earlier session",
        "offered to the next session",
        "peak 180,000",
        "9 notices, 1 block",
    ];
    assert_has(&sandbox.planpin(&["log"]).out, &told);
    assert_has(&sandbox.planpin(&["summary"]).out, &["The archive is half streamed."]);
    for (word, found) in [
        ("billing", WORDS[0]),
        ("semicolon", WORDS[3]),
        ("total", WORDS[4]),
        ("listing", "The listing is done."),
    ] {
        assert_has(&sandbox.planpin(&["recall", word]).out, &[found]);
    }
    let handoff = sandbox.planpin(&["handoff", "--session", "heir"]).out;
    assert_has(&handoff, &WORDS);
    assert_has(&handoff, &["Totals are rounded."]);
    let handoff = sandbox.planpin(&["handoff", "--session", "giver"]).out;
    assert_has(&handoff, &["The encoder is half written."]);
    assert_eq!(log(&sandbox), "");
}

#[test]
fn a_session_that_goes_on_is_told_nothing_again_and_keeps_its_words() {
    let sandbox = upgraded();
    let heir = session(&sandbox, "heir");
    let output = heir.prompt("Add a header row.");
    assert!(output.is_null(), "{output}");
    let brief = heir.start("compact");
    assert_has(&brief, &WORDS);
    assert_has(&brief, &["Add a header row.", "Sign it", "zip::empty_year", "Export as CSV"]);
    assert_has(&sandbox.planpin(&["recall", "total"]).out, &[WORDS[4]]);
}

#[test]
fn the_open_offer_reaches_the_next_session_and_the_taken_one_does_not() {
    let sandbox = upgraded();
    let next = session(&sandbox, "next");
    let output = next.hook("SessionStart", serde_json::json!({ "source": "startup" }));
    assert_has(&message(&output), &["the handoff of session heir"]);
    assert_has(&context(&output), &WORDS);
    next.prompt("Go on.");
    let later = session(&sandbox, "later").with("CLAUDE_PID", "1").start("startup");
    assert!(later.contains("Goal: export invoices.") && !later.contains(WORDS[0]), "{later}");
}

#[test]
fn forgetting_the_giver_takes_its_words_from_the_heir() {
    let sandbox = upgraded();
    assert_eq!(sandbox.planpin(&["forget", "--session", "giver"]).code, 0);
    for (path, bytes) in tree(&sandbox.state()) {
        assert!(!String::from_utf8_lossy(&bytes).contains("billing"), "{path:?}");
    }
    assert_has(&sandbox.planpin(&["recall", "total"]).out, &[WORDS[4]]);
}

#[test]
fn the_receipt_restores_the_settings_exactly() {
    let sandbox = upgraded();
    assert_eq!(sandbox.planpin(&["uninstall"]).code, 0);
    let settings = fs::read_to_string(sandbox.home.join(".claude/settings.json")).unwrap();
    assert_eq!(settings, "{\n  \"hooks\": {},\n  \"model\": \"opus\"\n}\n");
}
