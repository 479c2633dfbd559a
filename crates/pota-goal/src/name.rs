//! Ids, names and paths. Each is validated whenever it is parsed or deserialised.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// Text that is not a value of the type it was parsed as.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {problem}", pota_text::quoted(text, 80))]
pub struct InvalidValue {
    text: String,
    problem: String,
}

impl InvalidValue {
    pub(crate) fn new(text: &str, problem: impl Into<String>) -> Self {
        Self { text: text.to_owned(), problem: problem.into() }
    }
}

macro_rules! name {
    ($(#[$meta:meta])* $name:ident, $check:ident) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(try_from = "String")]
        pub struct $name(pub(crate) String);

        impl $name {
            /// The text, as it is stored.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidValue;

            fn try_from(text: String) -> Result<Self, InvalidValue> {
                $check(&text).map(Self).map_err(|problem| InvalidValue::new(&text, problem))
            }
        }

        impl FromStr for $name {
            type Err = InvalidValue;

            fn from_str(text: &str) -> Result<Self, InvalidValue> {
                text.to_owned().try_into()
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        /// The text is safe to show: it is clipped, and quoted unless it is a single plain word.
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&pota_text::name(&self.0, 200))
            }
        }
    };
}

name! {
    /// Names a goal. It is also a file name, so it holds only letters, digits, `-` and `_`.
    GoalId, goal_id
}
name! {
    /// Names a task within its goal: at most 64 characters, with no white space around them.
    TaskId, task_id
}
name! {
    /// Names a check of a task or goal, such as `moduleAcceptance`.
    CheckKind, kind
}
name! {
    /// A literal path below the root of the working tree, with `/` between its parts.
    TreePath, tree_path
}

impl CheckKind {
    pub(crate) fn of_repository(name: &str) -> Self {
        Self(format!("repo:{name}"))
    }

    /// The name of the final check of a goal that names none.
    pub(crate) fn final_check() -> &'static Self {
        static KIND: LazyLock<CheckKind> = LazyLock::new(|| CheckKind("finalReview".to_owned()));
        &KIND
    }

    /// The names of the checks of a task that names none.
    pub(crate) fn task_defaults() -> &'static [Self] {
        static KINDS: LazyLock<[CheckKind; 2]> = LazyLock::new(|| {
            ["moduleAcceptance", "surfaceIntegration"].map(|kind| CheckKind(kind.to_owned()))
        });
        &*KINDS
    }

    /// The name as a person reads it: `final check` in place of `finalReview`. Unlike the text that
    /// `Display` gives, it is not escaped.
    pub fn label(&self) -> &str {
        if self == Self::final_check() { "final check" } else { &self.0 }
    }

    /// Like [`CheckKind::label`], but safe to show, and clipped to about `limit` bytes.
    pub fn safe_label(&self, limit: usize) -> String {
        if self == Self::final_check() {
            self.label().to_owned()
        } else {
            pota_text::name(&self.0, limit)
        }
    }

    /// The name that the check has in `pota.toml`, if it is from there.
    pub fn repository_name(&self) -> Option<&str> {
        self.0.strip_prefix("repo:")
    }

    /// Whether it is a check from `pota.toml`.
    pub fn is_from_repository(&self) -> bool {
        self.repository_name().is_some()
    }
}

impl TreePath {
    /// Whether `other` is this path or lies below it, ignoring case as some file systems do.
    pub fn contains(&self, other: &Self) -> bool {
        pota_text::is_within(other.0.as_bytes(), self.0.as_bytes(), pota_text::LetterCase::Ignored)
    }
}

/// Identifies the contents of a working tree. Evidence is fresh as long as it stays the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fingerprint(String);

impl Fingerprint {
    /// Wraps any text that changes whenever the contents of the tree change.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text, as it is stored.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

type Validated = Result<String, &'static str>;

fn goal_id(text: &str) -> Validated {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let is_valid = (1..=128).contains(&text.len()) && text.bytes().all(is_allowed);
    if is_valid { Ok(text.to_owned()) } else { Err("is not a goal id") }
}

fn task_id(text: &str) -> Validated {
    match text.chars().count() {
        0 => Err("is an empty task id"),
        65.. => Err("is longer than the 64 characters that a task id may have"),
        _ if text.trim() != text => Err("is a task id with white space around it"),
        _ => Ok(text.to_owned()),
    }
}

fn kind(text: &str) -> Validated {
    if text.trim().is_empty() {
        Err("is an empty kind of check")
    } else {
        Ok(text.trim().to_owned())
    }
}

fn tree_path(text: &str) -> Validated {
    let text = text.trim().replace('\\', "/");
    let has_drive = matches!(text.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if text.starts_with('/') || has_drive {
        return Err("is absolute; give a path relative to the repository's root");
    }
    let parts: Vec<_> = text.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    match parts.as_slice() {
        [] => Err("names the whole tree; give a file or folder in it"),
        _ if parts.contains(&"..") => Err("holds `..`; give a path below the repository's root"),
        _ if text.contains('\0') => Err("holds a NUL character"),
        _ => Ok(parts.join("/")),
    }
}
