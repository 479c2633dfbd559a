//! Where pota keeps its installation, its settings and its state.

use camino::Utf8PathBuf;
use pota_exec::Environment;

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("neither POTA_HOME nor HOME is set")]
    NotSet,
    #[error("POTA_HOME has to be an absolute path")]
    Relative,
}

/// Pota's home is `POTA_HOME`, or else `~/.pota`.
pub fn home(environment: &Environment) -> Result<Utf8PathBuf, HomeError> {
    let home = match environment.get("POTA_HOME") {
        Some(home) => Utf8PathBuf::from(home),
        None => environment.home().ok_or(HomeError::NotSet)?.join(".pota"),
    };
    // A hook and a command start in different folders, so they would not find the same goal
    // below a relative path.
    if home.is_absolute() { Ok(home) } else { Err(HomeError::Relative) }
}
