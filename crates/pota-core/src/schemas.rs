//! The JSON Schemas of what is kept for a worktree.

use pota_testkit::{Form, assert_schema};

#[test]
fn the_schemas_are_current() {
    assert_schema::<pota_goal::State>("state", Form::Written);
    assert_schema::<pota_goal::HistoryRecord>("history", Form::Read);
    assert_schema::<crate::checkpoints::CheckpointList>("checkpoints", Form::Written);
    assert_schema::<crate::reflection::Stored>("reflections", Form::Written);
}
