//! What the rest of a change says about one test's loss.

use super::additions::Additions;
use super::new_tests::NewTests;
use super::subject::SourceChange;

pub(super) struct Context<'a> {
    pub(super) additions: Additions<'a>,
    pub(super) new_tests: NewTests<'a>,
    pub(super) source: SourceChange<'a>,
}
