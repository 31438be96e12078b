//! Telling what the user typed from what the client wrote under the user's role.

use crate::transcript::json::{Json, Members};
use crate::transcript::parts::element;

const FILES_LEAD: &str = "--- Content from referenced files ---";
const SHELL_LEAD: &str = "I ran the following shell command:\n```sh\n";
const SHELL_MIDDLE: &str = "\n```\n\nThis produced the following result:\n```\n";
/// What the client puts in front of words that were typed during a turn.
const HINT_LEADS: &[&str] = &["User steering update:\n<user_input>", "User hints:\n<user_input>"];

const CLIENT_OPENINGS: &[&str] = &[
    "<session_context>",
    "<state_snapshot>",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context",
    "Background execution update:",
    "System: Potential loop detected.",
    "System: Please continue.",
    "[System: ",
    SHELL_LEAD,
];
const CLIENT_MESSAGES: &[&str] = &["Please continue.", "[Tool execution completed.]"];

/// A prompt without the files that it mentions, which the client appends.
pub fn without_files(prompt: &str) -> &str {
    prompt.split_once(FILES_LEAD).map_or(prompt, |(words, _)| words)
}

/// The user's part of a text, if there is any. The client escapes tags within a hook's text.
pub(super) fn spoken(raw: &str) -> Option<&str> {
    let mut text = without_files(raw).trim();
    while text.starts_with("<hook_context>") {
        text = text.split_once("</hook_context>")?.1.trim_start();
    }
    text = without_hook_context(text);
    if HINT_LEADS.iter().any(|lead| text.starts_with(lead)) {
        text = element(text, "user_input")?;
    }
    let is_clients = CLIENT_MESSAGES.contains(&text)
        || CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening));
    (!text.is_empty() && !is_clients).then_some(text)
}

/// `text` without what hooks appended to it.
pub(super) fn without_hook_context(mut text: &str) -> &str {
    while text.ends_with("</hook_context>")
        && let Some((before, _)) = text.rsplit_once("\n<hook_context>")
    {
        text = before.trim_end();
    }
    text
}

/// The user's words in a message. One that the client made up may carry the display text of the
/// prompt before it, so its content is judged first.
pub(super) fn words(message: &Members, text: &str) -> Option<String> {
    let sent = spoken(text)?;
    let shown = message.get("displayContent").prose();
    Some(spoken(&shown).unwrap_or(sent).to_owned())
}

/// The text of a message. Beside a tool's result, only a hint is the user's.
pub(super) fn text_of(content: Json) -> String {
    let mut texts = vec![content.text()];
    let mut has_result = false;
    for part in Members::of_each(content) {
        has_result |= part.get("functionResponse").is_present();
        texts.push(part.get("text").text());
    }
    texts.retain(|text| !text.is_empty());
    if has_result {
        texts.retain(|text| HINT_LEADS.iter().any(|lead| text.starts_with(lead)));
    }
    texts.join("\n")
}

/// A command that the user ran with `!`, and its output.
pub(super) fn users_command(text: &str) -> Option<(String, String)> {
    let (command, output) = text.strip_prefix(SHELL_LEAD)?.split_once(SHELL_MIDDLE)?;
    Some((unescaped(command), unescaped(output.trim_end_matches("\n```"))))
}

fn unescaped(text: &str) -> String {
    text.replace("\\`", "`").replace("\\\\", "\\")
}
