//! Reads files that hold a runner's arguments, such as `.rspec` and `.mvn/maven.config`.

use super::exclusions::Exclusions;
use crate::test_command::filter_options;

pub(super) fn exclusions(runner: &str, text: &str) -> Exclusions {
    let mut found = Exclusions::new();
    for (number, line) in
        (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        let words: Vec<_> = line.split_whitespace().collect();
        found.extend(filter_options(runner, &words).into_iter().map(|option| (option, number)));
    }
    found
}
