//! The jobs that a proposed check can have, and the names that projects give to their scripts.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Test,
    Lint,
    Types,
    Format,
}

/// For each role, these are the usual names of a script or a make target, in order of preference.
pub(crate) const SCRIPT_NAMES: [(Role, &[&str]); 3] = [
    (Role::Test, &["test", "tests", "test:unit", "phpunit"]),
    (Role::Lint, &["lint:check", "lint", "cs-check", "phpcs", "sniffer"]),
    (
        Role::Types,
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "test:types",
            "types",
            "phpstan",
            "analyse",
            "analyze",
            "stan",
            "mypy",
        ],
    ),
];

impl Role {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Lint => "lint",
            Self::Types => "types",
            Self::Format => "format",
        }
    }
}
