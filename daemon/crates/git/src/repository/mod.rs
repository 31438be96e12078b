//! An opened repository: everything in an answer that does not depend on the files being edited.

mod operation;
mod refs;

use std::time::Instant;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use jiff::Timestamp;
use planpin_base::snapshot::{
    Changes, Divergence, FileState, Head, Known, Snapshot, Upstream, WorkSince,
};
use refs::{Refs, short_name, upstream_of};

use crate::config::GitConfig;
use crate::error::{Result, known};
use crate::history::{AheadBehind, Count, History, MAX_COMMITS};
use crate::program::{Environment, Git};
use crate::status::Status;
use crate::uncommitted::Uncommitted;
use crate::worktree::Worktree;

/// As many commits as show what the recent work was about.
const SHOWN_COMMITS: usize = 5;

pub struct Repository {
    pub worktree: Worktree,
    pub environment: Environment,
    pub config: GitConfig,
    pub history: History,
    /// The commit that is checked out. An unborn branch has none.
    pub head: Option<ObjectId>,
    /// The full name of the branch that is checked out.
    branch: Option<Vec<u8>>,
}

/// The file whose age is asked for.
pub struct Subject<'a> {
    /// `None` for a file outside the worktree.
    pub path: Option<&'a [u8]>,
    pub modified: Timestamp,
    pub is_ignored: bool,
    /// Whether it is tracked and has a line in the status.
    pub has_changes: bool,
}

impl Subject<'_> {
    pub fn outside(modified: Timestamp) -> Self {
        Self { path: None, modified, is_ignored: false, has_changes: false }
    }
}

/// When a file last changed, and how many commits came after.
pub struct Age {
    state: FileState,
    changed_at: Timestamp,
    commits: Count,
}

impl Age {
    /// Adds the uncommitted files that were modified later, other than `path` itself.
    pub fn with_files(self, uncommitted: &Uncommitted, path: Option<&[u8]>) -> WorkSince {
        let files = uncommitted.modified_after(self.changed_at, path);
        WorkSince {
            state: self.state,
            changed_at: self.changed_at,
            commits: self.commits.found,
            files: files.found,
            capped: self.commits.capped || files.capped,
        }
    }
}

impl Repository {
    pub fn open(worktree: &Worktree, environment: &Environment, deadline: Instant) -> Result<Self> {
        let config = GitConfig::read(worktree, environment, deadline)?;
        let mut repository = Self {
            worktree: worktree.clone(),
            environment: environment.clone(),
            history: History::new(open_objects(worktree, &config)?)?,
            config,
            head: None,
            branch: None,
        };
        repository.read_head(deadline)?;
        Ok(repository)
    }

    /// Reads the references again. gix is opened afresh, because it caches some by their mtime.
    pub fn reload(&mut self, deadline: Instant) -> Result<()> {
        self.history.reopen(open_objects(&self.worktree, &self.config)?)?;
        self.read_head(deadline)
    }

    pub fn git(&self) -> Git {
        self.worktree.git(&self.environment)
    }

    pub fn gix(&self) -> &gix::Repository {
        &self.history.repo
    }

    /// A snapshot whose changes are still to be filled in.
    pub fn outline(&mut self, deadline: Instant) -> Snapshot {
        let commits = match self.head {
            Some(head) => self.history.latest(head, SHOWN_COMMITS),
            None => Ok(Vec::new()),
        };
        let operation = operation::in_progress(&self.worktree.git_dir, |name| {
            matches!(self.refs(deadline).resolve(name.as_bytes()), Ok(Some(_)))
        });
        Snapshot {
            head: self.describe_head(),
            operation,
            upstream: self.upstream(deadline),
            commits: known(commits),
            changes: Known::unknown("not read"),
        }
    }

    pub fn changes(&self, status: &Status, lines: usize) -> Changes {
        status.changes(lines, self.config.flag("core.quotepath").unwrap_or(true))
    }

    pub fn age(&mut self, file: &Subject<'_>, deadline: Instant) -> Result<Age> {
        if let (Some(head), Some(path)) = (self.head, file.path)
            && !file.has_changes
            && let Some(origin) = self.history.origin(head, path)?
        {
            let ahead = self.ahead_behind(head, origin.id, deadline)?.ahead;
            let mut commits = Count::up_to(MAX_COMMITS, ahead);
            commits.capped |= origin.capped;
            let changed_at = origin.at.min(file.modified);
            return Ok(Age { state: FileState::Committed, changed_at, commits });
        }
        let state = if file.has_changes {
            FileState::Modified
        } else if file.is_ignored {
            FileState::Ignored
        } else {
            FileState::Untracked
        };
        let commits = match self.head {
            Some(head) => self.history.count_after(head, file.modified)?,
            None => Count::default(),
        };
        Ok(Age { state, changed_at: file.modified, commits })
    }

    fn read_head(&mut self, deadline: Instant) -> Result<()> {
        self.branch = self.refs(deadline).head_name()?;
        self.head = self.refs(deadline).resolve(self.branch.as_deref().unwrap_or(b"HEAD"))?;
        Ok(())
    }

    fn describe_head(&self) -> Known<Head> {
        match (self.branch.as_deref().map(shown_name), self.head) {
            (Some(name), Some(_)) => Known::Value(Head::Branch { name }),
            (Some(name), None) => Known::Value(Head::Unborn { name }),
            (None, Some(id)) => Known::Value(Head::Detached { id: self.history.short_id(id) }),
            (None, None) => Known::unknown("HEAD names no commit"),
        }
    }

    fn upstream(&mut self, deadline: Instant) -> Option<Upstream> {
        let head = self.head?;
        let name = upstream_of(self.branch.as_deref()?, &self.config)?;
        let divergence = self
            .divergence(head, &name, deadline)
            .unwrap_or_else(|error| Divergence::Unknown { reason: error.reason().into() });
        Some(Upstream { name: shown_name(&name), divergence })
    }

    fn divergence(
        &mut self,
        head: ObjectId,
        upstream: &[u8],
        deadline: Instant,
    ) -> Result<Divergence> {
        let Some(base) = self.refs(deadline).resolve(upstream)? else {
            return Ok(Divergence::Gone);
        };
        let AheadBehind { ahead, behind } = self.ahead_behind(head, base, deadline)?;
        Ok(Divergence::Counted { ahead, behind })
    }

    fn ahead_behind(
        &mut self,
        head: ObjectId,
        base: ObjectId,
        deadline: Instant,
    ) -> Result<AheadBehind> {
        self.history.ahead_behind(head, base, || {
            let range = format!("{head}...{base}");
            let git = self.worktree.git(&self.environment);
            let output =
                git.args(["rev-list", "--left-right", "--count", &range, "--"]).run(deadline)?;
            let output = String::from_utf8(output)?;
            let (ahead, behind) = output.trim().split_once('\t').unwrap_or_default();
            Ok(AheadBehind { ahead: ahead.parse()?, behind: behind.parse()? })
        })
    }

    fn refs(&self, deadline: Instant) -> Refs<'_> {
        if self.config.is("extensions.refstorage", "reftable") {
            Refs::Reftable { worktree: &self.worktree, environment: &self.environment, deadline }
        } else {
            Refs::Files(self.gix())
        }
    }
}

fn shown_name(reference: &[u8]) -> String {
    short_name(reference).to_str_lossy().into_owned()
}

/// Opens gix for objects and references only. It reads no variable and no user-wide file.
fn open_objects(worktree: &Worktree, config: &GitConfig) -> Result<gix::Repository> {
    let overrides = ["core.abbrev", "core.usereplacerefs"]
        .into_iter()
        .filter_map(|key| Some([key.as_bytes(), b"=", config.get(key)?].concat()));
    let options = gix::open::Options::isolated().open_path_as_is(true).config_overrides(overrides);
    // The repository is trusted, because git accepted its owner when it listed the config.
    Ok(options.with_trust(gix::sec::Trust::Full).open(&worktree.git_dir)?)
}
