//! Finds the Python environments that lead into the checkout.

use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use pota_exec::Environment;

use crate::layout::Layout;
use crate::paths::{as_bytes, entries, extension, name, normalized, read_text};
use crate::redirects::Redirects;

/// The folder of the cache in which Python keeps its bytecode.
pub(crate) const BYTECODE_FOLDER: &str = "python";
/// The folder of pota's own that holds `sitecustomize.py`.
pub(crate) const STARTUP_FOLDER: &str = "python";
/// The file of pota's own in which `sitecustomize.py` names an installed copy that was imported.
pub(crate) const IMPORTED_FILE: &str = "imported";
/// Poetry, Pipenv and Hatch keep environments here, below the user's home. They find one by the
/// project's path, and so would not find it from the scratch tree.
const MANAGED_FOLDERS: [&str; 4] = [
    ".cache/pypoetry/virtualenvs",
    "Library/Caches/pypoetry/virtualenvs",
    ".local/share/virtualenvs",
    ".virtualenvs",
];

/// A virtual environment outside the checkout that the checks may use.
#[derive(Debug)]
pub(crate) struct OutsideEnvironment {
    /// The path by which it was found, which may go through links.
    pub(crate) path: Utf8PathBuf,
    pub(crate) real_path: Utf8PathBuf,
}

/// The environments that variables or links in the root name, and into which the checkout is
/// installed. They are copied, so that an installer which runs in the scratch tree leaves them alone.
pub(crate) fn outside_environments(
    layout: &Layout,
    environment: &Environment,
    redirects: &Redirects,
    managed: &Managed,
) -> Vec<OutsideEnvironment> {
    let mut candidates = Vec::new();
    if let Managed::Found(path) = managed {
        candidates.push(path.clone());
    }
    for name in ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"] {
        candidates.extend(environment.get(name).map(PathBuf::from));
    }
    let search_path = std::env::split_paths(environment.get("PATH").unwrap_or(""));
    candidates.extend(search_path.filter_map(|folder| Some(folder.parent()?.to_owned())));
    for name in [".venv", "venv"] {
        if let Ok(target) = layout.root.join(name).read_link() {
            candidates.push(normalized(&layout.root.as_std_path().join(target)));
        }
    }
    let mut found: Vec<OutsideEnvironment> = Vec::new();
    for path in candidates {
        if path.is_absolute()
            && path.join("pyvenv.cfg").is_file()
            && redirects.path(&path).is_none()
            && leads_into_checkout(&path, redirects)
            && let Ok(path) = Utf8PathBuf::try_from(normalized(&path))
            && let Ok(real_path) = path.canonicalize_utf8()
            && found.iter().all(|known| known.real_path != real_path)
        {
            found.push(OutsideEnvironment { path, real_path });
        }
    }
    found
}

/// The environment that Poetry or Pipenv has made for the root, outside the checkout.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Managed {
    None,
    Found(PathBuf),
    /// There are such environments, and pota cannot tell which one is the project's.
    Unclear,
}

pub(crate) fn managed_environment(
    layout: &Layout,
    environment: &Environment,
    redirects: &Redirects,
) -> Managed {
    let has = |name: &str| layout.root.join(name).exists();
    let is_managed = has("poetry.lock") || has("Pipfile");
    if !is_managed || has(".venv") || environment.get("VIRTUAL_ENV").is_some() {
        return Managed::None;
    }
    let mut folders: Vec<Utf8PathBuf> = Vec::new();
    for (name, below) in [
        ("POETRY_VIRTUALENVS_PATH", ""),
        ("WORKON_HOME", ""),
        ("POETRY_CACHE_DIR", "virtualenvs"),
        ("XDG_CACHE_HOME", "pypoetry/virtualenvs"),
        ("XDG_DATA_HOME", "virtualenvs"),
    ] {
        folders.extend(environment.get(name).map(|base| Utf8PathBuf::from(base).join(below)));
    }
    if let Some(home) = environment.home() {
        folders.extend(MANAGED_FOLDERS.map(|folder| home.join(folder)));
    }
    let mut all: Vec<_> = folders.iter().flat_map(|folder| entries(folder.as_ref())).collect();
    all.retain(|folder| folder.join("pyvenv.cfg").is_file());
    all.sort();
    all.dedup();
    let is_own = |folder: &&PathBuf| {
        read_text(&folder.join(".project")).is_some_and(|project| project.trim() == layout.root)
            || leads_into_checkout(folder, redirects)
    };
    match all.iter().filter(is_own).collect::<Vec<_>>().as_slice() {
        [own] => Managed::Found((*own).clone()),
        _ if all.is_empty() => Managed::None,
        _ => Managed::Unclear,
    }
}

/// The files that were installed from a folder below `top` as copies, or were compiled from it.
pub(crate) fn files_installed_from(environment: &Path, top: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in site_entries(environment) {
        if extension(as_bytes(&entry)) == "dist-info"
            && let Some(origin) = read_text(&entry.join("direct_url.json"))
            && origin_folder(&origin).is_some_and(|folder| folder.starts_with(top))
        {
            let is_editable = origin.replace(' ', "").contains("\"editable\":true");
            let record = read_text(&entry.join("RECORD")).unwrap_or_default();
            for path in record.lines().filter_map(|line| line.split(',').next()) {
                let is_built = matches!(extension(path.as_bytes()), "so" | "dylib" | "pyd");
                let is_copied =
                    !is_editable && !path.contains(".dist-info/") && !path.starts_with("..");
                if is_built || is_copied {
                    files.push(normalized(&entry.with_file_name(path)));
                }
            }
        }
    }
    files
}

/// The text of the `sitecustomize.py` that points any interpreter at the scratch tree.
pub(crate) fn startup_script(layout: &Layout) -> String {
    let literal = |path: &str| {
        let digits: String = path.bytes().map(|byte| format!("{byte:02x}")).collect();
        format!("os.fsdecode(bytes.fromhex(\"{digits}\"))")
    };
    include_str!("sitecustomize.py")
        .replace("\"@checkout@\"", &literal(layout.top.root().as_str()))
        .replace("\"@scratch@\"", &literal(layout.scratch_top().as_str()))
        .replace("\"@imported@\"", &literal(layout.own(IMPORTED_FILE).as_str()))
}

fn leads_into_checkout(environment: &Path, redirects: &Redirects) -> bool {
    site_entries(environment).iter().any(|entry| {
        let path = as_bytes(entry);
        let file = match extension(path) {
            "dist-info" => entry.join("direct_url.json"),
            "pth" | "egg-link" => entry.clone(),
            _ if name(path).starts_with("__editable__") => entry.clone(),
            _ => return false,
        };
        read_text(&file).is_some_and(|text| {
            let origin = origin_folder(&text);
            redirects.text(&text) != text
                || origin.is_some_and(|path| redirects.path(&path).is_some())
        })
    })
}

/// What lies directly in the environment's `site-packages`.
fn site_entries(environment: &Path) -> Vec<PathBuf> {
    let versions = entries(&environment.join("lib"));
    versions.iter().flat_map(|version| entries(&version.join("site-packages"))).collect()
}

/// The real path of the folder that the text of a `direct_url.json` names.
fn origin_folder(text: &str) -> Option<PathBuf> {
    let url = text.split_once("\"file://")?.1.split('"').next()?;
    let mut parts = url.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        bytes.push(u8::from_str_radix(part.get(..2)?, 16).ok()?);
        bytes.extend(&part.as_bytes()[2..]);
    }
    crate::paths::as_path(&bytes).canonicalize().ok()
}
