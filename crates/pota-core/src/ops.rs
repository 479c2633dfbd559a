//! The operations. Each has a file that is named as its command is.

pub mod audit;
#[cfg(feature = "fetch")]
pub mod auto_upgrade;
pub mod checkpoint;
pub mod cleanup;
pub mod diff;
pub mod doctor;
pub mod goal;
pub mod guard;
pub mod hook;
pub mod install;
pub mod reflect;
pub mod repair;
pub mod report;
pub mod restore;
pub mod uninstall;
