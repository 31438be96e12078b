//! Gives the brief, and records what it has told the agent.

use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::hook::Hook;
use super::{branch, news, own_plan, received, stale};
use crate::brief::{self, Built, Occasion, Reach};
use crate::decision::Effect;
use crate::plans::{self, Selection};
use crate::session::{Event, Notice, Pins, StartKind};

/// Less of a transcript than this is searched again at the next event, which spares the journal a
/// line for each.
const UNRECORDED_BYTES: u64 = 256 << 10;

pub fn give(hook: &mut Hook, kind: StartKind, selection: &Selection) -> Result<(), NeedsOneShot> {
    own_plan::adopt(hook, selection);
    branch::note(hook, true);
    let agent = hook.sender.capabilities;
    let saves_handoff = kind == StartKind::Compact && agent.has_ledger && refresh_handoff(hook)?;
    let whole_handoff = received::with_brief(hook, kind);
    let reach = if whole_handoff.is_some() { Reach::BesideHandoff } else { Reach::Hook };
    let selection = with_notes(hook, kind, reach, selection);
    let session = Some(&hook.session);
    let pins = hook.inherited_pins.clone().unwrap_or_else(|| hook.cx.pins(&hook.session));
    let occasion = Occasion { kind, agent, session, saves_handoff, pins: &pins, reach };
    let built = brief::build(hook.cx, &occasion, &selection)?;
    note_told(hook, &built, &pins);
    let Built { brief, plan, .. } = built;
    if let Some(plan) = plan
        && kind != StartKind::Compact
        && brief.plan_budget > 0
    {
        own_plan::announce(hook, &plan.path, &plan.file);
    }
    if !brief.text.is_empty() {
        let parts = brief.sections.into_iter().skip(1).map(|section| section.name).collect();
        hook.record(Event::Briefed { units: text::units(&brief.text), parts });
        hook.response().context.push(brief.text);
    }
    hook.response().context.extend(whole_handoff);
    Ok(())
}

/// Builds a brief that the bridge will deliver, and records nothing.
pub fn for_bridge(
    hook: &Hook,
    kind: StartKind,
    reach: Reach,
    selection: &Selection,
) -> Result<Built, NeedsOneShot> {
    let (agent, session) = (hook.sender.capabilities, Some(&hook.session));
    let pins = &hook.cx.pins(&hook.session);
    let occasion = Occasion { kind, agent, session, saves_handoff: false, pins, reach };
    brief::build(hook.cx, &occasion, &with_notes(hook, kind, reach, selection))
}

fn with_notes(hook: &Hook, kind: StartKind, reach: Reach, selection: &Selection) -> Selection {
    let mut selection = selection.clone();
    selection.notes.extend(received::notes(hook, kind, reach));
    selection
}

/// Records what the agent knows once it has this brief.
pub fn note_told(hook: &mut Hook, built: &Built, pins: &Pins) {
    let Built { brief, plan, job_results } = built;
    if let Some(plan) = plan {
        hook.saw(&plan.file);
        stale::remember(hook, plan, None);
    } else {
        // If the plan is gone, the brief has said so.
        news::note_removal(hook);
    }
    // A summary may still repeat a rule that was revoked, so only a revocation is left to be told.
    let mut untold =
        hook.state().untold_pins.iter().filter_map(|number| pins.get(*number)).peekable();
    if untold.peek().is_some() && untold.all(|pin| !pin.is_revoked) {
        hook.told(Notice::Pins, None);
    }
    // A result that the brief had no room for comes as a notice instead.
    for result in job_results {
        if brief.sections.iter().any(|section| section.name == result.job.name()) {
            hook.once(Notice::Job { job: result.job, result: result.hash() }, None);
        }
    }
}

/// For an agent that is briefed during a turn: gives the brief that is due, if one is.
///
/// `start` is how the session started, if it has not been briefed since.
pub fn give_if_due(hook: &mut Hook, start: Option<StartKind>) -> Result<bool, NeedsOneShot> {
    let agent = hook.sender.capabilities;
    let kind = if agent.briefs_late_after_compaction && hook.state().awaits_start {
        Some(StartKind::Compact)
    } else if !agent.briefs_at_prompt {
        None
    } else if was_compacted(hook) {
        Some(StartKind::Compact)
    } else {
        start
    };
    let Some(kind) = kind else { return Ok(false) };
    if kind == StartKind::Compact {
        hook.record(Event::Started { kind });
    }
    hook.response().context.clear();
    let selection = plans::current(hook.cx, Some(&hook.session))?;
    give(hook, kind, &selection)?;
    Ok(true)
}

/// Whether the transcript has gained a compaction since it was last searched.
fn was_compacted(hook: &mut Hook) -> bool {
    let Some(transcript) = &hook.sender.caller.transcript else { return false };
    if !hook.session.is_tracked {
        return false;
    }
    let Some(search) = hook.cx.transcripts.search_for_compaction(&hook.session, transcript) else {
        return false;
    };
    let from = hook.state().searched.filter(|mark| mark.file == search.reached.file);
    let from = from.map_or(0, |mark| mark.offset);
    let is_near = (from..from.saturating_add(UNRECORDED_BYTES)).contains(&search.reached.offset);
    if search.was_compacted || !is_near {
        hook.record(Event::Searched(search.reached));
    }
    search.was_compacted
}

/// Has the handoff saved unless it is current, and returns whether it will be. The brief points to
/// it even if no event came before the compaction.
fn refresh_handoff(hook: &mut Hook) -> Result<bool, NeedsOneShot> {
    let ledger = hook.cx.transcripts.ledger(&hook.session);
    let handoff = &hook.state().handoff;
    let is_current = handoff.words == Some(ledger.words().count())
        && (handoff.is_current || is_newer_than_transcript(hook));
    if ledger.is_empty() || is_current {
        return Ok(false);
    }
    // A ledger that is still borrowed would have to be copied when it is next read.
    drop(ledger);
    hook.effect(Effect::StoreLedger);
    Ok(hook.save_handoff()?.is_some())
}

fn is_newer_than_transcript(hook: &Hook) -> bool {
    let saved_at = hook.cx.records.handoff_saved_at(&hook.session.id);
    let transcript = hook.state().client.transcript.as_ref();
    match saved_at.zip(transcript.and_then(|path| hook.cx.files.stamp(path))) {
        Some((saved_at, transcript)) => saved_at > transcript.changed_at(),
        None => false,
    }
}
