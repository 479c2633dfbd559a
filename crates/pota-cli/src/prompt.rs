//! Questions to a person at a terminal. Each has a flag that answers it.

use std::io::{self, IsTerminal};

use camino::Utf8Path;
use dialoguer::{Confirm, MultiSelect};
use pota_hosts::HostId;

use crate::app::App;
use crate::console;
use crate::failure::Failure;
use crate::locale::say;

pub(crate) fn is_possible(app: &App) -> bool {
    let terminals =
        [io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()];
    terminals == [true; 3] && app.environment.get("CI").is_none()
}

pub(crate) fn hosts(found: &[HostId]) -> Result<Vec<HostId>, Failure> {
    let items = HostId::all().into_iter().map(|host| (host.title(), found.contains(&host)));
    let question = MultiSelect::new().with_prompt(say!(ask_hosts));
    match answered(question.items_checked(items).interact_opt())? {
        none if none.is_empty() => {
            Err(Failure::other("no agent was ticked, so nothing was changed".to_owned()))
        }
        ticked => Ok(ticked.into_iter().map(|index| HostId::all()[index]).collect()),
    }
}

/// Asks nothing if no host lacks the grant.
pub(crate) fn grant(lacking: &[HostId], home: &Utf8Path) -> Result<bool, Failure> {
    let hosts = lacking.iter().map(|host| host.title()).collect::<Vec<_>>().join(", ");
    let folder = pota_text::line(home.join("projects").as_str());
    if lacking.is_empty() {
        return Ok(false);
    }
    console::line(&say!(grant_why, folder = folder))?;
    confirm(&say!(ask_grant, hosts = hosts))
}

pub(crate) fn confirm(question: &str) -> Result<bool, Failure> {
    answered(Confirm::new().with_prompt(question).default(true).interact_opt())
}

fn answered<T>(answer: dialoguer::Result<Option<T>>) -> Result<T, Failure> {
    answer.ok().flatten().ok_or_else(|| Failure::other("cancelled; nothing was changed".to_owned()))
}
