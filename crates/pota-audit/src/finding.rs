use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    TestRemoved,
    TestFileRemoved,
    TestSkipped,
    TestFocused,
    AssertionRemoved,
    AssertionVacuous,
    RunnerNarrowed,
    PolicyChanged,
    /// The earlier text of a file, or of all of them, is not to be had.
    BaselineLost,
    HollowCheck,
    // The rest are only noted.
    ExpectationChanged,
    FixtureChanged,
    SuppressionAdded,
    OutsideScope,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// It stays the same until the code that it is about changes.
    pub id: String,
    pub rule: &'static str,
    pub blocking: bool,
    pub path: String,
    /// In the file as it is, or as it was if the code is gone.
    pub line: usize,
    pub message: String,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::TestRemoved => "test-removed",
            Self::TestFileRemoved => "test-file-removed",
            Self::TestSkipped => "test-skipped",
            Self::TestFocused => "test-focused",
            Self::AssertionRemoved => "assertion-removed",
            Self::AssertionVacuous => "assertion-vacuous",
            Self::RunnerNarrowed => "runner-narrowed",
            Self::PolicyChanged => "policy-changed",
            Self::BaselineLost => "baseline-lost",
            Self::HollowCheck => "hollow-check",
            Self::ExpectationChanged => "expectation-changed",
            Self::FixtureChanged => "fixture-changed",
            Self::SuppressionAdded => "suppression-added",
            Self::OutsideScope => "outside-scope",
        }
    }

    /// `code` is what a waiver of the finding is bound to.
    pub fn at(self, path: &str, line: usize, message: String, code: &str) -> Finding {
        let digest = blake3::hash([self.name(), path, code].join("\0").as_bytes());
        Finding {
            id: format!("f-{}", &digest.to_hex()[..10]),
            rule: self.name(),
            blocking: (self as u8) < Self::ExpectationChanged as u8,
            path: path.to_owned(),
            line,
            message,
        }
    }
}
