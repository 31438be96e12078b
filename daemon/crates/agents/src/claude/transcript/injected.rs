//! What the client gave the agent in the user's role and the ledger keeps: summaries, skills,
//! instructions and tools.

use planpin_core::ledger::item::Item;

use crate::transcript::json::Json;

const SUMMARY_LEAD: &str = "This session is being continued from";
/// How the instructions start that the client appends to a summary. They were for that moment only.
const SUMMARY_TRAILERS: &[&str] = &[
    "If you need specific details from before compaction",
    "Please continue the conversation from where",
    "Continue the conversation from where",
];
const SKILL_LEAD: &str = "Base directory for this skill: ";

/// The model's own part of a summary, without the analysis that it wrote first.
pub(super) fn summary(text: &str) -> &str {
    let mut summary = text;
    if let Some((_, rest)) = text.split_once("\nSummary:").or_else(|| text.split_once("<summary>"))
    {
        summary = rest;
    } else if text.starts_with(SUMMARY_LEAD) {
        summary = text.split_once('\n').map_or(text, |(_, rest)| rest);
    }
    let end = SUMMARY_TRAILERS.iter().filter_map(|trailer| summary.rfind(trailer)).min();
    summary[..end.unwrap_or(summary.len())].trim().trim_end_matches("</summary>")
}

/// The skill in a message of the client's. `invoked` names the one that was just called for.
pub(super) fn skill(text: &str, invoked: Option<String>) -> Option<Item> {
    let name = invoked.or_else(|| {
        let folder = text.strip_prefix(SKILL_LEAD)?.lines().next()?;
        Some(planpin_base::shell::file_name(folder).to_owned())
    })?;
    Some(Item::Skill { name, text: text.to_owned() })
}

/// The skills that the client gave again after a summary.
pub(super) fn restored_skills(attachment: Json) -> impl Iterator<Item = Item> {
    attachment.get("skills").items().into_iter().map(|skill| Item::Skill {
        name: skill.get("name").text().into(),
        text: skill.get("content").text().into(),
    })
}

/// A file of instructions that the client gave when the agent came to a part of the project.
pub(super) fn instructions(attachment: Json) -> Item {
    Item::Instructions {
        path: attachment.get("path").text().into(),
        text: attachment.get("content").get("content").text().into(),
    }
}

/// The tools whose definitions a tool's result gave the agent.
pub(super) fn loaded_tools(content: Json) -> Vec<Item> {
    // Other results are not parsed again, since most of a transcript is results.
    if !content.source().starts_with(r#"[{"type":"tool_reference""#) {
        return Vec::new();
    }
    let references = content.items().into_iter();
    references.map(|it| Item::ToolLoaded(it.get("tool_name").text().into())).collect()
}
