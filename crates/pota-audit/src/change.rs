//! The input of the audit.

/// One file that differs. `None` means that the file does not exist on that side.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}
