//! Finds a program that is not on `PATH` in the project's own environment.

use std::os::unix::fs::PermissionsExt;

use camino::Utf8Path;
use pota_config::CheckSpec;

const PROGRAM_FOLDERS: [&str; 4] = [".venv/bin", "venv/bin", "node_modules/.bin", "vendor/bin"];

/// The path, relative to the folder that the check runs in, of a program with the name of the one
/// that it could not start. For a script, that is the script's first word.
pub fn program_in_project(root: &Utf8Path, spec: &CheckSpec) -> Option<String> {
    let command_line = spec.command_line();
    let name = command_line.split_whitespace().find(|word| !word.contains('='))?;
    if name.contains('/') {
        return None;
    }
    // A package of a workspace often has its tools installed at the workspace's root.
    let cwd = Utf8Path::new(spec.settings.cwd.as_deref().unwrap_or_default());
    for (levels_up, folder) in cwd.ancestors().enumerate() {
        for programs in PROGRAM_FOLDERS {
            let metadata = root.join(folder).join(programs).join(name).metadata();
            if metadata.is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0) {
                return Some(format!("{}{programs}/{name}", "../".repeat(levels_up)));
            }
        }
    }
    None
}
