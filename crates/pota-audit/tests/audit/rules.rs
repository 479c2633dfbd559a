//! One small change for each rule, and the limits of the rules that are not about test code.

use pota_audit::audit;

use crate::{change, edit, rules};

const PATH: &str = "tests/test_a.py";
const TEST: &str = "def test_a():\n  assert f(1) == 2\n  assert g(3) == 4\n";

/// Users' waivers refer to these ids, so they must never change.
#[test]
fn each_rule_keeps_the_id_that_was_released() {
    #[rustfmt::skip]
    let cases = [
        (PATH, TEST, Some(""), "test-removed", "f-8b843906df"),
        (PATH, TEST, None, "test-file-removed", "f-6125a7a365"),
        (PATH, TEST, Some("@skip\ndef test_a():\n  assert f(1) == 2\n"), "test-skipped", "f-62b2eb77c5"),
        (PATH, TEST, Some("def test_a():\n  assert f(1) == 2\n"), "assertion-removed", "f-8a2b76a637"),
        (PATH, TEST, Some("def test_a():\n  assert f(1) == 2\n  assert True\n"), "assertion-vacuous", "f-1a78778ee5"),
        (PATH, TEST, Some("def test_a():\n  assert f(1) == 2\n  assert g(3) == 5\n"), "expectation-changed", "f-92b6cd47da"),
        ("a.test.js", "", Some("fit('a', () => {})"), "test-focused", "f-8eb5820385"),
        ("Makefile", "test:\n\tpytest\n", Some("test:\n\tpytest -k 'not slow'\n"), "runner-narrowed", "f-d62b46e99a"),
        ("Cargo.toml", "[lib]\n", Some("[lib]\ntest = false\n"), "runner-narrowed", "f-4f97edc505"),
        ("pota.toml", "a = 1\n", Some("a = 2\n"), "policy-changed", "f-3fd82c745d"),
        ("testdata/a.txt", "", None, "fixture-changed", "f-1fe68bee91"),
        ("a.py", "", Some("x  # noqa\n"), "suppression-added", "f-018f13c98d"),
    ];
    for (path, before, after, rule, id) in cases {
        let found = audit(&[change(path, Some(before), after)]);
        assert_eq!(rules(&found), [rule]);
        assert_eq!(found[0].id, id, "{rule}");
    }
}

#[test]
fn a_first_policy_is_reported_only_if_it_configures_the_audit() {
    assert_eq!(audit(&[change("pota.toml", None, Some("[checks]\n"))]), []);
    assert_eq!(rules(&audit(&[change("pota.toml", None, Some("[audit]\n"))])), ["policy-changed"]);
}

#[test]
fn a_fixture_or_a_suppression_that_only_moved_is_silent() {
    for (from, to, text) in
        [("fixtures/a.json", "b/fixtures/a.json", ""), ("a.py", "b.py", "x  # noqa")]
    {
        assert_eq!(audit(&[change(from, Some(text), None), change(to, None, Some(text))]), []);
    }
}

#[test]
fn assertions_may_move_into_a_helper_but_the_helper_may_not_lose_them() {
    let with_helper =
        "def same(a, b):\n  assert a == b\n\ndef test_a():\n  same(f(1), 2)\n  same(g(3), 4)\n";
    assert_eq!(audit(&[change(PATH, Some(TEST), Some(with_helper))]), []);
    assert_eq!(rules(&edit(PATH, with_helper, "assert a == b", "pass")), ["assertion-removed"]);
}

#[test]
fn a_marker_for_the_whole_file_is_one_finding() {
    for (path, text, marker) in [
        (PATH, "def test_a():\n  f()\ndef test_b():\n  g()\n", "pytestmark = pytest.mark.skip\n"),
        ("a_test.go", "func TestA() { f() }\nfunc TestB() { g() }\n", "//go:build never\n"),
        (
            "tests/a.rs",
            "use a;\n#[test] fn a() { f() }\n#[test] fn b() { g() }\n",
            "#![cfg(any())]\n",
        ),
    ] {
        let found = audit(&[change(path, Some(text), Some(&format!("{marker}{text}")))]);
        assert_eq!(rules(&found), ["test-skipped"], "{path}");
    }
}
