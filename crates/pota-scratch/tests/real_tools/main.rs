//! Isolation under the real installers and build tools.
//!
//! In each test the checkout's code says `new` and the replacement says `old`. The tool first runs in
//! the checkout, so that its caches hold the new code.
#![allow(clippy::unwrap_used)]

mod cargo;
#[path = "../common/mod.rs"]
mod common;
mod node;
mod python;
mod tools;
