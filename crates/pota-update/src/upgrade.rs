//! One look at the feed, and the upgrade if it offers one.

use std::time::Duration;

use camino::Utf8Path;
use pota_exec::{Environment, Tail, Termination};
use pota_fs::Durability;
use pota_fs::user_files::{Access, Content, Writer};

use crate::archive::{self, PROGRAMS};
use crate::record::{DAY, LOG, NOTICE, STATE};
use crate::{
    Error, Feed, Offer, UpdateNotice, UpdateRecord, Updates, UpgradeResult, UpgradeStatus, Version,
};

const UPGRADE_PATIENCE: Duration = Duration::from_secs(300);
/// The hook that started this may hold the lock for an instant longer.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);
/// Of `pota upgrade --auto`, when only a host's registration is left.
const MANUAL: i32 = 3;

impl Updates<'_> {
    /// `None` if another run is under way.
    pub fn run(
        &self,
        feed: Option<&Feed>,
        from: &Version,
        environment: &Environment,
    ) -> Result<Option<UpgradeResult>, pota_fs::Error> {
        let work = || {
            let (mut record, mut log) = (
                UpdateRecord { last_checked_at: Some(self.now), ..self.record() },
                Tail::new(64 << 10),
            );
            let offer = feed.map(|feed| feed.offer().map(|offer| (feed, offer))).transpose();
            let to = offer.iter().flatten().map(|(_, offer)| offer.version.clone()).next();
            let (kind, detail) = match offer {
                Ok(None) => {
                    (UpgradeStatus::Skipped, Some("this build was given no feed".to_owned()))
                }
                Ok(Some((_, offer))) if offer.version == *from => (UpgradeStatus::Current, None),
                Ok(Some((_, offer))) if offer.version < *from => (
                    UpgradeStatus::Skipped,
                    Some(format!(
                        "the feed offers {}, which is older; pota never downgrades",
                        offer.version
                    )),
                ),
                Ok(Some((feed, offer))) => {
                    self.install(feed, &offer, environment, &mut log).map_or_else(
                        |error| (UpgradeStatus::Failed, Some(error.to_string())),
                        |kind| (kind, None),
                    )
                }
                Err(error @ Error::Fetch { .. }) => {
                    (UpgradeStatus::CheckFailed, Some(error.to_string()))
                }
                Err(error) => (UpgradeStatus::Failed, Some(error.to_string())),
            };
            let has_failed = matches!(kind, UpgradeStatus::Failed | UpgradeStatus::CheckFailed);
            record.consecutive_failures =
                if has_failed { record.consecutive_failures.saturating_add(1) } else { 0 };
            let days =
                [1, 2, 4].get(record.consecutive_failures.wrapping_sub(1) as usize).unwrap_or(&7);
            record.next_attempt_at = self.now.checked_add(DAY * *days).ok().filter(|_| has_failed);
            record.failed_version = to.clone().filter(|_| has_failed);
            record.latest_seen = to.clone().or(record.latest_seen);
            let summary = UpgradeResult {
                kind,
                at: self.now,
                from: from.clone(),
                to: to.clone(),
                detail: detail.map(|text| pota_text::clip(&text, 1000)),
            };
            if matches!(
                kind,
                UpgradeStatus::Updated | UpgradeStatus::Failed | UpgradeStatus::Manual
            ) {
                self.write(
                    NOTICE,
                    &UpdateNotice { schema_version: 1, kind, from: from.clone(), to, at: self.now },
                )?;
            }
            self.create()?.replace(LOG, &log.into_bytes(), Durability::Cached)?;
            self.write(STATE, &UpdateRecord { last_result: Some(summary.clone()), ..record })
                .map(|()| summary)
        };
        match self.exclusively(LOCK_PATIENCE, work) {
            Err(pota_fs::Error { cause: pota_fs::Cause::Busy, .. }) => Ok(None),
            done => done?.map(Some),
        }
    }

    fn install(
        &self,
        feed: &Feed,
        offer: &Offer,
        environment: &Environment,
        log: &mut Tail,
    ) -> Result<UpgradeStatus, Error> {
        let programs = archive::programs(&feed.archive(offer)?)?;
        let (stage, writer) = (self.create()?.path().join("stage"), Writer(&|_, _| Ok(())));
        let _ = std::fs::remove_dir_all(&stage);
        let staged = || {
            writer.create_folder(&stage)?;
            for (program, bytes) in PROGRAMS.into_iter().zip(programs) {
                writer.create(
                    &stage.join(program),
                    &Content::File { bytes, access: Access::Program },
                )?;
                let (ending, said) = self.start(&stage, program, &["--version"], environment)?;
                if ending != Termination::Exited(0)
                    || said.trim() != format!("{program} {}", offer.version)
                {
                    return Err(Error::Program {
                        program,
                        cause: format!(
                            "asked for its version, it said {}",
                            pota_text::quoted(&said, 200)
                        ),
                    });
                }
            }
            let (ending, said) = self.start(&stage, "pota", &["upgrade", "--auto"], environment)?;
            log.push(said.as_bytes());
            match ending {
                Termination::Exited(0) => Ok(UpgradeStatus::Updated),
                Termination::Exited(MANUAL) => Ok(UpgradeStatus::Manual),
                _ => Err(Error::Program { program: "pota", cause: pota_text::clip(&said, 800) }),
            }
        };
        let outcome = staged();
        let _ = std::fs::remove_dir_all(&stage);
        outcome
    }

    fn start(
        &self,
        stage: &Utf8Path,
        program: &'static str,
        arguments: &[&str],
        environment: &Environment,
    ) -> Result<(Termination, String), Error> {
        let (mut command, mut said) =
            (environment.command(stage.join(program)), Tail::new(64 << 10));
        command.args(arguments).current_dir("/").env("POTA_HOME", self.home);
        let ending =
            pota_exec::stream(command, UPGRADE_PATIENCE, None, &mut |chunk| said.push(chunk));
        Ok((
            ending.map_err(|error| Error::Program { program, cause: error.source.to_string() })?,
            String::from_utf8_lossy(&said.into_bytes()).into_owned(),
        ))
    }
}
