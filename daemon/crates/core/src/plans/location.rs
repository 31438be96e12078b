//! What a file's place says about whether it is a plan.

use std::path::Path;

/// Where spec-kit, Kiro, OpenSpec and `docs/plans` keep a plan. `*` is any one name.
const USUAL_PLACES: [&str; 6] = [
    "specs/*/plan.md",
    "specs/*/tasks.md",
    "openspec/changes/*/tasks.md",
    "docs/plans/*",
    "docs/plans/*/plan.md",
    "docs/superpowers/plans/*",
];
/// Files that describe a folder of plans, rather than being one.
const NOT_PLANS: [&str; 5] = ["readme.md", "index.md", "template.md", "claude.md", "agents.md"];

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
    Other,
}

impl Location {
    /// `file` and the session's folder, `cwd`, are relative to the root.
    pub fn of(file: &Path, cwd: &Path, names: &[String]) -> Self {
        let file = lowercase_parts(file);
        let cwd = lowercase_parts(cwd);
        let mut usual = USUAL_PLACES.iter().filter_map(|place| folder_of(&file, place));
        if is_document(&file) && usual.any(|folder| is_ours(folder, &cwd)) {
            return Self::Plan;
        }
        let mut location = Self::Other;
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
    file.last().is_some_and(|name| name.ends_with(".md") && !NOT_PLANS.contains(&name.as_str()))
}

fn is_ours(folder: &[String], cwd: &[String]) -> bool {
    cwd.starts_with(folder) || !folder.iter().any(|name| is_foreign(name))
}

fn is_foreign(name: &str) -> bool {
    (name.starts_with('.') && name != ".kiro") || NOT_OURS.contains(&name)
}

fn lowercase_parts(path: &Path) -> Vec<String> {
    path.iter().map(|part| part.to_string_lossy().to_lowercase()).collect()
}

/// What comes before `pattern`, if `file` ends with it.
fn folder_of<'a>(file: &'a [String], pattern: &str) -> Option<&'a [String]> {
    let wanted: Vec<_> = pattern.trim().trim_start_matches("./").split('/').collect();
    let (folder, end) = file.split_at(file.len().checked_sub(wanted.len())?);
    wanted.iter().zip(end).all(|(a, b)| *a == "*" || a.to_lowercase() == *b).then_some(folder)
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
        check(Location::Other, &["docs/plans/README.md", ".claude/commands/plan.md"]);
        check(Location::Other, &["tests/fixtures/PLAN.md", "vendor/x/docs/plans/a.md"]);
    }
}
