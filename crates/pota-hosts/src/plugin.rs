//! The JSON files of a plugin, which Claude Code and Codex lay out alike.

use camino::Utf8PathBuf;
use pota_lifecycle::File;
use serde::{Serialize, Serializer};

use crate::EventName;

pub(crate) const NAME: &str = "pota";
pub(crate) const ID: &str = "pota@pota";
pub(crate) const DESCRIPTION: &str = "No work is done until its checks pass on the code as it is";
pub(crate) const MAKER: Maker = Maker { name: "The pota project" };
/// Seconds. The hook gives up by itself well before.
pub(crate) const TIMEOUT: u32 = 5;

#[derive(Serialize)]
pub(crate) struct Maker {
    name: &'static str,
}

#[derive(Serialize)]
pub(crate) struct Manifest<'a> {
    pub(crate) name: &'a str,
    pub(crate) version: &'a str,
    pub(crate) description: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) author: Option<Maker>,
}

#[derive(Serialize)]
pub(crate) struct Hooks {
    #[serde(serialize_with = "by_event")]
    pub(crate) hooks: Vec<(EventName, Group)>,
}

#[derive(Serialize)]
pub(crate) struct Group {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<&'static str>,
    hooks: [Handler; 1],
}

#[derive(Serialize)]
struct Handler {
    #[serde(rename = "type")]
    kind: &'static str,
    command: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<&'static str>,
    timeout: u32,
}

impl Group {
    /// With no `args`, a shell reads the command.
    pub(crate) fn new(
        matcher: Option<&'static str>,
        command: String,
        args: Vec<&'static str>,
    ) -> Self {
        Self { matcher, hooks: [Handler { kind: "command", command, args, timeout: TIMEOUT }] }
    }
}

pub(crate) fn json(path: Utf8PathBuf, value: &impl Serialize) -> File {
    File::text(path, serde_json::to_string_pretty(value).expect("every key is a string") + "\n")
}

fn by_event<S: Serializer>(hooks: &[(EventName, Group)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(hooks.iter().map(|(event, group)| (event.wire(), [group])))
}
