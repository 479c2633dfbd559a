//! Checks that prove nothing, by their command lines.

use pota_check::Hollow::{CannotFail, Masked, Piped};
use pota_check::hollow;

#[test]
fn a_command_whose_exit_code_says_nothing_is_hollow() {
    for argv in [&["true"][..], &["/bin/echo", "ok"], &["env", "A=1", "true"], &["node", "-e", "0"]]
    {
        assert_eq!(hollow(argv), Some(CannotFail), "{argv:?}");
    }
    for (script, expected) in [
        ("exit 0", Some(CannotFail)),
        ("echo a && echo b", Some(CannotFail)),
        ("bash -c true", Some(CannotFail)),
        ("./check | tail", Some(Piped)),
        ("cd app && npm test 2>&1 | grep -v warn", Some(Piped)),
        ("./check || true", Some(Masked)),
        ("./check || echo failed", Some(Masked)),
        ("./check; exit 0", Some(Masked)),
        ("pytest; rm -r out", Some(Masked)),
        ("./check &", Some(Masked)),
        ("./check && echo ok", None),
        ("set -o pipefail; ./check | tail", None),
        ("set -e; ./check; echo ok", None),
        ("./app | grep -q hello", None),
        ("./check || { echo no; exit 1; }", None),
        ("rm out || true; pytest", None),
        ("pytest; code=$?; rm out; exit $code", None),
        ("! grep -r secret src", None),
        ("./true", None),
    ] {
        assert_eq!(hollow(&["sh", "-c", script]), expected, "{script}");
    }
}

#[test]
fn reading_a_status_counts_only_if_it_reaches_the_exit_code() {
    for script in [
        r#"pytest; echo "exit: $?""#,
        r#"./check; echo "exit: $?""#,
        "pytest; code=$?; echo $code",
        "pytest; code=$?; exit 0",
        "pytest; echo $?; exit $?",
        "./check; echo done; exit $?",
        "pytest; echo done; code=$?; exit $code",
        "pytest; code=$?; ./lint; code=$?; exit $code",
        "./lint; code=$?; pytest; exit $code",
        "pytest || code=$?; echo $code",
        "pytest; [ $? -eq 0 ] && echo ok || echo failed",
        "pytest; if [ $? -ne 0 ]; then echo failed; fi",
        "pytest; code=$?; if [ $code -ne 0 ]; then echo failed; fi",
        "pytest | tail; exit $?",
        "pytest | tail; echo ${PIPESTATUS[0]}",
        "trap 'rm -f out' EXIT; pytest; echo done",
        "trap 'echo failed' ERR; pytest; echo done",
        "trap 'exit 0' EXIT; pytest",
        r#"sh -c 'pytest; echo $?'"#,
    ] {
        assert!(hollow(&["bash", "-c", script]).is_some(), "{script}");
    }
    for script in [
        "pytest; exit $?",
        "./check; exit",
        "pytest || exit $?; echo done",
        r#"pytest; code=$?; echo "exit: $code"; exit "$code""#,
        "cd app && pytest; code=$?; cd ..; exit $code",
        "pytest || code=$?; rm out; exit ${code:-0}",
        "code=0; pytest || code=1; ./lint || code=1; exit $code",
        "{ pytest; code=$?; }; rm out; exit $code",
        "pytest; a=$?; ./lint; b=$?; exit $((a + b))",
        "pytest; a=$?; b=$a; exit $b",
        "pytest; [ $? -eq 0 ]",
        "pytest; test $? -le 1",
        "pytest; code=$?; rm out; [ $code -eq 0 ]",
        "pytest; code=$?; [ $code -eq 0 ] || [ $code -eq 5 ]",
        "pytest; [ $? -eq 0 ] || exit 1; echo done",
        "pytest; if [ $? -ne 0 ]; then exit 1; fi; echo done",
        "pytest; if [ $? -ne 0 ]; then bad=1; fi; exit $bad",
        "pytest; case $? in 0|5) ;; *) exit 1;; esac",
        "pytest | tee log; exit ${PIPESTATUS[0]}",
        "pytest | tee log; code=${PIPESTATUS[0]}; rm log; exit $code",
        "(pytest; echo $? > code) | tee log; exit $(cat code)",
        "trap 'exit 1' ERR; pytest; echo done",
        "trap 'exit $code' EXIT; pytest; code=$?; echo done",
        "trap 'rm -f out' EXIT; pytest",
        r#"set -e; pytest; echo "exit: $?""#,
    ] {
        assert_eq!(hollow(&["bash", "-c", script]), None, "{script}");
    }
}
