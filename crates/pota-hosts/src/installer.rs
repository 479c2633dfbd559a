//! Turns an order into one transaction over all the hosts.

use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_fs::user_files::{self, Writer};
use pota_lifecycle::{
    Blueprint, Change, Identity, InstallRoot, MANIFEST, Manifest, Origin, Plan, Policy, Recovery,
    Version,
};

use crate::places::Places;
use crate::setup::{Setup, Sight};
use crate::{Advice, Error, HostId, claude, codex, heartbeat};

/// The pota that is running.
#[derive(Clone, Debug)]
pub struct Release {
    pub version: Version,
    pub origin: Origin,
    /// Holds `pota` and `pota-hook`.
    pub folder: Utf8PathBuf,
}

#[derive(Clone, Debug)]
pub enum InstallRequest {
    /// With no `hosts`, for those that are recorded, or else for all.
    Install {
        hosts: Option<Vec<HostId>>,
        grant: Grant,
        allows_downgrade: bool,
    },
    Uninstall,
    /// Put back what is missing, and nothing else.
    Repair,
}

/// Whether the hosts' sandboxes may write pota's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grant {
    Give,
    AsItIs,
}

#[derive(Clone, Copy, Debug)]
pub struct InstallOptions {
    pub is_forced: bool,
    pub is_dry_run: bool,
    /// How long to wait for another installer.
    pub timeout: Duration,
}

/// What was done, or in a dry run what would be.
#[derive(Debug, Default)]
pub struct InstallOutcome {
    pub recovery: Option<Recovery>,
    pub previous: Option<Version>,
    pub version: Option<Version>,
    pub hosts: Vec<HostId>,
    pub changes: Vec<Change>,
    pub landmarks: Vec<(&'static str, Utf8PathBuf)>,
    pub advice: Vec<Advice>,
    pub warnings: Vec<pota_lifecycle::Error>,
}

pub struct Installer<'a> {
    pub(crate) site: InstallRoot<'a>,
    pub(crate) home: Utf8PathBuf,
    pub(crate) environment: &'a Environment,
    pub(crate) release: Release,
    pub(crate) clock: fn() -> SystemTime,
}

impl<'a> Installer<'a> {
    pub fn new(
        home: &Utf8Path,
        environment: &'a Environment,
        release: Release,
        writer: Writer<'a>,
        clock: fn() -> SystemTime,
    ) -> Result<Self, Error> {
        let site = InstallRoot::new(home, environment, writer)?;
        Ok(Self { site, home: home.to_owned(), environment, release, clock })
    }

    /// The hosts that pota is installed for.
    pub fn hosts(&self) -> Option<Vec<HostId>> {
        self.manifest().ok().flatten().as_ref().map(hosts_of)
    }

    /// The hosts whose program or folder is on this machine.
    pub fn hosts_found(&self) -> Result<Vec<HostId>, Error> {
        let places = self.places(None)?.updated(self.environment, &HostId::ALL)?;
        let is_found = |&host: &HostId| {
            places.home(host).exists() || places.client(host, self.environment).is_some()
        };
        Ok(HostId::ALL.into_iter().filter(is_found).collect())
    }

    /// Those of `hosts` whose sandbox has not been told that it may write pota's state.
    pub fn hosts_without_grant(&self, hosts: &[HostId]) -> Result<Vec<HostId>, Error> {
        let manifest = self.manifest().ok().flatten();
        let places = self.places(manifest.as_ref())?.updated(self.environment, hosts)?;
        let lacking = hosts.iter().map(|&host| {
            let lacks = match host {
                HostId::Codex => codex::lacks_grant(&places)?,
                HostId::Claude => claude::lacks_grant(&places)?,
                HostId::Antigravity | HostId::OpenCode => false,
            };
            Ok(lacks.then_some(host))
        });
        lacking.filter_map(Result::transpose).collect()
    }

    pub fn carry_out(
        &self,
        order: &InstallRequest,
        manner: InstallOptions,
    ) -> Result<InstallOutcome, Error> {
        let interrupted = self.site.interrupted();
        if manner.is_dry_run && interrupted.is_some() {
            return Ok(InstallOutcome { recovery: interrupted, ..InstallOutcome::default() });
        }
        // Taking the lock creates pota's home, which a refusal should not.
        if manner.is_dry_run || !self.site.has_lock() {
            match self.plan(order, manner, Sight::Read) {
                Ok((plan, outcome)) if manner.is_dry_run || plan.changes.is_empty() => {
                    return Ok(outcome);
                }
                // What it saw may have been another installer's work in progress.
                Err(error) if manner.is_dry_run || !self.site.has_lock() => return Err(error),
                _ => {}
            }
        }
        self.site.with_lock(manner.timeout, || self.transact(order, manner))?
    }

    fn transact(
        &self,
        order: &InstallRequest,
        manner: InstallOptions,
    ) -> Result<InstallOutcome, Error> {
        let recovered = self.site.recover()?;
        // Every refusal comes before a host's program is started.
        let (plan, mut outcome) = match self.plan(order, manner, Sight::Read) {
            Err(Error::NotInstalled(_)) if recovered.is_some() => Default::default(),
            planned => planned.and_then(|_| self.plan(order, manner, Sight::Ask))?,
        };
        outcome.warnings = self.site.apply(plan)?;
        if let Some(recovered) = recovered {
            outcome.recovery = Some(recovered.recovery);
            outcome.warnings.extend(recovered.troubles);
        }
        Ok(outcome)
    }

    fn plan(
        &self,
        order: &InstallRequest,
        manner: InstallOptions,
        sight: Sight,
    ) -> Result<(Plan, InstallOutcome), Error> {
        let old = match (self.manifest(), order) {
            (
                Err(Error::Lifecycle(pota_lifecycle::Error::Corrupt { .. })),
                InstallRequest::Install { .. },
            ) if manner.is_forced => None,
            (manifest, _) => manifest?,
        };
        let (version, previous) =
            (&self.release.version, old.as_ref().map(|old| &old.identity.version));
        let (had, before) = (old.as_ref().map(hosts_of), self.places(old.as_ref())?);
        let mut outcome =
            InstallOutcome { previous: previous.cloned(), ..InstallOutcome::default() };
        let (hosts, grant) = match (order, previous) {
            (InstallRequest::Install { allows_downgrade: false, .. }, Some(installed))
                if installed > version =>
            {
                let (installed, offered) = (installed.clone(), version.clone());
                return Err(pota_lifecycle::Error::Downgrade { installed, offered }.into());
            }
            (InstallRequest::Install { hosts, grant, .. }, _) => {
                (hosts.clone().or(had.clone()).unwrap_or(HostId::ALL.into()), *grant)
            }
            (InstallRequest::Uninstall, None) => {
                return Err(Error::NotInstalled(self.home.clone()));
            }
            (InstallRequest::Uninstall, Some(_)) => (Vec::new(), Grant::AsItIs),
            (InstallRequest::Repair, Some(installed)) if installed == version => {
                (had.clone().unwrap_or_default(), Grant::AsItIs)
            }
            // Only the installed version has the files to put back.
            (InstallRequest::Repair, _) => {
                let is_damaged = old.as_ref().is_some_and(|old| !old.survey().missing.is_empty());
                outcome.advice.extend(is_damaged.then_some(Advice::Upgrade));
                return Ok((Plan::default(), outcome));
            }
        };
        let (places, policy) = match order {
            InstallRequest::Repair => (before.clone(), Policy::Restore),
            _ if manner.is_forced => (before.updated(self.environment, &hosts)?, Policy::Force),
            _ => (before.updated(self.environment, &hosts)?, Policy::Refuse),
        };
        let (environment, blueprint) = (self.environment, Blueprint::default());
        let (advice, landmarks) = Default::default();
        let mut setup = Setup {
            environment,
            places,
            version,
            previous,
            grant,
            sight,
            blueprint,
            advice,
            landmarks,
        };
        if let Some(legacy) = old.as_ref().filter(|old| old.displaced.is_some()) {
            self.ensure_legacy_is_at_rest()?;
            let paths = Vec::from_iter(legacy.spared.clone());
            setup.advice.extend((!paths.is_empty()).then_some(Advice::Spared { paths }));
        }
        if hosts.is_empty() || old.as_ref().is_some_and(|old| old.displaced.is_some()) {
            setup.blueprint.litter.extend(self.legacy_litter());
        }
        self.leave(&mut setup, &before, &had.unwrap_or_default(), &hosts)?;
        if !hosts.is_empty() {
            self.enter(&mut setup, &hosts)?;
            outcome.version = Some(version.clone());
        }
        let mut plan = self.site.plan(old.as_ref(), setup.blueprint, policy, (self.clock)())?;
        let left =
            plan.left_behind.drain(..).map(|(path, lines)| Advice::RemoveLines { path, lines });
        setup.advice.extend(left);
        setup
            .advice
            .extend((!plan.changes.is_empty() && !manner.is_dry_run).then_some(Advice::Restart));
        let Setup { advice, landmarks, .. } = setup;
        let outcome =
            InstallOutcome { hosts, changes: plan.changes.clone(), advice, landmarks, ..outcome };
        Ok((plan, outcome))
    }

    /// The plan removes files by itself. This adds the rest, for the hosts that go or move.
    fn leave(
        &self,
        setup: &mut Setup,
        before: &Places,
        had: &[HostId],
        hosts: &[HostId],
    ) -> Result<(), Error> {
        let real = |places: &Places, host| user_files::resolve(&places.home(host));
        for &host in had {
            if hosts.contains(&host) {
                if real(before, host)? == real(&setup.places, host)? {
                    continue;
                }
                setup.advice.push(Advice::Moved { host, from: before.home(host) });
            }
            setup.blueprint.litter.push(user_files::resolve(&heartbeat::path(&self.home, host))?);
            if host == HostId::Claude {
                claude::withdraw(setup, before)?;
            }
        }
        Ok(())
    }

    fn enter(&self, setup: &mut Setup, hosts: &[HostId]) -> Result<(), Error> {
        setup.add_runtime(&self.release)?;
        hosts.iter().try_for_each(|&host| setup.add_host(host))?;
        setup.landmarks.push(("Ownership manifest", self.home.join(MANIFEST)));
        setup.blueprint.identity = Some(Identity {
            version: self.release.version.clone(),
            origin: self.release.origin,
            hosts: hosts.iter().map(|host| host.name().to_owned()).collect(),
            variables: setup.places.variables.clone(),
        });
        if setup.grant == Grant::AsItIs && !self.hosts_without_grant(hosts)?.is_empty() {
            setup.advice.push(Advice::Grant);
        }
        if self.home != setup.places.user.join(".pota") {
            setup.advice.push(Advice::KeepHomeSet);
        }
        if self.environment.find("pota", None).is_none() {
            setup.advice.push(Advice::AddToPath { folder: setup.places.install("bin") });
        }
        Ok(())
    }

    pub(crate) fn places(&self, manifest: Option<&Manifest>) -> Result<Places, Error> {
        let variables = manifest.map(|manifest| manifest.identity.variables.clone());
        Places::recorded(&self.home, self.environment, variables.unwrap_or_default())
    }
}

pub(crate) fn hosts_of(manifest: &Manifest) -> Vec<HostId> {
    manifest.identity.hosts.iter().filter_map(|name| HostId::named(name)).collect()
}
