//! Measures how often the audit and the guard are wrong on real projects.

mod audit;
mod history;
mod options;
mod scripts;
mod weakenings;

use std::collections::BTreeSet;

use anyhow::Result;
use pota_testkit::{Ran, Scratch};
use serde::Deserialize;

use crate::cargo::{self, Profile};
pub(crate) use audit::{audit_commits, plant_weakenings};
pub(crate) use options::Options;
use options::Tally;

/// Prints each command in the projects' scripts that the guard would ask about. None is run.
pub(crate) fn guard_commands(options: &Options) -> Result<()> {
    #[derive(Deserialize)]
    struct Explanation {
        rule: Option<String>,
    }
    let binaries = cargo::build_binaries(Profile::Debug)?;
    options.measure("commands asked about", |clone| {
        let scratch = Scratch::folder().with_pota(&binaries);
        let source = clone.canonicalize_utf8()?;
        scratch.sh("git config --global safe.directory '*'");
        scratch.sh(&pota_text::command_line(&[
            "git",
            "clone",
            "-q",
            "--shared",
            source.as_str(),
            ".",
        ]));
        let mut commands = BTreeSet::new();
        for path in scratch.sh("git ls-files -z").stdout.split_terminator('\0') {
            // Binary files, submodules and broken links cannot be read as text, and hold no code.
            if let Ok(text) = std::fs::read_to_string(scratch.root().join(path)) {
                commands.extend(scripts::commands(path, &text));
            }
        }
        let mut asked = 0;
        for command in &commands {
            let ran = Ran::of(scratch.command("pota").args(["guard", "explain", "--", command]));
            if let Some(rule) = ran.ok().json::<Explanation>().rule {
                asked += 1;
                println!("{rule}: {}", pota_text::clip(command, 400));
            }
        }
        Ok(Tally { matched: asked, tried: commands.len() })
    })
}
