//! Chooses the linker arguments that make a release of `pota-hook` smaller and quicker to start.
//!
//! The hook works without any of them. Each is tried on an empty program first, and is left out if
//! the linker in use does not take it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The hook answers a panic by printing its reply and exiting, so it never unwinds the stack.
const DROP_UNWIND_TABLES: &str =
    "SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;\n";
/// Keeps one copy of functions whose machine code is the same.
const FOLD_IDENTICAL_CODE: &str = "-Wl,--icf=all";
/// The standard library needs a few functions of `libgcc_s`. With a copy of them in the hook, the
/// system has one library less to load at every start.
const STATIC_LIBGCC: &str = "-Wl,--whole-archive,-lgcc_eh,--no-whole-archive";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A debugger or a profiler needs the tables, and every function under its own name.
    let is_release = variable("PROFILE") == "release" && variable("DEBUG") == "false";
    if !is_release || !variable("TARGET").contains("-linux-gnu") {
        return;
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    let script = folder.join("drop-unwind-tables.ld");
    fs::write(&script, DROP_UNWIND_TABLES).expect("OUT_DIR is writable");
    fs::write(folder.join("empty.rs"), "fn main() {}\n").expect("OUT_DIR is writable");

    let mut arguments = Vec::new();
    for argument in [&format!("-T{}", script.display()), FOLD_IDENTICAL_CODE, STATIC_LIBGCC] {
        arguments.push(argument.to_owned());
        if !can_link(&folder, &arguments) {
            arguments.pop();
        }
    }
    for argument in arguments {
        println!("cargo::rustc-link-arg-bin=pota-hook={argument}");
    }
}

/// Whether the empty program in `folder` links with these arguments, as cargo would link the hook.
fn can_link(folder: &Path, arguments: &[String]) -> bool {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("empty.rs")).arg("--out-dir").arg(folder);
    rustc.args(["--target", &variable("TARGET"), "-Cpanic=abort"]);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    // Cargo keeps the linker's complaint in this script's log.
    rustc.status().expect("cargo names a compiler that can be started").success()
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("cargo should set {name}: {error}"))
}
