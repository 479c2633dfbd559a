//! OpenCode loads one script, which forwards its events and registers the rest.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use pota_exec::Environment;
use pota_lifecycle::{Client, File};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::places::Places;
use crate::setup::{Setup, ask};
use crate::{Advice, DoctorCheck, Error, HostId, SESSION_VARIABLES, assets};

const SCRIPT: &str = include_str!("../../../assets/opencode/pota.js");
const PLACEHOLDER: &str = "/* setup */ {}";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    hook: Utf8PathBuf,
    bin: Utf8PathBuf,
    skills: Utf8PathBuf,
    session_variables: [&'static str; 3],
    agents: BTreeMap<String, Agent>,
    commands: BTreeMap<&'static str, Command>,
}

#[derive(Serialize)]
struct Agent {
    mode: &'static str,
    description: &'static str,
    prompt: &'static str,
    permission: BTreeMap<&'static str, &'static str>,
}

#[derive(Serialize)]
struct Command {
    description: &'static str,
    template: &'static str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    skills: Skills,
    agent: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Skills {
    paths: Vec<String>,
}

pub(crate) fn furnish(setup: &mut Setup) {
    let places = &setup.places;
    let agents = assets::agents().into_iter().map(|agent| {
        let denied = agent.is_read_only().then_some([("edit", "deny"), ("bash", "deny")]);
        let (description, permission) =
            (agent.description(), denied.into_iter().flatten().collect());
        let entry = Agent { mode: "subagent", description, prompt: agent.body, permission };
        (format!("pota-{}", agent.name), entry)
    });
    let commands = assets::commands().into_iter().map(|command| {
        (command.name, Command { description: command.description(), template: command.body })
    });
    let given = Given {
        hook: places.hook(),
        bin: places.install("bin"),
        skills: skills(places),
        session_variables: SESSION_VARIABLES,
        agents: agents.collect(),
        commands: commands.collect(),
    };
    let json = serde_json::to_string_pretty(&given).expect("every key is a string");
    let script = places.home(HostId::OpenCode).join("plugins/pota.js");
    setup.blueprint.files.extend(assets::skills().iter().map(|skill| {
        File::text(given.skills.join(skill.name).join("SKILL.md"), skill.page(skill.name, ""))
    }));
    setup.blueprint.files.push(File::text(script.clone(), SCRIPT.replacen(PLACEHOLDER, &json, 1)));
    setup.landmarks.push(("OpenCode plugin", script));
}

/// OpenCode lists a plugin even if it fails to load, so the proof is what the plugin adds.
pub(crate) fn examine(
    places: &Places,
    client: &Client,
    environment: &Environment,
) -> Result<Vec<DoctorCheck>, Error> {
    let mut client = client.clone();
    // With no network it would try for over a minute to fetch a package that pota does not use.
    client.variables.insert("npm_config_offline".to_owned(), Some("true".to_owned()));
    let config: Config = ask(&client, environment, &["debug", "config"])?;
    let has_agents = assets::agents()
        .iter()
        .all(|agent| config.agent.contains_key(&format!("pota-{}", agent.name)));
    let is_loaded = has_agents && config.skills.paths.contains(&skills(places).into_string());
    let detail = "OpenCode runs without pota's skills and agents";
    Ok(vec![DoctorCheck::unless(is_loaded, "OpenCode plugin loaded", detail, Advice::Repair)])
}

fn skills(places: &Places) -> Utf8PathBuf {
    places.install("opencode/skills")
}
