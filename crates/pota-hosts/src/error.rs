//! The errors of this crate.

use camino::Utf8PathBuf;

/// A hook's input was not the JSON that its host is known to send.
#[derive(Debug, thiserror::Error)]
#[error("the host's message could not be read ({0})")]
pub struct DecodeError(#[from] serde_json::Error);

/// Why pota could not be installed, removed or examined.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Lifecycle(#[from] pota_lifecycle::Error),
    #[error("Pota Harness 1.0 is changing its installation, or was cut off: `{0}` is there")]
    LegacyBusy(Utf8PathBuf),
    #[error("HOME is not set")]
    NoHome,
    #[error("{0} has to be an absolute path")]
    Relative(&'static str),
    #[error("pota is not installed under `{0}`")]
    NotInstalled(Utf8PathBuf),
    #[error("`{0}` is missing, and has to be installed together with `pota`")]
    NoProgram(Utf8PathBuf),
    #[error("`{command}` gave an answer that pota cannot read: {problem}")]
    Answer { command: String, problem: String },
}

impl From<pota_fs::Error> for Error {
    fn from(error: pota_fs::Error) -> Self {
        Self::Lifecycle(error.into())
    }
}
