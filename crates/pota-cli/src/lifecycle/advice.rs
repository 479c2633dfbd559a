//! What the person still has to do, in words.

use pota_fs::Cause;
use pota_hosts::{Advice, Error};
use pota_lifecycle::Error as Lifecycle;
use pota_text::{clip, shell_quote};

use crate::locale::say;

pub(super) fn words(advice: &Advice) -> String {
    match advice {
        Advice::Install => say!(advice_run, command = "pota install"),
        Advice::Upgrade => say!(advice_upgrade),
        Advice::Repair => say!(advice_run, command = "pota repair --apply"),
        Advice::Force => say!(advice_force),
        Advice::RunCommands { commands, .. } => {
            say!(advice_register) + &indented(&commands.join("\n"))
        }
        Advice::RemoveForeignMarketplace { host, source, command } => format!(
            "{host} has another marketplace named pota ({}), so pota is not registered there. \
             If you do not need it, run `{command}`, then `pota install`.",
            clip(source, 300)
        ),
        Advice::EnableWithCommand { host, command } => {
            format!("Pota is disabled in {host}. `{command}` enables it.")
        }
        Advice::EnableInConfig { config } => format!(
            "In `{config}`, enable the plugins pota@pota and pota-hooks@pota, and leave the features plugins and hooks on."
        ),
        Advice::ApproveHooks { .. } => say!(advice_trust),
        Advice::Grant => say!(advice_grant),
        Advice::GrantByHand { host, folder } => {
            format!("Make `{folder}` writable in the permission profile that {} uses.", host)
        }
        Advice::RemoveLines { path, lines } => {
            format!(
                "Pota did not write these lines in `{path}`, so remove them yourself:{}",
                indented(lines)
            )
        }
        Advice::Moved { host, from } => {
            format!("Pota has moved with {}'s folder, and is no longer in `{from}`.", host)
        }
        Advice::ReviewLegacyFiles { paths } => {
            say!(advice_spared)
                + &indented(
                    &paths.iter().map(|path| clip(path.as_str(), 400) + "\n").collect::<String>(),
                )
        }
        Advice::KeepHomeSet => say!(advice_keep_home),
        Advice::Unset { variable } => format!("Unset {variable}."),
        Advice::AddToPath { folder } => say!(advice_path, folder = shell_quote(folder.as_str())),
        Advice::InstallClient { host } => say!(advice_client, host = *host),
        Advice::FixClient { program } => {
            format!("Put right what `{}` reports, then run `pota doctor` again.", program)
        }
        Advice::StartSessionAndApproveHooks { .. } => say!(advice_codex_session),
        Advice::StartSession { program } => say!(advice_session, program = *program),
        Advice::Restart => say!(advice_restart),
        Advice::NoGate => say!(advice_no_gate),
    }
}

pub(crate) fn hint(error: &Error) -> Option<String> {
    let error = match error {
        Error::Lifecycle(error) => error,
        Error::NoProgram(_) => return Some("run `pota install` from a complete copy of pota".into()),
        Error::LegacyBusy(_) => return Some("nothing was changed. Wait for it, or run its own install once, which undoes a cut-off change".into()),
        _ => return None,
    };
    Some(match error {
        Lifecycle::Conflicts(_) | Lifecycle::Taken { .. } => say!(hint_conflict),
        Lifecycle::Unparsable { .. } => say!(hint_unparsable),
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

impl From<Error> for crate::failure::Failure {
    fn from(error: Error) -> Self {
        let message = match &error {
            Error::NotInstalled(path) => say!(error_not_installed, path = path.as_str()),
            other => other.to_string(),
        };
        crate::failure::Failure::Other { message, hint: hint(&error) }
    }
}
