//! Whether the state folder, the config and the plan can be used.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use planpin_base::private;
use planpin_core::plans;
use planpin_core::session::Origin;
use planpin_proto::vars;

use crate::app::init;
use crate::app::request::Request;
use crate::install::Finding;

/// More than a filesystem keeps in an inode, so that writing it needs free space.
const PROBE: [u8; 8192] = [0; 8192];

pub fn state_folder(request: &Request, findings: &mut Vec<Finding>) {
    let state = &request.engine.dirs.state;
    let inside = fs::read_dir(state).into_iter().flatten().flatten().map(|entry| entry.path());
    for folder in std::iter::once(state.clone()).chain(inside.filter(|path| path.is_dir())) {
        if let Err(error) = try_writing(&folder) {
            findings.push(Finding::problem(
                format!("Nothing can be saved in {}: {error}.", folder.display()),
                "Free some space there, or make it a folder that you can write to.",
            ));
            return;
        }
    }
    findings.push(Finding::ok(format!("The state folder can be written: {}.", state.display())));
}

fn try_writing(folder: &Path) -> io::Result<()> {
    let path = folder.join(format!(".doctor-{}", std::process::id()));
    let written = private::open_for_append(&path)?.write_all(&PROBE);
    written.and(fs::remove_file(&path))
}

pub fn config(request: &Request, findings: &mut Vec<Finding>) {
    let file = request.engine.dirs.config_file();
    match &request.settings.problem {
        Some(problem) => findings.push(Finding::problem(
            problem,
            "Correct that line; docs/config.md lists the settings.",
        )),
        None if file.exists() => {
            findings.push(Finding::ok(format!("The config is valid: {}.", file.display())))
        }
        None => findings.push(Finding::ok(format!(
            "The defaults apply, since there is no {}.",
            file.display()
        ))),
    }
    for folder in request.settings.project_folders().filter(|folder| !folder.is_dir()) {
        findings.push(Finding::note(format!(
            "The config has a table for {}, which is not a folder.",
            folder.display()
        )));
    }
    if let Some(cause) = request.why_off() {
        findings.push(Finding::note(format!("planpin is switched off here: {cause}.")));
    }
    if vars::switch("PLANPIN_DISABLE") {
        findings.push(Finding::note("planpin is switched off in this shell, by PLANPIN_DISABLE."));
    }
}

pub fn plan(request: &Request, findings: &mut Vec<Finding>) {
    let selection = plans::current(&request.context(), None).unwrap_or_default();
    match &selection.plan {
        None if !selection.notes.is_empty() => {}
        None => findings.push(Finding::note("No plan was found here; `planpin init` creates one.")),
        Some(plan) => {
            let path = request.place().show(&plan.path);
            match plans::read(&request.context(), plan) {
                Ok(_) => findings
                    .push(Finding::ok(format!("The plan is {path}, {}.", plan.origin.reason()))),
                Err(why) => {
                    let other = match plan.origin {
                        Origin::Variable => "correct PLANPIN_PLAN",
                        _ => "choose another with `planpin use FILE`",
                    };
                    let fix = format!("Make it a regular file in the project, or {other}.");
                    findings.push(Finding::problem(
                        format!("The plan, {path}, is not read: {why}."),
                        fix,
                    ));
                }
            }
        }
    }
    if let Some(plan) = selection.plan.or(selection.dormant) {
        findings.extend(init::protection(request.place(), &plan.path).map(Finding::note));
    }
    findings.extend(selection.notes.iter().map(Finding::note));
}
