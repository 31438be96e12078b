//! A session's own work in a few kilobytes, for the reports that list many sessions.

use jiff::Timestamp;
use planpin_base::text;
use planpin_plan::Progress;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::checks::Check;
use super::clip::abridge;
use super::item::Reply;
use super::result_line::Verdict;
use super::spending::Spending;
use crate::activity::Turn;

/// The newest requests, which are kept beside the first.
const MAX_REQUESTS: usize = 30;
const MAX_REQUEST_UNITS: usize = 300;
const MAX_REPLY_UNITS: usize = 1_000;
/// The newest checks are kept however they ended. Of older ones, only those that failed.
const NEWEST_CHECKS: usize = 4;
const MAX_TEST_NAMES: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    pub turn: Option<Turn>,
    pub tasks: Option<Progress>,
    pub last_usage: Option<Reply>,
    pub spending: Spending,
    /// `None` for a session that stores no words.
    pub story: Option<Story>,
}

/// What was asked and done. Lists are oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Story {
    /// The title that the user or the client gave the session.
    pub title: Option<String>,
    /// Of the session's first request and its newest 30.
    pub asked: Vec<Dated>,
    /// Hash and subject, of the newest 40 that the transcript shows.
    pub commits: Vec<Dated>,
    pub checks: Vec<LastCheck>,
    pub last_reply: Option<Dated>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Dated {
    #[schema(value_type = Option<String>)]
    pub at: Option<Timestamp>,
    pub text: String,
}

/// The last run of a test, build or lint.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LastCheck {
    #[schema(value_type = Option<String>)]
    pub at: Option<Timestamp>,
    pub command: String,
    /// `passed`, `failed`, `unknown`, or `reported` where a filter may have hidden a failure.
    pub verdict: String,
    /// The run's own words for its result.
    pub result: String,
    /// The first few of the tests that failed.
    pub failing: Vec<String>,
    pub edited_since: bool,
}

impl Story {
    /// Leaves out what is from before `since`, but for the request that was then being worked on.
    pub fn keep_since(&mut self, since: Timestamp) {
        let is_within = |at: Option<Timestamp>| at.is_none_or(|at| at >= since);
        let first = self.asked.iter().position(|request| is_within(request.at));
        self.asked.drain(..first.unwrap_or(self.asked.len().saturating_sub(1)));
        self.commits.retain(|commit| is_within(commit.at));
        self.checks.retain(|check| is_within(check.at));
        self.last_reply.take_if(|reply| !is_within(reply.at));
    }
}

impl Dated {
    pub(super) fn reply(at: Option<Timestamp>, reply: &str) -> Self {
        Self { at, text: abridge(reply, MAX_REPLY_UNITS).into_owned() }
    }
}

/// The first of `all` and the newest, each as a line.
pub(super) fn requests(all: &[(Option<Timestamp>, &str)]) -> Vec<Dated> {
    let newest = all.iter().skip(all.len().saturating_sub(MAX_REQUESTS).max(1));
    let kept = all.first().into_iter().chain(newest);
    kept.map(|&(at, said)| Dated { at, text: text::line(said, MAX_REQUEST_UNITS) }).collect()
}

/// `last_edit` is the place of the last edit to a file.
pub(super) fn last_checks(all: &[&Check], last_edit: u64) -> Vec<LastCheck> {
    let (older, newest) = all.split_at(all.len().saturating_sub(NEWEST_CHECKS));
    let mut kept = Vec::new();
    for check in older.iter().filter(|check| check.verdict == Verdict::Failed).chain(newest) {
        let verdict = match check.verdict {
            Verdict::Passed if check.status_is_hidden => "reported",
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::Unknown => "unknown",
        };
        kept.push(LastCheck {
            at: check.at,
            command: check.command.clone(),
            verdict: verdict.to_owned(),
            result: check.result.clone(),
            failing: check.failing.iter().take(MAX_TEST_NAMES).cloned().collect(),
            edited_since: check.place > 0 && check.place < last_edit,
        });
    }
    kept
}
