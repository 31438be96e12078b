//! The lines of `git status --porcelain` as a table, and their printing. Everything here is pure.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::{ByteSlice, ByteVec};
use planpin_base::snapshot::Changes;

use crate::config::GitConfig;

/// A column with nothing to report.
pub const SAME: u8 = b' ';

/// Paths are relative to the root. Both tables are in git's order, which is that of bytes.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub tracked: BTreeMap<Vec<u8>, Row>,
    /// A folder ends in a slash.
    pub untracked: BTreeSet<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub staged: u8,
    pub unstaged: u8,
    /// The source of a rename or copy.
    pub from: Option<Vec<u8>>,
}

impl Row {
    /// Whether the index or the worktree has lost the file.
    pub fn is_deleted(&self) -> bool {
        (self.staged == b'D' && self.unstaged == SAME) || self.is_deleted_on_disk()
    }

    /// `UD` does not count: it is a conflict in which our file is still there.
    pub fn is_deleted_on_disk(&self) -> bool {
        self.unstaged == b'D' && self.staged != b'U'
    }
}

/// The setting `status.showUntrackedFiles`.
#[derive(Clone, Copy, PartialEq)]
pub enum ShowUntracked {
    No,
    /// A folder with no tracked file is one line.
    Normal,
    All,
}

impl ShowUntracked {
    pub fn of(config: &GitConfig) -> Self {
        const KEY: &str = "status.showuntrackedfiles";
        match config.flag(KEY) {
            Some(false) => Self::No,
            _ if config.is(KEY, "all") => Self::All,
            _ => Self::Normal,
        }
    }
}

impl Status {
    /// Reads the output of `git status --porcelain -z`.
    pub fn parse(output: &[u8]) -> Self {
        let mut status = Self::default();
        let mut fields = output.split_str("\0");
        while let Some(field) = fields.next() {
            match *field {
                [b'?', b'?', b' ', ref path @ ..] => {
                    status.untracked.insert(path.to_vec());
                }
                [staged, unstaged, b' ', ref path @ ..] if staged != b'#' => {
                    let has_source = [staged, unstaged].iter().any(|code| b"RC".contains(code));
                    let from = if has_source { fields.next().map(<[u8]>::to_vec) } else { None };
                    status.tracked.insert(path.to_vec(), Row { staged, unstaged, from });
                }
                _ => {}
            }
        }
        status
    }

    pub fn total(&self) -> usize {
        self.tracked.len() + self.untracked.len()
    }

    /// The first `count` lines. `escape_non_ascii` is the setting `core.quotePath`.
    pub fn changes(&self, count: usize, escape_non_ascii: bool) -> Changes {
        let tracked = self.tracked.iter().map(|(path, row)| {
            line([row.staged, row.unstaged], row.from.as_deref(), path, escape_non_ascii)
        });
        let untracked =
            self.untracked.iter().map(|path| line(*b"??", None, path, escape_non_ascii));
        Changes { total: self.total(), lines: tracked.chain(untracked).take(count).collect() }
    }
}

fn line(letters: [u8; 2], from: Option<&[u8]>, path: &[u8], escape_non_ascii: bool) -> String {
    let mut line = Vec::with_capacity(path.len() + 3);
    line.extend(letters);
    line.push(b' ');
    if let Some(from) = from {
        quote(from, escape_non_ascii, &mut line);
        line.extend(b" -> ");
    }
    quote(path, escape_non_ascii, &mut line);
    line.into_string_lossy()
}

fn needs_escape(byte: u8, escape_non_ascii: bool) -> bool {
    byte.is_ascii_control()
        || matches!(byte, b'"' | b'\\')
        || (escape_non_ascii && !byte.is_ascii())
}

/// Appends `path` as git prints it. A name that is not UTF-8 is always escaped, to stay text.
fn quote(path: &[u8], escape_non_ascii: bool, out: &mut Vec<u8>) {
    let escape_non_ascii = escape_non_ascii || !path.is_utf8();
    if !path.iter().any(|&byte| byte == b' ' || needs_escape(byte, escape_non_ascii)) {
        out.extend(path);
        return;
    }
    out.push(b'"');
    for &byte in path {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            // The control characters from bell to carriage return each have a letter.
            7..=13 => out.extend([b'\\', b"abtnvfr"[usize::from(byte - 7)]]),
            _ if needs_escape(byte, escape_non_ascii) => {
                out.extend(format!("\\{byte:03o}").bytes())
            }
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
