//! Choosing which calls a handoff shows, and which lines of each. The newest are served first.

use std::collections::HashSet;

use planpin_base::text::units;

use super::page::Page;
use super::paths::Paths;
use super::quote::{self, OUTPUT};
use crate::ledger::LoggedCall;
use crate::ledger::item::{Actor, Ending};
use crate::ledger::lines::{self, Content, Names};

/// Ends the heading of a call that shows only some of its lines.
const EXCERPT_NOTE: &str = " (excerpt)";

pub(super) struct Calls<'a> {
    /// Newest first.
    rows: Vec<Row<'a>>,
    paths: &'a Paths<'a>,
    /// The names and the lines that the page has so far.
    names: Names,
    lines: HashSet<&'a str>,
}

struct Row<'a> {
    call: &'a LoggedCall,
    heading: String,
    /// A later call has the same title.
    is_repeated: bool,
    is_listed: bool,
    /// Its whole output, quoted, once that has room.
    whole: Option<String>,
    /// The excerpt's lines that have room, each with its index.
    chosen: Vec<(usize, String)>,
    /// The units that those lines take.
    spent: usize,
}

/// Which lines of an excerpt a step wants.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Errors, results, definitions and the like.
    Key,
    /// Those with an identifier or a file name that the page lacks.
    NewName,
    Any,
}

impl<'a> Calls<'a> {
    pub fn new(newest_first: impl Iterator<Item = &'a LoggedCall>, paths: &'a Paths<'a>) -> Self {
        let mut titles = HashSet::new();
        let rows = newest_first.map(|call| Row {
            call,
            heading: heading(call, paths),
            is_repeated: !titles.insert(&call.title),
            is_listed: false,
            whole: None,
            chosen: Vec::new(),
            spent: 0,
        });
        Self { rows: rows.collect(), paths, names: Names::default(), lines: HashSet::new() }
    }

    /// The units that a line for each call takes, but for those that were repeated.
    pub fn need(&self) -> usize {
        self.rows.iter().filter(|row| !row.is_repeated).map(|row| units(&row.heading) + 1).sum()
    }

    /// Notes the names in text that the reader gets elsewhere.
    pub fn know(&mut self, text: &str) {
        self.names.add(text);
    }

    /// Lists calls after the place `from` until the page's limit.
    pub fn list(&mut self, page: &mut Page, from: u64, with_repeated: bool) {
        for row in self.rows.iter_mut().take_while(|row| row.call.place > from) {
            if (with_repeated || !row.is_repeated) && !row.list(page, &mut self.names, 0) {
                break;
            }
        }
    }

    /// Gives the newest calls all their output, if that is no longer than `longest`.
    pub fn show_whole(&mut self, page: &mut Page, longest: usize) {
        for row in &mut self.rows {
            let whole = &row.call.whole;
            if row.whole.is_some()
                || (row.is_superseded() && !row.is_listed)
                || whole.is_empty()
                || whole.len() > longest
            {
                continue;
            }
            let quoted = quote::lines(OUTPUT, &self.paths.shorten(whole));
            if !row.list(page, &mut self.names, units(&quoted).saturating_sub(row.spent)) {
                break;
            }
            self.names.add(&quoted);
            self.lines.extend(row.call.excerpt.lines());
            row.whole = Some(quoted);
        }
    }

    /// Adds the wanted lines of the newest `count` calls, until each has `allowance` units of them.
    pub fn show_lines(&mut self, page: &mut Page, wanted: Wanted, count: usize, allowance: usize) {
        for row in self.rows.iter_mut().take(count) {
            if row.whole.is_some() || (row.is_superseded() && wanted == Wanted::Key) {
                continue;
            }
            let call = row.call;
            let allowance = if call.content == Content::Report { 4 * allowance } else { allowance };
            let total = call.excerpt.lines().count();
            for (index, line) in call.excerpt.lines().enumerate() {
                if row.spent >= allowance {
                    break;
                }
                // The same words from another run are still that run's result.
                let is_shown = row.chosen.iter().any(|(chosen, _)| *chosen == index)
                    || (call.content != Content::Log && self.lines.contains(line));
                let is_wanted = match wanted {
                    _ if is_shown => false,
                    Wanted::Key => lines::is_key(call.content, line, index, total),
                    Wanted::NewName => self.names.missing(line) > 0,
                    Wanted::Any => true,
                };
                if !is_wanted {
                    continue;
                }
                let quoted = quote::lines(OUTPUT, &self.paths.shorten(line));
                let needed =
                    units(&quoted) + if row.chosen.is_empty() { EXCERPT_NOTE.len() } else { 0 };
                if !row.list(page, &mut self.names, needed) {
                    return;
                }
                self.names.add(line);
                self.lines.insert(line);
                row.spent += needed;
                row.chosen.push((index, quoted));
            }
        }
    }

    /// Puts the calls that have room on the page.
    pub fn write(self, page: &mut Page) {
        for mut row in self.rows.into_iter().filter(|row| row.is_listed) {
            let mut text = row.heading;
            let is_complete = row.chosen.len() == row.call.whole.lines().count();
            if row.whole.is_none() && !row.chosen.is_empty() && !is_complete {
                text += EXCERPT_NOTE;
            }
            text.push('\n');
            row.chosen.sort();
            text += &row
                .whole
                .unwrap_or_else(|| row.chosen.into_iter().map(|(_, line)| line).collect());
            page.fill(row.call.place, text);
        }
    }
}

impl Row<'_> {
    /// Takes room for `more` units, and for its heading if that has none yet.
    fn list(&mut self, page: &mut Page, names: &mut Names, more: usize) -> bool {
        let heading = if self.is_listed { 0 } else { units(&self.heading) + 1 };
        let has_room = page.take(heading + more);
        if has_room && !self.is_listed {
            self.is_listed = true;
            names.add(&self.heading);
        }
        has_room
    }

    /// A later reading or run replaces what this one showed, but a later edit does not undo one.
    fn is_superseded(&self) -> bool {
        self.is_repeated && self.call.content != Content::Change
    }
}

fn heading(call: &LoggedCall, paths: &Paths) -> String {
    let by = if call.by == Actor::User { " (run by the user)" } else { "" };
    let ending = match call.ending {
        Some(Ending::Ok | Ending::Unknown) => "",
        Some(Ending::Failed) => " (failed)",
        Some(Ending::Refused) => " (refused by the user)",
        Some(Ending::Cancelled) => " (cancelled)",
        Some(Ending::Background) => " (in the background)",
        None => " (no result)",
    };
    format!("#{} {}{by}{ending}", call.number, paths.shorten(&call.title))
}
