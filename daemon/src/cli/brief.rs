//! `planpin brief`.

use std::fmt::Write;

use anyhow::Result;
use planpin_base::text;

use super::context::Context;
use super::style::{BOLD, paint};
use crate::app::reports::{BriefReport, Query};

/// Print the brief that a new session here would be given.
#[derive(clap::Args)]
pub struct Args {
    /// Also show which plan was chosen and why, and what each section cost or lost.
    #[arg(long)]
    explain: bool,
    /// Print what this session would be given after a compaction.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print the text of an instant compaction, with the newest messages in its handoff.
    #[arg(long, conflicts_with = "explain")]
    compact: bool,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let query = Query { compact: args.compact.then_some(true), ..context.query(args.session) };
    context.show(&query, args.json, |report: BriefReport| {
        let text = match (&report.off_because, report.text.as_str()) {
            (Some(cause), _) => format!("No brief is given here: {cause}."),
            (_, "") => "No brief is given here: there is no plan and no repository.".to_owned(),
            (_, text) => text.to_owned(),
        };
        if args.explain { format!("{text}\n\n{}", explain(&report)) } else { text }
    })
}

fn explain(report: &BriefReport) -> String {
    let mut out = paint(BOLD, "Plan") + "\n";
    let _ = match report.plan.as_ref().zip(report.origin) {
        Some((plan, origin)) => writeln!(out, "  {}, {}", text::inert(plan), origin.reason()),
        None => writeln!(out, "  none"),
    };
    let names = text::line(&report.names.join(", "), usize::MAX);
    let _ = writeln!(
        out,
        "  Order: PLANPIN_PLAN, `planpin use`, a tool's pointer, {names}, then the usual folders"
    );
    let total = text::thousands(text::units(&report.text) as u64);
    let _ = writeln!(out, "\n{}", paint(BOLD, format!("Sections ({total} characters in all)")));
    for section in &report.sections {
        let _ = writeln!(out, "  {:22}{:>6}", section.name, text::thousands(section.units as u64));
        let parts = report.plan_sections.iter().filter(|_| section.name == "plan");
        for part in parts {
            let (name, units) = (&part.name, text::thousands(part.units as u64));
            let fate = match (part.shortened, part.dropped) {
                (0, 0) => "nothing lost".to_owned(),
                (shortened, dropped) => {
                    format!("{} kept ({shortened} shortened), {dropped} left out", part.kept)
                }
            };
            let _ = writeln!(out, "    {name:20}{units:>6}  {fate}");
        }
    }
    if !report.plan_sections.is_empty() {
        let _ = writeln!(
            out,
            "  The plan's budget was {} characters.",
            text::thousands(report.plan_budget as u64)
        );
    }
    out
}
