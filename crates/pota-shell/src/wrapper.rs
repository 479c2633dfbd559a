//! Finds the command behind programs that only start another, such as `env`, `sudo` and `sh -c`.

struct Wrapper {
    program: &'static str,
    /// The word that has to follow the program, as `run` does in `uv run`.
    subcommand: Option<&'static str>,
    options_with_value: &'static [&'static str],
    /// How many operands come before the wrapped command.
    operands: usize,
}

impl Wrapper {
    const fn new(program: &'static str, options_with_value: &'static [&'static str]) -> Self {
        Self { program, subcommand: None, options_with_value, operands: 0 }
    }

    const fn subcommand(self, name: &'static str) -> Self {
        Self { subcommand: Some(name), ..self }
    }

    const fn operands(self, operands: usize) -> Self {
        Self { operands, ..self }
    }
}

const WRAPPERS: &[Wrapper] = &[
    Wrapper::new("env", &["-u", "--unset", "-C", "--chdir"]),
    Wrapper::new("sudo", &["-u", "--user", "-g", "--group", "-h", "-p", "-C", "-D", "-R", "-T"]),
    Wrapper::new("doas", &["-u"]),
    Wrapper::new("command", &[]),
    Wrapper::new("builtin", &[]),
    Wrapper::new("exec", &["-a"]),
    Wrapper::new("nohup", &[]),
    Wrapper::new("setsid", &[]),
    Wrapper::new("time", &["-f", "-o"]),
    Wrapper::new("nice", &["-n"]),
    Wrapper::new("ionice", &["-c", "-n"]),
    Wrapper::new("stdbuf", &["-i", "-o", "-e"]),
    Wrapper::new("caffeinate", &["-t"]),
    Wrapper::new("busybox", &[]),
    Wrapper::new("cross-env", &[]),
    Wrapper::new("timeout", &["-s", "--signal", "-k", "--kill-after"]).operands(1),
    Wrapper::new("flock", &["-w", "-E"]).operands(1),
    Wrapper::new("xargs", &["-I", "-n", "-P", "-L", "-d", "-a", "-E", "-s"]),
    Wrapper::new("npx", &["-p", "--package"]),
    Wrapper::new("bunx", &[]),
    Wrapper::new("uvx", &["--from", "--with"]),
    Wrapper::new(
        "uv",
        &["--with", "--directory", "--project", "--group", "--extra", "--python", "-p"],
    )
    .subcommand("run"),
    Wrapper::new("poetry", &[]).subcommand("run"),
    Wrapper::new("pipx", &["--spec"]).subcommand("run"),
    Wrapper::new("bundle", &[]).subcommand("exec"),
    Wrapper::new("pnpm", &[]).subcommand("exec"),
    Wrapper::new("pnpm", &[]).subcommand("dlx"),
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

/// Returns the command that `env`, `sudo` and similar programs would start.
pub fn strip_wrappers<W: AsRef<str>>(mut words: &[W]) -> &[W] {
    while let Some(inner) = wrapped_command(words) {
        words = inner;
    }
    words
}

fn wrapped_command<W: AsRef<str>>(words: &[W]) -> Option<&[W]> {
    let word = |index: usize| words.get(index).map_or("", AsRef::as_ref);
    let wrapper = WRAPPERS.iter().find(|wrapper| {
        wrapper.program == program(words) && wrapper.subcommand.is_none_or(|name| name == word(1))
    })?;
    // `command -v` only looks a program up.
    if wrapper.program == "command" && word(1).eq_ignore_ascii_case("-v") {
        return None;
    }
    let mut index = if wrapper.subcommand.is_some() { 2 } else { 1 };
    while word(index).starts_with('-') || word(index).contains('=') {
        index += if wrapper.options_with_value.contains(&word(index)) { 2 } else { 1 };
    }
    words.get(index + wrapper.operands..).filter(|rest| !rest.is_empty())
}

/// Returns what a shell is told to run, or `None` if the program is not a shell.
pub fn script_of<W: AsRef<str>>(words: &[W]) -> Option<Script<'_>> {
    if !SHELLS.contains(&program(words)) {
        return None;
    }
    let mut arguments = words[1..].iter().map(AsRef::as_ref);
    let mut has_c_option = false;
    while let Some(word) = arguments.next() {
        match word.strip_prefix(['-', '+']) {
            Some(long) if long.starts_with('-') => {}
            Some(letters) => {
                has_c_option |= letters.contains('c');
                if letters.contains('s') && !has_c_option {
                    return Some(Script::Stdin);
                }
                // These take a value, as in `-o pipefail`.
                if letters.ends_with(['o', 'O']) {
                    arguments.next();
                }
            }
            None if has_c_option => return Some(Script::Text(word)),
            None => return Some(Script::File),
        }
    }
    Some(Script::Stdin)
}
