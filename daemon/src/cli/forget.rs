//! `planpin forget`.

use std::collections::HashSet;

use anyhow::{Context as _, Result};

use super::{Context, style};
use crate::store::Row;
use crate::text;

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
    let (request, store) = (context.request()?, &context.engine.store);
    let index = store.index();
    let is_here = |row: &Row| row.repo == request.place.repo() || row.root == request.place.root;
    let sessions: HashSet<_> = match args.session {
        Some(named) => HashSet::from([context.session(&request, Some(named))?.0]),
        None if args.project => index.sessions(is_here).cloned().collect(),
        None => store.stored_sessions().collect(),
    };
    let worktrees =
        index.latest_first().map(|(_, row)| row).filter(|row| is_here(row)).map(|row| &row.root);
    let worktrees: HashSet<_> =
        worktrees.chain([&request.place.root]).filter(|_| args.project).collect();
    let is_running =
        sessions.iter().map(|id| store.session(id)).any(|it| !it.ended && it.has_client());
    let delete = || {
        context.engine.forget(&sessions)?;
        worktrees.into_iter().try_for_each(|root| store.forget_worktree(root))?;
        if args.all { store.forget_all() } else { Ok(()) }
    };
    delete().with_context(|| {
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
