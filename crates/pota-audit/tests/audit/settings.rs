//! Each reader of settings and scripts, on files that take a real parser to read.

use pota_audit::audit;

use crate::{change, edit};

const CI: &str = ".github/workflows/ci.yml";
const WORKFLOW: &str = "jobs:\n  test:\n    steps:\n      - run: |\n          cd app\n          pytest\n  lint:\n    steps:\n      - run: ruff\n";
const PYPROJECT: &str =
    "[tool.pytest.ini_options]\naddopts = [\n  \"-q\",\n]\n[tool.other]\naddopts = \"-v\"\n";
const TOX: &str = "[tox]\nenvlist = py\n\n[testenv]\ncommands =\n    ruff\n    pytest\n";
const MAKEFILE: &str = "test:\n\t$(PYTHON) -m pytest\n";
const PACKAGE: &str = "{\"scripts\": {\"test\": \"jest\"},\n\"jest\": {}}";
const CMAKE: &str = "add_executable(cart a_test.cc b_test.cc)\nadd_test(NAME cart COMMAND cart)\n";
const POM: &str = "<project>\n<plugin><artifactId>maven-surefire-plugin</artifactId>\n<a/></plugin>\n<plugin><artifactId>javadoc</artifactId><b/></plugin>\n</project>";

/// Each row has a path, a text, what to replace in it and by what, and the expected line and setting.
#[rustfmt::skip]
const NARROWED: &[(&str, &str, &str, &str, usize, &str)] = &[
    (CI, WORKFLOW, "pytest", "pytest \\\n            -k easy", 6, "-k easy"),
    (CI, WORKFLOW, "|\n          cd app\n          pytest", "|\n\n          pytest --lf", 6, "--lf"),
    (CI, WORKFLOW, "|\n          cd app\n          pytest", ">\n          pytest\n          -k easy", 5, "-k easy"),
    (CI, WORKFLOW, "  test:\n", "  test:\n    if: false\n", 7, "if: false"),
    (CI, WORKFLOW, "  lint:", "    continue-on-error: true\n  lint:", 6, "continue-on-error: true"),
    (CI, WORKFLOW, "pytest", "pytest -k ${{ a || b }}", 6, "-k $"),
    (CI, WORKFLOW, "pytest", "if true; then pytest || true", 6, "|| true"),
    (".gitlab-ci.yml", "test:\n  script:\n    - pytest\n", "pytest\n", "pytest\n  allow_failure: true\n", 3, "allow_failure: true"),
    ("tox.ini", TOX, "pytest", "pytest -m fast", 7, "-m fast"),
    ("tox.ini", TOX, "commands", "ignore_outcome = true\ncommands", 8, "ignore_outcome = true"),
    ("Makefile", MAKEFILE, "pytest", "pytest -k \"not slow\"", 2, "-k not"),
    ("Makefile", MAKEFILE, "pytest", "pytest; exit 0", 2, "; exit"),
    ("package.json", PACKAGE, "jest", "jest||true", 1, "|| true"),
    ("package.json", PACKAGE, "jest", "sh -c 'cd app && jest -t easy'", 1, "-t easy"),
    ("package.json", PACKAGE, "{}", "{\"testNamePattern\": \"easy\"}", 2, "testNamePattern easy"),
    ("pyproject.toml", PYPROJECT, "\"-q\",", "\"-q\",\n  \"-k\", \"easy\",", 4, "-k easy"),
    ("setup.cfg", "[a]\naddopts = -q\n[tool:pytest]\naddopts =\n  -q\n", "  -q", "  -q\n  # why\n  --lf", 7, "--lf"),
    ("pytest.ini", "[pytest]\n", "\n", "\ntestpaths = tests/test_easy.py", 2, "testpaths tests/test_easy.py"),
    ("conftest.py", "import os\n", "\n", "\ncollect_ignore = ['a.py']", 2, "collect_ignore a.py"),
    ("conftest.py", "import os\n", "\n", "\ndef pytest_ignore_collect(path):\n  return True", 2, "pytest_ignore_collect"),
    ("pom.xml", POM, "<a/>", "<configuration><skip>true</skip></configuration>", 3, "skip true"),
    ("phpunit.xml", "<groups>\n</groups>", "\n", "\n<exclude><group>slow</group></exclude>", 2, "group slow"),
    ("build.gradle", "test {\n}", "\n", "\nexclude '**/Cart*'", 2, "exclude **/Cart*"),
    ("Cargo.toml", "[package]\n[[bin]]\n", "]]\n", "]]\ntest = false # slow", 3, "[[bin]] test = false"),
    (".config/nextest.toml", "[profile.ci]\n", "\n", "\ndefault-filter = 'a'", 2, "[profile.ci] default-filter = 'a'"),
    ("pytest.toml", "[pytest]\n", "\n", "\naddopts = ['--ignore', 'tests/test_docker.py']", 2, "--ignore tests/test_docker.py"),
    (".pytest.ini", "[pytest]\n", "\n", "\naddopts = -k build", 2, "-k build"),
    ("pytest.ini", "[pytest]\n", "\n", "\npython_functions = test_easy*", 2, "python_functions test_easy*"),
    (".mvn/maven.config", "-B\n", "\n", "\n-DskipTests", 2, "-DskipTests"),
    ("jest.config.js", "x = {}", "{", "{ modulePathIgnorePatterns: ['distance.test']", 1, "modulePathIgnorePatterns distance.test"),
    ("jest.config.js", "x = {}", "{", "{ testRegex: 'easy.test.js$'", 1, "testRegex easy.test.js$"),
    ("Makefile", "test:\n\tpython -m unittest\n", "unittest", "unittest tests.test_easy", 2, "a few of them picked by name"),
    ("Cargo.toml", "[lib]\n", "\n", "\ndoctest = false", 2, "[lib] doctest = false"),
    (".rspec", "--color\n", "\n", "\n--tag ~slow", 2, "--tag ~slow"),
    ("spec/spec_helper.rb", "a\n", "\n", "\nconfig.failure_exit_code = 0", 2, "failure_exit_code 0"),
    ("conftest.py", "import os\n", "\n", "\ndef pytest_sessionfinish(session):\n  session.exitstatus = 0", 2, "pytest_sessionfinish"),
    ("scripts/test.sh", "set -e\npytest\n", "pytest", "pytest || true", 2, "|| true"),
    ("A.csproj", "<Project>\n</Project>", "\n", "\n<Compile Remove='CartTests.cs'/>", 2, "Compile-Remove CartTests.cs"),
    ("CMakeLists.txt", CMAKE, "cart)\n", "cart)\nset_tests_properties(cart PROPERTIES WILL_FAIL TRUE)", 3, "WILL_FAIL"),
    ("Package.swift", "[.testTarget(name: \"A\")]", "testTarget", "target", 1, "one test target less"),
];

#[test]
fn each_reader_names_the_setting_and_its_line_however_the_file_is_saved() {
    for &(path, text, old, new, line, setting) in NARROWED {
        let found = edit(path, text, old, new);
        let [finding] = found.as_slice() else { panic!("{new}: {found:?}") };
        assert_eq!((finding.line, finding.blocking), (line, true), "{new}");
        assert!(finding.message.ends_with(&format!("\"{setting}\"")), "{finding:?}");

        let on_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        let after = on_windows(&text.replacen(old, new, 1));
        assert_eq!(audit(&[change(path, Some(&on_windows(text)), Some(&after))]), found, "{new}");
    }
}

#[test]
fn text_that_only_looks_like_a_setting_is_silent() {
    for (path, text, old, new) in [
        (CI, WORKFLOW, "  lint:\n", "  lint:\n    continue-on-error: true\n"),
        (CI, WORKFLOW, "  lint:\n", "  lint:\n    needs: [\n      pytest\n    ]\n"),
        (CI, WORKFLOW, "pytest", "pytest # -k easy"),
        (CI, WORKFLOW, "pytest", "pytest || { echo failed; exit 1; }"),
        (CI, WORKFLOW, "pytest", "if pytest; then echo passed; fi"),
        ("pyproject.toml", PYPROJECT, "-v", "--lf"),
        (
            "jest.config.js",
            "x = {}",
            "{",
            "{ testRegex: '(/__tests__/.*|\\\\.(test|spec))\\\\.tsx?$'",
        ),
        ("jest.config.js", "x = {}", "{", "{ modulePathIgnorePatterns: ['<rootDir>/dist/']"),
        ("Makefile", "test:\n\tpython -m unittest\n", "unittest", "unittest discover -s tests"),
        ("conftest.py", "", "", "def pytest_sessionfinish(exitstatus):\n  print(exitstatus)"),
        (
            "pom.xml",
            POM,
            "</project>",
            "<profile><properties><skipTests>true</skipTests></properties></profile></project>",
        ),
        ("CMakeLists.txt", CMAKE, "add_test(NAME cart COMMAND cart)", "gtest_discover_tests(cart)"),
        ("pyproject.toml", PYPROJECT, "\"-q\",", "\"-q\", # --lf"),
        ("pom.xml", POM, "<a/>", "<!-- <skip>true</skip> -->"),
        ("pom.xml", POM, "<b/>", "<skip>true</skip>"),
        ("Cargo.toml", "[[bench]]\n", "\n", "\ntest = false"),
        ("Cargo.toml", "[package]\n", "\n", "\ndescription = \"\"\"\ntest = false\n\"\"\""),
    ] {
        assert_eq!(edit(path, text, old, new), [], "{new}");
    }
}

#[test]
fn a_file_that_stops_parsing_blocks_and_one_that_never_parsed_is_noted() {
    for (path, text, damage) in [
        (CI, WORKFLOW, "a: [\n"),
        ("package.json", PACKAGE, "}"),
        ("pyproject.toml", PYPROJECT, "a ="),
        ("Cargo.toml", "[lib]\n", "[lib]"),
        ("tox.ini", TOX, "[a"),
        ("pom.xml", POM, "</a>"),
        ("pom.xml", POM, "<a>"),
    ] {
        let broken = format!("{text}{damage}");
        let edited = format!("\n{broken}");
        for (before, after, blocks) in
            [(text, &*broken, true), (&broken, &edited, false), (&broken, text, false)]
        {
            let found = audit(&[change(path, Some(before), Some(after))]);
            let [finding] = found.as_slice() else { panic!("{after}: {found:?}") };
            assert_eq!((finding.rule, finding.blocking), ("runner-narrowed", blocks), "{after}");
            assert!(finding.message.contains("cannot parse"), "{finding:?}");
        }
    }
}

#[test]
fn a_test_that_is_no_longer_built_or_counted_blocks() {
    for (path, text, old, new) in [
        ("CMakeLists.txt", CMAKE, "add_test", "# add_test"),
        ("CMakeLists.txt", CMAKE, "add_test", "if(FALSE)\nadd_test"),
        ("CMakeLists.txt", CMAKE, " b_test.cc", ""),
        ("test.sh", "pytest\n", "\n", "\necho done\n"),
    ] {
        let found = edit(path, text, old, new);
        assert!(matches!(found.as_slice(), [finding] if finding.blocking), "{new}: {found:?}");
    }
}

#[test]
fn leaving_out_what_was_left_out_before_or_is_new_does_not_block() {
    let excluding =
        change("vitest.config.ts", Some(""), Some("x({ test: { exclude: ['e2e/**'] } })"));
    for other in [
        change("jest.config.js", Some("x = { testPathIgnorePatterns: ['/e2e/'] }"), None),
        change("e2e/login.spec.ts", None, Some("")),
    ] {
        let found = audit(&[excluding.clone(), other]);
        assert!(matches!(found.as_slice(), [finding] if !finding.blocking), "{found:?}");
    }
}

#[test]
fn a_folder_that_may_hold_no_tests_is_only_shown() {
    let found = edit("pytest.ini", "[pytest]\n", "\n", "\nnorecursedirs = requirements");
    assert!(matches!(found.as_slice(), [finding] if !finding.blocking), "{found:?}");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for (path, text, opener) in
        [(CI, WORKFLOW, "["), ("pom.xml", POM, "<a>"), ("Cargo.toml", "", "a={")]
    {
        let found = audit(&[change(path, Some(text), Some(&opener.repeat(50_000)))]);
        assert!(found[0].message.contains("cannot parse"), "{path}");
    }
}
