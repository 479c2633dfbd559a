//! Readers for the runners that name every test in their output, and for reports.
//!
//! A reader of output is offered the lines from some point on. If they start a run that it knows,
//! it takes them up to the end of that run, so that nothing a test printed is read as another run.

pub(crate) mod cargo;
pub(crate) mod go;
pub(crate) mod junit;
pub(crate) mod nextest;
pub(crate) mod tap;

use crate::summary::Summary;
use crate::test_run::TestRun;

/// The part of the output that belongs to one run.
pub(crate) struct Section<'a> {
    pub(crate) run: TestRun,
    pub(crate) line_count: usize,
    pub(crate) summary: Option<Summary<'a>>,
}
