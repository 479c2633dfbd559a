//! The hook JSON that Claude Code defined. Codex adopted it, and pota's OpenCode plugin sends it.
//!
//! A host with another format overrides `Host::decode` and `Host::encode` in its own folder.

pub(crate) mod field;
pub(crate) mod input;
pub(crate) mod output;
mod tool;
