//! An opened repository: everything in an answer that does not depend on the files being edited.

use std::process::Command;
use std::time::Instant;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use jiff::Timestamp;

use super::history::{Count, History, MAX_COMMITS};
use super::program::run;
use super::refs::{Refs, short_name, upstream_of};
use super::settings::Settings;
use super::status::Status;
use super::uncommitted::Uncommitted;
use super::{
    Changes, Divergence, Environment, Fault, FileState, Head, Known, Snapshot, Upstream, WorkSince,
    Worktree, operation,
};

/// As many commits as show what the recent work was about.
const SHOWN_COMMITS: usize = 5;

pub struct Repository {
    pub worktree: Worktree,
    pub environment: Environment,
    pub settings: Settings,
    pub history: History,
    /// The commit that is checked out. An unborn branch has none.
    pub head: Option<ObjectId>,
    /// The full name of the branch that is checked out.
    branch: Option<Vec<u8>>,
}

impl Repository {
    pub fn open(
        worktree: &Worktree,
        environment: &Environment,
        deadline: Instant,
    ) -> Result<Self, Fault> {
        let settings = Settings::read(worktree, environment, deadline)?;
        let history = History::new(open_objects(worktree, &settings)?)?;
        let (worktree, environment) = (worktree.clone(), environment.clone());
        let mut repository =
            Self { worktree, environment, settings, history, head: None, branch: None };
        repository.read_head(deadline)?;
        Ok(repository)
    }

    /// Reads the references again. gix is opened afresh, since it caches some by their mtime.
    pub fn reload(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.history.reopen(open_objects(&self.worktree, &self.settings)?)?;
        self.read_head(deadline)
    }

    pub fn git(&self) -> Command {
        self.environment.git(&self.worktree)
    }

    /// A snapshot whose changes are still to be filled in.
    pub fn outline(&mut self, deadline: Instant) -> Snapshot {
        let name = self.branch.as_deref().map(|full| short_name(full).to_str_lossy().into_owned());
        let head = match (name, self.head) {
            (Some(name), Some(_)) => Known::Value(Head::Branch { name }),
            (Some(name), None) => Known::Value(Head::Unborn { name }),
            (None, Some(id)) => Known::Value(Head::Detached { id: self.history.short_id(id) }),
            (None, None) => Known::unknown("HEAD names no commit"),
        };
        let commits = self.head.map_or(Ok(Vec::new()), |id| self.history.latest(id, SHOWN_COMMITS));
        let has_ref =
            |name: &str| self.resolve(name.as_bytes(), deadline).is_ok_and(|id| id.is_some());
        let operation = operation::in_progress(&self.worktree.git_dir, has_ref);
        let upstream = self.upstream(deadline);
        let changes = Known::unknown("not read");
        Snapshot { head, operation, upstream, commits: commits.into(), changes }
    }

    pub fn changes(&self, status: &Status, lines: usize) -> Changes {
        status.changes(lines, self.settings.flag("core.quotepath").unwrap_or(true))
    }

    /// The work since a file was changed. `path` is `None` for one outside the worktree.
    pub fn work_since(
        &mut self,
        path: Option<&[u8]>,
        is_ignored: bool,
        modified: Timestamp,
        (status, uncommitted): (&Status, &Uncommitted),
        deadline: Instant,
    ) -> Result<WorkSince, Fault> {
        let row = path.and_then(|path| status.tracked.get(path));
        let origin = match (self.head, path, row) {
            (Some(head), Some(path), None) => self.history.origin(head, path)?,
            _ => None,
        };
        let state = match (origin, row) {
            (Some(_), _) => FileState::Committed,
            (_, Some(_)) => FileState::Modified,
            _ if is_ignored => FileState::Ignored,
            _ => FileState::Untracked,
        };
        let commits = match (self.head, origin) {
            (Some(head), Some(origin)) => {
                let found = self.divergence(head, origin.id, deadline)?.0;
                Count {
                    found: found.min(MAX_COMMITS),
                    capped: origin.capped || found > MAX_COMMITS,
                }
            }
            (Some(head), None) => self.history.count_after(head, modified)?,
            (None, _) => Count::default(),
        };
        let changed_at = origin.map_or(modified, |origin| origin.at.min(modified));
        let files = uncommitted.modified_after(changed_at, path);
        let capped = commits.capped || files.capped;
        Ok(WorkSince { state, changed_at, commits: commits.found, files: files.found, capped })
    }

    fn read_head(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.branch = self.with_refs(deadline, |refs| refs.head_name())?;
        self.head = self.resolve(self.branch.as_deref().unwrap_or(b"HEAD"), deadline)?;
        Ok(())
    }

    fn upstream(&mut self, deadline: Instant) -> Option<Upstream> {
        let (head, name) = (self.head?, upstream_of(self.branch.as_deref()?, &self.settings)?);
        let counts = self.resolve(&name, deadline).and_then(|upstream| {
            upstream.map(|upstream| self.divergence(head, upstream, deadline)).transpose()
        });
        let divergence = match counts {
            Ok(Some((ahead, behind))) => Divergence::Counted { ahead, behind },
            Ok(None) => Divergence::Gone,
            Err(fault) => Divergence::Unknown { reason: fault.reason().into() },
        };
        Some(Upstream { name: short_name(&name).to_str_lossy().into_owned(), divergence })
    }

    fn divergence(
        &mut self,
        head: ObjectId,
        base: ObjectId,
        deadline: Instant,
    ) -> Result<(usize, usize), Fault> {
        self.history.divergence(head, base, || {
            let mut command = self.environment.git(&self.worktree);
            command.args([
                "rev-list",
                "--left-right",
                "--count",
                &format!("{head}...{base}"),
                "--",
            ]);
            let output = String::from_utf8(run(&mut command, deadline)?)?;
            let (ahead, behind) = output.trim().split_once('\t').unwrap_or_default();
            Ok((ahead.parse()?, behind.parse()?))
        })
    }

    fn resolve(&self, name: &[u8], deadline: Instant) -> Result<Option<ObjectId>, Fault> {
        self.with_refs(deadline, |refs| refs.resolve(name))
    }

    fn with_refs<T>(&self, deadline: Instant, read: impl FnOnce(Refs<'_>) -> T) -> T {
        if self.settings.is("extensions.refstorage", "reftable") {
            read(Refs::Reftable { git: &|| self.git(), deadline })
        } else {
            read(Refs::Files(&self.history.repo))
        }
    }
}

/// Opens gix for objects and references only. It reads no variable and no user-wide file.
fn open_objects(worktree: &Worktree, settings: &Settings) -> Result<gix::Repository, Fault> {
    let passed_on = ["core.abbrev", "core.usereplacerefs"].into_iter();
    let overrides =
        passed_on.filter_map(|key| Some([key.as_bytes(), b"=", settings.get(key)?].concat()));
    let options = gix::open::Options::isolated().open_path_as_is(true).config_overrides(overrides);
    // Git has accepted the owner by now, or there would be no settings.
    Ok(options.with_trust(gix::sec::Trust::Full).open(&worktree.git_dir)?)
}
