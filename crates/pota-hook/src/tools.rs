//! Around a tool call. Only a destructive action and the third identical failure stop one.

use camino::Utf8PathBuf;
use pota_goal::{State, Store};
use pota_guard::{Concern, Habit, Reading, Rule, Signature, excerpt};
use pota_hosts::{Completion, Effect, Event, Host, Reply};
use pota_text::{clip, data};
use pota_verify::Setback;

use crate::guard::{Guard, Outcome};
use crate::session::{self, Failure, Session};
use crate::{Fault, Process};

/// An event in a worktree, whoever owns its goal.
pub(crate) struct Call<'a> {
    pub(crate) host: Host,
    pub(crate) event: &'a Event,
    pub(crate) process: &'a Process,
    pub(crate) store: &'a Store,
    pub(crate) guard: Guard,
}

impl Call<'_> {
    pub(crate) fn before_command(&self, command: &str) -> Result<Reply, Fault> {
        let (place, state) = (self.guard.place(), self.store.load().ok().flatten());
        let reading = Reading::of(command, &place);
        match self.guard.concern(&reading, state.as_ref()) {
            Some(concern) => Ok(self.refuse(command, concern)),
            None => self.remind(
                reading
                    .habits()
                    .find_map(|habit| self.about_habit(&habit, &reading, self.own(state.as_ref()))),
            ),
        }
    }

    pub(crate) fn before_edit(&self, paths: &[Utf8PathBuf]) -> Result<Reply, Fault> {
        let pause =
            self.session(|session| session.pause_of(self.event.agent.as_deref()).cloned())?;
        if let Some(setback) = pause.flatten().filter(|_| self.guard.settings.rule_of_three) {
            return Ok(Reply { effect: Effect::Deny(paused(&setback)), notice: None });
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
        let is_remembered =
            self.session(|session| !session.failures.is_empty() || session.unchecked.is_some())?;
        if !is_failure && is_remembered != Some(true) {
            return Ok(Reply::default());
        }
        let place = self.guard.place();
        let habits: Vec<_> = Reading::of(command, &place).habits().collect();
        let has = |habit| habits.contains(&habit);
        let failure = completion.map(|Completion { output, .. }| Failure {
            agent: agent.clone(),
            signature: Signature::of(
                command,
                if is_failure { output } else { "" },
                place.temporary[0].as_str(),
            ),
            setback: Setback {
                command: clip(command, 300),
                error: clip(excerpt(output), 300),
                count: 1,
            },
        });
        let pause = self.session(|session| {
            session.unchecked.take_if(|_| has(Habit::RunsCode));
            let (code, failure) =
                completion.map(|completion| completion.exit_code).zip(failure.clone())?;
            let is_answer = code == 1
                && has(Habit::AsksAQuestion)
                && (!has(Habit::RunsCode) || failure.setback.error.is_empty());
            // A sandbox may have kept the reflection from being stored, and that must not cage the agent.
            let clears_all =
                has(Habit::Reflects) && code != 2 || has(Habit::VerifiesGoal) && code == 0;
            if code == 0 || clears_all {
                session.failures.retain(|other| {
                    other.agent != *agent
                        || !clears_all && other.signature.command != failure.signature.command
                });
                return None;
            }
            (!is_answer && !has(Habit::ExpectsFailure) && session.count(failure.clone()))
                .then_some(failure.setback)
        })?;
        Ok(pause.flatten().map(|setback| Reply::context(paused(&setback))).unwrap_or_default())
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

    pub(crate) fn own<'a>(&self, state: Option<&'a State>) -> Option<&'a State> {
        state.filter(|state| {
            self.event.session.is_some() && state.goal().owner_session_id == self.event.session
        })
    }

    /// After a grant it says nothing, so that the host's own permissions decide.
    fn refuse(&self, command: &str, Concern { rule, dry_run }: Concern) -> Reply {
        let asks = self.host.can_ask() && rule != Rule::SelfApproval;
        let ruling = self.guard.rule(
            command,
            rule,
            if asks { Outcome::Asked } else { Outcome::Denied },
            (self.process.clock)().into(),
        );
        let dry_run =
            dry_run.map(|command| format!(" To look first, use `{command}`.")).unwrap_or_default();
        let (reason, allow) = (
            format!("Pota: this {}.{dry_run}", rule.effect()),
            format!("`pota guard allow {}`", ruling.id),
        );
        match ruling.outcome {
            Outcome::Granted | Outcome::Passed => Reply::default(),
            Outcome::Asked => Reply { effect: Effect::Ask(reason), notice: None },
            Outcome::Denied if rule == Rule::SelfApproval => Reply {
                effect: Effect::Deny(format!("{reason} Ask them to run it in their own terminal.")),
                notice: None,
            },
            Outcome::Denied => Reply {
                effect: Effect::Deny(format!(
                    "{reason} It was not run. If it is needed, ask the user to run {allow} in their own terminal, then repeat it exactly. Do not work around this."
                )),
                notice: Some(format!(
                    "Pota stopped {}: it {}. To let it run once, run {allow} in your own terminal.",
                    data(command, 200),
                    rule.effect()
                )),
            },
        }
    }
}

fn paused(setback: &Setback) -> String {
    format!(
        "Pota: {} has failed the same way three times, so edits are paused. Reading and running commands are free. \
         Find the cause, then run `pota reflect --facts TEXT --diagnosis TEXT --decision resume`, or `--decision escalate` to hand it to the user.",
        data(&setback.command, 120)
    )
}
