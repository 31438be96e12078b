//! Tool calls: plans that the session approves or writes, and its own edits to its plan.

use std::path::{Path, PathBuf};
use std::time::Duration;

use planpin_base::shell;
use planpin_base::snapshot::NeedsOneShot;

use super::hook::Hook;
use super::{briefing, lineage, news, own_plan};
use crate::context::Context;
use crate::event::{Edit, ToolAction, ToolDone};
use crate::plan_file::PlanFile;
use crate::plans::{self, Location};
use crate::session::{Event, Origin, PlanRef, Proposal};

/// How long after a command's end its hook may arrive, on a busy machine.
const HOOK_DELAY: Duration = Duration::from_secs(2);
/// How long a command is taken to have run, where the client does not say.
const UNTIMED_COMMAND: Duration = Duration::from_secs(10);

/// Approval with "clear context" sends no tool event, so the file is noted beforehand.
pub fn proposed(hook: &mut Hook, path: &Path, prompt_id: Option<String>) {
    hook.note_client();
    let path = locate(hook.cx, path);
    // Plan mode keeps one file for a session, so a second proposal replaces an approved one.
    if let Some(plan) = hook.state().plan.clone()
        && plan.path == path
        && let Ok(read) = plans::read(hook.cx, &plan)
        && hook.state().seen_plan != Some(read.file.version)
    {
        note_redraft(hook, plan);
    }
    hook.record(Event::Proposed(Proposal { path, prompt_id }));
}

pub fn done(hook: &mut Hook, done: &ToolDone) -> Result<(), NeedsOneShot> {
    hook.note_client();
    hook.note_window(done.window);
    // Work goes on after the announcement of a summary that is prepared ahead of time.
    if hook.state().handoff.is_current {
        hook.record(Event::Worked);
    }
    let proposal = hook.state().proposal.clone();
    if proposal.is_some() {
        hook.record(Event::ProposalClosed);
    }
    match &done.action {
        ToolAction::ApprovedPlan { path } => {
            let named = path.as_ref().map(|path| locate(hook.cx, path));
            if let Some(path) = named.or(proposal.map(|proposal| proposal.path)) {
                approve(hook, path);
            }
        }
        ToolAction::Wrote { path, .. } => note_write(hook, done, locate(hook.cx, path)),
        ToolAction::Ran { command, duration_ms } => {
            let ran_for = duration_ms.map_or(UNTIMED_COMMAND, Duration::from_millis);
            note_command(hook, done, command, ran_for);
        }
        ToolAction::Other => {}
    }
    lineage::pass_on_account(hook);
    if !briefing::give_if_due(hook, None)? {
        news::deliver(hook)?;
    }
    Ok(())
}

/// Puts the session on a plan that was approved in plan mode. False if the file is not there.
pub fn approve(hook: &mut Hook, path: PathBuf) -> bool {
    let exists = hook.cx.files.exists(&path);
    if exists {
        own_plan::take_up(hook, path, Origin::Approved);
    }
    exists
}

fn note_write(hook: &mut Hook, done: &ToolDone, path: PathBuf) {
    let is_draft = done.is_in_plan_mode;
    match hook.state().plan.clone().filter(|plan| is_same_file(hook.cx, &plan.path, &path)) {
        Some(plan) if is_draft && plan.origin == Origin::Approved => note_redraft(hook, plan),
        Some(plan) => note_own_edit(hook, done, plan),
        None if !is_draft && is_plan(hook, &path) => own_plan::take_up(hook, path, Origin::Written),
        None => {}
    }
}

/// The plan may be a link, and the agent may have written through either name.
fn is_same_file(cx: &Context, one: &Path, other: &Path) -> bool {
    if one == other {
        return true;
    }
    match (cx.files.stamp(one), cx.files.stamp(other)) {
        (Some(one), Some(other)) => one.identity != (0, 0) && one.identity == other.identity,
        _ => false,
    }
}

fn is_plan(hook: &Hook, path: &Path) -> bool {
    let cx = hook.cx;
    // From inside a submodule, the session may write in the project around it.
    let around = hook.state().plan.as_ref().map(|plan| &plan.root);
    let mut roots = [&cx.place.root].into_iter().chain(around);
    match roots.find_map(|root| Location::in_root(cx, root, path)) {
        Some(Location::Plan) => cx.files.exists(path),
        Some(Location::Namesake) => {
            let candidate = plans::reference(cx, path.to_owned(), Origin::Written, None);
            plans::read(cx, &candidate).is_ok_and(|read| read.file.plan.progress().is_some())
        }
        Some(Location::Other | Location::Foreign) | None => false,
    }
}

fn note_redraft(hook: &mut Hook, plan: PlanRef) {
    if plan.origin == Origin::Approved && !plan.is_redrafted {
        hook.record(Event::Bound(PlanRef { is_redrafted: true, ..plan }));
    }
}

fn note_own_edit(hook: &mut Hook, done: &ToolDone, mut plan: PlanRef) {
    // Writing the plan is the session's latest act, so an older `planpin use` does not undo it.
    // It also makes a found plan the session's own, and shows that it works from what is in the file.
    let is_undone = plans::known(hook.cx, &hook.session).is_none_or(|now| now.at != plan.at);
    if is_undone || plan.is_redrafted || plan.kept.is_some() || !plan.is_own() {
        let origin = if plan.is_own() { plan.origin } else { Origin::Written };
        plan = PlanRef { origin, at: hook.cx.now, is_redrafted: false, kept: None, ..plan };
        hook.record(Event::Bound(plan.clone()));
        own_plan::override_choice(hook);
    }
    hook.record(Event::WrotePlan);
    let Ok(read) = plans::read(hook.cx, &plan) else { return };
    // An edit that was applied on top of someone else's leaves theirs still to be told.
    if let ToolAction::Wrote { edit, .. } = &done.action
        && let Some(before) = edit().and_then(|edit| unseen_original(hook, &edit, &read.file))
    {
        news::report_changes(hook, &plan, &before, &read.file);
    }
    hook.saw(&read.file);
}

/// The text that `edit` turned into `file`, unless the agent knew that text.
fn unseen_original(hook: &Hook, edit: &Edit, file: &PlanFile) -> Option<PlanFile> {
    if hook.state().seen_plan == Some(PlanFile::version_of(edit.before.as_bytes())) {
        return None;
    }
    // The client's copy may differ from the disk in its line ends and encoding.
    let edited = PlanFile::parse(edit.after.as_bytes());
    let is_this_edit = file.plan.changes_since(edited.plan.text(), 0).is_none();
    is_this_edit.then(|| PlanFile::parse(edit.before.as_bytes()))
}

/// A command that says it writes a plan, and ran while that changed, is taken to have written it.
fn note_command(hook: &mut Hook, done: &ToolDone, command: &str, ran_for: Duration) {
    let cx = hook.cx;
    let plan = hook.state().plan.clone();
    let mut written = Vec::new();
    if let Some(plan) = plan
        && let Some(name) = plan.path.file_name()
        && shell::writes(command, &name.to_string_lossy())
    {
        news::note_removal(hook);
        written.push(plan.path);
    }
    for file in shell::written_files(command).iter().filter(|file| is_markdown(file)) {
        written.push(locate(cx, file.as_ref()));
    }
    written.dedup();
    for path in written {
        if has_changed_within(cx, &path, ran_for + HOOK_DELAY) {
            note_write(hook, done, path);
        }
    }
}

fn is_markdown(file: &str) -> bool {
    Path::new(file).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

fn has_changed_within(cx: &Context, path: &Path, span: Duration) -> bool {
    let Some(stamp) = cx.files.stamp(path) else { return false };
    cx.now.duration_since(stamp.changed_at()).as_millis() <= span.as_millis() as i128
}

fn locate(cx: &Context, path: &Path) -> PathBuf {
    cx.files.locate(&cx.place.cwd.join(path))
}
