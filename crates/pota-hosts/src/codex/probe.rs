//! Asks Codex what it has loaded, what it trusts, and what its sandbox may write.

use std::path::Path;
use std::time::Duration;

use pota_exec::{Environment, Termination};
use pota_lifecycle::{Client, Version};
use serde::Deserialize;

use super::{EVENTS, HOOKS_ID, lacks_grant, read};
use crate::assets::quoted;
use crate::places::Places;
use crate::plugin::ID;
use crate::setup::ask;
use crate::{Advice, DoctorCheck, Error, HostId};

const TIMEOUT: Duration = Duration::from_secs(30);
const HOOKS_REQUEST: u32 = 2;

#[derive(Deserialize)]
struct Plugins {
    installed: Vec<Plugin>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Plugin {
    plugin_id: String,
    version: Option<String>,
    enabled: bool,
}

#[derive(Deserialize)]
struct Response {
    id: u32,
    result: Option<Listing>,
}

#[derive(Deserialize)]
struct Listing {
    data: Vec<Folder>,
}

#[derive(Deserialize)]
struct Folder {
    hooks: Vec<Hook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hook {
    plugin_id: Option<String>,
    enabled: bool,
    trust_status: String,
}

pub(crate) fn examine(
    places: &Places,
    client: &Client,
    environment: &Environment,
    version: &Version,
) -> Result<Vec<DoctorCheck>, Error> {
    let Plugins { installed } = ask(client, environment, &["plugin", "list", "--json"])?;
    let find = |id| installed.iter().find(|plugin| plugin.plugin_id == id);
    let (Some(skills), Some(hooks)) = (find(ID), find(HOOKS_ID)) else {
        return Ok(vec![DoctorCheck::fail(
            "Codex plugin installed",
            "Codex does not list it",
            Advice::Repair,
        )]);
    };
    let enable = Advice::EnableInCodex { config: places.codex_config() };
    let loaded = skills.version.as_deref().unwrap_or_default();
    // A sandbox may write the folder that it starts in, so that has to be one of no account.
    let folder = tempfile::tempdir()
        .map_err(|error| pota_fs::Error::io("create", "a temporary folder", error))?;
    Ok(vec![
        DoctorCheck::ok("Codex plugin installed", ""),
        DoctorCheck::unless(
            skills.enabled && hooks.enabled,
            "Codex plugin enabled",
            "it is disabled",
            enable.clone(),
        ),
        DoctorCheck::of_version("Codex plugin version", HostId::Codex, loaded, version),
        trust(&list_hooks(client, environment, folder.path())?, enable),
        sandbox(places, client, environment, folder.path())?,
    ])
}

fn trust(hooks: &[Hook], enable: Advice) -> DoctorCheck {
    let name = "Codex hooks trusted";
    let is_live =
        |hook: &&Hook| hook.enabled && matches!(&*hook.trust_status, "trusted" | "managed");
    match (hooks.len(), EVENTS.len().saturating_sub(hooks.iter().filter(is_live).count())) {
        (0, _) => DoctorCheck::fail(name, "Codex loads none of pota's hooks", enable),
        (_, 0) => DoctorCheck::ok(name, ""),
        (_, idle) => {
            let detail = format!(
                "Codex skips {idle} of pota's {} hooks, so the gate is not live",
                EVENTS.len()
            );
            DoctorCheck::fail(name, detail, Advice::Trust)
        }
    }
}

fn list_hooks(
    client: &Client,
    environment: &Environment,
    folder: &Path,
) -> Result<Vec<Hook>, Error> {
    let cwd = quoted(&folder.to_string_lossy());
    let question = format!(
        r#"{{"id":1,"method":"initialize","params":{{"clientInfo":{{"name":"pota","version":"1"}}}}}}
{{"method":"initialized"}}
{{"id":{HOOKS_REQUEST},"method":"hooks/list","params":{{"cwds":[{cwd}]}}}}
"#
    );
    let answer = |output: &[u8]| {
        let lines = output.split(|&byte| byte == b'\n');
        let mut responses = lines.filter_map(|line| serde_json::from_slice::<Response>(line).ok());
        responses.find(|response| response.id == HOOKS_REQUEST)
    };
    let failed = |problem| Error::Answer { command: client.line(&["app-server"]), problem };
    let server = client.command(environment, &["app-server"]);
    let heard = pota_exec::ask(server, &question, TIMEOUT, &|output| answer(output).is_some())
        .map_err(|error| failed(error.to_string()))?;
    let listing = answer(&heard.stdout.unwrap_or_default()).and_then(|response| response.result);
    let listing = listing.ok_or_else(|| {
        failed(format!("it lists no hooks. {}", pota_text::clip(&heard.stderr, 300)))
    })?;
    let hooks = listing.data.into_iter().flat_map(|folder| folder.hooks);
    Ok(hooks.filter(|hook| hook.plugin_id.as_deref() == Some(HOOKS_ID)).collect())
}

fn sandbox(
    places: &Places,
    client: &Client,
    environment: &Environment,
    folder: &Path,
) -> Result<DoctorCheck, Error> {
    let (name, config, state) = ("Codex sandbox", read(places)?, places.projects());
    if config.sandbox_mode.as_deref() == Some("danger-full-access") {
        return Ok(DoctorCheck::ok(name, "it is off in the user's settings"));
    }
    let mut arguments = vec!["sandbox"];
    // What a trusted project gets, unless the user has a profile of their own.
    if config.default_permissions.is_none() {
        arguments.extend(["-c", "sandbox_mode=workspace-write"]);
    }
    let script = r#"if test -w "$0"; then echo yes; else echo no; fi"#;
    arguments.extend(["--", "sh", "-c", script, state.as_str()]);
    let mut command = client.command(environment, &arguments);
    command.current_dir(folder);
    let ran = pota_exec::capture(command, TIMEOUT, 1024).map_err(|error| Error::Answer {
        command: client.line(&["sandbox"]),
        problem: error.to_string(),
    })?;
    let detail = "it cannot write pota's state, so no goal can be started in it";
    Ok(match (ran.ending, ran.stdout.unwrap_or_default().trim_ascii()) {
        (Termination::Exited(0), b"yes") => {
            DoctorCheck::ok(name, "a command in it can write pota's state")
        }
        (Termination::Exited(0), b"no")
            if config.default_permissions.is_none() && lacks_grant(places)? =>
        {
            DoctorCheck::fail(name, detail, Advice::Grant)
        }
        (Termination::Exited(0), b"no") => DoctorCheck::fail(
            name,
            detail,
            Advice::GrantByHand { host: HostId::Codex, folder: state },
        ),
        _ => {
            let detail = format!("it did not start here: {}", pota_text::clip(&ran.stderr, 300));
            DoctorCheck::warn(name, detail, Advice::FixClient { host: HostId::Codex })
        }
    })
}
