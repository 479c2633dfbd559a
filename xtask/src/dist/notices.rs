//! The licences of the crates that are linked into the programs.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::Result;
use camino::Utf8PathBuf;
use pota_testkit::{Ran, workspace};
use serde::Deserialize;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    source: Option<String>,
    manifest_path: Utf8PathBuf,
}

pub(super) fn text() -> Result<String> {
    let cargo = |line: &str| {
        Ran::of(Command::new(env!("CARGO")).args(line.split(' ')).current_dir(workspace())).ok()
    };
    let tree =
        cargo("tree --locked --package pota-cli --edges normal,no-proc-macro --prefix none").stdout;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let (mut list, mut holders) = (String::new(), BTreeMap::<_, Vec<_>>::new());
    for Package { name, version, license, source, manifest_path } in
        cargo("metadata --locked --format-version 1 --filter-platform host-tuple")
            .json::<Metadata>()
            .packages
    {
        if source.is_some() && linked.contains(&*format!("{name} v{version}")) {
            list += &format!("{name} {version}: {}\n", license.unwrap_or_default());
            for file in manifest_path.with_file_name("").read_dir_utf8()?.flatten() {
                let is_notice = ["LICEN", "COPYING", "NOTICE"]
                    .iter()
                    .any(|start| file.file_name().to_uppercase().starts_with(start));
                std::fs::read_to_string(file.path())
                    .into_iter()
                    .filter(|_| is_notice)
                    .for_each(|text| holders.entry(text).or_default().push(name.clone()));
            }
        }
    }
    let texts: String = holders
        .iter()
        .map(|(text, names)| format!("\n===== {} =====\n\n{text}", names.join(", ")))
        .collect();
    Ok(format!("Pota's programs contain these crates.\n\n{list}{texts}"))
}
