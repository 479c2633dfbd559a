//! Scratch homes that have the pota under test.

use pota_testkit::Scratch;

pub(crate) fn scratch_with_pota() -> Scratch {
    Scratch::folder().with_pota(std::env::var("E2E_BINARIES").unwrap().as_str().into())
}

/// A scratch home whose environment has just enough to find npm and to reach the registry.
pub(crate) fn scratch_with_npm() -> Scratch {
    let mut scratch = scratch_with_pota();
    scratch.borrow_program("node");
    scratch.borrow_program("npm");
    for name in ["NODE_EXTRA_CA_CERTS", "HTTPS_PROXY", "https_proxy", "npm_config_registry"] {
        if let Ok(value) = std::env::var(name) {
            scratch.set(name, value);
        }
    }
    scratch
}
