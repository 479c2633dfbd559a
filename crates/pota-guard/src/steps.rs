//! Follows a command through lists, pipes, substitutions, shells and wrappers, to the programs.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use pota_shell::{Command, Node, Script, TooComplex, Word, program, script_of, unwrapped};

use crate::GuardContext;

/// Stands for what cannot be known, such as a variable that the command does not set.
pub(crate) const UNKNOWN: char = '\u{1}';
const MAX_SHELLS: usize = 12;
/// Of all the text that is parsed and expanded. One command can name the next many times over.
const BUDGET: usize = 4 * pota_shell::MAX_BYTES;

/// One program, with the variables in its words filled in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    pub(crate) words: Vec<String>,
    /// `None` after a `cd` to somewhere unknown.
    pub(crate) cwd: Option<Utf8PathBuf>,
    /// Text that is known to reach its stdin.
    pub(crate) input: String,
    pub(crate) outputs: Vec<String>,
    /// The program before it in a pipeline.
    pub(crate) source: Vec<String>,
    pub(crate) is_piped: bool,
}

impl Step {
    pub(crate) fn program(&self) -> &str {
        program(&self.words)
    }

    pub(crate) fn arguments(&self) -> Vec<&str> {
        self.words.iter().skip(1).map(String::as_str).collect()
    }

    pub(crate) fn starts_with(&self, command: &str) -> bool {
        let wanted: Vec<_> = command.split_whitespace().collect();
        !wanted.is_empty()
            && program(&wanted) == self.program()
            && self.arguments().starts_with(&wanted[1..])
    }
}

/// The words that are no options, less the values of the options in `valued`.
pub(crate) fn operands<'a>(arguments: &[&'a str], valued: &[&str]) -> Vec<&'a str> {
    let (mut found, mut rest) = (Vec::new(), arguments.iter().copied());
    while let Some(word) = rest.next() {
        match word {
            "--" => found.extend(rest.by_ref()),
            _ if valued.contains(&word) => drop(rest.next()),
            _ if word.starts_with('-') => {}
            _ => found.push(word),
        }
    }
    found
}

/// Whether one of the short options `letters` is given, perhaps among others, or the `long` one.
pub(crate) fn has_option(arguments: &[&str], letters: &str, long: &str) -> bool {
    arguments.iter().take_while(|word| **word != "--").any(|word| match word.strip_prefix("--") {
        Some(name) => name.split('=').next() == Some(long),
        None => {
            word.starts_with('-')
                && word[1..].bytes().all(|byte| byte.is_ascii_alphanumeric())
                && word.contains(|c| letters.contains(c))
        }
    })
}

pub(crate) fn of(command: &str, place: &GuardContext) -> Result<Vec<Step>, TooComplex> {
    let known = [("HOME", place.home), ("POTA_HOME", place.pota_home)]
        .into_iter()
        .chain(place.temporary.first().map(|folder| ("TMPDIR", folder.as_path())));
    let variables = known.map(|(name, path)| (name.to_owned(), path.to_string())).collect();
    let mut walk = Walk {
        place,
        variables,
        cwd: Some(place.cwd.to_owned()),
        pipe: None,
        steps: Vec::new(),
        shells: 0,
        budget: BUDGET,
    };
    walk.script(command)?;
    Ok(walk.steps)
}

struct Walk<'a> {
    place: &'a GuardContext<'a>,
    variables: HashMap<String, String>,
    cwd: Option<Utf8PathBuf>,
    /// The step whose output the next one reads.
    pipe: Option<usize>,
    steps: Vec<Step>,
    shells: usize,
    budget: usize,
}

impl Walk<'_> {
    fn spend(&mut self, bytes: usize) -> Result<(), TooComplex> {
        self.budget = self.budget.checked_sub(bytes).ok_or(TooComplex)?;
        Ok(())
    }

    fn script(&mut self, text: &str) -> Result<(), TooComplex> {
        self.spend(text.len() + 1000)?;
        let parsed = pota_shell::parse(text)?;
        self.node(&parsed.root)?;
        if parsed.is_doubtful
            && text.matches(['(', '{']).count()
                > text.matches([')', '}']).count() + pota_shell::MAX_DEPTH
        {
            return Err(TooComplex);
        }
        // The tree may lack a part, so every stretch between two operators is taken for a command too.
        for stretch in
            text.split(['\n', ';', '|', '&', '(', ')', '`']).filter(|_| parsed.is_doubtful)
        {
            let words = stretch.split_whitespace().map(|word| Word {
                text: word.replace(['"', '\''], ""),
                is_dynamic: word.contains('$'),
            });
            let is_lead = |word: &Word| {
                matches!(&*word.text, "then" | "do" | "else" | "if" | "{" | "!")
                    || word.text.contains('=')
            };
            self.command(&Command {
                words: words.skip_while(is_lead).collect(),
                ..Command::default()
            })?;
        }
        Ok(())
    }

    fn node(&mut self, node: &Node) -> Result<(), TooComplex> {
        match node {
            Node::Command(command) => self.command(command),
            Node::List(steps) => steps.iter().try_for_each(|(_, step)| self.node(step)),
            Node::Compound(parts) => parts.iter().try_for_each(|part| self.node(part)),
            Node::Subshell(inner) | Node::Background(inner) => self.apart(|walk| walk.node(inner)),
            Node::Pipeline(stages) => {
                for stage in stages {
                    self.node(stage)?;
                    self.pipe = self.steps.len().checked_sub(1);
                }
                self.pipe = None;
                Ok(())
            }
        }
    }

    /// In a shell of its own, whose `cd` does not outlast it.
    fn apart(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), TooComplex>,
    ) -> Result<(), TooComplex> {
        let cwd = self.cwd.clone();
        work(self)?;
        self.cwd = cwd;
        Ok(())
    }

    fn command(&mut self, command: &Command) -> Result<(), TooComplex> {
        let pipe = self.pipe.take();
        command.substitutions.iter().try_for_each(|inner| self.node(inner))?;
        for (name, value) in &command.assignments {
            let value = self.expand(value)?;
            self.variables.insert(name.clone(), value);
        }
        let mut step = Step {
            cwd: self.cwd.clone(),
            input: command.input.clone().unwrap_or_default(),
            ..Step::default()
        };
        for word in &command.words {
            step.words.push(self.expand(word)?);
        }
        // A variable in the program's place may hold its arguments too.
        if command.words.first().is_some_and(|word| word.is_dynamic) {
            let first = step.words.remove(0);
            step.words.splice(..0, first.split_whitespace().map(str::to_owned));
        }
        step.outputs =
            command.outputs.iter().map(|word| self.expand(word)).collect::<Result<_, _>>()?;
        if let Some(source) = pipe.and_then(|at| self.steps.get_mut(at)) {
            let is_echo = matches!(source.program(), "echo" | "printf");
            let printed = if is_echo {
                operands(&source.arguments(), &[]).join(" ").replace("\\n", "\n")
            } else {
                source.input.clone()
            };
            (source.is_piped, step.source) = (true, source.words.clone());
            step.input += &printed;
            self.spend(printed.len() + step.source.len())?;
        }
        self.enter(step)
    }

    /// Records the step, and then whatever it starts in its turn.
    fn enter(&mut self, mut step: Step) -> Result<(), TooComplex> {
        step.words = unwrapped(&step.words).to_vec();
        self.spend(8 + step.words.len())?;
        let arguments = step.arguments();
        let from = |at: usize| step.words.iter().skip(at).cloned().collect::<Vec<_>>();
        let after =
            |mark: &str| step.words.iter().position(|word| word == mark).map(|at| from(at + 1));
        let (mut inner, mut script) = (None, None);
        match (step.program(), script_of(&step.words)) {
            (_, Some(Script::Text(text))) => script = Some(text.to_owned()),
            (_, Some(Script::Stdin)) => script = Some(step.input.clone()),
            (_, Some(Script::File)) => {
                inner = Some(operands(&arguments, &[]).into_iter().map(Into::into).collect())
            }
            ("eval" | "watch", _) => {
                script = Some(
                    operands(&arguments, &["-n"])
                        .first()
                        .and_then(|first| arguments.iter().position(|word| word == first))
                        .map(|at| arguments[at..].join(" "))
                        .unwrap_or_default(),
                )
            }
            ("su" | "script", _) => script = after("-c").and_then(|rest| rest.into_iter().next()),
            ("trap", _) => script = arguments.first().map(|text| (*text).to_owned()),
            ("git", _) => {
                script = after("foreach").map(|rest| {
                    rest.into_iter()
                        .skip_while(|word| word.starts_with('-'))
                        .collect::<Vec<_>>()
                        .join(" ")
                })
            }
            ("ssh", _) => {
                let host =
                    operands(&arguments, &["-i", "-p", "-o", "-l", "-F", "-J"]).first().copied();
                script = host.and_then(after).map(|rest| {
                    format!(
                        "cd /remote\n{}\n{}",
                        rest.join(" "),
                        if rest.is_empty() { &step.input } else { "" }
                    )
                });
            }
            // `goal start` only stores its command, but a later `finish` runs it without showing it.
            ("pota", _) => inner = after("--").filter(|_| arguments.contains(&"goal")),
            ("find", _) => {
                inner = after("-exec").or_else(|| after("-execdir")).map(|rest| {
                    rest.into_iter().take_while(|word| word != ";" && word != "+").collect()
                })
            }
            ("cd" | "pushd", _) => {
                let target = operands(&arguments, &[])
                    .first()
                    .map_or(self.place.home.to_string(), |target| format!("{target}/"));
                let base = self.cwd.take().or(target.starts_with('/').then(Utf8PathBuf::new));
                self.cwd = base
                    .filter(|_| !target.contains(UNKNOWN) && arguments != ["-"])
                    .map(|base| self.place.locate(&base, &target));
                self.spend(self.cwd.as_ref().map_or(0, |cwd| cwd.as_str().len()))?;
            }
            _ => {}
        }
        let inner = inner.map(|words| Step { words, outputs: Vec::new(), ..step.clone() });
        self.steps.push(step);
        self.shells += 1;
        if self.shells > MAX_SHELLS {
            return Err(TooComplex);
        }
        inner.map_or(Ok(()), |inner| self.enter(inner))?;
        script.map_or(Ok(()), |text| self.apart(|walk| walk.script(&text)))?;
        self.shells -= 1;
        Ok(())
    }

    fn expand(&mut self, word: &Word) -> Result<String, TooComplex> {
        let is_home = word.text == "~" || word.text.starts_with("~/");
        let (mut text, mut rest) = if is_home {
            (self.place.home.to_string(), &word.text[1..])
        } else {
            (String::new(), &*word.text)
        };
        while let Some(at) = rest.find(['$', '`']).filter(|_| word.is_dynamic) {
            text += &rest[..at];
            let tail = &rest[at + 1..];
            let (name, after) = match (&rest[at..=at], tail.chars().next()) {
                ("`", _) => tail.split_once('`').unwrap_or((tail, "")),
                (_, Some('(')) => tail[1..].rsplit_once(')').unwrap_or((tail, "")),
                (_, Some('{')) => tail[1..].split_once('}').unwrap_or((tail, "")),
                _ => tail.split_at(
                    tail.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(tail.len()),
                ),
            };
            let value = match name {
                "PWD" | "pwd" => self.cwd.as_ref().map(ToString::to_string),
                "git rev-parse --show-toplevel" => Some(self.place.root.to_string()),
                _ if name.starts_with("mktemp") => {
                    self.place.temporary.first().map(|folder| format!("{folder}/new"))
                }
                _ => self
                    .variables
                    .get(name.split(':').next().unwrap_or(name))
                    .cloned()
                    .or_else(|| Some(name.split_once(":-")?.1.to_owned())),
            };
            let value = value.unwrap_or(UNKNOWN.into());
            self.spend(value.len())?;
            (text, rest) = (text + &value, after);
        }
        Ok(text + rest)
    }
}
