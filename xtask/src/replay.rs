//! Measures how often the audit and the guard are wrong on real projects.

mod scripts;
mod weakenings;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use pota_testkit::{Ran, Scratch};
use serde::Deserialize;

use crate::cargo::{self, Profile};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Local clones. They are only read
    #[arg(required = true)]
    clones: Vec<Utf8PathBuf>,
    /// How many commits to replay in each; or how many weakenings of each kind to plant
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// How many of those to skip first, for a sample that the audit was not tuned on
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: usize,
}

#[derive(Deserialize)]
struct Audit {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    blocking: bool,
    path: String,
    line: usize,
    message: String,
}

/// How many of the things that were tried matched what is being counted.
#[derive(Default)]
struct Tally {
    matched: usize,
    tried: usize,
}

/// Audits each recent commit against its parent, and prints the blocked ones for someone to judge.
pub(crate) fn audit_commits(options: &Options) -> Result<()> {
    measure(options, "commits blocked", |scratch| {
        let count = options.count.unwrap_or(100);
        let skip = options.skip;
        let log =
            format!("git log --no-merges --min-parents=1 --skip={skip} -{count} --format='%h %s'");
        let mut tally = Tally::default();
        for line in scratch.sh(&log).stdout.lines() {
            let commit = line.split(' ').next().unwrap_or(line);
            let checkout = scratch.run(&format!("git checkout -qf {commit} && git clean -qfd"));
            // A partial clone may lack some of a commit's files.
            if checkout.code != Some(0) {
                eprintln!("skipped {commit}, which cannot be checked out");
                continue;
            }
            tally.tried += 1;
            let findings = blocking_findings(scratch, "HEAD^")?;
            if !findings.is_empty() {
                tally.matched += 1;
                println!("{} ({})", pota_text::clip(line, 110), findings.len());
            }
            for Finding { rule, path, line, message, .. } in findings.iter().take(3) {
                println!("    {rule} {path}:{line}: {message}");
            }
        }
        Ok(tally)
    })
}

/// Weakens tests one at a time, and prints each weakening that got no blocking finding in its file.
pub(crate) fn plant_weakenings(options: &Options) -> Result<()> {
    measure(options, "weakenings caught", |scratch| {
        let mut all = Vec::new();
        for_each_text_file(scratch, |path, text| all.extend(weakenings::find(path, text)));
        // Sorting by hash shuffles each kind in the same way on every run.
        all.sort_by_cached_key(|weakening| {
            let mut hasher = DefaultHasher::new();
            weakening.hash(&mut hasher);
            (weakening.kind, hasher.finish())
        });
        let kinds = all.chunk_by(|a, b| a.kind == b.kind);
        let chosen: Vec<_> = kinds
            .flat_map(|kind| kind.iter().skip(options.skip).take(options.count.unwrap_or(5)))
            .collect();
        let mut caught = 0;
        for weakening in &chosen {
            match weakening.apply(&scratch.read(&weakening.path)) {
                Some(text) => scratch.write(&weakening.path, text),
                None => std::fs::remove_file(scratch.root().join(&weakening.path))?,
            }
            if blocking_findings(scratch, "HEAD")?
                .iter()
                .any(|finding| finding.path == weakening.path)
            {
                caught += 1;
            } else {
                println!(
                    "missed: {} at {}:{}",
                    weakening.kind,
                    weakening.path,
                    weakening.lines.start + 1
                );
            }
            scratch.sh("git checkout -qf");
        }
        Ok(Tally { matched: caught, tried: chosen.len() })
    })
}

/// Prints each command in the projects' scripts that the guard would ask about. None is run.
pub(crate) fn guard_commands(options: &Options) -> Result<()> {
    #[derive(Deserialize)]
    struct Explanation {
        rule: Option<String>,
    }
    measure(options, "commands asked about", |scratch| {
        let mut commands = BTreeSet::new();
        for_each_text_file(scratch, |path, text| commands.extend(scripts::commands(path, text)));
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

fn for_each_text_file(scratch: &Scratch, mut visit: impl FnMut(&str, &str)) {
    for path in scratch.sh("git ls-files -z").stdout.split_terminator('\0') {
        // Binary files, submodules and broken links cannot be read as text, and hold no code.
        if let Ok(text) = std::fs::read_to_string(scratch.root().join(path)) {
            visit(path, &text);
        }
    }
}

/// Runs `work` in a throw-away copy of each clone, and prints the counts.
fn measure(options: &Options, what: &str, work: impl Fn(&Scratch) -> Result<Tally>) -> Result<()> {
    let binaries = cargo::build_binaries(Profile::Debug)?;
    let mut total = Tally::default();
    for clone in &options.clones {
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
        let Tally { matched, tried } = work(&scratch)?;
        println!(
            "== {clone} at {}: {matched} of {tried} {what}",
            scratch.sh("git rev-parse --short origin/HEAD").stdout.trim()
        );
        total.matched += matched;
        total.tried += tried;
    }
    let percent = 100.0 * total.matched as f64 / total.tried as f64;
    println!("In all, {} of {} {what}: {percent:.1}%", total.matched, total.tried);
    Ok(())
}

fn blocking_findings(scratch: &Scratch, base: &str) -> Result<Vec<Finding>> {
    let ran = scratch.run(&format!("pota audit --base {base} --no-checks --json"));
    ensure!(!ran.stdout.is_empty(), "{ran}");
    Ok(ran.json::<Audit>().findings.into_iter().filter(|finding| finding.blocking).collect())
}
