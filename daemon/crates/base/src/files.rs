//! File primitives shared by every part: change stamps, reads that cannot hang, atomic writes.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use atomic_write_file::AtomicWriteFile;
use jiff::Timestamp;

/// Two writes this close can share a timestamp on a filesystem that keeps fractions of a second.
const FINE_TICK: Duration = Duration::from_millis(20);
/// The same where only whole seconds are kept; FAT keeps every second one.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// What `stat` says about one version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// Device and inode, or zeros where the platform hides them.
    pub identity: (u64, u64),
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

    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            let since = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            ((metadata.dev(), metadata.ino()), SystemTime::UNIX_EPOCH + since)
        };
        #[cfg(not(unix))]
        let (identity, changed) = ((0, 0), modified);
        Self { identity, size: metadata.len(), modified, changed }
    }

    /// Whether any later write must give another stamp. Only then may content be cached by it.
    ///
    /// Ask before reading the content.
    pub fn is_settled(&self) -> bool {
        let since_epoch = self.changed.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let tick = if since_epoch.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        self.changed.elapsed().is_ok_and(|age| age > tick)
    }

    pub fn modified_at(&self) -> Timestamp {
        Timestamp::try_from(self.modified).unwrap_or(Timestamp::UNIX_EPOCH)
    }
}

/// The path with every link resolved, and on Windows in the form that other programs accept.
pub fn canonical(path: &Path) -> io::Result<std::path::PathBuf> {
    dunce::canonicalize(path)
}

/// Opens a regular file. A pipe, device or folder is an error, and never blocks.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NONBLOCK | libc::O_NOCTTY,
    );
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
