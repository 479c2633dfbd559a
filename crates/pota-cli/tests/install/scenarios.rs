//! Ways in which installers of this kind damage a home. I1 is a property test in `pota-hosts`.

use pota_testkit::{Answer, DirSnapshot, Ran, Scratch};
use serde_json::Value;

use crate::{CONFIG, home, home_named, theirs};

/// The Stop command that a host has been given, as a shell line.
fn stop_command(scratch: &Scratch, file: &str) -> String {
    let hooks: Value = serde_json::from_str(&scratch.read(scratch.home().join(file))).unwrap();
    let handler = &hooks["hooks"]["Stop"][0]["hooks"][0];
    let command = handler["command"].as_str().unwrap();
    match handler["args"].as_array() {
        Some(args) => {
            let args = args.iter().map(|word| word.as_str().unwrap());
            pota_text::command_line(&[command].into_iter().chain(args).collect::<Vec<_>>())
        }
        None => command.to_owned(),
    }
}

const CODEX_HOOKS: &str = ".codex/plugins/cache/pota/pota-hooks/1.0.0/hooks/hooks.json";
const CLAUDE_HOOKS: &str = ".pota/install/claude/pota/hooks/hooks.json";

fn stop(scratch: &Scratch, command: &str) -> Ran {
    scratch.hook("claude/user-prompt-submit");
    Ran::with_input(&mut scratch.shell(command), &scratch.payload("codex/stop").bytes())
}

#[test]
fn a_settings_file_that_does_not_parse_is_refused_with_nothing_written() {
    for (file, text) in [(".codex/config.toml", "a = \n"), (".claude/settings.json", "{\"a\":1,}")]
    {
        let scratch = home();
        scratch.write(scratch.home().join(file), text);
        let before = DirSnapshot::of(scratch.home());
        scratch.run("pota install --yes --force").refused(&format!("{file}` does not parse"));
        DirSnapshot::of(scratch.home()).assert_same(&before);
    }
}

#[test]
fn links_into_a_dotfiles_folder_and_modes_survive() {
    let linkings = [
        "mv .codex dotfiles && ln -s dotfiles .codex",
        "mkdir dotfiles && mv .codex/config.toml .claude/settings.json dotfiles \
         && ln -s ../dotfiles/config.toml .codex && ln -s ~/dotfiles/settings.json .claude",
    ];
    for linking in linkings {
        let scratch = home();
        scratch.sh(&format!("cd && {linking}"));
        let before = theirs(&scratch);
        scratch.sh("pota install --yes && POTA_TEST_VERSION=9.0.0 pota upgrade");
        scratch.sh("cd && test -L .codex -o -L .codex/config.toml && grep -q pota@pota dotfiles/config.toml");
        assert!(scratch.sh("ls -l ~/dotfiles/config.toml").stdout.starts_with("-rw-------"));
        scratch.sh("pota uninstall");
        theirs(&scratch).assert_same(&before);
    }
}

#[test]
fn a_host_on_another_file_system_works_and_is_remembered() {
    let (scratch, other) = (home(), Scratch::folder_in(&pota_testkit::in_memory(), "codex"));
    let before = (theirs(&scratch), DirSnapshot::of(other.home()));
    scratch.sh(&format!(
        "CODEX_HOME={} pota install --hosts codex && POTA_TEST_VERSION=9.0.0 pota upgrade",
        other.home()
    ));
    assert!(other.home().join("plugins/cache/pota/pota/9.0.0").exists());
    theirs(&scratch).assert_same(&before.0);
    scratch.sh("pota uninstall");
    DirSnapshot::of(other.home()).assert_same(&before.1);
}

#[test]
fn a_read_only_file_is_left_alone_and_the_lines_that_are_printed_work() {
    for (host, file) in [("codex", ".codex/config.toml"), ("claude", ".claude/settings.json")] {
        let scratch = home();
        scratch.sh(&format!("chmod 444 ~/{file}"));
        let (before, install) =
            (DirSnapshot::of(scratch.home()), format!("pota install --yes --hosts {host}"));
        let refusal = scratch.run(&install).refused("it is read-only");
        DirSnapshot::of(scratch.home()).assert_same(&before);

        let lines = refusal.stderr.split_once("Add:\n").unwrap().1;
        scratch.sh(&format!("rm -f ~/{file}"));
        scratch.write(scratch.home().join(file), lines);
        scratch.sh(&format!("chmod 444 ~/{file} && {install}"));
        assert!(scratch.sh("pota uninstall").stdout.contains("remove them yourself"));
        assert_eq!(scratch.read(scratch.home().join(file)), lines);
    }
}

#[test]
fn the_hooks_run_from_a_home_with_an_awkward_name() {
    let scratch = home_named("Jo O'Neil (work) $x 한글");
    scratch.sh(
        "pota install --yes && ~/.pota/install/claude/pota/bin/pota goal start --goal Ship Pack",
    );
    for file in [CODEX_HOOKS, CLAUDE_HOOKS] {
        assert!(stop(&scratch, &stop_command(&scratch, file)).ok().json::<Answer>().is_block());
    }
    scratch.sh("pota doctor");
}

#[test]
fn the_first_hook_command_outlives_upgrades_and_its_plugin_never_changes() {
    let scratch = home();
    scratch.sh("pota install && pota goal start --goal Ship Pack");
    let plugin = || DirSnapshot::of(&scratch.home().join(".codex/plugins/cache/pota/pota-hooks"));
    let (command, first) = (stop_command(&scratch, CODEX_HOOKS), plugin());
    scratch.sh("POTA_TEST_VERSION=9.0.0 pota upgrade && POTA_TEST_VERSION=9.1.0 pota upgrade");
    assert!(stop(&scratch, &command).ok().json::<Answer>().is_block());
    plugin().assert_same(&first);
    // Codex has its users approve these bytes. If this snapshot changes, all of them are asked again.
    let bytes = scratch
        .sh("cd ~/.codex/plugins/cache/pota/pota-hooks && find . -type f | sort | xargs tail -n+1")
        .stdout;
    insta::assert_snapshot!(bytes.replace(scratch.home().as_str(), "/home/dev"));
}

#[test]
fn doctor_says_whether_the_gate_has_ever_fired() {
    let scratch = home();
    scratch.sh("pota install --hosts claude && pota doctor");
    let never = "WARN Claude Code hook fired: the gate has never fired there\n     Start `claude`";
    assert!(scratch.sh("pota doctor").stdout.contains(never));
    scratch.hook("claude/session-start.startup");
    let report = scratch.sh("pota doctor").stdout;
    assert!(report.contains("OK Claude Code hook fired: last at 20"), "{report}");
    assert!(report.contains(concat!("answered by pota ", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn a_hook_after_an_uninstall_blocks_nothing_and_creates_nothing() {
    let scratch = home();
    scratch.sh("pota install && pota goal start --goal Ship Pack");
    let commands = [CODEX_HOOKS, CLAUDE_HOOKS].map(|file| stop_command(&scratch, file));
    assert!(stop(&scratch, &commands[0]).json::<Answer>().is_block());
    scratch.hook("claude/user-prompt-submit");
    scratch.sh("pota uninstall && test ! -e ~/.pota/install");
    let after = DirSnapshot::of(scratch.home());
    for command in commands {
        let ran = stop(&scratch, &command);
        // To a host, only output or exit code 2 is a block.
        assert_eq!((ran.stdout.as_str(), ran.code), ("", Some(127)));
    }
    DirSnapshot::of(scratch.home()).assert_same(&after);
    assert_eq!(scratch.read(scratch.home().join(".codex/config.toml")), CONFIG);
    assert!(scratch.sh("pota status").stdout.contains("Ship"));
}
