//! Looks through the folders in which planning tools keep their plans.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use planpin_base::files::Stamp;
use planpin_base::snapshot::{NeedsOneShot, Recency};

use super::conventions::{self, PLACES};
use super::reference::reference;
use super::{liveness, pointers, read};
use crate::context::Context;
use crate::session::Origin;
use crate::sources::EntryKind;
use crate::survey::{Basis, Survey};

/// More live plans than this are not named, so they are not looked for.
const NAMED: usize = 4;
/// On some filesystems, two writes this close can leave the same stamp.
const COARSE_TICK: SignedDuration = SignedDuration::from_secs(2);

struct Candidate {
    path: PathBuf,
    modified: Timestamp,
    is_old: bool,
}

pub fn of(cx: &Context, folder: &Path) -> Result<Arc<Survey>, NeedsOneShot> {
    if let Some(known) = cx.surveys.get(folder)
        && still_holds(cx, &known.basis)?
    {
        return Ok(known);
    }
    let survey = Arc::new(make(cx, folder)?);
    let mut stamps = survey.basis.stamps.iter().filter_map(|(_, stamp)| *stamp);
    if stamps.all(|stamp| is_settled(cx, stamp)) {
        cx.surveys.keep(folder, survey.clone());
    }
    Ok(survey)
}

fn still_holds(cx: &Context, basis: &Basis) -> Result<bool, NeedsOneShot> {
    let limits = &cx.config.plan;
    let is_unchanged = (basis.live_days, basis.live_commits)
        == (limits.live_days, limits.live_commits)
        && (basis.made_at..basis.lapses_at.unwrap_or(Timestamp::MAX)).contains(&cx.now)
        && basis.stamps.iter().all(|(path, stamp)| cx.files.stamp(path) == *stamp);
    if !is_unchanged || basis.fingerprint.is_none() {
        return Ok(is_unchanged);
    }
    Ok(cx.git.documents(&[], 0)?.map(|documents| documents.fingerprint) == basis.fingerprint)
}

fn is_settled(cx: &Context, stamp: Stamp) -> bool {
    cx.now.duration_since(stamp.changed_at()) > COARSE_TICK
}

fn make(cx: &Context, folder: &Path) -> Result<Survey, NeedsOneShot> {
    let mut survey = Survey::default();
    survey.basis.live_days = cx.config.plan.live_days;
    survey.basis.live_commits = cx.config.plan.live_commits;
    survey.basis.made_at = cx.now;
    let mut candidates = candidates(cx, folder, &mut survey.basis)?;
    candidates.sort_by_cached_key(|it| Reverse((it.modified, it.path.clone())));
    // A clone gives all files much the same time, so git's word on their age comes first.
    let newest = candidates.iter().find(|it| !it.is_old).or(candidates.first());
    survey.newest = newest.map(|newest| newest.path.clone());
    for candidate in candidates {
        if candidate.is_old || cx.seconds_since(candidate.modified) > liveness::life_secs(cx) {
            continue;
        }
        let plan = reference(cx, candidate.path, Origin::Found, None);
        let Ok(read) = read::read(cx, &plan) else { continue };
        let Some(dated) = liveness::dated_if_live(cx, &plan, read)? else { continue };
        let life = SignedDuration::from_secs(liveness::life_secs(cx));
        let lapses_at = dated.changed_at.checked_add(life).unwrap_or(Timestamp::MAX);
        survey.basis.lapses_at = Some(lapses_at.min(survey.basis.lapses_at.unwrap_or(lapses_at)));
        if survey.live.len() == NAMED {
            survey.has_more = true;
            break;
        }
        survey.live.push(plan.path);
    }
    Ok(survey)
}

/// Every file at one of the usual places. What the list depends on is added to `basis`.
fn candidates(
    cx: &Context,
    folder: &Path,
    basis: &mut Basis,
) -> Result<Vec<Candidate>, NeedsOneShot> {
    let mut paths = Vec::new();
    for pattern in PLACES {
        let expansion = pointers::expand(cx, folder, pattern);
        for listed in expansion.listed {
            let stamp = cx.files.stamp(&listed);
            basis.stamps.push((listed, stamp));
        }
        paths.extend(expansion.paths.into_iter().filter(|path| may_be_plan(path)));
    }
    let mut recency = Vec::new();
    if !paths.is_empty()
        && let Some(documents) = cx.git.documents(&paths, basis.live_commits)?
    {
        basis.fingerprint = Some(documents.fingerprint);
        recency = documents.recency;
    }
    let mut candidates = Vec::new();
    for (at, path) in paths.into_iter().enumerate() {
        // Git knows a link by where it leads, and not by what is there.
        let (stamp, recency) = match cx.files.entry(&path) {
            Ok(entry) if entry.kind == EntryKind::File => (Some(entry.stamp), recency.get(at)),
            _ => (cx.files.stamp(&path), None),
        };
        if recency.is_none_or(|recency| *recency == Recency::Unseen) {
            basis.stamps.push((path.clone(), stamp));
        }
        if let Some(stamp) = stamp {
            let is_old = recency == Some(&Recency::Old);
            candidates.push(Candidate { path, modified: stamp.modified_at(), is_old });
        }
    }
    Ok(candidates)
}

fn may_be_plan(path: &Path) -> bool {
    path.file_name().is_some_and(|name| conventions::may_be_plan(&name.to_string_lossy()))
}
