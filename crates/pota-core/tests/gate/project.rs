//! A repository with agreed checks, a remote that a colleague pushes to, and agents that work in it.

use std::time::{Duration, Instant, SystemTime};

use camino::Utf8PathBuf;
use pota_core::ops::check::{self, CheckRequest, CheckVerdict, VerdictReport};
use pota_core::ops::goal::{self, NewGoal};
use pota_core::ops::hook::{self, HookEffect, HookRequest};
use pota_core::{Actor, Context, Locale, Workspace, task_list};
use pota_exec::CancelToken;
use pota_hosts::{EventName, HostId};
use pota_testkit::Scratch;
use serde_json::{Value, json};

pub(crate) const POLICY: &str = "[checks]\ntest = [\"sh\", \"check.sh\"]\n";
/// Each test file has one test for each of those who may skip one, far enough apart for git to merge.
const TEST_OWNERS: [&str; 3] = ["agent", "person", "colleague"];

pub(crate) struct Project {
    pub(crate) scratch: Scratch,
}

#[derive(Clone)]
pub(crate) struct Agent<'a> {
    project: &'a Project,
    pub(crate) session: String,
    pub(crate) cwd: Utf8PathBuf,
}

/// The hook's reply to a stop. Both texts are empty if it said nothing.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Stop {
    pub(crate) block: String,
    pub(crate) notice: String,
}

/// The command that skips `owner`'s test in a test file.
pub(crate) fn skip_test(owner: &str, file: usize) -> String {
    let path = format!("tests/test_{file}.py");
    let program = format!("/^def test_{owner}/ {{ print \"@pytest.mark.skip\" }} {{ print }}");
    format!("awk '{program}' {path} > $TMPDIR/new && cat $TMPDIR/new > {path}")
}

impl Project {
    pub(crate) fn new() -> Self {
        Self::with_policy(Some(POLICY))
    }

    pub(crate) fn with_policy(policy: Option<&str>) -> Self {
        let scratch = Scratch::folder();
        if let Some(policy) = policy {
            scratch.write("pota.toml", policy);
        }
        scratch.write("check.sh", "! grep -q broken src/cart.txt\n");
        scratch.write("README.md", "A shop.\n");
        for file in 0..3 {
            let mut text = String::from("import pytest\n");
            for (number, owner) in TEST_OWNERS.iter().enumerate() {
                text += &"\n".repeat(8);
                text +=
                    &format!("def test_{owner}_{file}():\n    assert total({file}) == {number}\n");
            }
            scratch.write(format!("tests/test_{file}.py"), text);
        }
        let scratch = scratch.with_commit();
        scratch.sh("git clone -q --bare . ../remote.git && git remote add origin ../remote.git \
             && git fetch -q && git branch -qu origin/main && git clone -q ../remote.git ../colleague");
        Self { scratch }
    }

    pub(crate) fn agent(&self, session: &str) -> Agent<'_> {
        Agent { project: self, session: session.to_owned(), cwd: self.scratch.root() }
    }

    /// The person runs a command in their own terminal.
    pub(crate) fn person(&self, script: &str) {
        self.scratch.sh(script);
        let_file_times_advance();
    }

    /// A colleague makes a change in their own clone, and pushes it.
    pub(crate) fn colleague(&self, script: &str) {
        self.scratch.sh(&format!(
            "cd ../colleague && git pull -q && {script} && git add -A && git commit -qm theirs && git push -q"
        ));
    }

    pub(crate) fn check_as_person(&self) -> VerdictReport {
        run_check(&Workspace::find(self.context(None), &self.scratch.root()).unwrap(), false)
    }

    fn context(&self, session: Option<&str>) -> Context {
        let session = session.map(|session| ("POTA_SESSION_ID", session));
        let environment = self.scratch.variables().chain(session).collect();
        Context { environment, clock: SystemTime::now, has_terminal: false }
    }
}

impl Agent<'_> {
    pub(crate) fn prompt(&self) {
        self.hook(EventName::UserPromptSubmit, json!({ "prompt": "Go on." }));
    }

    pub(crate) fn shell(&self, script: &str) {
        let in_cwd = format!("cd '{}' && {script}", self.cwd);
        self.bash(script, || self.project.scratch.sh(&in_cwd));
    }

    /// Writes a file with the host's edit tool.
    pub(crate) fn write(&self, path: &str, text: &str) {
        let path = self.cwd.join(path);
        let call = json!({ "tool_name": "Write", "tool_input": { "file_path": path } });
        self.hook(EventName::PreToolUse, call.clone());
        self.project.scratch.write(&path, text);
        self.hook(EventName::PostToolUse, call);
        let_file_times_advance();
    }

    /// Reports a shell command that ended with this exit code and output, and runs nothing.
    pub(crate) fn report_failure(&self, command: &str, output: &str) {
        let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        self.hook(EventName::PreToolUse, call.clone());
        call["error"] = format!("Exit code 1\n{output}").into();
        self.hook(EventName::PostToolUseFailure, call);
    }

    pub(crate) fn check(&self) -> VerdictReport {
        self.bash("pota check", || run_check(&self.workspace(), false))
    }

    pub(crate) fn accept_known_failures(&self) -> VerdictReport {
        self.bash("pota check --accept-known-failures", || run_check(&self.workspace(), true))
    }

    pub(crate) fn verdict(&self) -> CheckVerdict {
        self.check().verdict
    }

    pub(crate) fn waive_all(&self, reason: &str) {
        let report = self.check();
        let blocking = report.findings.iter().filter(|found| found.blocks());
        let ids: Vec<_> = blocking.map(|found| found.finding.id.clone()).collect();
        let waive = || pota_core::ops::waive::waive(&self.workspace(), &self.actor(), &ids, reason);
        drop(self.bash("pota waive", waive).unwrap());
    }

    pub(crate) fn start_goal(&self) {
        self.start_goal_with_check("check.sh");
    }

    pub(crate) fn start_goal_with_check(&self, script: &str) {
        let tasks = json!([{ "title": "Fix", "checks": { "unit": ["sh", script] } }]).to_string();
        let goal = NewGoal {
            title: "Fix the cart".to_owned(),
            tasks: task_list::read(&tasks, std::io::empty()).unwrap().value,
            ..NewGoal::default()
        };
        let start = || goal::start(&self.workspace(), &self.actor(), goal);
        drop(self.bash("pota goal start", start).unwrap());
    }

    pub(crate) fn finish_goal(&self, accept_known_failures: bool) -> Result<(), pota_core::Error> {
        let execution = pota_core::goal_checks::Execution {
            timeout: Duration::from_secs(600),
            force: false,
            accept_known_failures,
            cancel: &CancelToken::default(),
            observer: &mut (),
        };
        let request = pota_goal::RunRequest::default();
        let finish = || goal::finish(&self.workspace(), &self.actor(), &request, execution);
        self.bash("pota goal finish", finish).map(drop)
    }

    pub(crate) fn cancel_goal(&self) {
        let cancel = || goal::cancel(&self.workspace(), &self.actor(), Some("Too hard."));
        drop(self.bash("pota goal cancel", cancel).unwrap());
    }

    /// The messages of the findings that keep the open goal from being finished.
    pub(crate) fn goal_findings(&self) -> Vec<String> {
        let workspace = self.workspace();
        let state = workspace.open_goal().unwrap();
        let proof = pota_core::ops::report::proof(&workspace, &state, false).unwrap();
        let blocking = proof.findings.iter().filter(|found| found.blocks());
        blocking.map(|found| found.finding.message.clone()).collect()
    }

    /// Counts the findings as a status line does, which has the session's variable and runs no hook.
    pub(crate) fn status_line_findings(&self) -> usize {
        let workspace = self.workspace();
        pota_core::change::preview(&workspace, &workspace.scan().unwrap()).unwrap().findings.len()
    }

    pub(crate) fn stop(&self) -> Stop {
        self.stop_with(json!({}))
    }

    pub(crate) fn stop_with(&self, fields: Value) -> Stop {
        self.hook(EventName::Stop, fields)
    }

    fn bash<T>(&self, command: &str, run: impl FnOnce() -> T) -> T {
        let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        self.hook(EventName::PreToolUse, call.clone());
        let value = run();
        call["tool_response"] = json!({ "stdout": "" });
        self.hook(EventName::PostToolUse, call);
        let_file_times_advance();
        value
    }

    fn workspace(&self) -> Workspace {
        Workspace::find(self.project.context(Some(&self.session)), &self.cwd).unwrap()
    }

    fn actor(&self) -> Actor {
        Actor::of(&self.project.context(Some(&self.session)).environment)
    }

    fn hook(&self, name: EventName, mut fields: Value) -> Stop {
        fields["session_id"] = self.session.as_str().into();
        fields["cwd"] = self.cwd.as_str().into();
        let reply = hook::handle(&HookRequest {
            host: HostId::Claude,
            event: &HostId::Claude.decode(name, fields.to_string().as_bytes()).unwrap(),
            context: &self.project.context(None),
            locale: Locale::ENGLISH,
            cwd: None,
            // A busy machine must not make a test run into the hook's deadline.
            started: Instant::now() + Duration::from_secs(600),
        })
        .unwrap();
        let block = match reply.effect {
            HookEffect::Block(reason) => reason.to_string(),
            _ => String::new(),
        };
        Stop { block, notice: reply.notice.map(|notice| notice.to_string()).unwrap_or_default() }
    }
}

impl Stop {
    pub(crate) fn is_block(&self) -> bool {
        !self.block.is_empty()
    }

    pub(crate) fn is_silent(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn says_verified(&self) -> bool {
        self.notice.contains("Pota: verified")
    }
}

/// The messages of a report's blocking findings.
pub(crate) fn findings(report: &VerdictReport) -> Vec<&str> {
    let blocking = report.findings.iter().filter(|found| found.blocks());
    blocking.map(|found| found.finding.message.as_str()).collect()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} does not contain {part:?}");
}

fn run_check(workspace: &Workspace, accept_known_failures: bool) -> VerdictReport {
    let request = CheckRequest {
        names: &[],
        force: false,
        accept_known_failures,
        timeout: Duration::from_secs(600),
        cancel: &CancelToken::default(),
        is_background: false,
    };
    check::check(workspace, &request, &mut ()).unwrap().value
}

/// Files carry the time of the kernel's last tick. Real actors are never as close together as that.
fn let_file_times_advance() {
    std::thread::sleep(Duration::from_millis(25));
}
