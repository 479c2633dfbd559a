//! A check's whole definition is pinned, and a task may use the repository's checks.
#![allow(clippy::unwrap_used)]

mod common;

use common::{argv, facts, id, now, runs, spec, task};
use pota_goal::*;
use serde_json::{Value, json};

fn task_with(settings: Value) -> TaskSpec {
    let mut task = task("a");
    task.check_settings.insert("unit".parse().unwrap(), serde_json::from_value(settings).unwrap());
    task
}

fn start(tasks: Vec<TaskSpec>) -> State {
    State::start(spec(tasks), now()).unwrap()
}

/// A goal with one plain task and no final check, in a repository whose one check has a `cwd`.
fn start_under_policy() -> State {
    let mut spec = spec(vec![TaskSpec::new("A")]);
    spec.final_check = None;
    spec.repository_checks = vec![("test".into(), argv("make test"))];
    let settings = serde_json::from_value(json!({"cwd": "api"})).unwrap();
    spec.repository_settings.insert("test".into(), settings);
    State::start(spec, now()).unwrap()
}

fn request(command: Option<&str>) -> RunRequest {
    let mut request = RunRequest::default();
    request.argv = command.map(argv);
    request
}

fn verify(state: &mut State, request: &RunRequest, outcome: RunOutcome) -> Result<(), Refusal> {
    let task = state.tasks()[0].id.clone();
    let planned = state.orders_for_task(&task, request, &facts(state, "1"))?;
    state.record(&runs(planned, outcome, "1"), now())
}

fn finish(state: &mut State, command: Option<&str>, outcome: RunOutcome) -> Result<(), Refusal> {
    let planned = state.orders_to_finish(&request(command), &facts(state, "1"))?;
    state.record(&runs(planned, outcome, "1"), now())?;
    state.finish(&facts(state, "1"), now())
}

fn schema_of(state: &State) -> Value {
    serde_json::from_str::<Value>(&state.to_json()).unwrap()["schemaVersion"].clone()
}

#[test]
fn changing_a_setting_costs_the_same_as_changing_the_command() {
    let changes = [
        json!({"cwd": "web"}),
        json!({"cwd": "api", "env": {"FAST": "1"}}),
        json!({"cwd": "api", "inputs": ["README.md"]}),
        json!({"cwd": "api", "outputs": ["src/"]}),
        json!({"cwd": "api", "service": {"run": ["serve"], "ready": "localhost:1"}}),
        json!({}),
    ];
    for change in changes {
        let changed = [task_with(change)];
        let mut failed = start(vec![task_with(json!({"cwd": "api"}))]);
        let mut passed = failed.clone();
        verify(&mut failed, &request(None), RunOutcome::Failed).unwrap();
        assert!(matches!(failed.replan(&changed, None, now()), Err(Refusal::DropsFailure { .. })));
        failed.replan(&changed, Some("It moved"), now()).unwrap();
        assert_eq!(failed.waivers().len(), 1);

        verify(&mut passed, &request(None), RunOutcome::Passed).unwrap();
        passed.replan(&changed, None, now()).unwrap();
        assert_eq!(passed.checks(&facts(&passed, "1"))[0].standing, CheckStatus::NotRun);
    }
}

#[test]
fn a_time_limit_may_be_raised_freely() {
    let mut state = start(vec![task_with(json!({"timeout": "1000ms"}))]);
    verify(&mut state, &request(None), RunOutcome::TimedOut).unwrap();
    state.replan(&[task_with(json!({"timeout": "9000ms"}))], None, now()).unwrap();
    assert_eq!(state.waivers(), []);
    assert_eq!(state.checks(&Facts::default())[0].standing, CheckStatus::Failed);
}

#[test]
fn a_run_is_not_recorded_if_its_settings_changed_meanwhile() {
    let mut state = start(vec![task_with(json!({"cwd": "api"}))]);
    let planned = state.orders_for_task(&id("a"), &request(None), &Facts::default()).unwrap();
    state.replan(&[task_with(json!({"cwd": "web"}))], None, now()).unwrap();
    let recorded = state.record(&runs(planned, RunOutcome::Passed, "1"), now());
    assert_eq!(recorded, Err(Refusal::Superseded));
}

#[test]
fn one_command_in_two_folders_is_two_runs() {
    let mut task = task_with(json!({"cwd": "api"}));
    task.checks.push(("root".parse().unwrap(), argv("test a")));
    task.checks.push(("again".parse().unwrap(), argv("test a")));
    let planned =
        start(vec![task]).orders_for_task(&id("a"), &request(None), &Facts::default()).unwrap();
    let shapes: Vec<_> =
        planned.iter().map(|run| (run.settings.cwd.as_deref(), run.targets.len())).collect();
    assert_eq!(shapes, [(Some("api"), 1), (None, 2)]);
}

#[test]
fn a_pass_depends_on_the_check_that_builds_for_it() {
    let plan = |build: &str| {
        let mut task = task_with(json!({"inputs": ["tests/"], "after": ["build"]}));
        let settings = json!({"inputs": ["src/"], "outputs": ["dist/"]});
        task.checks.push(("build".parse().unwrap(), argv(build)));
        task.check_settings
            .insert("build".parse().unwrap(), serde_json::from_value(settings).unwrap());
        vec![task]
    };
    let mut state = start(plan("make"));
    verify(&mut state, &request(None), RunOutcome::Passed).unwrap();
    assert_eq!(state.coverage_of(&state.receipts()[0]).inputs, [["tests/"], ["src/"]]);
    state.replan(&plan("make release"), None, now()).unwrap();
    assert_eq!(state.checks(&facts(&state, "1"))[0].standing, CheckStatus::Stale);
}

#[test]
fn only_a_goal_with_settings_is_written_in_a_schema_that_release_2_0_refuses() {
    let mut state = start(vec![task("a")]);
    assert_eq!(schema_of(&state), 4);
    state.replan(&[task_with(json!({"cwd": "api"}))], None, now()).unwrap();
    assert_eq!(schema_of(&state), 5);
    assert_eq!(State::from_json(state.to_json().as_bytes()).unwrap(), state);
    assert_eq!(schema_of(&start_under_policy()), 5);
}

#[test]
fn a_command_that_never_started_is_corrected_without_a_waiver() {
    let mut state = start(vec![task("a")]);
    let corrected = request(Some("bin/test a"));
    let refused = verify(&mut state, &corrected, RunOutcome::Passed);
    assert!(matches!(refused, Err(Refusal::Pinned { .. })), "it has not been tried yet");

    verify(&mut state, &request(None), RunOutcome::NotStarted).unwrap();
    let mut replanned = state.clone();
    verify(&mut state, &corrected, RunOutcome::Passed).unwrap();
    assert_eq!(state.checks(&facts(&state, "1"))[0].argv.unwrap(), argv("bin/test a"));
    replanned.replan(&[task("b")], None, now()).unwrap();
    assert_eq!([state.waivers(), replanned.waivers()], [[], []]);
}

#[test]
fn a_command_that_has_run_before_or_is_the_repositorys_stays_pinned() {
    let mut state = start(vec![task("a")]);
    verify(&mut state, &request(None), RunOutcome::Failed).unwrap();
    verify(&mut state, &request(None), RunOutcome::NotStarted).unwrap();
    let refused = verify(&mut state, &request(Some("other")), RunOutcome::Passed);
    assert!(matches!(refused, Err(Refusal::Pinned { .. })));

    let mut state = start_under_policy();
    verify(&mut state, &request(None), RunOutcome::NotStarted).unwrap();
    let mut other = request(Some("other"));
    other.kinds = vec!["repo:test".parse().unwrap()];
    assert!(matches!(verify(&mut state, &other, RunOutcome::Passed), Err(Refusal::Pinned { .. })));
}

#[test]
fn a_task_uses_the_repositorys_checks_until_it_is_given_a_command() {
    let mut state = start_under_policy();
    let check = state.checks(&Facts::default())[0];
    assert_eq!((check.kind.as_str(), check.settings.cwd.as_deref()), ("repo:test", Some("api")));

    verify(&mut state, &request(Some("test a")), RunOutcome::Passed).unwrap();
    state.complete_task(&id("task-1"), &Default::default(), &facts(&state, "1"), now()).unwrap();
    let planned = state.orders_to_finish(&request(None), &facts(&state, "1")).unwrap();
    assert_eq!(planned.iter().map(|run| run.argv.join(" ")).collect::<Vec<_>>(), ["make test"]);
}

#[test]
fn a_final_check_that_is_given_late_has_to_pass() {
    let mut state = start_under_policy();
    finish(&mut state, Some("test all"), RunOutcome::Failed).unwrap_err();
    let planned = state.orders_to_finish(&request(None), &facts(&state, "1")).unwrap();
    let (failing, others): (Vec<_>, _) =
        planned.into_iter().partition(|run| run.argv == argv("test all"));
    assert_eq!(failing[0].targets[0].to_string(), "the final check");
    state.record(&runs(others, RunOutcome::Passed, "1"), now()).unwrap();
    assert!(matches!(state.finish(&facts(&state, "1"), now()), Err(Refusal::Unproven { .. })));
    finish(&mut state, None, RunOutcome::Passed).unwrap();
}
