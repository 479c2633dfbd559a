//! Prints the seconds that one use of a scratch tree takes, for `cargo xtask bench scratch`.
//!
//! It runs in a checkout, and takes pota's home and then the paths of files to replace. The scan is
//! not timed, because a check has made it before it asks for a scratch tree.
#![allow(clippy::print_stdout)]

use std::time::{Duration, Instant, SystemTime};

use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_fs::FileKind;
use pota_scratch::{Isolation, Replacement, Request, with_scratch_tree};
use pota_tree::Tree;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let home = Utf8PathBuf::from(arguments.next().ok_or("pota's home is missing")?);
    let content = Some((FileKind::File, format!("{:?}", SystemTime::now()).into_bytes()));
    let replacements: Vec<_> =
        arguments.map(|path| Replacement { path: path.into(), content: content.clone() }).collect();
    let environment = Environment::from_iter(std::env::vars_os());
    let tree = Tree::open(&home, ".".into(), environment.clone(), SystemTime::now)?;
    let request = Request {
        tree: &tree,
        manifest: &tree.scan(&[], Instant::now() + Duration::from_secs(600))?,
        replacements: &replacements,
        settings: &Default::default(),
        environment: &environment,
        cancel: &Default::default(),
    };
    let started = Instant::now();
    let isolation = with_scratch_tree(&request, |scratch| scratch.isolation().clone())?;
    println!("{}", started.elapsed().as_secs_f64());
    match isolation {
        Isolation::Shown => Ok(()),
        Isolation::Unknown(cause) => Err(cause.into()),
    }
}
