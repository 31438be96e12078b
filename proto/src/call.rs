//! What travels beside a payload: who asks, from where, and until when.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::vars::Vars;
use crate::{Agent, VERSION};

/// Which agent is asking, and how it came to run the shim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    pub agent: Agent,
    pub via: Registration,
}

/// Only the default agent has a plugin, a mod or a status line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Registration {
    #[default]
    Settings,
    Plugin,
    Mod,
    StatusLine,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self.via {
            Registration::Settings => self.agent.name(),
            Registration::Plugin => "plugin",
            Registration::Mod => "mod",
            Registration::StatusLine => "status-line",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|mode| mode.name().eq_ignore_ascii_case(name))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let by_agent = Agent::ALL.map(|agent| Self { agent, ..Self::default() });
        let others = [Registration::Plugin, Registration::Mod, Registration::StatusLine];
        by_agent.into_iter().chain(others.map(|via| Self { via, ..Self::default() }))
    }
}

/// The default value is a caller that says nothing about itself, such as curl.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    pub version: String,
    /// Lets a call that is handled both by the daemon and one-shot change state once.
    pub id: String,
    pub mode: Mode,
    /// When the caller stops waiting, in Unix milliseconds. A later answer would reach nobody.
    pub expires: Option<u64>,
    /// The folder that the call is about.
    pub folder: PathBuf,
    /// Which folders the caller finds at `folder` and at home. See [`Call::sight`].
    pub sees: String,
    pub vars: Vars,
}

impl Call {
    /// The header that carries an encoded call.
    pub const HEADER: &str = "planpin-call";

    /// A call from this process about `folder`, for which it will wait `patience`.
    pub fn new(mode: Mode, folder: PathBuf, patience: Duration) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let vars = Vars::from_env();
        Self {
            version: VERSION.to_owned(),
            id: format!("{:x}-{:x}", now.as_nanos() as u64, std::process::id()),
            mode,
            expires: Some((now + patience).as_millis() as u64),
            sees: Self::sight(&folder, &vars),
            folder,
            vars,
        }
    }

    /// The identities of `folder` and the home folder. Two processes that disagree on them, as a
    /// container and its host may, do not mean the same files by the same paths.
    pub fn sight(folder: &Path, vars: &Vars) -> String {
        let identity = |path: &Path| {
            let metadata = std::fs::metadata(path).ok()?;
            #[cfg(unix)]
            use std::os::unix::fs::MetadataExt;
            #[cfg(unix)]
            return Some(format!("{:x}.{:x}", metadata.dev(), metadata.ino()));
            #[cfg(not(unix))]
            Some(metadata.is_dir().to_string())
        };
        let home = vars.get("HOME").and_then(|home| identity(home.as_ref()));
        format!("{}-{}", identity(folder).unwrap_or_default(), home.unwrap_or_default())
    }

    /// How long the caller will still wait, if it said.
    pub fn time_left(&self) -> Option<Duration> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Some(Duration::from_millis(self.expires?).saturating_sub(now))
    }

    /// The call as a form-encoded string, so that no value can break out of a header.
    pub fn encode(&self) -> String {
        let mut form = form_urlencoded::Serializer::new(String::with_capacity(512));
        form.append_pair("version", &self.version).append_pair("id", &self.id);
        form.append_pair("mode", self.mode.name()).append_pair("sees", &self.sees);
        form.append_pair("folder", &self.folder.to_string_lossy());
        form.extend_pairs(self.expires.map(|expires| ("expires", expires.to_string())));
        form.extend_pairs(&self.vars.0).finish()
    }

    /// Reads what [`Call::encode`] wrote. Unknown names are ignored.
    pub fn decode(encoded: &[u8]) -> Self {
        let mut call = Self::default();
        for (name, value) in form_urlencoded::parse(encoded) {
            match &*name {
                "version" => call.version = value.into_owned(),
                "id" => call.id = value.into_owned(),
                "mode" => call.mode = Mode::named(&value).unwrap_or_default(),
                "sees" => call.sees = value.into_owned(),
                "folder" => call.folder = value.into_owned().into(),
                "expires" => call.expires = value.parse().ok(),
                name => call.vars.set(name, value.into_owned()),
            }
        }
        call
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_values_survive_and_stay_on_one_line() {
        for mode in Mode::all() {
            let mut call = Call { mode, folder: "/a b/計画&x=1".into(), ..Call::default() };
            call.vars.set("PLANPIN_PLAN", "p\r\nHost: elsewhere".into());
            let encoded = call.encode();
            assert!(encoded.bytes().all(|byte| byte.is_ascii_graphic()));
            assert_eq!(Call::decode(encoded.as_bytes()), call);
        }
    }

    #[test]
    fn only_listed_variables_are_accepted() {
        assert_eq!(Call::decode(b"ANTHROPIC_API_KEY=x").vars, Vars::default());
    }
}
