//! Recognizes a folder after it has been renamed.

use camino::Utf8Path;
use sha2::{Digest, Sha256};

use crate::error::optional;

/// A folder's inode and its time of creation.
///
/// A rename keeps both. A copy has another inode, and a new folder that reuses the inode has another
/// time. The device is left out, because its number can change at a restart. Where the file system
/// keeps no time of creation the id is made from the path, so it survives only `git init`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FolderId(String);

impl FolderId {
    pub(super) fn of(path: &Utf8Path) -> Self {
        match inode_and_creation(path) {
            Some((inode, nanoseconds)) if nanoseconds > 0 => Self(format!("{inode}-{nanoseconds}")),
            _ => Self(format!("{:x}", Sha256::digest(path.as_str()))),
        }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for FolderId {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

/// The standard library does not give the time of creation with every C library.
#[cfg(target_os = "linux")]
fn inode_and_creation(path: &Utf8Path) -> Option<(u64, i128)> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, statx};

    let wanted = StatxFlags::INO | StatxFlags::BTIME;
    let stat = statx(CWD, path.as_str(), AtFlags::SYMLINK_NOFOLLOW, wanted);
    let stat = optional(stat.map_err(Into::into), path)?;
    if !StatxFlags::from_bits_retain(stat.stx_mask).contains(wanted) {
        return None;
    }
    let created = stat.stx_btime;
    Some((stat.stx_ino, i128::from(created.tv_sec) * 1_000_000_000 + i128::from(created.tv_nsec)))
}

#[cfg(not(target_os = "linux"))]
fn inode_and_creation(path: &Utf8Path) -> Option<(u64, u128)> {
    use std::os::unix::fs::MetadataExt;

    let metadata = optional(path.symlink_metadata(), path)?;
    let created = optional(metadata.created(), path)?.duration_since(std::time::UNIX_EPOCH);
    let created = crate::ok_or_log(created, "the folder is known by its path")?;
    Some((metadata.ino(), created.as_nanos()))
}
