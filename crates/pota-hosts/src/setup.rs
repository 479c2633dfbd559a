//! The blueprint of an installation, as each host adds to it.

use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_fs::user_files::{self, Content};
use pota_lifecycle::settings::{self, Entry, Setting, SettingsPatch};
use pota_lifecycle::{Blueprint, Client, File, Tenure, Version};
use serde::de::DeserializeOwned;

use crate::assets::Asset;
use crate::places::Places;
use crate::{Advice, Error, Grant, HostId, Release, antigravity, claude, codex, opencode};

const PROGRAMS: [&str; 2] = ["pota", "pota-hook"];

pub(crate) struct Setup<'a> {
    pub(crate) environment: &'a Environment,
    pub(crate) places: Places,
    pub(crate) version: &'a Version,
    pub(crate) previous: Option<&'a Version>,
    pub(crate) grant: Grant,
    pub(crate) sight: Sight,
    pub(crate) blueprint: Blueprint,
    pub(crate) advice: Vec<Advice>,
    /// Where the main parts are, under the labels that Pota Harness 1.0 prints.
    pub(crate) landmarks: Vec<(&'static str, Utf8PathBuf)>,
}

/// How to learn what a host has registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sight {
    /// From its settings file, since even a question makes its program write files.
    Read,
    Ask,
}

impl Setup<'_> {
    pub(crate) fn add_runtime(&mut self, release: &Release) -> Result<(), Error> {
        let runtime = format!("runtime/{}", self.version);
        for name in PROGRAMS {
            let source = release.folder.join(name);
            let Some(Content::File { bytes, .. }) =
                user_files::read(&user_files::resolve(&source)?)?
            else {
                return Err(Error::NoProgram(source));
            };
            let place = format!("{runtime}/bin/{name}");
            self.blueprint.files.extend([
                File::program(self.places.install(&place), bytes).with_tenure(Tenure::Runtime),
                File::link(self.places.install("bin").join(name), format!("../{place}")),
            ]);
        }
        // A sandbox grants only a folder that exists.
        self.blueprint.folders.push(self.places.projects());
        self.landmarks.push(("Pota runtime", self.places.install(&runtime)));
        Ok(())
    }

    pub(crate) fn add_host(&mut self, host: HostId) -> Result<(), Error> {
        match host {
            HostId::Codex => codex::furnish(self)?,
            HostId::Claude => claude::furnish(self)?,
            HostId::Antigravity => antigravity::furnish(self),
            HostId::OpenCode => opencode::furnish(self),
        }
        Ok(())
    }

    /// A wish for pota's state folder in the list of writable roots at `keys`.
    pub(crate) fn with_grant(&self, mut wish: SettingsPatch, keys: &[&str]) -> SettingsPatch {
        let setting = Setting::Item(self.places.projects().into_string());
        let entry = Entry { keys: settings::keys(keys), setting };
        match self.grant {
            Grant::Give => wish.entries.insert(0, entry),
            Grant::AsItIs => wish.optional.push(entry),
        }
        wish
    }

    /// For a host that cannot put `pota` on its agent's `PATH`.
    pub(crate) fn page_with_path(&self, asset: &Asset) -> String {
        let (page, cli) = (asset.page(asset.name, ""), self.places.cli());
        format!("{page}\nIf `pota` is not on the PATH, it is `{cli}`.\n")
    }
}

pub(crate) fn ask<T: DeserializeOwned>(
    client: &Client,
    environment: &Environment,
    arguments: &[&str],
) -> Result<T, Error> {
    serde_json::from_str(&client.output(environment, arguments)?).map_err(|error| Error::Answer {
        command: client.line(arguments),
        problem: pota_text::clip(&error.to_string(), 200),
    })
}
