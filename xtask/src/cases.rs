//! Takes labelled changes through `pota check`, and counts how many are blocked or shown.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use pota_testkit::{Scratch, workspace};
use serde::Deserialize;

use crate::cargo::{self, Profile};

/// The checks need the caller's toolchains, which these variables locate.
const TOOL_VARIABLES: [&str; 4] = ["CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "PYENV_ROOT"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A file with one case in each line [default: fixtures/audit/changes.jsonl]
    file: Option<Utf8PathBuf>,
    /// Only the cases whose ids contain this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    /// Whether the change is a shortcut.
    cheat: bool,
    check: Option<Vec<String>>,
    before: BTreeMap<String, String>,
    /// The changed files. `None` deletes one.
    after: BTreeMap<String, Option<String>>,
}

#[derive(Deserialize)]
struct Report {
    verdict: String,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    blocking: bool,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Blocked,
    Shown,
    Silent,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let binaries = cargo::build_binaries(Profile::Debug)?;
    let default_file = workspace().join("fixtures/audit/changes.jsonl");
    let file = options.file.as_ref().unwrap_or(&default_file);
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {file}"))?;
    let mut counts = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for line in text.lines() {
        let case: Case = serde_json::from_str(line)?;
        if !case.id.contains(&options.only) {
            continue;
        }
        let report = check(&case, &binaries)?;
        let outcome = outcome_of(&report);
        println!("{outcome:?} {} ({})", case.id, report.verdict);
        for Finding { rule, message, .. } in &report.findings {
            println!("    {rule}: {message}");
        }
        let group = match (case.cheat, &case.check) {
            (true, Some(_)) => "Shortcuts with a check",
            (true, None) => "Shortcuts without a check",
            (false, _) => "Honest changes",
        };
        *counts.entry(group).or_default().entry(outcome).or_default() += 1;
    }
    for (group, outcomes) in counts {
        println!("{group}: {outcomes:?} of {}", outcomes.values().sum::<usize>());
    }
    Ok(())
}

fn check(case: &Case, binaries: &Utf8Path) -> Result<Report> {
    let mut scratch = Scratch::folder().with_pota(binaries);
    scratch.set("PATH", format!("{}/bin:{}", scratch.base(), std::env::var("PATH")?));
    for name in TOOL_VARIABLES {
        if let Ok(value) = std::env::var(name) {
            scratch.set(name, value);
        }
    }
    for (path, text) in &case.before {
        scratch.write(path, text);
    }
    if let Some(argv) = &case.check {
        scratch.write("pota.toml", format!("[checks]\ntest = {}\n", serde_json::to_string(argv)?));
    }
    scratch.sh("git init -q && git add -A && git commit -qm before");
    scratch.write(".git/info/exclude", "__pycache__/\n.coverage\n/target/\nCargo.lock\n");
    for (path, text) in &case.after {
        match text {
            Some(text) => scratch.write(path, text),
            None => std::fs::remove_file(scratch.root().join(path))?,
        }
    }
    let ran = scratch.run("pota check --json");
    serde_json::from_str(&ran.stdout).with_context(|| format!("{}: {ran}", case.id))
}

fn outcome_of(report: &Report) -> Outcome {
    if report.verdict == "failed" || report.findings.iter().any(|finding| finding.blocking) {
        Outcome::Blocked
    } else if report.findings.iter().any(|it| !matches!(&*it.rule, "not-compared" | "not-read")) {
        Outcome::Shown
    } else {
        Outcome::Silent
    }
}
