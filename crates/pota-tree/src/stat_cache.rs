//! The file in which a scan leaves what the next scan can reuse.
//!
//! It holds a version line, the length of the listing record (u64), that record, and the entries.
//! Both parts are in one file because the record vouches for exactly these entries.

use pota_fs::{Dir, Durability, ok_or_log};

use crate::codec::{self, FILE_LIMIT};
use crate::entry::Entry;
use crate::listing_record::ListingRecord;

const FILE_NAME: &str = "stat-cache";
const VERSION: &[u8] = b"pota cache 2\n";

#[derive(Default)]
pub(crate) struct StatCache {
    pub(crate) entries: Vec<Entry>,
    /// While this is current, the listed entries are all the files that git would list.
    pub(crate) listing: Option<ListingRecord>,
}

/// Reads the cache. One that is missing or damaged counts as empty.
pub(crate) fn read(state: Option<Dir>) -> StatCache {
    let read = || {
        let bytes = state?.read(FILE_NAME, FILE_LIMIT);
        decode(&ok_or_log(bytes, "going on without the cache")??)
    };
    read().unwrap_or_else(|| {
        log::debug!("there is no usable cache, so every file is hashed");
        StatCache::default()
    })
}

pub(crate) fn write(
    state: &Dir,
    entries: &[Entry],
    listing: Option<&ListingRecord>,
) -> Result<(), pota_fs::Error> {
    let record = listing.map(ListingRecord::encode).unwrap_or_default();
    let mut bytes = [VERSION, &(record.len() as u64).to_le_bytes(), &record].concat();
    codec::encode_into(&mut bytes, entries);
    state.replace(FILE_NAME, &bytes, Durability::Cached)
}

fn decode(bytes: &[u8]) -> Option<StatCache> {
    let Some(mut rest) = bytes.strip_prefix(VERSION) else {
        // The first version held only the entries.
        return Some(StatCache { entries: codec::decode(bytes)?, listing: None });
    };
    let length = u64::from_le_bytes(codec::take(&mut rest)?);
    let listing = ListingRecord::decode(rest.split_off(..usize::try_from(length).ok()?)?);
    Some(StatCache { entries: codec::decode(rest)?, listing })
}
