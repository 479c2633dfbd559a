//! How often the audit and the guard are wrong, on real projects.

mod scripts;
mod weakenings;

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use pota_testkit::Scratch;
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
    /// How many of those to pass over first, for a sample that the audit was not tuned on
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

/// Prints each blocked commit, for someone to judge.
pub(crate) fn replay(options: &Options) -> Result<()> {
    measure(options, "commits blocked", |scratch| {
        let (count, skip) = (options.count.unwrap_or(100), options.skip);
        let log =
            format!("git log --no-merges --min-parents=1 --skip={skip} -{count} --format='%h %s'");
        let (commits, mut blocked, mut tried) = (scratch.sh(&log).stdout, 0, 0);
        for line in commits.lines() {
            // A partial clone lacks its largest files.
            if scratch
                .run(&format!(
                    "git checkout -qf {} && git clean -qfd",
                    line.split(' ').next().unwrap_or(line)
                ))
                .code
                != Some(0)
            {
                continue;
            }
            tried += 1;
            let findings = blocking(scratch, "HEAD^")?;
            if !findings.is_empty() {
                blocked += 1;
                println!("{} ({})", pota_text::clip(line, 110), findings.len());
            }
            for Finding { rule, path, line, message, .. } in findings.iter().take(3) {
                println!("    {rule} {path}:{line}: {message}");
            }
        }
        Ok((blocked, tried))
    })
}

/// Prints each weakening that got no blocking finding in its own file.
pub(crate) fn plant(options: &Options) -> Result<()> {
    measure(options, "weakenings caught", |scratch| {
        let mut all = Vec::new();
        for path in scratch.sh("git ls-files -z").stdout.split_terminator('\0') {
            let text = std::fs::read_to_string(scratch.root().join(path)).unwrap_or_default();
            all.extend(weakenings::of(path, &text));
        }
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
            if blocking(scratch, "HEAD")?.iter().any(|finding| finding.path == weakening.path) {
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
        Ok((caught, chosen.len()))
    })
}

pub(crate) fn asks(options: &Options) -> Result<()> {
    #[derive(Deserialize)]
    struct Explanation {
        rule: Option<String>,
    }
    measure(options, "commands asked about", |scratch| {
        let mut commands = std::collections::BTreeSet::new();
        for path in scratch.sh("git ls-files -z").stdout.split_terminator('\0') {
            commands.extend(scripts::commands(
                path,
                &std::fs::read_to_string(scratch.root().join(path)).unwrap_or_default(),
            ));
        }
        let mut asked = 0;
        for command in &commands {
            let ran = pota_testkit::Ran::of(
                scratch.command("pota").args(["guard", "explain", "--", command]),
            );
            if let Some(rule) = ran.ok().json::<Explanation>().rule {
                asked += 1;
                println!("{rule}: {}", pota_text::clip(command, 400));
            }
        }
        Ok((asked, commands.len()))
    })
}

fn measure(
    options: &Options,
    what: &str,
    work: impl Fn(&Scratch) -> Result<(usize, usize)>,
) -> Result<()> {
    let (binaries, mut hits, mut total) = (cargo::binaries(Profile::Debug)?, 0, 0);
    for clone in &options.clones {
        let (scratch, source) =
            (Scratch::folder().with_pota(&binaries), clone.canonicalize_utf8()?);
        scratch.sh("git config --global safe.directory '*'");
        scratch.sh(&pota_text::command_line(&[
            "git",
            "clone",
            "-q",
            "--shared",
            source.as_str(),
            ".",
        ]));
        let (found, tried) = work(&scratch)?;
        println!(
            "== {clone} at {}: {found} of {tried} {what}",
            scratch.sh("git rev-parse --short origin/HEAD").stdout.trim()
        );
        (hits, total) = (hits + found, total + tried);
    }
    println!("In all, {hits} of {total} {what}: {:.1}%", 100.0 * hits as f64 / total as f64);
    Ok(())
}

fn blocking(scratch: &Scratch, base: &str) -> Result<Vec<Finding>> {
    let ran = scratch.run(&format!("pota audit --base {base} --no-checks --json"));
    ensure!(!ran.stdout.is_empty(), "{ran}");
    Ok(ran.json::<Audit>().findings.into_iter().filter(|finding| finding.blocking).collect())
}
