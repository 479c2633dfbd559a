use serde::{Deserialize, Serialize};

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// No setting and no grant lifts this one.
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
    /// What shows the effect without having it.
    pub dry_run: Option<&'static str>,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// Follows "this".
    pub fn effect(self) -> &'static str {
        self.words().1
    }

    pub(crate) fn bare(self) -> RuleMatch {
        RuleMatch { rule: self, dry_run: None }
    }

    pub(crate) fn after(self, dry_run: &'static str) -> RuleMatch {
        RuleMatch { rule: self, dry_run: Some(dry_run).filter(|command| !command.is_empty()) }
    }

    fn words(self) -> (&'static str, &'static str) {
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
