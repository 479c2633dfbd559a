#![allow(clippy::unwrap_used)]

mod common;

use common::{argv, facts, id, now, runs, spec, task};
use pota_goal::*;

fn start(tasks: Vec<TaskSpec>) -> State {
    State::start(spec(tasks), now()).unwrap()
}

fn scoped(name: &str, path: &str) -> TaskSpec {
    let mut task = task(name);
    (task.depends_on, task.write_scope) = (Some(Vec::new()), Some(vec![path.parse().unwrap()]));
    task
}

fn request(command: &str, amend: Option<&str>) -> RunRequest {
    let mut request = RunRequest::default();
    (request.argv, request.amend) = (Some(argv(command)), amend.map(Into::into));
    request
}

fn run(
    state: &mut State,
    name: &str,
    request: &RunRequest,
    outcome: RunOutcome,
    tree: &str,
) -> Result<(), Refusal> {
    let orders = state.orders_for_task(&id(name), request, &facts(state, tree))?;
    state.record(&runs(orders, outcome, tree), now())
}

fn complete(state: &mut State, name: &str, tree: &str) -> Result<(), Refusal> {
    let facts = facts(state, tree).with_design_model(ModelHost::ClaudeCode, "fable");
    state.complete_task(&id(name), &GateWaivers::default(), &facts, now())
}

fn prove(state: &mut State, name: &str, tree: &str) -> Result<(), Refusal> {
    run(state, name, &RunRequest::default(), RunOutcome::Passed, tree)?;
    complete(state, name, tree)
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Refusal>, message: &str) {
    assert_eq!(result.unwrap_err().to_string(), message);
}

#[test]
fn the_newest_run_decides() {
    let mut state = start(vec![task("a")]);
    assert_refused(complete(&mut state, "a", "1"), "unit of a has not run");
    run(&mut state, "a", &request("test a", None), RunOutcome::Passed, "1").unwrap();
    assert_refused(complete(&mut state, "a", "2"), "unit of a is stale");
    run(&mut state, "a", &request("test a", None), RunOutcome::Failed, "1").unwrap();
    assert_refused(complete(&mut state, "a", "1"), "unit of a failed its last run");
    prove(&mut state, "a", "1").unwrap();
    assert_eq!(state.receipts().len(), 3);
}

#[test]
fn the_first_command_is_pinned_and_another_is_a_waiver() {
    let mut state = start(vec![TaskSpec::new("plain")]);
    run(&mut state, "task-1", &request("mkae test", None), RunOutcome::NotStarted, "1").unwrap();
    assert!(state.receipts().is_empty() && state.tasks()[0].checks.is_empty());
    run(&mut state, "task-1", &request("make test", None), RunOutcome::Failed, "1").unwrap();
    assert_eq!((state.receipts().len(), state.failed_runs(&id("task-1"))), (2, 1));
    let easier = run(&mut state, "task-1", &request("make lint", None), RunOutcome::Passed, "1");
    assert_refused(easier, "moduleAcceptance of task-1 is pinned to `make test`");
    run(
        &mut state,
        "task-1",
        &request("make lint", Some("no tests here")),
        RunOutcome::Passed,
        "1",
    )
    .unwrap();
    assert_eq!(
        state.waivers()[0].detail,
        "moduleAcceptance changed from `make test` to `make lint`"
    );
}

#[test]
fn a_run_that_was_overtaken_is_not_recorded() {
    let mut state = start(vec![TaskSpec::new("plain")]);
    let slow =
        state.orders_for_task(&id("task-1"), &request("easy", None), &Facts::default()).unwrap();
    run(&mut state, "task-1", &request("hard", None), RunOutcome::Failed, "1").unwrap();
    assert_eq!(state.record(&runs(slow, RunOutcome::Passed, "1"), now()), Err(Refusal::Superseded));
}

#[test]
fn finishing_runs_again_what_later_work_staled_each_command_once() {
    let shares = TaskSpec::new("b").with_check("unit".parse().unwrap(), argv("test all"));
    let mut state = start(vec![task("a"), shares, task("c")]);
    prove(&mut state, "a", "1").unwrap();
    assert_refused(
        state.finish(&facts(&state, "1"), now()),
        "these tasks are not completed: task-2, c",
    );
    prove(&mut state, "task-2", "2").unwrap();
    run(&mut state, "c", &RunRequest::default(), RunOutcome::Passed, "3").unwrap();
    let orders = state.orders_to_finish(&RunRequest::default(), &facts(&state, "3")).unwrap();
    let planned: Vec<_> =
        orders.iter().map(|order| (order.argv.join(" "), order.targets.len())).collect();
    assert_eq!(planned, [("test a".to_owned(), 1), ("test all".to_owned(), 2)]);

    state.record(&runs(orders[1..].to_vec(), RunOutcome::Passed, "3"), now()).unwrap();
    assert_refused(state.finish(&facts(&state, "3"), now()), "unit of a is stale");
    assert_eq!(state.task(&id("c")).unwrap().status, TaskStatus::Active);
    state.record(&runs(orders[..1].to_vec(), RunOutcome::Passed, "3"), now()).unwrap();
    state.finish(&facts(&state, "3"), now()).unwrap();
    assert_eq!(state.verdict(&facts(&state, "3")), Verdict::Verified);
    assert_refused(state.pause(None, now()), "the goal is completed");
}

#[test]
fn parallel_tasks_need_room_and_are_checked_on_the_whole_tree_at_the_end() {
    let names = [("a", "src/a"), ("b", "src/ab"), ("c", "SRC"), ("d", "d"), ("e", "e"), ("f", "f")];
    let mut tasks: Vec<_> = names.iter().map(|(name, path)| scoped(name, path)).collect();
    tasks.push(task("after"));
    let mut state = start(tasks);
    let mut activate = |name| state.activate_task(&id(name), now());
    assert_refused(
        activate("c"),
        "the writeScope of task c overlaps that of the active task a at src/a",
    );
    assert_refused(activate("after"), "task after depends on f, which must be completed first");
    ["b", "d", "e"].into_iter().try_for_each(&mut activate).unwrap();
    assert_eq!(activate("f"), Err(Refusal::TooManyActive));

    let mut state = start(vec![scoped("a", "a"), scoped("b", "b")]);
    state.activate_task(&id("b"), now()).unwrap();
    prove(&mut state, "a", "1").unwrap();
    prove(&mut state, "b", "1").unwrap();
    let refusal = "unit of a passed on part of the tree only; the final check has not run";
    assert_refused(state.complete(&facts(&state, "1"), now()), refusal);
    let orders = state.orders_for_goal(&RunRequest::default(), &facts(&state, "1")).unwrap();
    assert!(orders.len() == 2 && orders.iter().all(|order| order.coverage == Coverage::default()));
}

#[test]
fn blocking_the_only_way_on_blocks_the_goal() {
    let mut state = start(vec![task("a"), task("b")]);
    state.block_task(&id("a"), "no key", now()).unwrap();
    assert_eq!(
        (state.goal().status, state.goal().blocker.as_deref()),
        (GoalStatus::Blocked, Some("no key"))
    );
    state.release_task(&id("a"), now()).unwrap();
    assert_eq!((state.goal().status, state.queue().ready), (GoalStatus::Blocked, vec![&id("a")]));
    state.resume(now()).unwrap();
    assert_eq!((state.goal().blocker.as_deref(), state.queue().active), (None, vec![&id("a")]));
}

#[test]
fn replan_keeps_unchanged_checks_and_shows_dropped_failures() {
    let mut state = start(vec![TaskSpec::new("first"), task("b")]);
    run(&mut state, "task-1", &request("make", None), RunOutcome::Passed, "1").unwrap();
    complete(&mut state, "task-1", "1").unwrap();
    run(&mut state, "b", &RunRequest::default(), RunOutcome::Failed, "1").unwrap();

    state.replan(&[TaskSpec::new("new"), task("b")], None, now()).unwrap();
    let ids: Vec<_> = state.tasks().iter().map(|task| task.id.as_str()).collect();
    assert_eq!((ids, state.receipts().len()), (vec!["task-1", "task-2", "b"], 3));

    let mut easier = task("b");
    easier.checks[0].1 = argv("true");
    for plan in [easier, task("other")] {
        let mut state = state.clone();
        let plan = [plan];
        assert_refused(
            state.replan(&plan, None, now()),
            "the new plan drops unit of b, whose last run failed",
        );
        state.replan(&plan, Some("out of scope"), now()).unwrap();
        assert_eq!((state.waivers()[0].kind, state.receipts().len()), (WaiverKind::Replan, 2));
    }
}

#[test]
fn a_broken_plan_is_refused_at_its_place() {
    let depending = |name, on| {
        let mut task = task(name);
        task.depends_on = Some(vec![id(on)]);
        task
    };
    for (tasks, message) in [
        (
            vec![task("a"), task("a")],
            r#"task 2 of the list ("a"): the id a is taken by an earlier or a completed task"#,
        ),
        (
            vec![depending("a", "z")],
            r#"task 1 of the list ("a"): dependsOn names z, which is no task's id"#,
        ),
        (vec![depending("a", "a")], r#"task 1 of the list ("a"): dependsOn forms a cycle: a -> a"#),
        (
            vec![task("a"), depending("b", "d"), task("c"), task("d")],
            r#"task 2 of the list ("b"): dependsOn forms a cycle: b -> d -> c -> b"#,
        ),
        (
            vec![scoped("a", "src/*")],
            r#"task 1 of the list ("a"): writeScope takes literal paths, and "src/*" is a pattern"#,
        ),
        (vec![TaskSpec::new(" ")], r#"task 1 of the list (""): title is empty"#),
        (
            vec![TaskSpec::new("x"); 10_001],
            r#"task 10001 of the list ("x"): a goal has at most 10000 tasks"#,
        ),
    ] {
        assert_refused(State::start(spec(tasks), now()), message);
    }
    assert_eq!(r".\src//a/".parse::<TreePath>().unwrap().as_str(), "src/a");
    for path in ["", ".", "a/../b", "/etc", r"C:\x"] {
        assert!(path.parse::<TreePath>().is_err(), "{path}");
    }
}

#[test]
fn heavy_work_needs_effort_and_a_design_on_the_strongest_model() {
    let mut state = start(vec![scoped("build", "a"), scoped("design", "b")]);
    let mut heavy = Assignment::default();
    (heavy.agent, heavy.route) = (Some("worker".into()), Some(Route::Heavy));
    assert_eq!(
        state.assign(&id("build"), &heavy, now()).unwrap(),
        [DispatchWarning::NoEffort(id("build"))]
    );
    assert_refused(
        prove(&mut state, "build", "1"),
        "heavy task build has an agent, but no effort was passed to it",
    );
    heavy.effort = Some(Effort::High);
    assert_eq!(state.assign(&id("build"), &heavy, now()).unwrap(), []);
    assert_refused(
        prove(&mut state, "build", "1"),
        "heavy task build has an agent, but the goal has no completed design task",
    );

    let mut waived = state.clone();
    let mut waivers = GateWaivers::default();
    waivers.no_design_model = Some("one function".into());
    waived.complete_task(&id("build"), &waivers, &facts(&state, "1"), now()).unwrap();
    assert_eq!(waived.waivers()[0].kind, WaiverKind::Design);

    state.activate_task(&id("design"), now()).unwrap();
    let mut design = Assignment::default();
    (design.kind, design.model) = (Some(TaskKind::Design), Some("affable".into()));
    state.assign(&id("design"), &design, now()).unwrap();
    assert_refused(
        prove(&mut state, "design", "1"),
        "design task design was not given the host's strongest model (fable)",
    );
    (design.model, design.effective_model) = (Some("fable".into()), Some("claude-opus-5".into()));
    assert_eq!(
        state.assign(&id("design"), &design, now()).unwrap(),
        [DispatchWarning::OtherModel(id("design"))]
    );
    prove(&mut state, "design", "1").unwrap();
    prove(&mut state, "build", "1").unwrap();
}

#[test]
fn the_agents_word_counts_only_under_the_declared_policy_which_is_a_waiver() {
    let word = |task: Option<&str>, kind: &str, command| {
        Declaration::new(task.map(id), kind.parse().unwrap(), command)
    };
    let mut state = start(vec![task("a")]);
    state.declare(&word(Some("a"), "unit", "jest --skip todo.test.js"), now()).unwrap();
    assert_refused(complete(&mut state, "a", "1"), "unit of a has not run");
    let placeholder = state.declare(&word(Some("a"), "unit", "Not  run."), now());
    assert_refused(placeholder, r#"a declared command cannot hold the placeholder "not run""#);

    let mut declared = spec(vec![task("a")]);
    declared.evidence_policy = EvidencePolicy::Declared;
    let mut state = State::start(declared, now()).unwrap();
    state.declare(&word(Some("a"), "unit", "make"), now()).unwrap();
    state.declare(&word(None, "finalReview", "read it"), now()).unwrap();
    state.finish(&facts(&state, "1"), now()).unwrap();
    assert_eq!(
        [state.verdict(&facts(&state, "1")), state.verdict(&facts(&state, "2"))],
        [Verdict::Waived, Verdict::Stale]
    );
}

#[test]
fn a_plan_says_what_to_remember() {
    for (plan, expected) in [
        (
            "- Memory promotion: <note or none>\r\n* **MEMORY PROMOTION:** docs/memory/cart.md",
            MemoryPromotion::Note,
        ),
        ("Memory promotion: `None: a typo fix`\n", MemoryPromotion::None),
        ("memory promotion: 없음", MemoryPromotion::None),
        ("Memory promotion:\nSay Memory promotion: x", MemoryPromotion::Missing),
    ] {
        assert_eq!(MemoryPromotion::of_plan(plan), expected, "{plan}");
    }
}
