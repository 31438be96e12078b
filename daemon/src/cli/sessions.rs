//! `planpin status --all`.

use std::path::Path;

use jiff::Timestamp;
use planpin_base::text;
use planpin_core::activity::Activity;

use super::style::{self, BOLD, DIM, GOOD, WARN, paint};
use crate::app::reports::{SessionOverview, SessionsReport, Standing};

const TITLE_UNITS: usize = 100;
const NAME_UNITS: usize = 60;

pub fn render(report: &SessionsReport, home: &Path) -> String {
    if report.sessions.is_empty() && report.earlier == 0 {
        return "No session is on record; `planpin doctor` checks the hooks.".to_owned();
    }
    let id_width = report.sessions.iter().map(|it| it.short_id.len()).max().unwrap_or(0);
    let indent = " ".repeat(id_width + 2);
    let mut out = String::new();
    for session in &report.sessions {
        let colour = match session.standing.state {
            Activity::Working => GOOD,
            Activity::Waiting => WARN,
            Activity::Ended | Activity::Silent | Activity::Unknown => DIM,
        };
        let columns = format!(
            "{}  {}  {:8}  ",
            paint(BOLD, format!("{:id_width$}", session.short_id)),
            paint(colour, format!("{:7}", session.standing.state.name())),
            text::line(&session.agent, 8),
        );
        let title = match &session.title {
            Some(title) => text::line(title, TITLE_UNITS),
            None => paint(DIM, "no request is stored"),
        };
        out += &style::row(&columns, &title);
        out += &style::row(&indent, &place(&session.standing, home));
        out += &style::row(&indent, &paint(DIM, figures(session).join(", ")));
    }
    if report.earlier > 0 {
        let earlier = text::count(report.earlier, "earlier session");
        out += &paint(DIM, format!("{earlier} not shown; raise --limit."));
    }
    out
}

/// The session's worktree and branch.
pub fn place(standing: &Standing, home: &Path) -> String {
    let root = match Path::new(&standing.root).strip_prefix(home) {
        Ok(rest) => Path::new("~").join(rest).display().to_string(),
        Err(_) => standing.root.clone(),
    };
    let root = text::line(&root, usize::MAX);
    match &standing.branch {
        Some(branch) => format!("{root} on {}", text::line(branch, NAME_UNITS)),
        None => root,
    }
}

fn figures(session: &SessionOverview) -> Vec<String> {
    let mut figures = Vec::new();
    if let Some(at) = session.standing.last_active {
        figures.push(format!("active {}", style::ago(at)));
    }
    if let Some(progress) = session.progress {
        figures.push(format!("{} of {} done", progress.done, text::count(progress.total, "step")));
    }
    if let Some(tokens) = session.context_tokens {
        figures.push(format!("{} tokens", text::thousands(tokens)));
    }
    if let Some(at) = session.cache_expires_at {
        figures.push(match at.duration_since(Timestamp::now()).as_secs() {
            left @ 1.. => format!("cache expires in {}", text::span(left)),
            _ => "cache expired".to_owned(),
        });
    }
    figures
}
