//! What git cannot give back: a remote's history, and work that was never committed.

use camino::Utf8PathBuf;

use crate::steps::{Step, UNKNOWN, has_option, operands};
use crate::{GuardContext, Rule, RuleMatch};

/// Others build on these, so a lease does not make rewriting them safe.
const SHARED: [&str; 10] = [
    "main",
    "master",
    "trunk",
    "develop",
    "dev",
    "production",
    "prod",
    "staging",
    "stable",
    "release",
];

pub(crate) struct Git<'a> {
    pub(crate) folder: Option<Utf8PathBuf>,
    pub(crate) verb: &'a str,
    pub(crate) arguments: Vec<&'a str>,
}

impl<'a> Git<'a> {
    pub(crate) fn of(step: &'a Step, place: &GuardContext) -> Option<Self> {
        (step.program() == "git").then_some(())?;
        let (mut folder, mut rest) = (step.cwd.clone(), step.arguments().into_iter());
        loop {
            match rest.next()? {
                "-C" => {
                    folder = folder
                        .zip(rest.next().filter(|to| !to.contains(UNKNOWN)))
                        .map(|(from, to)| place.locate(&from, to))
                }
                "-c" | "--git-dir" | "--work-tree" | "--namespace" => drop(rest.next()),
                option if option.starts_with('-') => {}
                verb => return Some(Self { folder, verb, arguments: rest.collect() }),
            }
        }
    }

    pub(crate) fn has(&self, letters: &str, long: &str) -> bool {
        has_option(&self.arguments, letters, long)
    }

    fn rewrites_remote(&self, place: &GuardContext) -> bool {
        let operands = operands(&self.arguments, &["-o", "--push-option", "--repo"]);
        let refs = operands.get(1..).unwrap_or_default();
        let is_shared = |name: Option<&str>| {
            let own = || place.disk.branch(self.folder.as_deref()?);
            let name = name.filter(|name| *name != "HEAD").map(str::to_owned).or_else(own);
            name.is_none_or(|name| {
                name.trim_start_matches("refs/heads/")
                    .split('/')
                    .next()
                    .is_some_and(|first| SHARED.contains(&first))
            })
        };
        let leases_shared = || {
            self.has("", "all")
                || refs.is_empty() && is_shared(None)
                || refs.iter().any(|spec| is_shared(spec.rsplit(':').next()))
        };
        self.has("fd", "force")
            || ["delete", "mirror", "prune"].iter().any(|long| self.has("", long))
            || refs.iter().any(|spec| spec.starts_with(['+', ':']) && spec.len() > 1)
            || self.has("", "force-with-lease") && leases_shared()
    }

    /// The dry run, if it discards work.
    fn discards(&self, place: &GuardContext) -> Option<&'static str> {
        let operands = operands(&self.arguments, &["-b", "-B", "--orphan", "-s", "--source"]);
        let picks_a_side = self.has("", "ours") || self.has("", "theirs");
        let is_file = |name: &&str| {
            *name == "."
                || name.contains('*')
                || self.folder.as_ref().is_some_and(|folder| {
                    name.contains(['.', '/']) && place.disk.real(&folder.join(name)).is_some()
                })
        };
        let discards = match (self.verb, operands.as_slice()) {
            ("reset", _) => self.has("", "hard"),
            ("clean", _) => {
                return (self.has("f", "force") && !self.has("n", "dry-run"))
                    .then_some("git clean -n");
            }
            ("checkout", _) if picks_a_side => false,
            ("checkout", names) => {
                self.has("f", "force")
                    || self.arguments.iter().rev().skip(1).any(|word| *word == "--")
                    || names.len() > 1
                    || names.iter().any(is_file)
            }
            ("restore", _) => {
                !picks_a_side && (!self.has("S", "staged") || self.has("W", "worktree"))
            }
            ("switch", _) => self.has("f", "force") || self.has("", "discard-changes"),
            ("stash", ["clear" | "drop", ..]) => return Some("git stash list"),
            ("worktree", ["remove", ..])
            | ("checkout-index", _)
            | ("submodule", ["deinit", ..]) => self.has("f", "force"),
            ("rm", names) => {
                self.has("f", "force")
                    && !self.has("n", "cached")
                    && names.iter().any(|name| matches!(*name, "." | "*"))
            }
            ("read-tree", _) => self.has("", "reset") && self.has("u", "-"),
            _ => false,
        };
        discards.then_some("git status --short")
    }
}

pub(crate) fn concern(step: &Step, place: &GuardContext) -> Option<RuleMatch> {
    let git = Git::of(step, place).filter(|git| !git.has("h", "help"))?;
    if git.verb == "push" {
        return (!git.has("n", "dry-run") && git.rewrites_remote(place))
            .then(|| Rule::RemoteHistory.after("git push --dry-run"));
    }
    let is_throw_away = git.folder.as_ref().is_some_and(|folder| {
        place.is_scratch(folder) && !place.is_scratch(&place.root.with_file_name("neighbour"))
    });
    git.discards(place).filter(|_| !is_throw_away).map(|dry_run| Rule::DiscardWork.after(dry_run))
}
