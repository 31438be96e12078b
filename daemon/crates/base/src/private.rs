//! Creates files and folders that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Creates `folder` and any missing parents. Folders that exist are left as they are.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Takes away others' access to a folder of ours, if it exists. Fails if it is someone else's.
pub fn restrict(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if let Ok(metadata) = std::fs::metadata(folder) {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        if metadata.uid() != planpin_proto::Dirs::user() {
            let cause = format!("{} belongs to another user", folder.display());
            return Err(io::Error::new(ErrorKind::PermissionDenied, cause));
        }
        if metadata.mode() & 0o077 != 0 {
            std::fs::set_permissions(folder, PermissionsExt::from_mode(0o700))?;
        }
    }
    #[cfg(not(unix))]
    let _ = folder;
    Ok(())
}

/// Opens a file that only grows, or that is only there to be locked.
pub fn open_for_append(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    }
    // It is opened for reading too, because Windows locks no other file.
    in_folder(path, || options.read(true).append(true).create(true).open(path))
}

/// Replaces a file durably, or leaves it as it was.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    #[allow(unused_mut, reason = "only Unix sets options")]
    let mut options = atomic_write_file::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = in_folder(path, || options.open(path))?;
    file.write_all(content)?;
    file.commit()
}

/// Makes a write past `ulimit -f` fail as on a full disk. By default it would end the process.
pub fn survive_size_limit() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Makes the folder only after `open` has missed it, because it nearly always exists.
fn in_folder<T>(path: &Path, mut open: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let opened = open();
    if let Err(error) = &opened
        && error.kind() == ErrorKind::NotFound
        && let Some(folder) = path.parent()
    {
        create_folder(folder)?;
        return open();
    }
    opened
}
