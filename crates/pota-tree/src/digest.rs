//! Hashes one file of the working tree.

use std::io::{self, Read};
use std::time::Instant;

use pota_fs::{Checkout, FileKind, Stat};

use crate::Error;

/// Hashes a file's bytes or a link's target. It returns `None` if the file has just been removed.
pub(crate) fn hash_file(
    checkout: &Checkout,
    path: &[u8],
    stat: Stat,
    buffer: &mut [u8],
    deadline: Instant,
) -> Result<Option<[u8; 32]>, Error> {
    let mut hasher = blake3::Hasher::new();
    let mut read = || {
        if stat.kind == FileKind::Link {
            hasher.update(&checkout.link_target(path)?);
            return Ok(());
        }
        let mut file = checkout.open_file(path)?;
        while Instant::now() < deadline {
            let length = file.read(buffer)?;
            hasher.update(&buffer[..length]);
            // A short read that reaches the known size is the end of the file. Stopping here saves
            // one system call per file.
            if length == 0 || (length < buffer.len() && hasher.count() == stat.stamp.size) {
                return Ok(());
            }
        }
        Err(io::Error::from(io::ErrorKind::TimedOut))
    };
    match read() {
        Ok(()) => Ok(Some(hasher.finalize().into())),
        Err(error) => match error.kind() {
            io::ErrorKind::NotFound => Ok(None),
            io::ErrorKind::TimedOut => Err(Error::TimedOut),
            // A container can leave behind files that the user may not read. Such a file is
            // identified by its size and ctime, because any write changes the ctime.
            io::ErrorKind::PermissionDenied => {
                let stamp = [stat.stamp.size as i64, stat.stamp.changed].map(i64::to_le_bytes);
                Ok(Some(blake3::derive_key("pota unreadable file", stamp.as_flattened())))
            }
            _ => Err(checkout.error("read", path, error).into()),
        },
    }
}
