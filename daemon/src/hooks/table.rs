//! Which handler answers which event.

use planpin_proto::{Agent, Mode};

use super::{Handler, compact, costs, gemini, start, status_line, tool, turn};

pub fn handler(mode: Mode, event: &str, is_subagent: bool) -> Option<Handler> {
    let silent: Handler = |_| Ok(());
    Some(match (mode.agent(), event) {
        _ if mode == Mode::StatusLine => status_line::show,
        (Agent::Claude, "SubagentStart") => start::subagent,
        (_, "SessionStart") if is_subagent => start::subagent,
        _ if is_subagent => silent,
        (_, "SessionStart") => start::session,
        (Agent::Gemini, "BeforeAgent") => gemini::before_agent,
        (Agent::Gemini, "AfterTool") => gemini::after_tool,
        (Agent::Claude, "UserPromptSubmit") => turn::prompt,
        (Agent::Claude, "Stop") => turn::stop,
        (Agent::Claude, "SessionEnd") => turn::end,
        (Agent::Claude, "PreToolUse" | "PermissionRequest") => tool::before,
        (Agent::Claude, "PostToolUse" | "PostToolUseFailure") => tool::after,
        (Agent::Claude, "PreCompact") => compact::before,
        (Agent::Claude, "PostCompact") => compact::after,
        (Agent::Claude, "PreModelSwitch") => costs::before_switch,
        (Agent::Claude, "PostModelSwitch") => costs::after_switch,
        _ => return None,
    })
}
