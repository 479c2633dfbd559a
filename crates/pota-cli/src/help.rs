//! What clap's derive cannot say: who uses each command, and an example of it.

use clap::Command;

use crate::style::{STRONG, paint};

/// Each example starts with the words that name its command. A command's first stands for it in the list.
#[rustfmt::skip]
const GROUPS: [(&str, &[&str]); 4] = [
    ("For you, day to day", &[
        "status --watch",
        "run --host claude --jobs 2",
        "report --format html",
        "diff --since green",
        "restore --to green src --apply",
        "checkpoint --note 'before the refactor'",
        "checkpoint list",
        "handoff",
        "guard explain -- 'git push --force'",
        "guard allow 3f2a9c1b7d04",
        "guard log",
    ]),
    ("For you, to set up", &[
        "install --hosts claude,codex",
        "doctor",
        "init --dry-run",
        "toolcheck --install --yes",
        "upgrade",
        "auto-upgrade status",
        "auto-upgrade on",
        "auto-upgrade off",
        "auto-upgrade run",
        "repair --apply",
        "uninstall --dry-run",
        "cleanup --yes",
        "completions zsh",
        "version",
    ]),
    ("For the agent", &[
        r#"goal start --goal 'Add CSV export' --tasks '[{"title": "Write it", "checks": {"unit": ["npm", "test"]}}]' -- npm run ci"#,
        "goal status",
        "goal ready",
        "goal task complete task-1",
        "goal verify task-1 --expect-fail",
        "goal finish",
        "goal recheck",
        "goal waive f-7f3ea2958d --reason 'The feature was removed'",
        "goal replan --tasks @tasks.json",
        "goal claim",
        "goal brief task-1",
        "goal assign task-1 --agent a52c --model sonnet --effort medium",
        "goal receipt task-1 --kind unit --command 'npm test' --exit-code 0",
        "goal pause --reason 'Which currency?'",
        "goal resume",
        "goal block --reason 'The staging database is down'",
        "goal cancel --reason 'No longer wanted'",
        "goal complete",
        "goal stats --history",
        "task start task-2",
        "reflect --facts 'It fails only in CI' --diagnosis 'The time zone differs' --decision resume",
        "plan new csv export",
        "plan complete csv-export",
        "plan check --strict",
        "plan index --archive",
        "memory new billing --summary 'Amounts are whole cents'",
        "memory check",
        "memory index --dry-run",
        "work",
        "review",
        "guide heavy",
    ]),
    ("For CI", &["audit --base origin/main --github"]),
];

pub(crate) fn complete(root: Command) -> Command {
    let mut list = String::new();
    for (title, examples) in GROUPS {
        let mut commands: Vec<_> = examples
            .iter()
            .filter_map(|example| root.find_subcommand(example.split(' ').next()?))
            .collect();
        commands.dedup_by_key(|command| command.get_name());
        let line = |command: &&Command| {
            format!(
                "\n  {}  {}",
                paint(STRONG, format!("{:12}", command.get_name())),
                command.get_about().unwrap_or_default()
            )
        };
        list += &format!(
            "{}{}\n\n",
            paint(STRONG.underline(), format!("{title}:")),
            commands.iter().map(line).collect::<String>()
        );
    }
    let options = paint(STRONG.underline(), "Options:");
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{options}\n{{options}}\n\n`pota <COMMAND> --help` has each command's options, and an example."
    );
    root.help_template(template).mut_subcommands(|command| with_example(command, ""))
}

fn with_example(command: Command, above: &str) -> Command {
    let path = format!("{above}{} ", command.get_name());
    let example = GROUPS
        .iter()
        .flat_map(|(_, examples)| *examples)
        .find(|example| format!("{example} ").starts_with(&path));
    let notes = command.get_after_help().map(|notes| format!("{notes}\n\n")).unwrap_or_default();
    let text = example.map(|example| format!("{notes}Example:\n  pota {example}")).unwrap_or(notes);
    command.after_help(text).mut_subcommands(|inner| with_example(inner, &path))
}
