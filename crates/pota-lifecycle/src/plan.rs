//! A plan lists the changes of one transaction, and holds the contents that it will write.

use camino::Utf8PathBuf;
use pota_fs::user_files::Content;
use serde::Serialize;

use crate::journal::Journal;

#[derive(Debug, Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// These lines in a host's settings are about pota, but stay because pota did not write them.
    pub left_behind: Vec<(Utf8PathBuf, String)>,
    pub(crate) journal: Journal,
    /// These hidden copies are written before any file is changed.
    pub(crate) staged: Vec<(Utf8PathBuf, Content)>,
    /// This many of the journal's calls run before the files are changed.
    pub(crate) calls_before: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub action: Action,
    /// This is a command line for [`Action::Run`], and otherwise a path with its links resolved.
    pub target: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Replace,
    Remove,
    Edit,
    /// Pota saves a copy of a file that was in the way.
    Backup,
    Run,
}
