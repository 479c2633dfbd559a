//! Which agent a run starts, and what happens if that agent cannot work.

use pota_core::{Actor, ErrorCode};
use pota_goal::TaskStatus;
use pota_hosts::HostId;
use pota_runner::{Error, EventKind, Problem};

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
    project.options.hosts = vec![HostId::headless_hosts()[0]];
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
        (
            r#"echo '{"type":"assistant","error":"unknown","message":{"content":[{"type":"text","text":"API Error: 529"}]}}'
            echo '{"type":"result","is_error":true,"result":"API Error: 529"}'; exit 1"#,
            "API Error: 529",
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

#[test]
fn the_next_host_takes_over_from_one_that_keeps_retrying() {
    let mut project = Project::new(&["a", "b:a"], WORK);
    project.options.argv.clear();
    project.options.attempts = 1;
    project.options.hosts = HostId::headless_hosts()[..2].to_vec();
    let retry = r#"{"type":"system","subtype":"api_retry","error":"rate_limit"}"#;
    project.scratch.script("../bin/claude", &format!("yes '{retry}' | head -n 4; exec sleep 600"));
    project.scratch.script("../bin/codex", "exit 1");
    assert_has(&project.run().unwrap_err().to_string(), &["`codex` ended before a model answered"]);

    project.scratch.script("../bin/codex", &format!("TASK=$POTA_TASK_ID; {WORK}"));
    project.run().unwrap();
    let state = project.state();
    let hosts: Vec<_> = state.dispatches().iter().map(|run| run.host.as_str()).collect();
    assert_eq!(hosts, ["claude", "codex", "claude", "codex", "codex"]);
    assert_has(&project.details(EventKind::Switched), &["to `codex`", "rate or usage limit"]);
}

#[test]
fn pota_names_no_model_if_the_user_has_chosen_one_or_a_provider() {
    let mut project = Project::new(&["a"], WORK);
    project.options.hosts = vec![HostId::named("codex").unwrap()];
    project.scratch.script("../bin/codex", "exit 1");
    let names_a_model = |project: &mut Project, arguments: &str| {
        project.options.argv = arguments.split_whitespace().map(str::to_owned).collect();
        let argv = project.dry_run().unwrap().waves.remove(0).remove(0).argv;
        assert_eq!(argv.iter().filter(|word| *word == "--skip-git-repo-check").count(), 1);
        assert!(argv.contains(&r#"shell_environment_policy.set.POTA_TASK_ID="a""#.to_owned()));
        argv.iter().any(|word| word.starts_with("--model="))
    };
    assert!(names_a_model(&mut project, "--skip-git-repo-check"));
    for arguments in ["--model x", "-mx", "--oss", "-c model_provider=x"] {
        assert!(!names_a_model(&mut project, arguments), "{arguments}");
    }
    let config = project.scratch.home().join(".codex/config.toml");
    project.scratch.write(config, "model_provider = \"local\"\n");
    assert!(!names_a_model(&mut project, ""));
}
