//! What a caller asks for.

use pota_config::ScratchSettings;
use pota_exec::{CancelToken, Environment};
use pota_fs::FileKind;
use pota_tree::{Manifest, Tree};

/// A scratch tree to build: the checkout as it is now, with some files replaced.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub tree: &'a Tree,
    /// The checkout as it is now.
    pub manifest: &'a Manifest,
    pub replacements: &'a [Replacement],
    pub settings: &'a ScratchSettings,
    pub environment: &'a Environment,
    pub cancel: &'a CancelToken,
}

/// A file that the scratch tree has in place of the checkout's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// The path, relative to the root.
    pub path: Vec<u8>,
    /// A file's bytes or a link's target. `None` removes the file.
    pub content: Option<(FileKind, Vec<u8>)>,
}
