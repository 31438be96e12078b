//! `planpin log`.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ZonedDateTime};
use planpin_base::text;
use planpin_core::cost;

use super::context::Context;
use super::style::{self, BOLD, DIM, WARN, paint};
use super::{sessions, story};
use crate::app::reports::{LogEntry, LogReport, Query, SessionLog};

const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const CHART_CELLS: usize = 48;

/// Report on each session: what was asked, its commits, checks, last reply, cost and timeline.
#[derive(clap::Args)]
pub struct Args {
    /// Only what happened since then: "8h", "2d", "today", "yesterday", "2026-05-01 18:00".
    #[arg(long, value_name = "WHEN", value_parser = |when: &str| since(when, &ZonedDateTime::now()))]
    since: Option<Timestamp>,
    /// Take the sessions of every worktree, not only this one.
    #[arg(long, conflicts_with = "session")]
    all: bool,
    /// Only this session.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The most sessions to show (default 10, or all with --since).
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let query = Query {
        since: args.since,
        all: args.all,
        limit: args.limit,
        ..context.query(args.session)
    };
    context.show(&query, args.json, |report: LogReport| match report.sessions.is_empty() {
        true => {
            let period = if query.since.is_some() { " since then" } else { "" };
            if query.all {
                return format!("Nothing is on record{period}.");
            }
            let here = context.here();
            format!("Nothing is on record for {here}{period}. --all looks in every worktree.")
        }
        false => render(report, &context.engine.dirs.home),
    })
}

fn since(when: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    let lowercase = when.trim().to_lowercase();
    let zoned = match lowercase.trim_end_matches("ago").trim_end() {
        "today" => now.start_of_day(),
        "yesterday" => now.yesterday().and_then(|day| day.start_of_day()),
        length => length.parse::<Span>().and_then(|span| now.checked_sub(span.abs())),
    };
    let local = || when.trim().parse::<DateTime>()?.to_zoned_datetime(now.time_zone().clone());
    let parsed =
        when.trim().parse().or_else(|_| zoned.or_else(|_| local()).map(|it| it.timestamp()));
    parsed.map_err(
        |_| "use a length such as 8h or 2d, today, yesterday, or a date such as 2026-05-01",
    )
}

fn render(report: LogReport, home: &Path) -> String {
    let mut out = String::new();
    if report.earlier > 0 {
        let earlier = text::count(report.earlier, "earlier session");
        let _ = writeln!(out, "{}\n", paint(DIM, format!("{earlier} not shown; raise --limit.")));
    }
    report.sessions.iter().for_each(|session| write_session(&mut out, session, home));
    let entries = || report.sessions.iter().flat_map(|session| &session.entries);
    let tally = |kind| text::count(entries().filter(|entry| entry.kind == kind).count(), kind);
    let usd = entries().filter_map(|entry| entry.usd).reduce(|sum, usd| sum + usd);
    let usd = usd.map(|usd| format!(" (about {})", cost::dollars(usd))).unwrap_or_default();
    let sessions = text::count(report.sessions.len(), "session");
    out + &format!(
        "{sessions}: {}{usd}, {}, {}.",
        tally("compaction"),
        tally("notice"),
        tally("block")
    )
}

fn write_session(out: &mut String, session: &SessionLog, home: &Path) {
    let _ =
        writeln!(out, "{BOLD}Session {}{BOLD:#} ({})", session.id, text::line(&session.agent, 20));
    if let Some(title) = session.story.as_ref().and_then(|story| story.title.as_ref()) {
        *out += &style::row("  ", &text::line(title, usize::MAX));
    }
    let (place, state) = (sessions::place(&session.standing, home), session.standing.state.name());
    *out += &style::row("  ", &format!("{place}, {state}"));
    *out += &story::render(session.story.as_ref(), session.cost);
    for LogEntry { at, kind, text, .. } in &session.entries {
        let style =
            if matches!(kind.as_str(), "notice" | "block" | "compaction") { WARN } else { BOLD };
        let (time, text) = (style::time(*at), text::inert(text));
        *out += &style::row(&format!("  {DIM}{time}{DIM:#}  {style}{kind:10}{style:#}  "), &text);
    }
    let sizes: Vec<_> = session.context.iter().map(|(_, tokens)| *tokens).collect();
    if let (Some(&peak), Some(&last)) = (sizes.iter().max(), sizes.last()) {
        let (line, peak, last) =
            (chart(&sizes, peak), text::thousands(peak), text::thousands(last));
        let columns = format!("  {:16}  {BOLD}{:10}{BOLD:#}  ", "", "context");
        *out += &style::row(&columns, &format!("{line}  peak {peak}, last {last} tokens"));
    }
    out.push('\n');
}

/// One cell for each run of replies, as high as the largest context in it.
fn chart(sizes: &[u64], peak: u64) -> String {
    let level = |run: &[u64]| {
        let share = run.iter().max().map_or(0.0, |&size| size as f64 / peak.max(1) as f64);
        LEVELS[(share * (LEVELS.len() - 1) as f64).round() as usize]
    };
    sizes.chunks(sizes.len().div_ceil(CHART_CELLS)).map(level).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_takes_lengths_words_and_dates() {
        let now: ZonedDateTime = "2026-05-02T09:00+02:00[+02:00]".parse().unwrap();
        let at = |when| since(when, &now).map(|at| at.to_string());
        assert_eq!(at("8h").unwrap(), "2026-05-01T23:00:00Z");
        assert_eq!(at("2 Days ago").unwrap(), "2026-04-30T07:00:00Z");
        assert_eq!(at("Yesterday").unwrap(), "2026-04-30T22:00:00Z");
        assert_eq!(at("2026-05-01").unwrap(), "2026-04-30T22:00:00Z");
        assert_eq!(at("2026-05-01T18:00:00Z").unwrap(), "2026-05-01T18:00:00Z");
        assert!(at("01/02/2026").is_err());
    }

    #[test]
    fn the_chart_shows_growth_and_a_drop() {
        assert_eq!(chart(&[0, 400, 700, 100], 700), "▁▅█▂");
    }
}
