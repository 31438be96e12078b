//! Naming the operation that git is in the middle of, from the files it leaves in its folder.

use std::path::Path;

use planpin_base::text;

use crate::small_files::read_small;

/// A branch name longer than this is cut.
const MAX_NAME: usize = 200;

/// `has_ref` answers for the marks that git keeps as references, which may be in a reftable.
pub fn in_progress(git_dir: &Path, has_ref: impl Fn(&str) -> bool) -> Option<String> {
    let next_step = read_small(&git_dir.join("sequencer/todo")).unwrap_or_default();
    Some(if git_dir.join("rebase-apply/applying").exists() {
        "am".into()
    } else if git_dir.join("rebase-apply").exists() {
        rebase(&git_dir.join("rebase-apply"), "next", "last")
    } else if git_dir.join("rebase-merge").exists() {
        rebase(&git_dir.join("rebase-merge"), "msgnum", "end")
    } else if git_dir.join("MERGE_HEAD").exists() {
        "merge".into()
    } else if next_step.starts_with(b"pick") || has_ref("CHERRY_PICK_HEAD") {
        "cherry-pick".into()
    } else if next_step.starts_with(b"revert") || has_ref("REVERT_HEAD") {
        "revert".into()
    } else if git_dir.join("BISECT_LOG").exists() {
        "bisect".into()
    } else {
        return None;
    })
}

fn rebase(folder: &Path, step_file: &str, steps_file: &str) -> String {
    let mut words = String::from("rebase");
    if let Some(branch) = read_line(folder, "head-name").strip_prefix("refs/heads/") {
        words += &format!(" of {branch}");
    }
    if let Ok(step) = read_line(folder, step_file).parse::<u32>()
        && let Ok(steps) = read_line(folder, steps_file).parse::<u32>()
    {
        words += &format!(" (step {step} of {steps})");
    }
    words
}

fn read_line(folder: &Path, name: &str) -> String {
    let content = read_small(&folder.join(name)).unwrap_or_default();
    text::line(&String::from_utf8_lossy(&content), MAX_NAME)
}
