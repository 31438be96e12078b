//! What a daemon says about itself.

use jiff::Timestamp;
use planpin_git::WarmWorktree;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Health {
    pub version: String,
    pub pid: u32,
    #[schema(value_type = String)]
    pub started_at: Timestamp,
    #[schema(value_type = Option<String>)]
    pub last_hook: Option<Timestamp>,
    pub http_port: Option<u16>,
    pub worktrees: Vec<WarmWorktree>,
    /// Why this daemon leaves the caller's requests to be answered one-shot, if it does.
    pub declines: Option<String>,
}
