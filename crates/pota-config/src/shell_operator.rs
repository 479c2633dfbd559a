//! Finds a shell operator in a command that no shell will read.
//!
//! `["npm", "run", "lint", "&&", "npm", "test"]` gives `&&` to npm as an argument. The tests never
//! run, and the check passes.

const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "ash"];
/// These programs take operators as arguments, or hand their arguments to a shell.
const TAKE_OPERATORS: [&str; 4] = ["expr", "ssh", "parallel", "watch"];
/// The first operand of these programs is a pattern or a delimiter, which may be any text.
const TEXT_TOOLS: [&str; 10] =
    ["grep", "egrep", "fgrep", "rg", "cut", "awk", "sort", "paste", "join", "column"];

/// The first word of `argv` that was meant for a shell, such as `&&`, `|` or `2>&1`.
pub fn shell_operator<W: AsRef<str>>(argv: &[W]) -> Option<&str> {
    let words: Vec<&str> = argv.iter().map(AsRef::as_ref).collect();
    let (index, _) = words
        .iter()
        .enumerate()
        .find(|(index, word)| is_operator(word) && !is_meant_as_argument(word, &words[..*index]))?;
    Some(words[index])
}

fn is_operator(word: &str) -> bool {
    if matches!(word, "&&" | "||" | ";" | "|" | "|&" | "&") {
        return true;
    }
    let redirection = word.strip_prefix(['1', '2', '&']).unwrap_or(word);
    let target = [">>", ">", "<"].iter().find_map(|sign| redirection.strip_prefix(sign));
    matches!(target, Some("" | "&1" | "&2" | "/dev/null"))
}

fn is_meant_as_argument(operator: &str, before: &[&str]) -> bool {
    let Some((first, arguments)) = before.split_first() else { return false };
    let program = file_name(first);
    let is_option = |word: &&str| word.starts_with('-');
    let is_first_operand = match (program, arguments) {
        ("git", ["grep", options @ ..]) => options.iter().all(is_option),
        _ => TEXT_TOOLS.contains(&program) && arguments.iter().all(is_option),
    };
    is_first_operand
        || TAKE_OPERATORS.contains(&program)
        || (program == "tr" && arguments.iter().filter(|word| !is_option(word)).count() < 2)
        || (matches!(program, "test" | "[") && matches!(operator, "<" | ">"))
        || (operator == ";" && has_open_exec(before))
        || has_shell_script(before)
}

/// Whether a `find -exec` still waits for the `;` that ends its command.
fn has_open_exec(words: &[&str]) -> bool {
    let is_find = words.iter().any(|word| matches!(file_name(word), "find" | "gfind" | "fd"));
    let mut since_last_end = words.iter().rev().take_while(|word| **word != ";");
    is_find
        && since_last_end
            .any(|word| matches!(*word, "-exec" | "-execdir" | "-ok" | "-okdir" | "-x" | "--exec"))
}

/// Whether the words hold `sh -c SCRIPT`. What follows it are the script's arguments.
fn has_shell_script(words: &[&str]) -> bool {
    let is_c_option =
        |word: &&str| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let Some(shell) = words.iter().position(|word| SHELLS.contains(&file_name(word))) else {
        return false;
    };
    let options = words[shell + 1..].iter();
    let mut options = options.take_while(|word| word.starts_with('-') || **word == "pipefail");
    options.position(is_c_option).is_some_and(|offset| shell + offset + 2 < words.len())
}

fn file_name(word: &str) -> &str {
    word.rsplit_once('/').map_or(word, |(_, name)| name)
}
