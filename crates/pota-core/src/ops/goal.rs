//! `pota goal`: the operations on a worktree's goal.

mod assign;
mod brief;
mod change;
mod complete;
mod failure;
mod finish;
mod history;
mod plan_checks;
mod receipt;
mod recheck;
mod replan;
mod start;
mod stats;
mod status;
mod task;
mod transitions;
mod verify;
mod waive;

pub use assign::assign;
pub use brief::brief;
pub use change::{GoalUpdate, Subject};
pub use complete::complete;
pub use finish::finish;
pub use history::{HistorySummary, history};
pub use receipt::{DeclaredPass, receipt};
pub use recheck::recheck;
pub use replan::replan;
pub use start::{NewGoal, preview, start};
pub use stats::{GoalStats, stats};
pub use status::status;
pub use task::{TaskChange, change_task, show_task};
pub use transitions::{block, cancel, claim, pause, resume};
pub use verify::{ExpectedFailures, RunSummary, expect_failure, verify, verify_and_complete};
pub use waive::waive;
