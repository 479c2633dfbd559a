//! The test commands in a shell script.

use super::test_run::{TestRun, join_continued};

pub(super) fn test_runs(text: &str) -> Vec<TestRun> {
    let lines = join_continued((1..).zip(text.lines()));
    // Parsing is what takes time, and every runner has one of these in its command.
    let may_run_tests = |line: &str| {
        ["est", "spec", "mocha", "ava", "unit", "tox", "mvn", "gradle", "bats"]
            .iter()
            .any(|word| line.contains(word))
    };
    let commands =
        lines.iter().filter(|(_, line)| !line.trim_start().starts_with('#') && may_run_tests(line));
    commands.flat_map(|(number, line)| TestRun::find_all("", *number, line)).collect()
}
