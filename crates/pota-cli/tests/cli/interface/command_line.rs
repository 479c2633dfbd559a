//! Lists everything that the command line accepts, hidden or not, one fact on each line.

use std::collections::BTreeSet;

use clap::{Arg, ArgAction, Command};

pub(super) fn list() -> BTreeSet<String> {
    let mut root = pota_cli::command();
    // Building adds `--help`, numbers the positional arguments and passes global flags down.
    root.build();
    let mut lines = BTreeSet::new();
    list_command(&root, "pota", &mut lines);
    lines
}

fn list_command(command: &Command, path: &str, lines: &mut BTreeSet<String>) {
    lines.insert(path.to_owned());
    // The subcommands of `help` only repeat the names of the real commands.
    if command.get_name() == "help" {
        return;
    }
    for argument in command.get_arguments() {
        for spelling in spellings(argument) {
            for fact in facts(argument) {
                lines.insert(format!("{path}: {spelling} {fact}"));
            }
        }
    }
    for subcommand in command.get_subcommands() {
        let mut names = vec![subcommand.get_name()];
        names.extend(subcommand.get_all_aliases());
        for name in names {
            list_command(subcommand, &format!("{path} {name}"), lines);
        }
    }
}

/// An alias is listed like any other name, so a flag may be renamed if it keeps the old spelling.
fn spellings(argument: &Arg) -> Vec<String> {
    if argument.is_last_set() {
        return vec!["the argument after --".to_owned()];
    }
    if let Some(index) = argument.get_index() {
        return vec![format!("argument {index}")];
    }
    let mut spellings = Vec::new();
    if let Some(long) = argument.get_long() {
        spellings.push(format!("--{long}"));
    }
    if let Some(short) = argument.get_short() {
        spellings.push(format!("-{short}"));
    }
    for alias in argument.get_all_aliases().unwrap_or_default() {
        spellings.push(format!("--{alias}"));
    }
    for alias in argument.get_all_short_aliases().unwrap_or_default() {
        spellings.push(format!("-{alias}"));
    }
    spellings
}

/// Each fact is something that a user may do, so a more lenient command line only adds lines.
fn facts(argument: &Arg) -> Vec<String> {
    let value_count = argument.get_num_args().unwrap();
    let mut facts = Vec::new();
    if value_count.min_values() == 0 {
        facts.push("needs no value".to_owned());
    }
    if value_count.max_values() > 0 {
        facts.push("takes a value".to_owned());
    }
    if value_count.max_values() > 1 || matches!(argument.get_action(), ArgAction::Append) {
        facts.push("takes several values".to_owned());
    }
    if !argument.is_required_set() {
        facts.push("is optional".to_owned());
    }
    for value in argument.get_possible_values() {
        for name in value.get_name_and_aliases() {
            facts.push(format!("accepts {name}"));
        }
    }
    facts
}
