//! A restore loses nothing. The operations run in this process, on real git.
#![allow(clippy::unwrap_used)]

mod cases;
mod project;
mod undo;
