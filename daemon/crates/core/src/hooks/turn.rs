//! The edges of a turn and of a session.

use planpin_base::redact::redact;
use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::hook::Hook;
use super::{branch, briefing, costs, lineage, news, own_plan, received, tool};
use crate::decision::Effect;
use crate::event::{EndReason, Prompt, TurnEnd};
use crate::job::Job;
use crate::job_results;
use crate::session::{Event, Pending, Speaker, StartKind};

/// A longer paste is left to the transcript, which has it a moment later.
const PENDING_BYTES: usize = 64 << 10;
/// A reply is kept only until the transcript has it, and a handoff shows no more than this.
const REPLY_UNITS: usize = 4_000;

pub fn prompt(hook: &mut Hook, prompt: &Prompt) -> Result<(), NeedsOneShot> {
    hook.cx.git.prepare();
    hook.note_client();
    let mut unbriefed_start = hook.state().unprompted_start;
    // A resumed conversation still holds the brief that came with an earlier prompt.
    if unbriefed_start == Some(StartKind::Resume) && hook.state().has_worked {
        unbriefed_start = None;
        if hook.sender.capabilities.briefs_at_prompt {
            branch::report_change(hook);
        }
    }
    if let Prompt::Typed(typed) = prompt {
        costs::on_prompt(hook)?;
        if hook.response().block.is_some() {
            return Ok(());
        }
        lineage::use_up_offer(hook);
        received::give_at_first_prompt(hook);
        lineage::pass_on_account(hook);
        let offer = hook.state().open_offer(hook.cx.now);
        hook.record(Event::Prompted);
        // An older client runs this command before it reports the prompt, which ends an offer.
        if let Some(offer) = offer
            && typed.trim() == "/planpin:handoff"
        {
            hook.record(Event::Offered(offer));
        }
        own_plan::note_mention(hook, typed);
        if keeps_words(hook) && (1..=PENDING_BYTES).contains(&typed.len()) {
            keep_pending(hook, Speaker::User, redact(typed).into_owned());
        }
        hook.effect(Effect::StoreLedger);
    }
    hook.report_config();
    if !briefing::give_if_due(hook, unbriefed_start)? {
        news::deliver(hook)?;
    }
    Ok(())
}

pub fn end_of_turn(hook: &mut Hook, end: &TurnEnd) -> Result<(), NeedsOneShot> {
    hook.note_client();
    hook.note_window(end.window);
    lineage::use_up_offer(hook);
    hook.record(Event::Replied);
    branch::note(hook, false);
    if keeps_words(hook)
        && let Some(reply) = &end.reply
    {
        keep_pending(hook, Speaker::Agent, text::shorten(&redact(reply), REPLY_UNITS).into_owned());
    }
    if hook.cx.config.cost.hold_prompt && end.nothing_scheduled {
        hook.record(Event::NothingScheduled);
    }
    hook.effect(Effect::StoreLedger);
    // The job itself finds out whether the tree has changed, which may take a scan.
    if !hook.cx.config.test.command.is_empty() {
        hook.start_job(Job::Test);
    }
    // The turn may have moved to another branch.
    if job_results::due_input(hook.cx, Job::Ticket)?.is_some() {
        hook.start_job(Job::Ticket);
    }
    Ok(())
}

pub fn end_of_session(
    hook: &mut Hook,
    reason: EndReason,
    prompt_id: Option<&str>,
) -> Result<(), NeedsOneShot> {
    hook.note_client();
    // Approving a plan with "clear context" ends the session within the prompt that proposed it.
    // A /clear typed after a rejection is a prompt of its own, with another id.
    let mut approved = false;
    if reason == EndReason::Clear
        && let Some(proposal) = hook.state().proposal.clone()
        && (prompt_id.is_none() || proposal.prompt_id.as_deref() == prompt_id)
    {
        approved = tool::approve(hook, proposal.path);
    }
    // A session that was handed words and never used has nothing of its own to hand on.
    let is_used = hook.state().has_worked || hook.state().received.is_none();
    if is_used && hook.cx.transcripts.ledger(&hook.session).words().next().is_some() {
        hook.save_handoff()?;
        hook.effect(Effect::StoreLedger);
    }
    hook.record(Event::Ended { exited: reason == EndReason::Exit, approved });
    Ok(())
}

fn keeps_words(hook: &Hook) -> bool {
    hook.cx.config.store_words && hook.sender.capabilities.has_ledger
}

fn keep_pending(hook: &mut Hook, by: Speaker, text: String) {
    hook.effect(Effect::KeepPending(Pending { at: hook.cx.now, by, text }));
}
