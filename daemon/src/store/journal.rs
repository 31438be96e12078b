//! Append-only files of events, one JSON line for each call, which any process may add to.
//!
//! An append takes microseconds where replacing a file takes a disk flush, and it cannot damage
//! what is already there: a torn line is skipped.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read as _, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use planpin_base::cache::{self, Cache};
use planpin_base::files::{self, Stamp};
use planpin_base::private;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::format::FORMAT;
use super::lock;

/// The lock is held for microseconds, so a holder that takes this long is paused, not working.
const LOCK_PATIENCE: Duration = Duration::from_millis(100);
/// More sessions than anyone runs at once.
const CACHED_JOURNALS: usize = 128;

/// State that is built up from events.
pub trait Fold: Default + Clone {
    type Event: Clone + Serialize + DeserializeOwned;
    /// Reads an event of an earlier format, for a journal whose events have changed since.
    const UPGRADE: Option<Upgrade<Self::Event>> = None;

    fn apply(&mut self, at: Timestamp, event: &Self::Event);
}

pub type Upgrade<E> = fn(&Value) -> Option<E>;

/// One line of a journal.
#[derive(Serialize, Deserialize)]
pub struct Entry<E> {
    v: u32,
    pub at: Timestamp,
    /// The id of the call that wrote it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub call: String,
    pub events: Vec<E>,
}

/// A journal as it was at one moment.
#[derive(Clone, Default)]
pub struct Reading<T> {
    pub state: Arc<T>,
    /// The call has been handled before. `state` leaves that out, so handling it again gives the
    /// same answer, and nothing must be appended.
    pub replayed: bool,
    stamp: Option<Stamp>,
    torn: bool,
    last_call: String,
}

impl<T> Reading<T> {
    pub fn exists(&self) -> bool {
        self.stamp.is_some()
    }
}

/// Reads and appends to journals of one kind, remembering each until its file changes.
pub struct Journals<T>(Mutex<Cache<PathBuf, Reading<T>>>);

impl<T> Default for Journals<T> {
    fn default() -> Self {
        Self(Mutex::new(cache::bounded(CACHED_JOURNALS)))
    }
}

impl<E: Serialize + DeserializeOwned> Entry<E> {
    pub fn new(at: Timestamp, call: &str, events: Vec<E>) -> Self {
        Self { v: FORMAT, at, call: call.to_owned(), events }
    }

    /// Every entry that can be read from a journal's bytes.
    pub fn all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let parse = |line: &[u8]| serde_json::from_slice::<Self>(line).ok();
        bytes.split(|&byte| byte == b'\n').filter_map(parse).filter(|entry| entry.v <= FORMAT)
    }

    pub fn is_of_earlier_format(&self) -> bool {
        self.v < FORMAT
    }

    pub fn line(&self) -> io::Result<Vec<u8>> {
        self.line_after(false)
    }

    /// A torn line is ended first, so that it does not take this one with it.
    fn line_after(&self, torn: bool) -> io::Result<Vec<u8>> {
        let mut line = Vec::with_capacity(256);
        line.extend(torn.then_some(b'\n'));
        serde_json::to_writer(&mut line, self)?;
        line.push(b'\n');
        Ok(line)
    }
}

impl<T: Fold> Journals<T> {
    /// The journal's state, without the effects of the call with id `call`.
    pub fn read(&self, path: &Path, call: &str) -> Reading<T> {
        let Some(stamp) = Stamp::at(path) else { return Reading::default() };
        if let Some(cached) = self.0.lock().get(path)
            && cached.stamp == Some(stamp)
            && (call.is_empty() || cached.last_call != call)
        {
            return cached.clone();
        }
        let reading = match load(path, call) {
            Ok(reading) => reading,
            Err(_) => return Reading { stamp: Some(stamp), ..Reading::default() },
        };
        if !reading.replayed {
            self.remember(path, reading.clone());
        }
        reading
    }

    /// Appends `entry`, unless the journal has changed since `reading`: then it returns false.
    pub fn append_if_unchanged(
        &self,
        path: &Path,
        mut reading: Reading<T>,
        entry: &Entry<T::Event>,
    ) -> io::Result<bool> {
        let mut file = private::open_for_append(path)?;
        lock_briefly(&file);
        let before = Stamp::of(&file.metadata()?);
        let unchanged = reading.stamp.map_or(before.size == 0, |stamp| stamp == before);
        if !unchanged {
            return Ok(false);
        }
        let line = entry.line_after(reading.torn)?;
        file.write_all(&line)?;
        // Dropping the cached copy first lets the state be updated in place.
        self.0.lock().pop(path);
        let state = Arc::make_mut(&mut reading.state);
        entry.events.iter().for_each(|event| state.apply(entry.at, event));
        // Any other growth is from a writer that gave up on the lock, and is not in `state`.
        let is_alone = |after: &Stamp| after.size == before.size + line.len() as u64;
        let stamp = file.metadata().ok().as_ref().map(Stamp::of).filter(is_alone);
        self.remember(
            path,
            Reading { stamp, torn: false, last_call: entry.call.clone(), ..reading },
        );
        Ok(true)
    }

    /// Appends events that hold whatever else has happened.
    pub fn append(&self, path: &Path, at: Timestamp, events: Vec<T::Event>) -> io::Result<()> {
        let entry = Entry::new(at, "", events);
        if self.append_if_unchanged(path, self.read(path, ""), &entry)? {
            return Ok(());
        }
        // Trying that again could lose every race to other writers, so the cache is left behind.
        append(path, &entry)
    }

    fn remember(&self, path: &Path, reading: Reading<T>) {
        self.0.lock().put(path.to_owned(), reading);
    }
}

/// Every entry that can be read from a journal's bytes, in the present format.
pub fn entries<T: Fold>(bytes: &[u8]) -> impl Iterator<Item = Entry<T::Event>> {
    bytes.split(|&byte| byte == b'\n').filter_map(|line| {
        let entry = Entry::all(line).next()?;
        let Some(upgrade) = T::UPGRADE else { return Some(entry) };
        if !entry.is_of_earlier_format() {
            return Some(entry);
        }
        let events = Entry::<Value>::all(line).next()?.events;
        Some(Entry::new(entry.at, &entry.call, events.iter().filter_map(upgrade).collect()))
    })
}

/// Appends a line, whatever the file holds.
pub fn append<E: Serialize + DeserializeOwned>(path: &Path, entry: &Entry<E>) -> io::Result<()> {
    let mut file = open_locked(path)?;
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    file.write_all(&entry.line_after(last != [b'\n'])?)
}

/// Empties the file if `is_spent` accepts every event in it.
pub fn empty_if<E>(path: &Path, is_spent: impl Fn(&E) -> bool) -> io::Result<()>
where
    E: Serialize + DeserializeOwned,
{
    if Stamp::at(path).is_none_or(|stamp| stamp.size == 0) {
        return Ok(());
    }
    let mut file = File::options().read(true).write(true).open(path)?;
    lock_briefly(&file);
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if Entry::<E>::all(&bytes).all(|entry| entry.events.iter().all(&is_spent)) {
        file.set_len(0)?;
    }
    Ok(())
}

/// Drops the events that `keep` refuses. Lines that cannot be read are left as they are.
pub fn retain<E>(path: &Path, keep: impl Fn(&E) -> bool) -> io::Result<()>
where
    E: Serialize + DeserializeOwned,
{
    if !path.is_file() {
        return Ok(());
    }
    let mut file = open_locked(path)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let is_kept = |line: &&[u8]| Entry::<E>::all(line).all(|entry| entry.events.iter().any(&keep));
    let kept: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').filter(is_kept).collect();
    private::replace(path, &kept.concat())
}

/// Changes events in place, and keeps the file's time. Lines that cannot be read stay as they are.
pub fn edit(path: &Path, change: impl Fn(&mut Value)) -> io::Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let mut file = open_locked(path)?;
    let (mut before, mut after) = (Vec::new(), Vec::new());
    file.read_to_end(&mut before)?;
    for line in before.split_inclusive(|&byte| byte == b'\n') {
        let Some(mut entry) = Entry::<Value>::all(line).next() else {
            after.extend(line);
            continue;
        };
        let events = entry.events.clone();
        entry.events.iter_mut().for_each(&change);
        after.extend(if entry.events == events { line.to_vec() } else { entry.line()? });
    }
    if after == before {
        return Ok(());
    }
    let modified = file.metadata()?.modified()?;
    private::replace(path, &after)?;
    File::options().write(true).open(path)?.set_modified(modified)
}

fn load<T: Fold>(path: &Path, call: &str) -> io::Result<Reading<T>> {
    let (file, metadata) = files::open_regular(path)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    let mut state = T::default();
    let mut replayed = false;
    let mut last_call = String::new();
    // A process that was paused with the lock writes its line after the one that stood in for it.
    let mut calls = HashSet::new();
    for entry in entries::<T>(&bytes) {
        if !entry.call.is_empty() && !calls.insert(entry.call.clone()) {
            continue;
        }
        if !call.is_empty() && entry.call == call {
            replayed = true;
            continue;
        }
        entry.events.iter().for_each(|event| state.apply(entry.at, event));
        last_call = entry.call;
    }
    let torn = bytes.last().is_some_and(|&byte| byte != b'\n');
    Ok(Reading {
        state: state.into(),
        replayed,
        stamp: Some(Stamp::of(&metadata)),
        torn,
        last_call,
    })
}

/// Locks the file that is at `path` now. [`retain`] may replace one while its lock is waited for.
fn open_locked(path: &Path) -> io::Result<File> {
    loop {
        let file = private::open_for_append(path)?;
        lock_briefly(&file);
        let held = Stamp::of(&file.metadata()?).identity;
        if Stamp::at(path).is_none_or(|now| now.identity == held) {
            return Ok(file);
        }
    }
}

/// Goes on without the lock rather than let a paused process stall a hook.
fn lock_briefly(file: &File) {
    let _ = lock::wait(file, Instant::now() + LOCK_PATIENCE, Duration::from_micros(200));
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Fold for Vec<u8> {
        type Event = u8;
        fn apply(&mut self, _: Timestamp, event: &u8) {
            self.push(*event);
        }
    }

    fn entry(call: &str, event: u8) -> Entry<u8> {
        Entry::new(Timestamp::UNIX_EPOCH, call, vec![event])
    }

    #[test]
    fn a_torn_line_costs_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let (path, journals) = (folder.path().join("j"), Journals::<Vec<u8>>::default());
        let whole = entry("", 1).line().unwrap();
        std::fs::write(&path, [&whole[..], &whole[..20]].concat()).unwrap();
        journals.append(&path, Timestamp::UNIX_EPOCH, vec![2]).unwrap();
        assert_eq!(*Journals::<Vec<u8>>::default().read(&path, "").state, [1, 2]);
    }

    #[test]
    fn a_call_handled_twice_sees_the_state_from_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let (path, journals) = (folder.path().join("j"), Journals::<Vec<u8>>::default());
        for (call, event) in [("a", 1), ("b", 2)] {
            let reading = journals.read(&path, call);
            assert!(journals.append_if_unchanged(&path, reading, &entry(call, event)).unwrap());
        }
        let again = journals.read(&path, "b");
        assert_eq!((again.replayed, &again.state[..]), (true, &[1][..]));
        assert_eq!(*journals.read(&path, "c").state, [1, 2]);
    }

    #[test]
    fn a_call_written_twice_counts_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("j");
        let entries = [("a", 1), ("", 2), ("a", 1), ("", 2)];
        std::fs::write(&path, entries.map(|(call, it)| entry(call, it).line().unwrap()).concat())
            .unwrap();
        assert_eq!(*Journals::<Vec<u8>>::default().read(&path, "").state, [1, 2, 2]);
    }

    #[test]
    fn writers_that_race_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("j");
        std::thread::scope(|scope| {
            for writer in 0..8 {
                let append = move |event| {
                    Journals::<Vec<u8>>::default().append(path, Timestamp::UNIX_EPOCH, vec![event])
                };
                scope.spawn(move || (writer * 25..(writer + 1) * 25).try_for_each(append).unwrap());
            }
        });
        let mut events = Journals::<Vec<u8>>::default().read(path, "").state.to_vec();
        events.sort();
        assert_eq!(events, Vec::from_iter(0..200));
    }

    #[test]
    fn an_append_based_on_an_outdated_reading_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let (path, journals) = (folder.path().join("j"), Journals::<Vec<u8>>::default());
        let outdated = journals.read(&path, "a");
        journals.append(&path, Timestamp::UNIX_EPOCH, vec![1]).unwrap();
        assert!(!journals.append_if_unchanged(&path, outdated, &entry("a", 2)).unwrap());
    }
}
