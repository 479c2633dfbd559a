//! `pota init`: the indexes, and a `pota.toml` if the person wants the checks that it proposes.

use clap::Args;
use pota_config::POLICY_FILE;
use pota_fs::Dir;
use pota_index::IndexKind;
use pota_toolcheck::{Project, Proposal};

use crate::app::App;
use crate::failure::Failure;
use crate::locale::say;
use crate::{console, guide, index, prompt};

#[derive(Debug, Args)]
pub(crate) struct InitArgs {
    /// Write the proposed pota.toml without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the proposal, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// Every error exits 2, as in Pota Harness 1.0.
pub(crate) fn run(app: &App, arguments: &InitArgs) -> Result<(), Failure> {
    let root = app.root()?;
    let dir = Dir::open(&root, "".into())
        .map_err(Failure::usage)?
        .ok_or_else(|| Failure::usage("the root is gone"))?;
    if !arguments.dry_run {
        let mut created = Vec::new();
        for kind in [IndexKind::Memory, IndexKind::Plan] {
            created.extend(
                index::shelf(app, kind)?
                    .initialise(guide::template(kind.index()))
                    .map_err(Failure::usage)?,
            );
        }
        console::line(&if created.is_empty() {
            say!(init_exists)
        } else {
            say!(init_created, paths = created.join(", "))
        })?;
    }
    if dir.contains(POLICY_FILE) {
        return console::line(&say!(policy_exists));
    }
    let paths =
        pota_core::Workspace::at(app.context(), &root)?.file_paths().map_err(Failure::usage)?;
    let proposals = Project::new(&root, paths.iter().map(String::as_str)).proposals();
    if proposals.is_empty() {
        return console::line(&say!(policy_none));
    }
    let text = policy(&proposals);
    console::print(&format!("\n{}\n\n{}\n", say!(policy_proposed), pota_text::block(&text)))?;
    if arguments.dry_run {
        return Ok(());
    }
    if arguments.yes || prompt::is_possible(app) && prompt::confirm(&say!(policy_ask))? {
        dir.replace_shared(POLICY_FILE, text.as_bytes()).map_err(Failure::usage)?;
        console::line(&say!(policy_written))
    } else {
        console::line(&say!(policy_not_written))
    }
}

fn policy(proposals: &[Proposal]) -> String {
    let check = |Proposal { name, argv, source }: &Proposal| {
        let words: Vec<_> =
            argv.iter().map(|word| serde_json::Value::from(word.as_str()).to_string()).collect();
        format!("{name} = [{}]  # from {}\n", words.join(", "), pota_text::line(source))
    };
    let checks: String = proposals.iter().map(check).collect();
    format!(
        "# Each of these has to pass before any goal finishes.\n# They run in the root, with no shell, and must not change files.\n[checks]\n{checks}"
    )
}
