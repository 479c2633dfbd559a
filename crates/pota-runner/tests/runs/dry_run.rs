//! What a dry run plans, and the problems that keep a run from starting.

use pota_core::Actor;
use pota_exec::CancelToken;
use pota_runner::{Error, Problem, Runner};
use serde_json::json;

use crate::project::{Project, WORK};

fn waves(project: &Project) -> Vec<String> {
    let mut waves = Vec::new();
    for wave in project.dry_run().unwrap().waves {
        waves.push(wave.iter().map(|task| task.task_id.as_str()).collect());
    }
    waves
}

#[test]
fn waves_follow_the_dependencies_and_the_number_of_jobs() {
    let mut project = Project::new(&["a", "b:a", "c:a", "d:a", "e:b,c,d"], WORK);
    assert_eq!(waves(&project), ["a", "bcd", "e"]);
    project.options.jobs = 2;
    assert_eq!(waves(&project), ["a", "bc", "d", "e"]);
}

#[test]
fn tasks_with_overlapping_scopes_get_separate_waves() {
    let task = |id, scope| {
        let checks = json!({"unit": ["../check", id]});
        json!({"id": id, "title": id, "dependsOn": [], "writeScope": [scope], "checks": checks})
    };
    let tasks = json!([task("a", "src"), task("b", "src/cart.txt"), task("c", "docs")]);
    assert_eq!(waves(&Project::with_tasks(&tasks, WORK)), ["ac", "b"]);
}

#[test]
fn a_dry_run_changes_no_goal_and_starts_no_agent() {
    let project = Project::new(&["a", "b:a"], WORK);
    let state_file = project.workspace.store().path().join("state.json");
    let before = project.scratch.read(&state_file);
    project.dry_run().unwrap();
    assert_eq!(project.scratch.read(&state_file), before);
    assert!(!project.scratch.base().join("calls").exists());
}

#[test]
fn every_problem_is_reported_before_anything_starts() {
    let tasks = json!(["A", {"title": "B", "route": "heavy", "checks": {"unit": ["ls", "b"]}}]);
    let mut project = Project::with_tasks(&tasks, WORK);
    project.options.argv = vec!["nobody".to_owned()];
    let Err(Error::Problems(problems)) = project.run() else { panic!("the run was not refused") };
    let is_expected = matches!(
        problems.as_slice(),
        [
            Problem::NoCommand { task: Some(_), .. },
            Problem::NoCommand { task: Some(_), .. },
            Problem::ProgramNotFound(_),
            Problem::NeedsWaiver { option: "--allow-inherited-effort", .. },
            Problem::NeedsWaiver { option: "--allow-no-design-model", .. },
        ]
    );
    assert!(is_expected, "{problems:?}");
    assert!(project.state().dispatches().is_empty());
}

#[test]
fn a_dry_run_can_be_interrupted() {
    let project = Project::new(&["a"], WORK);
    let cancel = CancelToken::default();
    cancel.cancel();
    let options = project.options.clone();
    let runner = Runner::new(&project.workspace, &Actor::Person, options, &cancel, &|_| {});
    assert!(matches!(runner.unwrap().dry_run(), Err(Error::Interrupted)));
}
