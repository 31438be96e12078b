//! `planpin handoff`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use planpin_base::text;
use planpin_core::handover::offers;
use planpin_core::session::{Session, SessionId};

use super::context::Context;
use super::style;
use crate::app::request::Request;
use crate::app::{handoffs, jobs};

/// Print a session's handoff: the task, decisions, state, commands, mistakes and next steps.
#[derive(clap::Args)]
pub struct Args {
    /// Read this transcript instead of the latest session's.
    #[arg(long, value_name = "FILE", conflicts_with = "session")]
    transcript: Option<PathBuf>,
    /// Use this session.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Offer it, for an hour, to the next session in this worktree.
    #[arg(long)]
    next: bool,
    /// Have a model add its own account, and wait for it (up to 45 s).
    #[arg(long)]
    model: bool,
    /// With --next, print only where it is saved and what to do.
    #[arg(long, requires = "next")]
    quiet: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let here = context.request()?;
    let session = match &args.transcript {
        Some(file) => {
            handoffs::session_of(&here, &context.cwd.join(file), args.next || args.model)?
        }
        None => context.session(&here, args.session)?,
    };
    let home = handoffs::at_home(&here, &session);
    let home = home.as_ref().unwrap_or(&here);
    if args.model {
        add_account(home, &session.id);
    }
    if !args.quiet {
        style::print(&handoffs::text(home, &session)?)?;
    }
    if let Some(missing) = args.transcript.filter(|file| !file.exists()) {
        style::warn(&format!("{} does not exist", missing.display()));
    }
    if args.next {
        let said = offer(&here, &session)?;
        // The handoff itself may be on its way to a file.
        if args.quiet { style::print(&said)? } else { style::print_aside(&said) }
    }
    Ok(())
}

/// Offers the handoff, and returns what to tell the user.
fn offer(here: &Request, session: &Session) -> Result<String> {
    let path = handoffs::offer(here, session)?;
    let may_be_open = offers::has_client(&here.context(), session) || cfg!(not(unix));
    let clear = if may_be_open && !session.state.exited { "/clear or " } else { "" };
    Ok(format!(
        "Saved {}.\nTo continue from it, {clear}start a new session here within the hour.\nAnother \
         prompt in session {} withdraws the offer.",
        text::inert(&path.to_string_lossy()),
        here.engine.store.short_id(&session.id)
    ))
}

fn add_account(request: &Request, id: &SessionId) {
    let spinner = ProgressBar::new_spinner().with_message("A model is writing its account…");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let written = jobs::wait_for_model(request, id);
    spinner.finish_and_clear();
    if let Err(error) = written {
        style::warn(&format!(
            "the model added nothing, so this is the extracted handoff: {error:#}"
        ));
    }
}
