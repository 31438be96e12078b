//! `planpin use`.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use jiff::Timestamp;

use super::{Context, style};
use crate::readiness::shell_word;
use crate::request::Request;
use crate::session::{Origin, SessionId};
use crate::store::Choice;
use crate::{binding, files};

/// An approval that is worth saving was made in one of the latest sessions.
const SESSIONS: usize = 50;

/// Choose this worktree's plan, for running sessions and new ones.
#[derive(clap::Args)]
pub struct Args {
    /// The plan or, with --save, the file or folder to put it in.
    #[arg(required_unless_present_any = ["save", "clear"])]
    file: Option<PathBuf>,
    /// Copy the plan that was last approved in plan mode into the repository, and choose the copy.
    #[arg(long)]
    save: bool,
    /// With --save, overwrite the file if it exists.
    #[arg(long, requires = "save")]
    force: bool,
    /// Drop the choice, so that new sessions look for a plan by name again.
    #[arg(long, conflicts_with_all = ["file", "save"])]
    clear: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let request = context.request()?;
    if args.save {
        let file = args.file.map(|file| context.cwd.join(file));
        return save(&request, file, args.force);
    }
    let Some(file) = args.file else {
        request.engine.store.choose(&request.place.root, None)?;
        return style::print("New sessions here will look for a plan by name.");
    };
    let plan = context.existing(&file)?;
    let binding = request.bind(plan.clone(), Origin::Chosen, None);
    request
        .read_plan(&binding)
        .map_err(|why| anyhow!("{} cannot be the plan: {why}", file.display()))?;
    // Run by an agent, it speaks for that session, and not for others in the worktree.
    let asker = request.named_session(&context.query(None))?.map(|(id, _)| id);
    choose(&request, &plan, asker, None)?;
    style::print(&format!("This worktree's plan is now {}.", request.place.show(&plan)))
}

pub fn choose(
    request: &Request,
    plan: &Path,
    session: Option<SessionId>,
    saved_from: Option<PathBuf>,
) -> Result<()> {
    request.engine.follow_place(&request.place, true, request.deadline);
    let choice = Choice { plan: plan.to_owned(), at: Timestamp::now(), session, saved_from };
    request
        .engine
        .store
        .choose(&request.place.root, Some(&choice))
        .context("could not store the choice")
}

fn save(request: &Request, file: Option<PathBuf>, force: bool) -> Result<()> {
    let sessions = request.recent_sessions(SESSIONS);
    let ((id, _), approved) = request.latest_approval(&sessions).context(
        "no plan has been approved in plan mode in this worktree; `planpin use FILE` chooses any other",
    )?;
    let (draft, root) = (&approved.path, &request.place.root);
    request
        .read_plan(approved)
        .map_err(|why| anyhow!("{} was not read: {why}", draft.display()))?;
    let content =
        std::fs::read(draft).with_context(|| format!("could not read {}", draft.display()))?;
    let holds_it = |path: &Path| std::fs::read(path).is_ok_and(|existing| existing == content);
    let target = match file {
        Some(folder) if is_folder(&folder) => folder.join(draft.file_name().unwrap_or_default()),
        Some(file) => file,
        None => default_target(request, draft, holds_it),
    };
    let shown = request.place.show(&target);
    ensure!(is_within(&target, root), "{shown} is outside the repository");
    if !holds_it(&target) {
        ensure!(
            force || target.symlink_metadata().is_err(),
            "{shown} exists and differs; name another file, or add --force"
        );
        target.parent().map(std::fs::create_dir_all).transpose()?;
        files::replace(&target, &content).with_context(|| format!("could not write {shown}"))?;
    }
    choose(request, &binding::locate(&target), Some(id.clone()), Some(draft.clone()))?;
    style::print(&format!(
        "The plan that was approved {} is saved as {shown}, which is now this worktree's plan.\n\
         Commit it with `git add -- {}` and `git commit`; then `planpin start` opens a fresh \
         session on it.",
        style::ago(approved.at),
        shell_word(&shown)
    ))
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Whether a file that may not exist yet would be under `root`, with every link followed.
fn is_within(path: &Path, root: &Path) -> bool {
    let split = |part| Some((files::canonical(part).ok()?, path.strip_prefix(part).ok()?));
    path.ancestors().find_map(split).is_some_and(|(real, rest)| {
        real.starts_with(root) && rest.components().all(|part| part != Component::ParentDir)
    })
}

/// Where it was saved before, else `PLAN.md` unless another plan is there, else `docs/plans`.
fn default_target(request: &Request, draft: &Path, holds_it: impl Fn(&Path) -> bool) -> PathBuf {
    let root = &request.place.root;
    let earlier =
        request.engine.store.choice(root).filter(|it| it.saved_from.as_deref() == Some(draft));
    let usual = root.join("PLAN.md");
    match earlier {
        Some(choice) => choice.plan,
        None if draft.starts_with(root) => draft.to_owned(),
        None if usual.symlink_metadata().is_err() || holds_it(&usual) => usual,
        None => root.join("docs/plans").join(draft.file_name().unwrap_or_default()),
    }
}
