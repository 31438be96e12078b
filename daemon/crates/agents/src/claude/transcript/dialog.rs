//! The user's words inside tool results: refusals, and answers to the question tool.

use super::speech;
use crate::transcript::json::{Json, unescape};

const PLAN_REFUSAL: &str = "User chose to stay in plan mode and continue planning";
const REFUSALS: &[&str] = &[
    "The user doesn't want to ",
    "Permission for this tool use was denied",
    "User rejected tool use",
    "The agent proposed a plan that was rejected",
    "[Request interrupted by user",
    PLAN_REFUSAL,
];
const REASON_LEADS: &[&str] = &["he user said:", "reason for the rejection:", PLAN_REFUSAL];
const REASON_TRAILER: &str = "\n\nNote: The user's next message";
const QUESTIONS_LEAD: &str = "    Questions asked";
const ANSWER_TRAILERS: &[&str] = &["\". You can now continue", "\". Read the answers"];

/// Whether a failed call's result says that the user turned the call down.
pub(super) fn is_refusal(result: &str) -> bool {
    REFUSALS.iter().any(|refusal| result.starts_with(refusal))
}

/// The reason that the user gave with a refusal.
pub(super) fn reason(refusal: &str) -> Option<String> {
    let (_, reason) = REASON_LEADS.iter().find_map(|lead| refusal.split_once(lead))?;
    let reason = reason.split(REASON_TRAILER).next()?.trim_start_matches(['.', ':']);
    speech::spoken(reason).map(|(_, text)| text)
}

/// Each question with its answer, from the result's details or else from its sentence.
pub(super) fn answers(details: Json, sentence: &str) -> Vec<(String, String)> {
    let annotations = details.get("annotations").entries();
    let mut answers = Vec::new();
    for (question, answer) in details.get("answers").entries() {
        let annotation = annotations.iter().find(|(key, _)| *key == question);
        let notes = annotation.map(|(_, annotation)| annotation.get("notes"));
        let parts = [answer].into_iter().chain(answer.items()).chain(notes).map(Json::text);
        let mut parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        parts.dedup();
        answers.push((unescape(question).into_owned(), parts.join("; ")));
    }
    answers.push((String::new(), details.get("response").text().into_owned()));
    answers.retain(|(_, answer)| !answer.trim().is_empty());
    if answers.is_empty() { answers_in(sentence) } else { answers }
}

/// The answers and notes given before the user left the question tool to talk instead.
pub(super) fn answers_so_far(result: &str) -> Vec<(String, String)> {
    let list = is_refusal(result).then(|| result.split_once(QUESTIONS_LEAD)).flatten();
    let list = list.and_then(|(_, list)| list.split(REASON_TRAILER).next()).unwrap_or_default();
    let answer = |item: &str| {
        let (question, rest) = item.split_once("\"\n  ")?;
        let (answer, notes) = rest.split_once("\n  User notes: ").unwrap_or((rest, ""));
        let parts = [answer.strip_prefix("Answer: ").unwrap_or_default(), notes].map(str::trim);
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        (!parts.is_empty()).then(|| (question.to_owned(), parts.join("; ")))
    };
    list.split("\n- \"").filter_map(answer).collect()
}

/// Reads `...: "question"="answer", "question"="answer". You can now continue...`.
fn answers_in(sentence: &str) -> Vec<(String, String)> {
    let list = sentence.split_once('"').map_or("", |(_, list)| list);
    let trailer = ANSWER_TRAILERS.iter().find_map(|trailer| list.rfind(trailer));
    let mut rest = &list[..trailer.or_else(|| list.rfind('"')).unwrap_or(0)];
    let mut answers = Vec::new();
    while let Some((question, after)) = rest.split_once("\"=\"") {
        let next = after.find("\"=\"").and_then(|next| after[..next].rfind("\", \""));
        let answer = &after[..next.unwrap_or(after.len())];
        answers.push((question.to_owned(), answer.to_owned()));
        rest = next.map_or("", |next| &after[next + "\", \"".len()..]);
    }
    answers
}
