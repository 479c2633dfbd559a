//! What is left for the person to do. The CLI puts it into words.

use camino::Utf8PathBuf;

use crate::HostId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    Install,
    Upgrade,
    Repair,
    /// Have pota back up an edited or unreadable file of its own, and write it anew.
    Force,
    /// Claude Code's program was not found, so the person has to run these.
    Register {
        commands: Vec<String>,
    },
    ForeignMarketplace {
        source: String,
    },
    EnableInClaude,
    EnableInCodex {
        config: Utf8PathBuf,
    },
    Trust,
    Grant,
    /// Pota's grant is there, and the host's sandbox does not go by it.
    GrantByHand {
        host: HostId,
        folder: Utf8PathBuf,
    },
    RemoveLines {
        path: Utf8PathBuf,
        lines: String,
    },
    Moved {
        host: HostId,
        from: Utf8PathBuf,
    },
    /// Files of Pota Harness 1.0 that the user edited.
    Spared {
        paths: Vec<Utf8PathBuf>,
    },
    KeepHomeSet,
    Unset {
        variable: &'static str,
    },
    AddToPath {
        folder: Utf8PathBuf,
    },
    InstallClient {
        host: HostId,
    },
    /// The client's own message says what is wrong with it.
    FixClient {
        host: HostId,
    },
    StartSession {
        host: HostId,
    },
    Restart,
    NoGate,
}
