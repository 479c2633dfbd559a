//! What a command does that is no danger, but bears on a reminder or on the count of failures.

use camino::Utf8PathBuf;

use crate::GuardContext;
use crate::git::Git;
use crate::steps::{Step, has_option, operands};

/// Their exit code 1 is an answer.
const QUESTIONS: [&str; 15] = [
    "grep", "egrep", "fgrep", "rg", "ag", "ack", "test", "[", "diff", "cmp", "which", "type",
    "command", "pgrep", "lsof",
];
/// They run none of the project's code.
const INSPECTORS: [&str; 30] = [
    "git", "gh", "ls", "cat", "head", "tail", "sed", "awk", "nl", "wc", "find", "tree", "stat",
    "file", "echo", "printf", "cd", "pwd", "mkdir", "touch", "rm", "mv", "cp", "chmod", "sort",
    "uniq", "cut", "tr", "sleep", "true",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    PrintsWhole(Utf8PathBuf),
    /// Everything below this path, whatever git ignores.
    Searches(Utf8PathBuf),
    Stages(Utf8PathBuf),
    Commits,
    /// Exit code 1 may only mean "no".
    AsksAQuestion,
    ExpectsFailure,
    /// Anything that might be a check.
    RunsCode,
    VerifiesGoal,
    Reflects,
}

pub(crate) fn of(step: &Step, place: &GuardContext) -> Vec<Activity> {
    let (program, arguments) = (step.program(), step.arguments());
    let paths = |names: &[&str]| -> Vec<_> {
        step.cwd
            .iter()
            .flat_map(|cwd| names.iter().take(64).map(|name| place.locate(cwd, name)))
            .collect()
    };
    let (names, mut activities) = (operands(&arguments, &["-m", "-F"]), Vec::new());
    match (program, Git::of(step, place)) {
        (_, Some(git)) => match git.verb {
            "add" if names.len() == 1 => activities.push(Activity::Stages(place.root.to_owned())),
            "add" => activities
                .extend(paths(&operands(&git.arguments, &[])).into_iter().map(Activity::Stages)),
            "commit" => activities.extend(
                git.has("a", "all")
                    .then(|| Activity::Stages(place.root.to_owned()))
                    .into_iter()
                    .chain([Activity::Commits]),
            ),
            "grep" | "diff" | "check-ignore" => activities.push(Activity::AsksAQuestion),
            _ => {}
        },
        ("cat" | "nl", _) if !step.is_piped && step.outputs.is_empty() => {
            activities.extend(paths(&names).into_iter().map(Activity::PrintsWhole))
        }
        ("grep", _)
            if has_option(&arguments, "rR", "recursive")
                && !has_option(&arguments, "", "exclude-dir") =>
        {
            activities.extend(
                paths(names.get(1..).filter(|rest| !rest.is_empty()).unwrap_or(&["."]))
                    .into_iter()
                    .map(Activity::Searches),
            );
        }
        // It honours `.gitignore`, except in a folder that it is given.
        ("rg", _) => activities.extend(
            paths(names.get(1..).unwrap_or_default())
                .into_iter()
                .filter(|path| path != place.root)
                .map(Activity::Searches),
        ),
        ("pota", _) => match names.as_slice() {
            _ if arguments.contains(&"--expect-fail") => activities.push(Activity::ExpectsFailure),
            ["goal", "verify" | "finish" | "recheck", ..]
                if !has_option(&arguments, "h", "help") =>
            {
                activities.push(Activity::VerifiesGoal)
            }
            ["reflect", ..] if has_option(&arguments, "", "decision") => {
                activities.push(Activity::Reflects)
            }
            _ => {}
        },
        _ => {}
    }
    if QUESTIONS.contains(&program) {
        activities.push(Activity::AsksAQuestion);
    } else if !program.is_empty() && !INSPECTORS.contains(&program) {
        activities.push(Activity::RunsCode);
    }
    activities
}
