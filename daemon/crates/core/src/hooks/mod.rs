//! Decides what to do at each hook: a context, a session and an event in, a decision out.

mod blocking;
mod branch;
mod bridged;
mod briefing;
mod compact;
mod costs;
mod hook;
mod instant;
mod lineage;
mod news;
mod own_plan;
mod pins;
mod received;
mod stale;
mod start;
mod status_line;
mod tool;
mod turn;

use planpin_base::snapshot::NeedsOneShot;

use self::hook::Hook;
pub use self::hook::Sender;
use crate::bridge::BridgeEvent;
use crate::brief;
use crate::context::Context;
use crate::decision::Decision;
use crate::event::HookEvent;
use crate::session::Session;

/// Nothing is written here. The same arguments give the same decision.
pub fn handle(
    cx: &Context,
    sender: &Sender,
    session: Session,
    event: &HookEvent,
) -> Result<Decision, NeedsOneShot> {
    let mut hook = Hook::new(cx, sender, session);
    match event {
        // A subagent gets its own text, and changes nothing in its parent's session.
        HookEvent::SubagentStart => brief_subagent(&mut hook)?,
        HookEvent::Start(_) if sender.caller.is_subagent => brief_subagent(&mut hook)?,
        HookEvent::StatusLine(status) => status_line::show(&mut hook, status),
        // The summariser is a subagent of the client's own.
        HookEvent::SummaryMade(summary) => compact::summary_made(&mut hook, summary),
        _ if sender.caller.is_subagent => {}
        HookEvent::Start(start) => start::session(&mut hook, start)?,
        HookEvent::Prompt(prompt) => turn::prompt(&mut hook, prompt)?,
        HookEvent::TurnEnd(end) => turn::end_of_turn(&mut hook, end)?,
        HookEvent::End { reason, prompt_id } => {
            turn::end_of_session(&mut hook, *reason, prompt_id.as_deref())?;
        }
        HookEvent::PlanProposed { path, prompt_id } => {
            tool::proposed(&mut hook, path, prompt_id.clone());
        }
        HookEvent::ToolDone(done) => tool::done(&mut hook, done)?,
        HookEvent::BeforeCompact { is_manual } => compact::before(&mut hook, *is_manual)?,
        HookEvent::AfterCompact { is_manual, summary } => {
            compact::after(&mut hook, *is_manual, summary.as_deref());
        }
        HookEvent::BeforeModelSwitch(switch) => costs::before_switch(&mut hook, switch)?,
        HookEvent::AfterModelSwitch(switch) => costs::after_switch(&mut hook, switch)?,
        HookEvent::Bridge(BridgeEvent::Compact(request)) => instant::compact(&mut hook, request)?,
        HookEvent::Bridge(BridgeEvent::Started(kind)) => bridged::started(&mut hook, *kind)?,
        HookEvent::Bridge(BridgeEvent::Idle) => bridged::idle(&mut hook)?,
        HookEvent::Irrelevant => {}
    }
    Ok(hook.into_decision())
}

fn brief_subagent(hook: &mut Hook) -> Result<(), NeedsOneShot> {
    let text = brief::for_subagent(hook.cx, &hook.session)?;
    hook.response().context.extend(text);
    Ok(())
}
