//! `planpin start`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, bail};
use planpin_core::session::SessionId;
use planpin_proto::Agent;

use super::context::Context;
use super::{check, install, style};
use crate::app::request::Request;
use crate::app::start::{self, Opening};
use crate::app::{handoff_file, handoffs};

/// Become a fresh session of an agent, on a plan that has been checked or on a handoff.
#[derive(clap::Args)]
pub struct Args {
    /// The plan to start on (default: this worktree's).
    plan: Option<PathBuf>,
    /// The agent to open.
    #[arg(long, default_value = Agent::default().name(), value_parser = install::agent(), ignore_case = true)]
    agent: Agent,
    /// The model for the new session.
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// Skip the check.
    #[arg(long)]
    force: bool,
    /// Continue from the last session's handoff, whichever agent ran it.
    #[arg(long)]
    handoff: bool,
    /// With --handoff, continue from this session.
    #[arg(long, value_name = "ID", requires = "handoff")]
    session: Option<String>,
    /// Continue from a file that `planpin handoff` wrote, of up to 1 MB.
    #[arg(long, value_name = "FILE", conflicts_with = "handoff")]
    from: Option<PathBuf>,
    /// Further arguments for the agent.
    #[arg(last = true, value_name = "ARGS")]
    rest: Vec<OsString>,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let request = context.request()?;
    // Work in progress goes on with its own plan, which need not be committed.
    let is_in_progress = args.plan.is_none() && (args.handoff || args.from.is_some());
    let plan = if is_in_progress { None } else { checked_plan(context, &request, &args)? };
    let continues = offer_handoff(context, &request, &args)?;
    let designer = if continues.is_none() { context.query(None).meant(&request)? } else { None };
    let command = start::command(Opening {
        agent: args.agent,
        plan,
        designer,
        model: args.model,
        continues,
        arguments: args.rest,
    });
    let program = command.get_program().display().to_string();
    become_process(command)
        .with_context(|| format!("could not start `{program}`; check that it is on PATH"))
}

fn checked_plan(context: &Context, request: &Request, args: &Args) -> Result<Option<PathBuf>> {
    let readiness = check::assess(context, request, args.plan.clone())?;
    // With no plan there is nothing to check, and a handoff can carry the work alone.
    let on_handoff = readiness.plan.is_none() && start::has_offer(request);
    if !args.force && !on_handoff {
        let report = check::render(request, &readiness);
        if !readiness.faults.is_empty() {
            style::print(&report)?;
            bail!("no session was started; fix that, or use --force");
        }
        // Standard output is the new session's, which may be piped somewhere.
        style::print_aside(&report);
    }
    Ok(readiness.plan)
}

/// Offers the handoff that was asked for, and returns whose it is.
fn offer_handoff(context: &Context, request: &Request, args: &Args) -> Result<Option<SessionId>> {
    if let Some(file) = &args.from {
        let offered = handoff_file::offer(request, &context.cwd.join(file));
        return offered.map(Some).with_context(|| format!("cannot start from {}", file.display()));
    }
    if !args.handoff {
        return Ok(None);
    }
    let session = context.session(request, args.session.clone())?;
    handoffs::offer(request, &session)?;
    Ok(Some(session.id))
}

#[cfg(unix)]
fn become_process(mut command: Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_process(mut command: Command) -> std::io::Result<ExitCode> {
    Ok(ExitCode::from(u8::from(!command.status()?.success())))
}
