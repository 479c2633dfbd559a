//! Follows a command through lists, pipes, substitutions, shells and wrappers, to the programs that
//! it would start.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use pota_shell::{Command, Node, Script, TooComplex, Word, script_of, strip_wrappers};

use crate::arguments::operands;
use crate::context::GuardContext;
use crate::step::{Step, UNKNOWN};

/// How many programs deep the walk goes when one starts another.
const MAX_NESTING: usize = 12;
/// How many bytes may be parsed and expanded in all. A short command can expand to a huge one.
const BUDGET: usize = 4 * pota_shell::MAX_BYTES;
/// What starting the parser takes from the budget, however short the script is.
const SCRIPT_COST: usize = 1000;
const STEP_COST: usize = 8;

pub(crate) fn steps(command: &str, context: &GuardContext) -> Result<Vec<Step>, TooComplex> {
    let mut variables = HashMap::from([
        ("HOME".to_owned(), context.home.to_string()),
        ("POTA_HOME".to_owned(), context.pota_home.to_string()),
    ]);
    if let Some(folder) = context.temporary.first() {
        variables.insert("TMPDIR".to_owned(), folder.to_string());
    }
    let mut walker = Walker {
        context,
        variables,
        cwd: Some(context.cwd.to_owned()),
        pipe_source: None,
        steps: Vec::new(),
        nesting: 0,
        budget: BUDGET,
    };
    walker.visit_script(command)?;
    Ok(walker.steps)
}

struct Walker<'a> {
    context: &'a GuardContext<'a>,
    variables: HashMap<String, String>,
    cwd: Option<Utf8PathBuf>,
    /// The index of the step whose output the next one reads.
    pipe_source: Option<usize>,
    steps: Vec<Step>,
    nesting: usize,
    budget: usize,
}

impl Walker<'_> {
    fn spend(&mut self, bytes: usize) -> Result<(), TooComplex> {
        self.budget = self.budget.checked_sub(bytes).ok_or(TooComplex)?;
        Ok(())
    }

    fn visit_script(&mut self, text: &str) -> Result<(), TooComplex> {
        self.spend(text.len() + SCRIPT_COST)?;
        let parsed = pota_shell::parse(text)?;
        self.visit(&parsed.root)?;
        if !parsed.has_syntax_error {
            return Ok(());
        }
        let opened = text.matches(['(', '{']).count();
        let closed = text.matches([')', '}']).count();
        if opened > closed + pota_shell::MAX_DEPTH {
            return Err(TooComplex);
        }
        // The tree may lack a part of the text, so the text is also read without the grammar.
        for (_, command) in pota_shell::split_at_operators(text) {
            self.visit_command(&command)?;
        }
        Ok(())
    }

    fn visit(&mut self, node: &Node) -> Result<(), TooComplex> {
        match node {
            Node::Command(command) => self.visit_command(command),
            Node::List(items) => items.iter().try_for_each(|(_, item)| self.visit(item)),
            Node::Compound(parts) => parts.iter().try_for_each(|part| self.visit(part)),
            Node::Subshell(inner) => self.in_subshell(|walker| walker.visit(inner)),
            Node::Background(inner) => {
                let first = self.steps.len();
                self.in_subshell(|walker| walker.visit(inner))?;
                for step in &mut self.steps[first..] {
                    step.is_in_background = true;
                }
                Ok(())
            }
            Node::Pipeline(stages) => {
                for stage in stages {
                    self.visit(stage)?;
                    self.pipe_source = self.steps.len().checked_sub(1);
                }
                self.pipe_source = None;
                Ok(())
            }
        }
    }

    /// A `cd` inside a subshell does not affect what comes after it.
    fn in_subshell(
        &mut self,
        visit: impl FnOnce(&mut Self) -> Result<(), TooComplex>,
    ) -> Result<(), TooComplex> {
        let cwd = self.cwd.clone();
        visit(self)?;
        self.cwd = cwd;
        Ok(())
    }

    fn visit_command(&mut self, command: &Command) -> Result<(), TooComplex> {
        let pipe_source = self.pipe_source.take();
        for substitution in &command.substitutions {
            self.visit(substitution)?;
        }
        for (name, value) in &command.assignments {
            let value = self.expand(value)?;
            self.variables.insert(name.clone(), value);
        }
        let mut step = Step {
            cwd: self.cwd.clone(),
            input: command.input.clone().unwrap_or_default(),
            ..Step::default()
        };
        for (index, word) in command.words.iter().enumerate() {
            let text = self.expand(word)?;
            // A variable in the program's place may hold its arguments too.
            if index == 0 && word.is_dynamic {
                step.words.extend(text.split_whitespace().map(str::to_owned));
            } else {
                step.words.push(text);
            }
        }
        for file in &command.outputs {
            step.outputs.push(self.expand(file)?);
        }
        if let Some(source) = pipe_source.and_then(|index| self.steps.get_mut(index)) {
            // Any program other than these is assumed to pass its input on.
            let piped = match source.program() {
                "echo" | "printf" => {
                    operands(&source.arguments(), &[]).join(" ").replace("\\n", "\n")
                }
                _ => source.input.clone(),
            };
            source.is_piped = true;
            step.previous_stage = source.words.clone();
            step.input += &piped;
            self.spend(piped.len() + step.previous_stage.len())?;
        }
        self.record(step)
    }

    /// Records the step, and then whatever it starts in its turn.
    fn record(&mut self, mut step: Step) -> Result<(), TooComplex> {
        step.words = strip_wrappers(&step.words).to_vec();
        self.spend(STEP_COST + step.words.len())?;
        if matches!(step.program(), "cd" | "pushd") {
            self.change_directory(&step.arguments())?;
        }
        let child =
            inner_command(&step).map(|words| Step { words, outputs: Vec::new(), ..step.clone() });
        let script = inner_script(&step);
        self.steps.push(step);
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(TooComplex);
        }
        if let Some(child) = child {
            self.record(child)?;
        }
        if let Some(script) = script {
            self.in_subshell(|walker| walker.visit_script(&script))?;
        }
        self.nesting -= 1;
        Ok(())
    }

    fn change_directory(&mut self, arguments: &[&str]) -> Result<(), TooComplex> {
        let target = match operands(arguments, &[]).first() {
            Some(target) => format!("{target}/"),
            None => self.context.home.to_string(),
        };
        self.cwd = match &self.cwd {
            _ if target.contains(UNKNOWN) || arguments == ["-"] => None,
            Some(cwd) => Some(self.context.resolve_path(cwd, &target)),
            None if target.starts_with('/') => Some(self.context.resolve_path("/".into(), &target)),
            None => None,
        };
        self.spend(self.cwd.as_ref().map_or(0, |cwd| cwd.as_str().len()))
    }

    /// Fills in `~`, variables and substitutions, with [`UNKNOWN`] for those that cannot be known.
    fn expand(&mut self, word: &Word) -> Result<String, TooComplex> {
        let mut text = String::new();
        let mut rest = word.text.as_str();
        if rest == "~" || rest.starts_with("~/") {
            text += self.context.home.as_str();
            rest = &rest[1..];
        }
        while word.is_dynamic
            && let Some(start) = rest.find(['$', '`'])
        {
            let (expression, after) = split_expansion(&rest[start..]);
            let value = self.evaluate(expression).unwrap_or(UNKNOWN.into());
            self.spend(value.len())?;
            text += &rest[..start];
            text += &value;
            rest = after;
        }
        Ok(text + rest)
    }

    /// Returns the value of a variable, or the output of one of the few commands that it knows.
    fn evaluate(&self, expression: &str) -> Option<String> {
        match expression {
            "PWD" | "pwd" => self.cwd.as_ref().map(ToString::to_string),
            "git rev-parse --show-toplevel" => Some(self.context.root.to_string()),
            _ if expression.starts_with("mktemp") => {
                self.context.temporary.first().map(|folder| format!("{folder}/new"))
            }
            _ => {
                let name = expression.split(':').next().unwrap_or(expression);
                let default = expression.split_once(":-").map(|(_, default)| default);
                self.variables.get(name).map(String::as_str).or(default).map(str::to_owned)
            }
        }
    }
}

/// Splits text that starts with `$` or a backtick into what is expanded and what comes after it.
fn split_expansion(text: &str) -> (&str, &str) {
    let tail = &text[1..];
    let parts = if text.starts_with('`') {
        tail.split_once('`')
    } else if let Some(command) = tail.strip_prefix('(') {
        command.rsplit_once(')')
    } else if let Some(variable) = tail.strip_prefix('{') {
        variable.split_once('}')
    } else {
        tail.find(|c: char| !c.is_alphanumeric() && c != '_').map(|end| tail.split_at(end))
    };
    parts.unwrap_or((tail, ""))
}

/// Returns the words of the program that this one starts, as `find -exec` does.
fn inner_command(step: &Step) -> Option<Vec<String>> {
    if script_of(&step.words) == Some(Script::File) {
        return Some(operands(&step.arguments(), &[]).into_iter().map(str::to_owned).collect());
    }
    match step.program() {
        // `goal start` only stores its command, but a later `finish` runs it without showing it.
        "pota" if step.arguments().contains(&"goal") => Some(words_after(step, "--")?.to_vec()),
        "find" => {
            let words = words_after(step, "-exec").or_else(|| words_after(step, "-execdir"))?;
            Some(words.iter().take_while(|word| *word != ";" && *word != "+").cloned().collect())
        }
        _ => None,
    }
}

/// Returns the text that this program hands to a shell, as `sh -c` and `eval` do.
fn inner_script(step: &Step) -> Option<String> {
    match script_of(&step.words) {
        Some(Script::Text(text)) => return Some(text.to_owned()),
        Some(Script::Stdin) => return Some(step.input.clone()),
        Some(Script::File) | None => {}
    }
    let arguments = step.arguments();
    match step.program() {
        "eval" | "watch" => {
            let first = *operands(&arguments, &["-n"]).first()?;
            let start = arguments.iter().position(|word| *word == first)?;
            Some(arguments[start..].join(" "))
        }
        "su" | "script" => words_after(step, "-c")?.first().cloned(),
        "trap" => step.words.get(1).cloned(),
        "git" => {
            let words = words_after(step, "foreach")?;
            let options = words.iter().take_while(|word| word.starts_with('-')).count();
            Some(words[options..].join(" "))
        }
        "ssh" => {
            let host = *operands(&arguments, &["-i", "-p", "-o", "-l", "-F", "-J"]).first()?;
            let words = words_after(step, host)?;
            let input = if words.is_empty() { &step.input } else { "" };
            // The `cd` puts the remote command's relative paths outside the worktree.
            Some(format!("cd /remote\n{}\n{input}", words.join(" ")))
        }
        _ => None,
    }
}

fn words_after<'a>(step: &'a Step, word: &str) -> Option<&'a [String]> {
    let index = step.words.iter().position(|other| other == word)?;
    Some(&step.words[index + 1..])
}
