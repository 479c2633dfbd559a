//! Measures `pota check` in a workspace of 20 packages, against turbo and against the checks alone.

use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use pota_testkit::{Scratch, workspace};

use super::setup::Bench;
use super::timing::median_times;
use crate::cargo::run_command;

const TURBO_VERSION: &str = "2.11.14";
const PACKAGES: usize = 20;
const FILES_PER_PACKAGE: usize = 50;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let turbo = install_turbo()?;
    let scratch = packages(bench);
    let pota = || pota_check(&scratch, &[]);
    let turbo = || {
        let mut command = scratch.command(&turbo);
        command.args(["run", "test"]).envs([
            ("TURBO_TELEMETRY_DISABLED", "1"),
            ("DO_NOT_TRACK", "1"),
            ("TURBO_NO_UPDATE_NOTIFIER", "1"),
            ("TURBO_DAEMON", "false"),
        ]);
        command
    };
    // The first round runs every check in both tools, and is not counted.
    let times = median_times(31, [&pota, &turbo])?;
    ensure!(take_runs(&scratch) == 2 * PACKAGES, "a package was tested twice by one tool");
    let work = "`pota check` with nothing to run, 20 packages ÷ `turbo run test`, all cached";
    bench.table.ratio(work, times, Some(0.333));

    // From here on, a check takes as long as a small package's tests do.
    scratch.write("../delay", "0.5");
    let after_editing = |path: &str| {
        scratch.write(path, format!("// {:?}\n", SystemTime::now()));
        pota_check(&scratch, &[])
    };
    let one_changed = || after_editing("packages/p07/src/file_0.js");
    let alone = || {
        let mut command = scratch.command("sh");
        command.arg("test.sh").current_dir(scratch.root().join("packages/p07"));
        command
    };
    let times = median_times(7, [&one_changed, &alone])?;
    ensure!(take_runs(&scratch) == 2 * 8, "not exactly the changed package was tested");
    bench.table.ratio("`pota check`, one package changed ÷ its check alone", times, Some(1.1));

    ensure!(after_editing("packages/p07/README.md").output()?.status.success());
    let runs = take_runs(&scratch) as f64;
    bench.table.absolute("Checks that run when only a readme changed", runs, "checks", 0.0);
    side_by_side(bench)
}

fn side_by_side(bench: &mut Bench) -> Result<()> {
    let scratch = bench.project();
    let mut policy = String::from("[gate]\njobs = 4\n[checks]\n");
    for number in 0..8 {
        policy += &format!("c{number} = {{ run = 'sleep 1 && test -d . # {number}' }}\n");
    }
    scratch.write("pota.toml", policy);
    scratch.sh("git add -A && git commit -qm checks");
    let pota = || pota_check(&scratch, &["--force"]);
    let sleep = || scratch.shell("exec sleep 2");
    let work = "Eight one-second checks, `jobs = 4` ÷ `sleep 2`";
    bench.table.ratio(work, median_times(3, [&pota, &sleep])?, Some(1.1));
    Ok(())
}

/// An npm workspace in which each package's test notes that it ran, outside the tree.
fn packages(bench: &Bench) -> Scratch {
    let scratch = bench.project();
    for program in ["node", "npm"] {
        scratch.borrow_program(program);
    }
    let base = scratch.base();
    scratch.write("../delay", "0");
    let mut policy = String::new();
    let mut locked = vec![r#""":{"name":"root","workspaces":["packages/*"]}"#.to_owned()];
    for number in 0..PACKAGES {
        let name = format!("p{number:02}");
        let folder = format!("packages/{name}");
        let package = format!(r#""name":"{name}","version":"1.0.0""#);
        scratch.write(
            format!("{folder}/package.json"),
            format!(r#"{{{package},"scripts":{{"test":"sh test.sh"}}}}"#),
        );
        scratch.write(
            format!("{folder}/test.sh"),
            format!("read delay < {base}/delay; echo >> {base}/runs; sleep $delay\n"),
        );
        scratch.write(format!("{folder}/README.md"), format!("# {name}\n"));
        for file in 0..FILES_PER_PACKAGE - 3 {
            let line = format!("export const value{file} = compute({number});\n");
            scratch.write(format!("{folder}/src/file_{file}.js"), line.repeat(40));
        }
        locked.push(format!(r#""{folder}":{{{package}}}"#));
        locked.push(format!(r#""node_modules/{name}":{{"resolved":"{folder}","link":true}}"#));
        policy += &format!(
            "[checks.{name}]\nrun = ['sh', 'test.sh']\ncwd = '{folder}'\n\
             inputs = ['{folder}/', 'package-lock.json', '!*.md']\n"
        );
    }
    scratch.write("pota.toml", policy);
    scratch.write(
        "package.json",
        r#"{"name":"root","private":true,"packageManager":"npm@10.0.0","workspaces":["packages/*"]}"#,
    );
    let locked = locked.join(",");
    scratch.write(
        "package-lock.json",
        format!(r#"{{"name":"root","lockfileVersion":3,"packages":{{{locked}}}}}"#),
    );
    scratch.write("turbo.json", r#"{"tasks":{"test":{}}}"#);
    scratch.write(".gitignore", ".turbo\nnode_modules\n");
    scratch.sh("git add -A && git commit -qm packages && sync");
    scratch
}

fn pota_check(scratch: &Scratch, arguments: &[&str]) -> Command {
    let mut command = scratch.command(scratch.base().join("bin/pota"));
    command.arg("check").args(arguments);
    command
}

/// How many tests have run since this was last asked.
fn take_runs(scratch: &Scratch) -> usize {
    let runs = scratch.read("../runs").lines().count();
    scratch.write("../runs", "");
    runs
}

/// Installs turbo below `target`, and returns its native binary, which starts without Node.
fn install_turbo() -> Result<Utf8PathBuf> {
    let folder = workspace().join(format!("target/turbo-{TURBO_VERSION}"));
    if native_binary(&folder).is_none() {
        std::fs::create_dir_all(&folder)?;
        // Install scripts are off, so turbo itself only ever runs in a throw-away home.
        let mut npm = Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--save-exact", "--ignore-scripts"]);
        run_command(npm.arg("--prefix").arg(&folder).arg(format!("turbo@{TURBO_VERSION}")))?;
    }
    native_binary(&folder).context("npm installed no turbo binary for this platform")
}

fn native_binary(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "64" };
    let binary = folder.join(format!("node_modules/@turbo/{system}-{processor}/bin/turbo"));
    binary.is_file().then_some(binary)
}
