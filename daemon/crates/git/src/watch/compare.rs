//! The second column of a status: how one file differs from its index entry, by git's rules.

use std::fs::{self, Metadata};
use std::io::Read;
use std::time::{Duration, Instant};

use gix::attrs::search::Outcome;
use gix::bstr::ByteSlice;
use gix::filter::plumbing::{Pipeline, eol, pipeline};
use gix::index::Entry;
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::objs::{FindExt, Kind};
use gix::worktree::Stack;

use super::index::Index;
use super::platform::details;
use crate::git::repository::Repository;
use crate::git::settings::Settings;
use crate::git::status::SAME;
use crate::git::{Fault, on_disk, rules};
use planpin_base::files::open_regular;

/// A cautious rate of hashing. It decides whether a file can be read before the deadline.
const BYTES_PER_MICROSECOND: u64 = 100;

/// It remembers the attribute files it has read, so an edit of one needs a new comparer.
pub struct Comparer {
    pub attributes: Stack,
    /// Converts line ends and encodings. It is given no filter driver, so it can run no program.
    pipeline: Pipeline,
    stat: stat::Options,
    trusts_executable_bit: bool,
    has_symlinks: bool,
    /// In a sparse checkout, git does compare a skipped file that is present.
    compares_skipped: bool,
}

impl Comparer {
    pub fn new(repository: &Repository, index: &Index) -> Result<Self, Fault> {
        let settings = &repository.settings;
        let on = |key, default| settings.flag(key).unwrap_or(default);
        let options = pipeline::Options {
            eol_config: line_ends(settings),
            crlf_roundtrip_check: pipeline::CrlfRoundTripCheck::Skip,
            ..Default::default()
        };
        let check_stat = !settings.is("core.checkstat", "minimal");
        let trust_ctime = check_stat && on("core.trustctime", true);
        Ok(Self {
            attributes: rules::attributes(repository, &index.0)?,
            pipeline: Pipeline::new(Default::default(), index.0.object_hash(), options),
            stat: stat::Options { trust_ctime, check_stat, use_nsec: false, use_stdev: false },
            trusts_executable_bit: on("core.filemode", true),
            has_symlinks: on("core.symlinks", true),
            compares_skipped: on("core.sparsecheckout", false)
                && !on("sparse.expectfilesoutsideofpatterns", false),
        })
    }

    /// Whether git leaves this entry's file unread.
    pub fn skips(&self, entry: &Entry, exists: bool) -> bool {
        entry.flags.contains(Flags::ASSUME_VALID)
            || entry.flags.contains(Flags::SKIP_WORKTREE) && !(self.compares_skipped && exists)
    }

    /// The letter for an entry whose path holds something other than a folder.
    pub fn code(
        &mut self,
        repository: &Repository,
        index: &Index,
        entry: &Entry,
        found: &Metadata,
        deadline: Instant,
    ) -> Result<u8, Fault> {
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
            return Err(Fault::Late);
        }
        let id = self.hash(repository, index.path(entry), entry, found.is_symlink())?;
        Ok(if id == entry.id { SAME } else { b'M' })
    }

    /// Whether this is an ordinary file that its stat alone shows to be unchanged, as most are.
    pub fn is_plainly_same(&self, index: &Index, entry: &Entry, found: &Metadata) -> bool {
        let now = details(found);
        entry.stage_raw() == 0
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && !now.has_other_names
            && self.mode_change(entry.mode, found, now.is_executable).is_none()
            && self.stat_proves_same(index, entry, &now.stat)
    }

    fn stat_proves_same(&self, index: &Index, entry: &Entry, now: &Stat) -> bool {
        // Git zeroes the size of an entry whose stat must not be trusted.
        let distrusted = entry.stat.size == 0 && !entry.id.is_empty_blob();
        // A file written in the same second as the index may have changed without a trace.
        let racy = entry.stat.is_racy(index.0.timestamp(), self.stat);
        now.matches(&entry.stat, self.stat) && !distrusted && !racy
    }

    fn mode_change(&self, mode: Mode, found: &Metadata, is_executable: bool) -> Option<u8> {
        match mode {
            Mode::SYMLINK if found.is_symlink() || !self.has_symlinks && found.is_file() => None,
            Mode::SYMLINK | Mode::COMMIT => Some(b'T'),
            _ if found.is_symlink() => Some(b'T'),
            _ if !found.is_file() => Some(b'M'),
            _ => (self.trusts_executable_bit && is_executable != (mode == Mode::FILE_EXECUTABLE))
                .then_some(b'M'),
        }
    }

    /// The id that the file would have if it were added.
    fn hash(
        &mut self,
        repository: &Repository,
        path: &[u8],
        entry: &Entry,
        is_symlink: bool,
    ) -> Result<gix::ObjectId, Fault> {
        let (place, objects) =
            (on_disk(&repository.worktree.root, path), &repository.history.repo.objects);
        let of_bytes =
            |bytes: &[u8]| Ok(gix::objs::compute_hash(entry.id.kind(), Kind::Blob, bytes)?);
        if is_symlink {
            return of_bytes(fs::read_link(place)?.as_os_str().as_encoded_bytes());
        }
        let attributes = self.attributes.at_entry(path.as_bstr(), Some(entry.mode), objects)?;
        if repository.settings.filters().next().is_some() {
            let mut outcome = Outcome::default();
            outcome.initialize_with_selection(&Default::default(), ["filter"]);
            attributes.matching_attributes(&mut outcome);
            let named = outcome
                .iter_selected()
                .find_map(|found| found.assignment.state.as_bstr().map(|n| n.to_vec()));
            if repository.settings.filters().any(|filter| Some(filter) == named.as_deref()) {
                return Err(Fault::Filter);
            }
        }
        let (file, metadata) = open_regular(&place)?;
        let mut converted = self.pipeline.convert_to_git(
            file,
            &path.to_path_lossy(),
            &mut |_, outcome| _ = attributes.matching_attributes(outcome),
            &mut |buffer| objects.find_blob(&entry.id, buffer).map(|_| Some(())),
        )?;
        if let Some(bytes) = converted.as_bytes() {
            return of_bytes(bytes);
        }
        let (stream, quiet): (&mut dyn Read, _) = (&mut converted, &mut gix::progress::Discard);
        let (kind, size) = (entry.id.kind(), metadata.len());
        Ok(gix::objs::compute_stream_hash(
            kind,
            Kind::Blob,
            stream,
            size,
            quiet,
            &Default::default(),
        )?)
    }
}

/// The two letters of a conflict, from which of base, ours and theirs the index holds.
pub fn conflict(stages: &[Entry]) -> [u8; 2] {
    let held = stages.iter().fold(0, |held, entry| held | 1 << entry.stage_raw() >> 1);
    *[b"UU", b"DD", b"AU", b"UD", b"UA", b"DU", b"AA", b"UU"][held]
}

fn line_ends(settings: &Settings) -> eol::Configuration {
    let auto_crlf = match settings.flag("core.autocrlf") {
        Some(true) => eol::AutoCrlf::Enabled,
        _ if settings.is("core.autocrlf", "input") => eol::AutoCrlf::Input,
        _ => eol::AutoCrlf::Disabled,
    };
    eol::Configuration {
        auto_crlf,
        eol: settings.is("core.eol", "crlf").then_some(eol::Mode::CrLf),
    }
}
