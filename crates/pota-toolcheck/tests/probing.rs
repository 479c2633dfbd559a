//! Tests probing and installing, with shell scripts in the place of real tools.
#![allow(clippy::unwrap_used)]

use std::time::Duration;

use pota_exec::Environment;
use pota_testkit::Scratch;
use pota_toolcheck::{InstallConsent, Prober, Project, ToolReport};

/// Returns a project whose `PATH` holds no real tool.
fn scratch() -> Scratch {
    let mut scratch = Scratch::folder();
    scratch.set("PATH", scratch.base().join("bin"));
    scratch
}

fn report(scratch: &Scratch, paths: &[&str], consent: InstallConsent) -> ToolReport {
    report_within(scratch, paths, consent, Duration::from_secs(60))
}

fn report_within(
    scratch: &Scratch,
    paths: &[&str],
    consent: InstallConsent,
    timeout: Duration,
) -> ToolReport {
    let environment: Environment = scratch.variables().collect();
    let prober = Prober::new(&scratch.pota_home(), &scratch.root(), &environment, timeout);
    prober.report(&Project::new(&scratch.root(), paths.iter().copied()), consent, |_, _| {})
}

fn states(report: &ToolReport) -> String {
    let results = report.results.iter();
    let states: Vec<_> =
        results.map(|result| format!("{} {:?}", result.name, result.availability)).collect();
    states.join(", ")
}

#[test]
fn nothing_that_the_repository_supplies_is_run() {
    let mut scratch = scratch();
    for path in ["gradlew", "node_modules/.bin/tsc", "bin/node", "tools/javac", "tools/hook"] {
        scratch.script(path, "echo $0 >> $HOME/marker");
    }
    scratch.link_program("javac", scratch.root().join("tools/javac"));
    // This tool is the user's own, but it would run whatever its environment leads it to.
    scratch.script("../bin/npm", "$HOOK; ./gradlew; node; exit 0");
    scratch.set("HOOK", scratch.root().join("tools/hook"));
    scratch.set("PATH", format!("./bin:{}/bin:{}/bin", scratch.root(), scratch.base()));

    let paths = ["package.json", "a.ts", "build.gradle", "gradlew"];
    assert_eq!(
        states(&report(&scratch, &paths, InstallConsent::Given)),
        "node Missing, npm Verified, typescript-language-server Missing, tsc Discovered, \
         java Missing, javac Discovered, jdtls Missing, ./gradlew Discovered"
    );
    assert!(!scratch.home().join("marker").exists());
}

#[test]
fn a_probe_starts_outside_the_project_and_may_not_download() {
    let scratch = scratch();
    scratch.script("../bin/cargo", "echo $(pwd) $RUSTUP_AUTO_INSTALL $* > $HOME/seen");
    scratch.script("../bin/rust-analyzer", "exit 3");
    let report = report(&scratch, &["Cargo.toml"], InstallConsent::NotAsked);
    assert_eq!(states(&report), "rust-analyzer Missing, cargo Verified");
    assert_eq!(report.results[0].check.as_ref().unwrap().status, Some(3));
    assert_eq!(scratch.read(scratch.home().join("seen")), "/ 0 clippy --version\n");
}

#[test]
fn an_equivalent_tool_counts_only_if_the_project_is_configured_for_it() {
    let scratch = scratch();
    scratch.write("pyproject.toml", "[tool.mypy]\n");
    scratch.script("../bin/mypy", "exit 0");
    scratch.script("../bin/flake8", "exit 0");
    let report = report(&scratch, &["pyproject.toml"], InstallConsent::NotAsked);
    assert_eq!(states(&report), "basedpyright Verified, ruff Missing");
    assert_eq!(report.results[0].satisfied_by, Some("mypy"));
    assert!(!report.is_ok());
}

#[test]
fn probes_run_at_the_same_time() {
    let scratch = scratch();
    // Each of these tools ends only after the other one has started.
    for (name, other) in [("cargo", "rust-analyzer"), ("rust-analyzer", "cargo")] {
        let body = format!(": > ~/{name}; until test -e ~/{other}; do /bin/sleep 0.01; done");
        scratch.script(format!("../bin/{name}"), &body);
    }
    assert!(report(&scratch, &["Cargo.toml"], InstallConsent::NotAsked).is_ok());
}

#[test]
fn a_tool_that_hangs_is_reported_as_timed_out() {
    let scratch = scratch();
    scratch.script("../bin/gopls", "exec /bin/sleep 600");
    let timeout = Duration::from_millis(100);
    let report = report_within(&scratch, &["go.mod"], InstallConsent::NotAsked, timeout);
    assert_eq!(states(&report), "gopls Timeout, golangci-lint Missing");
}

#[test]
fn a_package_is_installed_once_and_only_with_consent() {
    let scratch = scratch();
    scratch.script("../tool", "exit 0");
    let tool = scratch.base().join("tool");
    let npm = format!(
        "echo $* >> $HOME/calls; /bin/mkdir -p node_modules/.bin; cd node_modules/.bin; \
         /bin/ln -s {tool} tsc; /bin/ln -s {tool} typescript-language-server"
    );
    scratch.script("../bin/npm", &npm);
    let calls = scratch.home().join("calls");

    assert!(report(&scratch, &["a.ts"], InstallConsent::Unconfirmed).install.refused);
    assert!(!calls.exists());

    let report = report(&scratch, &["a.ts"], InstallConsent::Given);
    assert_eq!(states(&report), "typescript-language-server Verified, tsc Verified");
    assert!(report.results.iter().all(|result| result.installed));
    assert_eq!(scratch.read(calls), "ci --ignore-scripts --no-audit --no-fund\n");
}

#[test]
fn a_failed_install_says_why_and_leaves_no_folder() {
    let scratch = scratch();
    scratch.script("../bin/npm", "echo checksum mismatch; exit 1");
    let report = report(&scratch, &["a.ts"], InstallConsent::Given);
    let diagnostic = report.results[0].install.diagnostic.as_ref().unwrap();
    assert!(diagnostic.ends_with("failed: checksum mismatch"), "{diagnostic}");
    assert!(!scratch.pota_home().join("tools/typescript").exists());
}
