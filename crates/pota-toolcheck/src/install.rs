//! Installs a tool under pota's home, at one exact version and with a recorded checksum.

use std::fs;
use std::io::ErrorKind;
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

/// Says how to install one package, which may hold several programs.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub name: &'static str,
    pub manager: Manager,
    /// These are the names and texts of the files that pin its version and checksums.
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
    /// Returns the recipe that installs `program`, if pota has one.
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

    /// Returns the commands to run in the recipe's folder. None of them runs a package's own code.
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

    /// Installs a recipe. If that fails, its folder is removed, and the error quotes what the
    /// package manager printed.
    pub fn install(&self, recipe: &Recipe) -> Result<(), String> {
        let folder = self.folder(recipe);
        let install = || {
            remove_folder(&folder);
            self.build(recipe, &folder).inspect_err(|_| remove_folder(&folder))
        };
        Dir::create(&self.tools, "".into())
            .and_then(|tools| tools.with_lock("lock", TIMEOUT, install))
            .map_err(|error| error.to_string())?
    }

    /// The tool is built in its final folder, because a Python environment cannot be moved. Nothing
    /// finds it there until the links are made, which is the last step.
    fn build(&self, recipe: &Recipe, folder: &Utf8Path) -> Result<(), String> {
        let cannot_write = |error| format!("cannot write in `{}`: {error}", self.tools);
        fs::create_dir_all(folder).map_err(cannot_write)?;
        for (name, text) in &recipe.files {
            fs::write(folder.join(name), text).map_err(cannot_write)?;
        }
        for argv in recipe.commands() {
            self.run(argv, folder)?;
        }
        self.link_programs(recipe).map_err(cannot_write)
    }

    fn run(&self, argv: &[&str], folder: &Utf8Path) -> Result<(), String> {
        let program = if argv[0].contains('/') { folder.join(argv[0]) } else { argv[0].into() };
        let mut command = self.environment.command(program);
        command.args(&argv[1..]).current_dir(folder);
        let mut tail = Tail::new(1500);
        let termination = pota_exec::stream(command, TIMEOUT, None, &mut |chunk| tail.push(chunk))
            .map_err(|error| error.to_string())?;
        if termination != Termination::Exited(0) {
            let output = pota_text::line(&String::from_utf8_lossy(&tail.into_bytes()));
            return Err(format!("`{}` failed: {output}", argv.join(" ")));
        }
        Ok(())
    }

    fn link_programs(&self, recipe: &Recipe) -> std::io::Result<()> {
        let programs = match recipe.manager {
            Manager::Npm => "node_modules/.bin",
            Manager::Pip => "venv/bin",
        };
        fs::create_dir_all(self.bin())?;
        for program in recipe.programs {
            let link = self.bin().join(program);
            if link.symlink_metadata().is_ok() {
                fs::remove_file(&link)?;
            }
            std::os::unix::fs::symlink(format!("../{}/{programs}/{program}", recipe.name), link)?;
        }
        Ok(())
    }
}

fn remove_folder(folder: &Utf8Path) {
    if let Err(error) = fs::remove_dir_all(folder)
        && error.kind() != ErrorKind::NotFound
    {
        log::debug!("cannot remove `{folder}` ({error}); an install writes over what is left");
    }
}
