//! The report that `pota toolcheck --json` prints. Its keys are the same as in Pota Harness 1.0, so
//! that scripts written for it keep working.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::stacks::Stack;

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
    pub install: InstallRequestStatus,
    pub results: Vec<ToolResult>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InstallRequestStatus {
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
    /// This names the program that does the tool's job in this project, if that is another program.
    pub satisfied_by: Option<&'static str>,
    pub check: Option<ProbeResult>,
    pub installed: bool,
    /// A person can run this command to get a tool that is missing.
    pub install_command: Option<String>,
    pub install_status: Option<i32>,
    pub install: InstallStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Availability {
    Verified,
    /// The repository supplies the tool, so pota found it but did not run it.
    Discovered,
    Missing,
    Timeout,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProbeResult {
    pub status: Option<i32>,
    pub signal: Option<i32>,
    pub error_code: Option<&'static str>,
    pub timed_out: bool,
    pub duration_ms: u128,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InstallStatus {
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
