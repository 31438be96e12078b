//! A compaction: the handoff before it, the summary after.

use planpin_base::redact::redact;
use planpin_base::snapshot::NeedsOneShot;

use super::blocking;
use super::hook::Hook;
use crate::decision::Effect;
use crate::job::Job;
use crate::session::{Event, SummaryState};

/// The client appends this to its own instructions for an automatic compaction.
const FOR_THE_SUMMARISER: &str = "\
In the summary, please keep:
- each decision with its reason, and the options that were rejected and why;
- the exact commands that matter, with their outcome;
- the rules and corrections that the user gave, in their own words.";

pub fn before(hook: &mut Hook, is_manual: bool) -> Result<(), NeedsOneShot> {
    hook.note_client();
    hook.effect(Effect::StoreLedger);
    hook.record(Event::SummaryAwaited);
    let is_repeat = hook.state().handoff.has_blocked && hook.state().handoff.is_current;
    let handoff = hook.save_handoff()?;
    if !is_manual {
        // At a manual one, any output makes the client discard a summary that it has ready.
        hook.response().plain = Some(FOR_THE_SUMMARISER.to_owned());
        return Ok(());
    }
    if handoff.is_some() && hook.cx.config.handoff.model && !is_repeat {
        hook.start_job(Job::Model);
    }
    blocking::consider(hook, handoff.as_deref());
    Ok(())
}

/// Keeps the summary, so that the brief can leave out what that already says.
pub fn summary_made(hook: &mut Hook, summary: &str) {
    if hook.state().summary == SummaryState::Awaited && hook.cx.config.store_words {
        hook.record(Event::SummaryReady);
        hook.effect(Effect::KeepReadySummary(redact(summary).into_owned()));
    }
}

pub fn after(hook: &mut Hook, is_manual: bool, summary: Option<&str>) {
    hook.note_client();
    hook.record(Event::Compacted);
    // After a summary the start comes first, and ends what was prepared.
    if hook.state().bridge.is_instant_prepared() && summary.is_none() {
        hook.record(Event::InstantMade);
        return;
    }
    if !hook.cx.config.store_words {
        return;
    }
    // An automatic compaction may be announced and never used, so its job has waited until now.
    if hook.cx.config.handoff.model && !is_manual {
        hook.start_job(Job::Model);
    }
    if let Some(summary) = summary {
        hook.effect(Effect::SaveSummary(redact(summary).into_owned()));
    }
}
