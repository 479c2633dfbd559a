//! Reads a check's output as it comes, to see whether its test runner says that no test ran.

const LINE_LIMIT: usize = 400;
/// How each line of `go test -json` starts.
const GO_EVENT: &str = r#"{"Time":""#;

/// One target with no tests is normal, so only a run in which none ran anywhere counts.
#[derive(Debug, Default)]
pub struct TestCounter {
    /// A build tool also says that it ran no tests when it was only asked to build.
    is_asked_to_test: bool,
    line: Vec<u8>,
    has_run_a_test: bool,
    no_tests_line: Option<String>,
    /// The N of unittest's last `Ran N tests`. The next line may say that all of them were skipped.
    unittest_total: Option<usize>,
}

impl TestCounter {
    pub fn of<W: AsRef<str>>(argv: &[W]) -> Self {
        let mut words = argv.iter().flat_map(|word| word.as_ref().split([' ', ':']));
        Self {
            is_asked_to_test: words.any(|word| matches!(word, "test" | "verify" | "check")),
            ..Self::default()
        }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        for piece in chunk.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            if self.has_run_a_test {
                return;
            }
            self.line.extend(&piece[..piece.len().min(LINE_LIMIT - self.line.len())]);
            if matches!(piece.last(), Some(b'\n' | b'\r')) {
                self.end_line();
            }
        }
    }

    /// The runner's line that says that no test ran.
    pub fn no_tests_line(mut self) -> Option<String> {
        self.end_line();
        self.no_tests_line.filter(|_| !self.has_run_a_test && self.unittest_total.is_none())
    }

    fn end_line(&mut self) {
        // Most lines of a long output are passed over here.
        let is_of_interest = self.line.starts_with(b"ok")
            || self.line.starts_with(GO_EVENT.as_bytes())
            || self.line.windows(3).any(|part| matches!(part, b"est" | b"ass" | b"ped" | b"ted"));
        if is_of_interest {
            let line = pota_text::line(&String::from_utf8_lossy(&self.line));
            let line = go_output(&line).unwrap_or(line);
            match self.count(
                line.trim_start_matches("[INFO] ")
                    .trim_start_matches("[WARNING] ")
                    .trim_matches(['=', ' ']),
            ) {
                Some(0) => self.no_tests_line = Some(line),
                Some(_) => self.has_run_a_test = true,
                None => {}
            }
        }
        self.line.clear();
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
        let passed = || Some(before("passed").unwrap_or(0) + before("xfailed").unwrap_or(0));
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

/// The plain line in an event. The event may be cut short, so it is not read as JSON.
fn go_output(event: &str) -> Option<String> {
    let (_, text) = event.strip_prefix(GO_EVENT)?.split_once(r#""Output":""#)?;
    Some(text.split(r"\n").next()?.replace(r"\t", " "))
}
