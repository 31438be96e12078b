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

/// With `session`, the choice moves no other running session.
pub fn plan(request: &Request, plan: &Path, session: Option<SessionId>) -> Result<()> {
    store(
        request,
        &Choice { plan: plan.to_owned(), at: Timestamp::now(), session, saved_from: None },
    )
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
            overwrite || !cx.files.is_present(&target),
            "{shown} exists and differs; name another file, or add --force"
        );
        if let Some(folder) = target.parent() {
            std::fs::create_dir_all(folder)?;
        }
        files::replace(&target, &content).with_context(|| format!("could not write {shown}"))?;
    }
    let choice = Choice {
        plan: cx.files.locate(&target),
        at: Timestamp::now(),
        session: Some(approval.session.id.clone()),
        saved_from: Some(draft.clone()),
    };
    store(request, &choice)?;
    Ok(Saved { path: target, approved_at: approval.plan.at })
}

fn store(request: &Request, choice: &Choice) -> Result<()> {
    request.engine.follow_move(&request.checkout, true, request.deadline);
    let stored = request.engine.store.choose(&request.place().root, Some(choice));
    stored.context("could not store the choice")
}

/// Where it was saved before, else `PLAN.md` unless another plan is there, else `docs/plans`.
fn default_target(request: &Request, draft: &Path, content: &[u8]) -> PathBuf {
    let root = &request.place().root;
    let usual = root.join("PLAN.md");
    match request.engine.store.choice(root) {
        Some(choice) if choice.saved_from.as_deref() == Some(draft) => choice.plan,
        _ if draft.starts_with(root) => draft.to_owned(),
        _ if usual.symlink_metadata().is_err() || holds(&usual, content) => usual,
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
