//! What `planpin init` writes in a project: the plan's template, and a section in its instructions.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use planpin_base::{files, text};
use planpin_core::place::Place;

use super::instructions::{self, Target};

const HEADING: &str = "Working state";

/// Says whether it was written. A file that exists is left as it is.
pub fn write_template(path: &Path) -> io::Result<bool> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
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

/// Returns a line that says what was done.
pub fn add_working_state(place: &Place, target: &Target, plan: &Path) -> Result<String> {
    let (root, path) = (&place.root, &target.path);
    let plan = plan.strip_prefix(root).unwrap_or(plan).to_string_lossy();
    let shown = place.show(path);
    let has_section = |file: &&PathBuf| instructions::read(file).lines().any(is_our_heading);
    if let Some(holder) = target.loaded.iter().find(has_section) {
        if holder == path {
            return Ok(format!("{shown} already has a \"{HEADING}\" section."));
        }
        let holder = place.show(holder);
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
