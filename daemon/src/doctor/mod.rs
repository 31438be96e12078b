//! The checks behind `planpin doctor`: each part of the setup, and the fix for each problem.

mod activity;
mod programs;
mod workplace;

use planpin_core::config::CompactMode;

use crate::app::request::Request;
use crate::install::{self, Finding, Site};

pub fn examine(request: &Request, site: &Site) -> Vec<Finding> {
    let mut findings = install::inspect(site, request.config.compact.mode == CompactMode::Instant);
    findings.push(programs::shim(site));
    let health = programs::daemon(request, &mut findings);
    workplace::state_folder(request, &mut findings);
    workplace::config(request, &mut findings);
    workplace::plan(request, &mut findings);
    activity::last_hook(request, health.as_ref(), &mut findings);
    findings.extend(activity::last_brief(request));
    findings.extend(activity::last_mod(request));
    activity::jobs(request, &mut findings);
    findings
}
