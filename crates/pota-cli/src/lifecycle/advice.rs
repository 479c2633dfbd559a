//! What the person still has to do, in words.

use pota_fs::Cause;
use pota_hosts::{Advice, Error, Host};
use pota_lifecycle::Error as Lifecycle;
use pota_text::{clip, word};

pub(super) fn words(advice: &Advice) -> String {
    match advice {
        Advice::Install => "Run `pota install`.".into(),
        Advice::Upgrade => "Run `pota upgrade` with the newest pota.".into(),
        Advice::Repair => "Run `pota repair --apply`.".into(),
        Advice::Force => "Run `pota install --force`, which keeps a backup of what it replaces.".into(),
        Advice::Register { commands } => {
            format!("Pota did not find `claude`. If you use Claude Code, run:{}", indented(&commands.join("\n")))
        }
        Advice::ForeignMarketplace { source } => format!(
            "Claude Code has another marketplace named pota ({}), so pota is not registered there. \
             If you do not need it, run `claude plugin marketplace remove pota`, then `pota install`.",
            clip(source, 300)
        ),
        Advice::EnableInClaude => "Pota is disabled in Claude Code. `claude plugin enable pota@pota` enables it.".into(),
        Advice::EnableInCodex { config } => format!(
            "In `{config}`, enable the plugins pota@pota and pota-hooks@pota, and leave the features plugins and hooks on."
        ),
        Advice::Trust => "Start `codex` and approve pota's hooks when it asks, or with /hooks. Until then it skips them.".into(),
        Advice::Grant => "A sandboxed agent cannot start a goal until it may write pota's state. `pota install --yes` allows that.".into(),
        Advice::GrantByHand { host, folder } => {
            format!("Make `{folder}` writable in the permission profile that {} uses.", host.title())
        }
        Advice::RemoveLines { path, lines } => {
            format!("Pota did not write these lines in `{path}`, so remove them yourself:{}", indented(lines))
        }
        Advice::Moved { host, from } => format!("Pota has moved with {}'s folder, and is no longer in `{from}`.", host.title()),
        Advice::Spared { paths } => format!("{paths:?}"),
        Advice::KeepHomeSet => "Keep POTA_HOME set wherever you start an agent.".into(),
        Advice::Unset { variable } => format!("Unset {variable}."),
        Advice::AddToPath { folder } => format!("To run pota yourself, add {} to your PATH.", word(folder.as_str())),
        Advice::InstallClient { host } => {
            format!("Install {}, or leave it out with `pota upgrade --hosts LIST`.", host.title())
        }
        Advice::FixClient { host } => format!("Put right what `{}` reports, then run `pota doctor` again.", host.program()),
        Advice::StartSession { host: Host::Codex } => {
            "Start `codex`, approve pota's hooks, send a prompt, and run `pota doctor` again.".into()
        }
        Advice::StartSession { host } => format!("Start `{}`, send a prompt, and run `pota doctor` again.", host.program()),
        Advice::Restart => "Restart the agent sessions that are open.".into(),
        Advice::NoGate => "After its work, run `pota status --check` yourself.".into(),
    }
}

pub(crate) fn hint(error: &Error) -> Option<String> {
    let Error::Lifecycle(error) = error else {
        return matches!(error, Error::NoProgram(_))
            .then(|| "run `pota install` from a complete copy of pota".into());
    };
    Some(match error {
        Lifecycle::Conflicts(_) | Lifecycle::Taken { .. } => {
            "nothing was changed. Move your version aside, or add --force, which keeps a backup of it".into()
        }
        Lifecycle::Unparsable { .. } => "nothing was changed. Put the file right, or leave that host out with --hosts".into(),
        Lifecycle::ByHand { add, remove, .. } => {
            let step = |verb, lines: &str| {
                if lines.is_empty() { String::new() } else { format!("\n{verb}:{}", indented(lines)) }
            };
            format!("nothing was changed. Edit it yourself, and run this again.{}{}", step("Remove", remove), step("Add", add))
        }
        Lifecycle::Raced { .. } => "nothing was changed. Run this again".into(),
        Lifecycle::Call { .. } => {
            "nothing was changed. With POTA_CLAUDE_CLI=none, pota prints Claude Code's commands and does not run them".into()
        }
        Lifecycle::Corrupt { path, .. } if path.ends_with(pota_lifecycle::MANIFEST) => {
            "`pota install --force` keeps a backup of it, and writes it anew".into()
        }
        Lifecycle::OtherSchema { .. } => "use the pota that wrote it, or a newer one".into(),
        Lifecycle::Downgrade { .. } => "add --allow-downgrade if you mean it".into(),
        Lifecycle::NotUndone { .. } => "run `pota repair --apply`, then `pota doctor`".into(),
        Lifecycle::File(pota_fs::Error { cause: Cause::Busy, .. }) => "another pota is installing; try again when it has ended".into(),
        Lifecycle::File(error) if error.is_read_only() => "nothing was changed. Run this outside an agent's sandbox, as the owner of that folder".into(),
        Lifecycle::File(_) | Lifecycle::Corrupt { .. } => return None,
    })
}

fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("\n    {line}").trim_end_matches(' ').to_owned()).collect()
}
