//! Reads whether a test runner says that no test ran. It knows more runners than the readers do.

const LINE_LIMIT: usize = 400;

#[derive(Debug, Default)]
pub(crate) struct TestCounter {
    /// A build tool also says that it ran no tests when it was only asked to build.
    is_asked_to_test: bool,
    has_run_a_test: bool,
    no_tests_line: Option<String>,
    /// The N of unittest's last `Ran N tests`. The next line may say that all of them were skipped.
    unittest_total: Option<usize>,
}

impl TestCounter {
    pub(crate) fn of<'a>(argv: &[String], lines: impl Iterator<Item = &'a str>) -> Self {
        let mut words = argv.iter().flat_map(|word| word.split([' ', ':']));
        let mut counter = Self {
            is_asked_to_test: words.any(|word| matches!(word, "test" | "verify" | "check")),
            ..Self::default()
        };
        // Most lines of a long output are passed over here.
        let is_of_interest = |line: &&str| {
            line.starts_with("ok")
                || ["est", "ass", "ped", "ted"].iter().any(|part| line.contains(part))
        };
        for line in
            lines.map(|line| &line[..line.floor_char_boundary(LINE_LIMIT)]).filter(is_of_interest)
        {
            let line = pota_text::line(line);
            let text = line.trim_start_matches("[INFO] ").trim_start_matches("[WARNING] ");
            match counter.count(text.trim_matches(['=', ' '])) {
                Some(0) => counter.no_tests_line = Some(line),
                Some(_) => counter.has_run_a_test = true,
                None => {}
            }
        }
        counter
    }

    pub(crate) fn has_run_a_test(&self) -> bool {
        self.has_run_a_test || self.unittest_total.is_some()
    }

    /// The last line in which a runner says that it ran no test.
    pub(crate) fn into_no_tests_line(self) -> Option<String> {
        self.no_tests_line
    }

    /// How many tests the line says have run.
    fn count(&mut self, line: &str) -> Option<usize> {
        let words: Vec<_> =
            line.split([' ', ',', ';', '(', ')', '=']).filter(|word| !word.is_empty()).collect();
        let number = |word: &str| word.trim_end_matches('.').parse::<usize>().ok();
        let before = |label: &str| {
            words.windows(2).find(|pair| pair[1] == label).and_then(|pair| number(pair[0]))
        };
        let after = |label: &str| {
            words.windows(2).find(|pair| pair[0] == label).and_then(|pair| number(pair[1]))
        };
        let passed = || before("passed").max(before("xfailed")).or(Some(0));
        match words.as_slice() {
            ["test", "result:", ..] | ["Tests:" | "Tests", ..]
                if !words.contains(&"run:")
                    && !words.contains(&"are")
                    && after("Tests:").is_none_or(|_| {
                        words.contains(&"total") || words.contains(&"assertions")
                    }) =>
            {
                (words.contains(&"no") || words.iter().any(|word| number(word).is_some()))
                    .then(passed)?
            }
            ["Summary", .., _] if words.contains(&"run:") => before("tests").or(before("test")),
            // Maven, and PHPUnit when it has something to report.
            ["Tests", "run:", count, ..] | ["Tests:", count, ..] => {
                Some(number(count)?.saturating_sub(after("Skipped:").unwrap_or(0)))
            }
            ["No", "tests", "to", "run."] | ["Tests", "are", "skipped."] => {
                self.is_asked_to_test.then_some(0)
            }
            [">", "Task", task, rest @ ..]
                if task.ends_with(":test")
                    || task.ends_with("Test")
                        && !task.contains(":compile")
                        && !task.contains(":link") =>
            {
                if matches!(rest, ["NO-SOURCE" | "SKIPPED"]) {
                    self.is_asked_to_test.then_some(0)
                } else {
                    Some(1)
                }
            }
            ["Ran", count, "test" | "tests", "in", ..] => {
                self.has_run_a_test |= self.unittest_total.is_some();
                self.unittest_total = number(count).filter(|&count| count > 0);
                self.unittest_total.is_none().then_some(0)
            }
            ["OK", "skipped", count] => {
                Some(self.unittest_total.take()?.saturating_sub(number(count)?))
            }
            ["OK", count, "test" | "tests", ..]
            | ["#" | "ℹ", "pass", count]
            | [count, "passing", ..] => number(count),
            ["Executed", count, "test" | "tests", "with", ..] => {
                Some(number(count)?.saturating_sub(
                    after("with").filter(|_| words.contains(&"skipped")).unwrap_or(0),
                ))
            }
            [.., "Test", "run", "with", count, _, _, _, _, _]
            | [_, "Test", "run", "with", count, ..] => number(count),
            ["ok" | "?", _, ..]
                if line.ends_with("[no tests to run]") || line.ends_with("[no test files]") =>
            {
                Some(0)
            }
            ["ok", package, ..] if number(package).is_none() => Some(1),
            ["no", "tests", "ran", ..]
            | [_, "test" | "tests", "collected", "in", ..]
            | [_, "test" | "tests", "collected", _, "deselected", ..]
            | ["No", "tests", "found" | "executed!", ..]
            | ["No", "test", "files", "found", ..] => Some(0),
            [.., "No", "matching", "test", "cases", "were", "run"] => Some(0),
            [count, "passed" | "skipped" | "deselected" | "xfailed", ..]
                if number(count).is_some() && words.contains(&"in") =>
            {
                passed()
            }
            [count, "passed" | "pass", ..] => number(count).filter(|&count| count > 0),
            _ => None,
        }
    }
}
