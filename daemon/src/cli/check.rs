//! `planpin check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use planpin_base::text;
use planpin_core::handover::readiness::{self, Readiness};

use super::context::{Context, print_json};
use super::style::{self, BAD, BOLD, DIM, GOOD, WARN, paint};
use crate::app::request::Request;

/// The latest messages are the likeliest to be missing from the plan.
const SAID_SHOWN: usize = 20;

/// Say whether the plan can carry a fresh session. Exits 1, with the fixes, if it cannot.
#[derive(clap::Args)]
pub struct Args {
    /// The plan to check (default: this worktree's).
    plan: Option<PathBuf>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let request = context.request()?;
    let readiness = assess(context, &request, args.plan)?;
    if args.json { print_json(&readiness) } else { style::print(&render(&request, &readiness)) }?;
    Ok(ExitCode::from(u8::from(!readiness.faults.is_empty())))
}

pub fn assess(context: &Context, request: &Request, named: Option<PathBuf>) -> Result<Readiness> {
    let named = named.map(|plan| context.existing(&plan)).transpose()?;
    Ok(readiness::check(&request.context(), named)?)
}

pub fn render(request: &Request, readiness: &Readiness) -> String {
    let faults =
        readiness.faults.iter().map(|it| style::finding(BAD, "FAIL", &it.what, Some(&it.fix)));
    let warnings = readiness.warnings.iter().map(|it| style::finding(WARN, "warn", it, None));
    let mut out: String = faults.chain(warnings).collect();
    if let Some(plan) = readiness.plan.as_ref().filter(|_| readiness.faults.is_empty()) {
        let verdict = format!("{} can carry a fresh session.", request.place().show(plan));
        out += &style::finding(GOOD, "ok", &verdict, None);
    }
    let said = &readiness.said_since;
    if !said.is_empty() {
        out += &format!(
            "\n{}\n",
            paint(BOLD, "You said this after the plan last changed, so it may be missing:")
        );
    }
    let earlier = said.len().saturating_sub(SAID_SHOWN);
    if earlier > 0 {
        out +=
            &format!("  {}\n", paint(DIM, format!("({earlier} earlier; --json lists them all)")));
    }
    for (at, words) in &said[earlier..] {
        out += &format!("  {}  {}\n", paint(DIM, style::time(*at)), text::inert(words));
    }
    out
}
