//! Reads what real tools left behind. `examples/capture.rs` makes the files of `fixtures/results/`.
#![allow(clippy::unwrap_used)]

use std::collections::HashSet;
use std::fmt::Write;

use pota_results::{Evidence, Findings, Place};
use pota_testkit::{assert_generated, workspace};

const ROOT: &str = "/home/dev/shop";

fn fixtures() -> Vec<(String, String)> {
    let mut found = Vec::new();
    for entry in workspace().join("fixtures/results").read_dir_utf8().unwrap() {
        let path = entry.unwrap().into_path();
        if path.extension() == Some("run") {
            let name = path.file_stem().unwrap().to_owned();
            found.push((name, std::fs::read_to_string(path).unwrap()));
        }
    }
    found.sort();
    assert!(found.len() > 10);
    found
}

fn evidence_in(fixture: &str) -> Evidence {
    let mut evidence = Evidence::default();
    for section in fixture.split("@@@ ").skip(1) {
        let (kind, text) = section.split_once('\n').unwrap_or_default();
        match kind {
            "command" => evidence.argv = vec![text.trim().to_owned()],
            "exit" => evidence.exit_code = text.trim().parse().ok(),
            "named report" => evidence.is_report_named = true,
            "verbose go" => evidence.is_go_verbose = true,
            "several modules" => evidence.has_several_modules = true,
            "record" => evidence.records.push(text.to_owned()),
            "report" => evidence.reports.push(text.to_owned()),
            _ => evidence.output += text,
        }
    }
    evidence
}

fn read(evidence: &Evidence, root: &str) -> Findings {
    pota_results::read(evidence, &Place::new(root.into(), None))
}

fn describe(findings: &Findings) -> String {
    let mut text = String::new();
    if let Some(results) = &findings.tests {
        text += if results.is_complete { "  complete\n" } else { "  incomplete\n" };
        for test in &results.tests {
            let kind = if test.is_load_error { " to load" } else { "" };
            let file = test.file.as_deref().unwrap_or("-");
            writeln!(text, "  {:?}{kind}: {} | {} | {file}", test.status, test.id, test.name)
                .unwrap();
        }
    }
    let no_tests = findings.no_tests_line.iter().map(|line| ("no tests", line));
    let failure = findings.failure_summary.iter().map(|line| ("failure", line));
    let diagnostics = findings.diagnostics.iter().flatten().map(|line| ("diagnostic", line));
    for (kind, line) in no_tests.chain(failure).chain(diagnostics) {
        writeln!(text, "  {kind}: {line}").unwrap();
    }
    if findings.has_other_failure {
        text += "  other failure\n";
    }
    text
}

#[test]
fn each_real_run_is_read_as_expected() {
    let mut text = String::new();
    for (name, fixture) in fixtures() {
        let evidence = evidence_in(&fixture);
        let findings = describe(&read(&evidence, ROOT));
        write!(text, "{name}, exit {}\n{findings}", evidence.exit_code.unwrap()).unwrap();
    }
    assert_generated("fixtures/results/expected.txt", &text);
}

#[test]
fn another_root_and_other_line_ends_and_colours_give_the_same_findings() {
    for (name, fixture) in fixtures() {
        let mut moved = evidence_in(&fixture.replace(ROOT, "/srv/other copy"));
        moved.output = moved.output.replace('\n', "\r\n");
        if !name.contains("json") {
            moved.output = moved.output.replace("\r\n", "\x1b[0m\r\n\x1b[31m");
        }
        assert_eq!(read(&moved, "/srv/other copy"), read(&evidence_in(&fixture), ROOT), "{name}");
    }
}

/// `MUTATIONS=1000000` makes a long run of this test.
#[test]
fn no_mutation_of_a_real_run_panics_or_gives_an_id_twice() {
    let rounds = std::env::var("MUTATIONS").map_or(1000, |count| count.parse().unwrap());
    let fixtures = fixtures();
    let pieces =
        ["\n", " ", "é", "18446744073709551615", "0", ":", "(", "[", " #2", "\t", "\x1b[", "/.."];
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |limit: usize| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state % limit.max(1) as u64) as usize
    };
    for _ in 0..rounds {
        let mut text = fixtures[below(fixtures.len())].1.clone();
        for _ in 0..=below(12) {
            let other = &fixtures[below(fixtures.len())].1;
            let start = text.floor_char_boundary(below(text.len()));
            let length = [0, 1, 8, 200][below(4)];
            let end = text.floor_char_boundary(start + length);
            let from = other.floor_char_boundary(below(other.len()));
            let borrowed = &other[from..other.floor_char_boundary(from + below(400))];
            text.replace_range(start..end, ["", borrowed, pieces[below(pieces.len())]][below(3)]);
        }
        let mut evidence = evidence_in(&text);
        evidence.exit_code = [Some(0), Some(1), None][below(3)];
        let tests = read(&evidence, ROOT).tests.map(|results| results.tests).unwrap_or_default();
        let ids: HashSet<_> = tests.iter().map(|test| &test.id).collect();
        assert_eq!(ids.len(), tests.len(), "{text}");
    }
}
