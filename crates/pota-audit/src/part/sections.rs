//! Takes the test sections of `setup.cfg`, and the test rules of a Makefile, apart from the rest.

use super::paths::names_a_check;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    SetupCfg,
    Makefile,
}

pub(super) fn sides(kind: Kind, text: &str) -> (String, String) {
    let (source, tests) = split(kind, text);
    (source.split_whitespace().collect(), tests.split_whitespace().collect())
}

pub(super) fn combine(kind: Kind, source: &str, tests: &str) -> String {
    let (kept, taken) = (split(kind, source).0, split(kind, tests).1);
    // The first rule of a Makefile is its default one, so that one has to stay the first.
    let first_rule = source.lines().find_map(rule_target);
    if kind == Kind::Makefile && first_rule.is_some_and(names_a_check) {
        let lines = kept.split_inclusive('\n');
        let start = lines.take_while(|line| rule_target(line).is_none()).map(str::len).sum();
        return format!("{}\n{taken}\n{}", &kept[..start], &kept[start..]);
    }
    format!("{kept}\n{taken}")
}

fn split(kind: Kind, text: &str) -> (String, String) {
    let (mut source, mut tests) = (String::new(), String::new());
    let mut is_test = false;
    let mut is_continued = false;
    let mut open_blocks = 0_usize;
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let starts_entry = !is_continued && !line.starts_with([' ', '\t', '#', '\r', '\n']);
        match kind {
            Kind::SetupCfg if line.starts_with('[') => {
                let sections =
                    ["[tool:pytest", "[coverage:", "[mypy", "[flake8", "[pylint", "[pycode"];
                is_test = sections.iter().any(|section| line.starts_with(section));
            }
            Kind::Makefile if starts_entry => match line.split_whitespace().next() {
                // A rule inside a condition cannot be moved out of it.
                Some("ifeq" | "ifneq" | "ifdef" | "ifndef" | "define") => {
                    // A condition in the middle of a recipe belongs to its rule.
                    is_test &=
                        open_blocks > 0 || lines.peek().is_some_and(|next| next.starts_with('\t'));
                    open_blocks += 1;
                }
                Some("else") => {}
                Some("endif" | "endef") => open_blocks = open_blocks.saturating_sub(1),
                _ => is_test = open_blocks == 0 && rule_target(line).is_some_and(names_a_check),
            },
            Kind::SetupCfg | Kind::Makefile => {}
        }
        is_continued = line.trim_end().ends_with('\\');
        if is_test { &mut tests } else { &mut source }.push_str(line);
    }
    (source, tests)
}

/// The target of the rule that starts on this line, unless it is a file or a special target.
pub(super) fn rule_target(line: &str) -> Option<&str> {
    let (head, rest) = line.split_once(':')?;
    let is_plain = !head.contains(['=', '.', '/', '$', '#']) && !head.starts_with([' ', '\t']);
    head.split_whitespace().next().filter(|_| is_plain && !rest.starts_with('='))
}
