//! Quotes how a plan differs from an earlier text of it.

use std::time::{Duration, Instant};

use planpin_base::text;
use similar::{Algorithm, ChangeTag, DiffOp};

use crate::plan::Plan;

/// Unchanged lines on each side of a change. They show what a new or moved heading now covers.
const CONTEXT_LINES: usize = 1;
/// A line is cut no shorter than this before lines are left out.
const MIN_LINE_UNITS: usize = 160;
/// Room for the closing line that counts what is not shown.
const COUNT_UNITS: usize = 60;
/// Only a huge plan takes this long. Its diff is then still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_millis(100);

/// A line that is not blank.
struct Line<'a> {
    /// Counted from 1.
    number: usize,
    text: &'a str,
}

/// A line of the diff.
struct Row {
    text: String,
    is_change: bool,
}

impl Plan {
    /// A unified diff from `earlier` to this plan, within `budget` units. Each hunk names the
    /// headings that it starts under.
    ///
    /// None if only blank lines or spacing changed.
    pub fn changes_since(&self, earlier: &str, budget: usize) -> Option<String> {
        let (old, new) = (lines(earlier), lines(self.text()));
        let ops = similar::capture_diff_slices_deadline(
            Algorithm::Patience,
            &without_spacing(&old),
            &without_spacing(&new),
            Some(Instant::now() + PATIENCE),
        );
        let hunks = similar::group_diff_ops(ops, CONTEXT_LINES);
        let rows: Vec<_> = hunks.iter().flat_map(|hunk| self.rows(hunk, &old, &new)).collect();
        rows.iter().any(|row| row.is_change).then(|| within(&rows, budget))
    }

    fn rows(&self, hunk: &[DiffOp], old: &[Line], new: &[Line]) -> Vec<Row> {
        let first = hunk.first().and_then(|op| new.get(op.new_range().start));
        let header = self.header(first.map_or(1, |line| line.number), new);
        let mut rows = vec![Row { text: header, is_change: false }];
        for op in hunk {
            let (tag, before, after) = op.as_tag_tuple();
            if tag == similar::DiffTag::Equal {
                rows.extend(new[after].iter().map(|line| row(ChangeTag::Equal, line)));
            } else {
                rows.extend(old[before].iter().map(|line| row(ChangeTag::Delete, line)));
                rows.extend(new[after].iter().map(|line| row(ChangeTag::Insert, line)));
            }
        }
        rows
    }

    /// "@@ line 12, under: ## Steps > ### Phase 2", from the lines that own line `number`.
    fn header(&self, number: usize, lines: &[Line]) -> String {
        let nodes = &self.document.nodes;
        let node = nodes.partition_point(|node| node.line <= number).checked_sub(1);
        let owners = std::iter::successors(node, |&node| nodes[node].parent);
        let mut headings: Vec<_> = owners
            .filter(|&owner| nodes[owner].line < number && Some(owner) != self.document.title)
            .filter_map(|owner| lines.binary_search_by_key(&nodes[owner].line, |it| it.number).ok())
            .map(|at| text::line(lines[at].text, MIN_LINE_UNITS / 2))
            .collect();
        if headings.is_empty() {
            return format!("@@ line {number}");
        }
        headings.reverse();
        format!("@@ line {number}, under: {}", headings.join(" > "))
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let all = (1..).zip(text.lines()).map(|(number, text)| Line { number, text: text.trim_end() });
    all.filter(|line| !line.text.is_empty()).collect()
}

fn without_spacing(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| line.text.split_whitespace().collect()).collect()
}

fn row(tag: ChangeTag, line: &Line) -> Row {
    Row { text: format!("{tag} {}", line.text), is_change: tag != ChangeTag::Equal }
}

/// Long lines are cut only if the whole does not fit, and then the last lines are left out.
fn within(rows: &[Row], budget: usize) -> String {
    if rows.iter().map(|row| text::units(&row.text) + 1).sum::<usize>() <= budget {
        return rows.iter().map(|row| &row.text[..]).collect::<Vec<_>>().join("\n");
    }
    let mut room = budget.saturating_sub(COUNT_UNITS);
    let mut shown = String::new();
    for (at, row) in rows.iter().enumerate() {
        let share = (room / (rows.len() - at)).saturating_sub(1).max(MIN_LINE_UNITS);
        let line = text::shorten(&row.text, share);
        let Some(left) = room.checked_sub(text::units(&line) + 1) else {
            let hidden = rows[at..].iter().filter(|row| row.is_change).count();
            if hidden > 0 {
                shown += &format!("({} not shown)", text::count(hidden, "more changed line"));
            }
            break;
        };
        room = left;
        shown += &line;
        shown.push('\n');
    }
    text::shorten(shown.trim_end(), budget).into_owned()
}
