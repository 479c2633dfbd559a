//! What the rest of a change says about one test's loss.

use super::additions::Additions;
use super::subject::SourceChange;

pub(super) struct Context<'a> {
    pub(super) additions: Additions<'a>,
    pub(super) source: SourceChange<'a>,
}
