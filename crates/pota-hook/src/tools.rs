//! Around a tool call. Only a destructive action and the third identical failure stop one.

use std::cell::LazyCell;

use camino::Utf8PathBuf;
use pota_core::FailedCommand;
use pota_goal::Store;
use pota_guard::{Activity, FailureSignature, ParsedCommand, Rule, RuleMatch, excerpt};
use pota_hosts::{Completion, Effect, Event, HostId, Reply};
use pota_text::{clip, quoted};

use crate::guard::{Guard, Outcome};
use crate::session::{self, Failure, Session};
use crate::tongue::{Tongue, say};
use crate::{Fault, Process};

/// An event in a worktree, whoever owns its goal.
pub(crate) struct Call<'a> {
    pub(crate) host: HostId,
    pub(crate) event: &'a Event,
    pub(crate) process: &'a Process,
    pub(crate) store: &'a Store,
    /// Resolves paths and reads the settings, which a prompt or a stop has no use for.
    pub(crate) guard: LazyCell<Guard, &'a dyn Fn() -> Guard>,
}

impl Call<'_> {
    pub(crate) fn before_command(&self, command: &str) -> Result<Reply, Fault> {
        let (place, state) = (self.guard.place(), self.store.load().ok().flatten());
        let reading = ParsedCommand::of(command, &place);
        let own = state.as_ref().filter(|state| crate::owns(self.event, state));
        match self.guard.concern(&reading, state.as_ref()) {
            Some(concern) => Ok(self.refuse(command, concern)),
            None => self.remind(
                reading.activities().find_map(|habit| self.about_habit(&habit, &reading, own)),
            ),
        }
    }

    pub(crate) fn before_edit(&self, paths: &[Utf8PathBuf]) -> Result<Reply, Fault> {
        let pause =
            self.session(|session| session.pause_of(self.event.agent.as_deref()).cloned())?;
        if let Some(setback) = pause.flatten().filter(|_| self.guard.settings.rule_of_three) {
            return Ok(Reply {
                effect: Effect::Deny(paused(self.process.tongue(), &setback)),
                notice: None,
            });
        }
        let guarded = paths.iter().find_map(|path| Some((path, self.guard.edit_concern(path)?)));
        Ok(guarded
            .map(|(path, concern)| self.refuse(&format!("edit {path}"), concern))
            .unwrap_or_default())
    }

    pub(crate) fn after_command(&self, command: &str) -> Result<Reply, Fault> {
        let (agent, completion) = (
            &self.event.agent,
            self.event.completion.as_ref().filter(|_| self.guard.settings.rule_of_three),
        );
        let is_failure = completion.is_some_and(|completion| completion.exit_code != 0);
        let remembers =
            |session: &mut Session| !session.failures.is_empty() || session.unchecked.is_some();
        if !is_failure && self.session(remembers)? != Some(true) {
            return Ok(Reply::default());
        }
        let place = self.guard.place();
        let activities: Vec<_> = ParsedCommand::of(command, &place).activities().collect();
        let has = |habit| activities.contains(&habit);
        let failure = completion.map(|Completion { output, .. }| Failure {
            agent: agent.clone(),
            signature: FailureSignature::of(
                command,
                if is_failure { output } else { "" },
                place.temporary[0].as_str(),
            ),
            setback: FailedCommand {
                command: clip(command, 300),
                error: clip(excerpt(output), 300),
                count: 1,
            },
        });
        let pause = self.session(|session| {
            session.unchecked.take_if(|_| has(Activity::RunsCode));
            let (code, failure) =
                completion.map(|completion| completion.exit_code).zip(failure.clone())?;
            let is_answer = code == 1
                && has(Activity::AsksAQuestion)
                && (!has(Activity::RunsCode) || failure.setback.error.is_empty());
            // A sandbox may have kept the reflection from being stored, and that must not cage the agent.
            let clears_all =
                has(Activity::Reflects) && code != 2 || has(Activity::VerifiesGoal) && code == 0;
            if code == 0 || clears_all {
                session.failures.retain(|other| {
                    other.agent != *agent
                        || !clears_all && other.signature.command != failure.signature.command
                });
                return None;
            }
            (!is_answer && !has(Activity::ExpectsFailure) && session.count(failure.clone()))
                .then_some(failure.setback)
        })?;
        Ok(pause
            .flatten()
            .map(|setback| Reply::context(paused(self.process.tongue(), &setback)))
            .unwrap_or_default())
    }

    /// A person has spoken.
    pub(crate) fn start_over(&self) -> Result<(), Fault> {
        self.session(|session| (session.failures, session.unchecked) = Default::default()).map(drop)
    }

    /// `None` if the host did not name the session.
    pub(crate) fn session<T>(
        &self,
        change: impl Fn(&mut Session) -> T,
    ) -> Result<Option<T>, Fault> {
        Ok(self
            .event
            .session
            .as_ref()
            .map(|id| session::change(self.store, id, change))
            .transpose()?)
    }

    /// After a grant it says nothing, so that the host's own permissions decide.
    fn refuse(&self, command: &str, RuleMatch { rule, dry_run }: RuleMatch) -> Reply {
        let asks = self.host.can_ask() && rule != Rule::SelfApproval;
        let ruling = self.guard.rule(
            command,
            rule,
            if asks { Outcome::Asked } else { Outcome::Denied },
            (self.process.clock)().into(),
        );
        let tongue = self.process.tongue();
        let dry_run = dry_run
            .map(|command| {
                say!(tongue, " To look first, use `{command}`.", " 먼저 확인하려면 `{command}`.")
            })
            .unwrap_or_default();
        let (effect, korean, allow) =
            (rule.effect(), in_korean(rule), format!("`pota guard allow {}`", ruling.id));
        let reason =
            say!(tongue, "Pota: this {effect}.{dry_run}", "Pota: 이 동작은 {korean}.{dry_run}");
        let deny = |advice: String| Effect::Deny(format!("{reason} {advice}"));
        match ruling.outcome {
            Outcome::Granted | Outcome::Passed => Reply::default(),
            Outcome::Asked => Reply { effect: Effect::Ask(reason), notice: None },
            Outcome::Denied if rule == Rule::SelfApproval => Reply {
                effect: deny(say!(
                    tongue,
                    "Ask them to run it in their own terminal.",
                    "사용자에게 자기 터미널에서 실행해 달라고 하세요."
                )),
                notice: None,
            },
            Outcome::Denied => Reply {
                effect: deny(say!(
                    tongue,
                    "It was not run. If it is needed, ask the user to run {allow} in their own terminal, then repeat it exactly. Do not work around this.",
                    "실행하지 않았습니다. 꼭 필요하면 사용자에게 자기 터미널에서 {allow} 명령을 실행해 달라고 한 뒤 똑같이 다시 시도하세요. 우회하지 마세요."
                )),
                notice: Some(say!(
                    tongue,
                    "Pota stopped {}: it {effect}. To let it run once, run {allow} in your own terminal.",
                    "Pota가 {} 실행을 막았습니다: {korean}. 한 번 허용하려면 직접 터미널에서 {allow} 명령을 실행하세요.",
                    quoted(command, 200)
                )),
            },
        }
    }
}

fn paused(tongue: Tongue, setback: &FailedCommand) -> String {
    say!(
        tongue,
        "Pota: {} has failed the same way three times, so edits are paused. Reading and running commands are free. \
         Find the cause, then run `pota reflect --facts TEXT --diagnosis TEXT --decision resume`, or `--decision escalate` to hand it to the user.",
        "Pota: {} 명령이 같은 방식으로 세 번 실패하여 수정을 멈춥니다. 읽기와 명령 실행은 가능합니다. \
         원인을 찾은 뒤 `pota reflect --facts TEXT --diagnosis TEXT --decision resume`을 실행하세요. 사용자에게 넘기려면 `--decision escalate`.",
        quoted(&setback.command, 120)
    )
}

fn in_korean(rule: Rule) -> &'static str {
    match rule {
        Rule::SelfApproval => "사용자만 할 수 있는 승인을 대신합니다",
        Rule::RecursiveDelete => "워크트리, .git 또는 그 밖의 파일을 지울 수 있습니다",
        Rule::RemoteHistory => "원격 저장소의 이력을 다시 쓰거나 지웁니다",
        Rule::DestructiveSql => "데이터베이스의 데이터를 없앱니다",
        Rule::Deploy => "배포하거나 운영 중인 인프라를 바꿉니다",
        Rule::Publish => "릴리스를 게시하거나 철회합니다",
        Rule::DiscardWork => "커밋하지 않은 작업을 버립니다",
        Rule::PotaSettings => "pota의 상태나 설정을 바꿉니다",
        Rule::Repository => "pota.toml에 따라 확인이 필요합니다",
        Rule::Unreadable => "너무 길거나 깊이 중첩되어 읽을 수 없습니다",
    }
}
