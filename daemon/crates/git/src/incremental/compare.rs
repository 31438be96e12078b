//! The second column of a status: how one file differs from its index entry, by git's rules.

use std::fs::{self, Metadata};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use gix::attrs::search::Outcome;
use gix::bstr::ByteSlice;
use gix::filter::plumbing::{Pipeline, eol, pipeline};
use gix::index::Entry;
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::objs::{FindExt, Kind, compute_hash, compute_stream_hash};
use gix::worktree::Stack;
use gix::worktree::stack::Platform;
use planpin_base::files::open_regular;

use super::details::details;
use crate::config::GitConfig;
use crate::error::{ReadError, Result};
use crate::index::GitIndex;
use crate::paths::on_disk;
use crate::repository::Repository;
use crate::rules;
use crate::status::SAME;

/// A cautious rate of hashing. It decides whether a file can be read before the deadline.
const BYTES_PER_MICROSECOND: u64 = 100;

/// It remembers the attribute files it has read, so an edit of one needs a new comparer.
pub struct Comparer {
    attributes: Stack,
    /// Converts line ends and encodings. It is given no filter driver, so it can run no program.
    pipeline: Pipeline,
    stat: stat::Options,
    trusts_executable_bit: bool,
    has_symlinks: bool,
    /// In a sparse checkout, git does compare a skipped file that is present.
    compares_skipped: bool,
}

impl Comparer {
    pub fn new(repository: &Repository, index: &GitIndex) -> Result<Self> {
        let config = &repository.config;
        let options = pipeline::Options {
            eol_config: line_ends(config),
            crlf_roundtrip_check: pipeline::CrlfRoundTripCheck::Skip,
            ..Default::default()
        };
        let check_stat = !config.is("core.checkstat", "minimal");
        let trust_ctime = check_stat && config.flag("core.trustctime").unwrap_or(true);
        Ok(Self {
            attributes: rules::attributes(repository, &index.state)?,
            pipeline: Pipeline::new(Default::default(), index.state.object_hash(), options),
            stat: stat::Options { trust_ctime, check_stat, use_nsec: false, use_stdev: false },
            trusts_executable_bit: config.flag("core.filemode").unwrap_or(true),
            has_symlinks: config.flag("core.symlinks").unwrap_or(true),
            compares_skipped: config.flag("core.sparsecheckout").unwrap_or(false)
                && !config.flag("sparse.expectfilesoutsideofpatterns").unwrap_or(false),
        })
    }

    pub fn rewind(&mut self, repository: &Repository) -> Result<()> {
        rules::rewind(&mut self.attributes, repository)
    }

    /// Whether git leaves this entry's file unread.
    pub fn skips(&self, entry: &Entry, exists: bool) -> bool {
        if entry.flags.contains(Flags::ASSUME_VALID) {
            return true;
        }
        entry.flags.contains(Flags::SKIP_WORKTREE) && !(self.compares_skipped && exists)
    }

    /// The letter for an entry whose path holds something other than a folder.
    pub fn code(
        &mut self,
        repository: &Repository,
        index: &GitIndex,
        entry: &Entry,
        found: &Metadata,
        deadline: Instant,
    ) -> Result<u8> {
        if entry.flags.contains(Flags::INTENT_TO_ADD) {
            return Ok(b'A');
        }
        let now = details(found);
        if let Some(code) = self.mode_change(entry.mode, found, now.is_executable) {
            return Ok(code);
        }
        if self.stat_proves_same(index, entry, &now.stat) {
            return Ok(SAME);
        }
        if entry.stat.size != 0 && entry.stat.size != now.stat.size {
            return Ok(b'M');
        }
        if Instant::now() + Duration::from_micros(found.len() / BYTES_PER_MICROSECOND) > deadline {
            return Err(ReadError::Late);
        }
        let id = self.hash(repository, index.path(entry), entry, found.is_symlink())?;
        Ok(if id == entry.id { SAME } else { b'M' })
    }

    /// Whether this is an ordinary file that its stat alone shows to be unchanged, as most are.
    pub fn is_plainly_same(&self, index: &GitIndex, entry: &Entry, found: &Metadata) -> bool {
        let now = details(found);
        entry.stage_raw() == 0
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && !now.has_other_names
            && self.mode_change(entry.mode, found, now.is_executable).is_none()
            && self.stat_proves_same(index, entry, &now.stat)
    }

    fn stat_proves_same(&self, index: &GitIndex, entry: &Entry, now: &Stat) -> bool {
        // Git zeroes the size of an entry whose stat must not be trusted.
        let distrusted = entry.stat.size == 0 && !entry.id.is_empty_blob();
        // A file written in the same second as the index may have changed without a trace.
        let racy = entry.stat.is_racy(index.state.timestamp(), self.stat);
        now.matches(&entry.stat, self.stat) && !distrusted && !racy
    }

    fn mode_change(&self, mode: Mode, found: &Metadata, is_executable: bool) -> Option<u8> {
        if mode == Mode::SYMLINK {
            let stands_for_link = found.is_symlink() || (!self.has_symlinks && found.is_file());
            return if stands_for_link { None } else { Some(b'T') };
        }
        if mode == Mode::COMMIT || found.is_symlink() {
            return Some(b'T');
        }
        let was_executable = mode == Mode::FILE_EXECUTABLE;
        if !found.is_file() || (self.trusts_executable_bit && is_executable != was_executable) {
            return Some(b'M');
        }
        None
    }

    /// The id that the file would have if it were added.
    fn hash(
        &mut self,
        repository: &Repository,
        path: &[u8],
        entry: &Entry,
        is_symlink: bool,
    ) -> Result<gix::ObjectId> {
        let place = on_disk(&repository.worktree.root, path);
        let objects = &repository.gix().objects;
        let kind = entry.id.kind();
        if is_symlink {
            let target = fs::read_link(place)?;
            return Ok(compute_hash(kind, Kind::Blob, target.as_os_str().as_encoded_bytes())?);
        }
        let attributes = self.attributes.at_entry(path.as_bstr(), Some(entry.mode), objects)?;
        if has_filter(&attributes, &repository.config) {
            return Err(ReadError::NeedsFilter);
        }
        let (file, metadata) = open_regular(&place)?;
        let mut converted = self.pipeline.convert_to_git(
            file,
            &path.to_path_lossy(),
            &mut |_, outcome| {
                attributes.matching_attributes(outcome);
            },
            &mut |buffer| objects.find_blob(&entry.id, buffer).map(|_| Some(())),
        )?;
        if let Some(bytes) = converted.as_bytes() {
            return Ok(compute_hash(kind, Kind::Blob, bytes)?);
        }
        let size = metadata.len();
        let progress = &mut gix::progress::Discard;
        let interrupt = &AtomicBool::new(false);
        Ok(compute_stream_hash(kind, Kind::Blob, &mut converted, size, progress, interrupt)?)
    }
}

/// Whether a file's attributes name a filter that the config defines.
fn has_filter(attributes: &Platform<'_>, config: &GitConfig) -> bool {
    if config.filters().next().is_none() {
        return false;
    }
    let mut outcome = Outcome::default();
    outcome.initialize_with_selection(&Default::default(), ["filter"]);
    attributes.matching_attributes(&mut outcome);
    outcome.iter_selected().any(|found| {
        let named = found.assignment.state.as_bstr();
        named.is_some_and(|name| config.filters().any(|filter| filter == name.as_bytes()))
    })
}

fn line_ends(config: &GitConfig) -> eol::Configuration {
    let auto_crlf = match config.flag("core.autocrlf") {
        Some(true) => eol::AutoCrlf::Enabled,
        _ if config.is("core.autocrlf", "input") => eol::AutoCrlf::Input,
        _ => eol::AutoCrlf::Disabled,
    };
    eol::Configuration { auto_crlf, eol: config.is("core.eol", "crlf").then_some(eol::Mode::CrLf) }
}
