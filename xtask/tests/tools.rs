//! A pinned tool, installed for real from the package registry. `cargo xtask e2e` runs this.
#![allow(clippy::unwrap_used)]

use pota_exec::Environment;
use pota_testkit::Scratch;
use pota_toolcheck::{Installer, Recipe};

/// Only what it takes to find npm and to reach the registry.
fn connected() -> Scratch {
    let mut scratch =
        Scratch::folder().with_pota(std::env::var("E2E_BINARIES").unwrap().as_str().into());
    ["node", "npm"].into_iter().for_each(|name| scratch.borrow_program(name));
    for name in ["NODE_EXTRA_CA_CERTS", "HTTPS_PROXY", "https_proxy", "npm_config_registry"] {
        std::env::var(name).into_iter().for_each(|value| scratch.set(name, value));
    }
    scratch
}

#[test]
fn a_pinned_tool_is_installed_and_then_found() {
    let scratch = connected();
    scratch.write("cart.ts", "");
    scratch.sh("pota toolcheck --install --yes");
    assert!(scratch.sh("pota toolcheck").stdout.contains("OK typescript-language-server"));
    scratch.sh("~/.pota/tools/bin/tsc --noEmit cart.ts");
}

#[test]
fn a_wrong_checksum_installs_nothing() {
    let (scratch, mut recipe) = (connected(), Recipe::of("tsc").unwrap());
    for (_, text) in &mut recipe.files {
        if let Some(at) = text.find("sha512-") {
            text.replace_range(at + 7..at + 15, "AAAAAAAA");
        }
    }
    let installer =
        Installer::new(&scratch.pota_home(), Environment::from_iter(scratch.variables()));
    let error = installer.install(&recipe).unwrap_err();
    assert!(error.contains("EINTEGRITY"), "{error}");
    assert_eq!(scratch.sh("ls ~/.pota/tools").stdout, "lock\n");
}
