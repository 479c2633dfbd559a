//! The limits on the size of an index and of its entries.

/// A folder with more notes or plans than this is not indexed.
pub const MAX_FILES: usize = 5000;
/// A larger index is neither read nor written.
pub(crate) const MAX_INDEX_BYTES: u64 = 4 << 20;

// Exceeding any of the following limits causes only a warning.
pub(crate) const MAX_SUMMARY_CHARS: usize = 120;
pub(crate) const MAX_LINE_CHARS: usize = 200;
pub(crate) const MAX_COMPLETED_PLANS: usize = 20;
pub(crate) const ADVISED_INDEX_LINES: usize = 120;
pub(crate) const ADVISED_INDEX_BYTES: usize = 16 << 10;
