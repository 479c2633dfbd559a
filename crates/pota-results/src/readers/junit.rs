//! Reads JUnit XML, in the dialects of Surefire, Gradle, pytest and the common reporters.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::place::Place;
use crate::test_result::{TestResult, TestStatus};
use crate::test_run::{Runner, TestRun};

const SUITE_NAME_LIMIT: usize = 300;

struct Suite {
    name: String,
    /// The failures and errors that its attributes count.
    stated_failures: usize,
    /// How many failed tests had been read when it started.
    failures_before: usize,
}

/// There is no run if the text is not such a report. One that breaks off gives a partial run.
pub(crate) fn read(xml: &str, place: &Place) -> Option<TestRun> {
    let mut run = TestRun::new(Runner::Junit);
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut suites: Vec<Suite> = Vec::new();
    let mut test: Option<TestResult> = None;
    let mut failure_count = 0;
    let mut is_report = false;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => match (tag.local_name().into_inner(), &mut test) {
                ("testsuites" | "testsuite", None) => {
                    is_report = true;
                    let count = |name| attribute(&tag, name).and_then(|text| text.parse().ok());
                    let name = attribute(&tag, "name").unwrap_or_default();
                    suites.push(Suite {
                        name: pota_text::clip(&name, SUITE_NAME_LIMIT),
                        stated_failures: count("failures").max(count("errors")).unwrap_or(0),
                        failures_before: failure_count,
                    });
                }
                ("testcase", None) => test = Some(test_in(&tag, suites.last(), place)),
                // An attempt that a later one made up for is a `flakyFailure`, which is passed over.
                ("failure" | "error", Some(test)) => {
                    test.status = TestStatus::Failed;
                    test.is_load_error |=
                        attribute(&tag, "message").is_some_and(|text| text == "collection failure");
                    failure_count += 1;
                }
                ("skipped", Some(test)) if test.status == TestStatus::Passed => {
                    test.status = TestStatus::Skipped;
                }
                ("failure" | "error", None) => run.has_other_failure = true,
                _ => {}
            },
            Ok(Event::End(tag)) => match tag.local_name().into_inner() {
                "testcase" => run.tests.extend(test.take().map(|test| TestResult {
                    is_load_error: test.is_load_error && test.status == TestStatus::Failed,
                    ..test
                })),
                "testsuites" | "testsuite" => {
                    let has_unlisted = |suite: &Suite| {
                        suite.stated_failures > failure_count - suite.failures_before
                    };
                    if suites.pop().as_ref().is_some_and(has_unlisted) {
                        run.mark_partial();
                    }
                }
                _ => {}
            },
            Ok(Event::Eof) => break,
            Ok(_) => {}
            Err(error) => {
                log::debug!("a report in JUnit XML breaks off: {error}");
                run.mark_partial();
                break;
            }
        }
    }
    if !suites.is_empty() {
        run.mark_partial();
    }
    is_report.then_some(run)
}

fn test_in(tag: &BytesStart, suite: Option<&Suite>, place: &Place) -> TestResult {
    let title = attribute(tag, "name").unwrap_or_default();
    let class = attribute(tag, "classname").filter(|class| !class.is_empty());
    let group = class.as_deref().or(suite.map(|suite| suite.name.as_str())).unwrap_or_default();
    // Parameters follow in brackets, and JUnit 5 puts the types of a method's in parentheses.
    let name = title.split('[').next().filter(|name| !name.is_empty()).unwrap_or(&title);
    let name = name.split_once('(').map(|(method, _)| method).filter(is_identifier).unwrap_or(name);
    TestResult {
        id: if group.is_empty() { title.clone() } else { format!("{group} > {title}") },
        name: name.to_owned(),
        file: attribute(tag, "file").and_then(|file| place.in_tree(&file)),
        status: TestStatus::Passed,
        // JUnit reports a class whose set-up failed under one of these names.
        is_load_error: matches!(title.as_str(), "initializationError" | "classMethod")
            || class.as_ref().is_some_and(|class| title.is_empty() || *class == title)
                && !title.contains(' '),
    }
}

fn is_identifier(text: &&str) -> bool {
    !text.is_empty() && !text.contains(' ')
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let found = attributes.with_checks(false).flatten().find(|own| own.key.into_inner() == name)?;
    // A value with an entity that is not known is still good as a name.
    let value = quick_xml::escape::unescape(&found.value).unwrap_or_else(|_| found.value.clone());
    Some(value.into_owned())
}
