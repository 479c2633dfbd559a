//! The reasons for which the guard asks the user about a command.

use serde::{Deserialize, Serialize};

/// The rules are ordered from the most serious to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// No setting and no approval switches this rule off.
    SelfApproval,
    RecursiveDelete,
    RemoteHistory,
    DestructiveSql,
    Deploy,
    Publish,
    DiscardWork,
    PotaSettings,
    Repository,
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleMatch {
    pub rule: Rule,
    /// A command or an option that previews the effect without causing it.
    pub dry_run: Option<&'static str>,
}

impl From<Rule> for RuleMatch {
    fn from(rule: Rule) -> Self {
        Self { rule, dry_run: None }
    }
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.name_and_effect().0
    }

    /// Says what a matching command does, in words that can follow "this".
    pub fn effect(self) -> &'static str {
        self.name_and_effect().1
    }

    pub(crate) fn with_dry_run(self, dry_run: &'static str) -> RuleMatch {
        RuleMatch { rule: self, dry_run: Some(dry_run) }
    }

    fn name_and_effect(self) -> (&'static str, &'static str) {
        match self {
            Self::SelfApproval => {
                ("self-approval", "gives an approval that only the user can give")
            }
            Self::RecursiveDelete => {
                ("recursive-delete", "may delete the worktree, its .git, or files outside it")
            }
            Self::RemoteHistory => ("remote-history", "rewrites or deletes history on a remote"),
            Self::DestructiveSql => ("destructive-sql", "destroys data in a database"),
            Self::Deploy => ("deploy", "deploys, or changes live infrastructure"),
            Self::Publish => ("publish", "publishes or withdraws a release"),
            Self::DiscardWork => ("discard-work", "discards uncommitted work"),
            Self::PotaSettings => ("pota-settings", "changes pota's own state or settings"),
            Self::Repository => ("repository", "is a command that pota.toml says to ask about"),
            Self::Unreadable => ("unreadable", "is too long or too deeply nested for pota to read"),
        }
    }
}
