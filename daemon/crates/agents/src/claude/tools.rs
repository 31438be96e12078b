//! The names of Claude Code's tools, for its hooks and its transcripts alike.

pub const EXIT_PLAN_MODE: &str = "ExitPlanMode";
pub const WRITERS: [&str; 3] = ["Write", "Edit", "MultiEdit"];
pub const SHELLS: [&str; 2] = ["Bash", "PowerShell"];
