//! What is read from output alone.
#![allow(clippy::unwrap_used)]

use pota_results::{Evidence, Findings, Place};

fn read(exit_code: i32, output: &str) -> Findings {
    let evidence = Evidence {
        argv: vec!["runner".into(), "test".into()],
        exit_code: Some(exit_code),
        output: output.to_owned(),
        ..Evidence::default()
    };
    pota_results::read(&evidence, &Place::new("/home/dev/shop".into(), None))
}

fn found_none(output: &str) -> bool {
    read(0, output).no_tests_line.is_some()
}

#[test]
fn a_run_with_no_test_is_told_from_one_in_which_a_target_has_none() {
    for (none, some) in [
        (
            "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out",
            "test result: ok. 3 passed; 0 failed; 0 ignored",
        ),
        (
            "     Summary [   0.000s] 0 tests run: 0 passed, 4 skipped",
            "     Summary [   0.010s] 4 tests run: 4 passed, 0 skipped",
        ),
        (
            "\x1b[33m===== no tests ran in 0.01s =====\x1b[0m",
            "===== 2 passed, 1 skipped in 0.03s =====",
        ),
        ("2 skipped in 0.01s", "1 passed in 0.01s"),
        ("Ran 0 tests in 0.000s\n\nOK", "Ran 2 tests in 0.001s\n\nOK"),
        ("Ran 2 tests in 0.000s\n\nOK (skipped=2)", "Ran 2 tests in 0.000s\n\nOK (skipped=1)"),
        ("ok  \tshop/cart\t0.002s [no tests to run]", "ok  \tshop/tax\t0.002s"),
        ("?   \tshop\t[no test files]", "ok  \tshop/tax\t(cached)"),
        ("No tests found, exiting with code 0", "Tests:       1 skipped, 2 passed, 3 total"),
        ("Tests:       3 skipped, 3 total", "Tests:       3 passed, 3 total"),
        ("No test files found, exiting with code 0", "      Tests  2 passed (2)"),
        ("      Tests  2 skipped (2)", "      Tests  1 passed | 1 skipped (2)"),
        ("# tests 0\n# pass 0", "ℹ tests 2\r\nℹ pass 2\r\n"),
        ("===== 2 tests collected in 0.01s =====", "2 passed in 0.01s"),
        ("1/2 tests collected (1 deselected) in 0.01s", "1 passed, 1 deselected in 0.01s"),
        (
            r#"{"Time":"2026-01-02T03:04:05Z","Action":"output","Package":"m/b","Output":"ok  \tm/b\t0.002s [no tests to run]\n"}"#,
            r#"{"Time":"2026-01-02T03:04:05Z","Action":"output","Package":"m/a","Output":"ok  \tm/a\t(cached)\n"}"#,
        ),
        ("Tests: 1, Assertions: 0, Skipped: 1.", "Tests: 2, Assertions: 1, Skipped: 1."),
        ("No tests executed!", "OK (2 tests, 4 assertions)"),
        ("[INFO] No tests to run.", "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0"),
        ("> Task :test NO-SOURCE", "> Task :app:test"),
        (
            "\t Executed 0 tests, with 0 failures (0 unexpected) in 0.000 (0.001) seconds",
            "✔ Test run with 2 tests passed after 0.001 seconds.",
        ),
    ] {
        assert!(found_none(none), "{none}");
        for output in [some.to_owned(), format!("{none}\n{some}"), format!("{some}\n{none}")] {
            assert!(!found_none(&output), "{output}");
        }
    }
    assert!(!found_none("all good"));
}

#[test]
fn the_failing_tests_are_read_from_each_common_runner() {
    for (output, expected) in [
        (
            "FAILED t/test_a.py::test_x[a - b] - assert 1\n\x1b[31mERROR\x1b[0m t/test_b.py - KeyError\n\
             ERROR    root:app.py:3 boom",
            &["t/test_a.py::test_x[a - b]", "t/test_b.py"][..],
        ),
        (
            "FAIL: test_x (t.Cart.test_x)\r\nERROR: test_y (t.Cart) (n=1)\nFAILED (failures=1)\n\
             ERROR: no such file (or folder)",
            &["t.Cart.test_x", "test_y (t.Cart)"],
        ),
        (
            "FAIL src/a.test.js (5.1 s)\n  ● cart › adds\n  ● Console\nFAIL src/b.test.js\n  \
             ● Test suite failed to run\nFAIL src/a.test.js\n  ● cart › adds",
            &["cart › adds", "src/b.test.js"],
        ),
        (
            " FAIL  src/a.test.ts > cart > adds\n FAIL  src/b.test.ts [ src/b.test.ts ]",
            &["src/a.test.ts > cart > adds", "src/b.test.ts"],
        ),
        ("ok 1 - fine\n    not ok 2 - adds\nnot ok 3 - later # TODO", &["adds"]),
        ("✖ adds (1.2ms)\n✖ failing tests:\n✖ adds (1.2ms)\n✖ 3 problems (3 errors)", &["adds"]),
        (
            "test cart::adds ... FAILED\ntest cart::fine ... ok\ncart::tax --- FAILED\n\
             test result: FAILED. 1 passed\n   FAIL [   0.004s] shop cart::adds",
            &["cart::adds", "cart::tax"],
        ),
        (
            "--- FAIL: TestCart (0.00s)\n    --- FAIL: TestCart/adds (0.00s)\nFAIL\nFAIL\tshop\t0.002s",
            &["shop > TestCart", "shop > TestCart/adds"],
        ),
    ] {
        assert_eq!(read(1, output).failing_tests, expected, "{output}");
    }
}
