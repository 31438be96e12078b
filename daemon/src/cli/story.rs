//! The part of `planpin log` that says what a session was asked, did and cost.

use planpin_base::text;
use planpin_core::cost;
use planpin_core::ledger::{Dated, LastCheck, Spent, SpentSource, Story};

use super::style::{self, BAD, BOLD, DIM, GOOD, paint};

/// This many requests are shown from each end of a longer list.
const REQUESTS_AT_EACH_END: usize = 3;
const REPLY_LINES: usize = 12;

pub fn render(story: Option<&Story>, spent: Option<Spent>) -> String {
    let mut out = String::new();
    match story {
        Some(story) => {
            out += &section("Asked", requests(&story.asked));
            out += &section("Commits", story.commits.iter().map(line).collect());
            out += &section("Checks", story.checks.iter().map(check).collect());
            out += &section("Reply", story.last_reply.as_ref().map(reply).unwrap_or_default());
        }
        None => out += &section("Words", vec![paint(DIM, "none are stored")]),
    }
    out + &section("Cost", vec![cost(spent)])
}

fn section(label: &str, mut lines: Vec<String>) -> String {
    if lines.is_empty() {
        lines.push(paint(DIM, "none recorded"));
    }
    let mut out = String::new();
    for (number, line) in lines.iter().enumerate() {
        let label = if number == 0 { label } else { "" };
        out += &style::row(&format!("  {}", paint(BOLD, format!("{label:9}"))), line);
    }
    out
}

fn line(dated: &Dated) -> String {
    text::line(&dated.text, usize::MAX)
}

fn requests(asked: &[Dated]) -> Vec<String> {
    let mut lines: Vec<_> = asked.iter().map(line).collect();
    let middle = REQUESTS_AT_EACH_END..lines.len().saturating_sub(REQUESTS_AT_EACH_END);
    if middle.len() > 1 {
        lines.splice(middle, [paint(DIM, "… more came between these")]);
    }
    lines
}

fn check(check: &LastCheck) -> String {
    let verdict = match check.verdict.as_str() {
        "failed" => paint(BAD, "FAILED"),
        "passed" => paint(GOOD, "passed"),
        "reported" => "reported".to_owned(),
        _ => "showed no result".to_owned(),
    };
    let mut line = format!("{} → {verdict}", text::line(&check.command, usize::MAX));
    if !check.result.is_empty() {
        line += &format!(" \"{}\"", text::line(&check.result, usize::MAX));
    }
    if !check.failing.is_empty() {
        line += &format!(", in {}", text::line(&check.failing.join("; "), usize::MAX));
    }
    if check.edited_since {
        line += " (files edited since)";
    }
    line
}

/// A reply ends with what it asks of the user, so a long one loses its middle.
fn reply(reply: &Dated) -> Vec<String> {
    let text = text::inert(&reply.text);
    let mut lines: Vec<_> =
        text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
    if lines.len() > REPLY_LINES {
        lines.splice(REPLY_LINES / 2..lines.len() - REPLY_LINES / 2, [paint(DIM, "…")]);
    }
    lines
}

fn cost(spent: Option<Spent>) -> String {
    let Some(Spent { usd, source }) = spent else { return paint(DIM, "unknown") };
    let usd = cost::dollars(usd);
    match source {
        SpentSource::Client => format!("{usd} for the whole session, by the client's count"),
        SpentSource::Replies => {
            format!("{usd} for all its replies at list prices, without subagents and compactions")
        }
    }
}
