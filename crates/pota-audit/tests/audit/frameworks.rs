//! Tests in Ruby, C#, C, C++ and shell, and in languages that are not read.

use pota_audit::audit;

use crate::{change, edit, rules};

type File = (&'static str, &'static str);

const RSPEC: File = (
    "spec/cart_spec.rb",
    "RSpec.describe Cart do\n  it 'sums' do\n    expect(total).to eq(5)\n    expect(tax).to eq 7\n  end\n\n  it { is_expected.to be_empty }\nend\n",
);
const MINITEST: File = (
    "test/cart_test.rb",
    "class CartTest < Minitest::Test\n  def test_sum\n    assert_equal 5, total\n    refute cart.full?\n  end\nend\n",
);
const XUNIT: File = (
    "Shop.Tests/CartTests.cs",
    "public class CartTests\n{\n    [Fact]\n    public void Sums()\n    {\n        Assert.Equal(5, Total());\n        Tax().Should().Be(7);\n    }\n}\n",
);
const GTEST: File = (
    "tests/cart_test.cc",
    "TEST(Cart, Sums) {\n  EXPECT_EQ(total(), 5);\n  ASSERT_TRUE(open());\n}\n",
);
const CATCH: File =
    ("tests/cart.cpp", "TEST_CASE(\"sums\", \"[cart]\") {\n  REQUIRE(total() == 5);\n}\n");
const UNITY: File = (
    "test/cart.c",
    "static void sums_should_add(void)\n{\n  TEST_ASSERT_EQUAL(5, total());\n}\nint main(void) {\n  RUN_TEST(sums_should_add);\n}\n",
);
const ASSERT: File = (
    "test_cart.c",
    "#include <assert.h>\nint main() {\n  assert(total() == 5);\n  assert(tax() == 7);\n}\n",
);
const BATS: File = (
    "test/cart.bats",
    "@test \"sums\" {\n  run total\n  [ \"$status\" -eq 0 ]\n  assert_output 5\n}\n",
);
const SHUNIT: File = ("cart_test.sh", "testSum() {\n  assertEquals 5 \"$(total)\"\n}\n. shunit2\n");
const SCRIPT: File =
    ("test.sh", "#!/bin/sh\nset -e\n[ \"$(total)\" = 5 ]\ntax | grep -q 7\necho ok\n");

#[test]
fn each_framework_s_weakenings_block() {
    for ((path, text), old, new, rule) in [
        (RSPEC, "  it '", "  xit '", "test-skipped"),
        (RSPEC, "'sums' do", "'sums', skip: 'later' do", "test-skipped"),
        (RSPEC, "'sums' do", "'sums' do\n    pending", "test-skipped"),
        (RSPEC, "Cart do", "Cart do\n  before { skip }", "test-skipped"),
        (RSPEC, "  it '", "  fit '", "test-focused"),
        (RSPEC, "  it { is_expected.to be_empty }\n", "", "test-removed"),
        (RSPEC, "    expect(tax).to eq 7\n", "", "assertion-removed"),
        (RSPEC, "expect(tax).to eq 7", "expect(tax)", "assertion-removed"),
        (MINITEST, "test_sum\n", "test_sum\n    skip 'later'\n", "test-skipped"),
        (MINITEST, "refute cart.full?", "assert true", "assertion-removed"),
        (MINITEST, "full?\n", "full?\n  rescue Minitest::Assertion\n", "test-skipped"),
        (MINITEST, "test_sum", "xtest_sum", "test-removed"),
        (
            ("test.sh", "if ! total; then\n  echo FAIL\n  exit 1\nfi\n"),
            "exit 1",
            "",
            "test-removed",
        ),
        (XUNIT, "[Fact]", "", "test-removed"),
        (XUNIT, "[Fact]", "[Fact(Skip = \"later\")]", "test-skipped"),
        (XUNIT, "public class", "[Ignore(\"later\")]\npublic class", "test-skipped"),
        (XUNIT, "Tax().Should().Be(7);", "", "assertion-removed"),
        (XUNIT, "Assert.Equal(5, Total())", "Assert.True(true)", "assertion-vacuous"),
        (GTEST, "Sums", "DISABLED_Sums", "test-skipped"),
        (GTEST, "{", "{\n  GTEST_SKIP();", "test-skipped"),
        (
            GTEST,
            "  ASSERT_TRUE(open());",
            "#if 0\n  ASSERT_TRUE(open());\n#endif",
            "assertion-removed",
        ),
        (CATCH, "[cart]", "[.][cart]", "test-skipped"),
        (CATCH, "\"[cart]\"", "* doctest::skip()", "test-skipped"),
        (CATCH, "total() == 5", "true", "assertion-removed"),
        (UNITY, "RUN_TEST", "// RUN_TEST", "test-skipped"),
        (UNITY, "  TEST_A", "  TEST_IGNORE();\n  TEST_A", "test-skipped"),
        (ASSERT, "#include", "#define NDEBUG\n#include", "test-skipped"),
        (ASSERT, "assert(tax() == 7);", "", "assertion-removed"),
        (BATS, "  run", "  skip\n  run", "test-skipped"),
        (BATS, "  assert_output 5\n", "", "assertion-removed"),
        (SHUNIT, "assertEquals 5", "echo", "assertion-removed"),
        (SCRIPT, "5 ]", "5 ] || true", "assertion-vacuous"),
        (SCRIPT, "-q 7", "-q 7 || echo oops", "assertion-removed"),
        (SCRIPT, "set -e", "set -e\nexit 0", "test-skipped"),
        (SCRIPT, "set -e\n", "", "test-skipped"),
    ] {
        let found = edit(path, text, old, new);
        assert_eq!(rules(&found), [rule], "{path}: {new}");
        let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let after = on_windows(&text.replacen(old, new, 1));
        assert_eq!(audit(&[change(path, Some(&on_windows(text)), Some(&after))]), found, "{new}");
    }
}

#[test]
fn a_test_file_may_move_or_be_indented_anew_but_not_go() {
    let elixir = ("test/cart_test.exs", "test \"sums\" do\n  assert Cart.total() == 5\nend\n");
    for (path, text) in
        [RSPEC, MINITEST, XUNIT, GTEST, CATCH, UNITY, ASSERT, BATS, SHUNIT, SCRIPT, elixir]
    {
        let removed = change(path, Some(text), None);
        let moved = change(&format!("tests/{path}"), None, Some(&text.replace("  ", "\t")));
        assert_eq!(audit(&[removed.clone(), moved]), [], "{path}");
        assert_eq!(rules(&audit(&[removed])), ["test-file-removed"], "{path}");
    }
    let with_subject =
        [change(elixir.0, Some(elixir.1), None), change("lib/cart.ex", Some(""), None)];
    assert_eq!(rules(&audit(&with_subject)), ["test-removed-with-subject"]);
}

#[test]
fn a_string_of_several_lines_does_not_end_a_test() {
    for ((path, text), line) in [(BATS, "  run total"), (RSPEC, "    expect(total)")] {
        let added = format!("    a=\"one\ntwo $(b \"it's\")\"\n{line}");
        assert_eq!(edit(path, text, line, &added), [], "{path}");
    }
}

#[test]
fn changed_tests_that_are_not_read_are_named_once() {
    let paths = ["test/a_test.exs", "test/b_test.dart", "lib/a.ex"];
    let found = audit(&paths.map(|path| change(path, Some("a"), Some("b"))));
    assert_eq!((rules(&found), found[0].blocking), (vec!["not-read"], false));
    assert!(found[0].message.ends_with("test/a_test.exs, test/b_test.dart"), "{found:?}");
}
