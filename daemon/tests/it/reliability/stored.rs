//! Stored files over time: an old format keeps opening, and old records expire.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{every_event, journal, log, project, tree};
use crate::agent::{PLAN, context};
use crate::sandbox::Sandbox;

/// A sandbox with the state folder that format 1 wrote for a session named `first`.
///
/// Users have such files, so a change that needs these to be edited is a change of format.
fn with_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/reliability/format-1");
    let key = xxhash_rust::xxh3::xxh3_128(sandbox.project.as_os_str().as_encoded_bytes());
    for (path, bytes) in tree(&fixtures).into_iter().filter(|(path, _)| path.is_file()) {
        let name = path.strip_prefix(&fixtures).unwrap().to_str().unwrap();
        let text = String::from_utf8(bytes).unwrap();
        sandbox.write(
            sandbox.state().join(name.replace("KEY", &format!("{key:032x}"))),
            text.replace("/sandbox", sandbox.root.to_str().unwrap()),
        );
    }
    let steps = "- [x] List invoices\n- [ ] Stream the archive\n- [ ] Sign it\n";
    sandbox.write("docs/export.md", format!("# Export\n\nGoal: export invoices.\n\n{steps}"));
    sandbox
}

#[test]
fn files_of_format_1_still_open() {
    let sandbox = with_format_1();
    let out = |args: &[&str]| sandbox.planpin(args).out;
    assert!(out(&["summary"]).contains("The archive is half streamed."));
    assert!(out(&["recall", "temporary"]).contains("never write temporary files"));
    assert!(out(&["log"]).contains("docs/export.md"));
    let session = |id| sandbox.session(id).with("PLANPIN_NO_DAEMON", "1");
    let changes = context(&session("first").prompt("Go on."));
    assert!(changes.contains("has changed") && changes.contains("Sign it"), "{changes}");
    // The transcript is gone, so these can come only from the stored ledger.
    let brief = session("first").start("compact");
    assert!(
        brief.contains("never write temporary files") && brief.contains("empty_year"),
        "{brief}"
    );
    let elsewhere = session("second").with("CLAUDE_PID", "1");
    assert!(elsewhere.start("startup").contains("Goal: export invoices."));
    assert_eq!(log(&sandbox), "");
}

#[test]
fn files_of_a_later_format_or_damaged_count_as_absent() {
    for damage in
        [|text: String| text.replace("\"v\":1", "\"v\":99"), |text: String| text[..20].to_owned()]
    {
        let sandbox = with_format_1();
        for (path, bytes) in tree(&sandbox.state()).into_iter().filter(|(path, _)| path.is_file()) {
            fs::write(path, damage(String::from_utf8(bytes).unwrap())).unwrap();
        }
        sandbox.write("PLAN.md", PLAN);
        let brief = sandbox.session("first").with("PLANPIN_NO_DAEMON", "1").start("compact");
        assert!(brief.contains("the empty year") && !brief.contains("export"), "{brief}");
        assert!(log(&sandbox).contains("damaged or from a later release"));
    }
}

/// Dates a file this many days from now.
fn date(path: &Path, days: i64) {
    let (now, by) = (SystemTime::now(), Duration::from_secs(days.unsigned_abs() * 86_400));
    File::open(path).unwrap().set_modified(if days < 0 { now - by } else { now + by }).unwrap();
}

fn date_all(sandbox: &Sandbox, days: i64) {
    tree(&sandbox.state()).keys().for_each(|path| date(path, days));
}

#[test]
fn a_jump_of_the_clock_deletes_nothing_and_expiry_goes_on() {
    let sandbox = project();
    let session = |id| sandbox.session(id).with("PLANPIN_NO_DAEMON", "1");
    let last_check = sandbox.state().join("expired");
    every_event(&session("old"), |_| {});
    // To a clock that is a year ahead, every file is a year old.
    date_all(&sandbox, -365);
    session("busy").prompt("Go on.");
    assert!(journal(&session("old")).exists());
    // Once the clock is right again, the last check lies in the future.
    date_all(&sandbox, -31);
    date(&last_check, 365);
    session("busy").prompt("Go on.");
    assert!(!journal(&session("old")).exists());
}

#[test]
fn idle_sessions_expire_and_choices_never_do() {
    let sandbox = project();
    let session = |id| sandbox.session(id).with("PLANPIN_NO_DAEMON", "1");
    let age_all = |days: i64| {
        date_all(&sandbox, -days);
        date(&sandbox.state().join("expired"), -2);
    };
    sandbox.write("other.md", "Goal: the chosen one.\n");
    assert_eq!(sandbox.planpin(&["use", "other.md"]).code, 0);
    every_event(&session("abandoned"), |_| {});
    let remains = || {
        let holds = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains("abandoned");
        let files = tree(&sandbox.state()).into_iter();
        files
            .filter(|(path, bytes)| holds(path.as_os_str().as_encoded_bytes()) || holds(bytes))
            .count()
    };
    let all = remains();
    for (config, days, expected) in [
        ("", 29, all),
        ("keep_days = 0", 400, all),
        ("keep_days = 0\nwarn_usd = 'x'", 400, all),
        ("keep_days = '0'", 400, all),
        ("keep_day = 0", 400, all),
        ("keep_days =", 400, all),
        ("", 33, 0),
    ] {
        sandbox.config(config);
        age_all(days);
        session("busy").prompt("Go on.");
        assert_eq!(remains(), expected, "{config:?} after {days} days");
    }
    assert!(all > 0 && journal(&session("busy")).exists());
    assert!(session("new").start("startup").contains("the chosen one"));
}

#[test]
fn forgetting_a_session_also_deletes_what_a_killed_write_left() {
    let sandbox = with_format_1();
    let leftover = |name| sandbox.write(sandbox.state().join("summaries").join(name), "words");
    let (its, anothers) = (leftover(".first.md.a1B2c3"), leftover(".second.md.a1B2c3"));
    assert_eq!(sandbox.planpin(&["forget", "--session", "first"]).code, 0);
    assert_eq!((its.exists(), anothers.exists()), (false, true));
}
