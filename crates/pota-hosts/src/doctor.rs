//! Finds out whether the gate is live. It changes nothing.

use std::time::Duration;

use pota_lifecycle::{Manifest, Version};
use pota_text::{clip, names};
use serde::Serialize;

use crate::assets::quoted;
use crate::installer::hosts_of;
use crate::places::Places;
use crate::{Advice, Error, HostId, Installer, antigravity, claude, codex, heartbeat, opencode};

#[derive(Debug)]
pub struct DoctorReport {
    /// All of them, if pota is not installed.
    pub hosts: Vec<HostId>,
    pub installed: Option<Version>,
    pub findings: Vec<DoctorCheck>,
}

#[derive(Debug)]
pub struct DoctorCheck {
    pub name: String,
    pub status: Status,
    pub detail: String,
    pub fix: Option<Advice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Fail,
}

impl Installer<'_> {
    pub fn examine(&self) -> Result<DoctorReport, Error> {
        let mut checkup =
            DoctorReport { hosts: HostId::ALL.into(), installed: None, findings: Vec::new() };
        if self.site.interrupted().is_some() {
            let detail = "an install, upgrade or uninstall is running, or was cut off";
            checkup.findings.push(DoctorCheck::fail("transaction", detail, Advice::Repair));
        }
        let name = "ownership manifest";
        let manifest = match self.manifest() {
            Ok(Some(manifest)) => manifest,
            unusable => {
                checkup.findings.push(match unusable {
                    Ok(_) => DoctorCheck::fail(
                        name,
                        Error::NotInstalled(self.home.clone()).to_string(),
                        Advice::Install,
                    ),
                    Err(error @ Error::Lifecycle(pota_lifecycle::Error::Corrupt { .. })) => {
                        DoctorCheck::fail(name, error.to_string(), Advice::Force)
                    }
                    Err(error) => DoctorCheck::fail(name, error.to_string(), Advice::Upgrade),
                });
                return Ok(checkup);
            }
        };
        let (places, version) = (self.places(Some(&manifest))?, &manifest.identity.version);
        (checkup.hosts, checkup.installed) = (hosts_of(&manifest), Some(version.clone()));
        if let Some(displaced) = &manifest.displaced {
            let edited: Vec<_> = manifest.spared.iter().chain(displaced).collect();
            let detail = format!("edited, and kept by the move: {}", names(&edited, 5, 400));
            checkup.findings.push(DoctorCheck::fail(
                name,
                format!("Pota Harness {version} is installed, and this pota is not"),
                Advice::Install,
            ));
            checkup.findings.push(if edited.is_empty() {
                DoctorCheck::ok("ownership digests", "")
            } else {
                DoctorCheck::warn("ownership digests", detail, Advice::Install)
            });
            return Ok(checkup);
        }
        checkup.findings.push(DoctorCheck::ok(name, format!("pota {version}")));
        checkup.findings.extend(self.own_parts(&manifest, &places));
        let environment = self.environment;
        std::thread::scope(|scope| {
            let places = &places;
            let probe = |&host: &HostId| {
                scope.spawn(move || examine_host(host, places, environment, version))
            };
            for thread in checkup.hosts.iter().map(probe).collect::<Vec<_>>() {
                checkup.findings.extend(thread.join().expect("a probe does not panic"));
            }
        });
        Ok(checkup)
    }

    fn own_parts(&self, manifest: &Manifest, places: &Places) -> Vec<DoctorCheck> {
        let (survey, version) = (manifest.survey(), &manifest.identity.version);
        let (name, mut findings) = ("ownership digests", Vec::new());
        for (paths, what, fix) in [
            (&survey.missing, "missing", Advice::Repair),
            (&survey.edited, "edited", Advice::Force),
        ] {
            findings.extend((!paths.is_empty()).then(|| {
                DoctorCheck::fail(name, format!("{what}: {}", names(paths, 5, 400)), fix)
            }));
        }
        if findings.is_empty() {
            findings.push(DoctorCheck::ok(name, ""));
        }
        let is_located = |program: &&str| {
            let real = |path: String| places.install(&path).canonicalize().ok();
            real(format!("bin/{program}")).is_some_and(|found| {
                Some(found) == real(format!("runtime/{version}/bin/{program}"))
            })
        };
        let detail = format!("the links in `{}` do not lead to the runtime", places.install("bin"));
        findings.push(DoctorCheck::unless(
            ["pota", "pota-hook"].iter().all(is_located),
            "installed runtime locator",
            detail,
            Advice::Repair,
        ));
        findings.push(match self.smoke(places) {
            Ok(()) => DoctorCheck::ok("installed hook", "it answers"),
            Err(problem) => {
                DoctorCheck::fail("installed hook", clip(&problem, 400), Advice::Repair)
            }
        });
        if self.release.version > *version {
            let detail = format!(
                "this pota is {}, and the installed one is {version}",
                self.release.version
            );
            findings.push(DoctorCheck::warn("version", detail, Advice::Upgrade));
        }
        if self.environment.is_on("POTA_DISABLE") {
            let fix = Advice::Unset { variable: "POTA_DISABLE" };
            findings.push(DoctorCheck::fail(
                "environment",
                "the hooks do nothing in this shell",
                fix,
            ));
        }
        findings
    }

    /// Against a home that does not exist, so that it does not count as a call by a host.
    fn smoke(&self, places: &Places) -> Result<(), String> {
        let mut hook = self.environment.command(places.hook());
        hook.args(["claude", "session-start"]).env_remove("POTA_DISABLE");
        hook.env("POTA_HOME", places.install("nowhere"));
        let payload = format!(
            "{{\"session_id\":\"doctor\",\"cwd\":{}}}",
            quoted(places.install("bin").as_str())
        );
        let ran = pota_exec::ask(hook, &payload, Duration::from_secs(5), &|_| false)
            .map_err(|error| error.to_string())?;
        match String::from_utf8_lossy(&ran.stdout.unwrap_or_default()) {
            answer if answer.contains("Pota kernel:") => Ok(()),
            answer => Err(format!("it gave no context: {answer} {}", ran.stderr)),
        }
    }
}

fn examine_host(
    host: HostId,
    places: &Places,
    environment: &pota_exec::Environment,
    version: &Version,
) -> Vec<DoctorCheck> {
    let name = format!("{} client", host.title());
    let probed = match (host, &places.client(host, environment)) {
        (HostId::Antigravity, _) => return vec![antigravity::examine()],
        (_, None) => {
            let detail =
                format!("`{}` is not on the PATH, so it could not be asked", host.program());
            Ok(vec![DoctorCheck::warn(&name, detail, Advice::InstallClient { host })])
        }
        (HostId::Codex, Some(client)) => codex::examine(places, client, environment, version),
        (HostId::Claude, Some(client)) => claude::examine(places, client, environment, version),
        (HostId::OpenCode, Some(client)) => opencode::examine(places, client, environment),
    };
    let mut findings = probed.unwrap_or_else(|error| {
        vec![DoctorCheck::fail(&name, error.to_string(), Advice::FixClient { host })]
    });
    let (name, fix) = (format!("{} hook fired", host.title()), Advice::StartSession { host });
    findings.push(match heartbeat::last(&places.pota, host) {
        None => DoctorCheck::warn(name, "the gate has never fired there", fix),
        Some(beat) => {
            let time = jiff::Timestamp::try_from(beat.at)
                .unwrap_or_default()
                .strftime("%Y-%m-%dT%H:%M:%SZ");
            DoctorCheck::ok(
                name,
                format!("last at {time}, answered by pota {}", clip(&beat.version, 40)),
            )
        }
    });
    findings
}

impl DoctorCheck {
    pub(crate) fn ok(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), status: Status::Ok, detail: detail.into(), fix: None }
    }

    pub(crate) fn warn(name: impl Into<String>, detail: impl Into<String>, fix: Advice) -> Self {
        Self { status: Status::Warn, fix: Some(fix), ..Self::ok(name, detail) }
    }

    pub(crate) fn fail(name: impl Into<String>, detail: impl Into<String>, fix: Advice) -> Self {
        Self { status: Status::Fail, ..Self::warn(name, detail, fix) }
    }

    /// A failure, unless it `holds`.
    pub(crate) fn unless(holds: bool, name: &str, detail: impl Into<String>, fix: Advice) -> Self {
        if holds { Self::ok(name, "") } else { Self::fail(name, detail, fix) }
    }

    pub(crate) fn of_version(name: &str, host: HostId, found: &str, installed: &Version) -> Self {
        let detail =
            format!("{} has {}, and pota {installed} is installed", host.title(), clip(found, 40));
        Self::unless(found == installed.to_string(), name, detail, Advice::Repair)
    }
}
