//! An installation of Pota Harness 1.0, read from its manifest.
//!
//! That records one digest for a whole folder, so a folder with one edited file is kept whole.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::user_files::{self, Content};
use pota_lifecycle::settings::keys;
use pota_lifecycle::{Identity, Inheritance, MANIFEST, Manifest, Origin, Version};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::places::Places;
use crate::{Error, Installer, codex};

const SCHEMA: u32 = 2;
/// By a target's id: the variable that says where it is, and how far below that it lies.
const ANCHORS: [(&str, &str, usize); 5] = [
    ("codex-runtime", "CODEX_HOME", 5),
    ("codex-config", "CODEX_CONFIG_PATH", 0),
    ("claude-runtime", "CLAUDE_HOME", 2),
    ("ide-runtime", "ANTIGRAVITY_HOME", 2),
    ("cli-runtime", "ANTIGRAVITY_CLI_HOME", 2),
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    version: Version,
    installed_at: jiff::Timestamp,
    origin: Origin,
    hosts: Vec<String>,
    targets: Vec<Target>,
    #[serde(default)]
    retained: Vec<Target>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    id: String,
    path: Utf8PathBuf,
    installed_digest: String,
}

impl Installer<'_> {
    pub(crate) fn manifest(&self) -> Result<Option<Manifest>, Error> {
        match self.site.manifest() {
            Err(pota_lifecycle::Error::OtherSchema { schema: SCHEMA, .. }) => {
                Ok(Some(self.inheritance()?.try_into()?))
            }
            manifest => Ok(manifest?),
        }
    }

    /// Refuses while that installer is at work, or has work to undo.
    pub(crate) fn ensure_legacy_is_at_rest(&self) -> Result<(), Error> {
        let (journal, lock) =
            (self.home.join("install/transaction.json"), self.home.join("install/lifecycle.lock"));
        let is_held = std::fs::read(&lock)
            .ok()
            .and_then(|bytes| LegacyLock::read(&bytes))
            .is_some_and(|lock| lock.holder() != Holder::Dead);
        if journal.exists() || is_held {
            Err(Error::LegacyBusy(if is_held { lock } else { journal }))
        } else {
            Ok(())
        }
    }

    /// Its lock, and the files of an auto-upgrade, whether its or pota's.
    pub(crate) fn legacy_litter(&self) -> Vec<Utf8PathBuf> {
        let trees = ["update", "install/transactions", "install/lifecycle.lock"]
            .map(|name| user_files::resolve_folder_of(&self.home.join(name)).ok());
        trees.iter().flatten().flat_map(|top| walk(top).unwrap_or_default()).collect()
    }

    fn inheritance(&self) -> Result<Inheritance, Error> {
        let path = self.home.join(MANIFEST);
        let corrupt =
            |problem: String| pota_lifecycle::Error::Corrupt { path: path.clone(), problem };
        let bytes =
            std::fs::read(&path).map_err(|error| pota_fs::Error::io("read", &path, error))?;
        let record: Record = serde_json::from_slice(&bytes)
            .map_err(|error| corrupt(pota_text::clip(&error.to_string(), 300)))?;
        let places = self.places_of(&record)?;
        let identity = Identity {
            version: record.version,
            origin: record.origin,
            hosts: record.hosts,
            variables: places.variables.clone(),
        };
        let (files, displaced, spared, folders, settings) = Default::default();
        let mut left = Inheritance {
            identity,
            installed_at: record.installed_at,
            files,
            displaced,
            spared,
            folders,
            settings,
        };
        for Target { id, path, installed_digest } in
            record.targets.into_iter().chain(record.retained)
        {
            if id == "codex-config" {
                let mut wish = codex::wish(&places.install("codex"));
                wish.entries.retain(|entry| !entry.keys[1].contains("hooks"));
                wish.host_keys = vec![
                    keys(&["marketplaces", "pota", "last_*"]),
                    keys(&["hooks", "state", "pota@pota:*", "*"]),
                ];
                left.settings.push((path, wish));
                continue;
            }
            let top = places
                .top_of(&path)
                .ok_or_else(|| corrupt(format!("`{path}` is no place of Pota Harness 1.0")))?;
            let (inner, files): (Vec<_>, Vec<_>) =
                walk(&path)?.into_iter().partition(|inner| inner.is_dir() && !inner.is_symlink());
            let is_needed =
                ["claude", "codex"].iter().any(|host| path.starts_with(places.install(host)));
            match digest(&path, files.clone()) {
                _ if files.is_empty() => {}
                Some(found) if found == installed_digest => left.files.extend(files),
                _ if is_needed => left.displaced.extend(files),
                _ => {
                    left.spared.insert(path);
                    continue;
                }
            }
            let outer = path
                .ancestors()
                .skip(1)
                .take_while(|folder| *folder != top)
                .map(Utf8Path::to_owned);
            left.folders.extend(inner.into_iter().chain(outer));
        }
        Ok(left)
    }

    /// The variables that it was installed with, which the present shell may lack.
    fn places_of(&self, record: &Record) -> Result<Places, Error> {
        let mut places = Places::recorded(&self.home, self.environment, BTreeMap::new())?;
        for (id, variable, depth) in ANCHORS {
            let usual = [crate::HostId::Codex, crate::HostId::Claude, crate::HostId::Antigravity]
                .map(|host| places.home(host));
            let usual = BTreeSet::from_iter(
                usual.into_iter().chain([places.codex_config(), places.antigravity_cli()]),
            );
            let found = record
                .targets
                .iter()
                .find(|target| target.id == id)
                .and_then(|target| target.path.ancestors().nth(depth));
            places.variables.extend(
                found
                    .filter(|found| !usual.contains(*found))
                    .map(|found| (variable.to_owned(), found.to_string())),
            );
        }
        Ok(places)
    }
}

impl Places {
    /// The home, of pota or of a host, that a path of 1.0's is in. Its name has to be one of 1.0's too.
    fn top_of(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let real = |path: &Utf8Path| user_files::resolve(path).ok();
        let pota = path
            .ancestors()
            .find(|folder| folder.ends_with("install") && real(folder) == real(&self.install("")));
        let hosts = [crate::HostId::Codex, crate::HostId::Claude, crate::HostId::Antigravity]
            .map(|host| self.home(host));
        let holds = |home: &Utf8PathBuf| {
            path.strip_prefix(home)
                .is_ok_and(|inner| inner.iter().any(|part| part.starts_with("pota")))
        };
        let top = pota
            .and_then(Utf8Path::parent)
            .map(Utf8Path::to_owned)
            .or_else(|| hosts.into_iter().chain([self.antigravity_cli()]).find(holds));
        top.filter(|_| path.is_absolute() && !path.iter().any(|part| part == ".."))
    }
}

/// `top` and all that is below it, following no link. Empty if it is not there.
fn walk(top: &Utf8Path) -> Result<Vec<Utf8PathBuf>, pota_fs::Error> {
    let (mut found, mut visited) =
        (Vec::from_iter(top.symlink_metadata().ok().map(|_| top.to_owned())), 0);
    while let Some(path) = found.get(visited).cloned() {
        visited += 1;
        if path.is_dir() && !path.is_symlink() {
            let inside = path.read_dir_utf8().and_then(|entries| {
                entries.map(|entry| Ok(entry?.into_path())).collect::<std::io::Result<Vec<_>>>()
            });
            found.extend(inside.map_err(|error| pota_fs::Error::io("list", &path, error))?);
        }
    }
    Ok(found)
}

/// Of a file's bytes, or of a folder's names and bytes. `None` if there is anything but files.
fn digest(top: &Utf8Path, mut files: Vec<Utf8PathBuf>) -> Option<String> {
    files.sort_by_cached_key(|path| path.as_str().encode_utf16().collect::<Vec<_>>());
    let mut hasher = Sha256::new();
    for path in files {
        let Some(Content::File { bytes, .. }) = user_files::read(&path).ok()? else { return None };
        match path.strip_prefix(top).ok()?.as_str() {
            "" => hasher.update(bytes),
            name => {
                [name.as_bytes(), b"\0", &bytes, b"\0"].iter().for_each(|part| hasher.update(part))
            }
        }
    }
    Some(format!("sha256:{:x}", hasher.finalize()))
}

/// The line in a lock file of 1.0.
#[derive(Deserialize)]
pub struct LegacyLock {
    pid: i32,
    hostname: String,
    pub nonce: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Dead,
    Live,
    Foreign,
}

impl LegacyLock {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().filter(|lock: &Self| lock.pid > 0)
    }

    pub fn holder(&self) -> Holder {
        match (self.hostname == pota_exec::host_name(), pota_exec::is_running(self.pid)) {
            (false, _) => Holder::Foreign,
            (true, true) => Holder::Live,
            (true, false) => Holder::Dead,
        }
    }
}
