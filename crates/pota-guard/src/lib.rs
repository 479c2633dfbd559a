//! Reads a shell command for what it would do, and a failure for whether it is the same as before.
//!
//! It guards against accidents, and is no sandbox: a script's file, an alias or a program that the
//! tables do not know can do anything. Pure: what it needs of the disk comes in through [`GuardContext`].

mod activities;
mod files;
mod git;
mod place;
mod rule;
mod shipping;
mod signature;
mod sql;
mod steps;

use camino::Utf8Path;

pub use activities::Activity;
pub use place::{Disk, GuardContext};
pub use rule::{Rule, RuleMatch};
pub use signature::{FailureSignature, excerpt};

use steps::Step;

/// A command, as the programs that it would start.
pub struct ParsedCommand<'a> {
    place: &'a GuardContext<'a>,
    steps: Option<Vec<Step>>,
}

impl<'a> ParsedCommand<'a> {
    pub fn of(command: &str, place: &'a GuardContext) -> Self {
        Self { place, steps: steps::of(command, place).ok() }
    }

    /// The gravest reason to ask. `asked` are the repository's own commands, and `allowed` the
    /// user's rules and commands, each command by the words that it starts with.
    pub fn concern(&self, asked: &[String], allowed: &[String]) -> Option<RuleMatch> {
        let is_on = |concern: &RuleMatch| {
            concern.rule == Rule::SelfApproval
                || !allowed.iter().any(|name| name == concern.rule.name())
        };
        let Some(steps) = &self.steps else { return Some(Rule::Unreadable.bare()).filter(is_on) };
        let concerns = steps.iter().flat_map(|step| {
            let is_among =
                |commands: &[String]| commands.iter().any(|command| step.starts_with(command));
            let found = [
                files::concern(step, self.place),
                git::concern(step, self.place),
                sql::concern(step),
                shipping::concern(step),
                is_among(asked).then(|| Rule::Repository.bare()),
            ];
            let is_allowed = is_among(allowed);
            found
                .into_iter()
                .flatten()
                .filter(move |concern| !is_allowed || concern.rule == Rule::SelfApproval)
        });
        concerns.filter(is_on).min_by_key(|concern| concern.rule)
    }

    pub fn activities(&self) -> impl Iterator<Item = Activity> {
        self.steps.iter().flatten().flat_map(|step| activities::of(step, self.place))
    }
}

/// For a tool that writes a file itself.
pub fn edit_concern(path: &Utf8Path, place: &GuardContext) -> Option<RuleMatch> {
    place.is_potas(&place.locate(place.cwd, path.as_str())).then(|| Rule::PotaSettings.bare())
}
