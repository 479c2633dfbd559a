//! One npm package with the programs of every archive. It has no script, and needs no Node.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::archive::{self, File};

const LAUNCHER: &str = r#"#!/bin/sh
kind=$(uname -m)-$(uname -s)
case $kind in
    x86_64-Linux) kind=x86_64-linux ;;
    aarch64-Linux) kind=aarch64-linux ;;
    x86_64-Darwin) kind=x86_64-macos ;;
    arm64-Darwin) kind=aarch64-macos ;;
esac
program=$(dirname "$(realpath "$0")")/$kind/pota
[ -x "$program" ] || { echo "This package has no pota for $kind. Build one with cargo." >&2; exit 1; }
exec "$program" "$@"
"#;

#[derive(Serialize)]
struct Package {
    name: &'static str,
    version: &'static str,
    description: &'static str,
    license: &'static str,
    bin: &'static str,
    os: [&'static str; 2],
}

pub(super) fn write(path: &Utf8Path, archives: &[(String, Utf8PathBuf)]) -> Result<()> {
    let package = Package {
        name: "pota",
        version: super::VERSION,
        description: "A harness for coding agents: no work is done until its checks pass on the code as it is",
        license: env!("CARGO_PKG_LICENSE"),
        bin: "bin/pota",
        os: ["linux", "darwin"],
    };
    let mut files = vec![
        File::text("package.json", serde_json::to_vec_pretty(&package)?),
        File::program("bin/pota", LAUNCHER),
    ];
    for (kind, archive) in archives {
        for file in archive::read(archive)? {
            match file.name.strip_prefix("bin/") {
                Some(program) => {
                    files.push(File::program(format!("bin/{kind}/{program}"), file.bytes))
                }
                None if !file.name.contains('/')
                    && files.iter().all(|other| other.name != file.name) =>
                {
                    files.push(file)
                }
                None => {}
            }
        }
    }
    archive::write(path, "package", &files)
}
