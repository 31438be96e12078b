//! What is reported about a worktree. Plain data.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A value, or why it could not be read. In JSON it is the value or `{"unknown": "reason"}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Known<T> {
    Unknown { unknown: String },
    Value(T),
}

impl<T> Known<T> {
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown { unknown: reason.into() }
    }

    pub fn known(&self) -> Result<&T, &str> {
        match self {
            Self::Value(value) => Ok(value),
            Self::Unknown { unknown } => Err(unknown),
        }
    }
}

/// A worktree's git state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Snapshot {
    pub head: Known<Head>,
    /// What git is in the middle of, such as "merge" or "rebase of feat (step 2 of 5)".
    pub operation: Option<String>,
    pub upstream: Option<Upstream>,
    /// The last five commits, newest first.
    pub commits: Known<Vec<Commit>>,
    pub changes: Known<Changes>,
}

impl Snapshot {
    /// The snapshot of a repository that could not be read at all.
    pub fn unknown(reason: &str) -> Self {
        Self {
            head: Known::unknown(reason),
            operation: None,
            upstream: None,
            commits: Known::unknown(reason),
            changes: Known::unknown(reason),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Head {
    Branch {
        name: String,
    },
    /// A branch with no commit yet.
    Unborn {
        name: String,
    },
    /// No branch. The commit's id is shortened.
    Detached {
        id: String,
    },
}

/// The branch that the current one follows, as of the last fetch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Upstream {
    /// Such as "origin/main".
    pub name: String,
    pub divergence: Divergence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Divergence {
    Counted {
        ahead: usize,
        behind: usize,
    },
    /// The upstream branch no longer exists.
    Gone,
    Unknown {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Commit {
    /// The shortened id.
    pub id: String,
    pub subject: String,
    /// When it was committed.
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

/// The uncommitted paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Changes {
    /// How many lines `git status --porcelain` prints.
    pub total: usize,
    /// The first of them.
    pub lines: Vec<String>,
}

impl Changes {
    /// Enough lines to recognise the work in hand, and few enough to cost little in a brief.
    pub const SHOWN: usize = 20;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    Committed,
    Modified,
    /// Not in this repository, and not ignored by it. So is any file outside the worktree.
    Untracked,
    Ignored,
}

/// The work done since one file last changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WorkSince {
    pub state: FileState,
    /// The file's modification time or, if it is earlier, the time it was committed as it is.
    #[schema(value_type = String, format = DateTime)]
    pub changed_at: Timestamp,
    pub commits: usize,
    /// Other tracked files with uncommitted changes, modified after `changed_at`.
    pub files: usize,
    /// Counting stopped at a limit or at the edge of a shallow clone, so there may be more.
    pub capped: bool,
}

/// What git knows of some Markdown files.
#[derive(Clone, Debug, PartialEq)]
pub struct Documents {
    /// Changes with HEAD, and with any Markdown file that git does not ignore.
    pub fingerprint: u64,
    /// One for each file that was asked about.
    pub recency: Vec<Recency>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recency {
    /// It has uncommitted changes, or one of the latest commits changed it.
    Recent,
    /// It is committed, and more commits than were asked about have not changed it.
    Old,
    /// It is ignored or absent, so the fingerprint says nothing of it.
    Unseen,
}

/// The daemon cannot answer, for the reason given, but a one-shot process can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeedsOneShot(pub &'static str);

impl std::fmt::Display for NeedsOneShot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.0)
    }
}

impl std::error::Error for NeedsOneShot {}
