//! Decides whether a file's stamp can show, at a later time, that the file has not changed.

use std::time::{Duration, SystemTime};

use pota_fs::FileStamp;

/// No file has this size, so a stamp that holds it is never taken for a current one.
const UNTRUSTED_SIZE: u64 = u64::MAX;

/// The stamp to remember for a file or folder that was read by a scan which began at `started`.
///
/// File times advance in coarse ticks. A file that was written within one tick of the scan could be
/// written again and keep its stamp, so the result then matches no file, and the next scan reads
/// the file too. Its times are kept all the same, for [`shows_rewrite`].
pub(crate) fn to_remember(stamp: FileStamp, started: SystemTime) -> FileStamp {
    let has_whole_seconds = stamp.changed % 1_000_000_000 == 0;
    let tick = Duration::from_millis(if has_whole_seconds { 2050 } else { 50 });
    let changed = Duration::from_nanos(stamp.changed.max(0).unsigned_abs());
    if SystemTime::UNIX_EPOCH + changed + tick < started {
        stamp
    } else {
        FileStamp { size: UNTRUSTED_SIZE, ..stamp }
    }
}

/// Whether the file was written, replaced or moved between two stamps.
pub(crate) fn shows_rewrite(earlier: FileStamp, later: FileStamp) -> bool {
    FileStamp { size: later.size, ..earlier } != later
}
