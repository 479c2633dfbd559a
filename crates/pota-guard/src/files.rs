//! Finds recursive deletion, and changes to pota's own files.

use camino::{Utf8Path, Utf8PathBuf};

use crate::arguments::{has_option, operands};
use crate::context::GuardContext;
use crate::rule::{Rule, RuleMatch};
use crate::step::{Step, UNKNOWN};

/// Returns the reason to ask before a tool other than the shell writes the file at `path`.
pub fn matching_rule_for_edit(path: &Utf8Path, context: &GuardContext) -> Option<RuleMatch> {
    let path = context.resolve_path(context.cwd, path.as_str());
    context.is_pota_file(&path).then(|| Rule::PotaSettings.into())
}

pub(crate) fn matching_rule(step: &Step, context: &GuardContext) -> Option<RuleMatch> {
    let arguments = step.arguments();
    if step.program() == "pota" {
        match operands(&arguments, &["--root"]).as_slice() {
            _ if has_option(&arguments, "h", "help") || has_option(&arguments, "", "dry-run") => {}
            ["guard", "allow", ..] => return Some(Rule::SelfApproval.into()),
            ["uninstall", ..] => {
                return Some(Rule::PotaSettings.with_dry_run("pota uninstall --dry-run"));
            }
            ["auto-upgrade", "on" | "off", ..] => return Some(Rule::PotaSettings.into()),
            _ => {}
        }
    }
    let mut deleted = deleted_trees(step).into_iter().flat_map(|target| expand_braces(&target));
    if deleted.any(|target| is_protected(&target, step, context)) {
        return Some(Rule::RecursiveDelete.into());
    }
    let cwd = step.cwd.as_deref().unwrap_or("/unknown".into());
    let mut written = written_files(step.program(), &arguments);
    written.extend(step.outputs.iter().map(String::as_str));
    let writes_pota_file =
        written.iter().any(|path| context.is_pota_file(&context.resolve_path(cwd, path)));
    writes_pota_file.then(|| Rule::PotaSettings.into())
}

/// Returns the paths that the step deletes together with everything below them.
fn deleted_trees(step: &Step) -> Vec<String> {
    let arguments = step.arguments();
    match step.program() {
        "find" if find_deletes(&arguments) => find_results(&arguments),
        "rsync"
            if arguments.iter().any(|word| word.starts_with("--del"))
                && !has_option(&arguments, "n", "dry-run") =>
        {
            match arguments.last() {
                Some(target) if target.contains(':') => vec!["/remote".to_owned()],
                Some(target) => vec![(*target).to_owned()],
                None => Vec::new(),
            }
        }
        "rimraf" => rm_targets(step),
        "rm" if has_option(&arguments, "rR", "recursive") => rm_targets(step),
        _ => Vec::new(),
    }
}

fn rm_targets(step: &Step) -> Vec<String> {
    let mut targets = operands(&step.arguments(), &[]);
    targets.retain(|target| !["", "{}"].contains(target));
    // In `find … | xargs rm -r`, the targets come from `find`.
    if targets.is_empty() && pota_shell::program(&step.previous_stage) == "find" {
        let arguments: Vec<_> = step.previous_stage[1..].iter().map(String::as_str).collect();
        return find_results(&arguments);
    }
    targets.into_iter().map(str::to_owned).collect()
}

fn find_deletes(arguments: &[&str]) -> bool {
    let exec = arguments.iter().position(|word| word.starts_with("-exec"));
    arguments.contains(&"-delete")
        || exec.is_some_and(|index| pota_shell::program(&arguments[index + 1..]) == "rm")
}

/// Returns, for each folder that `find` searches, a path that stands for what it finds there.
fn find_results(arguments: &[&str]) -> Vec<String> {
    const FILTERS: [&str; 8] = ["name", "path", "regex", "time", "min", "newer", "empty", "size"];
    let has_filter = arguments
        .iter()
        .any(|word| word.starts_with('-') && FILTERS.iter().any(|filter| word.ends_with(filter)));
    let finds_git = arguments.windows(2).any(|pair| pair == ["-name", ".git"])
        && !arguments.contains(&"-prune");
    let result = if finds_git {
        ".git"
    } else if has_filter {
        "some-file"
    } else {
        "*"
    };
    let mut folders: Vec<_> = arguments
        .iter()
        .copied()
        .skip_while(|word| matches!(*word, "-L" | "-H" | "-P"))
        .take_while(|word| !word.starts_with(['-', '(', '!']))
        .collect();
    if folders.is_empty() {
        folders.push(".");
    }
    folders.into_iter().map(|folder| format!("{folder}/{result}")).collect()
}

/// Expands the first pair of braces, so that `{a,b}/c` becomes `a/c` and `b/c`.
fn expand_braces(word: &str) -> Vec<String> {
    let parts = word.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    match parts {
        Some((head, (list, tail))) if word.len() < 4096 => {
            list.split(',').take(64).map(|item| [head, item, tail].concat()).collect()
        }
        _ => vec![word.to_owned()],
    }
}

/// Whether deleting `target` may remove the worktree, its `.git`, or lasting files outside it.
fn is_protected(target: &str, step: &Step, context: &GuardContext) -> bool {
    // If the variable is empty, the rest starts at the top of the file system.
    if target.starts_with([UNKNOWN, '~']) {
        return true;
    }
    let matches_everything = |name: &str| {
        name.chars().all(|c| matches!(c, '*' | '.' | UNKNOWN)) || name.starts_with(".[")
    };
    let cwd: &Utf8Path = match &step.cwd {
        Some(cwd) => cwd,
        None if target.starts_with('/') => "/".into(),
        None => return target.split('/').all(matches_everything) || target.starts_with(".."),
    };
    let mut path: Utf8PathBuf = context.resolve_path(cwd, target);
    while path.file_name().is_some_and(matches_everything) {
        path.pop();
    }
    if context.is_in_worktree(&path)
        && let Ok(relative) = path.strip_prefix(context.root)
    {
        return relative.iter().next().is_none_or(may_be_git_folder)
            && !path.as_str().ends_with(".lock");
    }
    // If the project lies in a temporary folder, a path such as `../other` is still not throw-away.
    let leaves_worktree = Utf8Path::new(target).is_relative() && context.is_in_worktree(cwd);
    leaves_worktree || !context.is_temporary(&path)
}

fn may_be_git_folder(name: &str) -> bool {
    name == ".git" || name.strip_suffix('*').is_some_and(|start| ".git".starts_with(start))
}

fn written_files<'a>(program: &str, arguments: &[&'a str]) -> Vec<&'a str> {
    let mut paths = operands(arguments, &[]);
    match program {
        "rm" | "unlink" | "rmdir" | "mv" | "tee" | "truncate" | "touch" | "chmod" | "chown"
        | "shred" | "sponge" | "vi" | "vim" | "nano" | "ed" => paths,
        "sed" | "perl"
            if arguments.iter().any(|word| word.starts_with("-i"))
                || has_option(arguments, "i", "in-context") =>
        {
            paths
        }
        "cp" | "ln" | "install" | "rsync" => paths.pop().into_iter().collect(),
        "dd" => paths.into_iter().filter_map(|word| word.strip_prefix("of=")).collect(),
        _ => Vec::new(),
    }
}
