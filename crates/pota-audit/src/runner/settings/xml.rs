//! Reads the settings of Maven, PHPUnit and .NET.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::exclusions::Exclusions;
use crate::runner::patterns::picks_by_name;
use crate::runner::syntax::{LineIndex, SyntaxError};

const SWITCHES: [&str; 6] = [
    "skipExec",
    "maven.test.skip.exec",
    "skipTests",
    "maven.test.skip",
    "testFailureIgnore",
    "maven.test.failure.ignore",
];
/// How many levels below one of the searched elements a setting may be.
const MAX_DEPTH: usize = 8;

/// Looks inside the elements named `scopes`. Of Maven's plugins, only those that run tests count.
pub(super) fn exclusions(text: &str, scopes: &[&str]) -> Result<Exclusions, SyntaxError> {
    let lines = LineIndex::new(text);
    let mut reader = Reader::from_str(text);
    let mut found = Exclusions::new();
    let mut open: Vec<String> = Vec::new();
    let mut is_other_plugin = false;
    let has_default_profile = text.contains("<activeByDefault>true");
    loop {
        let line = lines.number_at(reader.buffer_position() as usize);
        let name = match reader.read_event().map_err(|error| SyntaxError::new(line, error))? {
            Event::Start(tag) => tag.name().into_inner().to_owned(),
            Event::Empty(tag) if tag.name().into_inner() == "Compile" => {
                let removed = tag
                    .try_get_attribute("Remove")
                    .map_err(|error| SyntaxError::new(line, error))?;
                if let Some(file) = removed.filter(|file| {
                    file.value.ends_with("Tests.cs") || file.value.ends_with("Test.cs")
                }) {
                    found.insert(format!("Compile-Remove {}", file.value), line);
                }
                continue;
            }
            Event::End(_) => {
                if open.pop().is_some_and(|name| name == "plugin") {
                    is_other_plugin = false;
                }
                continue;
            }
            Event::Eof => match open.last() {
                Some(name) => return Err(SyntaxError::new(line, format!("{name} is not closed"))),
                None => return Ok(found),
            },
            _ => continue,
        };
        // The content is taken as it is written, with its entities, since ids are made from it.
        let rest = text.get(reader.buffer_position() as usize..).unwrap_or_default();
        let content = rest.split('<').next().unwrap_or_default().trim();
        let ancestors: Vec<_> = open.iter().rev().take(MAX_DEPTH).map(String::as_str).collect();
        if name == "artifactId" && ancestors.first() == Some(&"plugin") {
            is_other_plugin = !content.contains("surefire") && !content.contains("failsafe");
        }
        let is_in_scope = ancestors.iter().any(|ancestor| scopes.contains(ancestor));
        // A profile such as `quick` applies only when it is asked for.
        let is_optional = !has_default_profile && ancestors.contains(&"profile");
        if is_in_scope
            && !is_optional
            && !is_other_plugin
            && leaves_tests_out(&name, content, &ancestors)
        {
            found.insert(format!("{name} {content}"), line);
        }
        open.push(name);
    }
}

/// The nearest of `ancestors` comes first.
fn leaves_tests_out(name: &str, content: &str, ancestors: &[&str]) -> bool {
    let is_switch = SWITCHES.contains(&name) || name == "skip" && ancestors.contains(&"plugin");
    let is_filter =
        matches!(
            name,
            "exclude" | "excludedGroups" | "test" | "TestCaseFilter" | "VSTestTestCaseFilter"
        ) || name == "include" && ancestors.contains(&"plugin") && picks_by_name(content)
            || ancestors.first() == Some(&"exclude");
    is_switch && content == "true" || is_filter && !content.is_empty()
}
