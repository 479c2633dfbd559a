//! Tests of the runner's rules, in scratch repositories and with shell scripts as the agents.
#![allow(clippy::unwrap_used)]

mod agents;
mod attempts;
mod dry_run;
mod isolation;
mod planning;
mod project;
mod review;
mod watching;
