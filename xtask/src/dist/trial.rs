//! Each package has to install, pass `pota doctor`, and gate a goal once the package itself is gone.

use anyhow::{Result, ensure};
use camino::Utf8Path;
use pota_testkit::Scratch;
use pota_text::shell_quote;

pub(super) fn run(archive: &Utf8Path, package: &Utf8Path) -> Result<()> {
    let unpack =
        format!("tar -xzf {} && ./pota-*/bin/pota install --yes", shell_quote(archive.as_str()));
    let npx = format!(
        "npx --yes --offline --package {} pota install --yes",
        shell_quote(package.as_str())
    );
    for install in [unpack, npx] {
        let scratch = Scratch::repository();
        ["node", "npx"].into_iter().for_each(|name| scratch.borrow_program(name));
        scratch.sh(&format!("mkdir ../download && cd ../download && {install} && cd .. && rm -rf download ~/.npm bin/node bin/npx"));
        let installed = scratch.pota_home().join("install/bin");
        let scratch = scratch.with_pota(&installed);
        ensure!(
            scratch
                .sh("pota doctor && pota auto-upgrade status")
                .stdout
                .contains(r#""origin": "package""#),
            "it does not know that it is a package"
        );
        scratch.sh(r#"pota goal start --goal G --tasks '[{"title":"A","checks":{"unit":["grep","two","src/cart.txt"]}}]' -- ls src"#);
        ensure!(
            scratch.hook("claude/stop.first").is_block(),
            "an open goal did not hold the agent"
        );
        scratch.sh("echo two > src/cart.txt && pota goal finish && pota status --check");
        println!("This gives a pota that gates a goal: {install}");
    }
    Ok(())
}
