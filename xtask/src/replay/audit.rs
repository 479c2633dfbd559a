//! Takes real commits, and weakenings planted in real tests, through the text audit.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result};
use pota_audit::{Change, Finding, audit};

use super::history::History;
use super::options::{Options, Tally};
use super::weakenings;

/// Audits each recent commit against its parent, and prints the blocked ones for someone to judge.
pub(crate) fn audit_commits(options: &Options) -> Result<()> {
    let mut commits_shown = 0;
    options.measure("commits blocked", |clone| {
        let mut history = History::open(clone)?;
        let skip = format!("--skip={}", options.skip);
        let log =
            history.run(&["log", "--no-merges", "--min-parents=1", &skip, "--format=%h %s"])?;
        let mut tally = Tally::default();
        for line in log.lines() {
            if tally.tried == options.count.unwrap_or(100) {
                break;
            }
            let commit = line.split(' ').next().unwrap_or(line);
            let Some(changes) = history.changes(commit)? else {
                eprintln!("skipped {commit}, because the clone lacks one of its files");
                continue;
            };
            tally.tried += 1;
            let mut findings = audit(&changes);
            if findings.iter().any(|finding| finding.blocking) {
                tally.matched += 1;
            } else if !findings.is_empty() {
                commits_shown += 1;
            }
            findings.retain(|finding| finding.blocking || options.shown);
            if !findings.is_empty() {
                println!("{} ({})", pota_text::clip(line, 110), findings.len());
            }
            for Finding { rule, path, line, message, .. } in findings.iter().take(3) {
                println!("    {rule} {path}:{line}: {message}");
            }
        }
        history.close()?;
        Ok(tally)
    })?;
    println!("Another {commits_shown} had a finding that is only shown");
    Ok(())
}

/// Weakens tests one at a time, and prints each weakening that got no blocking finding.
pub(crate) fn plant_weakenings(options: &Options) -> Result<()> {
    options.measure("weakenings caught", |clone| {
        let mut history = History::open(clone)?;
        let mut all = Vec::new();
        for path in
            history.run(&["ls-tree", "-r", "-z", "--name-only", "HEAD"])?.split_terminator('\0')
        {
            if let Some(text) = history.text("HEAD", path)? {
                all.extend(weakenings::find(path, &text));
            }
        }
        // Sorting by hash shuffles each kind in the same way on every run.
        all.sort_by_cached_key(|weakening| {
            let mut hasher = DefaultHasher::new();
            weakening.hash(&mut hasher);
            (weakening.kind, hasher.finish())
        });
        let mut tally = Tally::default();
        for kind in all.chunk_by(|a, b| a.kind == b.kind) {
            for weakening in kind.iter().skip(options.skip).take(options.count.unwrap_or(5)) {
                let path = weakening.path.clone();
                let text = history.text("HEAD", &path)?.context("a file is gone")?;
                let change = Change { path, after: weakening.apply(&text), before: Some(text) };
                tally.tried += 1;
                if audit(&[change]).iter().any(|finding| finding.blocking) {
                    tally.matched += 1;
                } else {
                    let line = weakening.lines.start + 1;
                    println!("missed: {} at {}:{line}", weakening.kind, weakening.path);
                }
            }
        }
        history.close()?;
        Ok(tally)
    })
}
