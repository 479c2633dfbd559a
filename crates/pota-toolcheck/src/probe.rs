//! Asks each tool for its version, all at once.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::{Environment, Termination};

use crate::report::{Check, Installation, Request};
use crate::stacks::Need;
use crate::{Availability, InstallConsent, Installer, Project, Recipe, ToolReport, ToolResult};

const LOCAL_FOLDERS: [&str; 5] =
    ["node_modules/.bin", "vendor/bin", ".venv/bin", "venv/bin", ".pota/tools/bin"];
/// A version manager's shim must not fetch what it lacks.
const NO_DOWNLOADS: [(&str, &str); 6] = [
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("GOTOOLCHAIN", "local"),
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("MISE_AUTO_INSTALL", "0"),
    ("UV_PYTHON_DOWNLOADS", "never"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
];
const UNAVAILABLE: &str = "installer-unavailable";
const UNCONFIRMED: &str = "explicit-confirmation-required";

pub struct Prober {
    environment: Environment,
    /// Nothing below it is run. `None` if it holds the user's home, and so their own tools.
    distrusted: Option<Utf8PathBuf>,
    installer: Installer,
    timeout: Duration,
}

impl Prober {
    /// `home` is pota's, and `root` is a real path.
    pub fn new(
        home: &Utf8Path,
        root: &Utf8Path,
        environment: &Environment,
        timeout: Duration,
    ) -> Self {
        let holds_home = environment.home().is_some_and(|home| home.starts_with(root));
        let distrusted = (!holds_home).then(|| root.to_owned());
        let environment = environment.without_folder(distrusted.as_deref());
        Self {
            installer: Installer::new(home, environment.clone()),
            environment,
            distrusted,
            timeout,
        }
    }

    /// `announce` is told of each recipe before it is installed.
    pub fn report(
        &self,
        project: &Project,
        consent: InstallConsent,
        mut announce: impl FnMut(&Recipe, &Utf8Path),
    ) -> ToolReport {
        let needs = project.needs();
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> =
                needs.iter().map(|need| scope.spawn(|| self.examine(project, need))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().expect("a probe does not panic"))
                .collect()
        });
        let mut outcomes: Vec<(&str, Result<(), String>)> = Vec::new();
        for (need, result) in needs
            .iter()
            .zip(&mut results)
            .filter(|(_, result)| !result.ok && consent != InstallConsent::NotAsked)
        {
            match (consent, Recipe::of(&result.name)) {
                (InstallConsent::Given, Some(recipe)) => {
                    if outcomes.iter().all(|(name, _)| *name != recipe.name) {
                        announce(&recipe, &self.installer.folder(&recipe));
                        outcomes.push((recipe.name, self.installer.install(&recipe)));
                    }
                    let failure = outcomes.iter().find_map(|(name, outcome)| {
                        outcome.clone().err().filter(|_| *name == recipe.name)
                    });
                    *result = self.examine(project, need);
                    (result.installed, result.install_status) =
                        (result.ok, Some(failure.is_some().into()));
                    (result.install.attempted, result.install.diagnostic) = (true, failure);
                }
                (InstallConsent::Given, None) => result.install.refusal = Some(UNAVAILABLE),
                _ => result.install.refusal = Some(UNCONFIRMED),
            }
            result.install.requested = true;
        }
        let refused = consent == InstallConsent::Unconfirmed;
        ToolReport {
            schema_version: 1,
            root: project.root.clone(),
            timeout_ms: self.timeout.as_millis(),
            detected: project.stacks(),
            install: Request {
                requested: consent != InstallConsent::NotAsked,
                confirmed: consent == InstallConsent::Given,
                refused,
                refusal_reason: refused.then_some(UNCONFIRMED),
            },
            results,
        }
    }

    fn examine(&self, project: &Project, need: &Need) -> ToolResult {
        let (tool, deadline) = (need.tool, Instant::now() + self.timeout);
        let recipe = Recipe::of(tool.name);
        let mut result = ToolResult {
            name: need.wrapper.clone().unwrap_or(tool.name.to_owned()),
            reason: tool.reason,
            ok: false,
            availability: Availability::Missing,
            source: None,
            candidate: None,
            satisfied_by: None,
            check: None,
            installed: false,
            install_command: Some(match (&need.wrapper, &recipe) {
                (Some(wrapper), _) => pota_text::command_line(&["chmod", "+x", wrapper]),
                (None, Some(_)) => "pota toolcheck --install --yes".to_owned(),
                (None, None) => tool.source.to_owned(),
            }),
            install_status: None,
            install: Installation {
                available: recipe.is_some(),
                unavailable_reason: recipe.is_none().then_some(UNAVAILABLE),
                ..Installation::default()
            },
        };
        let is_program = |path: &String| {
            project
                .root
                .join(path)
                .metadata()
                .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        };
        for name in [tool.name].iter().chain(&need.equivalents) {
            let installed = Some(self.installer.bin().join(name).into())
                .filter(|path: &std::path::PathBuf| path.exists());
            let programs = self.environment.find(name, None).into_iter().chain(installed);
            let (own, runnable): (Vec<_>, Vec<_>) = programs
                .filter(|_| need.wrapper.is_none())
                .partition(|path| self.is_distrusted(path));
            let verified = runnable.iter().find(|program| {
                let check = result.check.insert(self.run(
                    program,
                    if *name == tool.name { tool.probe } else { &["--version"] },
                    deadline,
                ));
                check.status == Some(0)
            });
            let local = ["", &need.folder]
                .into_iter()
                .flat_map(|folder| LOCAL_FOLDERS.map(|bin| format!("{folder}{bin}/{name}")));
            let local =
                need.wrapper.clone().into_iter().chain(local.filter(|_| need.wrapper.is_none()));
            let discovered =
                local.chain(own.iter().map(|path| path.display().to_string())).find(is_program);
            (result.availability, result.source, result.candidate) = match (verified, discovered) {
                (Some(program), _) => {
                    (Availability::Verified, Some("system"), Some(program.display().to_string()))
                }
                (None, Some(path)) => (Availability::Discovered, Some("repository"), Some(path)),
                (None, None) => continue,
            };
            let satisfied_by = Some(*name).filter(|name| *name != tool.name);
            return ToolResult { ok: true, satisfied_by, install_command: None, ..result };
        }
        if result.check.as_ref().is_some_and(|check| check.timed_out) {
            result.availability = Availability::Timeout;
        }
        result
    }

    /// As with a tool that `npm link` has pointed into the repository.
    fn is_distrusted(&self, program: &Path) -> bool {
        self.distrusted
            .as_ref()
            .is_some_and(|root| program.canonicalize().is_ok_and(|real| real.starts_with(root)))
    }

    fn run(&self, program: &Path, arguments: &[&str], deadline: Instant) -> Check {
        let (mut command, started) = (self.environment.command(program), Instant::now());
        // Away from the repository's toolchain files.
        command.args(arguments).envs(NO_DOWNLOADS).current_dir("/");
        let ending = pota_exec::capture(command, deadline.saturating_duration_since(started), 0)
            .map(|ran| ran.ending);
        let mut check = Check { duration_ms: started.elapsed().as_millis(), ..Check::default() };
        match ending {
            Ok(Termination::Exited(code)) => check.status = Some(code),
            Ok(Termination::Signalled(signal)) => check.signal = Some(signal),
            Ok(Termination::TimedOut | Termination::Interrupted) => {
                (check.timed_out, check.error_code) = (true, Some("ETIMEDOUT"))
            }
            Err(_) => check.error_code = Some("ENOENT"),
        }
        check
    }
}
