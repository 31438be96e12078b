//! Follows the pointers and patterns of `conventions` to files.

use std::path::{Component, Path, PathBuf};

use super::conventions::{self, COMPANIONS, POINTERS, Pointer, Source};
use crate::context::Context;

/// Where a pattern leads.
#[derive(Default)]
pub struct Expansion {
    /// The paths that fit. One whose last part has no `*` may not exist.
    pub paths: Vec<PathBuf>,
    /// The folders that were listed, or that were not there to list.
    pub listed: Vec<PathBuf>,
}

/// The plan that a tool has marked as active in `folder`.
pub fn pointed_to(cx: &Context, folder: &Path) -> Option<PathBuf> {
    POINTERS.iter().find_map(|pointer| follow(cx, folder, pointer))
}

/// For a plan that points to the detailed plan of its current step, a line that names that.
pub fn companion_note(cx: &Context, plan: &Path) -> Option<String> {
    COMPANIONS.iter().find_map(|pointer| {
        let Source::File(name, _) = pointer.source else { return None };
        if !plan.ends_with(name) {
            return None;
        }
        let folder = plan.ancestors().nth(Path::new(name).components().count())?;
        let path = cx.place.show(&follow(cx, folder, pointer)?);
        Some(format!("The plan for its current position is {path}."))
    })
}

pub fn expand(cx: &Context, folder: &Path, pattern: &str) -> Expansion {
    let mut expansion = Expansion { paths: vec![folder.to_owned()], listed: Vec::new() };
    for part in pattern.split('/') {
        let mut deeper = Vec::new();
        for path in expansion.paths {
            if part.contains('*') {
                let names = cx.files.list(&path);
                let fitting = names.iter().filter(|name| conventions::matches(part, name));
                deeper.extend(fitting.map(|name| path.join(name)));
                expansion.listed.push(path);
            } else {
                deeper.push(path.join(part));
            }
        }
        expansion.paths = deeper;
    }
    expansion
}

fn follow(cx: &Context, folder: &Path, pointer: &Pointer) -> Option<PathBuf> {
    let values = values(cx, folder, &pointer.source)?;
    pointer.plans.iter().find_map(|template| {
        let mut paths = expand(cx, folder, &fill(template, &values)).paths;
        paths.retain(|path| cx.files.is_present(path));
        if paths.len() == 1 { paths.pop() } else { None }
    })
}

fn values(cx: &Context, folder: &Path, source: &Source) -> Option<Vec<String>> {
    let values = match source {
        Source::Variable(name) => vec![cx.vars.get(name)?.trim().to_owned()],
        Source::Branch { if_present } => {
            cx.files.stamp(&folder.join(if_present))?;
            vec![cx.git.branch()?.rsplit('/').next()?.to_owned()]
        }
        Source::File(name, picks) => {
            let text = cx.files.small_text(&folder.join(name))?;
            picks.iter().map(|pick| pick.from(&text).map(str::to_owned)).collect::<Option<_>>()?
        }
    };
    values.iter().map(|value| within(folder, value)).collect()
}

/// The value as a relative path. A repository writes its pointers, so one that leaves it is refused.
fn within(folder: &Path, value: &str) -> Option<String> {
    let path = Path::new(value);
    let mut names = Vec::new();
    for part in path.strip_prefix(folder).unwrap_or(path).components() {
        match part {
            Component::Normal(name) => names.push(name.to_str()?),
            Component::CurDir => {}
            _ => return None,
        }
    }
    (!names.is_empty() && !value.contains('*')).then(|| names.join("/"))
}

fn fill(template: &str, values: &[String]) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (piece, value) in pieces.zip(values) {
        let (digits, rest) = piece.split_once('}').unwrap_or_default();
        filled += &format!("{value:0>width$}{rest}", width = digits.len());
    }
    filled
}
