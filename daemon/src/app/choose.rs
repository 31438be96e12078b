//! Chooses a worktree's plan, and copies an approved one into the repository.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use jiff::Timestamp;
use planpin_base::files;
use planpin_core::handover::recent;
use planpin_core::plans;
use planpin_core::session::{Choice, SessionId};

use super::request::Request;

/// An approval that is worth saving was made in one of the latest sessions.
const SESSIONS: usize = 50;

/// The copy of an approved plan.
pub struct Saved {
    pub path: PathBuf,
    pub approved_at: Timestamp,
}

/// Chooses a plan for the branch, or with `None` no plan. With `session`, the choice moves no other
/// running session.
pub fn plan(request: &Request, plan: Option<PathBuf>, session: Option<SessionId>) -> Result<()> {
    store(request, Some(Choice { plan, session, ..new_choice(request) }))
}

/// Drops the branch's choice.
pub fn clear(request: &Request) -> Result<()> {
    store(request, None)
}

/// Copies the plan that was last approved in plan mode to `file`, and chooses the copy.
pub fn approved(request: &Request, file: Option<PathBuf>, overwrite: bool) -> Result<Saved> {
    let cx = request.context();
    let sessions = recent::sessions(&cx, SESSIONS);
    let approval = recent::approval(&cx, &sessions).context(
        "no plan has been approved in plan mode in this worktree; `planpin use FILE` chooses any other",
    )?;
    let draft = &approval.plan.path;
    plans::read(&cx, approval.plan)
        .map_err(|why| anyhow!("{} was not read: {why}", draft.display()))?;
    let content =
        std::fs::read(draft).with_context(|| format!("could not read {}", draft.display()))?;
    let target = match file {
        Some(folder) if is_folder(&folder) => folder.join(draft.file_name().unwrap_or_default()),
        Some(file) => file,
        None => default_target(request, draft, &content),
    };
    let shown = cx.place.show(&target);
    ensure!(is_within(&target, &cx.place.root), "{shown} is outside the repository");
    if !holds(&target, &content) {
        ensure!(
            overwrite || is_free(&target),
            "{shown} exists and differs; name another file, or add --force"
        );
        if let Some(folder) = target.parent() {
            std::fs::create_dir_all(folder)?;
        }
        files::replace(&target, &content).with_context(|| format!("could not write {shown}"))?;
    }
    let choice = Choice {
        plan: Some(cx.files.locate(&target)),
        session: Some(approval.session.id.clone()),
        saved_from: Some(draft.clone()),
        ..new_choice(request)
    };
    store(request, Some(choice))?;
    Ok(Saved { path: target, approved_at: approval.plan.at })
}

fn new_choice(request: &Request) -> Choice {
    let branch = Some(branch(request));
    Choice { plan: None, branch, at: Timestamp::now(), session: None, saved_from: None }
}

fn store(request: &Request, choice: Option<Choice>) -> Result<()> {
    request.engine.follow_move(&request.checkout, true, request.deadline);
    let stored = request.engine.store.choose(&request.place().root, &branch(request), choice);
    stored.context("could not store the choice")
}

fn branch(request: &Request) -> String {
    request.context().git.branch().unwrap_or_default()
}

/// Whether nothing would be lost by writing to `path`: it is absent, or is the untouched template.
fn is_free(path: &Path) -> bool {
    match std::fs::read_to_string(path) {
        Ok(text) => text.trim().is_empty() || text.lines().eq(planpin_plan::TEMPLATE.lines()),
        Err(_) => path.symlink_metadata().is_err(),
    }
}

/// Where it was saved before, else `PLAN.md` unless another plan is there, else `docs/plans`.
fn default_target(request: &Request, draft: &Path, content: &[u8]) -> PathBuf {
    let root = &request.place().root;
    let usual = root.join("PLAN.md");
    match plans::choice(&request.context()) {
        Some(Choice { plan: Some(plan), saved_from: Some(from), .. }) if from == draft => plan,
        _ if draft.starts_with(root) => draft.to_owned(),
        _ if is_free(&usual) || holds(&usual, content) => usual,
        _ => root.join("docs/plans").join(draft.file_name().unwrap_or_default()),
    }
}

fn holds(path: &Path, content: &[u8]) -> bool {
    std::fs::read(path).is_ok_and(|existing| existing == content)
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Whether a file that may not exist yet would be under `root`, with every link followed.
fn is_within(path: &Path, root: &Path) -> bool {
    for existing in path.ancestors() {
        if let (Ok(real), Ok(rest)) = (files::canonical(existing), path.strip_prefix(existing)) {
            return real.starts_with(root)
                && rest.components().all(|it| it != Component::ParentDir);
        }
    }
    false
}
