//! `planpin use`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use planpin_base::text;
use planpin_core::plans;
use planpin_core::session::Origin;

use super::context::Context;
use super::style;
use crate::app::choose;
use crate::app::request::Request;

/// Choose this branch's plan, for running sessions and new ones.
#[derive(clap::Args)]
pub struct Args {
    /// The plan or, with --save, the file or folder to put it in.
    #[arg(required_unless_present_any = ["save", "clear", "none"])]
    file: Option<PathBuf>,
    /// Copy the plan that was last approved in plan mode into the repository, and choose the copy.
    #[arg(long)]
    save: bool,
    /// With --save, overwrite the file if it exists.
    #[arg(long, requires = "save")]
    force: bool,
    /// Set the plan aside, until one is chosen, written or approved.
    #[arg(long, conflicts_with_all = ["file", "save", "clear"])]
    none: bool,
    /// Drop the choice, so that new sessions look for a live plan again.
    #[arg(long, conflicts_with_all = ["file", "save"])]
    clear: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let request = context.request()?;
    if args.save {
        let file = args.file.map(|file| context.cwd.join(file));
        return save(&request, file, args.force);
    }
    if args.none {
        choose::plan(&request, None, context.asker(&request)?)?;
        return style::print("Sessions here now get no plan. `planpin use --clear` undoes that.");
    }
    let Some(file) = args.file else {
        choose::clear(&request)?;
        return style::print("New sessions here will look for a live plan.");
    };
    let plan = context.existing(&file)?;
    let cx = request.context();
    plans::read(&cx, &plans::reference(&cx, plan.clone(), Origin::Chosen, None))
        .map_err(|why| anyhow!("{} cannot be the plan: {why}", file.display()))?;
    // Run by an agent, it speaks for that session, and not for others in the worktree.
    choose::plan(&request, Some(plan.clone()), context.asker(&request)?)?;
    style::print(&format!("This worktree's plan is now {}.", cx.place.show(&plan)))
}

fn save(request: &Request, file: Option<PathBuf>, force: bool) -> Result<()> {
    let saved = choose::approved(request, file, force)?;
    let shown = request.place().show(&saved.path);
    style::print(&format!(
        "The plan that was approved {} is saved as {shown}, which is now this worktree's plan.\n\
         Commit it with `git add -- {}` and `git commit`; then `planpin start` opens a fresh \
         session on it.",
        style::ago(saved.approved_at),
        text::shell_word(&shown)
    ))
}
