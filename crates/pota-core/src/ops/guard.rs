//! `pota guard`: explaining the guard's rules, allowing a stopped command, and listing decisions.

use camino::Utf8Path;
use pota_config::{Policy, Settings};
use pota_guard::{ParsedCommand, Rule};
use serde::Serialize;

use crate::actor::Actor;
use crate::context::Context;
use crate::error::Error;
use crate::guard::{self, Guard};
use crate::guard_log::{GuardDecision, GuardLog};
use crate::message::Message;
use crate::msg;
use crate::outcome::Outcome;
use crate::workspace::Workspace;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub verdict: GuardVerdict,
    pub rule: Option<Rule>,
    pub reason: Option<Message>,
    pub dry_run: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GuardVerdict {
    Ask,
    Allow,
}

/// Says whether the guard would ask about this shell command in `folder`. Nothing is run.
pub fn explain(workspace: &Workspace, folder: &Utf8Path, command: &str) -> Outcome<Explanation> {
    let store = workspace.store();
    let mut warnings = Vec::new();
    if let Err(error) = Settings::load(store.home()) {
        warnings.push(error.to_string().into());
    }
    if let Some(problem) = Policy::problem_at(store.root()) {
        warnings.push(problem.into());
    }
    let guard = Guard::new(store, folder, workspace.environment());
    let context = guard.context();
    let goal = guard::open_goal(store);
    let found = guard.check_command(&ParsedCommand::of(command, &context), goal.as_ref());
    let explanation = Explanation {
        verdict: if found.is_some() { GuardVerdict::Ask } else { GuardVerdict::Allow },
        rule: found.map(|found| found.rule),
        reason: found.map(|found| msg!(guard_explanation, effect = guard::effect(found.rule))),
        dry_run: found.and_then(|found| found.dry_run),
    };
    Outcome::new(explanation).with_warnings(warnings)
}

/// Lets a command that the guard stopped run once, within the hour. Only a person may do that.
pub fn allow(context: &Context, actor: &Actor, id: &str) -> Result<GuardDecision, Error> {
    if *actor != Actor::Person {
        let error = Error::failed(msg!(error_guard_needs_person));
        return Err(error.with_hint(msg!(hint_guard_needs_person)));
    }
    let now = context.now();
    let grant = GuardLog::file(&context.home()?).update(|log| log.grant(id.trim(), now))?;
    grant.ok_or_else(|| {
        Error::failed(msg!(error_guard_unknown_id, id = pota_text::name(id, 40)))
            .with_hint(msg!(hint_guard_log))
    })
}

/// The guard's recent decisions, oldest first. A log that cannot be read gives a warning.
pub fn log(context: &Context) -> Result<Outcome<Vec<GuardDecision>>, Error> {
    Ok(match GuardLog::file(&context.home()?).read() {
        Ok(log) => Outcome::new(log.decisions),
        Err(error) => Outcome::new(Vec::new()).with_warnings([error.to_string().into()]),
    })
}
