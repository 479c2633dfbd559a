//! Makes text from titles, file names and check output safe wherever pota shows it.
//!
//! Nothing returned here can move a terminal's cursor, start a line of its own in an agent's
//! context, or become two words in a shell. Limits are in bytes unless a function says otherwise.
//! The crate reads no files and no clock.
//!
//! This crate is internal to pota, and its interface may change in any release.

mod encoding;
mod layout;
mod markdown;
mod message;
mod path;
mod sanitize;
mod shell;

pub use encoding::{decode, decode_strictly, without_bom};
pub use layout::{clip_to_width, padded, width};
pub use markdown::{code, markdown};
pub use message::{HINT_LABEL, READ_ONLY_LABEL, count, name, names, quoted};
pub use path::{LetterCase, is_within};
pub use sanitize::{block, clip, line};
pub use shell::{command_line, shell_quote};
