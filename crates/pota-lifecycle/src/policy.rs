//! The choice of what happens to a file that the user has changed.

/// What to do about a file that is not as pota left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// Change nothing, and report the file as a conflict.
    Refuse,
    /// Copy the file to a backup, and then replace it.
    Force,
    /// Keep every file that exists, and put back only those that are missing.
    Restore,
}
