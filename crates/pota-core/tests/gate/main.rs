//! The gate with no goal, and whose a change is. Hooks and commands run in this process, on real git.
#![allow(clippy::unwrap_used)]

mod other_people;
mod project;
mod results;
mod sequences;
mod stops;
