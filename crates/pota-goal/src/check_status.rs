//! The status of one required check.

string_enum! {
    /// Whether a check has passed on the files as they are now.
    CheckStatus {
        /// The check has no run that counts as evidence.
        NotRun = "not-run",
        /// Its newest run did not pass.
        Failed = "failed",
        /// Its newest run passed, on files that have changed since.
        Stale = "stale",
        /// Its newest run passed, on the files as they are.
        Passed = "passed",
    }
}
