//! Claude Code runs a plugin in place, from a marketplace that only its own program may register.

mod registration;

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_fs::user_files;
use pota_lifecycle::settings::{self, Entry, Format, Setting, SettingsPatch, keys};
use pota_lifecycle::{Client, File, Version};
use serde::{Deserialize, Serialize};

use crate::places::Places;
use crate::plugin::{self, DESCRIPTION, Group, Hooks, ID, MAKER, Maker, Manifest, NAME};
use crate::setup::{Setup, Sight};
use crate::{Advice, DoctorCheck, Error, EventName, HostId, assets};
use registration::{Marketplace, Registration};

const MARKETPLACES: &str = "extraKnownMarketplaces";
const PLUGINS: &str = "enabledPlugins";
/// With no shell, an agent has no way to write.
const READING_TOOLS: &str = "tools: Read, Grep, Glob, LSP, WebFetch, WebSearch\n";

#[derive(Serialize)]
struct Catalogue {
    name: &'static str,
    owner: Maker,
    description: &'static str,
    plugins: [Listing; 1],
}

#[derive(Serialize)]
struct Listing {
    name: &'static str,
    source: &'static str,
    description: &'static str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    sandbox: Sandbox,
    disable_all_hooks: bool,
    extra_known_marketplaces: BTreeMap<String, registration::Known>,
    enabled_plugins: registration::Switches,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sandbox {
    enabled: bool,
    filesystem: Filesystem,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Filesystem {
    allow_write: Vec<String>,
}

pub(crate) fn furnish(setup: &mut Setup) -> Result<(), Error> {
    let (root, path) = (root(&setup.places), settings_path(&setup.places));
    setup.blueprint.files.extend(files(&setup.places, setup.version));
    setup.landmarks.push(("Claude Code plugin", root.clone()));
    let mut wish = SettingsPatch::nothing(Format::Json);
    wish.host_tables = vec![keys(&[MARKETPLACES]), keys(&[PLUGINS])];
    let client = setup.places.client(HostId::Claude, setup.environment);
    let found = look(setup, &setup.places, client.as_ref())?;
    match (&found.marketplace, client) {
        (Marketplace::Foreign(source), _) => {
            setup.advice.push(Advice::ForeignMarketplace { source: source.clone() });
        }
        // Its program could not write there either, so the person is given the lines.
        _ if !user_files::is_replaceable(&user_files::resolve(&path)?) => {
            wish.entries = by_hand(&root)
        }
        (_, Some(client)) => {
            setup.blueprint.calls_after = found.register(&client, &root, setup.version);
            wish.is_written_by_host = !setup.blueprint.calls_after.is_empty();
        }
        (_, None) => setup
            .advice
            .extend(Registration::by_hand(|client| found.register(client, &root, setup.version))),
    }
    setup.advice.extend(found.is_disabled().then_some(Advice::EnableInClaude));
    let wish = setup.with_grant(wish, &["sandbox", "filesystem", "allowWrite"]);
    setup.blueprint.settings.insert(path, wish);
    Ok(())
}

/// Takes pota out of the Claude Code that keeps its files at `places`.
pub(crate) fn withdraw(setup: &mut Setup, places: &Places) -> Result<(), Error> {
    let (root, path) = (root(places), settings_path(places));
    if !user_files::is_replaceable(&user_files::resolve(&path)?) {
        return Ok(());
    }
    let client = places.client(HostId::Claude, setup.environment);
    let found = look(setup, places, client.as_ref())?;
    match client {
        Some(client) => setup.blueprint.calls_before = found.unregister(&client, &root),
        None => {
            setup.advice.extend(Registration::by_hand(|client| found.unregister(client, &root)))
        }
    }
    let is_written_by_host = !setup.blueprint.calls_before.is_empty();
    setup
        .blueprint
        .settings
        .insert(path, SettingsPatch { is_written_by_host, ..SettingsPatch::nothing(Format::Json) });
    Ok(())
}

pub(crate) fn lacks_grant(places: &Places) -> Result<bool, Error> {
    Ok(!places.is_granted_by(&read(places)?.sandbox.filesystem.allow_write))
}

pub(crate) fn examine(
    places: &Places,
    client: &Client,
    environment: &Environment,
    version: &Version,
) -> Result<Vec<DoctorCheck>, Error> {
    let settings = read(places)?;
    let mut findings = Registration::ask(client, environment, &root(places))?.findings(version);
    if settings.disable_all_hooks {
        let detail = format!("`{}` switches every hook off", settings_path(places));
        let fix = Advice::Unset { variable: "disableAllHooks" };
        findings.push(DoctorCheck::fail("Claude hooks", detail, fix));
    }
    // Claude Code has no command that runs something in its sandbox, so its settings have to tell.
    let name = "Claude sandbox";
    findings.push(match (settings.sandbox.enabled, lacks_grant(places)?) {
        (_, false) => DoctorCheck::ok(name, "its settings let it write pota's state"),
        (false, true) => DoctorCheck::ok(name, "it is off in the user's settings"),
        (true, true) => DoctorCheck::fail(name, "it cannot write pota's state", Advice::Grant),
    });
    Ok(findings)
}

fn files(places: &Places, version: &Version) -> Vec<File> {
    let (root, version) = (root(places), version.to_string());
    let inside = |path: &str| root.join(NAME).join(path);
    let catalogue = Catalogue {
        name: NAME,
        owner: MAKER,
        description: "The plugin that `pota install` keeps",
        plugins: [Listing { name: NAME, source: "./pota", description: DESCRIPTION }],
    };
    let manifest =
        Manifest { name: NAME, version: &version, description: DESCRIPTION, author: Some(MAKER) };
    let hooks = EventName::ALL.map(|event| {
        (event, Group::new(matcher(event), places.hook().into(), vec!["claude", event.argument()]))
    });
    // Claude Code puts this folder on the agent's PATH. It would not copy a link that leads out of it.
    let cli = format!(
        "#!/bin/sh\nexec {} \"$@\"\n",
        pota_text::shell_quote(places.install("bin/pota").as_str())
    );
    let mut files = vec![
        plugin::json(root.join(".claude-plugin/marketplace.json"), &catalogue),
        plugin::json(inside(".claude-plugin/plugin.json"), &manifest),
        plugin::json(inside("hooks/hooks.json"), &Hooks { hooks: hooks.into() }),
        File::program(inside("bin/pota"), cli),
    ];
    let mut add = |path: String, asset: assets::Asset, extra| {
        files.push(File::text(inside(&path), asset.page(asset.name, extra)));
    };
    for skill in assets::skills() {
        add(format!("skills/{}/SKILL.md", skill.name), skill, "");
    }
    for agent in assets::agents() {
        add(
            format!("agents/{}.md", agent.name),
            agent,
            if agent.is_read_only() { READING_TOOLS } else { "" },
        );
    }
    for command in assets::commands() {
        add(format!("commands/{}.md", command.name), command, "disable-model-invocation: true\n");
    }
    files
}

/// The tools that pota has an interest in, so that the others cost no process.
fn matcher(event: EventName) -> Option<&'static str> {
    match event {
        EventName::PreToolUse => Some("Bash|Edit|Write|MultiEdit|NotebookEdit|Agent|Read|Grep"),
        EventName::PostToolUse | EventName::PostToolUseFailure => {
            Some("Bash|Edit|Write|MultiEdit|NotebookEdit|Agent")
        }
        _ => None,
    }
}

fn look(setup: &Setup, places: &Places, client: Option<&Client>) -> Result<Registration, Error> {
    let settings = read(places)?;
    match client.filter(|_| setup.sight == Sight::Ask) {
        Some(client) => Registration::ask(client, setup.environment, &root(places)),
        None => Ok(Registration::read(&settings, &root(places), setup.previous)),
    }
}

fn by_hand(root: &Utf8PathBuf) -> Vec<Entry> {
    let source = |key, text: &str| Entry {
        keys: keys(&[MARKETPLACES, NAME, "source", key]),
        setting: Setting::Text(text.to_owned()),
    };
    let switch = Entry { keys: keys(&[PLUGINS, ID]), setting: Setting::Switch(true) };
    vec![switch, source("path", root.as_str()), source("source", "directory")]
}

fn read(places: &Places) -> Result<Settings, Error> {
    Ok(settings::read(&settings_path(places), Format::Json)?)
}

fn root(places: &Places) -> Utf8PathBuf {
    places.install("claude")
}

fn settings_path(places: &Places) -> Utf8PathBuf {
    places.home(HostId::Claude).join("settings.json")
}
