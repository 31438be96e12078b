//! `planpin status`.

use std::iter;

use anyhow::Result;
use planpin_base::text;
use planpin_core::brief::GitPart;
use planpin_plan::{Progress, State, Step};

use super::context::Context;
use super::sessions;
use super::style::{self, BOLD, DIM, GOOD, WARN, paint};
use crate::app::reports::{PlanStatus, Query, SessionStatus, StatusReport};

const BAR_CELLS: usize = 20;
/// The steps that are shown, from just before the first one that is not done.
const STEPS: usize = 8;
const STEPS_BEFORE: usize = 2;
const LINE_UNITS: usize = 88;

/// Show the plan's progress, the worktree's sessions, and what each way forward costs.
#[derive(clap::Args)]
pub struct Args {
    /// Show this session's plan and costs.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// List the recent sessions of every agent and worktree instead.
    #[arg(long, conflicts_with = "session")]
    all: bool,
    /// The most sessions to list (default 8, or 20 with --all).
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let query = Query { limit: args.limit, ..context.query(args.session) };
    if args.all {
        let home = &context.engine.dirs.home;
        return context.show(&query, args.json, |report| sessions::render(&report, home));
    }
    context.show(&query, args.json, render)
}

fn render(report: StatusReport) -> String {
    let mut about_plan = match (&report.plan, &report.plan_problem) {
        (Some(status), _) => plan(status, !report.tasks.is_empty()),
        (None, Some(problem)) => vec![paint(WARN, text::inert(problem))],
        (None, None) if report.has_dormant_plan => {
            vec!["none; `planpin use FILE` chooses one".to_owned()]
        }
        (None, None) => vec!["none; `planpin init` creates one".to_owned()],
    };
    about_plan.extend(report.notes.iter().map(|note| text::inert(note).into_owned()));
    let id_width = report.sessions.iter().map(|it| it.short_id.len()).fold(8, usize::max);
    let mut about_sessions: Vec<_> =
        report.sessions.iter().map(|it| session(it, id_width)).collect();
    if let more @ 1.. = report.session_count.saturating_sub(report.sessions.len()) {
        about_sessions.push(paint(DIM, format!("and {} earlier", text::thousands(more as u64))));
    }
    let about_cost = report.cost.iter().flat_map(|cost| {
        let cache = if cost.outlook.cache_warm { "warm" } else { "expired" };
        let (id, model) = (&cost.short_id, text::line(&cost.model, LINE_UNITS));
        let (tokens, idle) =
            (text::thousands(cost.outlook.sizes.context), text::span(cost.idle_secs));
        let about = format!("{id}: {tokens} tokens on {model}, idle {idle}, cache {cache}");
        let table = text::inert(&cost.outlook.table()).into_owned();
        [about].into_iter().chain(table.lines().map(str::to_owned)).collect::<Vec<_>>()
    });
    let off = report.off_because.map(|cause| paint(WARN, format!("off here: {cause}")));
    let outside_git = || format!("{} is not in a repository", text::inert(&report.root));
    let sections =
        [
            ("planpin", off.into_iter().collect()),
            ("Plan", about_plan),
            ("Tasks", tasks(&report.tasks)),
            (
                "Git",
                vec![report.snapshot.as_ref().map_or_else(outside_git, |snapshot| {
                    GitPart { snapshot, root: None }.summary()
                })],
            ),
            ("Sessions", about_sessions),
            ("Cost", about_cost.collect()),
        ];
    sections.iter().map(|(label, lines)| section(label, lines)).collect()
}

fn section(label: &str, lines: &[String]) -> String {
    let labels = iter::once(label).chain(iter::repeat(""));
    let row =
        |(label, line): (&str, &String)| style::row(&paint(BOLD, format!("{label:10}")), line);
    labels.zip(lines).map(row).collect()
}

fn plan(plan: &PlanStatus, has_tasks: bool) -> Vec<String> {
    let mut lines = vec![format!(
        "{} {}",
        plan.path,
        paint(DIM, format!("(changed {})", style::ago(plan.changed_at)))
    )];
    let labelled = |label: &str, text: &String| format!("{label} {}", text::line(text, LINE_UNITS));
    lines.extend(plan.goal.iter().map(|goal| labelled("Goal:", goal)));
    lines.extend(plan.progress.map(bar));
    if plan.steps.is_empty() && !plan.finished && !has_tasks {
        lines.push(paint(DIM, "No steps were found; \"- [ ] step\" lines always count."));
    }
    if !plan.finished {
        lines.extend(step_lines(&plan.steps));
    }
    let label = format!("{}:", plan.next_caption);
    lines.extend(plan.next.iter().map(|next| labelled(&label, next)));
    lines.extend(plan.finished.then(|| paint(GOOD, "Finished.")));
    lines.extend(
        plan.stale.iter().map(|evidence| paint(WARN, format!("May be stale: {evidence}."))),
    );
    lines
}

fn step_lines(steps: &[Step]) -> Vec<String> {
    let mut lines = Vec::new();
    for step in around_the_work(steps) {
        let (style, mark) = match step.state {
            State::Done => (GOOD, "[x]"),
            State::Active => (WARN, "[>]"),
            State::Open => (BOLD, "[ ]"),
            State::Blocked => (style::BAD, "[!]"),
            State::Skipped => (DIM, "[-]"),
            State::Unmarked => (DIM, " · "),
        };
        let indent = "  ".repeat(step.depth.min(4));
        lines.push(format!(
            "{indent}{} {}",
            paint(style, mark),
            text::line(&step.text, LINE_UNITS - indent.len())
        ));
    }
    lines
}

fn tasks(tasks: &[Step]) -> Vec<String> {
    if tasks.is_empty() {
        return Vec::new();
    }
    let done = tasks.iter().filter(|task| task.state == State::Done).count();
    let mut lines = vec![bar(Progress { done, total: tasks.len() })];
    lines.extend(step_lines(tasks));
    lines
}

/// The first step left to do, the steps that enclose it, and its neighbours.
fn around_the_work(steps: &[Step]) -> impl Iterator<Item = &Step> {
    let has_open_part = |at: usize| {
        let mut parts = steps[at + 1..].iter().take_while(|part| part.depth > steps[at].depth);
        parts.any(|part| part.state.is_pending())
    };
    let current = (0..steps.len()).find(|&at| steps[at].state.is_pending() && !has_open_part(at));
    let (earlier, rest) = steps.split_at(current.unwrap_or(0).saturating_sub(STEPS_BEFORE));
    let mut depth = rest.first().map_or(0, |step| step.depth);
    let mut enclosing = Vec::new();
    for step in earlier.iter().rev() {
        if step.depth < depth {
            depth = step.depth;
            enclosing.push(step);
        }
    }
    enclosing.into_iter().rev().chain(rest.iter().take(STEPS))
}

fn bar(Progress { done, total }: Progress) -> String {
    let filled = (done * BAR_CELLS).checked_div(total).unwrap_or(0).min(BAR_CELLS);
    let (full, empty) = ("█".repeat(filled), "░".repeat(BAR_CELLS - filled));
    format!(
        "{}{} {done} of {} done",
        paint(GOOD, full),
        paint(DIM, empty),
        text::count(total, "step")
    )
}

fn session(session: &SessionStatus, id_width: usize) -> String {
    let when = session.last_active.map(style::ago).unwrap_or_default();
    let tokens = session.context_tokens.map(|tokens| format!("{} tokens", text::thousands(tokens)));
    let compactions =
        (session.compactions > 0).then(|| text::count(session.compactions, "compaction"));
    let details = [session.plan.clone(), compactions, session.ended.then(|| "ended".to_owned())];
    let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let (id, agent) = (&session.short_id, text::line(&session.agent, 8));
    format!("{id:id_width$}  {agent:6}  {when:>11}  {:>14}  {details}", tokens.unwrap_or_default())
        .trim_end()
        .to_owned()
}
