//! What `pota toolcheck --json` prints. The keys are those of Pota Harness 1.0.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::Stack;

/// Whether the person wants missing tools installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstallConsent {
    NotAsked,
    Unconfirmed,
    Given,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolReport {
    pub(crate) schema_version: u32,
    pub root: Utf8PathBuf,
    pub(crate) timeout_ms: u128,
    pub detected: Vec<Stack>,
    pub install: Request,
    pub results: Vec<ToolResult>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub requested: bool,
    pub confirmed: bool,
    pub refused: bool,
    pub refusal_reason: Option<&'static str>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub name: String,
    pub reason: &'static str,
    pub ok: bool,
    pub availability: Availability,
    pub source: Option<&'static str>,
    pub candidate: Option<String>,
    /// The program that does its job in this project, if that is another.
    pub satisfied_by: Option<&'static str>,
    pub check: Option<Check>,
    pub installed: bool,
    /// What pota would run, or if it has no installer, what a person could.
    pub install_command: Option<String>,
    pub install_status: Option<i32>,
    pub install: Installation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Availability {
    Verified,
    /// It is the repository's, so it was not run.
    Discovered,
    Missing,
    Timeout,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub status: Option<i32>,
    pub signal: Option<i32>,
    pub error_code: Option<&'static str>,
    pub timed_out: bool,
    pub duration_ms: u128,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    pub available: bool,
    pub unavailable_reason: Option<&'static str>,
    pub requested: bool,
    pub attempted: bool,
    pub refusal: Option<&'static str>,
    pub diagnostic: Option<String>,
}

impl ToolReport {
    pub fn is_ok(&self) -> bool {
        !self.install.refused && self.results.iter().all(|result| result.ok)
    }
}
