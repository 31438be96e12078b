//! `planpin install` and `planpin uninstall`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use planpin_base::text;
use planpin_proto::Agent;

use super::context::Context;
use super::{daemon, style};
use crate::install::{self, Options, Scope};

/// A working setup shows nothing on screen, which a new user takes for a fault.
const WHAT_NEXT: &str = "\nNext, run `planpin init` in a project.\nThe brief goes to the agent, not \
                         the screen; `planpin brief` prints it.";

/// Register the hooks with an agent, and start the daemon at login.
#[derive(clap::Args)]
pub struct Install {
    /// Set up no login service. The shim then starts the daemon on demand.
    #[arg(long)]
    no_service: bool,
    /// Leave out Claude Code's mod, or remove it. The hooks work without it.
    #[arg(long)]
    no_mod: bool,
    /// Make compaction instant: the handoff takes the place of the model's summary.
    #[arg(long, conflicts_with = "no_mod")]
    instant: bool,
    /// Use this project's local settings instead of your own.
    #[arg(long)]
    project: bool,
    /// The agent to register with.
    #[arg(long, default_value = Agent::default().name(), value_parser = agent(), ignore_case = true)]
    agent: Agent,
    /// Also set Claude Code's status line, unless you have your own.
    #[arg(long)]
    status_line: bool,
}

/// Remove the hooks, the mod, the status line and the login service. What is stored stays; see `forget`.
#[derive(clap::Args)]
pub struct Uninstall {
    /// Remove them from this project's local settings instead of your own.
    #[arg(long)]
    project: bool,
    /// Remove only this agent's hooks.
    #[arg(long, value_parser = agent(), ignore_case = true)]
    agent: Option<Agent>,
}

pub fn install(context: &Context, args: Install) -> Result<()> {
    let Install { no_service, no_mod, instant, project, agent, status_line } = args;
    if !no_service {
        daemon::stop_if_running(&context.engine.dirs)?;
    }
    let options = Options {
        agent,
        scope: scope(project),
        service: !no_service,
        status_line,
        with_mod: !no_mod,
        instant,
    };
    let mut lines = install::install(&context.site()?, &options)?;
    lines.push(WHAT_NEXT.to_owned());
    style::print(&text::inert(&lines.join("\n")))
}

pub fn uninstall(context: &Context, args: Uninstall) -> Result<()> {
    let mut lines = install::uninstall(&context.site()?, args.agent, scope(args.project))?;
    if args.agent.is_none() && daemon::stop_if_running(&context.engine.dirs)? {
        lines.push("Stopped the daemon.".to_owned());
    }
    style::print(&text::inert(&lines.join("\n")))
}

fn scope(project: bool) -> Scope {
    if project { Scope::Project } else { Scope::User }
}

pub fn agent() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.map(Agent::name))
        .try_map(|name| Agent::named(&name).ok_or("unknown agent"))
}
