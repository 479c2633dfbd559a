//! The installation under one pota home, and the writes that applying and recovering share.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_fs::user_files::{self, Access, Content, Writer};

use crate::digest::{FileDigest, ensure_unchanged};
use crate::error::Error;
use crate::journal::Journal;
use crate::json_file;
use crate::manifest::{self, MANIFEST, Manifest};
use crate::settings::file::SettingsFile;

const LOCK: &str = "lifecycle.lock";

/// The installation under one pota home.
pub struct InstallRoot<'a> {
    pub(crate) home: Utf8PathBuf,
    pub(crate) environment: &'a Environment,
    pub(crate) writer: Writer<'a>,
}

impl<'a> InstallRoot<'a> {
    pub fn new(
        home: &Utf8Path,
        environment: &'a Environment,
        writer: Writer<'a>,
    ) -> Result<Self, Error> {
        Ok(Self { home: user_files::resolve(home)?, environment, writer })
    }

    /// Runs `work` while no other process can change the installation.
    pub fn with_lock<T>(&self, timeout: Duration, work: impl FnOnce() -> T) -> Result<T, Error> {
        Ok(pota_fs::Dir::create(&self.home, "".into())?.with_lock(LOCK, timeout, work)?)
    }

    /// Whether the lock file exists, which it does once any process has begun a change here.
    pub fn has_lock(&self) -> bool {
        self.home.join(LOCK).exists()
    }

    /// Returns the manifest, or `None` if pota is not installed.
    pub fn manifest(&self) -> Result<Option<Manifest>, Error> {
        json_file::load(&self.home.join(MANIFEST), manifest::SCHEMA)
    }

    /// The journal has this path while its transaction can still be undone.
    pub(crate) fn active_journal(&self) -> Utf8PathBuf {
        self.home.join("transaction.json")
    }

    /// Renaming the journal to this path commits the transaction.
    pub(crate) fn committed_journal(&self) -> Utf8PathBuf {
        self.home.join("transaction.committed.json")
    }

    /// The journal has this path while it is being written.
    pub(crate) fn draft_journal(&self) -> Utf8PathBuf {
        self.home.join(".transaction.new")
    }

    pub(crate) fn save_journal(&self, journal: &Journal) -> Result<(), Error> {
        let draft = self.draft_journal();
        self.write_draft(&draft, &json_file::to_content(journal))?;
        self.writer.rename(&draft, &self.active_journal())?;
        Ok(self.writer.sync(&[&self.home])?)
    }

    /// Replaces the settings file at `path` with the text that `rewrite` returns, or removes it if
    /// that is `None`. `rewrite` gets the file as it was before the transaction and as it is now,
    /// because the host may have written it in between.
    pub(crate) fn rewrite_settings(
        &self,
        journal: &Journal,
        path: &Utf8Path,
        rewrite: impl FnOnce(&SettingsFile, &SettingsFile) -> Result<Option<String>, Error>,
    ) -> Result<(), Error> {
        let old_content = user_files::read(&journal.old_copy(path))?;
        let content = user_files::read(path)?;
        let digest = content.as_ref().map(FileDigest::of);
        let before = SettingsFile::new(path, old_content)?;
        let now = SettingsFile::new(path, content)?;
        let new_text = rewrite(&before, &now)?;
        if new_text == now.text {
            return Ok(());
        }
        let Some(new_text) = new_text else {
            ensure_unchanged(path, digest.as_ref())?;
            return Ok(self.writer.remove(path)?);
        };
        let access = now.access.or(before.access).unwrap_or(Access::Private);
        let draft = journal.new_copy(path);
        self.write_draft(&draft, &Content::File { bytes: new_text.into(), access })?;
        ensure_unchanged(path, digest.as_ref())?;
        Ok(self.writer.rename(&draft, path)?)
    }

    /// Writes and syncs a file that is about to be renamed into place.
    fn write_draft(&self, draft: &Utf8Path, content: &Content) -> Result<(), Error> {
        self.writer.remove(draft)?;
        self.writer.create(draft, content)?;
        Ok(self.writer.sync(&[draft])?)
    }
}
