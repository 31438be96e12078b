//! File primitives shared by every part: change stamps, reads that cannot hang, atomic writes.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use atomic_write_file::AtomicWriteFile;
use jiff::Timestamp;

/// Two writes this close can share a timestamp on a filesystem that keeps fractions of a second.
const FINE_TICK: Duration = Duration::from_millis(20);
/// The same where only whole seconds are kept; FAT keeps every second one.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// Device and inode, or zeros where the platform hides them.
pub type Identity = (u64, u64);

/// What `stat` says about one version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub identity: Identity,
    pub size: u64,
    pub modified: SystemTime,
    /// The last change of content or metadata, which a program cannot set back.
    pub changed: SystemTime,
}

impl Stamp {
    /// The stamp of the file at `path`, following links, or `None` if it cannot be reached.
    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }

    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let since_epoch =
            Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        Self {
            identity: (metadata.dev(), metadata.ino()),
            size: metadata.len(),
            modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            changed: SystemTime::UNIX_EPOCH + since_epoch,
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        Self { identity: (0, 0), size: metadata.len(), modified, changed: modified }
    }

    pub fn device(&self) -> u64 {
        let (device, _) = self.identity;
        device
    }

    /// Whether any later write must give another stamp. Only then may content be cached by it.
    ///
    /// Ask before reading the content.
    pub fn is_settled(&self) -> bool {
        let since_epoch = self.changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let tick = if since_epoch.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        self.changed.elapsed().is_ok_and(|age| age > tick)
    }

    pub fn changed_at(&self) -> Timestamp {
        Timestamp::try_from(self.changed).unwrap_or(Timestamp::UNIX_EPOCH)
    }

    pub fn modified_at(&self) -> Timestamp {
        Timestamp::try_from(self.modified).unwrap_or(Timestamp::UNIX_EPOCH)
    }
}

/// The path with every link resolved, and on Windows in the form that other programs accept.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// Opens a regular file. A pipe, device or folder is an error, and never blocks.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
    }
    let file = options.read(true).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    Ok((file, metadata))
}

/// Replaces a file durably, or leaves it as it was. A link stays a link, and the mode is kept.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(content)?;
    file.commit()
}

/// Deletes a file, unless it is gone already.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
