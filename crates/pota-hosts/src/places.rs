//! Where pota and the hosts keep their files.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use pota_exec::Environment;
use pota_lifecycle::Client;

use crate::{Error, HostId};

/// The variables that move a host's files.
const VARIABLES: [(&str, HostId); 7] = [
    ("CODEX_HOME", HostId::Codex),
    ("CODEX_CONFIG_PATH", HostId::Codex),
    ("CLAUDE_HOME", HostId::Claude),
    ("CLAUDE_CONFIG_DIR", HostId::Claude),
    ("ANTIGRAVITY_HOME", HostId::Antigravity),
    ("ANTIGRAVITY_CLI_HOME", HostId::Antigravity),
    ("XDG_CONFIG_HOME", HostId::OpenCode),
];

#[derive(Clone, Debug)]
pub(crate) struct Places {
    pub(crate) user: Utf8PathBuf,
    pub(crate) pota: Utf8PathBuf,
    pub(crate) variables: BTreeMap<String, String>,
}

/// The installed `pota`, as one shell word.
pub fn installed_cli(home: &Utf8Path, environment: &Environment) -> String {
    spell(&home.join("install/bin/pota"), environment.home().as_deref())
}

/// One shell word. It starts with `~` where it can, which needs no quotes whatever the user is called.
pub fn spell(path: &Utf8Path, user: Option<&Utf8Path>) -> String {
    match user.and_then(|user| path.strip_prefix(user).ok()) {
        Some(below) => format!("~/{}", pota_text::shell_quote(below.as_str())),
        None => pota_text::shell_quote(path.as_str()).into_owned(),
    }
}

impl Places {
    /// As they were when pota was installed.
    pub(crate) fn recorded(
        pota: &Utf8Path,
        environment: &Environment,
        variables: BTreeMap<String, String>,
    ) -> Result<Self, Error> {
        let user = environment.home().ok_or(Error::NoHome)?;
        if user.is_relative() {
            return Err(Error::Relative("HOME"));
        }
        Ok(Self { user, pota: pota.to_owned(), variables })
    }

    /// A variable that is set now wins. One that is not may only be missing from this shell.
    pub(crate) fn updated(
        &self,
        environment: &Environment,
        hosts: &[HostId],
    ) -> Result<Self, Error> {
        let mut places = self.clone();
        if environment.get("CLAUDE_CONFIG_DIR").is_some() {
            places.variables.remove("CLAUDE_HOME");
        }
        for (name, host) in VARIABLES {
            match environment.get(name) {
                _ if !hosts.contains(&host) => drop(places.variables.remove(name)),
                Some(path) if Utf8Path::new(path).is_relative() => {
                    return Err(Error::Relative(name));
                }
                Some(path) => drop(places.variables.insert(name.to_owned(), path.to_owned())),
                None => {}
            }
        }
        Ok(places)
    }

    pub(crate) fn install(&self, below: &str) -> Utf8PathBuf {
        self.pota.join("install").join(below)
    }

    /// The same in every version, so that a host's approval of it lasts.
    pub(crate) fn hook(&self) -> Utf8PathBuf {
        self.install("bin/pota-hook")
    }

    pub(crate) fn cli(&self) -> String {
        spell(&self.install("bin/pota"), Some(&self.user))
    }

    /// All that an agent's commands have to write.
    pub(crate) fn projects(&self) -> Utf8PathBuf {
        self.pota.join("projects")
    }

    pub(crate) fn home(&self, host: HostId) -> Utf8PathBuf {
        match host {
            HostId::Codex => self.or(&["CODEX_HOME"], ".codex"),
            HostId::Claude => self.or(&["CLAUDE_HOME", "CLAUDE_CONFIG_DIR"], ".claude"),
            HostId::Antigravity => self.or(&["ANTIGRAVITY_HOME"], ".gemini/config"),
            HostId::OpenCode => self.or(&["XDG_CONFIG_HOME"], ".config").join("opencode"),
        }
    }

    pub(crate) fn codex_config(&self) -> Utf8PathBuf {
        let default = || self.home(HostId::Codex).join("config.toml");
        self.variables.get("CODEX_CONFIG_PATH").map_or_else(default, Into::into)
    }

    pub(crate) fn antigravity_cli(&self) -> Utf8PathBuf {
        self.or(&["ANTIGRAVITY_CLI_HOME"], ".gemini/antigravity-cli")
    }

    /// Whether one of a sandbox's writable `roots` holds pota's state.
    pub(crate) fn is_granted_by(&self, roots: &[String]) -> bool {
        let real = |path: &Utf8Path| pota_fs::user_files::resolve(path).ok();
        let expanded = roots.iter().map(|root| match root.strip_prefix('~') {
            Some(below) => self.user.join(below.trim_start_matches('/')),
            None => root.into(),
        });
        let mut roots = expanded.filter(|root| root.is_absolute()).filter_map(|root| real(&root));
        real(&self.projects()).is_some_and(|state| roots.any(|root| state.starts_with(root)))
    }

    /// The host's program, if it is there, set to use these places.
    pub(crate) fn client(&self, host: HostId, environment: &Environment) -> Option<Client> {
        let replacement = environment.get("POTA_CLAUDE_CLI").filter(|_| host == HostId::Claude);
        let find = |name: &str| {
            let path = match name {
                "none" => None,
                path if path.contains('/') => std::path::absolute(path).ok().filter(|p| p.exists()),
                name => environment.find(name, None),
            };
            path?.into_os_string().into_string().ok()
        };
        let mut program = vec![find(replacement.unwrap_or(host.program()))?];
        if replacement.is_some_and(|name| name.ends_with(".js") || name.ends_with(".mjs")) {
            program.insert(0, find("node")?);
        }
        let (name, sources): (_, &[_]) = match host {
            HostId::Codex => ("CODEX_HOME", &["CODEX_HOME"]),
            HostId::Claude => ("CLAUDE_CONFIG_DIR", &["CLAUDE_HOME", "CLAUDE_CONFIG_DIR"]),
            HostId::Antigravity => ("ANTIGRAVITY_HOME", &["ANTIGRAVITY_HOME"]),
            HostId::OpenCode => ("XDG_CONFIG_HOME", &["XDG_CONFIG_HOME"]),
        };
        let variables = [(name.to_owned(), self.first_of(sources).cloned())];
        Some(Client { program, variables: variables.into() })
    }

    fn first_of(&self, names: &[&str]) -> Option<&String> {
        names.iter().find_map(|name| self.variables.get(*name))
    }

    fn or(&self, names: &[&str], default: &str) -> Utf8PathBuf {
        self.first_of(names).map_or_else(|| self.user.join(default), Into::into)
    }
}
