//! Installs the pinned tools below cargo's target folder, and puts them on a project's `PATH`.

use std::process::Command;
use std::sync::LazyLock;

use camino::Utf8PathBuf;
use pota_testkit::{Ran, Scratch};

use crate::common::Project;

const NPM_PACKAGES: &str = "pnpm@10.34.10 jest@30.5.2";
const PYTHON_TOOLS: &str = "uv==0.13.15";
const PYTHON_WHEELS: &str = "setuptools==84.2.1 hatchling==1.33.0 editables==0.5";

pub(crate) static TOOLS: LazyLock<Utf8PathBuf> = LazyLock::new(|| {
    let folder = Utf8PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("scratch-tools");
    let script = format!(
        "npm install --no-audit --no-fund --ignore-scripts --save-exact --prefix . {NPM_PACKAGES}
        python3 -m venv --copies python
        python/bin/pip install -q {PYTHON_TOOLS}
        python/bin/pip download -q --dest wheels {PYTHON_WHEELS}"
    );
    let done = folder.join("script");
    if !std::fs::read_to_string(&done).is_ok_and(|earlier| earlier == script) {
        std::fs::create_dir_all(&folder).unwrap();
        Ran::of(Command::new("sh").args(["-ec", &script]).current_dir(&folder)).ok();
        std::fs::write(done, script).unwrap();
    }
    folder
});

/// An empty repository, from which the tools are found and no registry is asked.
pub(crate) fn project(ignored: &str) -> Project {
    let mut scratch = Scratch::folder();
    scratch.sh("git init -q");
    scratch.write(".gitignore", ignored.replace(' ', "\n"));
    scratch.borrow_program("node");
    scratch.borrow_program("npm");
    scratch.link_program("pnpm", TOOLS.join("node_modules/.bin/pnpm"));
    scratch.link_program("uv", TOOLS.join("python/bin/uv"));
    let print_path = ["-c", "import sys; print(sys.executable)"];
    let python = Ran::of(Command::new("python3").args(print_path)).ok().stdout;
    scratch.link_program("python3", python.trim());
    for name in ["PIP_FIND_LINKS", "UV_FIND_LINKS"] {
        scratch.set(name, TOOLS.join("wheels"));
    }
    for name in ["PIP_NO_INDEX", "UV_OFFLINE", "PIP_DISABLE_PIP_VERSION_CHECK"] {
        scratch.set(name, "1");
    }
    scratch.set("npm_config_offline", "true");
    scratch.set("npm_config_update_notifier", "false");
    Project::new(scratch)
}
