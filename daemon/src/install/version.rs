//! Which release of an agent is installed.

use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use planpin_proto::Agent;

use super::{Finding, Site, hooks};
use crate::git::{Fault, program};

/// A client that runs on Node takes a second or two to start on a busy machine.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

/// The version to set an agent up for.
pub struct Client {
    pub version: Version,
    /// What to tell the user. `None` for an agent that is not asked.
    pub finding: Option<Finding>,
}

impl Version {
    pub const OLDEST: Self = Self(0, 0, 0);
    pub const NEWEST: Self = Self(u32::MAX, 0, 0);

    /// A launcher may print a version of its own, so a line that names the agent comes first.
    fn in_output(output: &str, agent: Agent) -> Option<Self> {
        let naming_agent = output.lines().filter(|line| line.contains(agent.title()));
        naming_agent.chain(output.lines()).flat_map(str::split_whitespace).find_map(Self::parse)
    }

    fn parse(word: &str) -> Option<Self> {
        let mut numbers = word.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
        Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.0, self.1, self.2)
    }
}

impl Client {
    /// Runs the agent's program, if its version matters.
    pub fn ask(site: &Site, agent: Agent) -> Self {
        let Some(minimum) = hooks::minimum(agent) else {
            return Self { version: Version::NEWEST, finding: None };
        };
        match reported_version(site, agent) {
            Ok(version) => Self { version, finding: Some(judge(agent, version, minimum)) },
            Err(cause) => {
                let text = format!(
                    "{}'s version is unknown ({cause}), so the newest is assumed. \
                     planpin needs {minimum} or later",
                    agent.title()
                );
                Self { version: Version::NEWEST, finding: Some(Finding::note(text)) }
            }
        }
    }
}

fn reported_version(site: &Site, agent: Agent) -> Result<Version, String> {
    let name = agent.name();
    let path = site.find_program(name).ok_or_else(|| format!("`{name}` is not on PATH"))?;
    let outcome = match program::run(Command::new(path).arg("--version"), Instant::now() + PATIENCE)
    {
        Ok(output) => match Version::in_output(&String::from_utf8_lossy(&output), agent) {
            Some(version) => return Ok(version),
            None => "printed none",
        },
        Err(Fault::Late) => "took too long",
        Err(_) => "failed",
    };
    Err(format!("`{name} --version` {outcome}"))
}

fn judge(agent: Agent, version: Version, minimum: Version) -> Finding {
    let title = agent.title();
    if version < minimum {
        return Finding::problem(
            format!("{title} {version} is too old: planpin needs {minimum} or later"),
            format!("update {title}, or remove any earlier hooks with `planpin uninstall`"),
        );
    }
    let unknown: Vec<_> = hooks::of(agent).iter().filter(|hook| hook.since > version).collect();
    let Some(complete) = unknown.iter().map(|hook| hook.since).max() else {
        return Finding::ok(format!(
            "{title} is version {version}; planpin needs {minimum} or later"
        ));
    };
    let events: Vec<_> = unknown.iter().map(|hook| hook.event).collect();
    Finding::note(format!(
        "{title} {version} has no {}. After updating to {complete} or later, run `planpin install` again",
        events.join(" or ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_among_other_output() {
        let read = |output| Version::in_output(output, Agent::Claude);
        for output in
            ["2.1.99 (Claude Code)\r\n", "v2.1.99-beta.1", "launcher 9.0.0\n2.1.99 (Claude Code)"]
        {
            assert_eq!(read(output), Some(Version(2, 1, 99)), "{output}");
        }
        assert_eq!(read("2.1 or so"), None);
    }
}
