//! Installs the pinned clients, then runs `tests/e2e` where only loopback exists.

use std::process::Command;

use anyhow::Result;
use pota_testkit::workspace;

use crate::cargo::{self, Profile, succeed};

const CLIENTS: [&str; 3] =
    ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3", "opencode-ai@1.19.5"];

pub(crate) fn run(filter: Option<&str>) -> Result<()> {
    let folder = cargo::target()?.join("e2e");
    let (clients, pins) = (folder.join("clients"), CLIENTS.join("\n"));
    let stamp = clients.join("pins");
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&pins) {
        std::fs::create_dir_all(&clients)?;
        // A client's install script may run the client, which must not see the real home.
        let mut npm = Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund", "--save-exact", "--ignore-scripts"]);
        succeed(npm.arg("--prefix").arg(&clients).args(CLIENTS))?;
        std::fs::write(&stamp, pins)?;
    }
    let binaries = cargo::binaries(Profile::Faulty)?;
    let mut tools = Command::new(env!("CARGO"));
    tools.args(["test", "--locked", "--package", "xtask", "--test", "tools"]).args(filter);
    succeed(tools.env("E2E_BINARIES", &binaries).current_dir(workspace()))?;
    let test = ["test", "--locked", "--package", "xtask", "--test", "e2e"];
    cargo::run(&[test.as_slice(), &["--no-run"]].concat())?;
    let mut isolated = Command::new("unshare");
    isolated.args([
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        r#"ip link set lo up && exec "$@""#,
        "-",
    ]);
    isolated.arg(env!("CARGO")).args(test).arg("--offline").args(filter);
    succeed(
        isolated.env("E2E_FOLDER", folder).env("E2E_BINARIES", binaries).current_dir(workspace()),
    )
}
