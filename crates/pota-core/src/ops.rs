//! The operations. Each has a file that is named as its command is.

pub mod audit;
pub mod checkpoint;
pub mod diff;
pub mod goal;
pub mod restore;
