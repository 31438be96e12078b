//! Which filesystems can be watched. Only Linux orders events well enough for the barrier.

use std::path::Path;

/// Whether every change on the filesystem that holds `path` raises an event here.
///
/// Only known filesystems pass, because a network or FUSE one can change behind the kernel.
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
