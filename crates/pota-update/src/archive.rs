//! Reads the two programs from a release's archive. No name in the archive is ever used as a path.

use std::io::Read;

use flate2::read::GzDecoder;
use tar::EntryType;

use crate::error::Error;

pub(crate) const PROGRAMS: [&str; 2] = ["pota", "pota-hook"];
const UNPACKED_LIMIT: u64 = 512 << 20;

/// Returns the bytes of each of [`PROGRAMS`], in that order.
pub(crate) fn extract_programs(archive: &[u8]) -> Result<[Vec<u8>; 2], Error> {
    let unreadable = |error: std::io::Error| Error::Archive(error.to_string());
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(UNPACKED_LIMIT));
    let mut programs = [Vec::new(), Vec::new()];
    for entry in archive.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let refuse = |why| Err(Error::Archive(format!("{} {why}", pota_text::name(&path, 100))));
        if path.starts_with('/') || path.split('/').any(|part| part == "..") {
            return refuse("leads out of it");
        }
        if !matches!(entry.header().entry_type(), EntryType::Regular | EntryType::Directory) {
            return refuse("is a link, or no plain file");
        }
        // The programs are in `bin/`, below one top-level folder of any name.
        if let Some((_, below_top)) = path.split_once('/')
            && let Some(name) = below_top.strip_prefix("bin/")
            && let Some(index) = PROGRAMS.iter().position(|program| *program == name)
        {
            entry.read_to_end(&mut programs[index]).map_err(unreadable)?;
        }
    }
    if programs.iter().any(Vec::is_empty) {
        return Err(Error::Archive("it lacks a program".to_owned()));
    }
    Ok(programs)
}
