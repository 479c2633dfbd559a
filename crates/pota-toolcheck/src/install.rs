//! Installs a tool under pota's home, at one exact version and with a recorded checksum.

use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::{Environment, Tail, Termination};
use pota_fs::Dir;

const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Npm,
    Pip,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub name: &'static str,
    pub manager: Manager,
    /// The files that pin it, by name.
    pub files: Vec<(&'static str, String)>,
    pub programs: &'static [&'static str],
}

pub struct Installer {
    tools: Utf8PathBuf,
    environment: Environment,
}

macro_rules! recipe {
    ($name:literal, $manager:ident, [$($file:literal),+], $programs:expr) => {
        Recipe {
            name: $name,
            manager: Manager::$manager,
            files: vec![$(($file, include_str!(concat!("../../../assets/tools/", $name, "/", $file)).to_owned())),+],
            programs: $programs,
        }
    };
}

impl Recipe {
    pub fn of(program: &str) -> Option<Self> {
        let recipes = [
            recipe!(
                "typescript",
                Npm,
                ["package.json", "package-lock.json"],
                &["tsc", "typescript-language-server"]
            ),
            recipe!("ruff", Pip, ["requirements.txt"], &["ruff"]),
            recipe!(
                "basedpyright",
                Pip,
                ["requirements.txt"],
                &["basedpyright", "basedpyright-langserver"]
            ),
        ];
        recipes.into_iter().find(|recipe| recipe.programs.contains(&program))
    }

    /// They run in the recipe's folder. Neither manager gets to run a package's own code.
    pub fn commands(&self) -> &'static [&'static [&'static str]] {
        match self.manager {
            Manager::Npm => &[&["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]],
            Manager::Pip => &[
                &["python3", "-m", "venv", "venv"],
                &[
                    "venv/bin/python",
                    "-m",
                    "pip",
                    "install",
                    "--require-hashes",
                    "--only-binary=:all:",
                    "--no-deps",
                    "-r",
                    "requirements.txt",
                ],
            ],
        }
    }
}

impl Installer {
    pub fn new(home: &Utf8Path, environment: Environment) -> Self {
        Self { tools: home.join("tools"), environment }
    }

    pub fn bin(&self) -> Utf8PathBuf {
        self.tools.join("bin")
    }

    pub fn folder(&self, recipe: &Recipe) -> Utf8PathBuf {
        self.tools.join(recipe.name)
    }

    /// On a failure nothing of it is left, and the error is the manager's own account.
    pub fn install(&self, recipe: &Recipe) -> Result<(), String> {
        let folder = self.folder(recipe);
        let work = || {
            let _ = fs::remove_dir_all(&folder);
            self.build(recipe, &folder).inspect_err(|_| drop(fs::remove_dir_all(&folder)))
        };
        let locked = Dir::create(&self.tools, "".into())
            .and_then(|tools| tools.with_lock("lock", TIMEOUT, work));
        locked.map_err(|error| error.to_string())?
    }

    /// In place, since a Python environment cannot be moved. The links, made last, publish it.
    fn build(&self, recipe: &Recipe, folder: &Utf8Path) -> Result<(), String> {
        let failed = |error: std::io::Error| format!("cannot write in `{}`: {error}", self.tools);
        fs::create_dir_all(folder).map_err(failed)?;
        recipe
            .files
            .iter()
            .try_for_each(|(name, text)| fs::write(folder.join(name), text))
            .map_err(failed)?;
        for words in recipe.commands() {
            let program =
                if words[0].contains('/') { folder.join(words[0]) } else { words[0].into() };
            let (mut command, mut tail) = (self.environment.command(program), Tail::new(1500));
            command.args(&words[1..]).current_dir(folder);
            let ending = pota_exec::stream(command, TIMEOUT, None, &mut |chunk| tail.push(chunk));
            if ending.map_err(|error| error.to_string())? != Termination::Exited(0) {
                let output = pota_text::line(&String::from_utf8_lossy(&tail.into_bytes()));
                return Err(format!("`{}` failed: {output}", words.join(" ")));
            }
        }
        let inside = if recipe.manager == Manager::Npm { "node_modules/.bin" } else { "venv/bin" };
        fs::create_dir_all(self.bin()).map_err(failed)?;
        for program in recipe.programs {
            let link = self.bin().join(program);
            let _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(format!("../{}/{inside}/{program}", recipe.name), link)
                .map_err(failed)?;
        }
        Ok(())
    }
}
