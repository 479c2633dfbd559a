//! The events that a watcher derives from two readings of the goal's state.

use pota_goal::State;
use pota_runner::events_between;

use crate::project::{Project, WORK};

/// The events are sorted by their text, because several can have the same time.
fn describe(old: Option<&State>, new: &State) -> Vec<String> {
    let events = events_between(old, new);
    assert!(events.is_sorted_by_key(|event| event.at));
    let mut lines: Vec<_> =
        events.iter().map(|event| format!("{}: {}", event.event.name(), event.detail)).collect();
    lines.sort();
    lines
}

#[test]
fn a_watcher_sees_the_statuses_first_and_then_only_what_has_changed() {
    let project = Project::new(&["a"], WORK);
    let before = project.state();
    assert_eq!(describe(None, &before), ["goal: active", "started: Do a"]);
    assert!(describe(Some(&before), &before).is_empty());

    project.run().unwrap();
    let after = project.state();
    assert_eq!(
        describe(Some(&before), &after),
        [
            "completed: Do a",
            "goal: completed",
            "passed: ../check a",
            "passed: ../check a",
            "passed: test -s src/cart.txt"
        ]
    );
    let other_goal = Project::new(&["a"], WORK).state();
    assert_eq!(describe(Some(&other_goal), &after), ["completed: Do a", "goal: completed"]);
}
