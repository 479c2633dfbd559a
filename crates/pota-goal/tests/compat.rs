//! Code that was written against release 2.0.0 must still compile and behave the same.

#![allow(deprecated)]

use pota_goal::Outcome::Failed;
use pota_goal::Standing::Passed;
use pota_goal::{
    Coverage, Dispatch, Facts, Finding, Fingerprint, GoalSpec, Kind, Order, Outcome, Request,
    Review, Run, Standing, State, TaskSpec, Timestamp,
};

#[test]
fn code_written_with_the_old_names_still_completes_a_goal() {
    let now: Timestamp = "2026-03-02T09:00:00Z".parse().unwrap();
    let command = vec!["make".to_owned(), "test".to_owned()];
    let kind = Kind::try_from("unit".to_owned()).unwrap();
    let task = TaskSpec::new("Fix the sum").with_check(kind, command.clone());
    let mut spec = GoalSpec::new("goal-1".parse().unwrap(), "Correct totals", vec![task]);
    spec.final_check = Some(command);
    let mut state = State::start(spec, now).unwrap();

    let mut review = Review::default();
    review.findings.push(Finding::default());
    let tree = Fingerprint::new("a");
    let facts =
        Facts::default().with(Coverage::default(), tree.clone()).with_review(review.clone());

    for (outcome, standing) in [(Failed, Standing::Failed), (Outcome::Passed, Passed)] {
        let orders: Vec<Order> = state.orders_to_finish(&Request::default(), &facts).unwrap();
        for order in orders {
            let Order { argv, .. } = &order;
            assert_eq!(argv, &["make", "test"]);
            state.record(&[Run::new(order, outcome, tree.clone(), now)], now).unwrap();
        }
        assert_eq!(state.checks(&facts)[0].standing, standing);
    }

    state.note_dispatch(&Dispatch::default(), now).unwrap();
    state.finish(&facts, now).unwrap();
    assert_eq!(state.dispatches(), [Dispatch::default()]);
    assert_eq!(state.review(), Some(&review));
}
