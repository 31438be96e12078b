//! The snapshot's part of a brief. What could not be read is called unknown, never clean.

use std::fmt::Write;

use planpin_base::redact::redact;
use planpin_base::snapshot::{Changes, Divergence, Head, Snapshot};
use planpin_base::text::{self, units};

use crate::place::Place;
use crate::sources::Member;

const BLOCK: &str = "git";
/// A subject past git's usual 72 columns is rarely worth more tokens than this.
const SUBJECT_UNITS: usize = 100;
/// What a subject is cut to before any uncommitted path is left out.
const SHORT_SUBJECT_UNITS: usize = 40;
/// Room for a rename between deep folders. One absurd path must not crowd out the others.
const PATH_UNITS: usize = 400;
/// For a branch name, an operation or a reason.
const PHRASE_UNITS: usize = 120;
/// For one repository among several.
const MEMBER_UNITS: usize = 200;

pub struct GitPart<'a> {
    pub snapshot: &'a Snapshot,
    /// The worktree's root, if the reader is in another folder.
    pub root: Option<String>,
}

impl<'a> GitPart<'a> {
    pub fn new(place: &Place, snapshot: &'a Snapshot) -> Self {
        Self { snapshot, root: (place.cwd != place.root).then(|| place.show(&place.root)) }
    }

    /// The part within `room` units, or nothing if not even the branch fits.
    pub fn render(&self, room: usize) -> String {
        let listed = self.snapshot.changes.known().map_or(0, |changes| changes.lines.len());
        let shorter = (0..=listed).rev().map(|paths| (paths, SHORT_SUBJECT_UNITS));
        let layouts = [(listed, SUBJECT_UNITS)].into_iter().chain(shorter).chain([(0, 0)]);
        let mut blocks =
            layouts.map(|(paths, subject)| text::block(BLOCK, &self.body(paths, subject)));
        blocks.find(|block| units(block) <= room).unwrap_or_default()
    }

    /// Everything, without a block around it.
    pub fn plain(&self) -> String {
        text::inert(self.body(usize::MAX, SUBJECT_UNITS).trim_end()).into_owned()
    }

    /// The branch and how it stands to its upstream, in one line.
    fn branch(&self) -> String {
        let head = match self.snapshot.head.known() {
            Ok(Head::Branch { name }) => phrase(name),
            Ok(Head::Unborn { name }) => format!("{} (no commits yet)", phrase(name)),
            Ok(Head::Detached { id }) => format!("none (HEAD is detached at {id})"),
            Err(why) => unknown(why),
        };
        let Some(upstream) = &self.snapshot.upstream else { return head };
        let name = phrase(&upstream.name);
        match &upstream.divergence {
            Divergence::Counted { ahead: 0, behind: 0 } => format!("{head}, level with {name}"),
            Divergence::Counted { ahead, behind } => {
                format!("{head}, {ahead} ahead and {behind} behind {name}")
            }
            Divergence::Gone => format!("{head}; its upstream, {name}, is gone"),
            Divergence::Unknown { reason } => {
                format!("{head}; ahead and behind {name}: {}", unknown(reason))
            }
        }
    }

    /// The branch, the count of uncommitted paths and any operation, in one line.
    pub fn summary(&self) -> String {
        let mut line = self.branch();
        line += &match self.snapshot.changes.known() {
            Ok(changes) if changes.total == 0 => "; clean".to_owned(),
            Ok(changes) => format!("; {}", text::count(changes.total, "uncommitted path")),
            Err(_) => "; uncommitted paths unknown".to_owned(),
        };
        if let Some(operation) = &self.snapshot.operation {
            line += &format!("; {} in progress", phrase(operation));
        }
        line
    }

    fn body(&self, paths: usize, subject_units: usize) -> String {
        let snapshot = self.snapshot;
        if let (Err(why), Err(_), Err(_)) =
            (snapshot.head.known(), snapshot.changes.known(), snapshot.commits.known())
        {
            return format!("Branch, uncommitted paths and commits: {}", unknown(why));
        }
        let mut body = format!("Branch: {}\n", self.branch());
        if let Some(operation) = &snapshot.operation {
            let _ = writeln!(body, "In progress: {}", phrase(operation));
        }
        match snapshot.changes.known() {
            Ok(changes) => self.write_changes(&mut body, changes, paths),
            Err(why) => body += &format!("Uncommitted: {}\n", unknown(why)),
        }
        match snapshot.commits.known() {
            Ok(commits) if commits.is_empty() || subject_units == 0 => {}
            Ok(commits) => {
                body += "Recent commits:\n";
                for commit in commits {
                    let subject = text::line(&commit.subject, subject_units);
                    let _ = writeln!(body, "{} {subject}", commit.id);
                }
            }
            Err(why) => body += &format!("Recent commits: {}\n", unknown(why)),
        }
        body
    }

    fn write_changes(&self, body: &mut String, changes: &Changes, paths: usize) {
        let shown = &changes.lines[..paths.min(changes.lines.len())];
        let total = text::count(changes.total, "path");
        let _ = match &self.root {
            _ if changes.total == 0 => writeln!(body, "Uncommitted: none (clean)"),
            _ if shown.is_empty() => writeln!(body, "Uncommitted: {total}"),
            Some(root) => writeln!(body, "Uncommitted ({total}, from {root}):"),
            None => writeln!(body, "Uncommitted ({total}):"),
        };
        for line in shown {
            let _ = writeln!(body, "{}", text::shorten(line, PATH_UNITS));
        }
        if !shown.is_empty() && changes.total > shown.len() {
            let _ = writeln!(
                body,
                "… and {} more",
                text::thousands((changes.total - shown.len()) as u64)
            );
        }
    }
}

/// One line for each repository in a folder of them. Empty if there are none.
pub fn members_block(place: &Place, members: &[Member]) -> String {
    if members.is_empty() {
        return String::new();
    }
    let mut body = "Repositories in this folder, each with its branch:".to_owned();
    for member in members {
        let state = GitPart { snapshot: &member.snapshot, root: None }.summary();
        body.push('\n');
        body += &text::shorten(&format!("{}: {state}", place.show(&member.root)), MEMBER_UNITS);
    }
    text::block(BLOCK, &body)
}

fn phrase(text: &str) -> String {
    text::line(&redact(text), PHRASE_UNITS)
}

fn unknown(why: &str) -> String {
    format!("unknown ({})", phrase(why))
}
