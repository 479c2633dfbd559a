//! The operations. Each has a file that is named as its command is.

pub mod audit;
#[cfg(feature = "fetch")]
pub mod auto_upgrade;
pub mod check;
pub mod checkpoint;
pub mod cleanup;
pub mod diff;
pub mod doctor;
pub mod goal;
pub mod guard;
pub mod guide;
pub mod handoff;
pub mod hook;
pub mod init;
pub mod install;
pub mod memory;
pub mod plan;
pub mod reflect;
pub mod repair;
pub mod report;
pub mod restore;
pub mod status;
pub mod toolcheck;
pub mod uninstall;
pub mod waive;
