//! Tests of scratch trees that need only a shell and git. `real_tools` has those with other tools.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod content;
mod isolation;
mod repository;
