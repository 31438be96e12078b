//! The user's settings. The doc comments here are the source of `docs/config.md`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::cost::Price;
use crate::handoff;

/// How much of a session may be stored, from the most to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    #[default]
    None,
    NoWords,
    Off,
}

impl Config {
    pub fn limit(&self) -> Limit {
        match (self.enabled, self.store_words) {
            (false, _) => Limit::Off,
            (true, false) => Limit::NoWords,
            (true, true) => Limit::None,
        }
    }

    /// This config, made at least as strict as `limit`.
    pub fn limited(self: &Arc<Self>, limit: Limit) -> Arc<Self> {
        if limit <= self.limit() {
            return self.clone();
        }
        Arc::new(Self { enabled: limit != Limit::Off, store_words: false, ..Self::clone(self) })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Config {
    /// The off switch. When false, hooks print nothing and store nothing of the session.
    pub enabled: bool,
    /// Warn when an expired cache or a model switch would cost at least this many dollars.
    pub warn_usd: f64,
    /// `"branch"` titles an untitled session after its branch.
    #[schema(value_type = String)]
    pub title: Title,
    /// Also write each compaction summary to `.claude/last-compact-summary.md` in the project.
    pub summary_in_project: bool,
    /// When false, no message, command, summary or handoff is stored, and nothing is blocked.
    pub store_words: bool,
    /// Days after its last activity that a session's records are deleted. 0 keeps them. Not per project.
    pub keep_days: u32,
    #[schema(inline)]
    pub plan: PlanConfig,
    #[schema(inline)]
    pub handoff: HandoffConfig,
    #[schema(inline)]
    pub compact: CompactConfig,
    #[schema(inline)]
    pub cost: CostConfig,
    /// Prices by model, which replace the built-in ones.
    #[schema(value_type = Object)]
    pub prices: BTreeMap<String, Price>,
    #[schema(inline)]
    pub ticket: TicketConfig,
    #[schema(inline)]
    pub test: TestConfig,
    #[schema(inline)]
    pub http: HttpConfig,
    #[schema(inline)]
    pub daemon: DaemonConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Title {
    Off,
    Branch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct PlanConfig {
    /// Relative paths at which a plan is looked for, in order and in any letter case.
    pub names: Vec<String>,
    /// A plan that was only found is injected if it changed within this many days.
    pub live_days: u32,
    /// It must also have changed within this many commits.
    pub live_commits: usize,
    /// Show one line when a session starts on a plan.
    pub announce: bool,
    /// Characters of plan in a brief, from 1,000 to 8,500.
    pub budget: usize,
    /// Minutes without a change before a plan can be called stale.
    pub stale_minutes: u32,
    /// A plan older than `stale_minutes` is stale after this many commits.
    pub stale_commits: usize,
    /// A plan older than `stale_minutes` is also stale after this many files have changed.
    pub stale_files: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct HandoffConfig {
    /// Block a compaction once, in attended sessions, to offer a handoff instead.
    pub block: bool,
    /// The most characters in a handoff, from 4,000 to 1,000,000.
    pub budget: usize,
    /// At each compaction, have a model add its own account to the handoff, in the background.
    pub model: bool,
    /// A shell command to use instead of `claude -p`. It gets the prompt on standard input.
    pub command: String,
    /// The most model calls in one day (UTC), over all projects.
    pub daily_limit: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CompactConfig {
    /// `"instant"` puts the handoff in place of the model's summary. It needs the mod.
    #[schema(value_type = String)]
    pub mode: CompactMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CompactMode {
    #[default]
    Summary,
    Instant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CostConfig {
    /// Hold the first prompt after the cache has expired, once, in attended sessions.
    pub hold_prompt: bool,
    /// Warn from this many tokens when the model's price is unknown.
    pub warn_tokens: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TicketConfig {
    /// Add the title and acceptance criteria of the issue that the branch names, through `gh`.
    pub enabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TestConfig {
    /// A shell command whose failing tests the brief names. Only in a project's table.
    pub command: String,
    /// Seconds after which the command and its process group are ended.
    pub timeout_secs: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct HttpConfig {
    /// Also listen on this port of 127.0.0.1; 0 picks a free one. Always on for Windows. Not per project.
    pub port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct DaemonConfig {
    /// The most worktrees kept warm. Not per project.
    pub worktrees: usize,
    /// Minutes without a request after which a worktree is dropped. Not per project.
    pub idle_minutes: u32,
    /// When false, every request scans, as on macOS. Not per project.
    pub watch: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            enabled: true,
            warn_usd: 0.5,
            title: Title::Off,
            summary_in_project: false,
            store_words: true,
            keep_days: 30,
            plan: PlanConfig::default(),
            handoff: HandoffConfig::default(),
            compact: CompactConfig::default(),
            cost: CostConfig::default(),
            prices: BTreeMap::new(),
            ticket: TicketConfig::default(),
            test: TestConfig::default(),
            http: HttpConfig::default(),
            daemon: DaemonConfig::default(),
        }
    }
}

impl Default for PlanConfig {
    fn default() -> Self {
        let names = [
            ".claude/PLAN.md",
            "PLAN.md",
            "task_plan.md",
            ".planning/STATE.md",
            "IMPLEMENTATION_PLAN.md",
            "fix_plan.md",
            ".ralph/fix_plan.md",
        ];
        let names = names.map(str::to_owned).into();
        Self {
            names,
            live_days: 14,
            live_commits: 10,
            announce: true,
            budget: 6_000,
            stale_minutes: 30,
            stale_commits: 3,
            stale_files: 10,
        }
    }
}

impl Default for HandoffConfig {
    fn default() -> Self {
        Self {
            block: false,
            budget: handoff::DEFAULT_BUDGET,
            model: false,
            command: String::new(),
            daily_limit: 10,
        }
    }
}

impl Default for CostConfig {
    fn default() -> Self {
        Self { hold_prompt: false, warn_tokens: 100_000 }
    }
}

impl Default for TestConfig {
    fn default() -> Self {
        Self { command: String::new(), timeout_secs: 120 }
    }
}

impl Default for DaemonConfig {
    fn default() -> Self {
        Self { worktrees: 12, idle_minutes: 240, watch: true }
    }
}
