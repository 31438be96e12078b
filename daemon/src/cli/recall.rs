//! `planpin recall`.

use anyhow::Result;

use super::context::Context;
use super::style::{self, BOLD, DIM, paint};
use crate::app::reports::{Query, RecallReport};

/// Search what you said, the agent's reasons and the summaries, in this repository's sessions.
#[derive(clap::Args)]
pub struct Args {
    /// Words that must all occur, in any order and letter case.
    #[arg(required = true)]
    words: Vec<String>,
    /// The most matches to show (default 20).
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let query =
        Query { words: Some(args.words.join(" ")), limit: args.limit, ..context.query(None) };
    context.show(&query, args.json, |report: RecallReport| {
        let mut out = String::new();
        for found in &report.matches {
            let who = match found.kind.as_str() {
                "said" => "you said",
                "reply" | "reason" => "the agent said",
                "command" => "a command",
                _ => "a summary says",
            };
            let (when, session) =
                (found.at.map_or("undated".to_owned(), style::time), style::short(&found.session));
            out += &format!(
                "{}  {}\n  {}\n",
                paint(DIM, format!("{when}  {session}")),
                paint(BOLD, who),
                found.excerpt
            );
        }
        match (report.more, out.is_empty()) {
            (true, _) => out + "There are more; add a word, or raise --limit.",
            (_, true) => {
                let why = context.why_no_words().map(|why| format!(" {why}")).unwrap_or_default();
                format!("Nothing stored for {} has all of those words.{why}", context.here())
            }
            _ => out,
        }
    })
}
