//! `planpin start`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, bail};
use planpin_proto::Agent;

use super::context::Context;
use super::{check, style};
use crate::app::start::{self, Opening};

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
    // With no plan there is nothing to check, and a handoff can carry the work alone.
    let on_handoff = readiness.plan.is_none() && (args.handoff || start::has_offer(&request));
    if !args.force && !on_handoff {
        let report = check::render(&request, &readiness);
        if !readiness.faults.is_empty() {
            style::print(&report)?;
            bail!("no session was started; fix that, or use --force");
        }
        // Standard output is the new session's, which may be piped somewhere.
        anstream::eprint!("{report}");
    }
    let opening = Opening {
        agent: Agent::default(),
        plan: readiness.plan,
        designer: context.query(None).meant(&request)?,
        model: args.model,
        continues: if args.handoff { Some(context.session(&request, None)?) } else { None },
        arguments: args.rest,
    };
    let command = start::prepare(&request, opening)?;
    let program = command.get_program().display().to_string();
    become_process(command)
        .with_context(|| format!("could not start `{program}`; check that it is on PATH"))
}

#[cfg(unix)]
fn become_process(mut command: Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_process(mut command: Command) -> std::io::Result<ExitCode> {
    Ok(ExitCode::from(u8::from(!command.status()?.success())))
}
