//! Which agent a run starts, and what happens if that agent cannot work.

use pota_core::{Actor, ErrorCode};
use pota_goal::TaskStatus;
use pota_hosts::HostId;
use pota_runner::{Error, Problem};

use crate::project::{Project, WORK, assert_has};

#[test]
fn the_default_is_the_first_host_on_the_path_and_gets_the_extra_options() {
    let mut project = Project::new(&["a"], WORK);
    project.options.argv = vec!["--extra".to_owned()];
    let hosts = HostId::headless_hosts();
    let Err(Error::Problems(problems)) = project.dry_run() else { panic!("a host was found") };
    assert_eq!(problems, [Problem::ProgramNotFound(hosts[0].program().to_owned())]);
    for host in hosts.iter().rev() {
        project.scratch.script(format!("../bin/{}", host.program()), "exit 1");
        let dry_run = project.dry_run().unwrap();
        let argv = &dry_run.waves[0][0].argv;
        assert_eq!(argv[0], host.program());
        assert_eq!(argv.last().unwrap(), "--extra");
    }
}

#[test]
fn naming_both_a_host_and_a_program_is_a_usage_error() {
    let mut project = Project::new(&["a"], WORK);
    project.options.host = Some(HostId::headless_hosts()[0]);
    let error = pota_core::Error::from(project.run().unwrap_err());
    assert_eq!(*error.code(), ErrorCode::Usage);
}

#[test]
fn a_worker_cannot_start_a_run() {
    let project = Project::new(&["a"], WORK);
    let worker = Actor::Worker { task: "a".to_owned(), session: None };
    let error = project.with_runner(&worker, |runner| runner.run()).unwrap_err();
    assert_eq!(error.to_string(), "a worker of a run cannot start a run");
}

#[test]
fn a_host_that_cannot_reach_a_model_stops_the_run_and_uses_no_attempt() {
    let mut project = Project::new(&["a"], WORK);
    project.options.argv.clear();
    project.options.attempts = 1;
    let program = format!("../bin/{}", HostId::headless_hosts()[0].program());
    for (script, cause) in [
        ("echo 'Invalid API key · Please run /login'; exit 1", "is not logged in"),
        (
            r#"echo '{"type":"turn.failed","error":{"message":"429 Too Many Requests"}}'; exit 1"#,
            "rate or usage limit",
        ),
        ("echo 'unknown option' >&2; exit 2", "unknown option"),
    ] {
        project.scratch.script(&program, script);
        let error = project.run().unwrap_err();
        assert!(matches!(error, Error::AgentUnavailable(_)), "{error}");
        assert_has(&error.to_string(), &[cause]);
        assert_eq!(project.statuses(), [TaskStatus::Active]);
    }
    project.scratch.script(&program, "mkdir a && touch a/done");
    project.run().unwrap();
}

#[test]
fn an_agent_that_succeeds_may_mention_a_rate_limit() {
    let project = Project::new(&["a"], &format!("echo 'I added the rate limit'; {WORK}"));
    project.run().unwrap();
    assert_eq!(project.statuses(), [TaskStatus::Completed]);
}
