//! What a file's place says about whether it is a plan.

use std::path::Path;

use super::conventions;
use crate::context::Context;

/// Folders whose files are examples or other people's, whatever they are called.
const NOT_OURS: [&str; 8] = [
    "archive",
    "examples",
    "fixtures",
    "node_modules",
    "samples",
    "templates",
    "testdata",
    "vendor",
];

/// What its place says about a file that a session writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    /// A search from the session's folder looks there, or plans are usually kept there.
    Plan,
    /// It has a plan's name in some other folder, where `plan.md` may as well be a price list.
    Namesake,
    /// It is among examples, other people's files or a tool's own.
    Foreign,
    Other,
}

impl Location {
    /// `None` unless both the file and the session's folder are under `root`.
    pub fn in_root(cx: &Context, root: &Path, file: &Path) -> Option<Self> {
        let cwd = cx.place.cwd.strip_prefix(root).ok()?;
        Some(Self::of(file.strip_prefix(root).ok()?, cwd, &cx.config.plan.names))
    }

    /// `file` and the session's folder, `cwd`, are relative to the root.
    fn of(file: &Path, cwd: &Path, names: &[String]) -> Self {
        let file = lowercase_parts(file);
        let cwd = lowercase_parts(cwd);
        let mut usual = conventions::written_patterns().filter_map(|place| folder_of(&file, place));
        if is_document(&file) && usual.any(|folder| is_ours(folder, &cwd)) {
            return Self::Plan;
        }
        let folder = &file[..file.len().saturating_sub(1)];
        let mut location = if is_ours(folder, &cwd) { Self::Other } else { Self::Foreign };
        for folder in names.iter().filter_map(|name| folder_of(&file, name)) {
            if cwd.starts_with(folder) {
                return Self::Plan;
            }
            if is_ours(folder, &cwd) {
                location = Self::Namesake;
            }
        }
        location
    }
}

fn is_document(file: &[String]) -> bool {
    file.last().is_some_and(|name| conventions::may_be_plan(name))
}

fn is_ours(folder: &[String], cwd: &[String]) -> bool {
    cwd.starts_with(folder) || !folder.iter().any(|name| is_foreign(name))
}

fn is_foreign(name: &str) -> bool {
    name.starts_with('.') || NOT_OURS.contains(&name)
}

fn lowercase_parts(path: &Path) -> Vec<String> {
    path.iter().map(|part| part.to_string_lossy().to_lowercase()).collect()
}

/// What comes before `pattern`, if `file` ends with it.
fn folder_of<'a>(file: &'a [String], pattern: &str) -> Option<&'a [String]> {
    let wanted: Vec<_> = pattern.trim().trim_start_matches("./").split('/').collect();
    let (folder, end) = file.split_at(file.len().checked_sub(wanted.len())?);
    wanted
        .iter()
        .zip(end)
        .all(|(a, b)| conventions::matches(&a.to_lowercase(), b))
        .then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::PlanConfig;

    #[test]
    fn plans_are_known_by_where_they_are_written() {
        let check = |expected, paths: &[&str]| {
            for path in paths {
                let names = PlanConfig::default().names;
                assert_eq!(
                    Location::of(path.as_ref(), "web/src".as_ref(), &names),
                    expected,
                    "{path}"
                );
            }
        };
        check(
            Location::Plan,
            &["plan.md", "web/.claude/PLAN.md", "docs/plans/2026-01-01-export.md"],
        );
        check(Location::Plan, &["specs/001-export/tasks.md", ".kiro/specs/export/tasks.md"]);
        check(Location::Plan, &["openspec/changes/add-export/tasks.md"]);
        check(Location::Namesake, &["api/PLAN.md", "api/.claude/PLAN.md", "docs/billing/plan.md"]);
        check(Location::Other, &["STATE.md", "tasks.md", "specs/1/spec.md", "docs/plans/a.png"]);
        check(Location::Other, &["docs/plans/README.md"]);
        check(
            Location::Foreign,
            &[".claude/commands/plan.md", "tests/fixtures/PLAN.md", "vendor/x/docs/plans/a.md"],
        );
    }
}
