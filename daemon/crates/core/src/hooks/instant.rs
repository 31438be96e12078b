//! Decides whether a compaction is instant, or left to the client's summary.

use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text::thousands;

use super::hook::Hook;
use super::{blocking, branch, briefing, own_plan};
use crate::bridge::{CompactRequest, Conversation, ELAPSED, Trigger, Wish};
use crate::brief::Reach;
use crate::config::CompactMode;
use crate::cost::Sizes;
use crate::decision::Effect;
use crate::instant::{self, Kept, Message, bytes_in, tokens_in};
use crate::ledger::Ledger;
use crate::session::{Event, Notice, StartKind};
use crate::{outlook, plans};

/// Messages of this many tokens must shrink to a third. Fewer need not, if the user asked.
const LARGE_TOKENS: u64 = 50_000;

/// Why the summary is used after all.
const UNREAD: &str = "the transcript could not be read in full";
const TOO_MUCH_SAID: &str = "what was said no longer fits in a handoff";
const TOO_LARGE: &str = "the conversation would not shrink to a third";
const NO_RELIEF: &str = "the last instant compaction freed too little";

pub fn compact(hook: &mut Hook, request: &CompactRequest) -> Result<(), NeedsOneShot> {
    let is_default = hook.cx.config.compact.mode == CompactMode::Instant;
    hook.response().bridge.drops_instructions =
        matches!(request.wish, Wish::Instant | Wish::Summary);
    match (request.wish, request.trigger) {
        (Wish::Instructions, _) => Ok(()),
        (Wish::Summary, _) => {
            blocking::let_pass(hook);
            Ok(())
        }
        (Wish::Instant, _) => {
            blocking::let_pass(hook);
            attempt(hook, request)
        }
        (Wish::Nothing, _) if !is_default => Ok(()),
        (Wish::Nothing, Trigger::Ahead) => {
            hook.response().block = Some("compaction is instant".to_owned());
            Ok(())
        }
        // The hook that comes before the client's own compaction does the blocking.
        (Wish::Nothing, Trigger::Manual) if blocking::is_due(hook) => Ok(()),
        (Wish::Nothing, Trigger::Manual | Trigger::Automatic) => attempt(hook, request),
    }
}

fn attempt(hook: &mut Hook, request: &CompactRequest) -> Result<(), NeedsOneShot> {
    hook.cx.git.prepare();
    hook.effect(Effect::StoreLedger);
    let Some(kept) = kept(hook, request) else {
        decline(hook, UNREAD);
        return Ok(());
    };
    let ledger = hook.cx.transcripts.ledger(&hook.session);
    let before = Before::of(hook, request, &ledger);
    let is_automatic = request.trigger != Trigger::Manual;
    if is_automatic && gave_no_relief(&ledger, before.context) {
        decline(hook, NO_RELIEF);
        return Ok(());
    }

    let selection = plans::current(hook.cx, Some(&hook.session))?;
    own_plan::adopt(hook, &selection);
    let built = briefing::for_bridge(hook, StartKind::Compact, Reach::BesideHandoff, &selection)?;
    // An automatic compaction that frees little would soon be followed by another.
    let must_shrink = is_automatic || before.messages >= LARGE_TOKENS;
    let limit = if must_shrink { bytes_in(before.messages / 3) } else { usize::MAX };
    let kept_bytes = kept.units + instant::bytes_from(&ledger, kept.place);
    let room = limit.saturating_sub(kept_bytes);
    let composed =
        instant::compose(hook.cx, &hook.session, &ledger, &built.brief.text, kept.place, room);
    if composed.text.len() > room {
        decline(hook, TOO_LARGE);
    } else if !composed.has_all_words {
        decline(hook, TOO_MUCH_SAID);
    } else {
        branch::note(hook, true);
        let pins = hook.cx.pins(&hook.session);
        briefing::note_told(hook, &built, &pins);
        hook.record(Event::InstantPrepared);
        let after = before.prefix + tokens_in(composed.text.len() + kept_bytes);
        let [before, after] = [before.context, after].map(rounded);
        let message = format!("{before} → about {after} tokens in {ELAPSED} ms, no model call");
        hook.tell_user(&message);
        hook.response().bridge.conversation =
            Some(Conversation { text: composed.text, keep_from: kept.index });
    }
    Ok(())
}

fn decline(hook: &mut Hook, why: &str) {
    let message = format!("the model's summary is used, since {why}");
    hook.told(Notice::Summarised, Some(&message));
    hook.tell_user(&message);
}

/// The client writes its transcript a moment late, so the ledger may have to wait for it.
fn kept(hook: &Hook, request: &CompactRequest) -> Option<Kept> {
    let (transcripts, messages) = (hook.cx.transcripts, &request.messages);
    let required = instant::required_from(messages, request.trigger != Trigger::Manual);
    let at_once = instant::choose(messages, required, &transcripts.ledger(&hook.session));
    at_once.or_else(|| {
        let newest_dropped = messages[..required].last()?.id;
        instant::choose(messages, required, &transcripts.ledger_with(&hook.session, newest_dropped))
    })
}

/// Whether the last compaction, an instant one, left the context nearly as full as it is now, and
/// with so much text of its own that a summary would do better.
fn gave_no_relief(ledger: &Ledger, context: u64) -> bool {
    let Some(last) = ledger.compactions().last().filter(|last| last.is_instant) else {
        return false;
    };
    let first = ledger.context_history().iter().find(|(at, _)| *at > last.at);
    let tenth = context / 10;
    first.is_some_and(|(_, tokens)| *tokens > context - tenth) && last.tokens_after > Some(tenth)
}

/// The context's size in tokens.
struct Before {
    /// The client's own figure, if it has one.
    context: u64,
    prefix: u64,
    messages: u64,
}

impl Before {
    fn of(hook: &Hook, request: &CompactRequest, ledger: &Ledger) -> Self {
        let counted = tokens_in(request.messages.iter().map(Message::units).sum());
        let reported = request
            .context_tokens
            .or_else(|| Some(outlook::since_compaction(hook.cx, &hook.session)?.context_tokens));
        let Some(context) = reported else {
            let prefix = ledger.first_context_tokens().unwrap_or(0);
            return Self { context: prefix + counted, prefix, messages: counted };
        };
        let prefix = Sizes::estimate(context, ledger.first_context_tokens(), None).prefix;
        // The last request lacked the newest messages, and the count lacks thinking and images.
        Self { context, prefix, messages: counted.max(context - prefix) }
    }
}

fn rounded(tokens: u64) -> String {
    thousands((tokens + 500).max(1_000) / 1_000 * 1_000)
}
