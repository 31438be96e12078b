//! PreCompact and PostCompact: the handoff before, the summary after.

use std::io;

use super::{Hook, blocking};
use crate::engine::SUMMARY_IN_PROJECT;
use crate::files;
use crate::jobs::Job;
use crate::redact::redact;
use crate::request::{Request, Warm};
use crate::session::{Event, SessionId};
use crate::store::{Deed, private};

/// The client appends this to its own instructions for an automatic compaction.
const FOR_THE_SUMMARISER: &str = "\
In the summary, please keep:
- each decision with its reason, and the options that were rejected and why;
- the exact commands that matter, with their outcome;
- the rules and corrections that the user gave, in their own words.";

pub fn before(hook: &mut Hook) -> Warm<()> {
    hook.take_seat();
    hook.follow = true;
    let is_repeat = hook.session.blocked && hook.session.handoff_is_current;
    let handoff = hook.save_handoff();
    if !is_manual(hook) {
        // At a manual one, any output makes the client discard a summary that it has ready.
        hook.out.plain = Some(FOR_THE_SUMMARISER.to_owned());
        return Ok(());
    }
    if handoff.is_some() && hook.request.config.handoff.model && !is_repeat {
        hook.start_job(Job::Model);
    }
    blocking::consider(hook, handoff.as_deref());
    Ok(())
}

pub fn after(hook: &mut Hook) -> Warm<()> {
    hook.take_seat();
    hook.record(Event::Compacted);
    // An automatic PreCompact may be for a summary that is never used, so the job waits until now.
    let config = &hook.request.config;
    if config.handoff.model && config.store_words && !is_manual(hook) {
        hook.start_job(Job::Model);
    }
    let request = hook.request;
    let reply = hook.payload.text("compact_summary").filter(|_| request.config.store_words);
    if let Some(summary) = reply.as_deref().map(|reply| redact(summary_in(reply)))
        && !request.is_abandoned()
        && let Err(error) = save(hook, &summary)
    {
        tracing::warn!("could not save a compaction's summary: {error}");
    }
    Ok(())
}

fn is_manual(hook: &Hook) -> bool {
    hook.payload.is("trigger", "manual")
}

fn save(hook: &mut Hook, summary: &str) -> io::Result<()> {
    let Request { engine, place, config, now, .. } = hook.request;
    let unnamed = SessionId::from(format!("typed by hand in {}", place.root.display()));
    let id = hook.id.unwrap_or(&unnamed);
    let summary = engine.add_summary(id, summary)?;
    engine.store.add_to_index(*now, place.row(id, Deed::Summarised, None))?;
    if !config.summary_in_project {
        return Ok(());
    }
    let copy = place.root.join(SUMMARY_IN_PROJECT);
    let folder = copy.parent().unwrap_or(&place.root);
    std::fs::create_dir_all(folder)?;
    // A link in the repository must not choose where this is written. The file itself is
    // replaced, never followed.
    if !files::canonical(folder)?.starts_with(&place.root) {
        return Err(io::Error::other(format!("{} leads out of the project", folder.display())));
    }
    private::replace(&copy, summary.as_bytes())
}

/// The part of the summariser's reply that the agent goes on with.
fn summary_in(reply: &str) -> &str {
    let is_analysed = reply.trim_start().starts_with("<analysis>");
    let rest =
        reply.split_once("</analysis>").filter(|_| is_analysed).map_or(reply, |(_, rest)| rest);
    let inner = rest.split_once("<summary>").map_or(rest, |(_, inner)| inner);
    inner.rsplit_once("</summary>").map_or(inner, |(inner, _)| inner).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summarisers_own_notes_are_dropped() {
        let reply =
            "<analysis>I will write a <summary>.</analysis>\n<summary>\nKept <b>.\n</summary>";
        assert_eq!(summary_in(reply), "Kept <b>.");
        assert_eq!(summary_in("No tags."), "No tags.");
    }
}
