//! Saves a compaction's summary, and the copy that `summary_in_project` asks for.

use std::io;
use std::path::Path;

use planpin_base::{files, private};
use planpin_core::session::{IndexKind, Row, SessionId};

use super::request::Request;
use crate::store::Store;

/// Where the copy goes, from the worktree's root.
const IN_PROJECT: &str = ".claude/last-compact-summary.md";

pub fn save(request: &Request, id: &SessionId, summary: &str) -> io::Result<()> {
    let store = &request.engine.store;
    let stored = store.add_summary(id, summary)?;
    store.add_to_index(request.now, Row::new(id, IndexKind::Summarised, request.place(), None))?;
    if request.config.summary_in_project {
        copy_into(&request.place().root, &stored)?;
    }
    Ok(())
}

/// A file that differs from the stored summary is another session's, or the user's, and stays.
pub fn delete_copy(store: &Store, id: &SessionId) -> io::Result<()> {
    let Some(stored) = store.latest_summary(id) else { return Ok(()) };
    let copy = store.session(id).state.client.root.join(IN_PROJECT);
    if copy.is_file() && std::fs::read(&copy).is_ok_and(|bytes| bytes == stored.text.as_bytes()) {
        files::remove(&copy)?;
    }
    Ok(())
}

fn copy_into(root: &Path, summary: &str) -> io::Result<()> {
    let copy = root.join(IN_PROJECT);
    let folder = copy.parent().unwrap_or(root);
    std::fs::create_dir_all(folder)?;
    // A link in the repository must not choose where this is written. The file itself is
    // replaced, never followed.
    if !files::canonical(folder)?.starts_with(root) {
        return Err(io::Error::other(format!("{} leads out of the project", folder.display())));
    }
    private::replace(&copy, summary.as_bytes())
}
