//! The real clients, against a scripted model on loopback. Run it with `cargo xtask e2e`.
#![allow(clippy::unwrap_used)]

mod claude;
mod model;

use camino::Utf8PathBuf;
use pota_testkit::Scratch;

const START: &str = r#"pota goal start --quiet --goal 'Fix the cart' --tasks '[{"title":"Count to two","checks":{"unit":["grep","-q","two","src/cart.txt"]}}]' -- test -s src/cart.txt"#;

fn given(name: &str) -> Utf8PathBuf {
    std::env::var(name).expect("run this with `cargo xtask e2e`").into()
}

/// A repository and a home. They are not under `/tmp`, where sandboxes let everything be written.
fn scratch() -> Scratch {
    let devices = std::fs::read_to_string("/proc/self/net/route").unwrap();
    assert!(devices.lines().count() <= 1, "a client may run only where there is no network");
    Scratch::folder_in(&given("E2E_FOLDER").join("homes"), "home").with_commit()
}

fn verdict(scratch: &Scratch) -> String {
    let mut status = scratch.command(given("E2E_BINARIES").join("pota"));
    let report: serde_json::Value =
        pota_testkit::Ran::of(status.args(["status", "--json"])).ok().json();
    report["verdict"].as_str().unwrap().to_owned()
}
