//! `planpin recall`.

use anyhow::Result;

use super::context::{Context, print_json};
use super::style::{self, BOLD, DIM, paint};
use crate::app::calls;
use crate::app::reports::{Query, RecallReport};

/// Search the messages, commands and summaries of this repository's sessions.
#[derive(clap::Args)]
pub struct Args {
    /// Words to look for, in any order and letter case. Texts with more of them come first.
    #[arg(required_unless_present = "call")]
    words: Vec<String>,
    /// Print in full the tool call that has this number in a handoff.
    #[arg(long, value_name = "N", conflicts_with_all = ["words", "limit"], value_parser = call_number)]
    call: Option<u64>,
    /// With --call, the session that the handoff is of.
    #[arg(long, value_name = "ID", conflicts_with = "words")]
    session: Option<String>,
    /// The most matches to show (default 20).
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    if let Some(number) = args.call {
        let request = context.request()?;
        let session = context.session(&request, args.session)?;
        let text = calls::in_full(&request, &session, number).map_err(anyhow::Error::msg)?;
        if args.json {
            return print_json(
                &serde_json::json!({ "session": session.id, "call": number, "text": text }),
            );
        }
        return style::print(&planpin_base::text::block("output", &text));
    }
    let query =
        Query { words: Some(args.words.join(" ")), limit: args.limit, ..context.query(None) };
    context.show(&query, args.json, |report: RecallReport| {
        if report.matches.is_empty() && !report.more {
            let why = context.why_no_words().map(|why| format!(" {why}")).unwrap_or_default();
            return format!("Nothing stored for {} has any of those words.{why}", context.here());
        }
        render(context, &report)
    })
}

fn call_number(typed: &str) -> Result<u64, std::num::ParseIntError> {
    typed.trim_start_matches('#').parse()
}

fn render(context: &Context, report: &RecallReport) -> String {
    let mut out = String::new();
    for found in &report.matches {
        let who = match found.kind.as_str() {
            "said" => "you said",
            "command" => "a command",
            "summary" => "a summary says",
            _ => "the agent said",
        };
        let when = found.at.map_or("undated".to_owned(), style::time);
        out += &paint(DIM, format!("{when}  {}", context.short_id(&found.session)));
        out += &format!("  {}", paint(BOLD, who));
        if !found.lacks.is_empty() {
            out += &paint(DIM, format!(" (without: {})", found.lacks.join(", ")));
        }
        out += &format!("\n  {}\n", found.excerpt);
    }
    if report.more {
        out += "There are more; raise --limit.";
    }
    out
}
