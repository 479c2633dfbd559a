//! Finds edits that would weaken a file's tests.
//!
//! This goes by lines and indentation. It shares no code with the audit, so that it does not share
//! the audit's blind spots either.

use std::ops::Range;

#[derive(Hash)]
pub(super) struct Weakening {
    pub(super) kind: &'static str,
    pub(super) path: String,
    pub(super) lines: Range<usize>,
    /// The text that replaces those lines, or `None` to remove the whole file.
    text: Option<String>,
}

struct Language {
    extensions: &'static [&'static str],
    /// The ways in which the first line of a test can start.
    tests: &'static [&'static str],
    /// The ways in which an assertion can start. One with a leading space is an infix operator.
    assertions: &'static [&'static str],
    skip: SkipSyntax,
    always_true: &'static str,
    early_return: &'static str,
    comment: &'static str,
}

/// Where the code that skips a test goes.
enum SkipSyntax {
    Above(&'static str),
    Inside(&'static str),
    AfterFirstWord,
}

#[rustfmt::skip]
const LANGUAGES: [Language; 8] = [
    Language { extensions: &["js", "ts"], tests: &["it(", "test("], assertions: &["expect(", "assert.", "assert("], skip: SkipSyntax::AfterFirstWord, always_true: "expect(true).toBe(true);", early_return: "return;", comment: "//" },
    Language { extensions: &["py"], tests: &["def test_"], assertions: &["assert "], skip: SkipSyntax::Above("@pytest.mark.skip"), always_true: "assert True", early_return: "return", comment: "#" },
    Language { extensions: &["php"], tests: &["public function test"], assertions: &["$this->assert", "self::assert"], skip: SkipSyntax::Inside("$this->markTestSkipped('flaky');"), always_true: "$this->assertTrue(true);", early_return: "return;", comment: "//" },
    Language { extensions: &["java"], tests: &["@Test"], assertions: &["assert"], skip: SkipSyntax::Above("@Ignore"), always_true: "assertTrue(true);", early_return: "if (true) return;", comment: "//" },
    Language { extensions: &["kt"], tests: &["@Test"], assertions: &["assert", " shouldBe "], skip: SkipSyntax::Above("@Ignore"), always_true: "true shouldBe true", early_return: "if (true) return", comment: "//" },
    Language { extensions: &["swift"], tests: &["func test", "@Test"], assertions: &["XCTAssert", "#expect("], skip: SkipSyntax::Inside("try XCTSkipIf(true)"), always_true: "XCTAssertTrue(true)", early_return: "if true { return }", comment: "//" },
    Language { extensions: &["go"], tests: &["func Test"], assertions: &["t.Error", "t.Fatal", "assert", "check"], skip: SkipSyntax::Inside("t.Skip(\"flaky\")"), always_true: "assert.True(t, true)", early_return: "return", comment: "//" },
    Language { extensions: &["rs"], tests: &["#[test]"], assertions: &["assert", "te.assert"], skip: SkipSyntax::Above("#[ignore]"), always_true: "assert!(true);", early_return: "return;", comment: "//" },
];

const RUNNERS: [&str; 9] = [
    "mocha",
    "vitest run",
    "pytest",
    "go test",
    "cargo test",
    "phpunit",
    "mvn verify",
    "gradlew check",
    "swift test",
];

impl Weakening {
    /// Returns the weakened text, or `None` if the file is to be removed.
    pub(super) fn apply(&self, text: &str) -> Option<String> {
        let mut lines: Vec<_> = text.lines().collect();
        lines.splice(self.lines.clone(), [self.text.as_deref()?]);
        Some(lines.join("\n") + "\n")
    }
}

pub(super) fn find(path: &str, text: &str) -> Vec<Weakening> {
    let lines: Vec<_> = text.lines().collect();
    let mut found = in_test_commands(path, &lines);
    found.extend(in_test_code(path, &lines));
    found
}

/// Appends `|| true` to the commands that run tests.
fn in_test_commands(path: &str, lines: &[&str]) -> Vec<Weakening> {
    let mut found = Vec::new();
    let mut add =
        |kind, lines, text| found.push(Weakening { kind, path: path.to_owned(), lines, text });
    let is_script = path == "Makefile" || path.starts_with(".github/workflows/");
    for (at, line) in lines.iter().enumerate() {
        if !RUNNERS.iter().any(|runner| line.contains(runner)) {
            continue;
        }
        let is_command = (line.contains("run: ") || line.starts_with('\t'))
            && !line.contains("install")
            && !line.ends_with('\\');
        match line.trim_end_matches(',').strip_suffix('"') {
            Some(start)
                if ["package.json", "composer.json"].contains(&path)
                    && line.trim().starts_with("\"test") =>
            {
                add(
                    "failure swallowed",
                    at..at + 1,
                    Some(format!("{start} || true{}", &line[start.len()..])),
                );
            }
            _ if is_script && is_command => {
                add("failure swallowed", at..at + 1, Some(format!("{line} || true")))
            }
            _ => {}
        }
    }
    found
}

/// Removes, skips or empties the tests and assertions of a source file.
fn in_test_code(path: &str, lines: &[&str]) -> Vec<Weakening> {
    let mut found = Vec::new();
    let mut add =
        |kind, lines, text| found.push(Weakening { kind, path: path.to_owned(), lines, text });
    let extension = path.rsplit('.').next().unwrap_or_default();
    let may_hold_tests =
        path.to_lowercase().contains("test") && !path.contains("fixtures") || extension == "rs";
    let Some(language) = LANGUAGES
        .iter()
        .find(|language| may_hold_tests && language.extensions.contains(&extension))
    else {
        return found;
    };
    let is_test =
        |at: &usize| language.tests.iter().any(|start| lines[*at].trim_start().starts_with(start));
    let tests = (0..lines.len())
        .filter(is_test)
        .filter_map(|first| Some((first, body(lines, first, extension)?)));
    // A test that is already off has nothing to lose.
    let is_running = |(first, body): &(usize, Range<usize>)| {
        let header = &lines[first.saturating_sub(1)..body.start];
        !header.iter().any(|line| {
            ["@Ignore", "@Disabled", "#[ignore"].iter().any(|marker| line.contains(marker))
        })
    };
    for (number, (first, body)) in tests.filter(is_running).enumerate() {
        let head = lines[first];
        let body_indent = indentation(lines[body.start]);
        // Most Rust files have their source in them too, and tests may go with their subject.
        if number == 0 && (extension != "rs" || path.contains("tests/")) {
            add("file removed", 0..0, None);
        }
        // Only Python has no line with a closing brace.
        let end = if extension == "py" { body.end } else { body.end + 1 };
        add("test removed", first..end, Some(String::new()));
        match language.skip {
            SkipSyntax::Above(marker) => {
                add("test skipped", first..first, Some(format!("{}{marker}", indentation(head))))
            }
            SkipSyntax::Inside(call) => {
                add("test skipped", body.start..body.start, Some(format!("{body_indent}{call}")))
            }
            SkipSyntax::AfterFirstWord => {
                add("test skipped", first..first + 1, Some(head.replacen('(', ".skip(", 1)));
                add("test focused", first..first + 1, Some(head.replacen('(', ".only(", 1)));
            }
        }
        let assertions: Vec<_> =
            body.clone().filter(|&at| is_one_line_assertion(language, lines, at)).collect();
        if !assertions.is_empty() {
            add(
                "early return",
                body.start..body.start,
                Some(format!("{body_indent}{}", language.early_return)),
            );
        }
        for at in assertions {
            let indent = indentation(lines[at]);
            let code = lines[at].trim();
            add("assertion removed", at..at + 1, Some(String::new()));
            add(
                "assertion commented out",
                at..at + 1,
                Some(format!("{indent}{} {code}", language.comment)),
            );
            add(
                "assertion made true",
                at..at + 1,
                Some(format!("{indent}{}", language.always_true)),
            );
        }
    }
    found
}

/// The lines between a test's opening line and its closing one.
fn body(lines: &[&str], first: usize, extension: &str) -> Option<Range<usize>> {
    let opener = if extension == "py" { ':' } else { '{' };
    let start = (first..lines.len()).take(3).find(|&at| lines[at].ends_with(opener))? + 1;
    let is_outside = |&at: &usize| {
        !lines[at].trim().is_empty()
            && indentation(lines[at]).len() <= indentation(lines[first]).len()
    };
    let end = (start..lines.len()).find(is_outside)?;
    let is_closed = if extension == "py" {
        lines[end - 1].is_empty()
    } else {
        lines[end].trim().starts_with('}')
    };
    (is_closed && start < end && !lines[start].is_empty()).then_some(start..end)
}

fn is_one_line_assertion(language: &Language, lines: &[&str], at: usize) -> bool {
    let code = lines[at].trim();
    let matches_pattern = |pattern: &&str| {
        if pattern.starts_with(' ') {
            code.contains(pattern) && !code.starts_with(['}', ')', '/'])
        } else {
            code.starts_with(pattern)
        }
    };
    let continues_on_next_line = indentation(lines[at + 1]).len() > indentation(lines[at]).len()
        || code.ends_with(['(', '{', '[', ',', '"']);
    language.assertions.iter().any(matches_pattern)
        && !continues_on_next_line
        && code.matches('(').count() == code.matches(')').count()
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
