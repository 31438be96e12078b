//! Claude Code as the model that writes its own account of a session.

use std::process::Command;

/// A run with no tools, hooks or stored session, which takes its prompt on standard input.
pub fn command() -> Command {
    let mut claude = Command::new("claude");
    claude.args(["-p", "--no-session-persistence", "--safe-mode", "--tools", ""]);
    claude.args(["--strict-mcp-config", "--system-prompt", "You write handoff notes."]);
    claude
}

/// Makes it safe to send a conversation to any command that may start the client.
pub fn seal(command: &mut Command) {
    // Without this, the client reads any "@path" in the prompt from disk and sends it.
    command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    // Some releases of the client refuse to start inside another session.
    command.env_remove("CLAUDECODE");
}
