//! `planpin start`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, bail};

use planpin_core::handover::offers::{self, ONLY_IF_ASKED};

use super::{Context, check, style};
use crate::app::handoffs;

/// Check the plan, then become a fresh `claude` session that is bound to it.
#[derive(clap::Args)]
pub struct Args {
    /// The plan to start on (default: this worktree's).
    plan: Option<PathBuf>,
    /// The model for the new session.
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// Skip the check.
    #[arg(long)]
    force: bool,
    /// Bring the last session's handoff along.
    #[arg(long)]
    handoff: bool,
    /// Further arguments for `claude`.
    #[arg(last = true, value_name = "ARGS")]
    rest: Vec<OsString>,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let request = context.request()?;
    let readiness = check::assess(context, &request, args.plan)?;
    let has_offer = offers::in_worktree(&request.context(), None, |offer, _| offer.next).is_some();
    // With no plan there is nothing to check, and a handoff can carry the work alone.
    let on_handoff = readiness.plan.is_none() && (args.handoff || has_offer);
    if !args.force && !on_handoff {
        let report = check::render(&request, &readiness);
        if !readiness.faults.is_empty() {
            style::print(&report)?;
            bail!("no session was started; fix that, or use --force");
        }
        // Standard output is the new session's, which may be piped somewhere.
        anstream::eprint!("{report}");
    }
    let mut claude = Command::new("claude");
    claude.args(args.model.iter().flat_map(|model| ["--model", model])).args(args.rest);
    claude.envs(readiness.plan.map(|plan| ("PLANPIN_PLAN", plan)));
    // A block that the design session left behind must not bring its conversation along.
    claude.env("PLANPIN_CONTINUE", ONLY_IF_ASKED);
    if args.handoff {
        let session = context.session(&request, None)?;
        handoffs::offer(&request, &session)?;
        claude.env("PLANPIN_CONTINUE", session.id.as_str());
    }
    become_process(claude).context("could not start `claude`; check that it is on PATH")
}

#[cfg(unix)]
fn become_process(mut command: Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_process(mut command: Command) -> std::io::Result<ExitCode> {
    Ok(ExitCode::from(u8::from(!command.status()?.success())))
}
