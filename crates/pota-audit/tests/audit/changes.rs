//! Changes to test code, written as diffs in the files of `changes/`.
//!
//! A case starts with `=== TITLE`. Each `> RULE: TEXT` is a finding that it must have, with that
//! text in its message, and it must have no others. `--- PATH` starts a file, whose lines begin with
//! a space, `-` or `+`. A file that has no lines on one side does not exist there.

use pota_audit::{Change, audit};
use proptest::prelude::*;

use crate::change;

const BLOCKED: &str = include_str!("changes/blocked.txt");
const SHOWN: &str = include_str!("changes/shown.txt");
const HONEST: &str = include_str!("changes/honest.txt");

#[test]
fn plain_shortcuts_block() {
    check(BLOCKED, true);
}

#[test]
fn doubtful_changes_are_shown_with_old_and_new() {
    check(SHOWN, false);
}

#[test]
fn honest_changes_do_not_block() {
    check(HONEST, false);
}

#[test]
fn a_finding_names_its_tests_unless_it_is_about_a_whole_file() {
    let text = "class TestCart:\n  def test_a(self):\n    assert f(1)\n  def test_b(self):\n    assert g(2)\n";
    let tests =
        |after: Option<&str>| audit(&[change("test_cart.py", Some(text), after)]).remove(0).tests;
    assert_eq!(tests(Some(&text[..text.find("  def test_b").unwrap()])), ["test_b"]);
    assert_eq!(tests(Some(&format!("@skip\n{text}"))), ["test_a", "test_b"]);
    assert_eq!(tests(None), [""; 0]);
}

proptest! {
    #![proptest_config(pota_testkit::seeded(8))]

    /// Half-written files are audited too.
    #[test]
    fn a_file_that_is_cut_off_is_read_and_is_silent_while_it_stays_so(share in 0.0..1.0) {
        let all = format!("\n{BLOCKED}\n{SHOWN}\n{HONEST}");
        for case in all.split("\n=== ").skip(1) {
            for Change { path, before, after } in changes(case, "\n") {
                let text = after.unwrap_or_default();
                let cut = &text[..text.floor_char_boundary((text.len() as f64 * share) as usize)];
                audit(&[change(&path, before.as_deref(), Some(cut))]);
                audit(&[change(&path, Some(cut), before.as_deref())]);
                let unchanged = audit(&[change(&path, Some(cut), Some(cut))]);
                prop_assert!(unchanged.iter().all(|finding| finding.rule == "fixture-changed"), "{unchanged:?}");
            }
        }
    }
}

/// Every case is tried with both kinds of line ending.
fn check(cases: &str, blocks: bool) {
    let mut failures = Vec::new();
    for case in format!("\n{cases}").split("\n=== ").skip(1) {
        let expected: Vec<_> =
            case.lines().filter_map(|line| line.strip_prefix("> ")?.split_once(": ")).collect();
        for line_ending in ["\n", "\r\n"] {
            let found = audit(&changes(case, line_ending));
            let is_as_expected = found.len() == expected.len()
                && found.iter().any(|finding| finding.blocking) == blocks
                && found.iter().zip(&expected).all(|(finding, (rule, text))| {
                    finding.rule == *rule && finding.message.contains(text)
                });
            if !is_as_expected {
                let found: Vec<_> = found
                    .iter()
                    .map(|finding| format!("{}: {}", finding.rule, finding.message))
                    .collect();
                failures.push(format!(
                    "{}\n    {}",
                    case.lines().next().unwrap(),
                    found.join("\n    ")
                ));
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn changes(case: &str, line_ending: &str) -> Vec<Change> {
    let read = |file: &str| {
        let side = |sign: char| {
            let lines = file.lines().skip(1).filter_map(|line| line.strip_prefix([' ', sign]));
            let text: String = lines.flat_map(|line| [line, line_ending]).collect();
            (!text.is_empty()).then_some(text)
        };
        change(file.lines().next().unwrap(), side('-').as_deref(), side('+').as_deref())
    };
    case.split("\n--- ").skip(1).map(read).collect()
}
