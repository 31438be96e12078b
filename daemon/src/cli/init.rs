//! `planpin init`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::{Context, install::site, style};
use crate::app::choose;
use crate::app::request::Request;
use crate::install::instructions::{self, Target};
use planpin_base::private;
use planpin_base::{files, text};
use planpin_core::plans;

const HEADING: &str = "Working state";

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
    let current = || plans::current(&request.context(), None).plan.map(|plan| plan.path);
    let named = args.file.map(|file| context.cwd.join(file));
    let path = named.or_else(current).unwrap_or_else(|| request.place().root.join("PLAN.md"));
    let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    ensure!(!is_folder, "{} is a folder; name a file, such as PLAN.md", path.display());
    let was_written =
        write_template(&path).with_context(|| format!("could not write {}", path.display()))?;
    let path = request.context().files.locate(&path);
    let shown = request.place().show(&path);
    let mut lines = vec![match was_written {
        true => format!("Wrote {shown}. Fill it in, or ask the agent to."),
        false => format!("{shown} exists, so it was left as it is."),
    }];
    if current().as_ref() != Some(&path) {
        // As with `planpin use`, an agent speaks only for its own session.
        choose::plan(&request, &path, context.asker(&request)?)?;
        lines.push("It is now this worktree's plan.".to_owned());
    }
    let site = site(context)?;
    let targets = instructions::targets(&site);
    for target in &targets {
        lines.push(add_working_state(&request, target, &path)?);
    }
    lines.extend(instructions::unreached(&site, &targets));
    lines.extend(protection(&request, &path).map(str::to_owned));
    style::print(&text::inert(&lines.join("\n")))
}

/// A warning for a plan that the agent will not be free to keep current.
pub fn protection(request: &Request, plan: &Path) -> Option<&'static str> {
    let is_protected =
        plan.strip_prefix(&request.place().root).ok()?.iter().any(|it| it == ".claude");
    is_protected.then_some(
        "Claude Code protects .claude/, so the agent's edits to this plan need your approval, \
         and fail in unattended runs. Moving it to PLAN.md at the root avoids that.",
    )
}

fn write_template(path: &Path) -> io::Result<bool> {
    path.parent().map(fs::create_dir_all).transpose()?;
    match create(path, planpin_plan::TEMPLATE) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        created => created.map(|()| true),
    }
}

/// Writes a new file whole, or leaves none.
fn create(path: &Path, content: &str) -> io::Result<()> {
    let written = write_through(&File::create_new(path)?, content);
    if written.is_err() {
        let _ = fs::remove_file(path);
    }
    written
}

/// Adds all of `addition` to a file, or none of it.
fn append(path: &Path, addition: &str) -> io::Result<()> {
    let file = OpenOptions::new().append(true).open(path)?;
    let length = file.metadata()?.len();
    let written = write_through(&file, addition);
    if written.is_err() {
        // Windows shortens only a file that is open for writing anywhere.
        let _ = OpenOptions::new().write(true).open(path).and_then(|file| file.set_len(length));
    }
    written
}

/// Some filesystems report a full disk only when the data is flushed.
fn write_through(mut file: &File, content: &str) -> io::Result<()> {
    file.write_all(content.as_bytes())?;
    file.sync_data()
}

fn add_working_state(request: &Request, target: &Target, plan: &Path) -> Result<String> {
    let (root, path) = (&request.place().root, &target.path);
    let plan = plan.strip_prefix(root).unwrap_or(plan).to_string_lossy();
    let shown = request.place().show(path);
    let has_section = |file: &&PathBuf| instructions::read(file).lines().any(is_our_heading);
    if let Some(holder) = target.loaded.iter().find(has_section) {
        if holder == path {
            return Ok(format!("{shown} already has a \"{HEADING}\" section."));
        }
        let holder = request.place().show(holder);
        return Ok(format!("{shown} needs no change: the section in {holder} is loaded with it."));
    }
    let lines = format!(
        "## {HEADING}\n\n\
         For a task of more than three steps, keep a plan in `{}`, unless planpin names another.\n\
         It is handed back to you when the conversation resets, so keep it true: tick each step as you\n\
         finish it, add every decision and rejected option with its reason under \"Decisions\", and\n\
         update \"Next\" before you stop. A smaller task needs no plan.\n",
        text::line(&plan, usize::MAX)
    );
    let is_ours = path.symlink_metadata().is_err()
        || files::canonical(path).is_ok_and(|it| it.starts_with(root) && it.is_file());
    let existing = match is_ours.then(|| fs::read_to_string(path)) {
        Some(Ok(existing)) => existing,
        Some(Err(error)) if error.kind() == ErrorKind::NotFound => String::new(),
        _ => {
            return Ok(format!(
                "{shown} is not a UTF-8 file in this project, so add this yourself:\n\n{lines}"
            ));
        }
    };
    let gap = match existing.chars().last() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    let addition = format!("{gap}{lines}")
        .replace('\n', if existing.contains("\r\n") { "\r\n" } else { "\n" });
    let written = if path.exists() { append(path, &addition) } else { create(path, &addition) };
    written.with_context(|| format!("could not write {shown}"))?;
    Ok(format!("Added a \"Working state\" section to {shown}."))
}

fn is_our_heading(line: &str) -> bool {
    let title = line.trim_start_matches(['\u{FEFF}', ' ']).strip_prefix('#');
    let title = title.map(|title| text::line(title.trim_matches(['#', ':', ' ']), usize::MAX));
    title.is_some_and(|title| title.eq_ignore_ascii_case(HEADING))
}
