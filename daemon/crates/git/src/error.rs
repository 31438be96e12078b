//! Why a part of a worktree's state could not be read.

use std::fmt::Display;

use planpin_base::snapshot::Known;
use planpin_base::text;

/// A reason is cut to this length, because it is part of one line of the brief.
const MAX_REASON: usize = 160;

pub type Result<T, E = ReadError> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    /// The deadline passed.
    Late,
    /// The answer depends on a filter program, which the daemon must not run.
    NeedsFilter,
    /// The git program could not be started.
    NoGit,
    Failed(String),
}

impl ReadError {
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(text::line(&cause.to_string(), MAX_REASON))
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Late => "git took too long",
            Self::NeedsFilter => "a git filter has to run",
            Self::NoGit => "the git program could not be started",
            Self::Failed(reason) => reason,
        }
    }
}

impl<E: std::error::Error> From<E> for ReadError {
    fn from(error: E) -> Self {
        Self::failed(error)
    }
}

/// The value, or the error as the reason why it is unknown.
pub fn known<T>(result: Result<T>) -> Known<T> {
    match result {
        Ok(value) => Known::Value(value),
        Err(error) => Known::unknown(error.reason()),
    }
}
