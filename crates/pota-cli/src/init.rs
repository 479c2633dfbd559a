//! `pota init`.

use clap::Args;
use pota_core::msg;
use pota_core::ops::init::{self, PolicyProposal};

use crate::app::App;
use crate::failure::Failure;
use crate::{console, prompt};

#[derive(Debug, Args)]
pub(crate) struct InitArgs {
    /// Write the proposed pota.toml without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the proposal, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(app: &App, arguments: &InitArgs) -> Result<(), Failure> {
    let root = app.root()?;
    if !arguments.dry_run {
        let created = init::create_indexes(&root, console::reader().locale)?;
        let (_, next) = console::show_warnings(created);
        console::say(&next.into())?;
    }
    let policy = match init::propose_policy(&app.context(), &root)? {
        PolicyProposal::AlreadyExists => return console::say(&msg!(policy_exists)),
        PolicyProposal::NoChecksFound => return console::say(&msg!(policy_none)),
        PolicyProposal::Proposed(policy) => policy,
    };
    let heading = console::render(&msg!(policy_proposed));
    console::print(&format!("\n{heading}\n\n{}\n", pota_text::block(&policy)))?;
    if arguments.dry_run {
        return Ok(());
    }
    let is_accepted = arguments.yes
        || (prompt::is_possible(app) && prompt::confirm(&console::render(&msg!(policy_ask)))?);
    if !is_accepted {
        return console::say(&msg!(policy_not_written));
    }
    init::write_policy(&root, &policy)?;
    console::say(&msg!(policy_written))
}
