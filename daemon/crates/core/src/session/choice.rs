//! The user's `planpin use` for one worktree.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::id::SessionId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    /// `None` sets the worktree's plan aside.
    pub plan: Option<PathBuf>,
    /// The branch that it was made on, which is empty where there is none. A choice from before
    /// branches were recorded holds on all.
    #[serde(default)]
    pub branch: Option<String>,
    pub at: Timestamp,
    /// If it was made in or for one session, no other running session is moved by it.
    pub session: Option<SessionId>,
    /// The plan-mode file that the plan was copied from.
    pub saved_from: Option<PathBuf>,
}

impl Choice {
    pub fn holds_on(&self, branch: &str) -> bool {
        self.branch.as_ref().is_none_or(|own| own == branch)
    }
}
