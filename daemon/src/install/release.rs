//! Which release of an agent is installed.

use std::process::Command;
use std::time::{Duration, Instant};

use planpin_agents::version::Version;
use planpin_base::process::{Options, Running, Stopped};
use planpin_proto::Agent;

use super::finding::Finding;
use super::site::Site;

/// A client that runs on Node takes a second or two to start on a busy machine.
const PATIENCE: Duration = Duration::from_secs(5);

/// The version to set an agent up for.
pub struct Release {
    pub version: Version,
    /// What to tell the user. `None` for an agent that is not asked.
    pub finding: Option<Finding>,
}

impl Release {
    /// Runs the agent's program, if its version matters.
    pub fn ask(site: &Site, agent: Agent) -> Self {
        let Some(minimum) = planpin_agents::of(agent).setup().minimum else {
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
    let name = planpin_agents::of(agent).setup().launch.program;
    let path = site.find_program(name).ok_or_else(|| format!("`{name}` is not on PATH"))?;
    let mut command = Command::new(path);
    command.arg("--version");
    let options =
        Options { input: None, join_errors: false, max_output: 1 << 20, leave_nothing: false };
    let patience = crate::waits::limit("VERSION", PATIENCE);
    let finished = Running::start(command, options).map(|it| it.finish(Instant::now() + patience));
    let outcome = match finished {
        Ok(Ok(finished)) if finished.status.success() => {
            match Version::in_output(&String::from_utf8_lossy(&finished.output), agent) {
                Some(version) => return Ok(version),
                None => "printed none",
            }
        }
        Ok(Err(Stopped::Late)) => "took too long",
        _ => "failed",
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
    let hooks = planpin_agents::of(agent).hooks();
    let unknown: Vec<_> = hooks.iter().filter(|hook| hook.since > version).collect();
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
