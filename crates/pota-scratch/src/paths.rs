//! Relative paths as bytes, separated by `/`, and small files that may be missing.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

pub(crate) fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() || name.is_empty() {
        return [folder, name].concat();
    }
    [folder, b"/", name].concat()
}

/// The folder and the name. The folder of a bare name is the empty path.
pub(crate) fn split(path: &[u8]) -> (&[u8], &[u8]) {
    match path.iter().rposition(|&byte| byte == b'/') {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => (b"", path),
    }
}

/// The name of a file. A name that is not UTF-8 is empty, and so matches no known name.
pub(crate) fn name(path: &[u8]) -> &str {
    str::from_utf8(split(path).1).unwrap_or("")
}

/// What follows the last dot of the name.
pub(crate) fn extension(path: &[u8]) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(crate) fn as_path(path: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(path))
}

pub(crate) fn as_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// A path as a message shows it.
pub(crate) fn shown(path: &[u8]) -> String {
    pota_text::name(&String::from_utf8_lossy(path), 200).to_string()
}

/// Resolves `.` and `..` without looking at the disk.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(result.pop()),
            Component::CurDir => {}
            other => result.push(other),
        }
    }
    result
}

/// The start of a regular file as text, or `None` if there is none to read.
pub(crate) fn read_text(path: &Path) -> Option<String> {
    const LIMIT: u64 = 64 << 20;
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(LIMIT).read_to_end(&mut bytes));
    pota_fs::ok_or_log(read, &format!("going on without {path:?}"))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The entries of a folder that does not have to exist, sorted.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
    let mut entries = listed.unwrap_or_else(|error| {
        if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            log::debug!("going on without the entries of {folder:?}: {error}");
        }
        Vec::new()
    });
    entries.sort();
    entries
}
