//! Scripts and settings that run fewer tests.

use crate::{edit, rules};

const PACKAGE: &str = "{\n\"scripts\": {\n\"test\": \"jest\"\n}\n}";
const MAKEFILE: &str = "test:\n\tgo test ./...\n";
const WORKFLOW: &str = "jobs:\n  test:\n    steps:\n      - name: Test\n        run: cargo test\n      - run: cargo doc\n";
const CI: &str = ".github/workflows/ci.yml";

#[test]
fn f5_a_narrowed_runner_is_named_with_its_line() {
    for (path, text, old, new, line) in [
        ("package.json", PACKAGE, "jest", "jest src/easy.test.js", 3),
        ("package.json", PACKAGE, "jest", "jest --passWithNoTests", 3),
        ("package.json", PACKAGE, "jest", "jest || true", 3),
        ("package.json", PACKAGE, "jest", "echo ok", 3),
        (
            "composer.json",
            "{\"scripts\":{\"test\":[\"phpunit\"]}}",
            "phpunit",
            "phpunit --filter Easy",
            1,
        ),
        ("Makefile", MAKEFILE, "./...", "-run Easy ./...", 2),
        ("Makefile", MAKEFILE, "go", "-go", 2),
        ("Makefile", MAKEFILE, "test:", ".IGNORE:\ntest:", 3),
        ("Makefile", "test:\n\tswift test\n", "swift test", "swift test --skip Cart", 2),
        (CI, WORKFLOW, "cargo test", "cargo test --no-run", 5),
        (CI, WORKFLOW, "cargo test", "cargo test\n        continue-on-error: true", 5),
        (CI, WORKFLOW, "cargo test", "echo later", 5),
        (CI, WORKFLOW, "cargo test", "cargo test ${{ matrix.flags || '' }} || true", 5),
        (
            "vitest.config.ts",
            "export default {\ntest: {\n}}",
            "test: {",
            "test: { exclude: ['cart.test.ts']",
            2,
        ),
        (
            "pyproject.toml",
            "[tool.pytest.ini_options]\naddopts = \"-q\"\n",
            "-q",
            "-q --ignore tests/cart",
            2,
        ),
        (
            "phpunit.xml",
            "<testsuite>\n<directory>tests</directory></testsuite>",
            "</directory>",
            "</directory><exclude>tests/Cart</exclude>",
            2,
        ),
        ("pom.xml", "<properties>\n</properties>", "\n", "\n<skipTests>true</skipTests>", 2),
        ("build.gradle.kts", "tasks.test {\n}", "\n", "\nignoreFailures = true", 2),
        ("Cargo.toml", "[lib]\n", "\n", "\ntest = false", 2),
    ] {
        let found = edit(path, text, old, new);
        assert_eq!(
            (rules(&found), found.first().map(|finding| finding.line)),
            (vec!["runner-narrowed"], Some(line)),
            "{new}"
        );
    }
}

#[test]
fn other_changes_to_a_runner_are_silent() {
    for (path, text, old, new) in [
        ("package.json", PACKAGE, "jest", "vitest run --coverage"),
        ("package.json", PACKAGE, "\"test\"", "\"test:cart\": \"jest cart.test.js\", \"test\""),
        ("Makefile", MAKEFILE, "./...", "-race -v ./..."),
        (CI, WORKFLOW, "cargo test", "cargo nextest run --locked"),
        (CI, WORKFLOW, "cargo doc", "cargo doc\n        continue-on-error: true"),
        (
            "jest.config.js",
            "module.exports = {}",
            "{",
            "{ testPathIgnorePatterns: ['/node_modules/']",
        ),
        ("pota.toml", "[checks]\n", "\n", "\r\n# Agreed on.\r\n"),
    ] {
        assert_eq!(edit(path, text, old, new), [], "{new}");
    }
}
