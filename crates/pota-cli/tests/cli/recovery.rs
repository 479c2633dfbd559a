//! Checkpoints, the way back to one, and handing over.

use pota_testkit::{DirSnapshot, Scratch, eventually};
use serde_json::Value;

use crate::{Project, assert_has, assert_transcript, project, with_goal};

fn picture(scratch: &Scratch) -> DirSnapshot {
    DirSnapshot::of(&scratch.root()).without(".git")
}

#[test]
fn after_a_reset_and_a_clean_the_green_tree_comes_back_and_its_pass_is_fresh() {
    let scratch = with_goal(1);
    scratch.sh("touch gone.txt 'was a file' && git add -A && git commit -qm more && rm gone.txt 'was a file'");
    scratch.fix();
    scratch.write("was a file/장바구니\n.txt", "new");
    scratch.write("docs/plan/cart.md", "plan");
    scratch.script("run", "exit 0");
    scratch.sh("echo staged > staged.txt && git add staged.txt && ln -s src/cart.txt link && echo out > .gitignore && mkdir out && echo 1 > out/a");
    scratch.sh("pota goal verify");
    let green = picture(&scratch);
    scratch.sh("git reset -q --hard && git clean -qfd -e out");
    let (wrecked, git) = (picture(&scratch), DirSnapshot::of(&scratch.root().join(".git")));
    scratch.sh("pota restore --to green");
    picture(&scratch).assert_same(&wrecked);
    let done: Value = scratch.sh("pota restore --to green --apply --json").json();
    picture(&scratch).assert_same(&green);
    DirSnapshot::of(&scratch.root().join(".git")).assert_same(&git);
    assert_eq!(scratch.report()["tasks"][0]["checks"][0]["status"], "passed");
    scratch.sh(&format!("pota restore --to {} --apply", done["undo"]));
    picture(&scratch).without("docs").assert_same(&wrecked);
}

#[test]
fn a_restore_that_is_killed_loses_nothing() {
    let scratch = project();
    let fill =
        |text: &str| (0..1500).for_each(|number| scratch.write(format!("data/{number:04}"), text));
    fill("old");
    scratch.sh("pota checkpoint");
    let old = picture(&scratch);
    fill("new");
    let new = picture(&scratch);
    let mut pota = scratch.shell("exec pota restore --to 1 --apply > /dev/null").spawn().unwrap();
    eventually("the first write", || scratch.read("data/0000") == "old");
    pota.kill().unwrap();
    pota.wait().unwrap();
    for (checkpoint, expected) in [(2, new), (1, old)] {
        scratch.sh(&format!("pota restore --to {checkpoint} --apply"));
        picture(&scratch).assert_same(&expected);
    }
}

#[test]
fn an_ignored_file_and_one_that_could_not_be_brought_back_are_left_alone() {
    let scratch = project();
    scratch.sh("echo old > .env && pota checkpoint && echo .env > .gitignore && echo new > .env && truncate -s 33M big");
    let ran = scratch.run("pota restore --to 1 .env big --apply");
    assert_has(&ran.stdout, &[".env: git ignores", "big: it is too large"]);
    assert!(
        ran.code == Some(1)
            && scratch.read(".env") == "new\n"
            && scratch.root().join("big").exists()
    );
}

#[test]
fn old_checkpoints_are_pruned_but_not_the_goals_start() {
    let scratch = with_goal(1);
    scratch.sh("for n in $(seq 62); do echo $n > src/cart.txt && pota checkpoint || exit; done");
    let kept: Vec<Value> = scratch.sh("pota checkpoint list --json").json();
    assert!(kept.len() <= 60 && kept[0]["kind"] == "start");
    assert!(scratch.state_dir().join("snapshots/objects").read_dir().unwrap().count() <= 60);
    scratch.sh(&format!(
        "pota restore --to {} --apply && pota restore --to start --apply",
        kept[1]["id"]
    ));
    assert_eq!(scratch.read("src/cart.txt"), "one\n");
}

#[test]
fn looking_back() {
    assert_transcript!(
        &with_goal(2),
        r"pota restore --to green
        echo two > src/cart.txt && pota goal verify --quiet
        printf 'three\033[31m\n' > src/cart.txt && touch new.txt && pota checkpoint --note 'a try'
        pota goal verify --quiet
        pota checkpoint list
        pota diff --since green
        cd src && pota diff --name-only .
        pota reflect --facts 'The cart says three' --diagnosis 'I overshot' --decision resume
        pota handoff
        cd src && pota restore --to green ../new.txt
        pota restore --to green --apply
        pota restore --to green ../elsewhere"
    );
}

#[test]
fn green_is_never_that_of_an_earlier_goal() {
    let scratch = with_goal(1);
    scratch.fix();
    scratch.sh("pota goal verify && pota goal finish");
    assert_has(&scratch.sh("pota restore --to green").stderr, &["no goal is open"]);
    scratch.start(r#"["Next"]"#);
    scratch.run("pota restore --to green --apply").refused("no check has passed");
    scratch.sh("pota goal cancel");
    scratch.run("pota restore --to green --apply").refused("no check has passed");
}

#[test]
fn an_undo_that_this_version_stores_opens_whole() {
    let scratch = Scratch::folder().with_pota(crate::binaries());
    let (home, state) = (pota_testkit::workspace().join("fixtures/home/v2"), scratch.state_dir());
    scratch.sh(&format!("mkdir -p {state} && cp -R '{home}/worktree/.' {state}"));
    scratch.sh("touch cart.txt .env && pota restore --to 2 --apply");
    assert_eq!(scratch.read("keys/id"), "key\n");
    let listed = scratch.sh("ls -A && ls -ld keys keys/id | cut -c 1-10").stdout;
    assert_eq!(listed, ".env\n.gitignore\nkeys\ndrwx------\n-rw-------\n");
}
