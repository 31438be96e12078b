//! Streaming a transcript's records from a saved offset, and remembering what could not be read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Instant;

use planpin_base::{files, text};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Line, decode};

/// A longer line is skipped without being held. The API refuses a request of this size, so no
/// message that reached the model is lost to it.
pub const MAX_LINE_BYTES: usize = 32_000_000;
/// Large enough to make system calls negligible, and small enough to stay in the CPU's cache.
const CHUNK_BYTES: usize = 128 * 1024;
/// The bytes before the offset that must be unchanged. They span a record's id and time.
const SEAM_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cursor {
    /// The start of the first unread line, or a place within a line that is being skipped.
    offset: u64,
    seam: u64,
    path: u64,
    skipping: bool,
    familiar: bool,
    foreign: bool,
    unknown: usize,
    damaged: usize,
    oversized: usize,
    rewritten: bool,
    stop: Stop,
}

/// Why the last read ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stop {
    Missing,
    Unreadable,
    HalfWritten,
    Deadline,
    #[default]
    #[serde(other)]
    End,
}

/// A transcript, positioned at the cursor.
pub(super) struct Opened {
    file: File,
    size: u64,
    /// What was read before is no longer in the file, and the cursor is back at the start.
    pub rewritten: bool,
}

impl Cursor {
    pub fn open(&mut self, path: &Path) -> Option<Opened> {
        self.try_open(path).inspect_err(|error| self.fail(error)).ok()
    }

    /// Passes each unread line to `visit`.
    pub fn read(
        &mut self,
        opened: Opened,
        deadline: Option<Instant>,
        visit: impl FnMut(&str) -> Line,
    ) {
        let Opened { file, size, .. } = opened;
        self.stop = Stop::End;
        if size <= self.offset {
            return;
        }
        // Stopping at the size seen on opening keeps a busy writer from holding the reader.
        let unread = (&file).take(size - self.offset);
        match self.read_lines(BufReader::with_capacity(CHUNK_BYTES, unread), deadline, visit) {
            Ok(stop) => self.stop = stop,
            Err(error) => self.fail(&error),
        }
        self.seam = seam(&file, self.offset).unwrap_or_default();
    }

    pub fn gaps(&self) -> Vec<String> {
        let unknown = !self.familiar && (self.foreign || self.unknown > 0 || self.damaged > 0);
        let stop = match self.stop {
            Stop::Missing if self.offset > 0 => {
                "is gone; anything after its last reading is missing"
            }
            Stop::Missing => "was not found",
            Stop::Unreadable => "is not a readable file",
            _ if unknown => "is in an unknown format",
            Stop::HalfWritten => "ends in a half-written record, which was left out",
            Stop::Deadline => "was not read to its end in time; its newest part is missing",
            Stop::End => "",
        };
        let skipped = |lines, why: &str| format!("has {} {why}", text::count(lines, "line"));
        let limit = || format!("over {} MB, skipped", MAX_LINE_BYTES / 1_000_000);
        [
            (!stop.is_empty()).then(|| stop.to_owned()),
            self.rewritten.then(|| "was rewritten; what it no longer holds is missing".to_owned()),
            (self.damaged > 0 && !unknown)
                .then(|| skipped(self.damaged, "of broken JSON, skipped")),
            (self.unknown > 0 && !unknown)
                .then(|| skipped(self.unknown, "of an unknown kind, skipped")),
            (self.oversized > 0).then(|| skipped(self.oversized, &limit())),
        ]
        .into_iter()
        .flatten()
        .map(|gap| format!("The transcript {gap}."))
        .collect()
    }

    fn try_open(&mut self, path: &Path) -> io::Result<Opened> {
        let (file, metadata) = files::open_regular(path)?;
        let size = metadata.len();
        let path = xxh3_64(path.as_os_str().as_encoded_bytes());
        let continues =
            self.offset == 0 || (size >= self.offset && seam(&file, self.offset)? == self.seam);
        // Other content under another name is the session going on in a new file.
        let rewritten = !continues && path == self.path;
        if !continues {
            *self = Self { rewritten, ..Self::default() };
            (&file).rewind()?;
        }
        self.path = path;
        Ok(Opened { file, size, rewritten })
    }

    fn fail(&mut self, error: &io::Error) {
        let missing = error.kind() == io::ErrorKind::NotFound;
        self.stop = if missing { Stop::Missing } else { Stop::Unreadable };
    }

    fn read_lines(
        &mut self,
        mut reader: impl BufRead,
        deadline: Option<Instant>,
        mut visit: impl FnMut(&str) -> Line,
    ) -> io::Result<Stop> {
        let start = self.offset;
        // The start of a line that runs on into the next chunk.
        let mut held = Vec::new();
        loop {
            let chunk = reader.fill_buf()?;
            if chunk.is_empty() {
                return Ok(self.finish(&held, &mut visit));
            }
            // A first line is always finished once begun, or a long one might never be passed.
            let may_stop = held.is_empty() || self.offset > start;
            if may_stop && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Stop::Deadline);
            }
            let mut from = 0;
            for end in memchr::memchr_iter(b'\n', chunk) {
                self.end_line(&mut held, &chunk[from..end], &mut visit);
                from = end + 1;
            }
            self.hold(&mut held, &chunk[from..]);
            let length = chunk.len();
            reader.consume(length);
        }
    }

    fn hold(&mut self, held: &mut Vec<u8>, piece: &[u8]) {
        if !self.skipping && held.len() + piece.len() <= MAX_LINE_BYTES {
            return held.extend_from_slice(piece);
        }
        self.oversized += usize::from(!self.skipping);
        self.skipping = true;
        self.offset += (std::mem::take(held).len() + piece.len()) as u64;
    }

    fn end_line(&mut self, held: &mut Vec<u8>, piece: &[u8], visit: &mut impl FnMut(&str) -> Line) {
        let line = if held.is_empty() && !self.skipping {
            piece
        } else {
            self.hold(held, piece);
            &held[..]
        };
        self.damaged += usize::from(!self.visit_line(line, visit));
        self.offset += line.len() as u64 + 1;
        self.skipping = false;
        held.clear();
    }

    /// A last line without a line break is taken if it is a whole object, and is otherwise left
    /// for the next read.
    fn finish(&mut self, line: &[u8], visit: &mut impl FnMut(&str) -> Line) -> Stop {
        let content = line.trim_ascii();
        if content.is_empty() || (content.ends_with(b"}") && self.visit_line(line, visit)) {
            self.offset += line.len() as u64;
            return Stop::End;
        }
        Stop::HalfWritten
    }

    /// Returns whether the line was blank or JSON.
    fn visit_line(&mut self, line: &[u8], visit: &mut impl FnMut(&str) -> Line) -> bool {
        let line = decode(line);
        // A crash can leave a run of zeros in front of the next record.
        let line = line.trim_start_matches('\0').trim_ascii();
        if line.is_empty() {
            return true;
        }
        match visit(line) {
            Line::Record(_) => self.familiar = true,
            Line::Foreign(_) => self.foreign = true,
            Line::Unknown => self.unknown += 1,
            Line::Broken => return false,
        }
        true
    }
}

/// A hash of the bytes just before `offset`. It leaves the file positioned at `offset`.
fn seam(mut file: &File, offset: u64) -> io::Result<u64> {
    let mut buffer = [0; SEAM_BYTES];
    let bytes = &mut buffer[..offset.min(SEAM_BYTES as u64) as usize];
    file.seek(SeekFrom::Start(offset - bytes.len() as u64))?;
    file.read_exact(bytes)?;
    Ok(xxh3_64(bytes))
}
