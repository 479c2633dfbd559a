//! What an unattended OpenCode may do.
//!
//! OpenCode merges `OPENCODE_PERMISSION` into the user's rules key by key, which changes their
//! order, and an agent's own rules overrule both. So pota's rules also go to an agent of its own.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::headless::command::{HeadlessCommand, HeadlessOptions, has_option};

const AGENT: &str = "pota-run";
const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

/// An object whose values stay as they were written, because the order of rules matters.
type RawObject = BTreeMap<String, Box<RawValue>>;

#[derive(Serialize)]
struct PermissionWire<'a> {
    /// The last rule that matches a command counts, and `*` sorts before any command.
    bash: BTreeMap<&'a str, &'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit: Option<&'static str>,
    /// A subagent may have rules that let it do what its parent may not.
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<&'static str>,
    webfetch: &'static str,
}

#[derive(Serialize)]
struct AgentWire<'a> {
    mode: &'static str,
    permission: &'a PermissionWire<'a>,
}

pub(super) fn restrict(command: &mut HeadlessCommand, options: &HeadlessOptions) {
    let mut bash = BTreeMap::from([("*", "deny")]);
    bash.extend(options.literal_commands().map(|allowed| (allowed, "allow")));
    let edit = if options.may_edit() { None } else { Some("deny") };
    let permission = PermissionWire { bash, edit, task: edit, webfetch: "deny" };
    let rules = serde_json::to_string(&permission).expect("every key is a string");
    command.variables.push(("OPENCODE_PERMISSION", rules));
    if has_option(options.extra_arguments, &["--agent"]) {
        return;
    }
    let agent = AgentWire { mode: "primary", permission: &permission };
    match with_agent(options.environment.get(CONFIG_VARIABLE).unwrap_or("{}"), &agent) {
        Ok(config) => {
            command.variables.push((CONFIG_VARIABLE, config));
            command.argv.push(format!("--agent={AGENT}"));
        }
        Err(error) => {
            log::debug!("{CONFIG_VARIABLE} is not plain JSON, so the default agent works: {error}");
        }
    }
}

fn with_agent(config: &str, agent: &AgentWire) -> serde_json::Result<String> {
    let mut config: RawObject = serde_json::from_str(config)?;
    let agents = config.get("agent").map_or("{}", |agents| agents.get());
    let mut agents: RawObject = serde_json::from_str(agents)?;
    agents.insert(AGENT.to_owned(), to_raw_value(agent)?);
    config.insert("agent".to_owned(), to_raw_value(&agents)?);
    serde_json::to_string(&config)
}
