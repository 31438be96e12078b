//! A sandbox with a committed plan, whose hooks are answered one-shot or by a daemon.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::agent::Session;
use crate::sandbox::{Sandbox, wait_until};

pub const BLOCK: &str = "[handoff]\nblock = true\n";

pub struct World {
    sandbox: Sandbox,
    has_daemon: bool,
}

/// Runs a scenario without a daemon and then with one.
pub fn both(scenario: impl Fn(&World)) {
    scenario(&World::new());
    let sandbox = Sandbox::planned();
    sandbox.start_daemon();
    println!("It passed one-shot. Now with the daemon.");
    scenario(&World { sandbox, has_daemon: true });
}

impl World {
    pub fn new() -> Self {
        Self { sandbox: Sandbox::planned(), has_daemon: false }
    }

    /// An attended session that has sent no hook yet.
    pub fn session(&self, id: &str) -> Session<'_> {
        self.sandbox.session(id).with("PLANPIN_NO_DAEMON", if self.has_daemon { "0" } else { "1" })
    }

    /// A session in another terminal.
    pub fn other_client(&self, id: &str) -> Session<'_> {
        self.session(id).with("CLAUDE_PID", &std::os::unix::process::parent_id().to_string())
    }

    /// A session that has started and had one turn.
    pub fn talked(&self, id: &str, words: &str) -> Session<'_> {
        let session = self.session(id);
        session.start("startup");
        session.turn(words, 30_000);
        session
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn out(&self, args: &[&str]) -> String {
        let ran = self.planpin(args);
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.out
    }

    /// The error of a command that must fail.
    #[track_caller]
    pub fn refusal(&self, args: &[&str]) -> String {
        let ran = self.planpin(args);
        assert_eq!(ran.code, 1, "{ran:?}");
        ran.err
    }

    /// A file in the sandbox's home, which is empty if it is not there.
    pub fn at_home(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap_or_default()
    }

    /// The files in the state folder that hold `text`.
    pub fn stores(&self, text: &str) -> Vec<PathBuf> {
        let holds = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|it| it.contains(text));
        files_under(&self.state()).into_iter().filter(holds).collect()
    }

    /// Waits for the daemon, which stores a ledger some time after the hook.
    pub fn wait_for_ledger(&self, id: &str, text: &str) {
        let ledger = self.state().join(format!("ledgers/{id}.json"));
        wait_until("the ledger is stored", || self.stores(text).contains(&ledger));
    }

    /// Moves every recorded event into the past.
    pub fn pass_time(&self, minutes: i64) {
        let journals = files_under(&self.state());
        for path in journals.iter().filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
        {
            backdate(path, "at", minutes);
        }
    }

    /// Waits until no process works in the project, which is where every job runs.
    pub fn wait_for_jobs(&self) {
        let is_busy = || {
            let mut processes = fs::read_dir("/proc").into_iter().flatten().flatten();
            processes.any(|it| {
                fs::read_link(it.path().join("cwd")).is_ok_and(|cwd| cwd.starts_with(&self.project))
            })
        };
        // A job forks twice, so one look could fall between its generations.
        wait_until("every job has ended", || !is_busy() && !is_busy());
    }

    /// A shell line that waits until the test calls [`Self::open_gate`], or has ended.
    pub fn gate(&self) -> String {
        let home = self.home.display();
        format!("while [ -d {home} ] && [ ! -e {home}/gate ]; do sleep 0.02; done")
    }

    pub fn open_gate(&self) {
        self.write(self.home.join("gate"), "");
    }
}

impl Deref for World {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.open_gate();
        if self.state().join("jobs").exists() {
            self.wait_for_jobs();
        }
    }
}

/// Moves the time in `field` of each line of a JSON Lines file into the past.
pub fn backdate(path: &Path, field: &str, minutes: i64) {
    let moved = |line: &str| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        let at: Timestamp = record[field].as_str().unwrap().parse().unwrap();
        record[field] = json!(at - SignedDuration::from_mins(minutes));
        format!("{record}\n")
    };
    fs::write(path, fs::read_to_string(path).unwrap().lines().map(moved).collect::<String>())
        .unwrap();
}

/// Requires the parts to occur in this order.
#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some(at) = rest.find(part) else { panic!("{part:?} is missing or early in:\n{text}") };
        rest = &rest[at + part.len()..];
    }
}

#[track_caller]
pub fn lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
