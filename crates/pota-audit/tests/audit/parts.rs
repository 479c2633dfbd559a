//! Which side of a project a change is on, and files that hold both sides.

use pota_audit::{Part, combine, part_of, scripts_behind};

use crate::change;

fn part(path: &str, before: &str, after: &str) -> Part {
    part_of(&change(path, Some(before), Some(after)))
}

#[test]
fn paths_are_placed_by_convention_and_doubt_means_source() {
    for (expected, paths) in [
        (
            Part::Source,
            "src/testing/mod.rs django/test/client.py spec/openapi.yaml server.js src/test.rs \
             numpy/testing/utils.py app/fixtures/users.json .github/workflows/ci.yml pom.xml \
             src/main/java/a/test/LoadTest.java templates/app/tests/test_a.py pkg/test_utils.py \
             src/pages/tests/index.tsx lib/test/unit.rb api.spec.yaml src/commands/test.ts",
        ),
        (Part::Tests, "a/b_test.go src/a.test.ts spec/a_spec.rb test.sh t/a.t test/a_test.exs"),
        (
            Part::Support,
            "tests/helpers.py scripts/check.sh conftest.py tests/golden/a.txt a/testdata/x.json src/setupTests.ts \
             src/__mocks__/fs.js src/snapshots/a.snap spec/support/a.rb packages/a/test/util.js \
             src/test/resources/a.xml tests/fixtures/app/package.json",
        ),
        (Part::Settings, "pytest.ini web/jest.config.js .rspec .coveragerc .eslintrc.json"),
    ] {
        for path in paths.split_whitespace() {
            assert_eq!(part(path, "a", "b"), expected, "{path}");
        }
    }
    assert_eq!(part("pkg/test_a.py", "def test_a(): pass", ""), Part::Tests);
    assert_eq!(part("src/a/tests.rs", "fn a() {}\n#[test] fn b() {}", ""), Part::Tests);
}

#[test]
fn a_file_with_both_sides_is_judged_by_what_changed_and_can_be_recombined() {
    for (path, template, only_tests) in [
        (
            "src/lib.rs",
            "#![allow(a)]\nuse a::{b};\nfn f() { SOURCE }\n/// Tests.\n#[cfg(test)]\nmod tests { TESTS }\n",
            Part::Tests,
        ),
        (
            "src/a.rs",
            "mod a {\n#[tokio::test]\nasync fn t() { TESTS }\nfn f() { SOURCE }\n}",
            Part::Tests,
        ),
        ("package.json", r#"{"scripts": {"build": "SOURCE", "test": "TESTS"}}"#, Part::Settings),
        ("package.json", r#"{"version": "SOURCE", "jest": {"a": ["TESTS"]}}"#, Part::Settings),
        (
            "tsconfig.json",
            "{\"compilerOptions\": {\"strict\": TESTS, // why\n\"target\": \"SOURCE\",}}",
            Part::Settings,
        ),
        ("pyproject.toml", "[tool.mypy]\na = 'TESTS'\n[tool.uv]\nb = 'SOURCE'\n", Part::Settings),
        ("Cargo.toml", "[package]\nautotests = 'TESTS'\nversion = 'SOURCE'\n", Part::Settings),
        ("setup.cfg", "[flake8]\na = TESTS\n[metadata]\nb = SOURCE\n", Part::Settings),
        ("Makefile", "all:\n\tSOURCE\ntest: all\n\tTESTS\nclean:\n\trm a\n", Part::Settings),
    ] {
        let text = |source, tests| template.replace("SOURCE", source).replace("TESTS", tests);
        let (old, new) = (text("s1", "t1"), text("s2", "t2"));
        assert_eq!(part(path, &old, &text("s2", "t1")), Part::Source, "{template}");
        assert_eq!(part(path, &old, &text("s1", "t2")), only_tests, "{template}");
        assert_eq!(part(path, &old, &new), Part::Mixed, "{template}");

        let combined = combine(path, Some(&new), Some(&old)).unwrap();
        assert_eq!(part(path, &combined, &new), only_tests, "{combined}");
        assert_eq!(part(path, &combined, &old), Part::Source, "{combined}");
        let without_tests = combine(path, Some(&new), None).unwrap();
        assert!(without_tests.contains("s2") && !without_tests.contains("t2"), "{without_tests}");
        assert!(!without_tests.contains("///"), "{without_tests}");
        assert_eq!(combine(path, None, Some(&old)), None);
    }
}

#[test]
fn a_command_is_followed_to_its_scripts_but_not_into_the_product() {
    let files = [
        (
            "Makefile",
            "all:\n\t./build.sh\ntest: lint\n\t@cd web && npm test\nlint:\n\t./ci/run.sh\n",
        ),
        ("build.sh", "cc a.c"),
        ("ci/run.sh", "python3 scripts/check.py\npytest -q\nnode server.js"),
        ("scripts/check.py", ""),
        ("server.js", ""),
        ("web/package.json", r#"{"scripts": {"test": "node -r ./support/a --test && jest"}}"#),
        ("web/support/a.js", ""),
        (
            "web/jest.config.js",
            "export default { setupFiles: ['<rootDir>/b.js', './src/shim.js'] }",
        ),
        ("web/b.js", ""),
        ("web/src/shim.js", ""),
    ];
    let read = |path: &str| files.iter().find(|file| file.0 == path).map(|file| file.1.to_owned());
    let behind = |command: &str, cwd| {
        scripts_behind(&["sh", "-c", command].map(String::from), cwd, &read).join(" ")
    };
    let web = "web/b.js web/jest.config.js web/package.json web/support/a.js";
    assert_eq!(behind("npm run test", Some("web")), web);
    assert_eq!(behind("make test", None), format!("Makefile ci/run.sh scripts/check.py {web}"));
    assert_eq!(behind("node server.js; ./build.sh; sh ../test.sh", None), "");
}
