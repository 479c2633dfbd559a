//! The test commands in `tox.ini`.

use super::test_run::{TestRun, join_continued};
use crate::runner::syntax::{Entry, SyntaxError, ini_entries};

pub(super) fn test_runs(text: &str) -> Result<Vec<TestRun>, SyntaxError> {
    let entries = ini_entries(text)?;
    let mut runs = Vec::new();
    // Every value is searched, because `commands` can include another key with `{[section]key}`.
    for entry in &entries {
        for (number, line) in
            join_continued(entry.lines.iter().map(|(number, line)| (*number, &**line)))
        {
            // A line such as `py312: pytest -k new` applies to some environments only.
            if line.split_once(": ").is_some_and(|(condition, _)| !condition.contains(' ')) {
                continue;
            }
            for mut run in TestRun::find_all("", number, line.trim_start_matches(['-', ' '])) {
                if ignores_outcome(&entries, &entry.section) {
                    run.invocation.limits.insert("ignore_outcome = true".to_owned());
                }
                runs.push(run);
            }
        }
    }
    Ok(runs)
}

/// Each `[testenv:name]` inherits from `[testenv]`, commands and this setting alike.
fn ignores_outcome(entries: &[Entry], section: &str) -> bool {
    entries.iter().any(|entry| {
        let applies =
            entry.section == section || entry.section == "testenv" || section == "testenv";
        applies
            && entry.key == "ignore_outcome"
            && entry.lines.iter().any(|(_, value)| value == "true")
    })
}
