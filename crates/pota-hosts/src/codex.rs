//! Codex loads plugins from its cache, and takes back its approval of a plugin's hooks when any
//! file of that plugin changes. So the hooks are a plugin of their own, which never does.

mod probe;

use camino::Utf8Path;
use pota_lifecycle::settings::{self, Entry, Format, Setting, SettingsPatch, keys};
use pota_lifecycle::{File, Tenure};
use serde::{Deserialize, Serialize};

use crate::assets::{self, quoted};
use crate::places::Places;
use crate::plugin::{self, DESCRIPTION, Group, Hooks, ID, Manifest, NAME};
use crate::setup::Setup;
use crate::{Advice, Error, EventName, HostId};
pub(crate) use probe::examine;

const HOOKS: Manifest = Manifest {
    name: "pota-hooks",
    version: "1.0.0",
    description: "Calls pota-hook, which holds an agent to its goal",
    author: None,
};
const HOOKS_ID: &str = "pota-hooks@pota";
const EVENTS: [EventName; 7] = [
    EventName::SessionStart,
    EventName::UserPromptSubmit,
    EventName::PreToolUse,
    EventName::PostToolUse,
    EventName::SubagentStart,
    EventName::SubagentStop,
    EventName::Stop,
];
/// Plugins ship no commands, so each is a skill that only the person is offered.
const NOT_FOR_THE_MODEL: &str = "policy:\n  allow_implicit_invocation: false\n";

#[derive(Serialize)]
struct Catalogue {
    name: &'static str,
    plugins: [Listing; 2],
}

#[derive(Serialize)]
struct Listing {
    name: &'static str,
    source: Source,
}

#[derive(Serialize)]
struct Source {
    source: &'static str,
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    sandbox_mode: Option<String>,
    default_permissions: Option<String>,
    sandbox_workspace_write: Workspace,
    hooks: HookSettings,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    writable_roots: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookSettings {
    state: std::collections::BTreeMap<String, serde::de::IgnoredAny>,
}

pub(crate) fn furnish(setup: &mut Setup) -> Result<(), Error> {
    let (places, version) = (&setup.places, setup.version.to_string());
    let (root, home) = (places.install("codex"), places.home(HostId::Codex));
    let cache = home.join("plugins/cache").join(NAME);
    let (source, loaded) = (root.join("plugins").join(NAME), cache.join(NAME).join(&version));
    let plugins = [NAME, HOOKS.name].map(|name| Listing {
        name,
        source: Source { source: "local", path: format!("./plugins/{name}") },
    });
    let catalogue = Catalogue { name: NAME, plugins };
    let mut files = vec![plugin::json(root.join(".agents/plugins/marketplace.json"), &catalogue)];
    files.extend(skills(setup, &source));
    files.extend(skills(setup, &loaded).into_iter().map(|file| file.with_tenure(Tenure::Cache)));
    files.extend(hooks(places, &root.join("plugins").join(HOOKS.name)));
    files.extend(hooks(places, &cache.join(HOOKS.name).join(HOOKS.version)));
    for agent in assets::agents() {
        let name = format!("pota-{}", agent.name);
        let [title, about, body] = [&name, agent.description(), agent.body].map(quoted);
        let role =
            format!("name = {title}\ndescription = {about}\ndeveloper_instructions = {body}\n");
        files.push(File::text(home.join(format!("agents/{name}.toml")), role));
    }
    let was_asked = read(places)?.hooks.state.keys().any(|key| key.starts_with(HOOKS_ID));
    let wish = setup.with_grant(wish(&root), &["sandbox_workspace_write", "writable_roots"]);
    setup.blueprint.settings.insert(places.codex_config(), wish);
    setup.blueprint.files.extend(files);
    setup.advice.extend((!was_asked).then_some(Advice::Trust));
    setup.landmarks.extend([("Codex plugin source", source), ("Codex versioned runtime", loaded)]);
    Ok(())
}

pub(crate) fn lacks_grant(places: &Places) -> Result<bool, Error> {
    Ok(!places.is_granted_by(&read(places)?.sandbox_workspace_write.writable_roots))
}

fn skills(setup: &Setup, folder: &Utf8Path) -> Vec<File> {
    let version = &setup.version.to_string();
    let manifest = Manifest { name: NAME, version, description: DESCRIPTION, author: None };
    let place = |asset: &assets::Asset, file| folder.join("skills").join(asset.name).join(file);
    let mut files = vec![plugin::json(folder.join(".codex-plugin/plugin.json"), &manifest)];
    for asset in assets::skills().iter().chain(&assets::commands()) {
        files.push(File::text(place(asset, "SKILL.md"), setup.page_with_path(asset)));
    }
    for command in &assets::commands() {
        files.push(File::text(place(command, "agents/openai.yaml"), NOT_FOR_THE_MODEL));
    }
    files
}

/// A change to one byte of these makes every user approve the hooks again.
fn hooks(places: &Places, folder: &Utf8Path) -> [File; 2] {
    let program = places.hook();
    let hooks = EVENTS.map(|event| {
        let command = pota_text::command_line(&[program.as_str(), "codex", event.argument()]);
        (event, Group::new(None, command, Vec::new()))
    });
    [
        plugin::json(folder.join(".codex-plugin/plugin.json"), &HOOKS),
        plugin::json(folder.join("hooks/hooks.json"), &Hooks { hooks: hooks.into() }),
    ]
}

pub(crate) fn wish(root: &Utf8Path) -> SettingsPatch {
    let marketplace = |key, text: &str| Entry {
        keys: keys(&["marketplaces", NAME, key]),
        setting: Setting::Text(text.to_owned()),
    };
    let switch =
        |id| Entry { keys: keys(&["plugins", id, "enabled"]), setting: Setting::Switch(true) };
    let approvals = format!("{HOOKS_ID}:*");
    SettingsPatch {
        entries: vec![
            marketplace("source_type", "local"),
            marketplace("source", root.as_str()),
            switch(ID),
            switch(HOOKS_ID),
        ],
        host_keys: vec![
            keys(&["marketplaces", NAME, "last_*"]),
            keys(&["hooks", "state", &approvals, "trusted_*"]),
            keys(&["hooks", "state", &approvals, "enabled"]),
        ],
        host_tables: vec![keys(&["hooks", "state"])],
        ..SettingsPatch::nothing(Format::Toml)
    }
}

fn read(places: &Places) -> Result<Config, Error> {
    Ok(settings::read(&places.codex_config(), Format::Toml)?)
}
