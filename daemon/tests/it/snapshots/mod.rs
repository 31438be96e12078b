//! Whole texts, as the model and the user get them from the built programs.
//!
//! After a deliberate change, run the tests with `INSTA_UPDATE=always` and read the diff.

mod briefs;
mod commands;
mod inert;
mod replay;

use std::fmt::Write;
use std::fs::File;
use std::path::Path;
use std::time::UNIX_EPOCH;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::agent::{PLAN, Session, context};
use crate::sandbox::{PLANPIN, Ran, Sandbox, run};

/// What differs from run to run. Hours and days stay, since the tests set them.
const FILTERS: &[(&str, &str)] = &[
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(\.\d+)?Z?", "[time]"),
    (r"\d{4}-\d\d-\d\d", "[date]"),
    (r"\b\d\d:\d\d(:\d\d)?\b", "[clock]"),
    (r" +\d+ (s|min) ago", " [moments] ago"),
    (r" +[\d.]+ (ms|µs)\b", " [duration]"),
    (r"\b[0-9a-f]{7}\b|\b[0-9a-f]{40}\b", "[commit]"),
    (r"\b[0-9a-f]{16}\b", "[hash]"),
    (r" +\n", "\n"),
];

/// The texts of one snapshot, each under a heading.
struct Page<'a> {
    sandbox: &'a Sandbox,
    text: String,
}

impl<'a> Page<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, text: String::new() }
    }

    fn add(&mut self, heading: &str, ran: &Ran) {
        let code = if ran.code == 0 { String::new() } else { format!(" (exit {})", ran.code) };
        writeln!(self.text, "=== {heading}{code}").unwrap();
        match serde_json::from_str::<Value>(&ran.out) {
            Ok(output) => self.add_fields("", &output),
            Err(_) if ran.out.is_empty() => {}
            Err(_) => writeln!(self.text, "{}", ran.out.trim_end()).unwrap(),
        }
        if !ran.err.is_empty() {
            writeln!(self.text, "--- standard error\n{}", ran.err.trim_end()).unwrap();
        }
    }

    /// A hook's JSON, with its strings as they are read.
    fn add_fields(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => {
                for (field, value) in fields {
                    self.add_fields(&format!("{name}.{field}"), value);
                }
            }
            Value::String(text) if text.contains(' ') => {
                writeln!(self.text, "--- {name}\n{text}").unwrap();
            }
            _ => writeln!(self.text, "--- {name} = {value}").unwrap(),
        }
    }

    fn hook(&mut self, session: &Session, event: &str, fields: Value) {
        self.add(&format!("{event} {fields}"), &session.send(event, fields));
    }

    fn command(&mut self, line: &str) {
        self.add(&format!("planpin {line}"), &command(self.sandbox, line));
    }

    #[track_caller]
    fn check(self, name: &str) {
        let text = self.text.replace(self.sandbox.root.to_str().unwrap(), "[root]");
        let programs = Path::new(PLANPIN).parent().unwrap();
        let text = text.replace(programs.to_str().unwrap(), "[programs]");
        let text = text.replace(env!("CARGO_PKG_VERSION"), "[version]");
        let mut settings = insta::Settings::clone_current();
        settings.set_filters(FILTERS.to_vec());
        settings.set_snapshot_path("expected");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, text));
    }
}

fn command(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.planpin(&line.split(' ').collect::<Vec<_>>())
}

/// A session that starts no daemon, so that no hook has to race one.
fn session<'a>(sandbox: &'a Sandbox, id: &str) -> Session<'a> {
    sandbox.session(id).with("PLANPIN_NO_DAEMON", "1")
}

fn hours_ago(hours: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_mins(hours * 60 + 10)
}

/// A repository whose last commit, three hours ago, added `plan`.
fn planned(plan: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-qb", "main"]);
    let (path, then) = (sandbox.write("PLAN.md", plan), hours_ago(3));
    let modified = UNIX_EPOCH + then.as_duration().unsigned_abs();
    File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    sandbox.git(&["add", "-A"]);
    let date = format!("{} +0000", then.as_second());
    let mut git = sandbox.command("git");
    git.env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date);
    assert_eq!(run(git.args(["commit", "-qm", "Add the plan"]), b"").code, 0);
    sandbox
}
