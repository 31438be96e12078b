//! Naming the operation that git is in the middle of, from the files it leaves in its folder.

use std::path::Path;

use super::read_small;
use planpin_base::text;

/// A branch name longer than this is cut.
const MAX_NAME: usize = 200;

/// `has_ref` answers for the marks that git keeps as references, which may be in a reftable.
pub fn in_progress(git_dir: &Path, has_ref: impl Fn(&str) -> bool) -> Option<String> {
    let exists = |name: &str| git_dir.join(name).exists();
    let next_step = read_small(&git_dir.join("sequencer/todo")).unwrap_or_default();
    Some(if exists("rebase-apply/applying") {
        "am".into()
    } else if exists("rebase-apply") {
        rebase(&git_dir.join("rebase-apply"), "next", "last")
    } else if exists("rebase-merge") {
        rebase(&git_dir.join("rebase-merge"), "msgnum", "end")
    } else if exists("MERGE_HEAD") {
        "merge".into()
    } else if next_step.starts_with(b"pick") || has_ref("CHERRY_PICK_HEAD") {
        "cherry-pick".into()
    } else if next_step.starts_with(b"revert") || has_ref("REVERT_HEAD") {
        "revert".into()
    } else if exists("BISECT_LOG") {
        "bisect".into()
    } else {
        return None;
    })
}

fn rebase(folder: &Path, step_file: &str, steps_file: &str) -> String {
    let read = |name| {
        let content = read_small(&folder.join(name)).unwrap_or_default();
        text::line(&String::from_utf8_lossy(&content), MAX_NAME)
    };
    let mut words = String::from("rebase");
    if let Some(branch) = read("head-name").strip_prefix("refs/heads/") {
        words += &format!(" of {branch}");
    }
    if let (Ok(step), Ok(steps)) = (read(step_file).parse::<u32>(), read(steps_file).parse::<u32>())
    {
        words += &format!(" (step {step} of {steps})");
    }
    words
}
