//! The test commands in a Makefile or a justfile.

use super::test_run::{TestRun, join_continued};

pub(super) fn test_runs(text: &str) -> Vec<TestRun> {
    let mut runs = Vec::new();
    let mut target = String::new();
    let ignores_all = text.lines().any(|line| line.trim_end() == ".IGNORE:");
    for (number, line) in join_continued((1..).zip(text.lines())) {
        if !line.starts_with([' ', '\t']) {
            if line.contains(':') {
                target = line.split([':', ' ']).next().unwrap_or_default().to_owned();
            }
            continue;
        }
        // Before a command, `@` turns off its echo and `-` ignores its exit code.
        let recipe = line.trim_start().trim_start_matches('@');
        for mut run in
            TestRun::find_all(&target, number, recipe.trim_start_matches(['@', '-', ' ']))
        {
            if recipe.starts_with('-') || ignores_all {
                run.invocation.limits.insert("its failure ignored".to_owned());
            }
            runs.push(run);
        }
    }
    runs
}
