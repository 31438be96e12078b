//! What watching needs from the operating system. Only Linux orders events well enough for it.

use std::fs::Metadata;
use std::path::Path;

use gix::index::entry::Stat;

/// Whether every change on the filesystem that holds `path` raises an event here.
///
/// A network or FUSE filesystem can change behind the kernel, so only known ones pass.
#[cfg(target_os = "linux")]
pub fn reports_changes(path: &Path) -> bool {
    const LOCAL: [u32; 8] = [
        0xEF53,      // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683E, // Btrfs
        0x0102_1994, // tmpfs
        0x794C_7630, // OverlayFS
        0x2FC1_2FC1, // ZFS
        0xF2F5_2010, // F2FS
        0xCA45_1A4E, // bcachefs
    ];
    rustix::fs::statfs(path).is_ok_and(|filesystem| LOCAL.contains(&(filesystem.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
pub fn reports_changes(_: &Path) -> bool {
    false
}

/// The details of a file that std gives only on Unix.
#[derive(Default)]
pub struct Details {
    /// As the index would record it.
    pub stat: Stat,
    pub is_executable: bool,
    pub has_other_names: bool,
}

#[cfg(unix)]
pub fn details(metadata: &Metadata) -> Details {
    use std::os::unix::fs::MetadataExt;
    let time =
        |secs, nsecs| gix::index::entry::stat::Time { secs: secs as u32, nsecs: nsecs as u32 };
    let stat = Stat {
        mtime: time(metadata.mtime(), metadata.mtime_nsec()),
        ctime: time(metadata.ctime(), metadata.ctime_nsec()),
        dev: metadata.dev() as u32,
        ino: metadata.ino() as u32,
        uid: metadata.uid(),
        gid: metadata.gid(),
        size: metadata.len() as u32,
    };
    let has_other_names = metadata.is_file() && metadata.nlink() > 1;
    Details { stat, is_executable: metadata.mode() & 0o100 != 0, has_other_names }
}

#[cfg(not(unix))]
pub fn details(_: &Metadata) -> Details {
    Details::default()
}
