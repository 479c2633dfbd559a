//! Files, as pota touches them: confined, replaced atomically, and never through a link.
//!
//! [`Dir`] is for pota's own folders, [`Checkout`] reads a working tree whose names may be any
//! bytes, and [`Worktree`] says where a checkout's state lives. Only [`guest`], for the folders of
//! other programs, follows links. Calls particular to an operating system stay here. Nothing here
//! knows what the files mean.

mod checkout;
mod dir;
mod error;
mod lock;
pub mod user_files;
mod worktree;

pub use checkout::{Checkout, FileKind, Stamp, Stat, StatReader};
pub use dir::{Dir, Durability};
pub use error::{Cause, Error};
pub use worktree::Worktree;
