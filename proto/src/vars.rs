//! The environment variables that matter, and the only ones that ever reach the daemon.

use std::ffi::OsString;

/// Variables that describe one session. They travel with each call.
const SESSION: &[&str] = &[
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_PROMPT_CACHE_TTL",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "LESSONS_PRECOMPACT_HANDOFF",
    "PLANPIN_CONTINUE",
    "PLANPIN_HANDOFF",
    "PLANPIN_LOOP",
    "PLANPIN_PINS",
    "PLANPIN_PLAN",
    "PLAN_ID",
    "SPECIFY_FEATURE",
];

/// Variables that place the user's folders.
pub const FOLDERS: &[&str] = &["HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// Variables that choose git's config files. The daemon answers only callers that share them.
pub const GIT_CONFIG: &[&str] =
    &["GIT_ATTR_NOSYSTEM", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM"];

/// Variables that redirect git for one process, or may hold credentials. They force one-shot.
pub const GIT_LOCAL: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_CEILING_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The forwarded variables of one process. An empty variable counts as unset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vars(pub(crate) Vec<(&'static str, String)>);

impl Vars {
    pub fn from_env() -> Self {
        let read = |name| Some((name, os(name)?.to_string_lossy().into_owned()));
        Self(forwarded().filter_map(read).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    /// Keeps the value if `name` is one that is forwarded.
    pub fn set(&mut self, name: &str, value: String) {
        self.0.retain(|(known, _)| *known != name);
        self.0.extend(forwarded().find(|known| *known == name).map(|name| (name, value)));
    }
}

/// Whether a value switches something on. Anything does but the usual ways to say no.
pub fn is_on(value: &str) -> bool {
    !["", "0", "false", "no", "off"].iter().any(|no| value.trim().eq_ignore_ascii_case(no))
}

/// Whether a switch such as `PLANPIN_DISABLE` is on in this process.
pub fn switch(name: &str) -> bool {
    os(name).is_some_and(|value| is_on(&value.to_string_lossy()))
}

/// Whether this process must work out its answers itself.
pub fn forbid_daemon() -> bool {
    switch("PLANPIN_NO_DAEMON") || GIT_LOCAL.iter().any(|name| os(name).is_some())
}

pub(crate) fn os(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn forwarded() -> impl Iterator<Item = &'static str> {
    [SESSION, FOLDERS, GIT_CONFIG].into_iter().flatten().copied()
}
