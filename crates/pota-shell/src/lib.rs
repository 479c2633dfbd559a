//! Parses a shell command into the commands that it runs, and how they are joined.
//!
//! Nothing is run or expanded: a variable stays as `$NAME`, and marks its word as dynamic.
//!
//! This crate is internal to pota, and its interface may change in any release.

mod fallback;
mod parse;
mod tree;
mod word;
mod wrapper;

pub use fallback::split_at_operators;
pub use parse::{MAX_BYTES, MAX_DEPTH, Parsed, TooComplex, parse};
pub use tree::{Command, Node, Operator};
pub use word::Word;
pub use wrapper::{Script, program, script_of, strip_wrappers};
