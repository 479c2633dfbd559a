//! Asks Codex what it has loaded, which hooks it trusts, and what its sandbox may write.

use std::path::Path;
use std::time::Duration;

use pota_exec::{Environment, Termination};
use pota_lifecycle::Client;
use serde::Deserialize;

use super::config::{self, Config};
use super::plugin::{EVENTS, HOOKS_PLUGIN_ID, PROGRAM, TITLE};
use crate::assets::quoted;
use crate::doctor::check::DoctorCheck;
use crate::error::Error;
use crate::install::advice::Advice;
use crate::install::client::query;
use crate::install::host::DoctorContext;
use crate::install::plugin::ID;

const TIMEOUT: Duration = Duration::from_secs(30);
const HOOKS_REQUEST_ID: u32 = 2;

#[derive(Deserialize)]
struct PluginList {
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
struct RpcResponse {
    id: u32,
    result: Option<HookList>,
}

#[derive(Deserialize)]
struct HookList {
    data: Vec<FolderHooks>,
}

#[derive(Deserialize)]
struct FolderHooks {
    hooks: Vec<Hook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hook {
    plugin_id: Option<String>,
    enabled: bool,
    trust_status: String,
}

pub(super) fn checks(context: &DoctorContext, client: &Client) -> Result<Vec<DoctorCheck>, Error> {
    let list: PluginList = query(client, context.environment, &["plugin", "list", "--json"])?;
    let find = |id| list.installed.iter().find(|plugin| plugin.plugin_id == id);
    let installed_check = "Codex plugin installed";
    let (Some(skills), Some(hooks)) = (find(ID), find(HOOKS_PLUGIN_ID)) else {
        return Ok(vec![DoctorCheck::fail(
            installed_check,
            "Codex does not list it",
            Advice::Repair,
        )]);
    };
    let is_enabled = skills.enabled && hooks.enabled;
    let enable = Advice::EnableInConfig { config: config::path(context.paths) };
    let loaded_version = skills.version.as_deref().unwrap_or_default();
    // The sandbox may write the folder that it starts in, so it starts in an empty one.
    let folder = tempfile::tempdir()
        .map_err(|error| pota_fs::Error::io("create", "a temporary folder", error))?;
    Ok(vec![
        DoctorCheck::ok(installed_check, ""),
        DoctorCheck::require(is_enabled, "Codex plugin enabled", "it is disabled", enable.clone()),
        DoctorCheck::same_version(
            "Codex plugin version",
            TITLE,
            loaded_version,
            context.installed_version,
        ),
        trust_check(&list_hooks(client, context.environment, folder.path())?, enable),
        sandbox_check(context, client, folder.path())?,
    ])
}

fn trust_check(hooks: &[Hook], enable: Advice) -> DoctorCheck {
    let name = "Codex hooks trusted";
    if hooks.is_empty() {
        return DoctorCheck::fail(name, "Codex loads none of pota's hooks", enable);
    }
    let is_live =
        |hook: &&Hook| hook.enabled && matches!(&*hook.trust_status, "trusted" | "managed");
    let total = EVENTS.len();
    let skipped = total.saturating_sub(hooks.iter().filter(is_live).count());
    let detail = format!("Codex skips {skipped} of pota's {total} hooks, so the gate is not live");
    DoctorCheck::require(skipped == 0, name, detail, Advice::ApproveHooks { program: PROGRAM })
}

/// Lists pota's hooks through Codex's JSON-RPC server, since no command shows their approval.
fn list_hooks(
    client: &Client,
    environment: &Environment,
    folder: &Path,
) -> Result<Vec<Hook>, Error> {
    let cwd = quoted(&folder.to_string_lossy());
    let requests = format!(
        r#"{{"id":1,"method":"initialize","params":{{"clientInfo":{{"name":"pota","version":"1"}}}}}}
{{"method":"initialized"}}
{{"id":{HOOKS_REQUEST_ID},"method":"hooks/list","params":{{"cwds":[{cwd}]}}}}
"#
    );
    let failed = |problem| Error::Answer { command: client.line(&["app-server"]), problem };
    let server = client.command(environment, &["app-server"]);
    let output =
        pota_exec::ask(server, &requests, TIMEOUT, &|stdout| hooks_response(stdout).is_some())
            .map_err(|error| failed(error.to_string()))?;
    let response = hooks_response(&output.stdout.unwrap_or_default());
    let Some(list) = response.and_then(|response| response.result) else {
        return Err(failed(format!("it lists no hooks. {}", pota_text::clip(&output.stderr, 300))));
    };
    let hooks = list.data.into_iter().flat_map(|folder| folder.hooks);
    Ok(hooks.filter(|hook| hook.plugin_id.as_deref() == Some(HOOKS_PLUGIN_ID)).collect())
}

/// The server also prints notifications and other responses, which do not parse as this one.
fn hooks_response(stdout: &[u8]) -> Option<RpcResponse> {
    for line in stdout.split(|&byte| byte == b'\n') {
        if let Ok(response) = serde_json::from_slice::<RpcResponse>(line)
            && response.id == HOOKS_REQUEST_ID
        {
            return Some(response);
        }
    }
    None
}

/// Runs a command in Codex's sandbox to see whether it may write pota's state.
fn sandbox_check(
    context: &DoctorContext,
    client: &Client,
    folder: &Path,
) -> Result<DoctorCheck, Error> {
    let name = "Codex sandbox";
    let config = Config::read(context.paths)?;
    if config.sandbox_mode.as_deref() == Some("danger-full-access") {
        return Ok(DoctorCheck::ok(name, "it is off in the user's settings"));
    }
    let has_own_profile = config.default_permissions.is_some();
    let state = context.paths.projects();
    let mut arguments = vec!["sandbox"];
    if !has_own_profile {
        // This is the mode that a trusted project gets.
        arguments.extend(["-c", "sandbox_mode=workspace-write"]);
    }
    let script = r#"if test -w "$0"; then echo yes; else echo no; fi"#;
    arguments.extend(["--", "sh", "-c", script, state.as_str()]);
    let mut command = client.command(context.environment, &arguments);
    command.current_dir(folder);
    let output = pota_exec::capture(command, TIMEOUT, 1024).map_err(|error| Error::Answer {
        command: client.line(&["sandbox"]),
        problem: error.to_string(),
    })?;
    Ok(match (output.ending, output.stdout.unwrap_or_default().trim_ascii()) {
        (Termination::Exited(0), b"yes") => {
            DoctorCheck::ok(name, "a command in it can write pota's state")
        }
        (Termination::Exited(0), b"no") => {
            let fix = if has_own_profile || config.grants_state(context.paths) {
                Advice::GrantByHand { host: TITLE, folder: state }
            } else {
                Advice::Grant
            };
            DoctorCheck::fail(
                name,
                "it cannot write pota's state, so no goal can be started in it",
                fix,
            )
        }
        _ => {
            let detail = format!("it did not start here: {}", pota_text::clip(&output.stderr, 300));
            DoctorCheck::warn(name, detail, Advice::FixClient { program: PROGRAM })
        }
    })
}
