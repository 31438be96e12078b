//! Claude Code's table of hooks. `plugin/hooks/hooks.json` is checked against it.

use crate::hooks::{EventKind, HookSpec};
use crate::version::Version;

const MODEL_SWITCH: Version = Version(2, 1, 251);

pub const HOOKS: &[HookSpec] = &[
    HookSpec::new("SessionStart", EventKind::Start),
    HookSpec::new("PreCompact", EventKind::BeforeCompact),
    HookSpec::new("PostCompact", EventKind::AfterCompact),
    HookSpec::new("UserPromptSubmit", EventKind::Prompt),
    HookSpec::new("PreToolUse", EventKind::BeforeTool).matching("ExitPlanMode"),
    HookSpec::new("PostToolUse", EventKind::ToolSucceeded),
    HookSpec::new("PostToolUseFailure", EventKind::ToolFailed).matching("Bash|PowerShell"),
    HookSpec::new("SubagentStart", EventKind::SubagentStart),
    HookSpec::new("SubagentStop", EventKind::SubagentEnd),
    HookSpec::new("Stop", EventKind::TurnEnd),
    HookSpec::new("PreModelSwitch", EventKind::BeforeModelSwitch).since(MODEL_SWITCH),
    HookSpec::new("PostModelSwitch", EventKind::AfterModelSwitch).since(MODEL_SWITCH),
    HookSpec { outdated_timeout: Some(1), ..HookSpec::new("SessionEnd", EventKind::End) },
];
