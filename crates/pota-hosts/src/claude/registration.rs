//! What Claude Code has registered under pota's name, and the calls that change it.

use camino::Utf8Path;
use pota_exec::Environment;
use pota_fs::user_files;
use pota_lifecycle::{Call, Client, Version};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Settings;
use crate::plugin::{ID, NAME};
use crate::setup::ask;
use crate::{Advice, DoctorCheck, Error, HostId};

const NEEDLESS: [&str; 3] = ["not_configured", "not_installed", "already_in_goal_state"];
const INSTALL: [&str; 4] = ["install", ID, "--scope", "user"];
const UNINSTALL: [&str; 4] = ["uninstall", ID, "--scope", "user"];
const DISABLE: [&str; 4] = ["disable", ID, "--scope", "user"];
const UPDATE: [&str; 4] = ["update", ID, "--scope", "user"];
const REFRESH: [&str; 3] = ["marketplace", "update", NAME];
const REMOVE: [&str; 3] = ["marketplace", "remove", NAME];

pub(super) struct Registration {
    pub(super) marketplace: Marketplace,
    plugin: Option<Plugin>,
}

#[derive(PartialEq)]
pub(super) enum Marketplace {
    Absent,
    Ours,
    Foreign(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Plugin {
    id: String,
    version: String,
    scope: String,
    enabled: bool,
    errors: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Source {
    name: String,
    path: Option<String>,
    repo: Option<String>,
    url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Known {
    source: Source,
}

#[derive(Default, Deserialize)]
pub(super) struct Switches {
    #[serde(rename = "pota@pota")]
    pota: Option<bool>,
}

impl Registration {
    pub(super) fn ask(
        client: &Client,
        environment: &Environment,
        root: &Utf8Path,
    ) -> Result<Self, Error> {
        let sources: Vec<Source> =
            ask(client, environment, &["plugin", "marketplace", "list", "--json"])?;
        let marketplace = Marketplace::of(sources.iter().find(|source| source.name == NAME), root);
        let plugins: Vec<Plugin> = ask(client, environment, &["plugin", "list", "--json"])?;
        let plugin = plugins.into_iter().find(|plugin| plugin.id == ID && plugin.scope == "user");
        Ok(Self { marketplace, plugin })
    }

    /// The settings name no version, so it is taken to be the one that pota installed last.
    pub(super) fn read(settings: &Settings, root: &Utf8Path, version: Option<&Version>) -> Self {
        let known = settings.extra_known_marketplaces.get(NAME);
        let version = version.map(Version::to_string).unwrap_or_default();
        let plugin = |enabled| Plugin { enabled, version, ..Plugin::default() };
        Self {
            marketplace: Marketplace::of(known.map(|known| &known.source), root),
            plugin: settings.enabled_plugins.pota.map(plugin),
        }
    }

    pub(super) fn is_disabled(&self) -> bool {
        self.plugin.as_ref().is_some_and(|plugin| !plugin.enabled)
    }

    /// `install` would enable a plugin that the user has disabled, and `update` does not.
    pub(super) fn register(
        &self,
        client: &Client,
        root: &Utf8Path,
        version: &Version,
    ) -> Vec<Call> {
        let mut calls = Vec::new();
        if self.marketplace == Marketplace::Absent {
            calls.push(call(client, &add(root), &[&REMOVE]));
        }
        match &self.plugin {
            None => calls.push(call(client, &INSTALL, &[&UNINSTALL])),
            Some(plugin) if plugin.version != version.to_string() => {
                calls.extend([
                    call(client, &REFRESH, &[&REFRESH, &UPDATE]),
                    call(client, &UPDATE, &[]),
                ]);
            }
            Some(_) => {}
        }
        calls
    }

    pub(super) fn unregister(&self, client: &Client, root: &Utf8Path) -> Vec<Call> {
        if self.marketplace != Marketplace::Ours {
            return Vec::new();
        }
        let again: &[&[&str]] =
            if self.is_disabled() { &[&INSTALL, &DISABLE] } else { &[&INSTALL] };
        let plugin = self.plugin.as_ref().map(|_| call(client, &UNINSTALL, again));
        plugin.into_iter().chain([call(client, &REMOVE, &[&add(root)])]).collect()
    }

    /// The `calls`, for the person to make.
    pub(super) fn by_hand(calls: impl FnOnce(&Client) -> Vec<Call>) -> Option<Advice> {
        let client = Client { program: vec!["claude".to_owned()], variables: Default::default() };
        let line = |call: &Call| client.line(&call.arguments).replace(" --json", "");
        let commands: Vec<_> = calls(&client).iter().map(line).collect();
        (!commands.is_empty()).then_some(Advice::Register { commands })
    }

    pub(super) fn findings(&self, version: &Version) -> Vec<DoctorCheck> {
        let name = "Claude plugin registered";
        let plugin = match (&self.marketplace, &self.plugin) {
            (Marketplace::Foreign(source), _) => {
                let fix = Advice::ForeignMarketplace { source: source.clone() };
                return vec![DoctorCheck::fail(name, "another marketplace is named pota", fix)];
            }
            (Marketplace::Ours, Some(plugin)) => plugin,
            _ => {
                return vec![DoctorCheck::fail(
                    name,
                    "Claude Code does not list it",
                    Advice::Repair,
                )];
            }
        };
        let errors = "`claude plugin list` reports errors for it";
        vec![
            DoctorCheck::unless(plugin.errors.is_empty(), name, errors, Advice::Repair),
            DoctorCheck::unless(
                plugin.enabled,
                "Claude plugin enabled",
                "it is disabled",
                Advice::EnableInClaude,
            ),
            DoctorCheck::of_version(
                "Claude plugin cache version",
                HostId::Claude,
                &plugin.version,
                version,
            ),
        ]
    }
}

impl Marketplace {
    fn of(source: Option<&Source>, root: &Utf8Path) -> Self {
        let Some(Source { path, repo, url, .. }) = source else { return Self::Absent };
        let real = |path: &Utf8Path| user_files::resolve(path).unwrap_or_else(|_| path.to_owned());
        match path {
            Some(path) if real(path.as_ref()) == real(root) => Self::Ours,
            _ => Self::Foreign(repo.clone().or(url.clone()).or(path.clone()).unwrap_or_default()),
        }
    }
}

fn add(root: &Utf8Path) -> [&str; 5] {
    ["marketplace", "add", root.as_str(), "--scope", "user"]
}

fn call(client: &Client, words: &[&str], undo: &[&[&str]]) -> Call {
    let whole = |words: &[&str]| {
        [&["plugin"], words, &["--json"]].concat().into_iter().map(Into::into).collect()
    };
    Call {
        client: client.clone(),
        arguments: whole(words),
        undo: undo.iter().map(|words| whole(words)).collect(),
        needless: NEEDLESS.map(Into::into).into(),
    }
}
