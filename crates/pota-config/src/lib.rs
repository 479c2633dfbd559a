//! What people configure: a repository's `pota.toml`, and the user's `config.json`.
//!
//! This crate parses and validates. It runs nothing, and knows no goal and no host.
//!
//! This crate is internal to pota, and its interface may change in any release.

mod check_spec;
mod duration;
mod home;
mod patterns;
mod policy;
mod settings;

pub use check_spec::CheckSpec;
pub use duration::{InvalidDuration, parse_duration};
pub use home::{HomeError, home};
pub use patterns::Patterns;
pub use policy::{POLICY_FILE, Policy, PolicyError};
pub use settings::{SETTINGS_FILE, Settings, SettingsError, UpgradeConsent};
