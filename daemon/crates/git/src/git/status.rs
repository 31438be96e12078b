//! The lines of `git status --porcelain` as a table, and their printing. Everything here is pure.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::ByteSlice;

use super::Changes;
use super::settings::Settings;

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

/// The setting `status.showUntrackedFiles`.
#[derive(Clone, Copy, PartialEq)]
pub enum ShowUntracked {
    No,
    /// A folder with no tracked file is one line.
    Normal,
    All,
}

impl ShowUntracked {
    pub fn of(settings: &Settings) -> Self {
        const KEY: &str = "status.showuntrackedfiles";
        match settings.flag(KEY) {
            Some(false) => Self::No,
            _ if settings.is(KEY, "all") => Self::All,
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
                [b'?', b'?', b' ', ref path @ ..] => _ = status.untracked.insert(path.to_vec()),
                [staged, unstaged, b' ', ref path @ ..] if staged != b'#' => {
                    let has_source = [staged, unstaged].iter().any(|code| b"RC".contains(code));
                    let from = has_source.then(|| fields.next()).flatten().map(<[u8]>::to_vec);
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
        let line = |codes: [u8; 2], from: Option<&[u8]>, path: &[u8]| {
            let mut line = Vec::with_capacity(path.len() + 3);
            line.extend([codes[0], codes[1], b' ']);
            if let Some(from) = from {
                quote(from, escape_non_ascii, &mut line);
                line.extend(b" -> ");
            }
            quote(path, escape_non_ascii, &mut line);
            gix::bstr::ByteVec::into_string_lossy(line)
        };
        let tracked = self.tracked.iter();
        let tracked =
            tracked.map(|(to, row)| line([row.staged, row.unstaged], row.from.as_deref(), to));
        let untracked = self.untracked.iter().map(|path| line(*b"??", None, path));
        Changes { total: self.total(), lines: tracked.chain(untracked).take(count).collect() }
    }
}

/// Appends `path` as git prints it. A name that is not UTF-8 is always escaped, to stay text.
fn quote(path: &[u8], escape_non_ascii: bool, out: &mut Vec<u8>) {
    let escape_non_ascii = escape_non_ascii || !path.is_utf8();
    let escaped =
        |byte: u8| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7F) | (byte > 0x7F) & escape_non_ascii;
    if !path.iter().fold(false, |any, &byte| any | (byte == b' ') | escaped(byte)) {
        return out.extend(path);
    }
    out.push(b'"');
    for &byte in path {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            7..=13 => out.extend([b'\\', b"abtnvfr"[usize::from(byte - 7)]]),
            _ if escaped(byte) => out.extend(format!("\\{byte:03o}").bytes()),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
