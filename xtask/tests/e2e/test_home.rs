//! A throw-away home with the three clients in it, each pointed at the scripted model.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use camino::Utf8PathBuf;
use pota_testkit::{Ran, Scratch};
use serde_json::{Value, json};

use crate::model::Model;

const CODEX: &str = "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Client {
    Claude,
    Codex,
    OpenCode,
}

pub(crate) struct TestHome {
    pub(crate) scratch: Scratch,
    pub(crate) model: Model,
}

fn path_from_env(name: &str) -> Utf8PathBuf {
    std::env::var(name).expect("run this with `cargo xtask e2e`").into()
}

impl Client {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Writes `command` as this client's agent has to type it. The other clients' plugins put `pota`
    /// on the `PATH`, but Codex needs its full path.
    pub(crate) fn with_pota_path(self, command: &str) -> String {
        if self == Self::Codex {
            command.replace("pota ", "~/.pota/install/bin/pota ")
        } else {
            command.to_owned()
        }
    }
}

impl TestHome {
    /// Creates a home with pota installed for `clients`, and its hooks approved.
    pub(crate) fn of(clients: &[Client]) -> Self {
        Self::named("home").with_pota(clients)
    }

    /// Creates a home without pota. It is not under `/tmp`, because sandboxes allow all writes there.
    pub(crate) fn named(home: &str) -> Self {
        let routes = std::fs::read_to_string("/proc/self/net/route").unwrap();
        assert!(routes.lines().count() <= 1, "a client may run only where there is no network");
        let mut scratch =
            Scratch::folder_in(&path_from_env("E2E_FOLDER").join("homes"), home).with_commit();
        let modules = path_from_env("E2E_FOLDER").join("clients/node_modules");
        let model = Model::start();
        scratch.link_program("claude", modules.join("@anthropic-ai/claude-code-linux-x64/claude"));
        scratch.link_program("codex", modules.join(CODEX).join("bin/codex"));
        scratch.link_program("rg", modules.join(CODEX).join("codex-path/rg"));
        scratch.link_program("opencode", modules.join("opencode-linux-x64/bin/opencode"));
        let url = model.url();
        let provider = json!({"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": format!("{url}/v1")}, "models": {"scripted": {}}});
        let opencode =
            json!({"model": "mock/scripted", "share": "disabled", "provider": {"mock": provider}});
        for (name, value) in [
            ("SHELL", "/bin/bash"),
            ("ANTHROPIC_BASE_URL", &url),
            ("ANTHROPIC_API_KEY", "scripted"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_TELEMETRY", "1"),
            ("DISABLE_ERROR_REPORTING", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("OPENCODE_CONFIG_CONTENT", &opencode.to_string()),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
            ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
            ("npm_config_offline", "true"),
        ] {
            scratch.set(name, value);
        }
        let config = format!(
            "model = \"gpt-6.2-sol\"\nmodel_provider = \"mock\"\ncheck_for_update_on_startup = false\nanalytics = {{ enabled = false }}\n\n\
             [model_providers.mock]\nname = \"mock\"\nbase_url = \"{url}/v1\"\nwire_api = \"responses\"\n"
        );
        scratch.write(scratch.home().join(".codex/config.toml"), config);
        Self { scratch, model }
    }

    pub(crate) fn with_pota(self, clients: &[Client]) -> Self {
        let hosts: Vec<_> = clients.iter().map(|client| client.name()).collect();
        self.run(&format!("pota install --yes --hosts {}", hosts.join(","))).ok();
        if clients.contains(&Client::Codex) {
            self.approve_hooks();
        }
        self
    }

    /// Runs `script` as the user would in their own shell, which has `pota` on its `PATH`.
    pub(crate) fn run(&self, script: &str) -> Ran {
        self.scratch.run(&format!("PATH=$PATH:{}; {script}", path_from_env("E2E_BINARIES")))
    }

    pub(crate) fn report(&self) -> Value {
        self.run("pota status --json").ok().json()
    }

    /// Runs `client` on one prompt, and returns all that it printed.
    #[track_caller]
    pub(crate) fn prompt(&self, client: Client, prompt: &str) -> String {
        let arguments: &[_] = match client {
            Client::Claude => return self.converse(&[prompt]),
            Client::Codex => &["codex", "exec", "--json", "--sandbox", "workspace-write"],
            Client::OpenCode => &["opencode", "run"],
        };
        Ran::of(self.scratch.command("timeout").arg("120").args(arguments).arg(prompt))
            .ok()
            .to_string()
    }

    /// Sends the prompts to one Claude Code session, each after the previous turn has ended.
    pub(crate) fn converse(&self, prompts: &[&str]) -> String {
        let mut claude = self.scratch.shell(
            "exec timeout 120 claude -p --input-format stream-json --output-format stream-json --verbose \
             --permission-mode manual --allowedTools=Bash,Write,Agent",
        );
        let mut child = claude.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let output = child.stdout.take().unwrap();
        let mut lines = BufReader::new(output).lines();
        let mut printed = String::new();
        for prompt in prompts {
            writeln!(
                input,
                "{}",
                json!({"type": "user", "message": {"role": "user", "content": prompt}})
            )
            .unwrap();
            let mut turn =
                lines.by_ref().map(Result::unwrap).inspect(|line| printed.extend([line, "\n"]));
            let has_ended = turn.any(|line| line.contains(r#""type":"result""#));
            assert!(has_ended, "the client ended early:\n{printed}");
        }
        drop(input);
        assert!(child.wait().unwrap().success(), "{printed}");
        printed
    }

    /// Asks Codex which hooks it knows.
    pub(crate) fn codex_hooks(&self) -> Vec<Value> {
        let mut server = self.scratch.shell("exec timeout 60 codex app-server");
        let mut child = server
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let output = child.stdout.take().unwrap();
        for message in [
            json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}),
            json!({"method": "initialized"}),
            json!({"id": 2, "method": "hooks/list", "params": {"cwds": [self.scratch.root()]}}),
        ] {
            writeln!(input, "{message}").unwrap();
        }
        let mut replies = BufReader::new(output)
            .lines()
            .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let listing = replies.find(|reply| reply["id"] == 2).unwrap();
        // The server exits when its pipes are closed.
        drop(input);
        drop(replies);
        child.wait().unwrap();
        listing["result"]["data"][0]["hooks"].as_array().unwrap().clone()
    }

    /// Writes the settings that Codex would write if the user approved every hook.
    pub(crate) fn approve_hooks(&self) {
        let path = self.scratch.home().join(".codex/config.toml");
        let approvals = self.codex_hooks().into_iter().map(|hook| {
            let (handler, content) = hook["currentHash"].as_str().unwrap().split_once('/').unwrap();
            format!("\n[hooks.state.{}]\ntrusted_hash = \"{handler}\"\ntrusted_content_hash = \"{content}\"\n", hook["key"])
        });
        self.scratch.write(
            &path,
            self.scratch.read(&path) + "\n[hooks.state]\n" + &approvals.collect::<String>(),
        );
    }
}
