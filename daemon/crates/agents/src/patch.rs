//! The `apply_patch` format, which is all that some models edit through.

use std::path::PathBuf;

const HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub struct FileChange<'a> {
    pub path: &'a str,
    pub lines: String,
}

/// Each file that the patch changes. One that it moves is given under both names.
pub fn changes(patch: &str) -> Vec<FileChange<'_>> {
    let mut changes = Vec::new();
    for line in patch.lines() {
        if let Some(path) = path_named(line) {
            changes.push(FileChange { path, lines: String::new() });
        } else if line.starts_with(['+', '-'])
            && let Some(change) = changes.last_mut()
        {
            change.lines.extend([line, "\n"]);
        }
    }
    changes
}

/// Of a patch's files, only a plan matters to a hook. One that is named like a plan comes first.
pub fn markdown_file(patch: &str) -> Option<PathBuf> {
    let paths = patch.lines().filter_map(path_named);
    let markdown = paths.filter(|path| path.to_lowercase().ends_with(".md"));
    markdown.min_by_key(|path| !path.to_lowercase().contains("plan")).map(PathBuf::from)
}

fn path_named(line: &str) -> Option<&str> {
    HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim)
}
