//! The action guard in a real place: its settings, its decisions, and the person's grants.
//!
//! Decisions and grants are kept outside `projects/`, which is all that a sandboxed agent may write.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_config::{Policy, Settings};
use pota_exec::Environment;
use pota_fs::Worktree;
use pota_goal::{State, Store, Timestamp};
use pota_guard::{Disk, GuardContext, ParsedCommand, Rule, RuleMatch};
use serde::{Deserialize, Serialize};

use crate::kept::Kept;

const KEPT: usize = 200;
const GRANT_LIFE: Duration = Duration::from_secs(3600);
const TEMPORARY: [&str; 6] =
    ["/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/private/var/folders"];

pub struct Guard {
    pub(crate) cwd: Utf8PathBuf,
    root: Utf8PathBuf,
    home: Utf8PathBuf,
    pota_home: Utf8PathBuf,
    temporary: Vec<Utf8PathBuf>,
    pub(crate) settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Ruling {
    /// Of this exact command in this folder.
    pub id: String,
    #[cfg_attr(test, schemars(with = "String"))]
    pub at: Timestamp,
    pub outcome: Outcome,
    #[cfg_attr(test, schemars(with = "String"))]
    pub rule: Rule,
    #[cfg_attr(test, schemars(with = "String"))]
    pub folder: Utf8PathBuf,
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Asked,
    Denied,
    /// By the person, for one run.
    Granted,
    /// It ran on such a grant.
    Passed,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Log {
    schema_version: u32,
    decisions: Vec<Ruling>,
}

struct RealDisk;

impl Disk for RealDisk {
    fn real(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        path.canonicalize_utf8().ok()
    }

    fn branch(&self, folder: &Utf8Path) -> Option<String> {
        Worktree::around(folder).ok()?.branch()
    }
}

impl Guard {
    pub fn at(store: &Store, cwd: &Utf8Path, environment: &Environment) -> Self {
        let real = |path: &Utf8Path| RealDisk.real(path).unwrap_or_else(|| path.to_owned());
        let own =
            environment.get("TMPDIR").filter(|folder| folder.len() > 1 && folder.starts_with('/'));
        Self {
            cwd: real(cwd),
            root: store.root().to_owned(),
            home: real(&environment.home().unwrap_or("/home".into())),
            pota_home: real(store.home()),
            temporary: own
                .map(|folder| real(folder.into()))
                .into_iter()
                .chain(TEMPORARY.map(Into::into))
                .collect(),
            settings: Settings::load(store.home()).unwrap_or_default(),
        }
    }

    pub fn place(&self) -> GuardContext<'_> {
        let Self { cwd, root, home, pota_home, temporary, .. } = self;
        GuardContext { cwd, root, home, pota_home, temporary, disk: &RealDisk }
    }

    /// The rules of the `pota.toml` that an open goal started with hold beside those of today's.
    pub fn concern(&self, reading: &ParsedCommand, state: Option<&State>) -> Option<RuleMatch> {
        let texts = [
            Policy::read_text(&self.root).ok().flatten(),
            state.and_then(|state| state.goal().policy.clone()),
        ];
        let asked: Vec<_> = texts
            .iter()
            .flatten()
            .filter(|text| text.contains("ask"))
            .filter_map(|text| Policy::parse(text).ok())
            .flat_map(|policy| policy.guarded_commands)
            .collect();
        reading.concern(&asked, &self.settings.guard_allow).filter(|_| self.settings.action_guard)
    }

    pub(crate) fn edit_concern(&self, path: &Utf8Path) -> Option<RuleMatch> {
        let is_on = |concern: &RuleMatch| {
            self.settings.action_guard
                && !self.settings.guard_allow.iter().any(|name| name == concern.rule.name())
        };
        pota_guard::edit_concern(path, &self.place()).filter(is_on)
    }

    /// Logs the `refusal`, unless it can use up a grant instead. Without a log it still refuses.
    pub(crate) fn rule(
        &self,
        command: &str,
        rule: Rule,
        refusal: Outcome,
        at: Timestamp,
    ) -> Ruling {
        let id =
            blake3::hash(format!("{}\0{command}", self.cwd).as_bytes()).to_hex()[..12].to_owned();
        let refused = Ruling {
            id,
            at,
            outcome: refusal,
            rule,
            folder: self.cwd.clone(),
            command: pota_text::clip(&command.replace('\n', " ⏎ "), 4000),
        };
        let logged = log(&self.pota_home).change(|log: &mut Log| {
            let last = log.decisions.iter().rfind(|earlier| earlier.id == refused.id);
            let is_granted = last.is_some_and(|last| {
                last.outcome == Outcome::Granted && at.since(last.at) < GRANT_LIFE
            });
            log.add(Ruling {
                outcome: if is_granted { Outcome::Passed } else { refusal },
                ..refused.clone()
            })
        });
        logged.unwrap_or(refused)
    }
}

impl Log {
    fn add(&mut self, ruling: Ruling) -> Ruling {
        self.schema_version = 1;
        self.decisions.push(ruling.clone());
        self.decisions.drain(..self.decisions.len().saturating_sub(KEPT));
        ruling
    }
}

/// Oldest first.
pub fn decisions(home: &Utf8Path) -> Vec<Ruling> {
    log(home).read::<Log>().decisions
}

/// Lets a command that was stopped run once. `None` if there was no such command.
pub fn grant(home: &Utf8Path, id: &str, at: Timestamp) -> Result<Option<Ruling>, pota_fs::Error> {
    log(home).change(|log: &mut Log| {
        let stopped = log
            .decisions
            .iter()
            .rfind(|ruling| ruling.id == id && ruling.rule != Rule::SelfApproval)?
            .clone();
        Some(log.add(Ruling { at, outcome: Outcome::Granted, ..stopped }))
    })
}

fn log(home: &Utf8Path) -> Kept<'_> {
    Kept { home, folder: "guard".into(), name: "decisions.json", company: None }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_is_current() {
        pota_testkit::assert_schema::<super::Log>("decisions", pota_testkit::Form::Written);
    }
}
