#![allow(clippy::unwrap_used)]

mod common;

use common::{facts, id, now, runs, spec, task};
use pota_goal::*;
use pota_testkit::{Scratch, fixture};
use serde_json::Value;

fn open(scratch: &Scratch) -> Store {
    Store::at(&scratch.pota_home(), &scratch.root()).unwrap()
}

fn goal(name: &str) -> State {
    let mut spec = spec(vec![task("a")]);
    (spec.id, spec.plan_id) = (name.parse().unwrap(), Some("docs/plan/x.md".into()));
    State::start(spec, now()).unwrap()
}

fn finish(state: &mut State) -> Result<(), Refusal> {
    let request = RunRequest::default();
    state.record(
        &runs(
            state.orders_for_task(&id("a"), &request, &facts(state, "1"))?,
            RunOutcome::Passed,
            "1",
        ),
        now(),
    )?;
    state.record(
        &runs(state.orders_to_finish(&request, &facts(state, "1"))?, RunOutcome::Passed, "1"),
        now(),
    )?;
    state.finish(&facts(state, "1"), now())
}

#[track_caller]
fn assert_holds(whole: &Value, part: &Value) {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter()
                .filter(|(key, _)| *key != "schemaVersion")
                .for_each(|(key, value)| assert_holds(&whole[key], value));
        }
        (Value::Array(whole), Value::Array(part)) if whole.len() == part.len() => {
            whole.iter().zip(part).for_each(|(whole, part)| assert_holds(whole, part));
        }
        _ => assert_eq!(whole, part),
    }
}

#[test]
fn every_schema_loads_whole_and_an_older_file_is_kept() {
    for schema in 1..=5 {
        let (scratch, text) = (Scratch::folder(), fixture(&format!("state/v{schema}.json")));
        let store = open(&scratch);
        scratch.write(store.path().join("state.json"), &text);
        let state = store.load().unwrap().unwrap();
        assert_holds(&serde_json::to_value(&state).unwrap(), &serde_json::from_str(&text).unwrap());
        assert_eq!(state.tasks()[1].depends_on, [id("task-1")]);

        store.update(|state| state.claim("me", now())).unwrap();
        store.update(|state| state.pause(None, now())).unwrap();
        let original = store.path().join(format!("state.json.{}.original", state.goal().id));
        assert_eq!(std::fs::read_to_string(original).ok(), (schema < 4).then_some(text));
    }
}

#[test]
fn receipts_of_the_node_package_prove_nothing() {
    for (schema, standing) in
        [(1, CheckStatus::NotRun), (2, CheckStatus::Stale), (3, CheckStatus::Stale)]
    {
        let state = State::from_json(fixture(&format!("state/v{schema}.json")).as_bytes()).unwrap();
        let same =
            state.receipts()[0].workspace_fingerprint.as_ref().map_or("", Fingerprint::as_str);
        assert_eq!(state.checks(&facts(&state, same))[0].standing, standing);
    }
}

#[test]
fn an_old_history_is_read_extended_and_kept() {
    let (scratch, old) = (Scratch::folder(), fixture("history/v1.jsonl"));
    let store = open(&scratch);
    scratch.write(store.path().join("history.jsonl"), &old);
    scratch.write("docs/plan/x.md", "\u{feff}Memory promotion: none: a typo\r\n");
    for name in ["goal-a", "goal-b"] {
        store.start(goal(name)).unwrap();
        assert_eq!(store.update(finish).unwrap().memory_promotion, Some(MemoryPromotion::None));
    }
    let history = store.history().unwrap();
    assert_eq!((history.records.len(), history.skipped_lines), (8, 1));
    assert!(scratch.read(store.path().join("history.jsonl")).starts_with(&old));
    assert_eq!(scratch.read(store.path().join("history.jsonl.original")), old);
}

#[test]
fn history_and_proofs_are_bounded() {
    let scratch = Scratch::folder();
    let store = open(&scratch);
    for number in 0..203 {
        store.start(goal(&format!("goal-{number}"))).unwrap();
        assert!(store.update(finish).unwrap().warnings.is_empty());
    }
    assert_eq!(store.history().unwrap().records.len(), 200);
    assert_eq!(store.path().join("proofs").read_dir().unwrap().count(), 200);
    assert_eq!(store.proof(&"goal-202".parse().unwrap()).unwrap(), store.latest().unwrap());
    assert_eq!(
        (store.load().unwrap(), store.latest().unwrap().unwrap().receipts().len()),
        (None, 2)
    );
}

#[test]
fn a_goal_that_ended_just_before_a_crash_is_filed_by_the_next_start() {
    let scratch = Scratch::folder();
    let (store, mut ended) = (open(&scratch), goal("goal-a"));
    finish(&mut ended).unwrap();
    scratch.write(store.path().join("state.json"), ended.to_json());
    assert_eq!((store.load().unwrap(), store.latest().unwrap()), (None, Some(ended)));
    store.start(goal("goal-b")).unwrap();
    assert_eq!(store.history().unwrap().records[0].recorded_by, RecordedBy::Start);
    assert!(matches!(store.start(goal("goal-c")), Err(StoreError::GoalExists { .. })));
}

#[test]
fn a_link_in_place_of_the_state_is_not_followed() {
    let scratch = Scratch::folder();
    let store = open(&scratch);
    store.start(goal("goal-a")).unwrap();
    scratch.sh(&format!(
        "mv {0}/state.json elsewhere && ln -s $PWD/elsewhere {0}/state.json",
        store.path()
    ));
    let before = scratch.read("elsewhere");
    assert!(matches!(
        store.update(|state| state.pause(None, now())),
        Err(StoreError::Corrupt { .. })
    ));
    assert!(store.set_aside(now()).unwrap().is_some());
    store.start(goal("goal-b")).unwrap();
    assert_eq!(scratch.read("elsewhere"), before);
}
