//! Runs a check, and says what came of it. Goals and `pota audit` both run checks through [`run()`].
//!
//! A check runs with no stdin, and with none of pota's locks held. Nothing here knows of goals or
//! hosts, and nothing here prints.
//!
//! This crate is internal to pota, and its interface may change in any release.

mod output_log;
mod run;
mod test_counter;

pub use output_log::{LoggedOutput, OutputLog};
pub use pota_audit::{Hollow, hollow};
pub use run::{CheckExit, CheckResult, RunOptions, run};
pub use test_counter::TestCounter;
