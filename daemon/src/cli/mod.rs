//! The commands. Each has a file, whose `Args` doc comments are its help and `docs/commands.md`.

mod brief;
mod check;
mod context;
mod daemon;
mod doctor;
mod forget;
mod handoff;
mod init;
mod install;
mod internal;
mod log;
mod pin;
mod recall;
mod sessions;
mod start;
mod status;
mod story;
mod style;
mod summary;
mod use_plan;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::context::Context;

/// Hands a coding agent its plan, the repository's state and your own words back after every
/// compaction, /clear or handover.
#[derive(Parser)]
#[command(name = "planpin", version, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Install),
    Uninstall(install::Uninstall),
    Init(init::Args),
    /// Check the setup, and give the fix for each problem. Exits 1 if there is one.
    Doctor,
    Brief(brief::Args),
    Status(status::Args),
    Summary(summary::Args),
    Log(log::Args),
    Recall(recall::Args),
    Use(use_plan::Args),
    Pin(pin::Pin),
    Unpin(pin::Unpin),
    Check(check::Args),
    Start(start::Args),
    Handoff(handoff::Args),
    Forget(forget::Args),
    Serve(daemon::Serve),
    /// Stop the daemon. The next hook starts another.
    Stop,
    /// Print a shell's completion script.
    Completions {
        /// The shell to print it for.
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    // The shim's own calls skip the parser, which is slow to build and must not offer them.
    let result =
        internal::run(&arguments).unwrap_or_else(|| run(Cli::parse_from(arguments).command));
    result.unwrap_or_else(|error| {
        style::warn(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let here = Context::new;
    match command {
        Command::Doctor => return doctor::run(&here()?),
        Command::Check(args) => return check::run(&here()?, args),
        Command::Start(args) => return start::run(&here()?, args),
        Command::Install(args) => install::install(&here()?, args),
        Command::Uninstall(args) => install::uninstall(&here()?, args),
        Command::Init(args) => init::run(&here()?, args),
        Command::Brief(args) => brief::run(&here()?, args),
        Command::Status(args) => status::run(&here()?, args),
        Command::Summary(args) => summary::run(&here()?, args),
        Command::Log(args) => log::run(&here()?, args),
        Command::Recall(args) => recall::run(&here()?, args),
        Command::Use(args) => use_plan::run(&here()?, args),
        Command::Pin(args) => pin::pin(&here()?, args),
        Command::Unpin(args) => pin::unpin(&here()?, args),
        Command::Handoff(args) => handoff::run(&here()?, args),
        Command::Forget(args) => forget::run(&here()?, args),
        Command::Serve(args) => daemon::serve(args),
        Command::Stop => daemon::stop(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "planpin", &mut script);
            style::print(&String::from_utf8_lossy(&script))
        }
    }?;
    Ok(ExitCode::SUCCESS)
}
