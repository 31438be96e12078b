//! The line of a brief that names the files which the plan says to read first.

use std::path::{Component, Path};

use planpin_base::text;
use planpin_plan::Plan;

use crate::context::Context;
use crate::session::PlanRef;
use crate::sources::EntryKind;

/// A longer list is a reading programme, and the plan itself has the rest.
const LINE_UNITS: usize = 560;
/// One listed path may take no more of that than this.
const PATH_UNITS: usize = 160;

pub fn note(cx: &Context, reference: &PlanRef, plan: &Plan) -> Option<String> {
    let listed = plan.read_first();
    if listed.is_empty() || plan.is_finished() {
        return None;
    }
    // In a submodule or another repository, the list is still about the plan's own project.
    let root = if reference.repo == cx.place.repo { &cx.place.root } else { &reference.root };
    let mut line = "The plan lists these to read first".to_owned();
    if *root != cx.place.cwd {
        line += &text::line(&format!(", in {}", root.display()), LINE_UNITS / 4);
    }
    line.push(':');
    for (named, file) in listed.iter().enumerate() {
        let entry = format!(" {},", describe(cx, file, root, &reference.path));
        if text::units(&line) + text::units(&entry) > LINE_UNITS {
            return Some(format!("{line} and {} more.", listed.len() - named));
        }
        line += &entry;
    }
    Some(format!("{}.", line.trim_end_matches(',')))
}

/// A listed file's path from the root, and its size. Nothing is told of a file outside the project,
/// so that a plan cannot probe for one.
fn describe(cx: &Context, listed: &str, root: &Path, plan: &Path) -> String {
    let mut bases = [root].into_iter().chain(plan.parent());
    let Some(real) = bases.find_map(|base| cx.files.canonical(&base.join(listed)).ok()) else {
        return entry(
            listed,
            if leaves_project(listed) { "not in the project" } else { "missing" },
        );
    };
    let Ok(from_root) = real.strip_prefix(root) else { return entry(listed, "not in the project") };
    let about = match cx.files.entry(&real) {
        Ok(found) if found.kind == EntryKind::Folder => "folder".to_owned(),
        Ok(found) => text::size(found.stamp.size),
        Err(_) => "missing".to_owned(),
    };
    if cx.files.exists(&root.join(listed)) {
        entry(listed, &about)
    } else {
        entry(&from_root.to_string_lossy(), &about)
    }
}

fn entry(path: &str, about: &str) -> String {
    format!("{} ({about})", text::line(path, PATH_UNITS))
}

fn leaves_project(listed: &str) -> bool {
    let mut parts = Path::new(listed).components();
    listed.starts_with('~')
        || parts.any(|part| matches!(part, Component::RootDir | Component::ParentDir))
}
