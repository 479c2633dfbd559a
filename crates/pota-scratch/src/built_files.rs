//! Finds the ignored files that may have been built from the checkout's version of a replaced file.
//!
//! Such a file is a suspect. It is copied with an old date, so that build tools make it again, and
//! a run that reads it as it was copied is not isolated.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use pota_fs::{FileKind, Stat};

use crate::ignored::Owner;
use crate::layout::Layout;
use crate::paths::{as_bytes, as_path, extension, name, read_text, split};
use crate::python;
use crate::request::Request;

const WEB_SOURCES: [&str; 15] = [
    "astro", "cjs", "css", "cts", "html", "js", "jsx", "less", "mjs", "mts", "scss", "svelte",
    "ts", "tsx", "vue",
];
const COMPILED_SOURCES: [&str; 21] = [
    "c", "cc", "cpp", "cs", "cxx", "ex", "exs", "f90", "go", "h", "hpp", "java", "kt", "m", "pxd",
    "pyx", "rs", "s", "scala", "swift", "zig",
];
const BINARIES: [&str; 14] = [
    "a", "beam", "class", "dll", "dylib", "exe", "jar", "node", "o", "obj", "pyd", "so", "war",
    "wasm",
];
const ARCHIVES: [&str; 7] = ["gz", "pex", "pyz", "tar", "tgz", "whl", "zip"];
const SCRIPTS: [&str; 6] = ["lua", "php", "pl", "py", "pyi", "rb"];
const PROSE: [&str; 4] = ["adoc", "md", "rst", "txt"];
const OUTPUT_FOLDERS: [&str; 9] =
    [".next", ".output", "_build", "bin", "build", "dist", "lib", "obj", "out"];

/// What can be built from a file, besides files of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reach {
    Archives,
    WebFiles,
    Binaries,
    /// A schema, a template or a build setting can become anything.
    Anything,
}

#[derive(Debug)]
pub(crate) struct BuiltFiles {
    top: PathBuf,
    reaches: HashSet<Reach>,
    /// The names of the replaced files, without their last extension.
    stems: HashSet<String>,
    /// The checkout's versions of the replaced files, by their name.
    originals: HashMap<String, Vec<PathBuf>>,
    /// When the first of the replaced source files last changed.
    first_change: Option<i64>,
    /// The files that a Python installer has made from the checkout.
    installed: HashSet<PathBuf>,
}

impl BuiltFiles {
    pub(crate) fn new(request: &Request, layout: &Layout) -> Self {
        let mut built = Self {
            top: layout.top.root().into(),
            reaches: HashSet::new(),
            stems: HashSet::new(),
            originals: HashMap::new(),
            first_change: None,
            installed: HashSet::new(),
        };
        for replacement in request.replacements {
            let path = replacement.path.as_slice();
            built.stems.insert(stem(path).to_owned());
            let original = layout.root.as_std_path().join(as_path(path));
            built.originals.entry(name(path).to_owned()).or_default().push(original);
            if let Some(reach) = reach_of(path) {
                built.reaches.insert(reach);
                let changed = request.tree.changed_at(path);
                built.first_change = built.first_change.into_iter().chain(changed).min();
            }
        }
        built
    }

    /// Notes what was installed from the checkout into a Python environment.
    pub(crate) fn add_environment(&mut self, environment: &Path) {
        if !self.reaches.is_empty() {
            self.installed.extend(python::files_installed_from(environment, &self.top));
        }
    }

    pub(crate) fn is_suspect(&self, file: &Path, stat: Stat, owner: Owner) -> bool {
        if self.stems.is_empty() {
            return false;
        }
        let path = as_bytes(file);
        match owner {
            Owner::Project if is_configuration(path) => false,
            Owner::Project => {
                self.is_named_after_replaced_file(path)
                    || self.is_within_reach(path, stat)
                    || self.first_change.is_some_and(|time| stat.stamp.modified >= time)
            }
            Owner::Packages => {
                // Prisma generates its client among the packages, and pnpm copies local packages.
                let holds = |text: &[u8]| path.windows(text.len()).any(|window| window == text);
                self.is_copy_of_original(file, stat)
                    || self.installed.contains(file)
                    || (self.reaches.contains(&Reach::Anything) && holds(b"/.prisma/"))
                    || (holds(b"@file+") && self.is_within_reach(path, stat))
            }
        }
    }

    /// Whether the name of a folder says that it holds build output, which may be out of date here.
    pub(crate) fn is_output(&self, folder: &Path) -> bool {
        !self.stems.is_empty() && OUTPUT_FOLDERS.contains(&name(as_bytes(folder)))
    }

    /// From `cart.ts` come `cart.js`, `cart.d.ts` and `cart.js.map`.
    fn is_named_after_replaced_file(&self, path: &[u8]) -> bool {
        let name = name(path);
        self.stems.contains(name)
            || name.match_indices('.').any(|(end, _)| self.stems.contains(&name[..end]))
    }

    fn is_within_reach(&self, path: &[u8], stat: Stat) -> bool {
        let extension = extension(path);
        let is_web_file = WEB_SOURCES.contains(&extension);
        let is_binary = BINARIES.contains(&extension)
            || name(path).contains(".so.")
            || (stat.kind == FileKind::Executable && extension.is_empty());
        let is_code = COMPILED_SOURCES.contains(&extension) || SCRIPTS.contains(&extension);
        self.reaches.iter().any(|reach| {
            ARCHIVES.contains(&extension)
                || match reach {
                    Reach::Archives => stat.kind == FileKind::Executable && extension.is_empty(),
                    Reach::WebFiles => is_web_file || is_binary,
                    Reach::Binaries => is_binary,
                    Reach::Anything => is_web_file || is_binary || is_code,
                }
        })
    }

    fn is_copy_of_original(&self, file: &Path, stat: Stat) -> bool {
        // Many packages have a short `__init__.py` or `index.js` that is the same by chance.
        const LEAST_BYTES: u64 = 16;
        let Some(originals) = self.originals.get(name(as_bytes(file))) else { return false };
        stat.stamp.size >= LEAST_BYTES
            && originals.iter().any(|original| {
                original.metadata().is_ok_and(|metadata| metadata.len() == stat.stamp.size)
                    && read_text(original) == read_text(file)
            })
    }
}

/// Returns `None` for a test or for prose, from which nothing else is built.
fn reach_of(path: &[u8]) -> Option<Reach> {
    let extension = extension(path);
    if is_test(path) || (PROSE.contains(&extension) && name(path) != "CMakeLists.txt") {
        None
    } else if SCRIPTS.contains(&extension) {
        Some(Reach::Archives)
    } else if WEB_SOURCES.contains(&extension) {
        Some(Reach::WebFiles)
    } else if COMPILED_SOURCES.contains(&extension) {
        Some(Reach::Binaries)
    } else {
        Some(Reach::Anything)
    }
}

/// Tests in compiled languages are linked into programs of any name, so they count as source.
fn is_test(path: &[u8]) -> bool {
    let is_test_folder = |folder: &[u8]| {
        matches!(folder, b"test" | b"tests" | b"__tests__" | b"__snapshots__" | b"spec")
    };
    let name = name(path);
    let is_test = split(path).0.split(|&byte| byte == b'/').any(is_test_folder)
        || name.starts_with("test_")
        || name == "conftest.py"
        || [".test.", ".spec.", "_test.", "_spec."].iter().any(|part| name.contains(part));
    is_test && (!COMPILED_SOURCES.contains(&extension(path)) || extension(path) == "go")
}

/// Whether a file holds settings, notes or a version number, and so nothing of the source.
fn is_configuration(path: &[u8]) -> bool {
    let name = name(path);
    name.starts_with(".env")
        || extension(path) == "md"
        || matches!(name, "_version.py" | "version.py" | "next-env.d.ts" | ".npmrc" | ".gitignore")
        || matches!(name, "package-lock.json" | "Cargo.lock" | "uv.lock" | "go.work.sum")
        || (extension(split(path).0) == "egg-info")
}

fn stem(path: &[u8]) -> &str {
    let name = name(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}
