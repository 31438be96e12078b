//! `planpin summary`.

use anyhow::Result;
use planpin_base::text;

use super::context::Context;
use super::style::{self, BOLD, DIM, paint};
use crate::app::reports::SummaryReport;

const DECISION_UNITS: usize = 160;

/// Print the latest compaction summary, and its nearest line to each of the plan's decisions.
#[derive(clap::Args)]
pub struct Args {
    /// Print this session's summary.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let query = context.query(args.session);
    context.show(&query, args.json, |report| {
        render(context, &report).unwrap_or_else(|| {
            let whose =
                query.session.as_ref().map_or_else(|| context.here(), |_| "that session".into());
            let why = context.why_no_words().unwrap_or("One is saved after each compaction.");
            format!("No compaction summary is stored for {whose}. {why}")
        })
    })
}

fn render(context: &Context, report: &SummaryReport) -> Option<String> {
    let (summary, session, at) = (report.summary.as_ref()?, report.session.as_ref()?, report.at?);
    let about =
        paint(DIM, format!("Session {}, compacted {}", context.short_id(session), style::time(at)));
    let mut out = format!("{about}\n\n{}\n", text::inert(summary.trim_end()));
    if !report.decisions.is_empty() {
        let heading = "The plan's decisions, each with the summary's nearest line:";
        out += &format!("\n{}\n", paint(BOLD, heading));
    }
    for decision in &report.decisions {
        let nearest = match &decision.nearest {
            Some(line) => text::line(line, DECISION_UNITS),
            None => paint(DIM, "(no line shares its words)"),
        };
        out += &style::row("plan     ", &text::line(&decision.text, DECISION_UNITS));
        out += &style::row(&paint(DIM, "summary  "), &nearest);
    }
    Some(out)
}
