//! Recursive deletion, and changes to pota's own files.

use camino::{Utf8Path, Utf8PathBuf};

use crate::steps::{Step, UNKNOWN, has_option, operands};
use crate::{GuardContext, Rule, RuleMatch};

pub(crate) fn concern(step: &Step, place: &GuardContext) -> Option<RuleMatch> {
    let arguments = step.arguments();
    if step.program() == "pota" {
        match operands(&arguments, &["--root"]).as_slice() {
            _ if has_option(&arguments, "h", "help") || has_option(&arguments, "", "dry-run") => {}
            ["guard", "allow", ..] => return Some(Rule::SelfApproval.bare()),
            ["uninstall", ..] => return Some(Rule::PotaSettings.after("pota uninstall --dry-run")),
            ["auto-upgrade", "on" | "off", ..] => return Some(Rule::PotaSettings.bare()),
            _ => {}
        }
    }
    if deleted(step)
        .iter()
        .flat_map(|target| alternatives(target))
        .any(|target| is_precious(&target, step, place))
    {
        return Some(Rule::RecursiveDelete.bare());
    }
    let cwd = step.cwd.as_deref().unwrap_or("/unknown".into());
    let mut written = written(step.program(), &arguments)
        .into_iter()
        .chain(step.outputs.iter().map(String::as_str));
    written.any(|path| place.is_potas(&place.locate(cwd, path))).then(|| Rule::PotaSettings.bare())
}

/// What goes with all that is below it. `folder/*?` stands for some of what is in `folder`.
fn deleted(step: &Step) -> Vec<String> {
    let arguments = step.arguments();
    let is_recursive = |program: &str, arguments: &[&str]| {
        program == "rimraf" || program == "rm" && has_option(arguments, "rR", "recursive")
    };
    match step.program() {
        "find" => {
            let command = arguments
                .iter()
                .position(|word| word.starts_with("-exec"))
                .map_or(&[][..], |at| &arguments[at + 1..]);
            if arguments.contains(&"-delete") || pota_shell::program(command) == "rm" {
                found(&arguments)
            } else {
                Vec::new()
            }
        }
        "rsync"
            if arguments.iter().any(|word| word.starts_with("--del"))
                && !has_option(&arguments, "n", "dry-run") =>
        {
            arguments
                .last()
                .map(|target| if target.contains(':') { "/remote" } else { target }.to_owned())
                .into_iter()
                .collect()
        }
        program if is_recursive(program, &arguments) => {
            let mut targets: Vec<_> = operands(&arguments, &[])
                .into_iter()
                .filter(|target| !["", "{}"].contains(target))
                .map(str::to_owned)
                .collect();
            // Through `xargs`.
            if targets.is_empty() && pota_shell::program(&step.source) == "find" {
                targets = found(&step.source[1..].iter().map(String::as_str).collect::<Vec<_>>());
            }
            targets
        }
        _ => Vec::new(),
    }
}

fn found(arguments: &[&str]) -> Vec<String> {
    let tests = ["name", "path", "regex", "time", "min", "newer", "empty", "size"];
    let is_choosy = arguments
        .iter()
        .any(|word| word.starts_with('-') && tests.iter().any(|test| word.ends_with(test)));
    let starts = arguments.iter().skip_while(|word| matches!(**word, "-L" | "-H" | "-P"));
    let mut starts: Vec<_> =
        starts.take_while(|word| !word.starts_with(['-', '(', '!'])).copied().collect();
    starts.extend(starts.is_empty().then_some("."));
    let takes_git = arguments.windows(2).any(|pair| pair == ["-name", ".git"])
        && !arguments.contains(&"-prune");
    starts
        .into_iter()
        .map(|start| {
            format!(
                "{start}/{}",
                if takes_git {
                    ".git"
                } else if is_choosy {
                    "some"
                } else {
                    "*"
                }
            )
        })
        .collect()
}

/// `{a,b}/c` is `a/c` and `b/c`.
fn alternatives(word: &str) -> Vec<String> {
    let parts = word.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    match parts {
        Some((head, (list, tail))) if word.len() < 4096 => {
            list.split(',').take(64).map(|item| [head, item, tail].concat()).collect()
        }
        _ => vec![word.to_owned()],
    }
}

fn is_precious(target: &str, step: &Step, place: &GuardContext) -> bool {
    // If the variable is empty, the rest starts at the top of the file system.
    if target.starts_with([UNKNOWN, '~']) {
        return true;
    }
    let is_everything = |name: &str| {
        name.chars().all(|c| matches!(c, '*' | '.' | UNKNOWN)) || name.starts_with(".[")
    };
    let Some(cwd) = step.cwd.as_deref().or(target.starts_with('/').then_some("/".into())) else {
        return target.split('/').all(is_everything) || target.starts_with("..");
    };
    let mut path: Utf8PathBuf = place.locate(cwd, target);
    while path.file_name().is_some_and(is_everything) {
        path.pop();
    }
    if place.is_in_worktree(&path) {
        let first = path.strip_prefix(place.root).ok().and_then(|inner| inner.iter().next());
        return first.is_none_or(is_git) && !path.as_str().ends_with(".lock");
    }
    // A project that lies in a temporary folder has neighbours that are not throw-away.
    let climbs_out = Utf8Path::new(target).is_relative() && place.is_in_worktree(cwd);
    climbs_out || !place.is_scratch(&path)
}

fn is_git(name: &str) -> bool {
    name == ".git" || name.strip_suffix('*').is_some_and(|start| ".git".starts_with(start))
}

fn written<'a>(program: &str, arguments: &[&'a str]) -> Vec<&'a str> {
    let mut paths = operands(arguments, &[]);
    match program {
        "rm" | "unlink" | "rmdir" | "mv" | "tee" | "truncate" | "touch" | "chmod" | "chown"
        | "shred" | "sponge" | "vi" | "vim" | "nano" | "ed" => paths,
        "sed" | "perl"
            if arguments.iter().any(|word| word.starts_with("-i"))
                || has_option(arguments, "i", "in-place") =>
        {
            paths
        }
        "cp" | "ln" | "install" | "rsync" => paths.pop().into_iter().collect(),
        "dd" => paths.into_iter().filter_map(|word| word.strip_prefix("of=")).collect(),
        _ => Vec::new(),
    }
}
