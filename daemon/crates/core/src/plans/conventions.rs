//! Where planning tools keep their plans, and how each says which one is active. All of it is data.
//!
//! Paths are from the project's root. `*` stands for any part of one name.

/// Where plans are kept, besides the configured names.
pub const PLACES: [&str; 10] = [
    // spec-kit
    "specs/*/tasks.md",
    // planning-with-files
    ".planning/*/task_plan.md",
    // GSD
    ".planning/phases/*/*-PLAN.md",
    "conductor/tracks/*/plan.md",
    "openspec/changes/*/tasks.md",
    ".kiro/specs/*/tasks.md",
    "docs/superpowers/plans/*.md",
    "docs/plans/*.md",
    // ExecPlans
    ".agent/plans/*.md",
    ".cursor/plans/*.plan.md",
];

/// A file here is a plan if a session writes it or a pointer leads to it, and is not looked for.
const OTHER_PLACES: [&str; 2] = ["specs/*/plan.md", "docs/plans/*/plan.md"];

/// Files that describe a folder of plans, rather than being one.
const NOT_PLANS: [&str; 6] =
    ["readme.md", "index.md", "template.md", "claude.md", "agents.md", "plans.md"];

/// The ways in which a tool names its active plan, the surest first.
pub const POINTERS: [Pointer; 6] = [
    Pointer {
        source: Source::File(
            ".specify/feature.json",
            &[Pick { after: &["\"feature_directory\"", ":", "\""], until: "\"", within: &[] }],
        ),
        plans: &["{}/tasks.md", "{}/plan.md"],
    },
    Pointer {
        source: Source::Variable("SPECIFY_FEATURE"),
        plans: &["specs/{}/tasks.md", "specs/{}/plan.md"],
    },
    Pointer { source: Source::Variable("PLAN_ID"), plans: &[".planning/{}/task_plan.md"] },
    Pointer {
        source: Source::File(
            ".planning/.active_plan",
            &[Pick { after: &[], until: "\r\n", within: &[] }],
        ),
        plans: &[".planning/{}/task_plan.md"],
    },
    Pointer {
        source: Source::File(
            "conductor/tracks.md",
            &[Pick {
                after: &["[~]", "tracks/"],
                until: "/)] \r\n",
                within: &["[ ]", "[x]", "[X]"],
            }],
        ),
        plans: &["conductor/tracks/{}/plan.md"],
    },
    Pointer {
        source: Source::Branch { if_present: "specs" },
        plans: &["specs/{}/tasks.md", "specs/{}/plan.md"],
    },
];

/// Pointers in a file that is itself the plan, to the detailed plan of its current step.
pub const COMPANIONS: [Pointer; 1] = [Pointer {
    source: Source::File(
        ".planning/STATE.md",
        &[
            Pick { after: &["## Current Position", "Phase:"], until: " (\r\n", within: &["\n#"] },
            Pick { after: &["## Current Position", "Plan:"], until: " (\r\n", within: &["\n#"] },
        ],
    ),
    plans: &[".planning/phases/{00}-*/*-{00}-PLAN.md"],
}];

pub struct Pointer {
    pub source: Source,
    /// The first of these that exists is the plan. Each `{}` takes the source's next value, and
    /// `{00}` takes it as a number of two digits.
    pub plans: &'static [&'static str],
}

pub enum Source {
    File(&'static str, &'static [Pick]),
    Variable(&'static str),
    /// The last part of the branch's name, in a project that has this folder.
    Branch {
        if_present: &'static str,
    },
}

/// Finds one value in a file's text.
pub struct Pick {
    /// The value follows these texts, in this order.
    pub after: &'static [&'static str],
    /// It ends at any of these characters.
    pub until: &'static str,
    /// Any of these texts ends the entry that the first of `after` begins.
    pub within: &'static [&'static str],
}

impl Pick {
    /// The value, unless the text gives none or several.
    pub fn from<'a>(&self, text: &'a str) -> Option<&'a str> {
        let Some((first, rest)) = self.after.split_first() else { return self.in_entry(text, &[]) };
        let mut values = text.split(first).skip(1).filter_map(|entry| self.in_entry(entry, rest));
        let value = values.next()?;
        values.all(|other| other == value).then_some(value)
    }

    fn in_entry<'a>(&self, mut entry: &'a str, markers: &[&str]) -> Option<&'a str> {
        for end in self.within {
            entry = entry.split(end).next()?;
        }
        for marker in markers {
            entry = entry.split_once(marker)?.1;
        }
        let entry = entry.trim_start_matches(|c: char| c.is_whitespace() || c == '*');
        let value = entry.split(|c| self.until.contains(c)).next()?.trim_end();
        (!value.is_empty()).then_some(value)
    }
}

/// Every place at which a file that a session writes counts as its plan.
pub fn written_patterns() -> impl Iterator<Item = &'static str> {
    PLACES.into_iter().chain(OTHER_PLACES)
}

pub fn may_be_plan(file_name: &str) -> bool {
    file_name.ends_with(".md") && !NOT_PLANS.iter().any(|name| name.eq_ignore_ascii_case(file_name))
}

/// Whether `name` fits one part of a pattern.
pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked<'a>(pointer: &Pointer, text: &'a str) -> Vec<Option<&'a str>> {
        let Source::File(_, picks) = pointer.source else { panic!("it reads no file") };
        picks.iter().map(|pick| pick.from(text)).collect()
    }

    #[test]
    fn a_pointer_is_read_however_it_is_spaced() {
        let json = "{\r\n  \"feature_directory\" : \"specs/002-export\"\r\n}";
        assert_eq!(picked(&POINTERS[0], json), [Some("specs/002-export")]);
        assert_eq!(picked(&POINTERS[3], "\n 2026-01-02-export \r\n"), [Some("2026-01-02-export")]);
        let state =
            "## Current Position\n\n**Phase:** 3 of 8 (Export)\nPlan: 2 of 5\n\n## Log\nPhase: 1";
        assert_eq!(picked(&COMPANIONS[0], state), [Some("3"), Some("2")]);
    }

    #[test]
    fn only_one_track_in_progress_is_a_pointer() {
        let legend = "[~] means in progress\n- [x] Old\n*Link: [x](./tracks/old/)*\n";
        let active = "- [~] **Track: Export**\n*Link: [./tracks/export/](./tracks/export/)*\n";
        let other = "## [~] Import [plan](conductor/tracks/import)\n";
        assert_eq!(picked(&POINTERS[4], legend), [None]);
        assert_eq!(picked(&POINTERS[4], &[legend, active].concat()), [Some("export")]);
        assert_eq!(picked(&POINTERS[4], &[active, other].concat()), [None]);
    }
}
