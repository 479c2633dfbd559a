//! Reads a shell command for what it would do, and a failure for whether it is the same as before.
//!
//! It guards against accidents, and is no sandbox: a script's file, an alias or a program that the
//! tables do not know can do anything. Pure: what it needs of the disk comes in through [`Place`].

mod files;
mod git;
mod habits;
mod place;
mod rule;
mod shipping;
mod signature;
mod sql;
mod steps;

use camino::Utf8Path;

pub use habits::Habit;
pub use place::{Disk, Place};
pub use rule::{Concern, Rule};
pub use signature::{Signature, excerpt};

use steps::Step;

/// A command, as the programs that it would start.
pub struct Reading<'a> {
    place: &'a Place<'a>,
    steps: Option<Vec<Step>>,
}

impl<'a> Reading<'a> {
    pub fn of(command: &str, place: &'a Place) -> Self {
        Self { place, steps: steps::of(command, place).ok() }
    }

    /// The gravest reason to ask. `asked` are the repository's own commands, and `allowed` the
    /// user's rules and commands, each command by the words that it starts with.
    pub fn concern(&self, asked: &[String], allowed: &[String]) -> Option<Concern> {
        let is_on = |concern: &Concern| {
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

    pub fn habits(&self) -> impl Iterator<Item = Habit> {
        self.steps.iter().flatten().flat_map(|step| habits::of(step, self.place))
    }
}

/// For a tool that writes a file itself.
pub fn edit_concern(path: &Utf8Path, place: &Place) -> Option<Concern> {
    place.is_potas(&place.locate(place.cwd, path.as_str())).then(|| Rule::PotaSettings.bare())
}
