//! `pota init`: the indexes, and a `pota.toml` if the person wants the checks that it proposes.

use clap::Args;
use pota_fs::Dir;
use pota_index::Kind;
use pota_toolcheck::{Project, Proposal};

use crate::app::App;
use crate::failure::Failure;
use crate::{console, guide, index, prompt};

const POLICY: &str = "pota.toml";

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
        for kind in [Kind::Memory, Kind::Plan] {
            created.extend(
                index::shelf(app, kind)?
                    .initialise(guide::template(kind.index()))
                    .map_err(Failure::usage)?,
            );
        }
        console::print(&match created.as_slice() {
            [] => "The memory and plan indexes are there already.\n".to_owned(),
            created => format!("Created {}.\n", created.join(", ")),
        })?;
    }
    if dir.contains(POLICY) {
        return console::print("pota.toml is there already, and was left as it is.\n");
    }
    let paths = app.paths(&root)?;
    let proposals = Project::new(&root, paths.iter().map(String::as_str)).proposals();
    if proposals.is_empty() {
        return console::print(
            "Pota found no way in which this project is checked, so it proposes no pota.toml.\n",
        );
    }
    let text = policy(&proposals);
    console::print(&format!(
        "\nProposed pota.toml. None of these commands was run:\n\n{}\n",
        pota_text::block(&text)
    ))?;
    if arguments.dry_run {
        return Ok(());
    }
    if arguments.yes || prompt::is_possible(app) && prompt::confirm("Write it?")? {
        dir.replace_shared(POLICY, text.as_bytes()).map_err(Failure::usage)?;
        console::print("Wrote pota.toml. Run each command once, then commit it.\n")
    } else {
        console::print(&console::respelled("It was not written. `pota init --yes` writes it.\n"))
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
