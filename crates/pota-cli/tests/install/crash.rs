//! The process is aborted, or a write fails, at every write in turn.

use std::process::Stdio;

use pota_testkit::{DirSnapshot, Ran, Scratch, in_memory};

use crate::home;

const INSTALL: &str = "pota install --yes";
const UPGRADE: &str = "env POTA_TEST_VERSION=9.0.0 pota upgrade --hosts codex,claude,opencode";
const UNINSTALL: &str = "pota uninstall";
/// As a version that is not installed, so that it recovers and does not go on to put files back.
const RECOVER: &str = "env POTA_TEST_VERSION=0.0.1 pota repair --apply";

struct Trial {
    scratch: Scratch,
    /// Holds the home.
    memory: Scratch,
    start: DirSnapshot,
    old: DirSnapshot,
    new: DirSnapshot,
}

impl Trial {
    fn new(preparation: &str, command: &str) -> Self {
        let (mut scratch, memory) = (home(), Scratch::folder_in(&in_memory(), "home"));
        scratch.sh(&format!("cp -Rp ~/. {}", memory.home()));
        scratch.set("HOME", memory.home().as_str());
        scratch.sh(&format!("mkdir -m 700 ~/.pota && {preparation}"));
        let (start, old) = (DirSnapshot::of(memory.home()), settled(&memory));
        scratch.sh(command);
        Self { new: settled(&memory), scratch, memory, start, old }
    }

    fn run(&self, fault: &str, point: usize, command: &str) -> Ran {
        self.scratch
            .run(&format!("ulimit -c 0; export POTA_TEST_{fault}_AT={point}; exec {command}"))
    }

    /// Whether the home is the new one. It has to be that or the old one.
    #[track_caller]
    fn is_new(&self, when: &str) -> bool {
        let now = settled(&self.memory);
        let (from_old, from_new) = (now.differences(&self.old), now.differences(&self.new));
        assert!(from_old.is_empty() || from_new.is_empty(), "{when}: {from_old:#?} {from_new:#?}");
        from_new.is_empty()
    }

    fn recovers(&self, when: &str) -> bool {
        let ran = self.scratch.sh(RECOVER);
        assert_eq!(ran.stderr, "", "{when}");
        self.is_new(when)
    }
}

/// The lock is never removed, and the manifest's times differ from run to run.
fn settled(scratch: &Scratch) -> DirSnapshot {
    let picture = DirSnapshot::of(scratch.home()).without(".pota/lifecycle.lock");
    picture.without_lines(".pota/install/lifecycle.json", "At\":")
}

pub(crate) fn survives_every_fault(preparation: &str, command: &str) {
    let trial = Trial::new(preparation, command);
    let home = trial.memory.home();
    let mut ends = Vec::new();
    for point in 0.. {
        trial.start.restore(home);
        let ran = trial.run("ABORT", point, command);
        if ran.code.is_some() {
            ran.ok();
            break;
        }
        // A different step of the recovery each time.
        trial.run("ABORT", point * 7 % 23, RECOVER);
        ends.push(trial.recovers(&format!("aborted at {point}")));

        trial.start.restore(home);
        let ran = trial.run("FAIL", point, command);
        assert!(ran.stderr.contains("the test failed this write"), "at {point}: {ran}");
        if ran.code == Some(0) {
            assert!(trial.recovers(&format!("failed at {point}")));
        } else {
            assert!(!trial.is_new(&format!("failed at {point}")));
        }
    }
    let commit = ends.iter().position(|&is_new| is_new).unwrap();
    assert!(commit > 20 && ends[commit..].iter().all(|&is_new| is_new), "one write is the commit");

    // Just before the commit there is most to undo, and just after it most to finish.
    let mut recovery_points = 0;
    for point in [commit - 1, commit] {
        trial.start.restore(home);
        trial.run("ABORT", point, command);
        let crashed = DirSnapshot::of(home);
        for step in 0.. {
            crashed.restore(home);
            let is_through = trial.run("ABORT", step, RECOVER).code.is_some();
            assert_eq!(trial.recovers(&format!("aborted at {point}, then at {step}")), ends[point]);
            if is_through {
                break;
            }
            recovery_points += 1;
        }
    }
    #[allow(clippy::print_stdout, reason = "the manual's figures come from here")]
    {
        println!("{command}: {} points, and {recovery_points} in recovery", ends.len());
    }
}

#[test]
fn an_install_ends_as_the_old_home_or_the_new() {
    survives_every_fault("true", INSTALL);
}

#[test]
fn an_upgrade_ends_as_the_old_home_or_the_new() {
    survives_every_fault(INSTALL, UPGRADE);
}

#[test]
fn an_uninstall_ends_as_the_old_home_or_the_new() {
    survives_every_fault(&format!("{INSTALL} && claude plugin disable pota@pota"), UNINSTALL);
}

#[test]
fn installs_at_once_take_turns() {
    let scratch = home();
    let before = crate::theirs(&scratch);
    let start = |hosts| {
        scratch
            .shell(&format!("pota install --yes --hosts {hosts}"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in
        ["codex", "claude", "all", "opencode,antigravity", "codex,claude", "all"].map(start)
    {
        assert!(child.wait().unwrap().success());
    }
    assert!(scratch.sh("pota upgrade").stdout.contains("is already installed"));
    scratch.sh(UNINSTALL);
    crate::theirs(&scratch).assert_same(&before);
}

#[test]
fn any_lifecycle_command_recovers_first_and_a_preview_does_not() {
    let scratch = home();
    scratch.run("ulimit -c 0; POTA_TEST_ABORT_AT=60 pota install");
    let crashed = DirSnapshot::of(scratch.home());
    assert!(scratch.run("pota doctor").stdout.contains("FAIL transaction"));
    for preview in ["pota repair", "pota install --dry-run", "pota uninstall --dry-run"] {
        assert!(scratch.sh(preview).stdout.contains("would first be undone"));
    }
    DirSnapshot::of(scratch.home()).assert_same(&crashed);
    for command in [INSTALL, "pota upgrade", UNINSTALL] {
        crashed.restore(scratch.home());
        assert!(scratch.sh(command).stdout.contains("has been undone"));
    }
}
