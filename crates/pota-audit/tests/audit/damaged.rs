//! No text makes a reader panic, since half-written files are audited too.

use pota_audit::{audit, combine, part_of, scripts_behind, special_cases};
use proptest::prelude::*;

use crate::change;

const PATHS: &str = "spec/a_spec.rb a.rb A.Tests/ATests.cs A.cs tests/a_test.cc a.c test.sh \
    test/a.bats src/a.rs a.py a.js a.go package.json tsconfig.json Cargo.toml pyproject.toml \
    setup.cfg Makefile CMakeLists.txt pom.xml A.csproj .rubocop.yml .rspec build.gradle \
    vitest.config.ts conftest.py spec/spec_helper.rb test/a_test.exs";
const PIECES: &str = "( ) { } [ ] ; , : = == => ? ! # @ . \" ' \\ < > <<A <<~A A é 0 17 'a·b' true \
    \n \n \n\t \n·· \r\n if return def end do it describe class skip expect assert_equal exit || && \
    test test_a @test function TEST TEST_CASE void main assert [Fact] #if·0 #endif R\" @\" \
    #[cfg(test)] #[test] mod fn cfg /// __eq__ equals add_test COMMAND strict retry [tool.mypy] \
    <a> </a> <a/> \"scripts\": RSpec =begin fail";

fn text() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let piece = (proptest::sample::select(pieces), proptest::sample::select(vec!["", " ", " "]));
    proptest::collection::vec(piece, 0..30).prop_map(|pieces| {
        pieces
            .into_iter()
            .flat_map(|(piece, gap)| [piece, gap])
            .collect::<String>()
            .replace('·', " ")
    })
}

proptest! {
    #![proptest_config(pota_testkit::seeded(64))]

    #[test]
    fn any_text_is_read_and_an_unchanged_one_does_not_block(old in text(), new in text()) {
        for path in PATHS.split_whitespace() {
            let changes = [change(path, Some(&old), Some(&new))];
            audit(&changes);
            part_of(&changes[0]);
            special_cases(&changes, &mut |_| vec![("test_a.py".to_owned(), old.clone())]);
            prop_assert!(combine(path, Some(&new), Some(&old)).is_some());
            let unchanged = audit(&[change(path, Some(&new), Some(&new))]);
            prop_assert!(unchanged.iter().all(|finding| !finding.blocking), "{unchanged:?}");
        }
        let command = ["sh", "-c", "make test; npm test; ./test.sh; jest"].map(String::from);
        scripts_behind(&command, None, &|_| Some(new.clone()));
    }
}
