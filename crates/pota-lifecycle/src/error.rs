//! The ways in which planning, applying or recovering a transaction can fail.

use camino::Utf8PathBuf;
use semver::Version;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] pota_fs::Error),
    #[error("these files are in the way:{}", list_conflicts(.0))]
    Conflicts(Vec<(Utf8PathBuf, Conflict)>),
    #[error("`{path}` does not parse: {problem}")]
    Unparsable { path: Utf8PathBuf, problem: String },
    #[error("`{path}` already sets `{key}` to something else")]
    Taken { path: Utf8PathBuf, key: String },
    /// `add` and `remove` are the lines that the user has to add and remove by hand.
    #[error("pota cannot change `{path}`, because {why}")]
    ByHand { path: Utf8PathBuf, why: &'static str, add: String, remove: String },
    #[error("`{path}` was changed by another program meanwhile")]
    Raced { path: Utf8PathBuf },
    #[error("`{command}` failed: {detail}")]
    Call { command: String, detail: String },
    #[error("`{path}` is corrupt: {problem}")]
    Corrupt { path: Utf8PathBuf, problem: String },
    #[error("`{path}` has schema {schema}, which is not this version's; it was left untouched")]
    OtherSchema { path: Utf8PathBuf, schema: u32 },
    #[error("pota {installed} is installed, which is newer than this one, {offered}")]
    Downgrade { installed: Version, offered: Version },
    #[error("{cause}. Undoing the changes failed too: {undo}")]
    NotUndone { cause: Box<Error>, undo: Box<Error> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("was not put there by pota")]
    Foreign,
    #[error("was edited after pota installed it")]
    Edited,
}

fn list_conflicts(conflicts: &[(Utf8PathBuf, Conflict)]) -> String {
    conflicts.iter().map(|(path, conflict)| format!("\n  `{path}` {conflict}")).collect()
}
