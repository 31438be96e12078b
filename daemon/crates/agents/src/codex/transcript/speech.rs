//! Tells the user's words from the text that Codex sends as prompts.

/// How the texts start that the client or its host sends as prompts.
const CLIENT_OPENINGS: &[&str] = &[
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<user_action>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<recommended_plugins>",
    "<skill>",
    "<hook_prompt",
    "<heartbeat>",
];
/// An editor puts its open files in front of this heading.
const REQUEST_HEADING: &str = "\n## My request for Codex:";

/// The user's part of a prompt, if there is any.
pub fn spoken(prompt: &str) -> Option<&str> {
    let mut text = prompt.trim();
    if text.starts_with("# ")
        && let Some((_, request)) = text.split_once(REQUEST_HEADING)
    {
        text = request.trim();
    }
    let is_clients = CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening));
    (!text.is_empty() && !is_clients).then_some(text)
}
