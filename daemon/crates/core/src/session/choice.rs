//! The user's `planpin use` for one worktree.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::id::SessionId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    pub plan: PathBuf,
    pub at: Timestamp,
    /// If it was made in or for one session, no other running session is moved by it.
    pub session: Option<SessionId>,
    /// The plan-mode file that the plan was copied from.
    pub saved_from: Option<PathBuf>,
}
