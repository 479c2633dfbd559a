//! Takes a goal from its start to a verdict, with a variable standing in for the working tree.
//!
//! Run it with `cargo run -p pota-goal --example drive`.
#![allow(clippy::print_stdout)]

use std::time::SystemTime;

use pota_goal::{
    Coverage, Facts, Fingerprint, GoalSpec, PlannedRun, Run, RunOutcome, RunRequest, State,
    TaskSpec,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let now = SystemTime::now().into();
    let facts = |code: &str| Facts::default().with(Coverage::default(), Fingerprint::new(code));
    // A real caller starts `planned.argv` here, and fingerprints `planned.coverage`.
    let run = |planned_runs: Vec<PlannedRun>, code: &str| -> Vec<Run> {
        let outcome = if code.contains("a + b") { RunOutcome::Passed } else { RunOutcome::Failed };
        planned_runs
            .into_iter()
            .map(|planned| Run::new(planned, outcome, Fingerprint::new(code), now))
            .collect()
    };

    let test = vec!["make".to_owned(), "test".to_owned()];
    let task = TaskSpec::new("Fix the sum").with_check("unit".parse()?, test.clone());
    let mut spec = GoalSpec::new("goal-example".parse()?, "Correct totals", vec![task]);
    spec.final_check = Some(test);
    let mut state = State::start(spec, now)?;
    let task = state.tasks()[0].id.clone();

    for code in ["a - b", "a + b"] {
        let planned_runs = state.orders_for_task(&task, &RunRequest::default(), &facts(code))?;
        state.record(&run(planned_runs, code), now)?;
        match state.orders_to_finish(&RunRequest::default(), &facts(code)) {
            Err(refusal) => println!("{code}: refused, {refusal}"),
            Ok(planned_runs) => {
                state.record(&run(planned_runs, code), now)?;
                state.finish(&facts(code), now)?;
                println!("{code}: {}", state.verdict(&facts(code)));
            }
        }
    }
    println!("after one more edit: {}", state.verdict(&facts("a + b + 1")));
    Ok(())
}
