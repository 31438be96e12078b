//! PreToolUse and PostToolUse: plans that the session approves or writes, and its own edits.

use std::path::{Path, PathBuf};

use super::{Hook, Payload, command, lineage, news};
use crate::binding::{self, Location, PlanFile};
use crate::files::Stamp;
use crate::request::Warm;
use crate::session::{Binding, Event, Origin, Proposal};

const PLAN_MODE_EXIT: &str = "ExitPlanMode";
/// The tools of Claude Code and Gemini CLI that write a file, and those that run a command.
const WRITERS: [&str; 5] = ["Write", "Edit", "MultiEdit", "write_file", "replace"];
const SHELLS: [&str; 3] = ["Bash", "PowerShell", "run_shell_command"];
/// How long after a command's end its hook may arrive, on a busy machine.
const HOOK_DELAY_MS: u64 = 2_000;
/// How long a command is taken to have run, where the client does not say.
const UNTIMED_COMMAND_MS: u64 = 10_000;

/// Approval with "clear context" fires no PostToolUse, so the candidate is noted beforehand.
pub fn before(hook: &mut Hook) -> Warm<()> {
    let path = file(hook, &hook.payload.object("tool_input"), "planFilePath");
    if let Some(path) = path.filter(|_| hook.payload.is("tool_name", PLAN_MODE_EXIT)) {
        hook.take_seat();
        // Plan mode keeps one file for a session, so a second proposal replaces an approved one.
        if let Some(bound) = hook.session.binding.clone().filter(|bound| bound.path == path)
            && hook
                .request
                .read_plan(&bound)
                .is_ok_and(|it| Some(it.0.version) != hook.session.seen_plan)
        {
            note_redraft(hook, &bound);
        }
        let prompt_id = hook.payload.text("prompt_id").map(|id| id.into_owned());
        hook.record(Event::Proposed(Proposal { path, prompt_id }));
    }
    Ok(())
}

pub fn after(hook: &mut Hook) -> Warm<()> {
    hook.take_seat();
    note_window(hook);
    // Work goes on after the PreCompact of a summary that is prepared ahead of time.
    if hook.session.handoff_is_current {
        hook.record(Event::Worked);
    }
    let proposal = hook.session.proposal.clone();
    if proposal.is_some() {
        hook.record(Event::ProposalClosed);
    }
    let tool = hook.payload.text("tool_name").unwrap_or_default();
    if tool == PLAN_MODE_EXIT && succeeded(hook.payload) {
        let path = file(hook, &hook.payload.object("tool_response"), "filePath");
        path.or(proposal.map(|proposal| proposal.path)).map(|path| approve(hook, path));
    } else if WRITERS.contains(&&*tool) && succeeded(hook.payload) {
        if let Some(path) = file(hook, &hook.payload.object("tool_input"), "file_path") {
            note_write(hook, path);
        }
    } else if SHELLS.contains(&&*tool) {
        note_command(hook);
    }
    lineage::pass_on_account(hook);
    news::deliver(hook)
}

/// Puts the session on a plan that was approved in plan mode. False if the file is not there.
pub fn approve(hook: &mut Hook, path: PathBuf) -> bool {
    let exists = path.exists();
    if exists {
        take_up(hook, path, Origin::Approved);
    }
    exists
}

/// Only tool events and Stop say how large the model's window is.
pub fn note_window(hook: &mut Hook) {
    let window = hook.payload.object("context_window").count("context_window_size");
    if let Some(tokens) = window.filter(|&tokens| Some(tokens) != hook.session.window) {
        hook.record(Event::Window { tokens });
    }
}

/// Claude Code has another event for a failure, and Gemini CLI a field.
fn succeeded(payload: &Payload) -> bool {
    !payload.is("hook_event_name", "PostToolUseFailure")
        && payload.object("tool_response").object("error").text("message").is_none()
}

fn note_write(hook: &mut Hook, path: PathBuf) {
    // The plan may be a link, and the agent may have written through either name.
    let is_same_file = |bound: &Binding| {
        let identity =
            |path| Stamp::at(path).map(|stamp| stamp.identity).filter(|it| *it != (0, 0));
        bound.path == path || identity(&path).is_some_and(|it| Some(it) == identity(&bound.path))
    };
    // In plan mode a file is a draft until it is approved, wherever it is kept.
    let is_draft = hook.payload.is("permission_mode", "plan");
    match hook.session.binding.clone().filter(is_same_file) {
        Some(bound) if is_draft && bound.origin == Origin::Approved => note_redraft(hook, &bound),
        Some(bound) => note_own_edit(hook, &bound),
        None if !is_draft && is_plan(hook, &path) => take_up(hook, path, Origin::Written),
        None => {}
    }
}

fn is_plan(hook: &Hook, path: &Path) -> bool {
    let (request, place) = (hook.request, &hook.request.place);
    // From inside a submodule, the session may write in the project around it.
    let around = hook.session.binding.as_ref().map(|bound| &bound.root);
    let location = [&place.root].into_iter().chain(around).find_map(|root| {
        let (file, cwd) = (path.strip_prefix(root).ok()?, place.cwd.strip_prefix(root).ok()?);
        Some(Location::of(file, cwd, &request.config.plan.names))
    });
    match location {
        Some(Location::Plan) => path.exists(),
        Some(Location::Namesake) => {
            let candidate = request.bind(path.to_owned(), Origin::Written, None);
            request.read_plan(&candidate).is_ok_and(|(file, _)| file.plan.progress().is_some())
        }
        Some(Location::Other) | None => false,
    }
}

fn note_redraft(hook: &mut Hook, bound: &Binding) {
    if bound.origin == Origin::Approved && !bound.is_redrafted {
        hook.record(Event::Bound(Binding { is_redrafted: true, ..bound.clone() }));
    }
}

fn note_own_edit(hook: &mut Hook, bound: &Binding) {
    let request = hook.request;
    // Writing the plan is the session's latest act, so an older `planpin use` does not undo it.
    // Outside plan mode it also shows that the session is working from a redrafted text.
    let is_undone = request.resolve(hook.id, Some(bound)).binding.as_ref() != Some(bound);
    let mut bound = bound.clone();
    if is_undone || bound.is_redrafted {
        bound = Binding { at: request.now, is_redrafted: false, ..bound };
        hook.record(Event::Bound(bound.clone()));
    }
    let Ok((file, _)) = request.read_plan(&bound) else { return };
    // An edit that was applied on top of someone else's leaves theirs still to be told.
    if let Some(before) = unseen_original(hook, &file) {
        news::report_changes(hook, &bound, &before, &file);
    }
    hook.saw(&file);
}

/// The text that an Edit turned into `file`, unless the agent knew that text.
fn unseen_original(hook: &Hook, file: &PlanFile) -> Option<PlanFile> {
    let response = hook.payload.object("tool_response");
    let (original, old) = (response.text("originalFile")?, response.text("oldString")?);
    if hook.session.seen_plan == Some(PlanFile::version_of(original.as_bytes())) {
        return None;
    }
    let times = if response.flag("replaceAll") == Some(true) { usize::MAX } else { 1 };
    let edited = original.replacen(&*old, &response.text("newString").unwrap_or_default(), times);
    // The client's copy may differ from the disk in its line ends and encoding.
    let is_this_edit =
        file.plan.changes_since(PlanFile::parse(edited.as_bytes()).plan.text(), 0).is_none();
    is_this_edit.then(|| PlanFile::parse(original.as_bytes()))
}

/// A command that says it writes a plan, and ran while that changed, is taken to have written it.
fn note_command(hook: &mut Hook) {
    let request = hook.request;
    let Some(line) = hook.payload.object("tool_input").text("command") else { return };
    let ran_ms = hook.payload.count("duration_ms").unwrap_or(UNTIMED_COMMAND_MS) + HOOK_DELAY_MS;
    let has_just_changed = |path: &PathBuf| {
        Stamp::at(path)
            .is_some_and(|it| it.changed.elapsed().unwrap_or_default().as_millis() <= ran_ms.into())
    };
    let writes = |path: &PathBuf| {
        path.file_name().is_some_and(|name| command::writes(&line, &name.to_string_lossy()))
    };
    let current = hook.session.binding.as_ref().map(|bound| bound.path.clone());
    let current = current.or_else(|| Some(request.resolve(hook.id, None).binding?.path));
    let current = current.filter(writes);
    if current.is_some() {
        news::note_removal(hook);
    }
    let outputs =
        command::output_files(&line).map(|it| binding::locate(&request.place.cwd.join(it)));
    let written: Vec<_> = current.into_iter().chain(outputs).collect();
    for path in written.into_iter().filter(has_just_changed) {
        note_write(hook, path);
    }
}

/// Binds a plan whose text the agent already has.
fn take_up(hook: &mut Hook, path: PathBuf, origin: Origin) {
    let request = hook.request;
    let current = request.resolve(hook.id, hook.session.binding.as_ref()).binding;
    let binding = request.bind(path, origin, current.as_ref());
    hook.record(Event::Bound(binding.clone()));
    if let Ok((file, _)) = request.read_plan(&binding) {
        hook.saw(&file);
    }
}

fn file(hook: &Hook, object: &Payload, name: &str) -> Option<PathBuf> {
    Some(binding::locate(&hook.request.place.cwd.join(&*object.text(name)?)))
}
