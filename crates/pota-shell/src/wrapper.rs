//! Sees through the programs that only start another.

/// The program, the word that has to follow it, its options that take a value, and how many
/// operands come before the command.
const WRAPPERS: [(&str, &str, &[&str], usize); 27] = [
    ("env", "", &["-u", "--unset", "-C", "--chdir"], 0),
    ("sudo", "", &["-u", "--user", "-g", "--group", "-h", "-p", "-C", "-D", "-R", "-T"], 0),
    ("doas", "", &["-u"], 0),
    ("command", "", &[], 0),
    ("builtin", "", &[], 0),
    ("exec", "", &["-a"], 0),
    ("nohup", "", &[], 0),
    ("setsid", "", &[], 0),
    ("time", "", &["-f", "-o"], 0),
    ("nice", "", &["-n"], 0),
    ("ionice", "", &["-c", "-n"], 0),
    ("stdbuf", "", &["-i", "-o", "-e"], 0),
    ("caffeinate", "", &["-t"], 0),
    ("busybox", "", &[], 0),
    ("cross-env", "", &[], 0),
    ("timeout", "", &["-s", "--signal", "-k", "--kill-after"], 1),
    ("flock", "", &["-w", "-E"], 1),
    ("xargs", "", &["-I", "-n", "-P", "-L", "-d", "-a", "-E", "-s"], 0),
    ("npx", "", &["-p", "--package"], 0),
    ("bunx", "", &[], 0),
    ("uvx", "", &["--from", "--with"], 0),
    (
        "uv",
        "run",
        &["--with", "--directory", "--project", "--group", "--extra", "--python", "-p"],
        0,
    ),
    ("poetry", "run", &[], 0),
    ("pipx", "run", &["--spec"], 0),
    ("bundle", "exec", &[], 0),
    ("pnpm", "exec", &[], 0),
    ("pnpm", "dlx", &[], 0),
];
const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"];

/// What a shell is told to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script<'a> {
    Text(&'a str),
    Stdin,
    File,
}

/// The name of the program, without its folder.
pub fn program<W: AsRef<str>>(words: &[W]) -> &str {
    words.first().map_or("", |word| word.as_ref().rsplit('/').next().unwrap_or_default())
}

/// The command that `env`, `sudo` and their like would start.
pub fn unwrapped<W: AsRef<str>>(mut words: &[W]) -> &[W] {
    loop {
        let word = |at: usize| words.get(at).map_or("", AsRef::as_ref);
        let is_it = |row: &&(&str, &str, _, _)| {
            row.0 == program(words) && (row.1.is_empty() || row.1 == word(1))
        };
        let Some((name, verb, valued, operands)) = WRAPPERS.iter().find(is_it) else {
            return words;
        };
        let mut at = 1 + usize::from(!verb.is_empty());
        // That only looks a program up.
        if *name == "command" && word(1).eq_ignore_ascii_case("-v") {
            return words;
        }
        while word(at).starts_with('-') || word(at).contains('=') {
            at += 1 + usize::from(valued.contains(&word(at)));
        }
        match words.get(at + operands..) {
            Some(rest) if !rest.is_empty() => words = rest,
            _ => return words,
        }
    }
}

/// `None` unless the program is a shell.
pub fn script_of<W: AsRef<str>>(words: &[W]) -> Option<Script<'_>> {
    SHELLS.contains(&program(words)).then_some(())?;
    let (mut rest, mut has_text) = (words[1..].iter().map(AsRef::as_ref), false);
    while let Some(word) = rest.next() {
        match word.strip_prefix(['-', '+']) {
            Some(long) if long.starts_with('-') => {}
            Some(letters) => {
                has_text |= letters.contains('c');
                if letters.contains('s') && !has_text {
                    return Some(Script::Stdin);
                }
                if letters.ends_with(['o', 'O']) {
                    rest.next();
                }
            }
            None => return Some(if has_text { Script::Text(word) } else { Script::File }),
        }
    }
    Some(Script::Stdin)
}
