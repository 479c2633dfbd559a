//! A goal whose tasks complete only on fresh evidence.
//!
//! [`State`] is one goal with its tasks and the record of every check that was run for it. Each of
//! its methods either changes it or returns a [`Refusal`] and leaves it as it was. The crate runs
//! no process and reads no clock: it says which commands to run, as [`PlannedRun`]s, and the caller
//! brings back what happened, as [`Run`]s, and what the working tree is like now, as [`Facts`].
//!
//! With the `store` feature, `Store` reads and writes the same files as the `pota` command.
//! Without it the crate does no I/O.
//!
//! ```
//! use pota_goal::{Coverage, Facts, Fingerprint, GoalSpec, RunOutcome, RunRequest, Run, State};
//! use pota_goal::{TaskSpec, Timestamp, Verdict};
//!
//! let now = Timestamp::from(std::time::SystemTime::now());
//! let tree = |content: &str| Facts::default().with(Coverage::default(), Fingerprint::new(content));
//! let make_test = vec!["make".to_owned(), "test".to_owned()];
//!
//! let task = TaskSpec::new("Write the exporter").with_check("unit".parse()?, make_test.clone());
//! let mut spec = GoalSpec::new("goal-1".parse()?, "Add CSV export", vec![task]);
//! spec.final_check = Some(make_test);
//! let mut state = State::start(spec, now)?;
//!
//! // The check passes on the tree "a".
//! let pass = |order| Run::new(order, RunOutcome::Passed, Fingerprint::new("a"), now);
//! let orders = state.orders_for_task(&"task-1".parse()?, &RunRequest::default(), &tree("a"))?;
//! state.record(&orders.into_iter().map(pass).collect::<Vec<_>>(), now)?;
//!
//! // That says nothing about the tree "b".
//! let (task, waivers) = ("task-1".parse()?, Default::default());
//! assert!(state.complete_task(&task, &waivers, &tree("b"), now).is_err());
//!
//! let orders = state.orders_to_finish(&RunRequest::default(), &tree("a"))?;
//! state.record(&orders.into_iter().map(pass).collect::<Vec<_>>(), now)?;
//! state.finish(&tree("a"), now)?;
//! assert_eq!(state.verdict(&tree("a")), Verdict::Verified);
//! assert_eq!(state.verdict(&tree("b")), Verdict::Stale);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(missing_docs)]

#[macro_use]
mod word;

mod compat;
mod dispatch;
mod errand;
mod evidence;
mod format;
mod goal;
mod graph;
mod history;
mod name;
mod order;
mod plan;
mod promotion;
mod receipt;
mod record;
mod refusal;
mod replan;
mod review;
mod state;
mod step;
#[cfg(feature = "store")]
mod store;
mod task;
mod time;
mod transition;
mod waiver;

#[allow(deprecated)]
pub use compat::{Dispatch, Finding, Kind, Order, Outcome, Request, Review, Standing};
pub use dispatch::{Assignment, DispatchWarning, GateWaivers};
pub use errand::AgentRun;
pub use evidence::{Check, CheckStatus, Coverage, Facts, Verdict};
pub use format::FormatError;
pub use goal::{EvidencePolicy, Goal, GoalStatus};
pub use graph::Queue;
pub use history::{HistoryRecord, ReceiptCounts, RecordedBy, TaskCounts, WaiverCounts};
pub use name::{CheckKind, Fingerprint, GoalId, InvalidValue, TaskId, TreePath};
pub use order::{PlannedRun, RunRequest};
pub use plan::{GoalSpec, TaskSpec};
pub use promotion::MemoryPromotion;
pub use receipt::{Receipt, RunOutcome, Scope, Source};
pub use record::{Declaration, Run};
pub use refusal::{PlanProblem, Refusal, Target};
pub use review::{AuditFinding, AuditResult, ChangedFile, FileChange};
pub use state::State;
pub use step::Step;
#[cfg(feature = "store")]
pub use store::{History, Store, StoreError, Updated};
pub use task::{Effort, ModelHost, Route, SettingSource, Task, TaskKind, TaskStatus};
pub use time::Timestamp;
pub use waiver::{Waiver, WaiverKind};
