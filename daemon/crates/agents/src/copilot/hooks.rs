//! Copilot CLI's table of hooks. Under these names it sends payloads much like Claude Code's.

use crate::hooks::{EventKind, HookSpec};

pub const HOOKS: &[HookSpec] = &[
    HookSpec::new("SessionStart", EventKind::Start),
    HookSpec::new("UserPromptSubmit", EventKind::Prompt),
    HookSpec::new("PostToolUse", EventKind::ToolSucceeded),
    // No event follows a compaction. The summary covers only what came before this one, so a brief
    // that is given at any later event survives.
    HookSpec::new("PreCompact", EventKind::AfterCompact),
    HookSpec::new("Stop", EventKind::TurnEnd),
    HookSpec::new("SessionEnd", EventKind::End),
];
