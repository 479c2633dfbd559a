//! Takes the two programs out of a release's archive. No name in it is ever used as a path.

use std::io::Read;

use flate2::read::GzDecoder;
use tar::EntryType;

use crate::Error;

pub(crate) const PROGRAMS: [&str; 2] = ["pota", "pota-hook"];
const UNPACKED_LIMIT: u64 = 512 << 20;

pub(crate) fn programs(archive: &[u8]) -> Result<[Vec<u8>; 2], Error> {
    let unreadable = |error: std::io::Error| Error::Archive(error.to_string());
    let (mut archive, mut found) =
        (tar::Archive::new(GzDecoder::new(archive).take(UNPACKED_LIMIT)), [Vec::new(), Vec::new()]);
    for entry in archive.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let refuse = |why| Err(Error::Archive(format!("{} {why}", pota_text::name(&name, 100))));
        if name.starts_with('/') || name.split('/').any(|part| part == "..") {
            return refuse("leads out of it");
        }
        if !matches!(entry.header().entry_type(), EntryType::Regular | EntryType::Directory) {
            return refuse("is a link, or no plain file");
        }
        if let Some(at) = PROGRAMS.iter().position(|program| {
            name.split_once('/')
                .is_some_and(|(_, inner)| inner.strip_prefix("bin/") == Some(program))
        }) {
            entry.read_to_end(&mut found[at]).map_err(unreadable)?;
        }
    }
    if found.iter().any(Vec::is_empty) {
        Err(Error::Archive("it lacks a program".to_owned()))
    } else {
        Ok(found)
    }
}
