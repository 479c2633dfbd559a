//! The ways in which fetching or installing a release can fail.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] pota_fs::Error),
    #[error("cannot fetch {name}: {cause}")]
    Fetch { name: String, cause: String },
    #[error("the feed's signature is wrong: {0}")]
    Signature(#[from] minisign_verify::Error),
    #[error("the feed is of no use here: {0}")]
    Offer(String),
    #[error(
        "the archive does not have the signed size and digest; the download may have been cut off"
    )]
    Digest,
    #[error("the archive is refused: {0}")]
    Archive(String),
    #[error("the new {program} failed: {cause}")]
    Program { program: &'static str, cause: String },
}
