//! Decides whether a plan's file is safe to read, and gets its content.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use planpin_plan::MAX_BYTES;

use crate::context::Context;
use crate::plan_file::PlanFile;
use crate::session::{Origin, PlanRef};
use crate::sources::{Entry, EntryKind};

const NOT_KEPT: &str = "another session has replaced it with a different plan, and no copy of this session's is stored";

/// A plan as it is on disk now or, if that was replaced, as its session last saw it.
#[derive(Clone)]
pub struct ReadPlan {
    pub file: Arc<PlanFile>,
    /// Where it was read from, with every link resolved.
    pub real_path: PathBuf,
    pub modified: Timestamp,
}

/// The error says why the plan is not read.
pub fn read(cx: &Context, plan: &PlanRef) -> Result<ReadPlan, String> {
    if plan.is_redrafted {
        return Err("plan mode has rewritten it, and the new text is not approved".to_owned());
    }
    if let Some(kept) = &plan.kept {
        let text = cx.records.seen_plan(&kept.session, kept.version).ok_or(NOT_KEPT)?;
        let mut file = PlanFile::parse(text.as_bytes());
        file.version = kept.version;
        return Ok(ReadPlan { file: file.into(), real_path: plan.path.clone(), modified: kept.at });
    }
    let (real_path, entry) = follow(cx, plan).map_err(|error| why_unreached(cx, plan, &error))?;
    if real_path != plan.path && !may_follow(cx, plan, &real_path) {
        return Err("it is a link that leads out of the project".to_owned());
    }
    if entry.kind != EntryKind::File {
        return Err("it is a pipe, a device or a folder, not a regular file".to_owned());
    }
    if entry.stamp.size > MAX_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
    }
    let file = cx.files.plan(&real_path, entry.stamp)?;
    Ok(ReadPlan { file, real_path, modified: entry.stamp.modified_at() })
}

/// The file that the reference leads to.
fn follow(cx: &Context, plan: &PlanRef) -> io::Result<(PathBuf, Entry)> {
    // The working folder has no links in it, which spares the usual plan a walk over its path.
    if plan.path.parent().is_some_and(|folder| cx.place.cwd.starts_with(folder)) {
        let entry = cx.files.entry(&plan.path)?;
        if entry.kind == EntryKind::File {
            return Ok((plan.path.clone(), entry));
        }
    }
    let real_path = cx.files.canonical(&plan.path)?;
    let entry = cx.files.entry(&real_path)?;
    Ok((real_path, entry))
}

/// A link in a repository may lead only within it, or the repository could have any file read to a
/// model. A path outside the project was named by the user or the client, so its links are theirs.
fn may_follow(cx: &Context, plan: &PlanRef, real_path: &Path) -> bool {
    !plan.path.starts_with(&plan.root)
        || is_project_file(real_path, &plan.root)
        || cx.git.main_checkout().is_some_and(|main| is_project_file(real_path, &main))
}

fn is_project_file(path: &Path, root: &Path) -> bool {
    path.strip_prefix(root).is_ok_and(|inside| inside.iter().all(|part| part != ".git"))
}

fn why_unreached(cx: &Context, plan: &PlanRef, error: &io::Error) -> String {
    if cx.files.entry(&plan.path).is_ok_and(|entry| entry.kind == EntryKind::Link) {
        "it is a link that leads nowhere".to_owned()
    } else if error.kind() != io::ErrorKind::NotFound {
        error.to_string()
    } else if plan.origin == Origin::Variable {
        "PLANPIN_PLAN names it, but it does not exist".to_owned()
    } else {
        "it does not exist".to_owned()
    }
}
