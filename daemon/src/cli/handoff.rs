//! `planpin handoff`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use indicatif::ProgressBar;

use super::{Context, style};
use crate::binding::locate;
use crate::engine::Place;
use crate::ledger::Ledger;
use crate::reports::{Fault, Known};
use crate::request::Request;
use crate::session::{Event, Offer, Seat, Session, SessionId};
use crate::store::Deed;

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
    let is_stored = args.transcript.is_none() || args.next || args.model;
    let known = match &args.transcript {
        Some(file) => session_of(&here, &context.cwd.join(file), is_stored)?,
        None => context.session(&here, args.session)?,
    };
    let request = at_home(&here, &known.1);
    if args.model {
        add_account(&request, &known.0);
    }
    if !args.quiet {
        let git = request.snapshot().map_err(Fault::from)?.map(|it| request.git_part(&it).plain());
        let (id, session) = (Some(&known.0).filter(|_| is_stored), &known.1);
        let document = |ledger: &_| request.handoff(Some(&known.0), session, ledger, git);
        style::print(&request.engine.with_ledger(id, session, request.deadline, document))?;
    }
    if let Some(missing) = args.transcript.filter(|file| !file.exists()) {
        style::warn(&format!("{} does not exist", missing.display()));
    }
    if args.next {
        let path = offer(&here, &known)?;
        let can_clear = !known.1.exited && (known.1.has_client() || cfg!(not(unix)));
        let said = format!(
            "Saved {}.\nTo continue from it, {}start a new session here within the hour.\nAnother \
             prompt in session {} withdraws the offer.",
            path.display(),
            if can_clear { "/clear or " } else { "" },
            known.0.short()
        );
        // The handoff itself may be on its way to a file.
        if args.quiet { style::print(&said)? } else { anstream::eprintln!("{said}") }
    }
    Ok(())
}

/// Saves the session's ledger and handoff, and offers them to the next session in this worktree.
pub fn offer(here: &Request, (id, session): &Known) -> Result<PathBuf> {
    let Request { engine, now, place, deadline, .. } = here;
    at_home(here, session).require_words(id).context("could not save the handoff")?;
    ensure!(
        !engine.with_ledger(Some(id), session, *deadline, Ledger::is_empty),
        "session {} has nothing to hand over; `planpin status` lists the others",
        id.short()
    );
    let (path, saved) =
        at_home(here, session).save_handoff(id, session).context("could not save the handoff")?;
    engine.store_ledger(id, true, *deadline)?;
    engine.store.record(id, *now, vec![saved, Event::Offered(Offer::by(session, true))])?;
    engine.store.add_to_index(*now, place.row(id, Deed::Offered, None))?;
    Ok(path)
}

/// A session's handoff tells of its own worktree and obeys that one's config, wherever it is asked for.
fn at_home<'a>(here: &Request<'a>, session: &Session) -> Request<'a> {
    let elsewhere = Some(&session.seat.root).filter(|root| **root != here.place.root);
    let place = elsewhere.and_then(|root| Place::at(root, here.vars));
    Request::new(here.engine, here.vars, place.unwrap_or_else(|| here.place.clone()), here.deadline)
}

fn add_account(request: &Request, id: &SessionId) {
    let spinner = ProgressBar::new_spinner().with_message("A model is writing its account…");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let written = request.wait_for_model(id);
    spinner.finish_and_clear();
    if let Err(error) = written {
        style::warn(&format!(
            "the model added nothing, so this is the extracted handoff: {error:#}"
        ));
    }
}

/// A transcript is named after its session. One that planpin never saw is taken in if `keep` is set.
fn session_of(request: &Request, transcript: &Path, keep: bool) -> Result<Known> {
    let store = &request.engine.store;
    let stem =
        SessionId::from(transcript.file_stem().unwrap_or_default().to_string_lossy().into_owned());
    let known = store.session(&stem);
    if known.seat.transcript.as_deref().map(locate) == Some(locate(transcript)) {
        return Ok((stem, known));
    }
    // Another file of the same name must not take over a stored session.
    let id = if known.first_at.is_none() {
        stem.clone()
    } else {
        transcript.display().to_string().into()
    };
    let (root, transcript) = (request.place.root.clone(), Some(transcript.to_owned()));
    let seat = Seat { root, agent: "claude".to_owned(), transcript, ..Seat::default() };
    if !keep {
        return Ok((id, Session::seated(seat).into()));
    }
    request.require_words(&stem)?;
    request.engine.follow_place(&request.place, true, request.deadline);
    store.record(&id, request.now, vec![Event::Seated(seat)])?;
    store.add_to_index(request.now, request.place.row(&id, Deed::Ran, None))?;
    let session = store.session(&id);
    Ok((id, session))
}
