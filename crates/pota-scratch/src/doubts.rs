//! Finds, before anything runs, the causes for which a scratch tree cannot stand for another state of
//! the checkout.

use std::collections::HashSet;
use std::path::Path;

use camino::Utf8Path;
use pota_config::CheckSpec;

use crate::cargo;
use crate::layout::Layout;
use crate::paths::{as_path, extension, name, normalized, read_text, shown};
use crate::request::Request;

const LOCK_FILES: [&str; 9] = [
    "Pipfile.lock",
    "bun.lock",
    "composer.lock",
    "package-lock.json",
    "pdm.lock",
    "pnpm-lock.yaml",
    "poetry.lock",
    "uv.lock",
    "yarn.lock",
];
const SCRIPT_FILES: [&str; 6] =
    ["GNUmakefile", "Justfile", "Makefile", "Makefile.toml", "justfile", "package.json"];

pub(crate) fn find(request: &Request, layout: &Layout, has_packages: bool) -> Option<String> {
    if layout.home.starts_with(layout.top.root()) {
        return Some(
            "pota's home lies inside the checkout, so tools in the scratch tree can find the checkout's files above them"
                .to_owned(),
        );
    }
    changed_packages(request, layout, has_packages).or_else(|| build_files(request, layout))
}

/// The installed packages are those of the checkout. Added ones do no harm, but other versions do.
fn changed_packages(request: &Request, layout: &Layout, has_packages: bool) -> Option<String> {
    if request.settings.setup.is_some() {
        return None;
    }
    for replacement in request.replacements {
        let path = replacement.path.as_slice();
        let is_requirements = name(path).starts_with("requirements") && extension(path) == "txt";
        let Some((_, bytes)) = &replacement.content else { continue };
        if !(is_requirements || (has_packages && LOCK_FILES.contains(&name(path)))) {
            continue;
        }
        let present = read_text(&layout.root.as_std_path().join(as_path(path))).unwrap_or_default();
        if !package_lines(&String::from_utf8_lossy(bytes)).is_subset(&package_lines(&present)) {
            return Some(format!(
                "{} asks for other packages than the checkout has installed. Set `setup` under `[scratch]` in pota.toml to a command that installs them",
                shown(path)
            ));
        }
    }
    None
}

fn package_lines(text: &str) -> HashSet<&str> {
    let lines = pota_text::without_bom(text).lines().map(|line| line.trim().trim_end_matches(','));
    let is_about_the_file = |line: &str| line.starts_with('#') || line.contains("content-hash");
    lines.filter(|line| !line.is_empty() && !is_about_the_file(line)).collect()
}

/// Looks in manifests and build scripts for folders that lie outside the checkout.
fn build_files(request: &Request, layout: &Layout) -> Option<String> {
    let has_cargo = request.manifest.listed_files().any(|file| file.path.ends_with(b"Cargo.toml"));
    for file in request.manifest.listed_files() {
        let name = name(file.path);
        let is_manifest = matches!(
            name,
            "Cargo.toml" | "go.mod" | "go.work" | "pyproject.toml" | "tsconfig.json"
        );
        let is_script = has_cargo && (SCRIPT_FILES.contains(&name) || name.ends_with(".sh"));
        if !is_manifest && !is_script {
            continue;
        }
        let path = layout.root.as_std_path().join(as_path(file.path));
        let Some(text) = read_text(&path) else { continue };
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/'])) {
            if is_script && !cargo::outside_targets(line).is_empty() {
                return Some(format!(
                    "{} gives cargo a target folder outside the checkout, which the scratch tree would share",
                    shown(file.path)
                ));
            }
            let folder = path.parent().expect("a file lies in a folder");
            if is_manifest && let Some(cause) = outside_path(line, folder, layout.top.root()) {
                return Some(format!("{} {cause}", shown(file.path)));
            }
        }
    }
    None
}

/// Looks in a check's command and variables for relative paths that lead out of the checkout.
pub(crate) fn of_check(spec: &CheckSpec, root: &Utf8Path, top: &Utf8Path) -> Option<String> {
    let folder = root.join(spec.settings.cwd.as_deref().unwrap_or(""));
    let mut texts = spec.argv.iter().chain(spec.settings.env.values());
    let cause = texts.find_map(|text| outside_path(text, folder.as_ref(), top))?;
    Some(format!("the check {} {cause}", shown(spec.name.as_bytes())))
}

/// Describes a path in `text` that leads from `folder` to something outside the checkout.
fn outside_path(text: &str, folder: &Path, top: &Utf8Path) -> Option<String> {
    let word = text.split(['"', '\'', ' ', '\t', '\n', '=', ':', ';']).find(|word| {
        if !word.starts_with("../") {
            return false;
        }
        let path = normalized(&folder.join(word));
        !path.starts_with(top) && !top.as_std_path().starts_with(&path) && path.exists()
    })?;
    Some(format!(
        "names {}, which lies outside the checkout and so is missing beside the scratch tree",
        shown(word.as_bytes())
    ))
}
