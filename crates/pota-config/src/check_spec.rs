//! The definition of a check, which is the same in `pota.toml`, in a task and in CI.

/// A command whose exit code says whether the code is right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckSpec {
    pub name: String,
    /// The program and its arguments. No shell reads them.
    pub argv: Vec<String>,
}

impl CheckSpec {
    pub fn new(name: impl Into<String>, argv: Vec<String>) -> Self {
        Self { name: name.into(), argv }
    }
}
