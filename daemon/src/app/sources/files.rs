//! The project's files, with each folder listed and each plan parsed once for each version.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use planpin_base::files::{self, Stamp};
use planpin_base::memo::Memo;
use planpin_core::plan_file::PlanFile;
use planpin_core::sources::{Entry, EntryKind, Files};

/// Each session is on one plan.
const CACHED_PLANS: usize = 32;
/// A search lists a few folders for each worktree.
const CACHED_LISTINGS: usize = 256;
/// A list of a thousand tracks is smaller.
const POINTER_BYTES: u64 = 1 << 20;

/// A plan, or why its file could not be read.
type Parsed = Result<Arc<PlanFile>, String>;

pub struct ProjectFiles {
    plans: Memo<Parsed>,
    listings: Memo<Listing>,
}

/// The entries of one folder that are a part of one of `names`.
struct Listing {
    names: Vec<String>,
    entries: Vec<OsString>,
}

impl Default for ProjectFiles {
    fn default() -> Self {
        Self { plans: Memo::new(CACHED_PLANS), listings: Memo::new(CACHED_LISTINGS) }
    }
}

impl Files for ProjectFiles {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let metadata = path.symlink_metadata()?;
        let kind = match metadata.file_type() {
            kind if kind.is_file() => EntryKind::File,
            kind if kind.is_dir() => EntryKind::Folder,
            kind if kind.is_symlink() => EntryKind::Link,
            _ => EntryKind::Other,
        };
        Ok(Entry { kind, stamp: Stamp::of(&metadata) })
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        Stamp::at(path)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        files::canonical(path)
    }

    fn find(&self, folder: &Path, names: &[String]) -> Vec<PathBuf> {
        let Some(listing) = self.listing(folder, names) else { return Vec::new() };
        let paths = names.iter().map(|name| name.trim().trim_start_matches("./"));
        paths.filter_map(|path| self.descend(folder, &listing, path)).collect()
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn small_text(&self, path: &Path) -> Option<String> {
        if !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        let bytes = read(path, POINTER_BYTES).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    fn plan(&self, real_path: &Path, stamp: Stamp) -> Parsed {
        Parsed::clone(&self.plans.get(real_path, stamp, |outdated| parse(real_path, outdated)))
    }

    #[cfg(unix)]
    fn is_running(&self, pid: u32) -> bool {
        let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
        pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
    }

    /// Here only the session's end tells that a client has exited.
    #[cfg(not(unix))]
    fn is_running(&self, _pid: u32) -> bool {
        false
    }
}

impl ProjectFiles {
    fn descend(&self, folder: &Path, listing: &Listing, path: &str) -> Option<PathBuf> {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let mut spellings: Vec<_> =
            listing.entries.iter().filter(|it| is_named(it, first)).collect();
        spellings.sort_by_key(|entry| (*entry != first, *entry));
        spellings.into_iter().map(|entry| folder.join(entry)).find_map(|found| {
            if rest.is_empty() {
                (!found.is_dir()).then_some(found)
            } else {
                self.descend(&found, &*self.listing(&found, &listing.names)?, rest)
            }
        })
    }

    fn listing(&self, folder: &Path, names: &[String]) -> Option<Arc<Listing>> {
        let stamp = Stamp::at(folder)?;
        let listing = self.listings.get(folder, stamp, |_| Listing::read(folder, names).into());
        if listing.names == names {
            return Some(listing);
        }
        self.listings.forget(folder);
        Some(self.listings.get(folder, stamp, |_| Listing::read(folder, names).into()))
    }
}

impl Listing {
    fn read(folder: &Path, names: &[String]) -> Self {
        let parts: Vec<_> = names.iter().flat_map(|name| name.trim().split('/')).collect();
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let entries = entries.map(|entry| entry.file_name());
        let entries = entries.filter(|entry| parts.iter().any(|part| is_named(entry, part)));
        Self { names: names.to_vec(), entries: entries.collect() }
    }
}

fn is_named(entry: &OsStr, name: &str) -> bool {
    if name.is_ascii() {
        entry.eq_ignore_ascii_case(name)
    } else {
        entry.to_string_lossy().to_lowercase() == name.to_lowercase()
    }
}

/// A file that was only touched keeps its parse.
fn parse(path: &Path, outdated: Option<Arc<Parsed>>) -> Arc<Parsed> {
    let bytes = match read(path, planpin_plan::MAX_BYTES) {
        Ok(bytes) => bytes,
        Err(error) => return Arc::new(Err(error.to_string())),
    };
    if let Some(outdated) = outdated
        && Result::as_ref(&outdated).is_ok_and(|file| file.version == PlanFile::version_of(&bytes))
    {
        return outdated;
    }
    Arc::new(Ok(PlanFile::parse(&bytes).into()))
}

fn read(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = files::open_regular(path)?;
    let mut bytes = Vec::with_capacity(metadata.len().min(max_bytes) as usize + 1);
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
