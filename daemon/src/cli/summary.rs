//! `planpin summary`.

use anyhow::Result;

use super::context::Context;
use super::style::{self, BAD, BOLD, DIM, GOOD, paint};
use crate::app::reports::SummaryReport;
use planpin_base::text;

const DECISION_UNITS: usize = 160;

/// Print the latest compaction summary, and which of the plan's decisions it kept.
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
        render(&report).unwrap_or_else(|| {
            let whose =
                query.session.as_ref().map_or_else(|| context.here(), |_| "that session".into());
            let why = context.why_no_words().unwrap_or("One is saved after each compaction.");
            format!("No compaction summary is stored for {whose}. {why}")
        })
    })
}

fn render(report: &SummaryReport) -> Option<String> {
    let (summary, session, at) = (report.summary.as_ref()?, report.session.as_ref()?, report.at?);
    let about =
        paint(DIM, format!("Session {}, compacted {}", style::short(session), style::time(at)));
    let mut out = format!("{about}\n\n{}\n", text::inert(summary.trim_end()));
    if !report.decisions.is_empty() {
        let kept = report.decisions.iter().filter(|decision| decision.kept).count();
        let total = text::count(report.decisions.len(), "decision");
        out += &format!(
            "\n{}\n",
            paint(BOLD, format!("Going by shared words, it kept {kept} of the plan's {total}:"))
        );
    }
    for decision in &report.decisions {
        let (style, mark) = if decision.kept { (GOOD, "kept") } else { (BAD, "lost") };
        out += &style::finding(style, mark, &text::line(&decision.text, DECISION_UNITS), None);
    }
    Some(out)
}
