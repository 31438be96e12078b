//! A stand-in for Claude Code: one session that sends hooks through the shim and keeps a transcript.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Ran, SHIM, Sandbox, run, wait_until};

pub const PLAN: &str = "\
# Plan: invoice archive

Goal: let users download a year of invoices as one archive.

- [x] 1. List invoices by year
- [ ] 2. Stream the archive
- [ ] 3. Add the download button

Decisions:
- No temporary files, because the disk is read-only.

Next: step 2, starting with the empty year.
";

#[derive(Clone)]
pub struct Session<'a> {
    pub sandbox: &'a Sandbox,
    pub id: String,
    pub cwd: PathBuf,
    pub env: Vec<(String, String)>,
    /// Arguments for the shim.
    pub args: Vec<String>,
}

impl Sandbox {
    /// A repository with [`PLAN`] committed.
    pub fn planned() -> Self {
        let sandbox = Self::with_repo();
        sandbox.write("PLAN.md", PLAN);
        sandbox.commit("Add the plan");
        sandbox
    }

    /// An attended session in the project, in a client whose process id is that of the tests.
    pub fn session(&self, id: &str) -> Session<'_> {
        let (id, cwd) = (id.to_owned(), self.project.clone());
        Session { sandbox: self, id, cwd, env: Vec::new(), args: Vec::new() }
            .with("CLAUDE_PID", &std::process::id().to_string())
            .with("CLAUDE_PROJECT_DIR", self.project.to_str().unwrap())
            .with("CLAUDE_CODE_SESSION_ATTENDED", "1")
    }

    pub fn config(&self, toml: &str) {
        self.write(self.home.join(".config/planpin/config.toml"), toml);
    }

    pub fn state(&self) -> PathBuf {
        self.home.join(".local/state/planpin")
    }

    /// Has the shim start a daemon, and waits until that answers.
    pub fn start_daemon(&self) {
        run(&mut self.command(SHIM), b"{}");
        wait_until("the daemon answers", || {
            self.planpin(&["doctor"]).out.contains("The daemon answers")
        });
    }

    /// The output of a command that must succeed, with `--json`.
    pub fn json(&self, args: &[&str]) -> Value {
        let ran = self.planpin(&[args, &["--json"]].concat());
        assert_eq!(ran.code, 0, "{ran:?}");
        serde_json::from_str(&ran.out).unwrap()
    }
}

impl Session<'_> {
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn transcript(&self) -> PathBuf {
        self.sandbox.home.join(format!("{}.jsonl", self.id))
    }

    /// Adds a record to the transcript.
    pub fn append(&self, record: &Value) {
        let file = std::fs::File::options().append(true).create(true).open(self.transcript());
        file.unwrap().write_all(format!("{record}\n").as_bytes()).unwrap();
    }

    pub fn shim(&self) -> Command {
        let mut command = self.sandbox.command(SHIM);
        command.args(&self.args).current_dir(&self.cwd).envs(self.env.clone());
        command
    }

    pub fn payload(&self, event: &str, fields: Value) -> String {
        let mut payload = json!({
            "session_id": self.id,
            "transcript_path": self.transcript(),
            "cwd": self.cwd,
            "hook_event_name": event,
        });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload.to_string()
    }

    /// Sends a hook, whatever comes of it.
    pub fn send(&self, event: &str, fields: Value) -> Ran {
        run(&mut self.shim(), self.payload(event, fields).as_bytes())
    }

    /// Sends a hook that must exit 0 with nothing on standard error. Silence gives `Null`.
    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> Value {
        let ran = self.send(event, fields);
        assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{event}");
        if ran.out.is_empty() { Value::Null } else { serde_json::from_str(&ran.out).unwrap() }
    }

    /// The hook alone, as when the transcript lags.
    #[track_caller]
    pub fn prompt(&self, words: &str) -> Value {
        self.hook("UserPromptSubmit", json!({ "prompt": words }))
    }

    /// The brief for a SessionStart.
    #[track_caller]
    pub fn start(&self, source: &str) -> String {
        context(&self.hook("SessionStart", json!({ "source": source })))
    }
}

/// What a hook's output tells the model.
pub fn context(output: &Value) -> String {
    output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

/// What a hook's output tells the user.
pub fn message(output: &Value) -> String {
    output["systemMessage"].as_str().unwrap_or_default().to_owned()
}
