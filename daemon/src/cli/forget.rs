//! `planpin forget`.

use std::collections::HashSet;

use anyhow::{Context as _, Result};
use planpin_base::text;
use planpin_core::handover::offers;

use super::context::Context;
use super::style;
use crate::app::forget;

/// Delete what planpin has stored. The client's own transcripts are not touched.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// One session's words, summary, handoff and timeline, and what later sessions inherited of it.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Every session of this repository, and its choices of plan.
    #[arg(long)]
    project: bool,
    /// Everything.
    #[arg(long)]
    all: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let request = context.request()?;
    let store = &context.engine.store;
    let sessions: HashSet<_> = match args.session {
        Some(named) => HashSet::from([context.session(&request, Some(named))?.id]),
        None if args.project => forget::sessions_of_project(store, request.place()),
        None => store.stored_sessions().collect(),
    };
    let mut known = sessions.iter().map(|id| store.session(id));
    let is_running = known.any(|it| !it.state.ended && offers::has_client(&request.context(), &it));
    let deleted = if args.all {
        forget::everything(store, &sessions)
    } else if args.project {
        forget::project(store, request.place(), &sessions)
    } else {
        forget::sessions(store, &sessions)
    };
    deleted.with_context(|| {
        format!("could not delete from {}", context.engine.dirs.state.display())
    })?;
    let note = if is_running {
        "\nA session that goes on keeps its briefs, and stores no more words."
    } else {
        ""
    };
    let count = text::count(sessions.len(), "session");
    style::print(&format!("Deleted what was stored for {count}.{note}"))
}
