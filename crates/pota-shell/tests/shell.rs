//! Shell text goes in, and the commands that it runs come out.
#![allow(clippy::unwrap_used)]

use pota_shell::{
    Command, MAX_BYTES, MAX_DEPTH, Node, Operator, Script, TooComplex, parse, script_of,
    split_at_operators, strip_wrappers,
};

fn show_command(command: &Command) -> String {
    let mut parts = Vec::new();
    parts.extend(command.assignments.iter().map(|(name, value)| format!("{name}:={}", value.text)));
    parts.extend(command.words.iter().map(|word| word.text.clone()));
    parts.extend(command.outputs.iter().map(|file| format!(">{}", file.text)));
    parts.extend(command.input.iter().map(|text| format!("<{}", text.trim())));
    parts.extend(command.substitutions.iter().map(|node| format!("runs {}", show(node))));
    format!("[{}]", parts.join(","))
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Then => ";",
        Operator::And => "&&",
        Operator::Or => "||",
    }
}

/// Writes a tree on one line, with each command in square brackets.
fn show(node: &Node) -> String {
    let join = |nodes: &[Node], gap| nodes.iter().map(show).collect::<Vec<_>>().join(gap);
    match node {
        Node::Command(command) => show_command(command),
        Node::Pipeline(stages) => join(stages, "|"),
        Node::List(items) => {
            let item =
                |(operator, node): &(Operator, Node)| symbol(*operator).to_owned() + &show(node);
            items.iter().map(item).collect::<String>().trim_start_matches(';').to_owned()
        }
        Node::Subshell(inner) => format!("({})", show(inner)),
        Node::Background(inner) => format!("{}&", show(inner)),
        Node::Compound(parts) => format!("{{{}}}", join(parts, " ")),
    }
}

#[test]
fn commands_keep_their_operators_words_and_redirections() {
    for (text, expected) in [
        ("a&&b||c; d", "[a]&&[b]||[c];[d]"),
        ("a | b # c", "[a]|[b]"),
        ("(a; b) & c", "([a];[b])&;[c]"),
        ("if a; then b; fi", "{[a] [b]}"),
        ("X=1 a", "[X:=1,a]"),
        (r#"a 'b c' "d\"e" f\ g h"i"'j' 한글"#, r#"[a,b c,d"e,f g,hij,한글]"#),
        ("git push >log --force", "[git,push,--force,>log]"),
        ("a <in >>out && b", "[a,>out]&&[b]"),
        ("(a) >out", "([a])&&[>out]"),
        ("a $(b)", "[a,$(b),runs ([b])]"),
        ("a <<< text", "[a,<text]"),
        ("a <<E && b\ntext\nE", "[a,<text]&&[b]"),
        ("a <<E | b\ntext\nE", "[a,<text]|[b]"),
        ("a <<E\nx `b`\nE", "[a,<x `b`,runs [b]]"),
        ("a <<'E'\nx `b`\nE", "[a,<x `b`]"),
    ] {
        let parsed = parse(text).unwrap();
        assert_eq!(show(&parsed.root), expected, "{text}");
        assert!(!parsed.has_syntax_error, "{text}");
    }
}

#[test]
fn a_word_is_dynamic_only_if_the_shell_would_expand_it() {
    for (word, is_dynamic) in
        [("$A", true), ("\"a$B\"", true), ("a`b`", true), ("'$A'", false), ("\\$A", false)]
    {
        let Node::List(items) = parse(&format!("echo {word}")).unwrap().root else { panic!() };
        let (_, Node::Command(command)) = &items[0] else { panic!() };
        assert_eq!(command.words[1].is_dynamic, is_dynamic, "{word}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = "( ".repeat(MAX_DEPTH + 1) + "a" + &" )".repeat(MAX_DEPTH + 1);
    assert_eq!(parse(&nested), Err(TooComplex));
    assert_eq!(parse(&"a".repeat(MAX_BYTES + 1)), Err(TooComplex));
}

#[test]
fn text_that_the_grammar_rejects_can_still_be_split() {
    let text = "then X=1 a 'b' || c; d \"";
    assert!(parse(text).unwrap().has_syntax_error);
    let found: Vec<_> = split_at_operators(text)
        .iter()
        .filter(|(_, command)| !command.words.is_empty())
        .map(|(operator, command)| symbol(*operator).to_owned() + &show_command(command))
        .collect();
    assert_eq!(found, [";[a,b]", "||[c]", ";[d,]"]);
}

#[test]
fn wrappers_are_removed_with_their_options() {
    for (text, expected) in [
        ("env -u A B=1 make test", "make test"),
        ("/usr/bin/sudo -u root nice -n 5 rm x", "rm x"),
        ("timeout -s KILL 5 jest", "jest"),
        ("uv run --with x pytest", "pytest"),
        ("uv publish", "uv publish"),
        ("command -v git", "command -v git"),
        ("env -i", "env -i"),
    ] {
        let words: Vec<_> = text.split(' ').collect();
        assert_eq!(strip_wrappers(&words).join(" "), expected);
    }
}

#[test]
fn a_shell_runs_text_a_file_or_its_input() {
    for (text, expected) in [
        ("bash -lc ls", Some(Script::Text("ls"))),
        ("/bin/bash --norc -eo pipefail -c ls", Some(Script::Text("ls"))),
        ("sh build.sh", Some(Script::File)),
        ("sh -s argument", Some(Script::Stdin)),
        ("zsh", Some(Script::Stdin)),
        ("python -c pass", None),
    ] {
        let words: Vec<_> = text.split(' ').collect();
        assert_eq!(script_of(&words), expected, "{text}");
    }
}
