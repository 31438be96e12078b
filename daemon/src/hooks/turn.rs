//! UserPromptSubmit, Stop and SessionEnd: the edges of a turn and of a session.

use std::sync::Arc;

use super::{Hook, costs, lineage, news, start, tool};
use crate::jobs::Job;
use crate::redact::redact;
use crate::request::Warm;
use crate::session::Event;
use crate::text;

/// A longer paste is left to the transcript, which has it a moment later.
const NOTED_BYTES: usize = 64 << 10;
/// A reply is kept only until the transcript has it, and a handoff shows no more than this.
const REPLY_UNITS: usize = 4_000;

pub fn prompt(hook: &mut Hook) -> Warm<()> {
    hook.request.view();
    hook.take_seat();
    let prompt = hook.payload.text("prompt").unwrap_or_default();
    // The client announces the end of a background task through this event too.
    if !prompt.starts_with("<task-notification>") {
        costs::on_prompt(hook)?;
        if hook.out.block.is_some() {
            return Ok(());
        }
        use_up_offer(hook);
        lineage::pass_on_account(hook);
        let is_kept = hook.request.config.store_words && (1..=NOTED_BYTES).contains(&prompt.len());
        hook.record(Event::Prompted { text: is_kept.then(|| Arc::from(redact(&prompt))) });
        hook.follow = true;
    }
    start::report_config(hook);
    news::deliver(hook)
}

pub fn stop(hook: &mut Hook) -> Warm<()> {
    hook.take_seat();
    tool::note_window(hook);
    use_up_offer(hook);
    let reply =
        hook.payload.text("last_assistant_message").filter(|_| hook.request.config.store_words);
    let text = reply.map(|reply| Arc::from(text::shorten(&redact(&reply), REPLY_UNITS)));
    hook.record(Event::Replied { text });
    if hook.request.config.cost.hold_prompt && hook.payload.is_empty_list("session_crons") {
        hook.record(Event::NothingScheduled);
    }
    hook.follow = true;
    // The job itself finds out whether the tree has changed, which may take a scan.
    if !hook.request.config.test.command.is_empty() {
        hook.start_job(Job::Test);
    }
    // The turn may have moved to another branch.
    if hook.request.is_due(Job::Ticket)?.is_some() {
        hook.start_job(Job::Ticket);
    }
    Ok(())
}

pub fn end(hook: &mut Hook) -> Warm<()> {
    hook.take_seat();
    let (is_clear, is_switch) =
        (hook.payload.is("reason", "clear"), hook.payload.is("reason", "resume"));
    // Approving a plan with "clear context" ends the session within the prompt that proposed it.
    // A /clear typed after a rejection is a prompt of its own, with another id.
    let prompt_id = hook.payload.text("prompt_id");
    let proposal = hook.session.proposal.clone().filter(|proposal| {
        is_clear && prompt_id.is_none_or(|now| proposal.prompt_id.as_deref() == Some(&now))
    });
    let approved = proposal.is_some_and(|proposal| tool::approve(hook, proposal.path));
    // A session that was handed words and never used has nothing of its own to hand on.
    if hook.session.has_worked || hook.session.received.is_none() {
        let request = hook.request;
        let has_words = |ledger: &crate::ledger::Ledger| ledger.words().next().is_some();
        if request.engine.with_ledger(hook.id, &hook.session, request.deadline, has_words) {
            hook.save_handoff();
            hook.follow = true;
        }
    }
    hook.record(Event::Ended { exited: !is_clear && !is_switch, approved });
    Ok(())
}

/// A handoff is spent by the first turn that runs on it, not by a start that nobody uses.
fn use_up_offer(hook: &mut Hook) {
    if !hook.session.has_worked {
        hook.takes_offer_of = hook.session.received.clone();
    }
}
