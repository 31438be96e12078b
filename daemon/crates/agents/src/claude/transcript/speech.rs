//! Telling what the user typed from what the client wrote under the user's role.
//!
//! Boilerplate is known by how it starts, never by a phrase somewhere inside: people paste and
//! discuss these texts too.

use planpin_base::text;
use planpin_core::ledger::Kind;

use crate::transcript::parts::element;

/// Longer than the name of any element of the client's.
const MAX_TAG_UNITS: usize = 64;

/// How the names of the client's and the editors' elements start.
const CLIENT_TAGS: &[&str] = &[
    "system-",
    "system_",
    "ide_",
    "local-command-",
    "command-",
    "bash-",
    "task-notification",
    "agent-notification",
    "background-task-",
    "teammate-message",
    "agent-message",
    "cross-session-",
    "user-prompt-submit-hook",
    "session-start-hook",
    "post-tool-use-hook",
    "fork-boilerplate",
    "scheduled-task",
    "mcp-resource",
    "mcp-polling",
    "skill-format",
    "available-deferred-tools",
    "persisted-output",
    "tool_use_error",
    "environment_context",
    "browser_instruction",
    "ci-monitor-event",
    "planpin-",
    "tick>",
];

/// How the names end of elements that hosts keep adding.
const CLIENT_TAG_ENDS: &[&str] = &["-event", "-notification", "-reminder", "-hook"];

/// Tags that the client puts around the user's own words.
const WRAPPER_TAGS: &[&str] = &["pasted_content", "user-memory-input"];

/// What the client puts around a message that arrived during a turn.
const RELAY_LEAD: &str = "The user sent a new message while you were working:";
const RELAY_TRAILER: &str = "\n\nIMPORTANT: After completing";

const CLIENT_OPENINGS: &[&str] = &[
    "Caveat: The messages below",
    "This session is being continued from",
    "Base directory for this skill:",
    "Operation stopped by hook",
    "Another Claude session sent a message",
    "The coordinator sent a message",
    "A session-scoped Stop hook is now active",
    "Background agent \"",
    "Read the output file to retrieve the result",
    "Full transcript available at:",
    "Your task is to create a detailed summary of the conversation",
    "Please analyze this codebase and create a CLAUDE.md file",
    "Output token limit hit.",
    "Your response was cut off because it exceeded",
    "The user doesn't want to proceed with this tool use",
    "The user doesn't want to take this action right now",
    "The user wants to clarify these questions",
    "The user has indicated they have provided enough answers",
    "Unknown slash command:",
    "Unknown skill:",
    "Unknown command: /",
    "{\"task_id\":",
    "[SYSTEM NOTIFICATION",
    "[Subagent hand-back]",
    "[Your previous response had no visible output",
    "[Cross-session idle notice]",
    "[Cross-session delivery notice]",
    "[SUGGESTION MODE:",
    "The app was quit while you were working",
];

/// Bracketed markers, which the user's own words may follow.
const CLIENT_MARKERS: &[&str] = &["[Request interrupted", "[Image: ", "[Image source: "];

const CLIENT_MESSAGES: &[&str] =
    &["Warmup", "Tool loaded.", "(no content)", "Continue from where you left off."];

/// Commands whose arguments set up the client and say nothing about the work.
const HOUSEKEEPING: &[&str] = &[
    "add-dir",
    "agents",
    "autocompact",
    "clear",
    "color",
    "config",
    "context",
    "copy",
    "cost",
    "effort",
    "exit",
    "export",
    "fast",
    "help",
    "hooks",
    "ide",
    "login",
    "logout",
    "mcp",
    "model",
    "output-style",
    "permissions",
    "planpin:handoff",
    "planpin:pin",
    "planpin:status",
    "plugin",
    "rename",
    "resume",
    "status",
    "theme",
    "usage",
];

/// What the client appends to an approved plan when it starts a session with it.
const PLAN_TRAILERS: &[&str] = &[
    "If you need specific details from before exiting plan mode",
    "If this plan can be broken down into multiple independent tasks",
];

/// The user's part of a text in the user's role, if there is any.
pub(super) fn spoken(raw: &str) -> Option<(Kind, String)> {
    let raw = raw.trim();
    // A host may put its own notices before the echo of a command.
    let echo = ["<command-name>", "<command-message>"].iter().filter_map(|tag| raw.find(tag)).min();
    if let Some(at) = echo.filter(|&at| without_client_elements(&raw[..at]).trim().is_empty()) {
        let command = slash_command(&raw[at..]);
        if at == 0 || command.is_some() {
            return command.map(|command| (Kind::Command, command));
        }
    }
    let stripped = without_wrappers(&without_client_elements(raw));
    let mut text = stripped.trim();
    if let Some(relayed) = text.strip_prefix(RELAY_LEAD) {
        text = relayed.rsplit_once(RELAY_TRAILER).map_or(relayed, |(words, _)| words).trim();
    }
    while CLIENT_MARKERS.iter().any(|marker| text.starts_with(marker)) {
        text = text.split_once(']').map_or("", |(_, rest)| rest.trim_start());
    }
    if text.is_empty() || is_boilerplate(text) || approved_plan(text).is_some() {
        return None;
    }
    let command = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    match command.filter(|name| !name.contains(['/', '.'])) {
        Some(name) if HOUSEKEEPING.contains(&name) || is_bare_compact(text) => None,
        Some(_) => Some((Kind::Command, text.to_owned())),
        None => Some((Kind::Typed, text.to_owned())),
    }
}

/// The plan in the message that the client writes to start a session on it. The same opening with
/// no trailer was typed by the user.
pub(super) fn approved_plan(raw: &str) -> Option<&str> {
    let rest = raw.trim_start().strip_prefix("Implement the following plan:")?;
    let end = PLAN_TRAILERS.iter().filter_map(|trailer| rest.find(trailer)).min()?;
    Some(rest[..end].trim())
}

/// Whether `text` asks for a compaction and gives no instructions for it.
fn is_bare_compact(text: &str) -> bool {
    ["/compact", "/compact instant", "/compact summary"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(text))
}

fn is_boilerplate(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    // "Stop hook feedback:", "PostToolUse:Edit hook blocking error: ..." and their kin.
    let is_hook_output = first_line.split_once(" hook ").is_some_and(|(event, rest)| {
        let kinds = ["feedback:", "success:", "blocking error", "additional context:"];
        !event.contains(' ') && kinds.iter().any(|kind| rest.starts_with(kind))
    });
    let uncounted = text.trim_start_matches(|c: char| c.is_ascii_digit());
    is_hook_output
        || uncounted.starts_with(" background agents were stopped")
        || CLIENT_MESSAGES.contains(&text)
        || CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening))
}

/// The command as it was typed. One without arguments counts only if it expands to a prompt,
/// which the client shows by putting its message first.
fn slash_command(echo: &str) -> Option<String> {
    let name = element(echo, "command-name")?.trim_start_matches('/');
    let arguments = element(echo, "command-args").unwrap_or_default();
    let is_request = !arguments.is_empty()
        && !is_bare_compact(&format!("/{name} {arguments}"))
        && !HOUSEKEEPING.contains(&name);
    let expands = echo.starts_with("<command-message>") && !HOUSEKEEPING.contains(&name);
    (is_request || expands).then(|| format!("/{name} {arguments}").trim_end().to_owned())
}

/// `text` without the client's elements that start a line or end the text.
fn without_client_elements(text: &str) -> String {
    let mut kept = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices('<') {
        let tag = &text[at + 1..];
        let name =
            text::prefix(tag, MAX_TAG_UNITS).split(['>', ' ', '\n']).next().unwrap_or_default();
        let is_clients = CLIENT_TAGS.iter().any(|start| tag.starts_with(start))
            || (at == 0 && CLIENT_TAG_ENDS.iter().any(|end| name.ends_with(end)));
        if at < copied || !is_clients {
            continue;
        }
        let before = text[copied..at].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let closing = format!("</{name}>");
        if !starts_line && !text.ends_with(&closing) {
            continue;
        }
        // Stopping at the first element that never closes keeps the search linear.
        let Some(length) = tag.find(&closing) else { break };
        kept.push_str(&text[copied..at]);
        copied = at + 1 + length + closing.len();
    }
    kept + &text[copied..]
}

fn without_wrappers(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_wrapper =
            WRAPPER_TAGS.iter().any(|tag| piece.trim_start_matches('/').starts_with(tag));
        match piece.split_once('>').filter(|_| is_wrapper) {
            Some((_, rest)) => kept.push_str(rest),
            None => kept.extend(["<", piece]),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(raw: &str) -> Option<String> {
        spoken(raw).map(|(_, text)| text)
    }

    #[test]
    fn client_text_is_not_speech() {
        for raw in CLIENT_OPENINGS.iter().chain(CLIENT_MESSAGES).chain(&[
            "<bash-stdout>ok</bash-stdout><bash-stderr></bash-stderr>",
            "<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file to retrieve the result: x",
            "<teammate-message teammate_id=\"a\">hello</teammate-message>",
            "<command-name>/model</command-name>\n<command-args>opus</command-args>",
            "<command-name>/doctor</command-name>\n<command-args></command-args>",
            "[Request interrupted by user for tool use]",
            "<deploy-event id=\"1\">done</deploy-event>",
            "Stop hook feedback:\n[lint]: fix it",
            "3 background agents were stopped by the user",
            "/clear",
        ]) {
            assert_eq!(words(raw), None, "{raw}");
        }
    }

    #[test]
    fn words_are_lifted_out_of_their_wrapping() {
        for raw in [
            "<ide_selection>fn a()</ide_selection>\n/fix the tests",
            "/fix the tests <system-reminder>be brief</system-reminder>",
            "[Request interrupted by user]\n\n/fix the tests",
            &format!("{RELAY_LEAD}\n/fix the tests{RELAY_TRAILER} your task, reply."),
            "<system-reminder>a</system-reminder>\n<command-name>/fix</command-name>\n<command-args>the tests</command-args>",
            "<pasted_content id=\"a\">\n/fix the tests\n</pasted_content id=\"a\">",
            "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the tests</command-args>",
        ] {
            assert_eq!(words(raw).as_deref(), Some("/fix the tests"));
        }
    }

    #[test]
    fn the_clients_copy_of_an_approved_plan_is_not_speech() {
        let typed = "Implement the following plan:\n\n# Export";
        let written = format!("{typed}\n\n{}, read the transcript.", PLAN_TRAILERS[0]);
        assert_eq!((words(&written), approved_plan(&written)), (None, Some("# Export")));
        assert_eq!(words(typed).as_deref(), Some(typed));
    }

    #[test]
    fn talk_about_boilerplate_is_speech() {
        for raw in [
            "why is <system-reminder>x</system-reminder> in the log?",
            "<system-reminder> tags must be stripped",
            "<my-button>Save</my-button>",
            "style this:\n<toast-notification>Saved</toast-notification>",
            "the Stop hook feedback: is too long",
            "/usr/bin/env is missing",
            "The user doesn't want to see this dialog",
        ] {
            assert_eq!(spoken(raw), Some((Kind::Typed, raw.to_owned())));
        }
    }
}
