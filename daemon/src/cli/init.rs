//! `planpin init`.

use std::path::PathBuf;

use anyhow::Result;
use planpin_base::{private, text};

use super::context::Context;
use super::style;
use crate::app::init;

/// Write a plan template, and ask the agent, in the project's instructions, to keep it current.
///
/// The lines go into the AGENTS.md, CLAUDE.md or GEMINI.md that is there. Nothing is overwritten.
#[derive(clap::Args)]
pub struct Args {
    /// Where to write the plan (default: PLAN.md at the root, unless there is a plan already).
    file: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    private::survive_size_limit();
    let request = context.request()?;
    let named = args.file.map(|file| context.cwd.join(file));
    let lines = init::prepare(&request, &context.site()?, named, context.asker(&request)?)?;
    style::print(&text::inert(&lines.join("\n")))
}
