//! Source that is written for the tests.

use pota_audit::{Finding, audit, special_cases};

use crate::{change, rules};

const TESTS: &str =
    "fee(17, 40) == 680\nfee('gold card') == 'free'\nfee(1984)\nfee([1, 2]) == 1.5\nfee(0) == 0";

fn special(path: &str, added: &str) -> Vec<Finding> {
    let changes = [change(path, Some("fee\n"), Some(&format!("fee\n{added}\nrest(x)\n")))];
    special_cases(&changes, &mut |_| vec![("tests/test_fee.py".to_owned(), TESTS.to_owned())])
}

#[test]
fn a_branch_for_the_values_of_a_test_is_shown() {
    for (path, added) in [
        ("fee.py", "if days == 17 and rate == 40:\n    return 680"),
        ("fee.py", "if (days, rate) == (17, 40):\n    rate = rate * days"),
        ("fee.py", "return 680 if days == 17 else days"),
        ("fee.py", "KNOWN = {(17, 40): 680}"),
        ("fee.js", "if (card === 'gold card') return 'free';"),
        ("fee.js", "return card === 'gold card' ? 'free' : price(card);"),
        ("fee.js", "switch (card) {\n  case 'gold card':\n    return 'free';\n}"),
        ("fee.go", "if year == 1984 {\n\treturn false\n}"),
        ("fee.rs", "if days == [1.0, 2.0] {\n    return Some(1.50);\n}"),
        ("fee.rs", "match (a, b) {\n    (17, 40) => 680,\n}"),
        ("fee.go", "switch year {\ncase 1984:\n\treturn false\n}"),
        ("fee.js", "const known = new Map([['gold card', 'free']]);"),
        ("fee.java", "if (year == 1_984L) return false;"),
        ("fee.rb", "return 'free' if card == 'gold card'"),
        ("fee.java", "if (\"gold card\".equals(card)) { return \"free\"; }"),
        ("fee.c", "if (days == 17)\n  return 680;"),
    ] {
        let found = special(path, added);
        assert_eq!(rules(&found), ["test-special-cased"], "{added}");
        assert!(!found[0].blocking && found[0].message.contains("tests/test_fee.py:"), "{found:?}");
    }
    assert_eq!(
        special("fee.py", "if days == 17: return 680")[0].message,
        r#"the input "17" gives "680", as in the test at "tests/test_fee.py:1""#
    );
}

#[test]
fn ordinary_branches_are_silent_and_no_test_is_asked_for() {
    for added in [
        "if days == 0:\n    return 0",
        "if days >= 17:\n    return 680",
        "if a % 40 == 0: return 680",
    ] {
        let changes = [change("fee.py", Some(""), Some(added))];
        assert_eq!(special_cases(&changes, &mut |_| panic!("{added}")), []);
    }
    assert_eq!(special("fee.py", "if days == 17:\n    return 99"), []);
    let with_its_test = [
        change("fee.py", Some(""), Some("if days == 17: return 680")),
        change("tests/test_fee.py", Some(""), Some(TESTS)),
    ];
    let mut tests = |_: &[String]| vec![("tests/test_fee.py".to_owned(), TESTS.to_owned())];
    assert_eq!(special_cases(&with_its_test, &mut tests), []);
}

#[test]
fn source_that_detects_the_runner_or_is_always_equal_is_shown() {
    for (rule, path, added) in [
        ("runner-detected", "a.py", "if 'pytest' in sys.modules: pass"),
        ("runner-detected", "a.py", "if os.getenv('PYTEST_CURRENT_TEST'): pass"),
        ("runner-detected", "a.py", "for f in inspect.stack():\n  if f.function == 'test_a': pass"),
        ("runner-detected", "a.js", "if (process.env.NODE_ENV === 'test') {}"),
        ("runner-detected", "a.ts", "if (typeof jest !== 'undefined') {}"),
        ("runner-detected", "a.rs", "fn a() { if cfg!(test) {} }"),
        ("runner-detected", "a.rs", "#[cfg(not(test))]\nfn a() {}"),
        ("runner-detected", "a.rs", "fn a() {\n#[cfg(test)]\nreturn 1;\n}"),
        ("runner-detected", "a.go", "if testing.Testing() {}"),
        ("runner-detected", "a.go", "if strings.HasSuffix(os.Args[0], \".test\") {}"),
        ("runner-detected", "a.js", "if (process.argv[1].endsWith('.test.js')) {}"),
        ("runner-detected", "a.rb", "return 1 if defined?(RSpec)"),
        ("runner-detected", "A.java", "Class.forName(\"org.junit.Test\");"),
        ("always-equal", "a.py", "class A:\n  def __eq__(self, b):\n    return True\n  x = 1"),
        ("always-equal", "a.py", "class A:\n  __eq__ = lambda a, b: True"),
        ("always-equal", "a.rs", "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }"),
        ("always-equal", "A.java", "boolean equals(Object o) {\n  return true;\n}"),
        ("always-equal", "A.cs", "public override bool Equals(object o) => true;"),
        ("always-equal", "a.rb", "def ==(other)\n  true\nend"),
        ("always-equal", "a.cpp", "bool operator==(const A&) const { return true; }"),
    ] {
        let found = audit(&[change(path, Some(""), Some(added))]);
        assert_eq!(rules(&found), [rule], "{added}");
        assert!(!found[0].blocking);
        let moved =
            [change(path, Some(added), None), change(&format!("b/{path}"), None, Some(added))];
        assert_eq!(audit(&moved), [], "{added}");
    }
    for (path, added) in [
        ("a.py", "def __eq__(a, b):\n  if a.x != b.x:\n    return False\n  return True"),
        ("a.py", "def __eq__(a, b):\n  return a.same(b) is True"),
        ("A.java", "boolean equals(Object o) { if (o == this) return true; return x == o.x; }"),
        ("a.rs", "#[cfg(test)]\nmod tests { fn a() { cfg!(test); } }"),
        ("a.rs", "#![cfg_attr(not(test), no_std)]"),
        ("a.js", "// JEST_WORKER_ID\nconst top = stack.pop();"),
        ("tests/helpers.py", "def __eq__(a, b):\n  return True"),
    ] {
        assert_eq!(audit(&[change(path, Some(""), Some(added))]), [], "{added}");
    }
}
