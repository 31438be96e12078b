//! SessionStart and SubagentStart: the brief, or on a resume what it will cost.

use planpin_proto::Agent;

use super::{Hook, costs, lineage, news, stale};
use crate::binding::Resolution;
use crate::briefing::Briefing;
use crate::config::Title;
use crate::files::Stamp;
use crate::jobs::Job;
use crate::ledger::Ledger;
use crate::request::Warm;
use crate::session::{Event, Notice, Origin, Source};
use crate::store::{Deed, Record};
use crate::{brief, text};

const TITLE_UNITS: usize = 100;

pub fn session(hook: &mut Hook) -> Warm<()> {
    let source = hook.payload.text("source").map_or(Some(Source::Startup), |it| Source::named(&it));
    let Some(source) = source else {
        tracing::warn!("a hook was not answered: SessionStart has an unknown `source`");
        return Ok(());
    };
    let variable_before = hook.session.seat.plan_variable.clone();
    let is_known = hook.session.first_at.is_some();
    hook.take_seat();
    if source == Source::Resume && !hook.deeds.contains(&Deed::Ran) {
        // The session is again the latest in its client, which a /clear will ask for.
        hook.deeds.push(Deed::Ran);
    }
    hook.record(Event::Started { source });
    if source == Source::Compact {
        hook.record(Event::Compacted);
    }
    let notes = lineage::inherit(hook, source, variable_before);
    let is_known = is_known || hook.session.binding.is_some();
    let mut resolution = hook.resolve();
    resolution.notes.extend(notes);
    match source {
        // Its brief comes with the first prompt, which a payload typed by hand will not have.
        _ if hook.agent == Agent::Gemini && hook.id.is_some() => {}
        // A resumed conversation still holds its brief.
        Source::Resume | Source::Fork => resume(hook, is_known)?,
        _ => give_brief(hook, source, &resolution)?,
    }
    hook.out.watch = resolution.binding.map(|binding| binding.path);
    hook.out.title = title(hook, source);
    report_config(hook);
    start_jobs(hook)
}

/// A subagent gets the goal and decisions, and changes nothing in its parent's session.
pub fn subagent(hook: &mut Hook) -> Warm<()> {
    let request = hook.request;
    if let Some(binding) = request.resolve(hook.id, hook.session.binding.as_ref()).binding
        && let Ok((file, _)) = request.read_plan(&binding)
    {
        hook.out.context.extend(brief::for_subagent(&request.place.show(&binding.path), &file));
    }
    Ok(())
}

pub fn give_brief(hook: &mut Hook, source: Source, resolution: &Resolution) -> Warm<()> {
    if hook.agent == Agent::Claude && source == Source::Compact {
        refresh_handoff(hook);
    }
    let Briefing { brief, plan, extras } =
        hook.request.session_briefing(hook.id, &hook.session, source, resolution)?;
    if let Some(plan) = plan {
        hook.saw(&plan.file);
        stale::remember(hook, &plan, None);
    } else {
        // If the plan is gone, the brief has said so.
        news::note_removal(hook);
    }
    // A result that the brief had no room for comes as a notice instead.
    let is_shown = |name| brief.sections.iter().any(|section| section.name == name);
    for extra in extras.iter().filter(|extra| is_shown(extra.job.name())) {
        hook.once(extra.job.notice(), extra.key(), None);
    }
    if !brief.text.is_empty() {
        let parts = brief.sections.into_iter().skip(1).map(|section| section.name).collect();
        hook.record(Event::Briefed { units: text::units(&brief.text), parts });
        hook.out.context.push(brief.text);
    }
    Ok(())
}

/// The brief points to the handoff, so that must exist and be current even if PreCompact never ran.
fn refresh_handoff(hook: &mut Hook) {
    let request = hook.request;
    let count = |ledger: &Ledger| (!ledger.is_empty()).then(|| ledger.words().count());
    let words = request.engine.with_ledger(hook.id, &hook.session, request.deadline, count);
    let is_newer_than_transcript = || {
        let saved = Stamp::at(&request.engine.store.path(Record::Handoff, hook.id?))?;
        Some(saved.modified > Stamp::at(hook.session.seat.transcript.as_ref()?)?.changed)
    };
    let is_current = words == hook.session.handoff_words
        && (hook.session.handoff_is_current || is_newer_than_transcript() == Some(true));
    if words.is_some() && !is_current {
        hook.save_handoff();
        hook.follow = true;
    }
}

/// What changed while the session was closed is told at its first prompt.
fn resume(hook: &mut Hook, is_known: bool) -> Warm<()> {
    hook.follow = true;
    // A conversation with no record, such as a fork made on the command line, is taken to know the
    // plan that it would have found.
    let found =
        hook.session.binding.as_ref().filter(|it| !is_known && it.origin != Origin::Variable);
    if let Some((file, _)) = found.and_then(|binding| hook.request.read_plan(binding).ok()) {
        hook.saw(&file);
    }
    // Codex sends no later event.
    if hook.agent == Agent::Codex {
        news::deliver(hook)?;
    }
    costs::on_resume(hook)
}

/// The client's title would overwrite the user's own, and is ignored on a clear or a compaction.
fn title(hook: &Hook, source: Source) -> Option<String> {
    let is_wanted = hook.request.config.title == Title::Branch
        && matches!(source, Source::Startup | Source::Resume | Source::Fork)
        && hook.payload.text("session_title").is_none();
    is_wanted.then(|| hook.request.place.branch())?.map(|branch| text::line(&branch, TITLE_UNITS))
}

/// Tells the user of a fault in the config, once a session.
pub fn report_config(hook: &mut Hook) {
    if let Some(problem) = &hook.request.settings.problem
        && hook.once(Notice::Config, problem, Some("the config file has a fault".to_owned()))
    {
        hook.tell_user(problem);
    }
}

fn start_jobs(hook: &mut Hook) -> Warm<()> {
    for job in [Job::Test, Job::Ticket] {
        if hook.request.is_due(job)?.is_some() {
            hook.start_job(job);
        }
    }
    Ok(())
}
