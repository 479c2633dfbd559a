//! How `build.rs` packs all translations of a message into one string.
//!
//! One string for each message keeps `pota-hook` small and quick to start: there is no table of
//! pointers to relocate, and the linker drops every message that the hook does not use.

/// The folders of `locales/`, in the order in which their translations are packed.
pub(crate) const LANGUAGES: [&str; 8] = ["en", "ko", "ja", "zh", "es", "fr", "de", "pt"];

/// Stands between two translations. An empty or missing translation means English.
pub(crate) const NEXT_LANGUAGE: char = '\u{1}';
/// Stands for an argument, whose index follows as one digit.
pub(crate) const ARGUMENT: char = '\u{2}';
/// Stands for the word that starts pota.
pub(crate) const PROGRAM: char = '\u{3}';
/// Starts a choice by number: an argument's index, the singular, [`OTHERWISE`], the plural and
/// [`END_PLURAL`].
pub(crate) const PLURAL: char = '\u{4}';
pub(crate) const OTHERWISE: char = '\u{5}';
pub(crate) const END_PLURAL: char = '\u{6}';
