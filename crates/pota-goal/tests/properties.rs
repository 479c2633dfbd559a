//! Drives a goal at random, beside a plain model of the tree and of what really ran on it.
#![allow(clippy::unwrap_used)]

mod common;

use std::collections::HashMap;

use common::{argv, id, now, runs, spec, task};
use pota_goal::*;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

const FOLDERS: [&str; 6] = ["a", "a/x", "A", "ab", "b", "c"];

#[derive(Clone, Debug)]
enum Operation {
    Edit(usize),
    Verify {
        task: usize,
        passes: bool,
        amend: bool,
    },
    Declare(usize),
    Activate(usize),
    Release(usize),
    Block(usize),
    CompleteTask(usize),
    /// Verifies and completes the current task, so that goals get far.
    Advance,
    Replan(Vec<TaskSpec>),
    Pause,
    Resume,
    Finish {
        passes: bool,
        then_edit: bool,
    },
    Complete,
}

fn plan() -> impl Strategy<Value = Vec<TaskSpec>> {
    let one =
        (prop::option::weighted(0.85, 0..FOLDERS.len()), prop::bool::weighted(0.8), "\\PC{1,6}x");
    (0..3usize, prop::collection::vec(one, 1..6)).prop_map(|(first, tasks)| {
        let build = |(index, (folder, is_free, title)): (usize, (Option<usize>, bool, String))| {
            let mut task = task(&format!("t{}", first + index));
            task.title = title;
            task.write_scope = folder.map(|folder| vec![FOLDERS[folder].parse().unwrap()]);
            task.depends_on = is_free.then(Vec::new);
            task
        };
        tasks.into_iter().enumerate().map(build).collect()
    })
}

fn operation() -> impl Strategy<Value = Operation> {
    let task = || 0..6usize;
    let often = || prop::bool::weighted(0.75);
    prop_oneof![
        3 => (0..FOLDERS.len()).prop_map(Operation::Edit),
        5 => (task(), often(), often()).prop_map(|(task, passes, keep)| Operation::Verify { task, passes, amend: !keep }),
        1 => task().prop_map(Operation::Declare),
        6 => task().prop_map(Operation::Activate),
        1 => task().prop_map(Operation::Release),
        1 => task().prop_map(Operation::Block),
        5 => task().prop_map(Operation::CompleteTask),
        3 => Just(Operation::Advance),
        1 => plan().prop_map(Operation::Replan),
        1 => Just(Operation::Pause),
        3 => Just(Operation::Resume),
        3 => (often(), often()).prop_map(|(passes, quiet)| Operation::Finish { passes, then_edit: !quiet }),
        2 => Just(Operation::Complete),
    ]
}

/// How often each folder was edited, and what the newest run of each task's check saw.
#[derive(Default)]
struct World {
    edits: [u32; FOLDERS.len()],
    newest: HashMap<Option<TaskId>, (bool, Coverage, [u32; FOLDERS.len()])>,
}

fn seen(coverage: &Coverage, edits: &[u32]) -> String {
    let counts = |folder: &str| {
        coverage.scope.as_ref().is_none_or(|scope| scope[0].contains(&folder.parse().unwrap()))
    };
    format!(
        "{:?}",
        FOLDERS.iter().zip(edits).filter(|(folder, _)| counts(folder)).collect::<Vec<_>>()
    )
}

impl World {
    fn facts(&self, state: &State) -> Facts {
        let with = |facts: Facts, coverage: Coverage| {
            facts.with(coverage.clone(), Fingerprint::new(seen(&coverage, &self.edits)))
        };
        state.coverages().into_iter().fold(Facts::default(), with)
    }

    fn run(
        &mut self,
        state: &mut State,
        orders: Vec<PlannedRun>,
        passes: bool,
    ) -> Result<(), Refusal> {
        for order in orders {
            let outcome = if passes { RunOutcome::Passed } else { RunOutcome::Failed };
            state.record(
                &runs(vec![order.clone()], outcome, &seen(&order.coverage, &self.edits)),
                now(),
            )?;
            self.newest.extend(
                order
                    .targets
                    .into_iter()
                    .map(|target| (target.task, (passes, order.coverage.clone(), self.edits))),
            );
        }
        Ok(())
    }

    fn is_green(&self, task: Option<&TaskId>, must_be_whole: bool) -> bool {
        self.newest.get(&task.cloned()).is_some_and(|(passed, coverage, then)| {
            *passed
                && seen(coverage, then) == seen(coverage, &self.edits)
                && !(must_be_whole && coverage.scope.is_some())
        })
    }

    fn apply(&mut self, state: &mut State, operation: &Operation) -> Result<(), Refusal> {
        let pick = |index: &usize| state.tasks()[index % state.tasks().len()].id.clone();
        let facts = self.facts(state);
        match operation {
            Operation::Edit(folder) => {
                self.edits[*folder] += 1;
                Ok(())
            }
            Operation::Verify { task, passes, amend } => {
                let mut request = RunRequest::default();
                request.kinds = vec!["unit".parse().unwrap()];
                (request.argv, request.amend) =
                    amend.then(|| (argv("easier"), "why".into())).unzip();
                let orders = state.orders_for_task(&pick(task), &request, &facts)?;
                self.run(state, orders, *passes)
            }
            Operation::Declare(task) => state
                .declare(&Declaration::new(Some(pick(task)), "unit".parse().unwrap(), "x"), now()),
            Operation::Activate(task) => state.activate_task(&pick(task), now()),
            Operation::Release(task) => state.release_task(&pick(task), now()),
            Operation::Block(task) => state.block_task(&pick(task), "why", now()),
            Operation::CompleteTask(task) => {
                state.complete_task(&pick(task), &GateWaivers::default(), &facts, now())
            }
            Operation::Advance => {
                let current = state.current_task().map_or(id("none"), |task| task.id.clone());
                let orders = state.orders_for_task(&current, &RunRequest::default(), &facts)?;
                self.run(state, orders, true)?;
                state
                    .complete_task(&current, &GateWaivers::default(), &self.facts(state), now())
                    .map(drop)
            }
            Operation::Replan(plan) => state.replan(plan, Some("why"), now()),
            Operation::Pause => state.pause(None, now()),
            Operation::Resume => state.resume(now()),
            Operation::Finish { passes, then_edit } => {
                let orders = state.orders_to_finish(&RunRequest::default(), &facts)?;
                self.run(state, orders, *passes)?;
                self.edits[0] += u32::from(*then_edit);
                // The runs above stay recorded, so this refusal is not the operation's.
                state.finish(&self.facts(state), now()).or(Ok(()))
            }
            Operation::Complete => state.complete(&facts, now()),
        }
    }
}

/// Asserts `holds` across every operation, and that the runs reached the states that matter.
fn always(holds: impl Fn(&World, &State, &State, bool)) {
    let (finished, parallel) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let cases = (plan(), prop::collection::vec(operation(), 1..70));
    let result = TestRunner::new(pota_testkit::seeded(200)).run(&cases, |(plan, operations)| {
        let (mut state, mut world) = (State::start(spec(plan), now()).unwrap(), World::default());
        for operation in &operations {
            let before = state.clone();
            let was_refused = world.apply(&mut state, operation).is_err();
            holds(&world, &before, &state, was_refused);
            parallel.set(parallel.get() + usize::from(state.queue().active.len() > 2));
        }
        finished.set(finished.get() + usize::from(state.goal().status == GoalStatus::Completed));
        Ok(())
    });
    result.unwrap();
    assert!(
        finished.get() >= 40 && parallel.get() >= 10,
        "{finished:?} finished, {parallel:?} parallel"
    );
}

#[test]
fn nothing_completes_without_fresh_evidence() {
    always(|world, before, after, _| {
        let was_done = |task: &Task| {
            before.task(&task.id).is_ok_and(|task| task.status == TaskStatus::Completed)
        };
        for task in after.tasks_with(TaskStatus::Completed).filter(|task| !was_done(task)) {
            assert!(world.is_green(Some(&task.id), false), "{}", task.id);
        }
        if matches!(after.verdict(&world.facts(after)), Verdict::Verified | Verdict::Waived)
            || (after.goal().status, before.goal().status.has_ended())
                == (GoalStatus::Completed, false)
        {
            let is_proven = |task: &Task| {
                task.status == TaskStatus::Completed && world.is_green(Some(&task.id), true)
            };
            assert!(world.is_green(None, true) && after.tasks().iter().all(is_proven));
        }
    });
}

#[test]
fn active_scopes_never_overlap() {
    always(|_, _, state, _| {
        let active: Vec<_> = state.tasks_with(TaskStatus::Active).collect();
        assert!(active.len() <= 4);
        for (one, other) in
            active.iter().flat_map(|one| active.iter().map(move |other| (one, other)))
        {
            let scope = |task: &Task| task.write_scope.as_ref().unwrap()[0].clone();
            assert!(one.id == other.id || !scope(one).contains(&scope(other)));
        }
    });
}

#[test]
fn state_survives_a_round_trip_and_a_refusal() {
    always(|_, before, after, was_refused| {
        assert_eq!(&State::from_json(after.to_json().as_bytes()).unwrap(), after);
        assert!(!was_refused || before == after);
        assert!(before == after || after.revision() > before.revision());
    });
}
