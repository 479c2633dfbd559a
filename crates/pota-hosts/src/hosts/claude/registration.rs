//! What Claude Code has registered under pota's name, and the commands that change it.

use camino::Utf8Path;
use pota_exec::Environment;
use pota_lifecycle::{Call, Client, Version};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::plugin::{PROGRAM, TITLE};
use super::settings::{MarketplaceSource, Settings};
use crate::doctor::check::DoctorCheck;
use crate::error::Error;
use crate::install::advice::Advice;
use crate::install::client::query;
use crate::install::paths::try_resolve;
use crate::install::plugin::{ID, NAME};

pub(super) const ENABLE_ADVICE: Advice =
    Advice::EnableWithCommand { host: TITLE, command: "claude plugin enable pota@pota" };

/// The error codes with which a command says that there was nothing for it to do.
const ALREADY_DONE_CODES: [&str; 3] = ["not_configured", "not_installed", "already_in_goal_state"];
const INSTALL: [&str; 4] = ["install", ID, "--scope", "user"];
const UNINSTALL: [&str; 4] = ["uninstall", ID, "--scope", "user"];
const DISABLE: [&str; 4] = ["disable", ID, "--scope", "user"];
const UPDATE: [&str; 4] = ["update", ID, "--scope", "user"];
const REFRESH_MARKETPLACE: [&str; 3] = ["marketplace", "update", NAME];
const REMOVE_MARKETPLACE: [&str; 3] = ["marketplace", "remove", NAME];

pub(super) struct Registration {
    pub(super) marketplace: Marketplace,
    plugin: Option<Plugin>,
}

/// The marketplace that is registered under pota's name.
#[derive(PartialEq)]
pub(super) enum Marketplace {
    Absent,
    Ours,
    /// Someone else's, with its repository, address or path.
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

/// One `claude plugin` command, and the commands that undo it.
pub(super) struct Step {
    arguments: Vec<String>,
    undo: Vec<Vec<String>>,
    updates_plugin: bool,
}

impl Registration {
    pub(super) fn ask(
        client: &Client,
        environment: &Environment,
        root: &Utf8Path,
    ) -> Result<Self, Error> {
        let sources: Vec<MarketplaceSource> =
            query(client, environment, &["plugin", "marketplace", "list", "--json"])?;
        let marketplace = Marketplace::of(sources.iter().find(|source| source.name == NAME), root);
        let plugins: Vec<Plugin> = query(client, environment, &["plugin", "list", "--json"])?;
        let plugin = plugins.into_iter().find(|plugin| plugin.id == ID && plugin.scope == "user");
        Ok(Self { marketplace, plugin })
    }

    /// The settings name no version, so the plugin is taken to have the one that pota last installed.
    pub(super) fn from_settings(
        settings: &Settings,
        root: &Utf8Path,
        version: Option<&Version>,
    ) -> Self {
        let known = settings.extra_known_marketplaces.get(NAME);
        let version = version.map(Version::to_string).unwrap_or_default();
        Self {
            marketplace: Marketplace::of(known.map(|known| &known.source), root),
            plugin: settings.enabled_plugins.pota.map(|enabled| Plugin {
                enabled,
                version,
                ..Plugin::default()
            }),
        }
    }

    pub(super) fn is_disabled(&self) -> bool {
        self.plugin.as_ref().is_some_and(|plugin| !plugin.enabled)
    }

    pub(super) fn steps_to_register(&self, root: &Utf8Path, version: &Version) -> Vec<Step> {
        let mut steps = Vec::new();
        if self.marketplace == Marketplace::Absent {
            steps.push(Step::new(&add_marketplace(root), &[&REMOVE_MARKETPLACE]));
        }
        match &self.plugin {
            None => steps.push(Step::new(&INSTALL, &[&UNINSTALL])),
            // Unlike `install`, `update` does not enable a plugin that the user has disabled.
            Some(plugin) if plugin.version != version.to_string() => {
                steps.push(Step::new(&REFRESH_MARKETPLACE, &[&REFRESH_MARKETPLACE, &UPDATE]));
                steps.push(Step { updates_plugin: true, ..Step::new(&UPDATE, &[]) });
            }
            Some(_) => {}
        }
        steps
    }

    pub(super) fn steps_to_unregister(&self, root: &Utf8Path) -> Vec<Step> {
        let mut steps = Vec::new();
        if self.marketplace != Marketplace::Ours {
            return steps;
        }
        if self.is_disabled() {
            steps.push(Step::new(&UNINSTALL, &[&INSTALL, &DISABLE]));
        } else if self.plugin.is_some() {
            steps.push(Step::new(&UNINSTALL, &[&INSTALL]));
        }
        steps.push(Step::new(&REMOVE_MARKETPLACE, &[&add_marketplace(root)]));
        steps
    }

    pub(super) fn checks(&self, version: &Version) -> Vec<DoctorCheck> {
        let name = "Claude plugin registered";
        let plugin = match (&self.marketplace, &self.plugin) {
            (Marketplace::Foreign(source), _) => {
                let fix = foreign_marketplace_advice(source);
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
            DoctorCheck::require(plugin.errors.is_empty(), name, errors, Advice::Repair),
            DoctorCheck::require(
                plugin.enabled,
                "Claude plugin enabled",
                "it is disabled",
                ENABLE_ADVICE,
            ),
            DoctorCheck::same_version(
                "Claude plugin cache version",
                TITLE,
                &plugin.version,
                version,
            ),
        ]
    }
}

impl Marketplace {
    fn of(source: Option<&MarketplaceSource>, root: &Utf8Path) -> Self {
        let Some(MarketplaceSource { path, repo, url, .. }) = source else { return Self::Absent };
        let resolve = |path: &Utf8Path| try_resolve(path).unwrap_or_else(|| path.to_owned());
        match path {
            Some(path) if resolve(path.as_ref()) == resolve(root) => Self::Ours,
            _ => Self::Foreign(repo.clone().or(url.clone()).or(path.clone()).unwrap_or_default()),
        }
    }
}

impl Step {
    fn new(words: &[&str], undo: &[&[&str]]) -> Self {
        let arguments =
            |words: &[&str]| ["plugin"].iter().chain(words).map(|&word| word.to_owned()).collect();
        Self {
            arguments: arguments(words),
            undo: undo.iter().map(|words| arguments(words)).collect(),
            updates_plugin: false,
        }
    }
}

/// The steps as calls that the transaction makes.
pub(super) fn calls(steps: &[Step], client: &Client) -> Vec<Call> {
    let with_json =
        |arguments: &Vec<String>| [arguments.as_slice(), &["--json".to_owned()]].concat();
    let call = |step: &Step| Call {
        client: client.clone(),
        arguments: with_json(&step.arguments),
        undo: step.undo.iter().map(with_json).collect(),
        no_op_phrases: ALREADY_DONE_CODES.map(Into::into).into(),
    };
    steps.iter().map(call).collect()
}

/// The steps as commands for the user to run.
pub(super) fn manual_advice(steps: &[Step]) -> Advice {
    let client = Client { program: vec![PROGRAM.to_owned()], variables: Default::default() };
    Advice::RunCommands {
        host: TITLE,
        program: PROGRAM,
        commands: steps.iter().map(|step| client.line(&step.arguments)).collect(),
        updates_plugin: steps.iter().any(|step| step.updates_plugin),
    }
}

pub(super) fn foreign_marketplace_advice(source: &str) -> Advice {
    Advice::RemoveForeignMarketplace {
        host: TITLE,
        source: source.to_owned(),
        command: "claude plugin marketplace remove pota",
    }
}

fn add_marketplace(root: &Utf8Path) -> [&str; 5] {
    ["marketplace", "add", root.as_str(), "--scope", "user"]
}
