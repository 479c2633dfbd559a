//! Gives each error of the installer its message and its hint.

use pota_fs::Cause;
use pota_lifecycle::Error as LifecycleError;

use super::advice::with_indented;
use crate::error::Error;
use crate::message::Message;
use crate::msg;

impl From<pota_hosts::Error> for Error {
    fn from(error: pota_hosts::Error) -> Self {
        let message = match &error {
            pota_hosts::Error::NotInstalled(home) => {
                msg!(error_not_installed, path = home.as_str())
            }
            other => other.to_string().into(),
        };
        let hint = match &error {
            pota_hosts::Error::Lifecycle(error) => lifecycle_hint(error),
            pota_hosts::Error::NoProgram(_) => Some(msg!(install_hint_complete_copy)),
            pota_hosts::Error::LegacyBusy(_) => Some(msg!(install_hint_legacy_busy)),
            _ => None,
        };
        match hint {
            Some(hint) => Error::failed(message).with_hint(hint),
            None => Error::failed(message),
        }
    }
}

fn lifecycle_hint(error: &LifecycleError) -> Option<Message> {
    Some(match error {
        LifecycleError::Conflicts(_) | LifecycleError::Taken { .. } => msg!(hint_conflict),
        LifecycleError::Unparsable { .. } => msg!(hint_unparsable),
        LifecycleError::ByHand { add, remove, .. } => edit_by_hand_hint(remove, add),
        LifecycleError::Raced { .. } => msg!(install_hint_run_again),
        LifecycleError::Call { .. } => msg!(install_hint_failed_call),
        LifecycleError::Corrupt { path, .. } if path.ends_with(pota_lifecycle::MANIFEST) => {
            msg!(install_hint_corrupt_manifest)
        }
        LifecycleError::OtherSchema { .. } => msg!(install_hint_other_schema),
        LifecycleError::Downgrade { .. } => msg!(install_hint_downgrade),
        LifecycleError::NotUndone { .. } => msg!(install_hint_not_undone),
        LifecycleError::File(pota_fs::Error { cause: Cause::Busy, .. }) => msg!(install_hint_busy),
        LifecycleError::File(error) if error.is_read_only() => msg!(install_hint_read_only),
        LifecycleError::File(_) | LifecycleError::Corrupt { .. } => return None,
    })
}

fn edit_by_hand_hint(remove: &str, add: &str) -> Message {
    let mut parts = vec![msg!(install_hint_edit_by_hand)];
    if !remove.is_empty() {
        parts.push(with_indented(msg!(install_lines_to_remove), remove));
    }
    if !add.is_empty() {
        parts.push(with_indented(msg!(install_lines_to_add), add));
    }
    Message::join(parts, "\n")
}
