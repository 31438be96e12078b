//! The optional work that takes too long for a hook, and how a run of it ended.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Test,
    Ticket,
    Model,
}

/// How a job's last run ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub at: Timestamp,
    /// What it ran on: the state of the tree, or the ticket's number.
    pub input: String,
    /// The text for the agent, or the cause of failure for `doctor`.
    pub result: Result<String, String>,
    /// The same ticket as it was last fetched, if this fetch failed.
    #[serde(default)]
    pub earlier: Option<JobText>,
}

/// What a run gave for the agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobText {
    pub at: Timestamp,
    pub text: String,
}

impl Job {
    pub const ALL: [Self; 3] = [Self::Test, Self::Ticket, Self::Model];

    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Ticket => "ticket",
            Self::Model => "model",
        }
    }

    /// What to look at when it gives no result.
    pub fn hint(self) -> &'static str {
        match self {
            Self::Test => "Check `test.command` and `test.timeout_secs` in the config.",
            Self::Ticket => "Check that `gh issue view` works here.",
            Self::Model => "`planpin handoff --model` tries again.",
        }
    }
}

impl Outcome {
    /// The newest text for the agent.
    pub fn into_text(self) -> Option<JobText> {
        match self.result {
            Ok(text) => Some(JobText { at: self.at, text }),
            Err(_) => self.earlier,
        }
    }
}
