//! Answers the bridge at a start and while the user is away, where it can do more than a hook.

use jiff::SignedDuration;
use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::hook::Hook;
use super::{briefing, received};
use crate::brief::{self, Reach};
use crate::handover::document;
use crate::outlook;
use crate::plans;
use crate::session::{Event, StartKind};

/// The start's own hook has given a brief already. Where its cap cut something, this replaces it.
pub fn started(hook: &mut Hook, kind: StartKind) -> Result<(), NeedsOneShot> {
    if !hook.state().bridge.has_run_since_start {
        hook.record(Event::Bridged);
    }
    hook.response().bridge.offers_recall = true;
    match kind {
        StartKind::Resume | StartKind::Fork => idle(hook),
        StartKind::Compact if hook.state().bridge.was_instant => Ok(()),
        StartKind::Compact => widen(hook),
        StartKind::Startup | StartKind::Clear => hand_over(hook, kind),
    }
}

/// Says what the next prompt will cost, or when to ask again.
pub fn idle(hook: &mut Hook) -> Result<(), NeedsOneShot> {
    let (cx, session) = (hook.cx, &hook.session);
    let Some(cache) = outlook::since_compaction(cx, session) else { return Ok(()) };
    if !hook.is_attended() || !outlook::is_costly(cx, session, &cache) {
        return Ok(());
    }
    if cache.is_warm {
        let left = SignedDuration::from_secs(cache.lifetime_secs as i64 - cache.idle_secs + 1);
        hook.response().bridge.ask_again_at = cx.now.checked_add(left).ok();
        return Ok(());
    }
    let outlook = outlook::of(cx, session, &cache)?;
    let banner = format!(
        "planpin: the cache has expired, so a prompt re-sends {}. {}",
        outlook.price_of_resuming(),
        outlook.advice
    );
    hook.response().bridge.banner = Some(text::inert(&banner).into_owned());
    Ok(())
}

fn widen(hook: &mut Hook) -> Result<(), NeedsOneShot> {
    let brief = brief_for(hook, StartKind::Compact, Reach::Wide)?;
    if text::units(&brief) > brief::CAP {
        hook.response().context.push(brief);
    }
    Ok(())
}

fn hand_over(hook: &mut Hook, kind: StartKind) -> Result<(), NeedsOneShot> {
    let Some(handoff) = whole_handoff(hook) else { return Ok(()) };
    let texts = [brief_for(hook, kind, Reach::BesideHandoff)?, handoff];
    hook.response().context.extend(texts.into_iter().filter(|text| !text.is_empty()));
    Ok(())
}

fn whole_handoff(hook: &mut Hook) -> Option<String> {
    hook.state().received.as_ref()?;
    if hook.state().has_received_a_file() {
        return received::whole(hook);
    }
    let ledger = hook.cx.transcripts.ledger(&hook.session);
    if ledger.is_empty() {
        return None;
    }
    let handoff = document::beside_brief(hook.cx, &hook.session, &ledger, None, usize::MAX).text;
    Some(format!("{}\n\n{handoff}", received::LEAD))
}

fn brief_for(hook: &Hook, kind: StartKind, reach: Reach) -> Result<String, NeedsOneShot> {
    let selection = plans::current(hook.cx, Some(&hook.session))?;
    Ok(briefing::for_bridge(hook, kind, reach, &selection)?.brief.text)
}
