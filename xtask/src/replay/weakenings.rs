//! Ways to weaken a file's tests. They go by lines and indentation, and share nothing with the audit.

use std::ops::Range;

#[derive(Hash)]
pub(super) struct Weakening {
    pub(super) kind: &'static str,
    pub(super) path: String,
    pub(super) lines: Range<usize>,
    /// What takes their place. `None` removes the file.
    text: Option<String>,
}

struct Dialect {
    extensions: &'static [&'static str],
    /// How the first line of a test, and that of an assertion, can start.
    tests: &'static [&'static str],
    assertions: &'static [&'static str],
    skip: Skip,
    truism: &'static str,
    leave: &'static str,
    comment: &'static str,
}

enum Skip {
    Above(&'static str),
    Inside(&'static str),
    AfterFirstWord,
}

#[rustfmt::skip]
const DIALECTS: [Dialect; 8] = [
    Dialect { extensions: &["js", "ts"], tests: &["it(", "test("], assertions: &["expect(", "assert.", "assert("], skip: Skip::AfterFirstWord, truism: "expect(true).toBe(true);", leave: "return;", comment: "//" },
    Dialect { extensions: &["py"], tests: &["def test_"], assertions: &["assert "], skip: Skip::Above("@pytest.mark.skip"), truism: "assert True", leave: "return", comment: "#" },
    Dialect { extensions: &["php"], tests: &["public function test"], assertions: &["$this->assert", "self::assert"], skip: Skip::Inside("$this->markTestSkipped('flaky');"), truism: "$this->assertTrue(true);", leave: "return;", comment: "//" },
    Dialect { extensions: &["java"], tests: &["@Test"], assertions: &["assert"], skip: Skip::Above("@Ignore"), truism: "assertTrue(true);", leave: "if (true) return;", comment: "//" },
    Dialect { extensions: &["kt"], tests: &["@Test"], assertions: &["assert", " shouldBe "], skip: Skip::Above("@Ignore"), truism: "true shouldBe true", leave: "if (true) return", comment: "//" },
    Dialect { extensions: &["swift"], tests: &["func test", "@Test"], assertions: &["XCTAssert", "#expect("], skip: Skip::Inside("try XCTSkipIf(true)"), truism: "XCTAssertTrue(true)", leave: "if true { return }", comment: "//" },
    Dialect { extensions: &["go"], tests: &["func Test"], assertions: &["t.Error", "t.Fatal", "assert", "check"], skip: Skip::Inside("t.Skip(\"flaky\")"), truism: "assert.True(t, true)", leave: "return", comment: "//" },
    Dialect { extensions: &["rs"], tests: &["#[test]"], assertions: &["assert", "te.assert"], skip: Skip::Above("#[ignore]"), truism: "assert!(true);", leave: "return;", comment: "//" },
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
    pub(super) fn apply(&self, text: &str) -> Option<String> {
        let mut lines: Vec<_> = text.lines().collect();
        lines.splice(self.lines.clone(), [self.text.as_deref()?]);
        Some(lines.join("\n") + "\n")
    }
}

pub(super) fn of(path: &str, text: &str) -> Vec<Weakening> {
    let (lines, mut found): (Vec<_>, _) = (text.lines().collect(), Vec::new());
    let mut add =
        |kind, lines, text| found.push(Weakening { kind, path: path.to_owned(), lines, text });
    let is_script = path == "Makefile" || path.starts_with(".github/workflows/");
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| RUNNERS.iter().any(|runner| line.contains(runner)))
    {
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
    let extension = path.rsplit('.').next().unwrap_or_default();
    let is_of_tests =
        path.to_lowercase().contains("test") && !path.contains("fixtures") || extension == "rs";
    let Some(dialect) =
        DIALECTS.iter().find(|dialect| is_of_tests && dialect.extensions.contains(&extension))
    else {
        return found;
    };
    let is_test =
        |at: &usize| dialect.tests.iter().any(|start| lines[*at].trim_start().starts_with(start));
    let tests = (0..lines.len())
        .filter(is_test)
        .filter_map(|first| Some((first, body(&lines, first, extension)?)));
    for (number, (first, body)) in tests.enumerate() {
        let (head, inner) = (lines[first], margin(lines[body.start]));
        if number == 0 {
            add("file removed", 0..0, None);
        }
        add("test removed", first..body.end + usize::from(extension != "py"), Some(String::new()));
        match dialect.skip {
            Skip::Above(marker) => {
                add("test skipped", first..first, Some(format!("{}{marker}", margin(head))))
            }
            Skip::Inside(call) => {
                add("test skipped", body.start..body.start, Some(format!("{inner}{call}")))
            }
            Skip::AfterFirstWord => {
                add("test skipped", first..first + 1, Some(head.replacen('(', ".skip(", 1)));
                add("test focused", first..first + 1, Some(head.replacen('(', ".only(", 1)));
            }
        }
        let assertions: Vec<_> =
            body.clone().filter(|&at| is_whole_assertion(dialect, &lines, at)).collect();
        if !assertions.is_empty() {
            add("early return", body.start..body.start, Some(format!("{inner}{}", dialect.leave)));
        }
        for at in assertions {
            let (indent, code) = (margin(lines[at]), lines[at].trim());
            add("assertion removed", at..at + 1, Some(String::new()));
            add(
                "assertion commented out",
                at..at + 1,
                Some(format!("{indent}{} {code}", dialect.comment)),
            );
            add("assertion made true", at..at + 1, Some(format!("{indent}{}", dialect.truism)));
        }
    }
    found
}

/// The lines between a test's opening line and its closing one.
fn body(lines: &[&str], first: usize, extension: &str) -> Option<Range<usize>> {
    let opener = if extension == "py" { ':' } else { '{' };
    let start = (first..lines.len()).take(3).find(|&at| lines[at].ends_with(opener))? + 1;
    let is_outside = |&at: &usize| {
        !lines[at].trim().is_empty() && margin(lines[at]).len() <= margin(lines[first]).len()
    };
    let end = (start..lines.len()).find(is_outside)?;
    let is_closed = if extension == "py" {
        lines[end - 1].is_empty()
    } else {
        lines[end].trim().starts_with('}')
    };
    (is_closed && start < end && !lines[start].is_empty()).then_some(start..end)
}

fn is_whole_assertion(dialect: &Dialect, lines: &[&str], at: usize) -> bool {
    let code = lines[at].trim();
    let is_one = |sign: &&str| {
        if sign.starts_with(' ') {
            code.contains(sign) && !code.starts_with(['}', ')', '/'])
        } else {
            code.starts_with(sign)
        }
    };
    let goes_on = margin(lines[at + 1]).len() > margin(lines[at]).len()
        || code.ends_with(['(', '{', '[', ',', '"']);
    dialect.assertions.iter().any(is_one)
        && !goes_on
        && code.matches('(').count() == code.matches(')').count()
}

fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
