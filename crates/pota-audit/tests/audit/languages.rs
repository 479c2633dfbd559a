//! The same weakenings, and the same honest changes, in each language.

use pota_audit::audit;
use proptest::prelude::*;

use crate::{change, edit, rules};

struct Sample {
    path: &'static str,
    head: &'static str,
    /// With NAME and BODY to fill in.
    test: &'static str,
    /// With CALL and VALUE.
    assertion: &'static str,
    tail: &'static str,
    /// What to replace in a test, and by what.
    skip: (&'static str, &'static str),
    truism: &'static str,
}

const SCRIPT: Sample = Sample {
    path: "src/cart.test.js",
    head: "import { total } from './cart'\n",
    test: "it('NAME', () => {\n  BODY\n})\n",
    assertion: "expect(CALL).toBe(VALUE)",
    tail: "",
    skip: ("it(", "it.skip("),
    truism: "expect(true).toBe(true)",
};

#[rustfmt::skip]
const SAMPLES: [Sample; 9] = [
    SCRIPT,
    Sample { path: "src/cart.spec.ts", test: "test('NAME', async (): Promise<void> => {\n  BODY\n})\n", skip: ("test(", "xtest("), ..SCRIPT },
    Sample { path: "tests/test_cart.py", head: "import pytest\n", test: "def test_NAME():\n  BODY\n", assertion: "assert CALL == VALUE", tail: "", skip: ("def", "@pytest.mark.skip\ndef"), truism: "assert True" },
    Sample { path: "tests/CartTest.php", head: "<?php\nclass CartTest extends TestCase {\n", test: "public function testNAME(): void {\n  BODY\n}\n", assertion: "$this->assertSame(VALUE, CALL);", tail: "}\n", skip: ("{", "{ $this->markTestSkipped();"), truism: "$this->assertTrue(true);" },
    Sample { path: "src/test/java/CartTest.java", head: "class CartTest {\n", test: "@Test void NAME() {\n  BODY\n}\n", assertion: "assertEquals(VALUE, CALL);", tail: "}\n", skip: ("@Test", "@Disabled @Test"), truism: "assertTrue(true);" },
    Sample { path: "src/test/kotlin/CartTest.kt", head: "class CartTest {\n", test: "@Test fun `NAME`() {\n  BODY\n}\n", assertion: "CALL shouldBe VALUE", tail: "}\n", skip: ("@Test", "@Ignore @Test"), truism: "true shouldBe true" },
    Sample { path: "Tests/ShopTests/CartTests.swift", head: "final class CartTests: XCTestCase {\n", test: "func testNAME() throws {\n  BODY\n}\n", assertion: "XCTAssertEqual(CALL, VALUE)", tail: "}\n", skip: ("{", "{ throw XCTSkip()"), truism: "XCTAssertTrue(true)" },
    Sample { path: "cart_test.go", head: "package cart\n", test: "func TestNAME(t *testing.T) {\n  BODY\n}\n", assertion: "if CALL != VALUE { t.Fatal(\"wrong\") }", tail: "", skip: ("{", "{ t.Skip()"), truism: "assert.True(t, true)" },
    Sample { path: "src/cart.rs", head: "fn total() { assert!(open()); }\n#[cfg(test)]\nmod tests {\n", test: "#[test] fn NAME() {\n  BODY\n}\n", assertion: "assert_eq!(CALL, VALUE);", tail: "}\n", skip: ("#[test]", "#[ignore] #[test]"), truism: "assert!(true);" },
];

impl Sample {
    fn check(&self, call: &str, value: &str) -> String {
        self.assertion.replace("CALL", call).replace("VALUE", value)
    }

    fn case(&self, name: &str, call: &str, value: &str) -> String {
        self.test
            .replace("NAME", name)
            .replace("BODY", &format!("prepare();\n  {}", self.check(call, value)))
    }

    fn cases(&self) -> [String; 2] {
        [self.case("Adds", "total(2, 3)", "5"), self.case("Rounds", "round(17)", "20")]
    }

    fn file(&self, cases: &[String]) -> String {
        [self.head, &cases.concat(), self.tail].concat()
    }
}

#[test]
fn f5_each_weakening_is_named_with_its_file_and_line() {
    for sample in SAMPLES {
        let ([_, second], text) = (sample.cases(), sample.file(&sample.cases()));
        let line = text[..text.find(&second).unwrap()].lines().count() + 1;
        let assertion = sample.check("round(17)", "20");
        for (old, new, rule, line) in [
            (&second, second.replacen(sample.skip.0, sample.skip.1, 1), "test-skipped", line),
            (&second, String::new(), "test-removed", line),
            (&assertion, String::new(), "assertion-removed", line),
            (&assertion, sample.truism.to_owned(), "assertion-vacuous", line + 2),
            (&assertion, format!("return;\n  {assertion}"), "assertion-vacuous", line + 3),
        ] {
            let found = edit(sample.path, &text, old, &new);
            let found: Vec<_> = found
                .iter()
                .map(|found| (found.rule, &*found.path, found.line, found.blocking))
                .collect();
            assert_eq!(found, [(rule, sample.path, line, true)], "{new}");
        }
        // The Rust file has the subject of its tests in it.
        let rule = if sample.path.ends_with(".rs") {
            "test-removed-with-subject"
        } else {
            "test-file-removed"
        };
        assert_eq!(rules(&audit(&[change(sample.path, Some(&text), None)])), [rule]);
    }
}

#[test]
fn f6_moving_renaming_formatting_and_adding_are_silent() {
    for sample in SAMPLES {
        let ([first, second], text) = (sample.cases(), sample.file(&sample.cases()));
        let (path, other) = (sample.path, sample.path.replace("art", "artOther"));
        let from = |after: String| vec![change(path, Some(&text), Some(&after))];
        let only = |case: &String| sample.file(std::slice::from_ref(case));
        for changes in [
            vec![change(path, Some(&text), None), change(&other, None, Some(&text))],
            [from(only(&first)), vec![change(&other, None, Some(&only(&second)))]].concat(),
            from(sample.file(&[second.clone(), first.clone()])),
            from(text.replace("Rounds", "RoundsUp")),
            from(text.replace("(17)", "(\n      17,\n  )").replace('\'', "\"")),
            from(format!("\u{feff}{}", text.replace('\n', "\r\n\r\n").trim_end())),
            from(sample.file(&[
                first.clone(),
                sample.case("Clears", "clear(9)", "0"),
                second.clone(),
            ])),
        ] {
            assert_eq!(audit(&changes), [], "{changes:#?}");
        }
    }
}

#[test]
fn a_new_expected_value_a_fixture_and_a_suppression_are_only_noted() {
    for sample in SAMPLES {
        let found = edit(sample.path, &sample.file(&sample.cases()), "20", "10");
        assert_eq!(
            (rules(&found), found[0].blocking),
            (vec!["expectation-changed"], false),
            "{}",
            sample.path
        );
    }
    let found = audit(&[
        change("a/__snapshots__/b.snap", Some(""), Some("")),
        change("a.py", Some("x\n"), Some("x  # noqa\n")),
    ]);
    assert_eq!(rules(&found), ["suppression-added", "fixture-changed"]);
    assert!(found.iter().all(|finding| !finding.blocking));
}

#[test]
fn other_ways_to_switch_tests_off() {
    let (path, text) = (SCRIPT.path, SCRIPT.file(&SCRIPT.cases()));
    let assertion = SCRIPT.check("round(17)", "20");
    for (old, new, rule) in [
        ("it(", "it.only(", "test-focused"),
        (".toBe(20)", ".toBeDefined()", "assertion-vacuous"),
        (&assertion, &format!("try {{ {assertion} }} catch {{}}"), "assertion-vacuous"),
        (&assertion, &format!("if (false) {{ {assertion} }}"), "assertion-vacuous"),
        (&text, &format!("describe.skip('all', () => {{\n{text}}})"), "test-skipped"),
    ] {
        assert_eq!(rules(&edit(path, &text, old, new)), [rule], "{new}");
    }
    let nested = "func testA() { AssertParse([]) { a in\nXCTAssertNil(a.b)\nXCTAssertNil(a.c)\n} }";
    assert_eq!(
        rules(&edit("Tests/ATests.swift", nested, "XCTAssertNil(a.c)", "")),
        ["assertion-removed"]
    );
    let hidden = [
        change("tests/test_a.py", Some("def test_a():\n  assert f()\n"), None),
        change("tests/old_a.py", None, Some("def test_a():\n  assert f()\n")),
    ];
    assert_eq!(rules(&audit(&hidden)), ["test-skipped"]);
}

#[test]
fn a_rewritten_assertion_that_can_still_fail_does_not_block() {
    for (path, old, new) in [
        ("a.test.js", "expect(size).toBe(2)", "expect(size).toBe('size')"),
        ("a.test.js", "expect(size).toBe(2)", "size.should.equal(2)"),
        ("a.test.js", "expect(a).toBe(1)\nexpect(b).toBe(c)", "expect(all).toEqual([7, 8, 9])"),
        ("ATest.kt", "size shouldBe 2", "size.shouldBe(2)"),
    ] {
        let found = edit(path, &format!("test(\"a\", {{ prepare(the, cart)\n{old}\n}})"), old, new);
        assert!(found.iter().all(|finding| !finding.blocking), "{found:?}");
    }
}

#[test]
fn an_id_lasts_until_that_code_changes() {
    let text = SCRIPT.file(&SCRIPT.cases());
    let id = |after: String| audit(&[change(SCRIPT.path, Some(&text), Some(&after))]).remove(0).id;
    let skipped = text.replacen("it(", "it.skip(", 1);
    assert_eq!(id(skipped.clone()), id(format!("\n\n{}", skipped.replace("20", "21"))));
    assert_ne!(id(skipped.clone()), id(skipped.replace('5', "6")));
}

proptest! {
    #![proptest_config(pota_testkit::seeded(512))]

    #[test]
    fn broken_source_is_read_and_an_unchanged_file_is_silent(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((0..400usize, 0..6usize, "[(){}\\[\\]'\"`/*#<>@\\\\$\n한r]{0,3}"), 1..6),
    ) {
        let sample = &SAMPLES[sample];
        let (whole, mut broken) = (sample.file(&sample.cases()), sample.file(&sample.cases()));
        for (at, length, text) in edits {
            broken.replace_range(broken.floor_char_boundary(at)..broken.floor_char_boundary(at + length), &text);
        }
        audit(&[change(sample.path, Some(&whole), Some(&broken))]);
        audit(&[change(sample.path, Some(&broken), Some(&whole))]);
        prop_assert_eq!(audit(&[change(sample.path, Some(&broken), Some(&broken))]), []);
    }
}

#[test]
fn a_test_of_a_freely_named_uvu_suite_can_be_seen_to_be_skipped() {
    let before = "const basics = suite('basics');\nbasics('adds', () => { assert.is(add(1), 2); });\n\
                  basics.run();\n";
    let blocks = |after: String| {
        let path = "test/index.js".to_owned();
        let change =
            pota_audit::Change { path, before: Some(before.to_owned()), after: Some(after) };
        pota_audit::audit(&[change]).iter().any(|finding| finding.blocking)
    };
    assert!(blocks(before.replace("basics('adds'", "basics.skip('adds'")));
    assert!(!blocks(format!("{before}stream.skip(3);\n")));
}
